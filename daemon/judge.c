#include "judge.h"

#include "base/path.h"
#include "base/strv.h"
#include "feed.h"
#include "opener.h"
#include "passes.h"
#include "recent.h"
#include "route.h"
#include "survey.h"
#include "trail.h"
#include "trial.h"
#include "volumes.h"

#define STEP_BUDGET (2 * USEC_PER_MSEC)
#define ASKING_INTERVAL (100 * USEC_PER_MSEC)

struct Judge {
        Trial *first, **end; /* in the order of arrival, so that a waiting writer goes before a later loader */
        uint64_t inspected;  /* the count of the worker's answers at the last turn */
        pid_t gave_up; /* the process group whose wait last ended with no approval: it is not made to wait again */
};

int judge_new(Judge **ret) {
        Judge *judge = calloc(1, sizeof *judge);

        if (!judge)
                return -ENOMEM;

        judge->end = &judge->first;
        *ret = judge;
        return 0;
}

static void judge_finish(Manager *manager, Trial **link, bool allow) {
        _cleanup_free_ Trial *trial = *link;

        gate_answer(manager->gate, trial->request, allow);
        *link = trial->next;
        if (!*link)
                manager->judge->end = link;
}

void judge_free(Manager *manager) {
        if (!manager->judge)
                return;

        while (manager->judge->first)
                judge_finish(manager, &manager->judge->first, !manager->judge->first->request->trigger);
        free(TAKE_PTR(manager->judge));
}

void judge_reconsider(Judge *judge) {
        for (Trial *trial = judge->first; trial; trial = trial->next) {
                trial->due = 0;
                trial->undecided = true;
        }
}

void judge_stop_asking(Judge *judge, int64_t slot) {
        for (Trial *trial = judge->first; trial; trial = trial->next)
                if (trial->asking && trial->asked_slot == slot)
                        trial->may_ask = false;
}

bool judge_is_asking(const Judge *judge) {
        for (const Trial *trial = judge->first; trial; trial = trial->next)
                if (trial->asking)
                        return true;
        return false;
}

static bool is_watched(Manager *manager, const char *path) {
        return mounts_backend(volumes_mounts(manager->volumes), path) == BACKEND_FANOTIFY;
}

static bool is_anchor(Manager *manager, const char *path) {
        return policy_is_marker(manager->policy, path_name(path)) &&
               policy_match_anchor(manager->policy, path, route_probe, manager->volumes);
}

/* What a loader finds after an anchor may raise no open of its own, so all of that is judged first. */
static bool settle_anchor(Manager *manager, const char *path) {
        char dir[PATH_MAX];

        survey_hurry(manager, path_parent(path, dir));
        return examine_doubts_below(manager, dir, clock_monotonic() + STEP_BUDGET) == 0;
}

/* A link may lead a loader to a file that we do not know to be a trigger, so links come before everything. */
static bool settle_links(Manager *manager) {
        usec_t until = clock_monotonic() + STEP_BUDGET;

        return !survey_work_urgent(manager, until) && examine_doubts(manager, URGENCY_LINK, until) == 0;
}

static Outcome try_place(Manager *manager, Trial *trial, const char *path, bool *ret_claimed) {
        _cleanup_(findings_done) Findings findings = {0};
        int r = examine(manager, path, trial->request->fd, &findings);
        bool anchor = is_anchor(manager, path);

        *ret_claimed = findings.count > 0;
        if (*ret_claimed && !trial->request->trigger)
                gate_extend(manager->gate, trial->request, trial->request->arrived + GATE_DEADLINE);

        /* It lacks only a shape to be a trigger, and a directory takes one on before the event is queued. */
        if (!*ret_claimed && !anchor)
                trial->routine = false;

        /* Its references are guarded before the loader can follow them. */
        if (r == -EAGAIN || r == -EBUSY || (r >= 0 && anchor && !settle_anchor(manager, path)))
                return OUTCOME_RETRY;
        if (r < 0) {
                trail_trouble(manager, path, r, "it could not be examined, so its open is denied");
                return OUTCOME_DENY;
        }

        for (size_t i = 0; i < findings.count; i++)
                if (findings.slots[i].pointers && !settle_links(manager))
                        return OUTCOME_RETRY;

        return ruling_make(manager, trial, path, &findings);
}

static bool is_plainly_in_place(Manager *manager, const Trial *trial) {
        return !policy_settings(manager->policy)->strict && trial->st.st_nlink < 2 &&
               recent_doubt_until(manager->recent) < trial->request->arrived;
}

/* The file can have left a trigger's place, or the link to it can have gone, since the opener found it. The path
 * that the opener asked for says what it takes the file for. */
static Outcome try_asked_path(Manager *manager, Trial *trial) {
        const Request *request = trial->request;
        _cleanup_(findings_done) Findings findings = {0};
        char asked[PATH_MAX];
        bool claimed = false;
        Outcome outcome;
        Stamp stamp;
        int r;

        if (is_plainly_in_place(manager, trial) || lineage_live(manager->lineage, request->tid)->run)
                return OUTCOME_ALLOW;

        r = opener_asked_path(request->tid, asked);
        if (r < 0)
                return r == -EAGAIN ? OUTCOME_RETRY : OUTCOME_ALLOW;

        mounts_canonicalize(volumes_mounts(manager->volumes), asked);
        if (streq(asked, request->path) || !is_watched(manager, asked) || !claims_possible(manager, asked))
                return OUTCOME_ALLOW;

        /* By the opener's own word this is a trigger, so it is not let through for being late. */
        gate_extend(manager->gate, trial->request, request->arrived + GATE_DEADLINE);

        /* If a link is there, or its event is still on the way, this makes its target a trigger. */
        r = examine(manager, asked, -1, &findings);
        if (r == -EAGAIN || !survey_settle_path(manager, asked) || !settle_links(manager))
                return OUTCOME_RETRY;

        if (is_watched(manager, request->path) && claims_possible(manager, request->path)) {
                outcome = try_place(manager, trial, request->path, &claimed);
                if (claimed || outcome != OUTCOME_ALLOW)
                        return outcome;
        }

        /* A link that leads out of the watch, and has been judged as such. */
        if (findings.count > 0 && findings.slots[0].version.type == FILE_LINK && !slot_is_pending(&findings.slots[0]) &&
            !is_watched(manager, request->path))
                return OUTCOME_ALLOW;
        return trial->st.st_nlink > 1 || recent_find(manager->recent, asked, &stamp)
                       ? try_place(manager, trial, asked, &claimed)
                       : OUTCOME_ALLOW;
}

/* We cannot tell which of its names the opener used, so it is taken for each trigger that it is. */
static Outcome try_other_names(Manager *manager, Trial *trial) {
        _cleanup_(strv_freep) char **paths = NULL;
        Outcome outcome = OUTCOME_ALLOW;
        bool claimed;
        FileId file;

        if (volumes_identify(manager->volumes, trial->request->path, trial->request->fd, "", &file) == 0)
                ledger_slot_paths_of_file(manager->ledger, &file, &paths);
        STRV_FOREACH(path, paths)
                if (outcome == OUTCOME_ALLOW)
                        outcome = try_place(manager, trial, *path, &claimed);
        return outcome;
}

static Outcome try_in_haste(Manager *manager, Trial *trial) {
        const Request *request = trial->request;
        _cleanup_(slot_list_done) SlotList blockers = {0};

        /* Under a flood we may never catch up in time. What is just as it was trusted need not suffer for that. */
        if (clock_monotonic() < request->arrived + GATE_DEADLINE / 2 || !*request->path ||
            opener_access(request->tid) != ACCESS_READ)
                return OUTCOME_RETRY;

        ledger_slots_blocking(manager->ledger, request->path, &blockers);
        if (blockers.count > 0 || (is_anchor(manager, request->path) && !settle_anchor(manager, request->path)) ||
            !examine_is_unchanged(manager, request->path, request->fd))
                return OUTCOME_RETRY;

        trial->routine = false;
        return loaders_add(manager->loaders, &trial->st, request->tid) < 0 ? OUTCOME_RETRY : OUTCOME_ALLOW;
}

static Outcome try_request(Manager *manager, Trial *trial) {
        const char *path = trial->request->path;
        Outcome outcome = OUTCOME_ALLOW;
        bool claimed = false, tried;
        int64_t revision;

        if (!*path)
                return feed_drain(manager) ? ruling_make_blind(manager, trial) : OUTCOME_RETRY;

        /* A trigger that is known as one drains the feed itself, after it has its lease. */
        tried = is_watched(manager, path) && claims_possible(manager, path);
        revision = ledger_revision(manager->ledger);
        if (tried)
                outcome = try_place(manager, trial, path, &claimed);
        if (claimed || outcome != OUTCOME_ALLOW)
                return outcome == OUTCOME_RETRY ? try_in_haste(manager, trial) : outcome;

        if ((!tried && !feed_drain(manager)) || !settle_links(manager))
                return try_asked_path(manager, trial) == OUTCOME_DENY ? OUTCOME_DENY : OUTCOME_RETRY;

        /* A link that has just been judged may lead here. */
        if (ledger_revision(manager->ledger) != revision && is_watched(manager, path) && claims_possible(manager, path))
                outcome = try_place(manager, trial, path, &claimed);
        if (claimed || outcome != OUTCOME_ALLOW)
                return outcome;

        outcome = try_asked_path(manager, trial);
        if (outcome == OUTCOME_ALLOW && trial->request->any_name)
                outcome = try_other_names(manager, trial);
        if (outcome == OUTCOME_ALLOW && trial->st.st_nlink > 1)
                outcome = ruling_make_writer(manager, trial);
        return outcome;
}

static Outcome try_trial(Manager *manager, Trial *trial, usec_t now) {
        Judge *judge = manager->judge;
        int64_t revision = ledger_revision(manager->ledger);
        Outcome outcome;

        if (gate_has_answered(manager->gate, trial->request)) {
                if (trial->request->trigger)
                        trail_trouble(manager, trial->request->path, 0,
                                      "its open was denied, being undecided after 2 s");
                return OUTCOME_DENY;
        }

        if (trial->asking && (now >= trial->request->arrived + VERDICT_ASK_SPAN || opener_gave_up(trial->request->tid)))
                trial->may_ask = false;
        else if (trial->asking && !trial->undecided)
                return OUTCOME_ASK;

        trial->routine = trial->request->trigger && *trial->request->path;
        outcome = try_request(manager, trial);
        if (outcome == OUTCOME_ALLOW && trial->routine && is_plainly_in_place(manager, trial))
                passes_grant(manager->passes, trial->request->path, &trial->st, revision);
        if (outcome == OUTCOME_DENY && trial->asking)
                judge->gave_up = getpgid(trial->request->tid);
        return outcome;
}

static void judge_admit(Manager *manager, Request *request) {
        Judge *judge = manager->judge;
        Trial *trial = calloc(1, sizeof *trial);

        if (!trial || fstat(request->fd, &trial->st) < 0) {
                free(trial);
                gate_answer(manager->gate, request, !request->trigger);
                return;
        }

        /* Or a loader that opens a file over and over would keep a waiting writer out until its deadline. */
        if (judge->first)
                loaders_note_open(manager->loaders, request->tid);

        trial->request = request;
        trial->may_ask = true;
        trial->spent_group = judge->gave_up;
        *judge->end = trial;
        judge->end = &trial->next;
}

/* An open that has waited long is tried less often, so that many of them cost little. */
static usec_t retry_interval(const Trial *trial, usec_t now) {
        usec_t interval = (now - trial->request->arrived) / 8;

        return interval < 200 ? 200 : interval > 20 * USEC_PER_MSEC ? 20 * USEC_PER_MSEC : interval;
}

usec_t judge_work(Manager *manager) {
        Judge *judge = manager->judge;
        uint64_t inspected = manager->counters.inspected;
        usec_t next = 0;
        bool fresh = false;

        for (Request *request; manager->gate && (request = gate_take(manager->gate)); fresh = true)
                judge_admit(manager, request);

        for (Trial **link = &judge->first, *trial; (trial = *link);) {
                usec_t now = clock_monotonic();
                bool woken =
                        !trial->asking && (judge->inspected != inspected || (fresh && access_may_write(trial->access)));

                if (trial->due <= now || woken) {
                        Outcome outcome = try_trial(manager, trial, now);

                        if (outcome == OUTCOME_ALLOW || outcome == OUTCOME_DENY) {
                                judge_finish(manager, link, outcome == OUTCOME_ALLOW);
                                continue;
                        }

                        trial->asking |= outcome == OUTCOME_ASK;
                        trial->undecided = outcome == OUTCOME_RETRY;
                        trial->due = now + (trial->undecided ? retry_interval(trial, now) : ASKING_INTERVAL);
                }
                next = next && next < trial->due ? next : trial->due;
                link = &trial->next;
        }

        judge->inspected = inspected;
        return next;
}
