lib_sources += files(
        'action.c',
)
