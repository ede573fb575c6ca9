#include "enforce/announcer.h"

#include <signal.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "inspect/directive.h"
#include "ledger/runs.h"
#include "policy/match.h"
#include "policy/policy.h"
#include "verdict/verdict.h"

/* Names in the notice what a loader goes on without. A script has nothing to name. */
static void name_directives(const Slot *parked, Directives *directives, Notice *notice) {
        if (directives_from_text(parked->directives, directives) < 0)
                return;
        for (size_t i = 0; i < directives->count; i++) {
                const Mark *mark = marks_find(&parked->marks, &directives->items[i].id);

                if (!mark || !mark_is_pending(mark) || mark->action <= ACTION_FLAG || mark->whole)
                        continue;
                notice->others += notice->directive != NULL;
                notice->directive = notice->directive ?: directives->items[i].name;
        }
}

static bool tell(Announcer *announcer, const Attempt *attempt, const Slot *slot, Verdict verdict) {
        _cleanup_(directives_done) Directives directives = {0};
        _cleanup_(process_row_done) ProcessRow writer = {0};
        size_t home_length = policy_home_length(announcer->policy->now, slot->path);
        char home[PATH_MAX];
        Notice notice;

        ledger_process(announcer->ledger, slot->stamp.process, &writer);
        notice = (Notice){
                .loader = attempt->waiter->request->tid,
                .loader_exe = attempt->opener->exe,
                .loader_in_run = attempt->opener->run,
                .executing = attempt->waiter->access == ACCESS_EXECUTE,
                .writing = verdict == VERDICT_PROTECT,
                .waiting = verdict == VERDICT_ASK,
                .sleeping = attempt->waiter->may_wait == ASKING_SLEEP,
                .path = slot->path,
                .home = home_length ? path_prefix(slot->path, home_length, home) : NULL,
                .owner = slot->uid,
                .origin = slot->stamp.origin,
                .agent = writer.name,
                .run = writer.run,
                .written = slot->stamp.time,
                .parked = slot->parked_from,
        };
        if (notice.parked)
                name_directives(slot, &directives, &notice);
        return notices_post(announcer->notices, &notice);
}

bool announcer_ask(Announcer *announcer, const Attempt *attempt, const Slot *slot) {
        return desktop_has_listener(announcer->desktop, slot->uid) || tell(announcer, attempt, slot, VERDICT_ASK);
}

/* Some agents take a settings file that they cannot read for an empty one, and go on without the limits in it. */
static void end_agent(Announcer *announcer, const Attempt *attempt) {
        const Family *family = triggers_family(announcer->triggers, attempt->slot->family);

        if (!family || !family->stops_agent || attempt->verdict != VERDICT_HOLD ||
            !lineage_is_agent_itself(announcer->lineage, attempt->waiter->request->tid))
                return;

        /* It is stopped at the gate, so its pid is still its own. */
        if (kill(attempt->opener->pid, SIGTERM) < 0 && errno != ESRCH)
                audit_trouble(announcer->audit, attempt->slot->path, negative_errno(),
                              "the agent could not be ended, and may go on without the limits in this file");
}

void announcer_stop(Announcer *announcer, const Attempt *attempt, const char *detail) {
        bool ask = attempt->verdict == VERDICT_ASK, protect = attempt->verdict == VERDICT_PROTECT, first;

        tell(announcer, attempt, attempt->slot, attempt->verdict);
        first = audit_opened(announcer->audit, attempt->slot, attempt->path, attempt->verdict, attempt->opener,
                             protect ? "it is protected from a run's writes" : detail);
        if ((first || ask) && !protect)
                desktop_add(announcer->desktop, attempt->slot, attempt->opener, ask);
        end_agent(announcer, attempt);
}

bool announcer_parked(Announcer *announcer, const Attempt *attempt, Slot *parked, bool waited) {
        bool told = tell(announcer, attempt, parked, VERDICT_HOLD);

        if ((told || waited) &&
            audit_opened(announcer->audit, parked, attempt->path, VERDICT_HOLD, attempt->opener, NULL))
                desktop_add(announcer->desktop, parked, attempt->opener, false);
        if (told && !parked->accounted) {
                parked->accounted = ledger_now(announcer->ledger);
                ledger_save_slot(announcer->ledger, parked);
        }
        return told;
}
