lib_sources += files('marks.c', 'verdict.c')
