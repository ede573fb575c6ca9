daemon_deps = [libhandoff, libsystemd, threads, dependency('libcap'), dependency('libseccomp')]

daemon_include = include_directories('.')

# A file as the numbers of an array's initializer.
as_bytes = ['sh', '-c', 'od -An -v -tu1 "$0" | sed "s/[0-9][0-9]*/&,/g"', '@INPUT@']

libbpf = dependency('libbpf', version : '>= 1.0', required : get_option('bpf'))
clang = find_program('clang', required : get_option('bpf'))
bpftool = find_program('bpftool', dirs : ['/usr/sbin', '/sbin'], required : get_option('bpf'))
if libbpf.found() and clang.found() and bpftool.found()
        # For the BPF target clang does not know where this machine keeps <asm/types.h>.
        foreach header : run_command(cc.cmd_array(), '-M', '-include', 'asm/types.h', '-xc', '/dev/null',
                                     check : true).stdout().split()
                if header.endswith('/asm/types.h')
                        asm_parent = header.split('/asm/types.h')[0]
                endif
        endforeach
        sockets_object = custom_target(
                input : 'proc/sockets.bpf.c', output : 'sockets.bpf.o', depend_files : 'proc/sockets-rules.h',
                command : [clang, '-target', host_machine.endian() == 'big' ? 'bpfeb' : 'bpfel', '-O2', '-g', '-Wall',
                           '-ffile-prefix-map=@0@=.'.format(meson.global_build_root()),
                           '-idirafter', libbpf.get_variable('includedir'), '-idirafter', asm_parent,
                           '-c', '@INPUT@', '-o', '@OUTPUT@'])
        sockets_skeleton = custom_target(input : sockets_object, output : 'sockets.skel.h', capture : true,
                                         command : [bpftool, 'gen', 'skeleton', '@INPUT@', 'name', 'sockets_bpf'])
        sockets_sources = [files('proc/sockets.c'), sockets_skeleton]
        daemon_deps += libbpf
else
        sockets_sources = files('proc/sockets-off.c')
endif

interface = custom_target(input : '../lib/protocol/io.handoff.Control.varlink', output : 'interface.h', capture : true,
                          command : as_bytes)

# The layers, the lowest first. tools/check-layers has the same order.
daemon_sources = files(
        'fs/disk-thread.c',
        'fs/hasher.c',
        'fs/listing.c',
        'fs/mounts.c',
        'fs/owner.c',
        'fs/pack-index.c',
        'fs/route.c',
        'fs/safe-path.c',
        'fs/snapshot.c',
        'fs/timed-call.c',
        'fs/volumes.c',

        'proc/connector-service.c',
        'proc/connector.c',
        'proc/image.c',
        'proc/lineage-containers.c',
        'proc/lineage-editor.c',
        'proc/lineage-markers.c',
        'proc/lineage-origin.c',
        'proc/lineage-replay.c',
        'proc/lineage-scan.c',
        'proc/lineage-servers.c',
        'proc/lineage-state.c',
        'proc/lineage-table.c',
        'proc/lineage.c',
        'proc/loaders.c',
        'proc/opener.c',
        'proc/process.c',
        'proc/procfs.c',
        'proc/runs.c',
        'proc/sockets-rules.c',

        'parser/confine.c',
        'parser/parser.c',
        'parser/spawner.c',
        'parser/worker-process.c',
        'parser/worker.c',

        'gate/allow-cache.c',
        'gate/gate.c',
        'gate/quiet-candidates.c',
        'gate/requests.c',
        'gate/triage.c',
        'gate/trigger-filter.c',
        'gate/wake.c',
        'gate/watchdog.c',

        'report/alert-entry.c',
        'report/alert-sink.c',
        'report/alert.c',
        'report/audit.c',
        'report/notice-desktop.c',
        'report/notice-pipe.c',
        'report/notice-terminal.c',
        'report/notice.c',
        'report/outage.c',

        'track/author-queue.c',
        'track/backlog.c',
        'track/changes.c',
        'track/connections.c',
        'track/directories.c',
        'track/feed.c',
        'track/gaps.c',
        'track/git-changes.c',
        'track/git-sources.c',
        'track/inventory.c',
        'track/projects.c',
        'track/recent.c',
        'track/rechecks.c',
        'track/triggers.c',

        'watch/coverage.c',
        'watch/events.c',
        'watch/inotify-watcher.c',
        'watch/prefetch.c',
        'watch/quieter.c',
        'watch/scanner.c',

        'check/causes.c',
        'check/checker.c',
        'check/claims.c',
        'check/contents.c',
        'check/copies.c',
        'check/evidence.c',
        'check/git-objects.c',
        'check/mode.c',
        'check/originals.c',
        'check/parked.c',
        'check/references.c',
        'check/reviewer.c',
        'check/settler.c',
        'check/slot-saver.c',
        'check/slot-updater.c',
        'check/taint.c',
        'check/tracer.c',
        'check/twins.c',
        'check/typed-saves.c',
        'check/versions.c',

        'park/checkpoint-process.c',
        'park/checkpointer.c',
        'park/helper-process.c',
        'park/history.c',
        'park/job.c',
        'park/joiner.c',
        'park/memo.c',
        'park/parker.c',
        'park/planner-process.c',
        'park/planner.c',
        'park/rewriter.c',
        'park/withdrawer.c',
        'enforce/announcer.c',
        'enforce/decider.c',
        'enforce/enforcer.c',
        'enforce/shadowing.c',
        'enforce/targets.c',
        'enforce/viewers.c',
        'enforce/writers.c',

        'api/call.c',
        'api/calls-agents.c',
        'api/calls-checkpoints.c',
        'api/calls-decisions.c',
        'api/calls-editor.c',
        'api/calls-files.c',
        'api/calls-history.c',
        'api/calls-items.c',
        'api/calls-service.c',
        'api/calls-viewers.c',
        'api/calls-withdraw.c',
        'api/control.c',
        'api/file-lookup.c',
        'api/freshness.c',
        'api/renderer.c',

        'config.c',
        'fd-store.c',
        'handover.c',
        'loop.c',
        'maintenance.c',
        'manager.c',
        'priority.c',
        'status.c',
)

daemon_deps += dependency('mount')
# Unit tests link this too, and take from it only what they use.
libdaemon = static_library('daemon', daemon_sources, interface, sockets_sources,
                           c_args : strict_args, dependencies : daemon_deps)
handoffd = executable('handoffd', 'main.c', link_with : libdaemon, c_args : strict_args, dependencies : daemon_deps,
                      install : true, install_dir : get_option('sbindir'))
