scdoc = find_program('scdoc', required : false)
if not scdoc.found()
        subdir_done()
endif

# One for each NAME.SECTION.scd. Keep the list sorted.
man_pages = [
        'handoff-policy.5',
        'handoff.1',
        'handoffd.8',
]

foreach page : man_pages
        custom_target(page, input : page + '.scd', output : page, command : scdoc, feed : true, capture : true,
                      install : true, install_dir : get_option('mandir') / 'man' + page.split('.')[-1])
endforeach
