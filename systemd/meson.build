# systemd looks in lib/ on every architecture, so this is not libdir.
systemd_dir = get_option('prefix') / 'lib/systemd'
paths = {
        'bindir' : get_option('prefix') / get_option('bindir'),
        'sbindir' : get_option('prefix') / get_option('sbindir'),
}
unit_dir = get_option('unitdir') == '' ? systemd_dir / 'system' : get_option('unitdir')

foreach unit : ['handoff.service', 'handoff-connector@.service', 'handoff-helper.service', 'handoff-sleep.service']
        configure_file(input : unit + '.in', output : unit, configuration : paths, install_dir : unit_dir)
endforeach
install_data('handoff-connector.socket', 'handoff-helper.socket', install_dir : unit_dir)
# It does nothing without the daemon, so it needs no enabling.
install_symlink('handoff-sleep.service', pointing_to : '../handoff-sleep.service',
                install_dir : unit_dir / 'sleep.target.wants')
configure_file(input : 'handoff-notify.service.in', output : 'handoff-notify.service', configuration : paths,
               install_dir : systemd_dir / 'user')
install_data('handoff.catalog', install_dir : systemd_dir / 'catalog')
