#include "watch/events.h"

#include "base/clock.h"

/* Before any writer is let in, and once the lineage can say who they are. */
static void take_loaders(Events *events) {
        for (Loader loader; allow_cache_take_loader(events->allow_cache, &loader);)
                if (lineage_is_outside_runs(events->lineage, loader.tid))
                        (void) loaders_put(events->loaders, &loader);
}

bool events_drain(Events *events) {
        uint64_t epoch = lineage_epoch(events->lineage);
        usec_t until;
        bool empty;

        if (events->gate)
                gate_refer_until(events->gate, INT64_MAX);

        /* A connection can show whose a writer is. */
        connections_drain(events->connections);
        empty = feed_read_all(events->feed, &until) && inotify_watcher_drain(events->inotify);
        if (empty)
                connections_drain(events->connections);
        if (lineage_take_loss(events->lineage))
                gaps_lose_events(events->gaps, "process events were lost");
        if (!empty)
                return false;

        if (events->gate)
                gate_refer_until(events->gate, recent_unsettled_until(events->recent));
        events->gaps->seen_until = until;
        take_loaders(events);
        if (!events->keep_exited)
                lineage_retire(events->lineage, epoch);
        return true;
}

uint64_t events_count(Events *events) {
        return events->feed->count + events->inotify->count;
}
