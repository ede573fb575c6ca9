lib_sources += files(
        'buffer.c',
        'clock.c',
        'command.c',
        'digest.c',
        'io.c',
        'json.c',
        'libgit2.c',
        'log.c',
        'map.c',
        'path.c',
        'strv.c',
        'text.c',
)
