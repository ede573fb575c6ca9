subdir('unit')
subdir('scenario')
subdir('bench')
if get_option('fuzzers')
        subdir('fuzz')
endif
