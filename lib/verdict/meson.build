lib_sources += files('attribution.c', 'marks.c', 'verdict.c')
