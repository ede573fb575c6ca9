# systemd looks in lib/ on every architecture, so this is not libdir.
systemd_dir = get_option('prefix') / 'lib/systemd'
paths = {
        'bindir' : get_option('prefix') / get_option('bindir'),
        'sbindir' : get_option('prefix') / get_option('sbindir'),
}

configure_file(input : 'handoff.service.in', output : 'handoff.service', configuration : paths,
               install_dir : get_option('unitdir') == '' ? systemd_dir / 'system' : get_option('unitdir'))
configure_file(input : 'handoff-notify.service.in', output : 'handoff-notify.service', configuration : paths,
               install_dir : systemd_dir / 'user')
install_data('handoff.catalog', install_dir : systemd_dir / 'catalog')
