#include "api/calls-history.h"

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/json.h"
#include "base/path.h"
#include "base/strv.h"
#include "base/timing.h"
#include "ledger/authors.h"
#include "ledger/checkpoints.h"
#include "ledger/events.h"
#include "ledger/file-id.h"
#include "ledger/runs.h"
#include "ledger/slots.h"
#include "policy/action.h"
#include "proc/process.h"
#include "protocol/varlink.h"

#define PAGE_ROWS 256
#define AGENT_NAME_MAX 64
#define ARGUMENT_BYTES_MAX 4096

static void cut_arguments(char **argv) {
        size_t room = ARGUMENT_BYTES_MAX;

        STRV_FOREACH(argument, argv) {
                size_t length = strnlen(*argument, room);

                (*argument)[length] = 0;
                room -= length + (length < room);
                if (room > 0)
                        continue;

                for (char **rest = argument + 1; *rest; rest++)
                        free(TAKE_PTR(*rest));
        }
}

static int call_start_run(Call *call) {
        HistoryCalls *calls = call->userdata;
        _cleanup_(strv_freep) char **argv = NULL;
        _cleanup_free_ char *name = NULL;
        const Run *run;
        int r;

        if (json_to_text(json_object_get(call->parameters, "name"), &name) < 0 || !*name ||
            strlen(name) > AGENT_NAME_MAX || json_to_strv(json_object_get(call->parameters, "argv"), &argv) < 0)
                return call_fail(call, ERROR_FAILED, "a run needs its arguments, and a name of 1 to %d bytes",
                                 AGENT_NAME_MAX);

        /* The pid may have passed to a process of the user's own since the caller connected. */
        if (call->suspect && lineage_live(calls->lineage, call->pid)->origin == ORIGIN_HOST)
                return call_fail(call, ERROR_REFUSED, "the process that connected is gone");

        cut_arguments(argv);
        r = lineage_start_run(calls->lineage, call->pid, name, argv, &run);
        if (r < 0)
                return r;

        /* Should we die now, our successor must know the run. */
        ledger_commit(calls->ledger, false);
        /* Its next call waits for the first checkpoint. */
        if (r > 0)
                checkpointer_request(calls->checkpointer, run->id);
        return call_reply(call, json_pack("{s:I, s:o, s:b}", "run", (json_int_t) run->id, "agent",
                                          json_from_text(run->agent), "joined", r == 0));
}

static json_t *run_to_json(HistoryCalls *calls, Call *call, const RunRow *run) {
        _cleanup_(slot_list_done) SlotList pending = {0};
        _cleanup_(checkpoint_row_done) CheckpointRow row = {0};

        ledger_checkpoint_of(calls->ledger, run->id, &row);
        ledger_pending_items(calls->ledger, &(ItemFilter){call->uid, run->id}, NULL, &pending);
        return json_pack("{s:I, s:o, s:I, s:i, s:o, s:o, s:o, s:I, s:I, s:o, s:o, s:b, s:o}", "id",
                         (json_int_t) run->id, "agent", json_from_text(run->agent), "uid", (json_int_t) run->uid, "pid",
                         run->pid, "argv", json_from_strv(run->argv), "started", json_from_time(run->started), "ended",
                         json_from_time(run->ended), "files", (json_int_t) run->files, "pending",
                         (json_int_t) pending.count, "conversation", json_from_text(run->conversation), "project",
                         json_from_text(row.project && *row.project ? row.project : NULL), "checkpoint",
                         row.after[0] != 0, "undoes", row.undoes ? json_integer(row.undoes) : json_null());
}

static int call_runs(Call *call) {
        HistoryCalls *calls = call->userdata;
        _cleanup_json_ json_t *runs = json_array();
        usec_t until = clock_now(calls->clock) + STEP_BUDGET;
        Ledger *ledger = calls->ledger;
        bool found;
        int64_t only = 0;

        if (!call_int(call, "run", false, &only))
                return CALL_DONE;

        /* With no connector, nothing else tells us that a run has ended. */
        lineage_drain(calls->lineage);
        do {
                _cleanup_(run_row_done) RunRow run = {0};

                found = only ? ledger_run(ledger, call->uid, only, &run)
                             : ledger_next_run(ledger, call->uid, call->cursor, &run);
                if (found && json_array_append_new(runs, run_to_json(calls, call, &run)) < 0)
                        return -ENOMEM;
                call->cursor = run.id;
        } while (found && !only && json_array_size(runs) < PAGE_ROWS &&
                 (!call->more || clock_now(calls->clock) < until));

        if (only && !found)
                return call_no_run(call, only);
        return call_page(call, json_pack("{s:O}", "runs", runs), only || !found);
}

/* Where a directory is now or, if it is gone, where it was. */
static void locate_row(HistoryCalls *calls, int64_t row, char ret[static PATH_MAX]) {
        FileId file;

        if (!(ledger_directory_file(calls->ledger, row, &file) && volumes_locate(calls->volumes, &file, ret) == 0) &&
            !ledger_directory_path(calls->ledger, row, ret))
                path_prefix("(a directory whose path is not known)", PATH_MAX, ret);
}

static json_t *touch_to_json(const Touch *touch, const char *dir) {
        static const char *const names[] = {"created", "written", "renamed", "linked", "chmod", "deleted"};
        _cleanup_(buffer_done) Buffer path = {0};
        _cleanup_json_ json_t *changes = json_array();

        for (unsigned i = 0; i < ELEMENTSOF(names); i++)
                if ((touch->how & 1u << i) && json_array_append_new(changes, json_string(names[i])) < 0)
                        return NULL;

        if (buffer_printf(&path, "%s/%s", streq(dir, "/") ? "" : dir, touch->name) < 0)
                return NULL;
        return json_pack("{s:o, s:O, s:o, s:i}", "path", json_from_text(path.data), "changes", changes, "time",
                         json_from_time(touch->time), "pid", touch->pid);
}

static int call_files(Call *call) {
        HistoryCalls *calls = call->userdata;
        _cleanup_(run_row_done) RunRow run = {0};
        _cleanup_json_ json_t *files = json_array();
        int64_t located = 0;
        char dir[PATH_MAX] = "";
        bool found = true;

        if (!call_int(call, "run", true, &call->touch.run))
                return CALL_DONE;
        if (!ledger_run(calls->ledger, call->uid, call->touch.run, &run))
                return call_no_run(call, call->touch.run);

        for (size_t i = 0; i < PAGE_ROWS && (found = ledger_next_touch(calls->ledger, &call->touch)); i++) {
                if (call->touch.directory != located)
                        locate_row(calls, located = call->touch.directory, dir);
                if (json_array_append_new(files, touch_to_json(&call->touch, dir)) < 0)
                        return -ENOMEM;
        }
        return call_page(call, json_pack("{s:O}", "files", files), !found);
}

static int call_log(Call *call) {
        HistoryCalls *calls = call->userdata;
        const json_t *since = json_object_get(call->parameters, "since");
        bool follow = call_flag(call, "follow"), last;
        _cleanup_json_ json_t *events = json_array();
        EventFilter filter = {.uid = call->uid};
        Ledger *ledger = calls->ledger;
        char path[PATH_MAX];
        int r;

        if (!call_int(call, "run", false, &filter.run) || !call_int(call, "after", false, &filter.after) ||
            !call_path(calls->volumes, call, call->parameters, false, path))
                return CALL_DONE;
        if (json_is_string(since) && clock_parse(json_string_value(since), &filter.since) < 0)
                return call_fail(call, ERROR_FAILED, "a time is written as 2026-01-31T12:00:00Z");

        filter.path = *path ? path : NULL;
        filter.after = call->begun ? call->cursor : filter.after < 0 ? ledger_last_event(ledger) : filter.after;
        if (call->begun && filter.after >= ledger_last_event(ledger) && follow)
                return CALL_AWAIT;

        r = ledger_each_event(ledger, &filter, PAGE_ROWS, render_collect_event,
                              &(EventList){calls->renderer, call->uid, events});
        if (r < 0)
                return r;

        call->cursor = filter.after;
        last = filter.after >= ledger_last_event(ledger) && !follow;
        return call_page(call, json_pack("{s:O}", "events", events), last);
}

const Method history_methods[] = {
        {VARLINK_INTERFACE ".StartRun", call_start_run, .freshness = FRESHNESS_EVENTS, .retried = true},
        {VARLINK_INTERFACE ".Runs", call_runs, .freshness = FRESHNESS_ALL},
        {VARLINK_INTERFACE ".Files", call_files, .freshness = FRESHNESS_ALL},
        {VARLINK_INTERFACE ".Log", call_log, .freshness = FRESHNESS_ALL},
        {0},
};
