#include "enforce/targets.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/strv.h"
#include "base/timing.h"
#include "enforce/shadowing.h"
#include "fs/mounts.h"
#include "gate/requests.h"
#include "ledger/file-id.h"
#include "ledger/slots.h"
#include "policy/policy.h"
#include "proc/opener.h"
#include "verdict/stamp.h"

static bool is_watched(Targets *targets, const char *path) {
        return mounts_backend(volumes_mounts(targets->volumes), path) == BACKEND_FANOTIFY;
}

/* Whether such a file is held depends on how it was asked for. */
static int check_shadowing(Targets *targets, Waiter *waiter, const char *path, Findings *findings) {
        bool first = false;

        waiter->shadowed = false;
        for (size_t i = 0; i < findings->count; i++) {
                const Slot *slot = &findings->slots[i];
                const Family *family = triggers_family(targets->triggers, slot->family);
                pid_t tid = waiter->request->tid;
                const Process *opener;
                int r;

                if (!family || !family_shadows(family) || !marks_worst(&slot->marks))
                        continue;

                waiter->routine = false;
                opener = lineage_live(targets->lineage, tid);
                r = shadowing_applies(targets->triggers, family, opener, tid);
                if (r < 0)
                        return r;
                waiter->shadowed |= r > 0;
                first |= r > 0 && !opener->run && slot->action < marks_worst(&slot->marks)->action;
        }
        return first ? checker_check_shadowing(targets->checker, path, waiter->request->fd, findings) : 0;
}

/* The decider may read events, and the opener may have been killed while it waited. */
static Outcome decide(Targets *targets, Waiter *waiter, const char *path, Findings *findings) {
        Outcome outcome;

        targets->events->keep_exited++;
        outcome = decider_decide(targets->decider, waiter, path, findings);
        targets->events->keep_exited--;
        return outcome;
}

static Outcome try_place(Targets *targets, Waiter *waiter, const char *path, bool *ret_claimed) {
        _cleanup_(findings_done) Findings findings = {0};
        int r = checker_check(targets->checker, path, waiter->request->fd, &findings);
        bool anchor = triggers_is_anchor(targets->triggers, path);

        if (r >= 0)
                r = check_shadowing(targets, waiter, path, &findings);

        /* A general family's claim is no last word: a link that is on its way can still make the file a hook. */
        *ret_claimed = findings.named;
        if (findings.claimed && !waiter->request->trigger)
                request_extend(waiter->request, waiter->request->arrived + GATE_DEADLINE);

        /* It lacks only a shape to be a trigger, and a directory takes one on before the event is queued. */
        if (!findings.claimed && !anchor)
                waiter->routine = false;

        /* Its references are guarded before the loader can follow them. */
        if (r == -EAGAIN || r == -EBUSY || (r >= 0 && anchor && !settler_settle_anchor(targets->settler, path)))
                return OUTCOME_RETRY;
        if (r < 0)
                return decider_deny_unchecked(targets->decider, path, r);

        for (size_t i = 0; i < findings.count; i++)
                if (findings.slots[i].pointers && !settler_settle_links(targets->settler))
                        return OUTCOME_RETRY;

        return decide(targets, waiter, path, &findings);
}

bool targets_is_plain(Targets *targets, const Waiter *waiter) {
        return !policy_settings(targets->policy->now)->strict && waiter->st.st_nlink < 2 &&
               recent_unsettled_until(targets->recent) < waiter->request->arrived;
}

/* The gate's own test, with the events read in place of a poll. */
bool targets_allow_cached(Targets *targets, Waiter *waiter, AllowCache *cache) {
        const Request *request = waiter->request;
        int64_t logged;
        bool allowed;

        /* A rename is visible before its event is queued, but it sets the ctime. */
        if (waiter->parking || clock_date(targets->clock) - clock_from_timespec(&waiter->st.st_ctim) < GAP_SLACK ||
            !allow_cache_get(cache, request->path, &waiter->st, ledger_revision(targets->ledger), &logged) ||
            fcntl(request->fd, F_SETLEASE, F_RDLCK) < 0)
                return false;

        allowed = events_drain(targets->events) && targets_is_plain(targets, waiter) &&
                  allow_cache_get(cache, request->path, &waiter->st, ledger_revision(targets->ledger), &logged) &&
                  decider_allow_cached(targets->decider, waiter, logged);
        (void) fcntl(request->fd, F_SETLEASE, F_UNLCK);
        return allowed;
}

/* The file can have left a trigger's place, or the link to it can have gone, since the opener found it. The path
 * that the opener asked for says what it takes the file for. */
static Outcome try_asked_path(Targets *targets, Waiter *waiter) {
        const Request *request = waiter->request;
        _cleanup_(findings_done) Findings findings = {0};
        char asked[PATH_MAX];
        bool claimed = false;
        Outcome outcome;
        Stamp stamp;
        int r;

        if (targets_is_plain(targets, waiter) || lineage_live(targets->lineage, request->tid)->run)
                return OUTCOME_ALLOW;

        r = opener_asked_path(request->tid, asked);
        if (r < 0)
                return r == -EAGAIN ? OUTCOME_RETRY : OUTCOME_ALLOW;

        mounts_canonicalize(volumes_mounts(targets->volumes), asked);
        if (streq(asked, request->path) || !is_watched(targets, asked) || !triggers_may_be_at(targets->triggers, asked))
                return OUTCOME_ALLOW;

        /* By the opener's own word this is a trigger, so it is not let through for being late. */
        request_extend(waiter->request, request->arrived + GATE_DEADLINE);

        /* If a link is there, or its event is still on the way, this makes its target a trigger. */
        r = checker_check(targets->checker, asked, -1, &findings);
        if (r == -EAGAIN || !settler_settle_path(targets->settler, asked) || !settler_settle_links(targets->settler))
                return OUTCOME_RETRY;

        if (is_watched(targets, request->path) && triggers_may_be_at(targets->triggers, request->path)) {
                outcome = try_place(targets, waiter, request->path, &claimed);
                if (claimed || outcome != OUTCOME_ALLOW)
                        return outcome;
        }

        /* A link that leads out of the watch, and has been checked as such. */
        if (findings.count > 0 && findings.slots[0].version.type == FILE_LINK && !slot_is_pending(&findings.slots[0]) &&
            !is_watched(targets, request->path))
                return OUTCOME_ALLOW;
        return waiter->st.st_nlink > 1 || recent_find(targets->recent, asked, &stamp)
                       ? try_place(targets, waiter, asked, &claimed)
                       : OUTCOME_ALLOW;
}

/* We cannot tell which of its names the opener used, so it is taken for each trigger that it is. */
static Outcome try_other_names(Targets *targets, Waiter *waiter) {
        _cleanup_(strv_freep) char **paths = NULL;
        Outcome outcome = OUTCOME_ALLOW;
        bool claimed;
        FileId file;

        if (volumes_identify(targets->volumes, waiter->request->path, waiter->request->fd, &file) == 0)
                ledger_slot_paths_of_file(targets->ledger, &file, &paths);
        STRV_FOREACH(path, paths)
                if (outcome == OUTCOME_ALLOW)
                        outcome = try_place(targets, waiter, *path, &claimed);
        return outcome;
}

static Outcome try_unchanged(Targets *targets, Waiter *waiter) {
        const Request *request = waiter->request;

        if (!decider_is_overdue(targets->decider, waiter) ||
            (triggers_is_anchor(targets->triggers, request->path) &&
             !settler_settle_anchor(targets->settler, request->path)) ||
            !checker_is_unchanged(targets->checker, request->path, request->fd))
                return OUTCOME_RETRY;
        return decider_allow_unchanged(targets->decider, waiter);
}

Outcome targets_try(Targets *targets, Waiter *waiter) {
        const char *path = waiter->request->path;
        Outcome outcome = OUTCOME_ALLOW;
        bool claimed = false, tried;
        int64_t revision;

        if (!*path)
                return events_drain(targets->events) ? decider_decide_pathless(targets->decider, waiter)
                                                     : OUTCOME_RETRY;

        /* A trigger that is known as one drains the feed itself, after it has its lease. */
        tried = is_watched(targets, path) && triggers_may_be_at(targets->triggers, path);
        revision = ledger_revision(targets->ledger);
        if (tried)
                outcome = try_place(targets, waiter, path, &claimed);
        if (claimed || outcome != OUTCOME_ALLOW)
                return outcome == OUTCOME_RETRY ? try_unchanged(targets, waiter) : outcome;

        if ((!tried && !events_drain(targets->events)) || !settler_settle_links(targets->settler)) {
                if (try_asked_path(targets, waiter) == OUTCOME_DENY)
                        return OUTCOME_DENY;
                return tried && triggers_may_be_general(targets->triggers, path) ? try_unchanged(targets, waiter)
                                                                                 : OUTCOME_RETRY;
        }

        /* A link that has just been checked may lead here. */
        if (ledger_revision(targets->ledger) != revision && is_watched(targets, path) &&
            triggers_may_be_at(targets->triggers, path))
                outcome = try_place(targets, waiter, path, &claimed);
        if (claimed || outcome != OUTCOME_ALLOW)
                return outcome;

        outcome = try_asked_path(targets, waiter);
        if (outcome == OUTCOME_ALLOW && waiter->request->any_name)
                outcome = try_other_names(targets, waiter);
        if (outcome == OUTCOME_ALLOW && waiter->st.st_nlink > 1)
                outcome = decider_decide_writer(targets->decider, waiter);
        return outcome;
}
