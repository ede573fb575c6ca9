lib_sources += files('varlink.c')
