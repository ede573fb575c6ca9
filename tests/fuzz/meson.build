# tests/fuzz/run builds these.
foreach name : ['control', 'inspect', 'policy', 'reply', 'syntax']
        executable('fuzz-' + name, 'fuzz-@0@.c'.format(name), link_args : '-fsanitize=fuzzer',
                   link_with : name == 'control' ? libdaemon : [],
                   include_directories : daemon_include, dependencies : daemon_deps)
endforeach
