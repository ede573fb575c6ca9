executable('stopwatch', 'stopwatch.c')
executable('floor', 'floor.c', '../../daemon/connector.c', dependencies : [libhandoff, threads])
executable('fill-ledger', 'fill-ledger.c', dependencies : libhandoff)
