#include "enforce/enforcer.h"

#include "base/cleanup.h"
#include "base/timing.h"
#include "proc/opener.h"
#include "verdict/verdict.h"

static void enforcer_finish(Enforcer *enforcer, Waiter **link, bool allow) {
        _cleanup_free_ Waiter *waiter = *link;

        request_answer(waiter->request, allow);
        *link = waiter->next;
        if (!*link)
                enforcer->end = link;
}

void enforcer_done(Enforcer *enforcer) {
        while (enforcer->first)
                enforcer_finish(enforcer, &enforcer->first, !enforcer->first->request->trigger);
}

void enforcer_set_asking(Enforcer *enforcer, Asking asking) {
        if (enforcer->asking != ASKING_STOP)
                enforcer->asking = asking;
        enforcer_reconsider(enforcer);
}

void enforcer_reconsider(Enforcer *enforcer) {
        for (Waiter *waiter = enforcer->first; waiter; waiter = waiter->next) {
                waiter->due = 0;
                waiter->undecided = true;
        }
}

void enforcer_extend_deadlines(Enforcer *enforcer) {
        for (Waiter *waiter = enforcer->first; waiter; waiter = waiter->next)
                if (waiter->request->trigger)
                        request_extend(waiter->request, waiter->request->arrived + GATE_DEADLINE_LONG);
}

void enforcer_stop_asking(Enforcer *enforcer, int64_t slot) {
        for (Waiter *waiter = enforcer->first; waiter; waiter = waiter->next)
                if (waiter->asking && waiter->asked_slot == slot)
                        waiter->may_ask = false;
}

bool enforcer_is_asking_about(const Enforcer *enforcer, int64_t slot) {
        for (const Waiter *waiter = enforcer->first; waiter; waiter = waiter->next)
                if (waiter->asking && waiter->asked_slot == slot)
                        return true;
        return false;
}

bool enforcer_is_asking(const Enforcer *enforcer) {
        for (const Waiter *waiter = enforcer->first; waiter; waiter = waiter->next)
                if (waiter->asking)
                        return true;
        return false;
}

static Outcome try_waiter(Enforcer *enforcer, Waiter *waiter, usec_t now) {
        int64_t revision;
        Outcome outcome;

        if (request_is_answered(waiter->request)) {
                if (waiter->request->trigger)
                        audit_trouble(enforcer->audit, waiter->request->path, 0,
                                      "its open was denied, being undecided at its deadline");
                return OUTCOME_DENY;
        }

        /* The helper's own open is no load. Anyone else could read the file torn, or have a write overwritten. */
        if (pin_holds(enforcer->pin, &waiter->st) && waiter->request->tid == enforcer->pin->helper)
                return OUTCOME_ALLOW;
        if (pin_holds(enforcer->pin, &waiter->st))
                return request_extend(waiter->request, waiter->request->arrived + GATE_DEADLINE_LONG) ? OUTCOME_RETRY
                                                                                                      : OUTCOME_DENY;

        /* It runs nothing that it reads, and no trust follows from a checkpoint. */
        if (checkpointer_is_helper(enforcer->checkpointer, waiter->request->tid))
                return OUTCOME_ALLOW;

        if (waiter->asking &&
            (now >= waiter->request->arrived + VERDICT_ASK_SPAN || opener_gave_up(waiter->request->tid)))
                waiter->may_ask = false;
        else if (waiter->asking && !waiter->undecided)
                return OUTCOME_ASK;

        if (targets_allow_cached(enforcer->targets, waiter, enforcer->allow_cache))
                return OUTCOME_ALLOW;

        revision = ledger_revision(enforcer->ledger);
        waiter->may_wait = enforcer->asking;
        waiter->logged = 0;
        waiter->routine = waiter->request->trigger && *waiter->request->path;
        outcome = targets_try(enforcer->targets, waiter);
        if (outcome == OUTCOME_ALLOW && waiter->routine && targets_is_plain(enforcer->targets, waiter))
                allow_cache_add(enforcer->allow_cache, waiter->request->path, &waiter->st, revision, waiter->logged);
        if (outcome == OUTCOME_DENY && waiter->asking)
                enforcer->gave_up = getpgid(waiter->request->tid);
        return outcome;
}

static bool enforcer_has_undecided(const Enforcer *enforcer) {
        for (const Waiter *waiter = enforcer->first; waiter; waiter = waiter->next)
                if (waiter->undecided)
                        return true;
        return false;
}

static void enforcer_admit(Enforcer *enforcer, Request *request, bool others_wait) {
        Waiter *waiter = calloc(1, sizeof *waiter);

        if (!waiter || fstat(request->fd, &waiter->st) < 0) {
                free(waiter);
                request_answer(request, !request->trigger);
                return;
        }

        /* Or a loader that opens a file over and over would keep a waiting writer, or a rewrite, out until its
         * deadline. */
        if (others_wait)
                loaders_note_open(enforcer->loaders, request->tid);

        waiter->request = request;
        waiter->may_ask = true;
        waiter->spent_group = enforcer->gave_up;
        *(enforcer->first ? enforcer->end : &enforcer->first) = waiter;
        enforcer->end = &waiter->next;
}

/* An open that has waited long is tried less often, so that many of them cost little. */
static usec_t retry_interval(const Waiter *waiter, usec_t now) {
        usec_t interval = (now - waiter->request->arrived) / 8;

        return interval < OPEN_RETRY_MIN ? OPEN_RETRY_MIN : interval > OPEN_RETRY_MAX ? OPEN_RETRY_MAX : interval;
}

usec_t enforcer_work(Enforcer *enforcer, bool parsed) {
        usec_t next = 0;
        bool fresh = false, others_wait = enforcer_has_undecided(enforcer);

        for (Request *request; enforcer->requests && (request = requests_take(enforcer->requests)); fresh = true)
                enforcer_admit(enforcer, request, others_wait);

        for (Waiter **link = &enforcer->first, *waiter; (waiter = *link);) {
                usec_t now = clock_now(enforcer->clock);
                bool woken = !waiter->asking && (parsed || (fresh && access_may_write(waiter->access)));

                if (waiter->due <= now || woken) {
                        Outcome outcome = try_waiter(enforcer, waiter, now);

                        if (outcome == OUTCOME_ALLOW || outcome == OUTCOME_DENY) {
                                enforcer_finish(enforcer, link, outcome == OUTCOME_ALLOW);
                                continue;
                        }

                        waiter->asking |= outcome == OUTCOME_ASK;
                        waiter->undecided = outcome == OUTCOME_RETRY;
                        waiter->due = now + (waiter->undecided ? retry_interval(waiter, now) : ASKING_INTERVAL);
                }
                next = next && next < waiter->due ? next : waiter->due;
                link = &waiter->next;
        }

        return next;
}
