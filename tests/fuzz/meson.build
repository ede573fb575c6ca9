# tests/fuzz/run builds these.
fuzzers = {
        'inspect' : [],
        'policy' : [],
        'reply' : [],
        'syntax' : [],
}

foreach name, sources : fuzzers
        executable('fuzz-' + name, 'fuzz-@0@.c'.format(name), sources, link_args : '-fsanitize=fuzzer',
                   include_directories : daemon_include, dependencies : daemon_deps)
endforeach
