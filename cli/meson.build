# What needs neither the daemon nor a terminal. The unit tests link it too.
cli_logic_sources = files(
        'format.c',
        'wrap.c',
)

cli_sources = files(
        'client.c',
        'help.c',
        'invocation.c',
        'main.c',
        'output.c',
        'verbs.c',
)

# One file a verb. Keep the list sorted.
cli_sources += files(
        'verb-status.c',
)

# A shell prompt starts this program, and each library that it loads adds to that. Link only light ones.
cli_deps = [libhandoff]

cli_logic = declare_dependency(
        link_with : static_library('cli-logic', cli_logic_sources, c_args : strict_args, dependencies : cli_deps),
        include_directories : include_directories('.'),
        dependencies : cli_deps)

handoff = executable('handoff', cli_sources, c_args : strict_args, dependencies : [cli_logic], install : true)
