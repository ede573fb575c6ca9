lib_sources += files(
        'entries.c',
        'git-index.c',
        'join.c',
        'lines.c',
        'merge.c',
        'recurrence.c',
        'remainder.c',
        'revert.c',
        'version.c',
        'word-counts.c',
)
