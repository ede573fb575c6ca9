# What needs neither the daemon nor a terminal. The unit tests link it too.
cli_logic_sources = files(
        'cut.c',
        'fold.c',
        'format.c',
        'lines.c',
        'merge.c',
        'place.c',
        'revert.c',
        'rows.c',
        'slice.c',
        'tracked.c',
        'version.c',
        'when.c',
        'words.c',
        'wrap.c',
)

cli_sources = files(
        'approve.c',
        'ask.c',
        'child.c',
        'client.c',
        'content.c',
        'diff.c',
        'doctor.c',
        'doctor-daemon.c',
        'event.c',
        'excerpt.c',
        'globs.c',
        'help.c',
        'invocation.c',
        'item.c',
        'listing.c',
        'main.c',
        'news.c',
        'notify-desktop.c',
        'notify-terminal.c',
        'output.c',
        'pause.c',
        'plan.c',
        'present.c',
        'reject.c',
        'rewrite.c',
        'rights.c',
        'sandbox.c',
        'sandbox-forbid.c',
        'sandbox-needs.c',
        'sandbox-probe.c',
        'sandbox-view.c',
        'sarif.c',
        'scan.c',
        'show.c',
        'verbs.c',
        'vet.c',
)

# One file a verb. Keep the list sorted.
cli_sources += files(
        'verb-approvals.c',
        'verb-approve.c',
        'verb-check-policy.c',
        'verb-diff.c',
        'verb-doctor.c',
        'verb-files.c',
        'verb-log.c',
        'verb-notify.c',
        'verb-pause.c',
        'verb-pending.c',
        'verb-reject.c',
        'verb-restore.c',
        'verb-resume.c',
        'verb-review.c',
        'verb-revoke.c',
        'verb-run.c',
        'verb-runs.c',
        'verb-scan.c',
        'verb-shell-hook.c',
        'verb-sleep-hook.c',
        'verb-status.c',
        'verb-trust.c',
        'verb-why.c',
)

# A shell prompt starts this program, and each library that it loads adds to that. Link only light ones.
cli_deps = [libhandoff, dependency('dl'), dependency('libgit2').partial_dependency(compile_args : true),
            libsystemd, dependency('libseccomp')]

cli_logic = declare_dependency(
        link_with : static_library('cli-logic', cli_logic_sources, c_args : strict_args, dependencies : cli_deps),
        include_directories : include_directories('.'),
        dependencies : cli_deps)

handoff = executable('handoff', cli_sources, c_args : strict_args, dependencies : [cli_logic], install : true)
