lib_sources += files(
        'folder.c',
        'save.c',
        'store.c',
)
