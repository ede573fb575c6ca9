datadir = get_option('datadir')

# Debian's zsh reads this directory, and every other zsh reads site-functions.
zsh_dir = import('fs').exists('/etc/debian_version') ? 'vendor-completions' : 'site-functions'

install_data('handoff.bash', rename : 'handoff', install_dir : datadir / 'bash-completion/completions')
install_data('handoff.zsh', rename : '_handoff', install_dir : datadir / 'zsh' / zsh_dir)
install_data('handoff.fish', install_dir : datadir / 'fish/vendor_completions.d')
