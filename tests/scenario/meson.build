# The scenarios' helpers fork tens of thousands of times, which a sanitizer would make slow for no gain.
foreach name : ['oddjob', 'racer']
        executable(name, name + '.c', c_args : '-fno-sanitize=all', link_args : '-fno-sanitize=all',
                   dependencies : threads)
endforeach

executable('list-entries', 'list-entries.c', dependencies : libhandoff)
