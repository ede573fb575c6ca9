#include "api/calls-agents.h"

#include "api/renderer.h"
#include "base/json.h"
#include "ledger/runs.h"
#include "protocol/conversation.h"

/* The call comes after every tool call, so its work is bounded. The newest files are looked at. */
#define SLOTS_MAX 256
#define FILES_MAX 10
#define NAMES_MAX 5

void agent_calls_done(AgentCalls *calls) {
        for (size_t i = 0; i < TOLD_RUNS_MAX; i++)
                free(calls->told[i].changes);
}

static void told_run_done(ToldRun *told) {
        free(told->changes);
}

/* The run's entry, or the one that has been idle the longest. */
static ToldRun *find_told(AgentCalls *calls, int64_t run) {
        ToldRun *oldest = calls->told;

        for (ToldRun *told = calls->told; told < calls->told + TOLD_RUNS_MAX; told++) {
                if (told->run == run)
                        return told;
                if (told->asked < oldest->asked)
                        oldest = told;
        }
        return oldest;
}

static bool has_change(const ToldRun *told, int64_t run, int64_t change) {
        for (size_t i = 0; told->run == run && i < told->count; i++)
                if (told->changes[i] == change)
                        return true;
        return false;
}

static bool is_held_for(AgentCalls *calls, const Mark *mark, int64_t run) {
        return mark && mark_is_pending(mark) && mark->action > ACTION_FLAG &&
               ledger_process_run(calls->ledger, mark->stamp.process) == run;
}

/* 0 if the run has nothing held there. A file in two families gives the same for each, where they agree. */
static int64_t hash_change(AgentCalls *calls, const Slot *slot, int64_t run) {
        Digest path = digest_of(slot->path, strlen(slot->path));
        uint64_t sum = 0;

        for (size_t i = 0; i < slot->marks.count; i++)
                if (is_held_for(calls, &slot->marks.items[i], run))
                        sum += (uint64_t) digest_short(&slot->marks.items[i].id);
        return sum ? (int64_t) sum ^ digest_short(&path) : 0;
}

static json_t *render_change(AgentCalls *calls, const Slot *slot, int64_t run) {
        _cleanup_json_ json_t *directives = render_directives(slot, NULL), *names = json_array();

        for (size_t i = 0; i < json_array_size(directives) && json_array_size(names) < NAMES_MAX; i++) {
                const json_t *directive = json_array_get(directives, i);
                Digest id;

                if (!json_is_true(json_object_get(directive, "whole")) &&
                    digest_parse(json_string_value(json_object_get(directive, "id")) ?: "", &id) == 0 &&
                    is_held_for(calls, marks_find(&slot->marks, &id), run) &&
                    json_array_append(names, json_object_get(directive, "name")) < 0)
                        return NULL;
        }
        return json_pack("{s:o, s:O}", "path", json_from_text(slot->path), "directives", names);
}

/* Notes all that is held in `now`, and lists what `before` lacks. Returns how many more there are than it lists. */
static int collect_news(AgentCalls *calls, uid_t uid, const ToldRun *before, ToldRun *now, json_t *files) {
        _cleanup_(slot_list_done) SlotList slots = {0};
        int others = 0;

        ledger_slots_held_in_run(calls->ledger, uid, now->run, SLOTS_MAX, &slots);
        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};
                int64_t change, *kept;

                if (!ledger_slot(calls->ledger, slots.ids[i], &slot) ||
                    (!slot.parked_from && mode_is_relaxed(calls->mode, &slot)))
                        continue;
                change = hash_change(calls, &slot, now->run);
                if (change == 0 || has_change(now, now->run, change))
                        continue;

                kept = array_push(&now->changes, &now->count, sizeof *kept);
                if (!kept)
                        return -ENOMEM;
                *kept = change;

                if (has_change(before, now->run, change))
                        continue;
                if (json_array_size(files) == FILES_MAX)
                        others++;
                else if (json_array_append_new(files, render_change(calls, &slot, now->run)) < 0)
                        return -ENOMEM;
        }
        return others;
}

static int call_tell(Call *call) {
        AgentCalls *calls = call->userdata;
        const json_t *given = json_object_get(call->parameters, "conversation");
        const char *conversation = json_string_value(given);
        const Run *run = lineage_live(calls->lineage, call->pid)->run;
        _cleanup_(told_run_done) ToldRun now = {.run = call->run, .asked = call->arrived};
        _cleanup_json_ json_t *files = json_array();
        ToldRun *told = find_told(calls, call->run);
        int others;

        /* The pid may have passed to another run's process since the caller connected. */
        if (!run || run->id != call->run)
                return call_fail(call, ERROR_REFUSED, "only a process in a run is told what that run has changed");
        if (given && !json_is_null(given) && !conversation_is_valid(conversation, json_string_length(given)))
                return call_invalid(call, "conversation");

        others = collect_news(calls, call->uid, told, &now, files);
        if (others < 0)
                return others;

        /* A run can hold several conversations. The one to look up is the one that made a held change. */
        if (conversation)
                ledger_set_conversation(calls->ledger, run->id, conversation, json_array_size(files) > 0);
        if (ledger_error(calls->ledger))
                return -EAGAIN;

        told_run_done(told);
        *told = now;
        now.changes = NULL;
        return call_reply(call, json_pack("{s:O, s:i}", "files", files, "others", others));
}

const Method agent_methods[] = {
        {VARLINK_INTERFACE ".Tell", call_tell, .freshness = FRESHNESS_SOON},
        {0},
};
