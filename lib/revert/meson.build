lib_sources += files(
        'entries.c',
        'git-index.c',
        'join.c',
        'lines.c',
        'merge.c',
        'recurrence.c',
        'remainder.c',
        'revert.c',
        'string-view.c',
        'version.c',
        'word-counts.c',
)
