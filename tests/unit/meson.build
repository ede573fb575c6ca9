check = dependency('check', required : false)
if not check.found()
        subdir_done()
endif

# One program for each test-NAME.c. Keep the list sorted.
unit_tests = [
        'attribution',
        'base',
        'checkpoint',
        'directive',
        'families',
        'inspect',
        'join',
        'ledger',
        'match',
        'pack',
        'plain',
        'policy',
        'repository',
        'retention',
        'shell-tools',
        'stock',
        'syntax',
        'verdict',
]

foreach name : unit_tests
        test(name, executable('test-' + name, 'test-@0@.c'.format(name), 'main.c',
                              dependencies : [libhandoff, check]),
             timeout : 300)
endforeach

# These test modules of the daemon.
foreach name : ['alert', 'lineage', 'notice', 'pack-index', 'recent', 'socket-rules', 'watchdog']
        test(name, executable('test-' + name, 'test-@0@.c'.format(name), 'main.c', link_with : libdaemon,
                              include_directories : daemon_include, dependencies : [daemon_deps, check]),
             timeout : 300)
endforeach

# These connect the daemon's layers, on a real ledger and real files.
foreach name : ['checking', 'enforcing']
        test(name, executable('test-' + name, 'test-@0@.c'.format(name), 'main.c', 'rig.c', link_with : libdaemon,
                              include_directories : daemon_include, dependencies : [daemon_deps, check]),
             timeout : 300)
endforeach

# These test the command's logic.
foreach name : ['cli-text', 'revert']
        test(name, executable('test-' + name, 'test-@0@.c'.format(name), 'main.c', dependencies : [cli_logic, check]),
             timeout : 300)
endforeach
# The test stands between the worker and these two, to make it fail.
test('worker', executable('test-worker', 'test-worker.c', 'main.c', link_with : libdaemon,
                          link_args : ['-Wl,--wrap=inspect,--wrap=stock_load'],
                          include_directories : daemon_include, dependencies : [daemon_deps, check]),
     timeout : 300)

# In these the Nth allocation or write fails.
foreach name : ['allocation', 'ledger-faults']
        test(name, executable('test-' + name, 'test-@0@.c'.format(name), 'main.c', 'faults.c',
                              link_args : '-Wl,--wrap=' + ',--wrap='.join(
                                      ['malloc', 'calloc', 'realloc', 'reallocarray', 'strdup', 'strndup']),
                              dependencies : [libhandoff, check]),
             timeout : 1800)
endforeach

test('fixtures', executable('test-fixtures', 'test-fixtures.c', 'main.c', dependencies : [libhandoff, check],
                            c_args : '-DFIXTURES="@0@"'.format(meson.project_source_root() / 'tests/fixtures')),
     timeout : 300)
