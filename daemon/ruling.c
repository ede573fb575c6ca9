#include <signal.h>

#include "base/path.h"
#include "control.h"
#include "copies.h"
#include "loaders.h"
#include "opener.h"
#include "review.h"
#include "scribe.h"
#include "trail.h"
#include "trial.h"
#include "volumes.h"

/* We give up on a live writer just before the gate would, so that we can say why. */
#define WRITER_PATIENCE (GATE_DEADLINE - 100 * USEC_PER_MSEC)
#define FLUSH_BUDGET (2 * USEC_PER_MSEC)

typedef struct Ruling {
        Manager *manager;
        Trial *trial;
        const char *path;
        Process *opener;
        bool away;

        /* The severest so far. */
        Verdict verdict;
        const Slot *slot;
} Ruling;

static Fact fact(bool truth) {
        return truth ? FACT_YES : FACT_NO;
}

static bool trial_learn_access(Trial *trial) {
        /* The opener is about to go to sleep, so it is worth a few tries. */
        for (unsigned i = 0; i < 4 && trial->access == ACCESS_UNKNOWN; i++)
                trial->access = opener_access(trial->request->tid);
        return trial->access != ACCESS_UNKNOWN;
}

static bool is_own(const Ruling *ruling, const Slot *slot, const Family *family) {
        if (!family->own_run || !ruling->opener->run)
                return false;

        for (size_t i = 0; i < slot->marks.count; i++) {
                const Mark *mark = &slot->marks.items[i];

                if (mark_is_pending(mark) && mark->action != ACTION_FLAG &&
                    ledger_process_run(ruling->manager->ledger, mark->stamp.process) != ruling->opener->run->id)
                        return false;
        }
        return true;
}

/* Git may read a hook, but an anchor or a referrer is held precisely to stop the tool that it belongs to. */
static bool is_viewer(const Ruling *ruling, const Slot *slot, const Family *family) {
        char exe[PATH_MAX];

        if (!family->rules || opener_trusted_exe(ruling->manager->volumes, ruling->trial->request->tid, exe) < 0)
                return false;
        return family_has_viewer(family, exe) &&
               (streq(slot->path, ruling->path) || !policy_is_checkout_tool(ruling->manager->policy, exe));
}

static bool tell(const Ruling *ruling, const Slot *slot, Verdict verdict) {
        _cleanup_(process_row_done) ProcessRow writer = {0};
        Manager *manager = ruling->manager;
        size_t home_length = policy_home_length(manager->policy, slot->path);
        char home[PATH_MAX];

        ledger_process(manager->ledger, slot->stamp.process, &writer);
        return notices_post(manager->notices,
                            &(Notice){
                                    .loader = ruling->trial->request->tid,
                                    .loader_exe = ruling->opener->exe,
                                    .loader_in_run = ruling->opener->run,
                                    .executing = ruling->trial->access == ACCESS_EXECUTE,
                                    .writing = verdict == VERDICT_PROTECT,
                                    .waiting = verdict == VERDICT_ASK,
                                    .sleeping = manager->sleeping,
                                    .path = slot->path,
                                    .home = home_length ? path_prefix(slot->path, home_length, home) : NULL,
                                    .owner = slot->uid,
                                    .origin = slot->stamp.origin,
                                    .agent = writer.name,
                                    .run = writer.run,
                                    .written = slot->stamp.time,
                            });
}

static bool may_ask(const Ruling *ruling) {
        const Trial *trial = ruling->trial;

        return trial->may_ask && !ruling->away && !ruling->manager->sleeping && !ruling->manager->stopping &&
               (trial->spent_group == 0 || getpgid(trial->request->tid) != trial->spent_group);
}

/* Returns VERDICT_NEED_ACCESS if that cannot be learnt yet. */
static Verdict decide(const Ruling *ruling, const Slot *slot) {
        Manager *manager = ruling->manager;
        const Family *family = claims_family(manager, slot->family) ?: &directory_link_family;
        Trial *trial = ruling->trial;
        Facts facts = {
                .action = slot->action,
                .protected =
                        family->action == ACTION_PROTECT && slot->version.size > 0 && streq(slot->path, ruling->path),
                .in_run = ruling->opener->run,
                .ask = policy_settings(manager->policy)->ask,
        };

        /* O_RDONLY with O_TRUNC empties a file, and no lease tells of it. */
        trial->routine &= slot->action == ACTION_RECORD && !facts.protected;
        for (;;) {
                Verdict verdict;

                facts.access = trial->access;
                verdict = verdict_decide(&facts);
                if (verdict == VERDICT_NEED_ACCESS && trial_learn_access(trial))
                        continue;
                if (verdict == VERDICT_NEED_RELAXED)
                        facts.relaxed = fact(review_is_relaxed(manager, slot));
                else if (verdict == VERDICT_NEED_OWN)
                        facts.own = fact(is_own(ruling, slot, family));
                else if (verdict == VERDICT_NEED_VIEWER)
                        facts.viewer = fact(is_viewer(ruling, slot, family));
                else if (verdict == VERDICT_NEED_FOREGROUND)
                        facts.foreground =
                                fact(may_ask(ruling) &&
                                     (trial->asking || notice_is_foreground(trial->request->tid, slot->uid)));
                else if (verdict == VERDICT_NEED_REACHABLE)
                        facts.reachable = fact(may_ask(ruling) &&
                                               (trial->asking || control_has_listener(manager->control, slot->uid) ||
                                                tell(ruling, slot, VERDICT_ASK)));
                else
                        return verdict;
        }
}

static void ruling_weigh(Ruling *ruling, const Slot *slot) {
        Verdict verdict = decide(ruling, slot);

        if (!ruling->slot || verdict > ruling->verdict) {
                ruling->verdict = verdict;
                ruling->slot = slot;
        }
}

/* `direnv allow` is the user's approval of what it reads, so that they are asked only once. */
static void heed_approver(const Ruling *ruling, Slot *slot) {
        const Family *family = claims_family(ruling->manager, slot->family);
        Process *opener = ruling->opener;
        char exe[PATH_MAX];

        if (slot_is_pending(slot) && !ruling->away && opener->origin == ORIGIN_HOST && opener->argv && family &&
            family->rules && !policy_settings(ruling->manager->policy)->admin_only && opener->uid == slot->uid &&
            opener_trusted_exe(ruling->manager->volumes, ruling->trial->request->tid, exe) == 0 &&
            family_has_approver(family, exe, opener->argv))
                review_approve(ruling->manager, slot, opener->uid, false, opener);
}

static const Family *holding_family(Manager *manager, const Findings *findings) {
        for (size_t i = 0; i < findings->count; i++) {
                const Family *family = claims_family(manager, findings->slots[i].family);

                if (family && family->rules && family->action >= ACTION_ASK &&
                    !review_is_relaxed(manager, &findings->slots[i]))
                        return family;
        }
        return NULL;
}

/* What a suspect writer puts in the file after our answer would be loaded unseen. */
static bool must_await_writer(const Ruling *ruling, const Findings *findings) {
        const Family *family = findings->unsafe ? holding_family(ruling->manager, findings) : NULL;
        Access access = ruling->trial->access;

        /* An opener that writes is itself what the lease met, and would wait for ever. */
        if (!family || access == ACCESS_WRITE || access == ACCESS_UPDATE)
                return false;
        if (ruling->opener->run && (family->own_run || access == ACCESS_OTHER))
                return false;
        return access != ACCESS_READ || !is_viewer(ruling, &findings->slots[0], family);
}

/* The open is the writer's last sign for certain: it can map the file, or hand it to another to close. */
static void note_writer(const Ruling *ruling, const FileId *file) {
        Manager *manager = ruling->manager;
        Doubt doubt = {0};

        if (ruling->opener->origin == ORIGIN_HOST) {
                /* It may be about to copy a file and delete the original. */
                doubt.host = scribe_process(manager, ruling->opener);
                scribe_work(manager, clock_monotonic() + FLUSH_BUDGET);
                copies_work(manager, clock_monotonic() + FLUSH_BUDGET);
                copies_hash_sources(manager, ruling->trial->request->tid);
        } else {
                doubt.stamp = scribe_stamp(manager, ruling->opener);
                scribe_add(manager, &(Deed){.file = file, .stamp = doubt.stamp, .how = HOW_WRITTEN, .name = ""});
        }
        if (!ruling->away)
                ledger_add_doubt(manager->ledger, ruling->path, &doubt, URGENCY_PARKED);
}

/* What an agent wrote and the user accepted: each load of it goes into the log. */
static bool is_worth_an_event(const Slot *slot) {
        return stamp_is_suspect(&slot->stamp) && !slot_is_pending(slot) && marks_run_something(&slot->marks);
}

static Outcome ruling_allow(const Ruling *ruling, const Findings *findings) {
        Trial *trial = ruling->trial;
        bool writes = findings->busy && access_may_write(trial->access) && findings->count > 0;
        const Slot *slot = ruling->slot;

        if (writes && ruling->opener->origin != ORIGIN_HOST) {
                const Family *family = holding_family(ruling->manager, findings);

                if (family && ruling->opener->origin != ORIGIN_MIXED &&
                    loaders_have_open(ruling->manager->loaders, &trial->st, family))
                        return OUTCOME_RETRY;
        }
        if (writes)
                note_writer(ruling, &findings->file);
        if (trial->access == ACCESS_WRITE || !slot)
                return OUTCOME_ALLOW;

        if (!ruling->opener->run && loaders_add(ruling->manager->loaders, &trial->st, trial->request->tid) < 0)
                return OUTCOME_RETRY;
        if (ruling->verdict != VERDICT_ALLOW ? !ruling->opener->run
                                             : ruling->opener->origin != ORIGIN_AGENT && is_worth_an_event(slot))
                trail_opened(ruling->manager, slot, ruling->path, ruling->verdict, ruling->opener, NULL);
        return OUTCOME_ALLOW;
}

/* Some agents take a settings file that they cannot read for an empty one, and go on without the limits in it. */
static void end_agent(const Ruling *ruling) {
        const Family *family = claims_family(ruling->manager, ruling->slot->family);

        if (!family || !family->stops_agent || ruling->verdict != VERDICT_HOLD ||
            !lineage_is_agent_itself(ruling->manager->lineage, ruling->trial->request->tid))
                return;

        /* It is stopped at the gate, so its pid is still its own. */
        if (kill(ruling->opener->pid, SIGTERM) < 0 && errno != ESRCH)
                trail_trouble(ruling->manager, ruling->slot->path, negative_errno(),
                              "the agent could not be ended, and may go on without the limits in this file");
}

static Outcome ruling_stop(const Ruling *ruling, const char *detail) {
        Trial *trial = ruling->trial;
        bool ask = ruling->verdict == VERDICT_ASK, first;

        if (ruling->verdict == VERDICT_SKIP)
                return OUTCOME_DENY;
        if (ask)
                trial->asked_slot = ruling->slot->id;
        if (ask && trial->asking)
                return OUTCOME_ASK;
        if (ask && !gate_extend(ruling->manager->gate, trial->request,
                                trial->request->arrived + VERDICT_ASK_SPAN + GATE_DEADLINE))
                return OUTCOME_DENY;

        tell(ruling, ruling->slot, ruling->verdict);
        first = trail_opened(ruling->manager, ruling->slot, ruling->path, ruling->verdict, ruling->opener,
                             ruling->verdict == VERDICT_PROTECT ? "it is protected from a run's writes" : detail);
        if ((first || ask) && ruling->verdict != VERDICT_PROTECT)
                control_notify(ruling->manager, ruling->slot, ruling->opener, ask);
        end_agent(ruling);
        return ask ? OUTCOME_ASK : OUTCOME_DENY;
}

static void ruling_weigh_blockers(Ruling *ruling, Slot *worst) {
        _cleanup_(slot_list_done) SlotList blockers = {0};

        ledger_slots_blocking(ruling->manager->ledger, ruling->path, &blockers);
        for (size_t i = 0; i < blockers.count && ruling->verdict < VERDICT_ASK; i++) {
                _cleanup_(slot_done) Slot slot = {0};
                Verdict verdict;

                if (!ledger_slot(ruling->manager->ledger, blockers.ids[i], &slot))
                        continue;

                verdict = decide(ruling, &slot);
                if (verdict > ruling->verdict) {
                        slot_done(worst);
                        *worst = slot;
                        slot = (Slot){0};
                        ruling->verdict = verdict;
                        ruling->slot = worst;
                }
        }
}

Outcome ruling_make(Manager *manager, Trial *trial, const char *path, Findings *findings) {
        Ruling ruling = {manager, trial, path, lineage_live(manager->lineage, trial->request->tid), findings->away};
        _cleanup_(slot_done) Slot blocker = {0};

        if (findings->busy && findings->count > 0 && !trial_learn_access(trial))
                return OUTCOME_RETRY;

        for (size_t i = 0; i < findings->count; i++) {
                heed_approver(&ruling, &findings->slots[i]);
                ruling_weigh(&ruling, &findings->slots[i]);
        }
        ruling_weigh_blockers(&ruling, &blocker);
        trial->routine &= !findings->busy && !findings->away && !(ruling.slot && is_worth_an_event(ruling.slot));
        if (ruling.verdict == VERDICT_NEED_ACCESS || ledger_error(manager->ledger))
                return OUTCOME_RETRY;

        if (ruling.verdict <= VERDICT_ASK && must_await_writer(&ruling, findings)) {
                if (clock_monotonic() < trial->request->arrived + WRITER_PATIENCE)
                        return OUTCOME_RETRY;
                ruling.verdict = VERDICT_HOLD;
                return ruling_stop(&ruling, "a process that is not the host's still has it open for writing");
        }
        return ruling.verdict < VERDICT_SKIP ? ruling_allow(&ruling, findings) : ruling_stop(&ruling, NULL);
}

Outcome ruling_make_writer(Manager *manager, Trial *trial) {
        Process *opener = lineage_live(manager->lineage, trial->request->tid);

        if (opener->origin == ORIGIN_HOST || opener->origin == ORIGIN_MIXED)
                return OUTCOME_ALLOW;
        if (!trial_learn_access(trial))
                return OUTCOME_RETRY;
        return access_may_write(trial->access) && loaders_have_open(manager->loaders, &trial->st, NULL) ? OUTCOME_RETRY
                                                                                                        : OUTCOME_ALLOW;
}

Outcome ruling_make_blind(Manager *manager, Trial *trial) {
        const Mounts *mounts = volumes_mounts(manager->volumes);
        Process *opener = lineage_live(manager->lineage, trial->request->tid);
        Slot slot = {.path = (char *) "(a path longer than 4095 bytes)", .uid = trial->st.st_uid};

        if (opener->run || manager_flag_only(manager) || clock_wall() < manager->paused_until)
                return OUTCOME_ALLOW;
        if (!trial_learn_access(trial))
                return OUTCOME_RETRY;

        for (size_t i = 0; i < mounts->count && trial->access != ACCESS_WRITE; i++) {
                Author author;
                FileId file;

                if (mounts->items[i].backend == BACKEND_FANOTIFY &&
                    volumes_identify(manager->volumes, mounts->items[i].point, trial->request->fd, "", &file) == 0 &&
                    scribe_author(manager, &file, &author)) {
                        slot.stamp = author.stamp;
                        trail_opened(manager, &slot, slot.path, VERDICT_HOLD, opener,
                                     "it lies too deep to tell what it is");
                        return OUTCOME_DENY;
                }
        }
        return OUTCOME_ALLOW;
}
