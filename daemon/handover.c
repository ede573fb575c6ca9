#include "handover.h"

#include <sys/mman.h>

#include "base/io.h"
#include "base/log.h"
#include "ledger/gaps.h"
#include "proc/lineage-replay.h"
#include "track/backlog.h"

/* Raise it with any change to the state, the lineage's included, or to the backlog's flags and events. An upgrade
 * across that change is then a gap. */
#define HANDOVER_FORMAT 2
#define STATE_BYTES_MAX ((size_t) 32 << 20)

void stored_take(Stored *ret) {
        *ret = (Stored){0};
        fd_store_take(ret->fds);
}

void stored_done(Stored *stored) {
        for (size_t i = 0; i < STORED_COUNT; i++)
                closep(&stored->fds[i]);
        json_decref(TAKE_PTR(stored->state));
}

static json_int_t state_number(const json_t *state, const char *name) {
        return json_integer_value(json_object_get(state, name));
}

/* Returns why the state cannot be used, or NULL. */
static const char *read_state(Stored *stored, Ledger *ledger) {
        _cleanup_(buffer_done) Buffer text = {0};
        _cleanup_json_ json_t *state = NULL;
        int fd = stored->fds[STORED_STATE];

        if (stored->fds[STORED_BACKLOG] < 0 || stored->fds[STORED_CONNECTOR] < 0)
                return "part of it is missing";

        if (lseek(fd, 0, SEEK_SET) == 0 && io_read(fd, STATE_BYTES_MAX, &text) >= 0)
                state = json_loadb(buffer_string(&text), text.size, 0, NULL);
        if (state_number(state, "format") != HANDOVER_FORMAT)
                return "it is in another format";
        /* The backlog goes on from that very commit, and the table names its runs. */
        if (state_number(state, "watermark") != ledger_watermark(ledger))
                return "the ledger is not the one that it saved";

        stored->state = TAKE_PTR(state);
        return NULL;
}

int stored_make_lineage(Stored *stored, const Policy *policy, Runs *runs, Lineage **ret) {
        const char *flaw = stored->fds[STORED_STATE] >= 0 ? read_state(stored, runs->ledger) : NULL;

        if (stored->state && lineage_restore(policy, runs, json_object_get(stored->state, "lineage"),
                                             take_fd(&stored->fds[STORED_CONNECTOR]), ret) >= 0)
                return 0;

        if (flaw || stored->state)
                log_line("what the last handoffd handed over is not used: %s", flaw ?: "its processes cannot be read");
        stored_done(stored);
        return lineage_new(policy, runs, ret);
}

/* Process events are taken first, so that the backlog has the files of each exec among them. */
static int replay_processes(Handover *handover, Backlog *backlog) {
        _cleanup_(replay_freep) Replay *replay = NULL;
        int r = replay_new(handover->lineage, handover->volumes, &replay), read = backlog_read(backlog);

        if (r < 0)
                return r;

        backlog_list_executions(backlog, replay);
        r = replay_run(replay);
        return read < 0 ? read : r;
}

bool handover_catch_up(Handover *handover) {
        _cleanup_(backlog_done)
                Backlog backlog = {handover->volumes, handover->lineage, handover->directories, handover->feed,
                                   .group = take_fd(&handover->stored->fds[STORED_BACKLOG])};
        _cleanup_json_ json_t *state = TAKE_PTR(handover->stored->state);
        bool whole;
        int r;

        stored_done(handover->stored);
        if (!state)
                return false;

        whole = backlog_covers_mounts(&backlog);
        r = replay_processes(handover, &backlog);
        /* None of it is used then: a write of the host's that we do have would explain one that was lost. */
        if (r < 0)
                log_with_errno(r, "events since the last handoffd stopped were lost");
        else if (!backlog_apply(&backlog))
                whole = false;

        if (state_number(state, "policy") != handover->policy->epoch)
                lineage_set_policy(handover->lineage, handover->policy->now);
        if (r < 0 || !whole)
                return false;

        if (!json_is_true(json_object_get(state, "scanning")))
                rechecks_postpone_scan(handover->rechecks, true);
        return true;
}

bool handover_begin(Handover *handover) {
        int group;

        if (!fd_store_exists() || handover->feed->group < 0 || lineage_fd(handover->lineage) < 0)
                return false;

        group = backlog_open();
        if (group < 0) {
                log_with_errno(group, "cannot keep file events for the next handoffd");
                return false;
        }

        /* An event that comes between these two steps is read by both daemons, and each must know its process. */
        handover->stored->fds[STORED_BACKLOG] = group;
        /* Events of theirs may also be in the backlog. */
        handover->events->keep_exited++;
        coverage_mark_backlog(handover->coverage, group);
        feed_unmark(handover->feed);
        return true;
}

static int write_state(Handover *handover, int fd) {
        _cleanup_(buffer_done) Buffer text = {0};
        _cleanup_json_ json_t *state = json_pack(
                "{s:i, s:I, s:I, s:b, s:o}", "format", HANDOVER_FORMAT, "watermark",
                (json_int_t) ledger_watermark(handover->ledger), "policy", (json_int_t) handover->policy->epoch,
                "scanning", handover->rechecks->scan.running, "lineage", lineage_save(handover->lineage));
        int r = state ? json_format(state, JSON_COMPACT, &text) : -ENOMEM;

        return r < 0 ? r : text.size > STATE_BYTES_MAX ? -EFBIG : io_write(fd, text.data, text.size);
}

void handover_finish(Handover *handover) {
        int *fds = handover->stored->fds, r;

        if (ledger_error(handover->ledger) || ledger_in_transaction(handover->ledger) || handover->feed->behind_since ||
            author_queue_saved_until(handover->authors) < handover->gaps->seen_until) {
                log_line("not all could be saved, so the next handoffd will record a gap");
                return;
        }

        fds[STORED_STATE] = memfd_create("handoff-state", MFD_CLOEXEC);
        r = fds[STORED_STATE] < 0 ? negative_errno() : write_state(handover, fds[STORED_STATE]);
        if (r >= 0) {
                fds[STORED_CONNECTOR] = lineage_take_connector(handover->lineage);
                r = fd_store_put(fds);
        }
        if (r < 0)
                log_with_errno(r, "cannot hand over to the next handoffd");
}
