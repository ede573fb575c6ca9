executable('stopwatch', 'stopwatch.c')
executable('floor', 'floor.c', '../../daemon/priority.c', '../../daemon/proc/connector.c',
           include_directories : daemon_include,
           dependencies : [libhandoff, threads])
executable('fill-ledger', 'fill-ledger.c', dependencies : libhandoff)
