lib_sources += files(
        'classify.c',
        'describe.c',
        'directive.c',
        'inspect.c',
        'keyed.c',
        'plain.c',
        'reach.c',
        'refer.c',
        'repository.c',
        'stock-original.c',
        'stock.c',
        'tree.c',
)
