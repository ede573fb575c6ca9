# Debian's esbuild turns the TypeScript into one script with no network. `./dev lint` checks the types.
esbuild = find_program('esbuild', required : get_option('vscode'))

if esbuild.found()
        pack = [find_program('pack'), esbuild.full_path(), meson.project_version()]
        sources = files(
                'package.json',
                'src/badges.ts',
                'src/change.ts',
                'src/commands.ts',
                'src/control.ts',
                'src/decisions.ts',
                'src/extension.ts',
                'src/held-files.ts',
                'src/messages.ts',
                'src/paths.ts',
                'src/pending.ts',
                'src/review.ts',
                'src/runs.ts',
                'src/saves.ts',
                'src/staging.ts',
                'src/status.ts',
                'src/terminals.ts',
                'src/text.ts',
                'src/tree.ts',
                'src/typing.ts',
        )
        custom_target('vsix', input : sources, output : 'handoff.vsix',
                      command : [pack, meson.current_source_dir(), '@OUTPUT@'],
                      install : true, install_dir : get_option('datadir') / 'handoff')

        if get_option('tests')
                custom_target('test-agent', input : ['test/agent/package.json', 'test/agent/src/extension.ts'],
                              output : 'agent.vsix', build_by_default : true,
                              command : [pack, meson.current_source_dir() / 'test/agent', '@OUTPUT@'])
        endif
endif
