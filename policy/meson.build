# Compiled in, in this order, and installed to read.
policy_files = files(
        'settings.yaml',
        'programs.yaml',
        'scripts.yaml',
        'shell.yaml',
        'plain.yaml',
        'git-hooks.yaml',
        'git-config.yaml',
        'python.yaml',
        'vscode.yaml',
        'editors.yaml',
        'agents.yaml',
        'session.yaml',
        'variables.yaml',
        'build.yaml',
        'stock.yaml',
        'unknown.yaml',
        'shadowing.yaml',
)

install_data(policy_files, install_dir : get_option('datadir') / 'handoff/policy')
