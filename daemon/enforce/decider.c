#include "enforce/decider.h"

#include <stdio.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "base/strv.h"
#include "base/timing.h"
#include "gate/requests.h"
#include "ledger/runs.h"
#include "ledger/slots.h"
#include "policy/action.h"
#include "policy/policy.h"
#include "policy/programs.h"
#include "proc/opener.h"
#include "proc/process.h"
#include "report/notice.h"
#include "verdict/marks.h"
#include "verdict/stamp.h"
#include "verdict/verdict.h"

/* An agent that keeps rewriting a file must not keep its loader waiting. */
#define PARKING_TRIES_MAX 4

static Fact fact(bool truth) {
        return truth ? FACT_YES : FACT_NO;
}

static bool waiter_learn_access(Waiter *waiter) {
        /* The opener is about to go to sleep, so it is worth a few tries. */
        for (unsigned i = 0; i < 4 && waiter->access == ACCESS_UNKNOWN; i++)
                waiter->access = opener_access(waiter->request->tid);
        return waiter->access != ACCESS_UNKNOWN;
}

static bool is_own(Decider *decider, const Attempt *attempt, const Slot *slot, const Family *family) {
        if (!family->own_run || !attempt->opener->run)
                return false;

        for (size_t i = 0; i < slot->marks.count; i++) {
                const Mark *mark = &slot->marks.items[i];

                if (mark_is_pending(mark) && mark->action != ACTION_FLAG &&
                    ledger_process_run(decider->ledger, mark->stamp.process) != attempt->opener->run->id)
                        return false;
        }
        return true;
}

/* A pager or an editor may have settings among the shape rule's files. It shows only the file that it was given. */
static bool is_asked_to_show(Decider *decider, const Attempt *attempt, const Family *family, const char *exe) {
        STRV_FOREACH(argument, attempt->opener->argv)
                if (streq(path_name(*argument), path_name(attempt->path)))
                        return family->general == GENERAL_SHAPE && policy_is_viewer(decider->policy->now, exe);
        return false;
}

/* Git may read a hook, but an anchor or a referrer is held precisely to stop the tool that it belongs to. */
static Fact is_viewer(Decider *decider, const Attempt *attempt, const Slot *slot, const Family *family) {
        char exe[PATH_MAX];

        if (!family->rules)
                return FACT_NO;
        if (opener_trusted_exe(decider->volumes, attempt->waiter->request->tid, exe) < 0 ||
            !(family_has_viewer(family, exe) || is_asked_to_show(decider, attempt, family, exe)))
                return viewers_recognise(decider->viewers, attempt->opener, attempt->waiter->request->tid, family);
        return fact(streq(slot->path, attempt->path) || !policy_is_checkout_tool(decider->policy->now, exe));
}

static bool may_ask(const Attempt *attempt) {
        const Waiter *waiter = attempt->waiter;

        return waiter->may_ask && !attempt->away && waiter->may_wait == ASKING_ON &&
               (waiter->spent_group == 0 || getpgid(waiter->request->tid) != waiter->spent_group);
}

/* Returns VERDICT_NEED_ACCESS if that, or whether it is a viewer, cannot be learnt yet. */
static Verdict decide(Decider *decider, const Attempt *attempt, const Slot *slot) {
        const Family *family = triggers_family(decider->triggers, slot->family) ?: &directory_link_family;
        Waiter *waiter = attempt->waiter;
        Facts facts = {
                .action = slot->action,
                .protected =
                        family->action == ACTION_PROTECT && slot->version.size > 0 && streq(slot->path, attempt->path),
                .in_run = attempt->opener->run,
                .ask = policy_settings(decider->policy->now)->ask,
        };

        if (family_shadows(family) && !waiter->shadowed)
                return VERDICT_ALLOW;

        /* O_RDONLY with O_TRUNC empties a file, and no lease tells of it. */
        waiter->routine &= slot->action == ACTION_RECORD && !facts.protected;
        for (;;) {
                Verdict verdict;

                facts.access = waiter->access;
                verdict = verdict_decide(&facts);
                if (verdict == VERDICT_NEED_ACCESS && waiter_learn_access(waiter))
                        continue;
                if (verdict == VERDICT_NEED_RELAXED)
                        facts.relaxed = fact(mode_is_relaxed(decider->mode, slot));
                else if (verdict == VERDICT_NEED_OWN)
                        facts.own = fact(is_own(decider, attempt, slot, family));
                else if (verdict == VERDICT_NEED_VIEWER) {
                        facts.viewer = is_viewer(decider, attempt, slot, family);
                        if (facts.viewer == FACT_UNKNOWN)
                                return VERDICT_NEED_ACCESS;
                } else if (verdict == VERDICT_NEED_FOREGROUND)
                        facts.foreground =
                                fact(may_ask(attempt) &&
                                     (waiter->asking || notice_is_foreground(waiter->request->tid, slot->uid)));
                else if (verdict == VERDICT_NEED_REACHABLE)
                        facts.reachable = fact(may_ask(attempt) &&
                                               (waiter->asking || announcer_ask(decider->announcer, attempt, slot)));
                else
                        return verdict;
        }
}

static void weigh(Decider *decider, Attempt *attempt, const Slot *slot) {
        Verdict verdict = decide(decider, attempt, slot);

        if (!attempt->slot || verdict > attempt->verdict) {
                attempt->verdict = verdict;
                attempt->slot = slot;
        }
}

/* `direnv allow` is the user's approval of what it reads, so that they are asked only once. */
static void heed_approver(Decider *decider, const Attempt *attempt, Slot *slot) {
        const Family *family = triggers_family(decider->triggers, slot->family);
        Process *opener = attempt->opener;
        char exe[PATH_MAX];

        if (slot_is_pending(slot) && !attempt->away && opener->origin == ORIGIN_HOST &&
            opener->extension == EXTENSION_NONE && opener->argv && family && family->rules &&
            !policy_settings(decider->policy->now)->admin_only && opener->uid == slot->uid &&
            opener_trusted_exe(decider->volumes, attempt->waiter->request->tid, exe) == 0 &&
            family_has_approver(family, exe, opener->argv))
                reviewer_approve(decider->reviewer, slot, opener->uid, false, opener);
}

static const Family *holding_family(Decider *decider, const Findings *findings) {
        for (size_t i = 0; i < findings->count; i++) {
                const Family *family = triggers_family(decider->triggers, findings->slots[i].family);

                if (family && family->rules && family->action >= ACTION_ASK && !family_shadows(family) &&
                    !mode_is_relaxed(decider->mode, &findings->slots[i]))
                        return family;
        }
        return NULL;
}

/* What a suspect writer puts in the file after our answer would be loaded unseen. */
static bool must_await_writer(Decider *decider, const Attempt *attempt, const Findings *findings) {
        const Family *family = findings->unsafe ? holding_family(decider, findings) : NULL;
        Access access = attempt->waiter->access;

        /* An opener that writes is itself what the lease met, and would wait for ever. */
        if (!family || access == ACCESS_WRITE || access == ACCESS_UPDATE)
                return false;
        if (attempt->opener->run && (family->own_run || access == ACCESS_OTHER))
                return false;
        return access != ACCESS_READ || is_viewer(decider, attempt, &findings->slots[0], family) != FACT_YES;
}

/* What an agent wrote and the user accepted: each load of it goes into the log. */
static bool is_worth_an_event(const Slot *slot) {
        return stamp_is_suspect(&slot->stamp) && !marks_worst(&slot->marks) && marks_run_something(&slot->marks);
}

/* The load that has a change parked may be an editor's or the agent's own. So the first one on a terminal tells of it
 * too, and no later one does. */
static void tell_of_parked(Decider *decider, const Attempt *attempt, int64_t slot) {
        _cleanup_(slot_done) Slot parked = {0};
        Waiter *waiter = attempt->waiter;
        bool waited = waiter->parking == slot;

        if (!ledger_find_parked(decider->ledger, slot, &parked) || (parked.accounted && !waited))
                return;
        waiter->routine = false;
        if (waited || !attempt->opener->run)
                announcer_parked(decider->announcer, attempt, &parked, waited);
}

static Outcome allow(Decider *decider, const Attempt *attempt, const Findings *findings) {
        Waiter *waiter = attempt->waiter;
        bool writes = findings->busy && access_may_write(waiter->access) && findings->count > 0;
        const Slot *slot = attempt->slot;

        if (writes && attempt->opener->origin != ORIGIN_HOST) {
                const Family *family = holding_family(decider, findings);

                if (family && attempt->opener->origin != ORIGIN_MIXED &&
                    writers_must_wait(decider->writers, waiter, family))
                        return OUTCOME_RETRY;
        }
        if (writes)
                writers_note_writer(decider->writers, attempt, &findings->file);
        if (waiter->access == ACCESS_WRITE || !slot)
                return OUTCOME_ALLOW;

        if (!attempt->opener->run && !writers_note_loader(decider->writers, waiter))
                return OUTCOME_RETRY;
        if (waiter->parking || findings->count > 0)
                tell_of_parked(decider, attempt, waiter->parking ?: findings->slots[0].id);
        waiter->parking = 0;
        if (attempt->verdict != VERDICT_ALLOW ? !attempt->opener->run
                                              : attempt->opener->origin != ORIGIN_AGENT && is_worth_an_event(slot))
                audit_opened(decider->audit, slot, attempt->path, attempt->verdict, attempt->opener, NULL);
        return OUTCOME_ALLOW;
}

static Outcome stop(Decider *decider, const Attempt *attempt, const char *detail) {
        Waiter *waiter = attempt->waiter;
        bool ask = attempt->verdict == VERDICT_ASK;

        if (attempt->verdict == VERDICT_SKIP)
                return OUTCOME_DENY;
        if (ask)
                waiter->asked_slot = attempt->slot->id;
        if (ask && waiter->asking)
                return OUTCOME_ASK;
        if (ask && !request_extend(waiter->request, waiter->request->arrived + VERDICT_ASK_SPAN + GATE_DEADLINE))
                return OUTCOME_DENY;

        announcer_stop(decider->announcer, attempt, detail);
        return ask ? OUTCOME_ASK : OUTCOME_DENY;
}

/* Returns whether the open should wait for its hold to be parked. If not, `*ret_why` may say why. */
static bool await_parking(Decider *decider, const Attempt *attempt, const Findings *findings, const char **ret_why) {
        const Slot *slot = attempt->slot;
        Waiter *waiter = attempt->waiter;
        usec_t arrived = waiter->request->arrived, waited = clock_now(decider->clock) - arrived;
        int64_t content = digest_short(&slot->version.digest);
        int r;

        /* The action `ask` is there to make a load wait for the change. A writer has the file open itself. */
        if ((attempt->verdict != VERDICT_HOLD && (attempt->verdict != VERDICT_ASK || slot->action == ACTION_ASK)) ||
            attempt->away || (findings->busy && waiter->access == ACCESS_UPDATE) || waiter->asking)
                return false;

        waiter->parking_tries =
                waiter->parking != slot->id ? 1 : waiter->parking_tries + (content != waiter->parking_content);
        waiter->parking_content = content;
        if (waiter->parking_tries > PARKING_TRIES_MAX) {
                *ret_why = rewriter_explain(-ESTALE);
                return false;
        }

        r = parker_park(decider->parker, slot, arrived, ret_why);
        if ((r != -EAGAIN && r != -EBUSY) || waited >= (r == -EBUSY ? WRITER_PATIENCE : PARKING_PATIENCE))
                return false;

        waiter->parking = slot->id;
        return request_extend(waiter->request, arrived + GATE_DEADLINE_LONG);
}

static Outcome park_or_stop(Decider *decider, const Attempt *attempt, const Findings *findings) {
        const char *why = NULL;
        char detail[128];

        if (await_parking(decider, attempt, findings, &why))
                return OUTCOME_RETRY;

        snprintf(detail, sizeof detail, "not parked, because %s", why ?: "");
        return stop(decider, attempt, why && streq(attempt->path, attempt->slot->path) ? detail : NULL);
}

static void weigh_blockers(Decider *decider, Attempt *attempt, Slot *worst) {
        _cleanup_(slot_list_done) SlotList blockers = {0};

        ledger_slots_blocking(decider->ledger, attempt->path, &blockers);
        for (size_t i = 0; i < blockers.count && attempt->verdict < VERDICT_ASK; i++) {
                _cleanup_(slot_done) Slot slot = {0};
                Verdict verdict;

                if (!ledger_slot(decider->ledger, blockers.ids[i], &slot))
                        continue;

                verdict = decide(decider, attempt, &slot);
                if (verdict > attempt->verdict) {
                        slot_done(worst);
                        *worst = slot;
                        slot = (Slot){0};
                        attempt->verdict = verdict;
                        attempt->slot = worst;
                }
        }
}

Outcome decider_decide(Decider *decider, Waiter *waiter, const char *path, Findings *findings) {
        Attempt attempt = {waiter, path, lineage_live(decider->lineage, waiter->request->tid), findings->away};
        _cleanup_(slot_done) Slot blocker = {0};

        if (findings->busy && findings->count > 0 && !waiter_learn_access(waiter))
                return OUTCOME_RETRY;

        for (size_t i = 0; i < findings->count; i++) {
                heed_approver(decider, &attempt, &findings->slots[i]);
                weigh(decider, &attempt, &findings->slots[i]);
        }
        weigh_blockers(decider, &attempt, &blocker);
        waiter->routine &= !findings->busy && !findings->away;
        if (attempt.slot && is_worth_an_event(attempt.slot)) {
                waiter->routine &=
                        !waiter->logged && streq(path, waiter->request->path) && streq(path, attempt.slot->path);
                waiter->logged = attempt.slot->id;
        }
        if (attempt.verdict == VERDICT_NEED_ACCESS || ledger_error(decider->ledger))
                return OUTCOME_RETRY;

        if (attempt.verdict <= VERDICT_ASK && must_await_writer(decider, &attempt, findings)) {
                if (clock_now(decider->clock) < waiter->request->arrived + WRITER_PATIENCE)
                        return OUTCOME_RETRY;
                attempt.verdict = VERDICT_HOLD;
                return stop(decider, &attempt, "a process that may be an agent's still has it open for writing");
        }
        return attempt.verdict < VERDICT_SKIP ? allow(decider, &attempt, findings)
                                              : park_or_stop(decider, &attempt, findings);
}

Outcome decider_decide_writer(Decider *decider, Waiter *waiter) {
        Process *opener = lineage_live(decider->lineage, waiter->request->tid);

        if (opener->origin == ORIGIN_HOST || opener->origin == ORIGIN_MIXED)
                return OUTCOME_ALLOW;
        if (!waiter_learn_access(waiter))
                return OUTCOME_RETRY;
        return access_may_write(waiter->access) && writers_must_wait(decider->writers, waiter, NULL) ? OUTCOME_RETRY
                                                                                                     : OUTCOME_ALLOW;
}

Outcome decider_decide_pathless(Decider *decider, Waiter *waiter) {
        Process *opener = lineage_live(decider->lineage, waiter->request->tid);
        Slot slot = {.path = (char *) "(a path longer than 4095 bytes)", .uid = waiter->st.st_uid};

        if (opener->run || mode_is_flag_only(decider->mode) || mode_is_paused(decider->mode))
                return OUTCOME_ALLOW;
        if (!waiter_learn_access(waiter))
                return OUTCOME_RETRY;

        if (waiter->access == ACCESS_WRITE || !writers_find_author(decider->writers, waiter->request->fd, &slot.stamp))
                return OUTCOME_ALLOW;

        audit_opened(decider->audit, &slot, slot.path, VERDICT_HOLD, opener, "it lies too deep to tell what it is");
        return OUTCOME_DENY;
}

Outcome decider_deny_unchecked(Decider *decider, const char *path, int error) {
        audit_trouble(decider->audit, path, error, "it could not be checked, so its open is denied");
        return OUTCOME_DENY;
}

bool decider_is_overdue(Decider *decider, const Waiter *waiter) {
        const Request *request = waiter->request;
        _cleanup_(slot_list_done) SlotList blockers = {0};

        if (clock_now(decider->clock) < request->arrived + GATE_DEADLINE / 2 ||
            opener_access(request->tid) != ACCESS_READ)
                return false;

        ledger_slots_blocking(decider->ledger, request->path, &blockers);
        return blockers.count == 0;
}

Outcome decider_allow_unchanged(Decider *decider, Waiter *waiter) {
        waiter->routine = false;
        return writers_note_loader(decider->writers, waiter) ? OUTCOME_ALLOW : OUTCOME_RETRY;
}

bool decider_allow_cached(Decider *decider, Waiter *waiter, int64_t logged) {
        Process *opener = lineage_live(decider->lineage, waiter->request->tid);
        _cleanup_(slot_done) Slot slot = {0};

        if (!opener->run && !writers_note_loader(decider->writers, waiter))
                return false;
        if (logged && opener->origin != ORIGIN_AGENT && ledger_slot(decider->ledger, logged, &slot))
                audit_opened(decider->audit, &slot, slot.path, VERDICT_ALLOW, opener, NULL);
        return !ledger_error(decider->ledger);
}
