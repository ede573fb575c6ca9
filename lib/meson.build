lib_sources = []
lib_deps = [jansson, libyaml, nettle, sqlite, dependency('libsodium'), dependency('minizip'), dependency('zlib'),
            dependency('dl'), threads, dependency('libgit2').partial_dependency(compile_args : true)]

subdir('base')
subdir('syntax')
subdir('policy')
subdir('inspect')
subdir('revert')
subdir('checkpoint')
subdir('verdict')
subdir('ledger')
subdir('protocol')

lib_include = include_directories('.')
libhandoff = declare_dependency(
        link_with : static_library('handoff', lib_sources, c_args : strict_args, dependencies : lib_deps,
                                   include_directories : lib_include),
        include_directories : lib_include,
        dependencies : lib_deps)
