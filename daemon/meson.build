daemon_deps = [libhandoff, libsystemd, threads, dependency('libcap'), dependency('libseccomp')]

# Modules that unit tests link too.
daemon_include = include_directories('.')
alert_sources = files('alert.c', 'alert-entry.c', 'alert-sink.c')
guardian_sources = files('guardian.c')
notice_sources = files('notice.c', 'notice-pipe.c', 'notice-terminal.c')
socket_rules_sources = files('sockets-rules.c')
worker_sources = files('confine.c', 'inspector.c', 'spawner.c', 'worker.c')

# A file as the numbers of an array's initializer.
as_bytes = ['sh', '-c', 'od -An -v -tu1 "$0" | sed "s/[0-9][0-9]*/&,/g"', '@INPUT@']

libbpf = dependency('libbpf', version : '>= 1.0', required : get_option('bpf'))
clang = find_program('clang', required : get_option('bpf'))
if libbpf.found() and clang.found()
        # For the BPF target clang does not know where this machine keeps <asm/types.h>.
        multiarch = run_command(cc.cmd_array(), '-print-multiarch', check : false).stdout().strip()
        sockets_object = custom_target(
                input : 'sockets.bpf.c', output : 'sockets.bpf.o', depend_files : 'sockets-rules.h',
                command : [clang, '-target', host_machine.endian() == 'big' ? 'bpfeb' : 'bpfel', '-O2', '-g', '-Wall',
                           '-ffile-prefix-map=@0@=.'.format(meson.global_build_root()),
                           '-idirafter', libbpf.get_variable('includedir'), '-idirafter', '/usr/include' / multiarch,
                           '-c', '@INPUT@', '-o', '@OUTPUT@'])
        sockets_image = custom_target(input : sockets_object, output : 'sockets-image.h', capture : true,
                                      command : as_bytes)
        sockets_sources = [files('sockets.c'), socket_rules_sources, sockets_image]
        daemon_deps += libbpf
else
        sockets_sources = files('sockets-off.c')
endif
lineage_sources = files('connector.c', 'image.c', 'lineage.c', 'lineage-census.c', 'lineage-origin.c', 'lineage-table.c',
                        'procfs.c', 'reader.c')

interface = custom_target(input : '../lib/protocol/io.handoff.Control.varlink', output : 'interface.h', capture : true,
                          command : as_bytes)

core_sources = files(
        'advance.c',
        'blame.c',
        'calls.c',
        'calls-decisions.c',
        'calls-files.c',
        'calls-history.c',
        'calls-status.c',
        'changes.c',
        'claims.c',
        'control.c',
        'copies.c',
        'coverage.c',
        'directories.c',
        'edits.c',
        'examine.c',
        'feed.c',
        'gate.c',
        'guarded.c',
        'hasher.c',
        'inspections.c',
        'janitor.c',
        'judge.c',
        'listing.c',
        'loaders.c',
        'manager.c',
        'matter.c',
        'mounts.c',
        'objects.c',
        'offers.c',
        'opener.c',
        'outage.c',
        'passes.c',
        'quiet.c',
        'recent.c',
        'references.c',
        'report.c',
        'review.c',
        'route.c',
        'ruling.c',
        'runs.c',
        'scout.c',
        'scribe.c',
        'sieve.c',
        'snapshot.c',
        'survey.c',
        'trail.c',
        'triage.c',
        'turn.c',
        'upkeep.c',
        'volumes.c',
        'watcher.c',
)

daemon_deps += dependency('mount')
libdaemon = static_library('daemon', core_sources, interface, alert_sources, guardian_sources, lineage_sources,
                           notice_sources, sockets_sources, worker_sources,
                           c_args : strict_args, dependencies : daemon_deps)
handoffd = executable('handoffd', 'main.c', link_with : libdaemon, c_args : strict_args, dependencies : daemon_deps,
                      install : true, install_dir : get_option('sbindir'))
