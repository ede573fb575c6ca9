subdir('unit')
subdir('scenario')
