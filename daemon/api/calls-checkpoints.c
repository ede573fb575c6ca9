#include "api/calls-checkpoints.h"

#include "base/strv.h"
#include "base/timing.h"
#include "ledger/runs.h"

static json_t *json_from_name(const char *text) {
        return json_from_text(*text ? text : NULL);
}

/* Fails the call unless the caller has that run. */
static bool find_run(Ledger *ledger, Call *call, int64_t *ret) {
        _cleanup_(run_row_done) RunRow run = {0};

        if (!call_int(call, "run", true, ret))
                return false;
        if (ledger_run(ledger, call->uid, *ret, &run))
                return true;

        call_no_run(call, *ret);
        return false;
}

static int call_checkpoint(Call *call) {
        CheckpointCalls *calls = call->userdata;
        Checkpointer *checkpointer = calls->checkpointer;
        usec_t now = clock_now(checkpointer->clock);
        _cleanup_(checkpoint_row_done) CheckpointRow row = {0};
        _cleanup_(strv_freep) char **others = NULL;
        Ledger *ledger = checkpointer->ledger;
        int64_t run = 0;
        bool busy;

        if (!find_run(ledger, call, &run))
                return CALL_DONE;
        if (!call->begun)
                checkpointer_request(checkpointer, run);
        call->begun = true;

        busy = checkpointer_is_busy(checkpointer, run);
        if (busy && now < call->arrived + QUERY_PATIENCE)
                return CALL_AWAIT;
        /* The next command of a script may be `git stash`, which would leave nothing to know the run's files by. */
        if (call->run == run && now < call->arrived + QUERY_PATIENCE_SHORT && copies_work(calls->copies, now + SLICE))
                return -EAGAIN;
        if (!ledger_checkpoint_of(ledger, run, &row))
                return call_reply(call, json_pack("{s:s, s:b, s:b, s:[]}", "problem", "it is older than checkpoints",
                                                  "busy", false, "blind", false, "others"));

        ledger_other_writes(ledger, run, row.saved, &others);
        return call_reply(call,
                          json_pack("{s:o, s:I, s:o, s:o, s:o, s:o, s:b, s:b, s:o}", "project",
                                    json_from_name(row.project), "uid", (json_int_t) row.uid, "volume",
                                    json_from_name(row.volume), "before", json_from_name(row.before), "after",
                                    json_from_name(row.after), "problem", json_from_name(row.problem), "busy", busy,
                                    "blind", *row.after && checkpointer_was_blind(checkpointer, &row, row.saved),
                                    "others", others ? json_from_strv(others) : json_array()));
}

/* An undo is a run, so that it has checkpoints of its own, and so that nothing it writes passes for the host's. */
static int call_start_undo(Call *call) {
        static char *const argv[] = {(char *) "handoff", (char *) "undo", NULL};
        DecisionCalls *decisions = ((CheckpointCalls *) call->userdata)->decisions;
        _cleanup_(checkpoint_row_done) CheckpointRow undone = {0};
        const Run *run;
        int64_t id = 0;
        int r;

        if (!find_run(decisions->ledger, call, &id))
                return CALL_DONE;
        if (call->run == id)
                return call_reply(call, json_pack("{s:I}", "run", (json_int_t) id));
        if (!call_is_person(decisions, call, "undo another's work", NULL))
                return CALL_DONE;
        if (!ledger_checkpoint_of(decisions->ledger, id, &undone) || !*undone.after || undone.uid != call->uid)
                return call_fail(call, ERROR_NOT_FOUND, "run %lld has no checkpoint of yours", (long long) id);

        r = lineage_start_run(decisions->lineage, call->pid, "undo", argv, &run);
        if (r <= 0)
                return r ?: -EBUSY;

        ledger_save_checkpoint(decisions->ledger,
                               &(CheckpointRow){run->id, undone.project, .undoes = id, .open = true});
        return call_reply(call, json_pack("{s:I}", "run", (json_int_t) run->id));
}

const Method checkpoint_methods[] = {
        {VARLINK_INTERFACE ".Checkpoint", call_checkpoint, .freshness = FRESHNESS_EVENTS},
        {VARLINK_INTERFACE ".StartUndo", call_start_undo, .freshness = FRESHNESS_EVENTS},
        {0},
};
