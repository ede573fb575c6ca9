lib_sources += files(
        'folder.c',
        'pack.c',
        'save.c',
        'store.c',
)
