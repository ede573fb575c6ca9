check = dependency('check', required : false)
if not check.found()
        subdir_done()
endif

# One program for each test-NAME.c. Keep the list sorted.
unit_tests = [
]

foreach name : unit_tests
        test(name, executable('test-' + name, 'test-@0@.c'.format(name), 'main.c',
                              dependencies : [libhandoff, check]),
             timeout : 300)
endforeach
