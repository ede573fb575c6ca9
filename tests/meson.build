subdir('unit')
subdir('scenario')
if get_option('fuzzers')
        subdir('fuzz')
endif
