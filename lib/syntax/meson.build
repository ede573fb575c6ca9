lib_sources += files(
        'gitconfig.c',
        'jsonc.c',
        'reading.c',
        'syntax.c',
)
