/* The methods by which a user decides. Each first makes sure that it is a person who asks. */
#include <stdio.h>

#include "base/path.h"
#include "base/strv.h"
#include "calls.h"
#include "judge.h"
#include "ledger/decisions.h"
#include "ledger/events.h"
#include "review.h"
#include "trail.h"
#include "volumes.h"

#define APPROVE_FILES_MAX 1024
#define RELAXED_SECONDS_MAX (30 * USEC_PER_DAY / USEC_PER_SEC)

static Process *call_peer(const Call *call) {
        return lineage_live(call->manager->lineage, call->pid);
}

/* Root is no exception: an agent may well run as root. */
static bool call_is_person(Call *call, const char *verb, const char *path) {
        Process *peer = call_peer(call);
        const char *who = peer->origin == ORIGIN_AGENT ? "a process in an agent's run"
                          : peer->origin == ORIGIN_DEPUTY
                                  ? "a process that acts for others, such as a container's or a job's,"
                          : peer->origin == ORIGIN_MIXED ? "an editor that also acts for an agent"
                                                         : "a process of unknown lineage";
        char detail[160];

        if (peer->origin == ORIGIN_HOST && !call->suspect)
                return true;

        snprintf(detail, sizeof detail, "%s may not %s", who, verb);
        trail_refused(call->manager, path, peer, detail);
        call_fail(call, ERROR_REFUSED, "%s: that is for the user to do, in a terminal of their own", detail);
        return false;
}

static bool call_may_approve(Call *call, const char *verb, const char *path) {
        if (!call_is_person(call, verb, path))
                return false;
        if (call->uid == 0 || !policy_settings(call->manager->policy)->admin_only)
                return true;

        call_fail(call, ERROR_REFUSED, "only root may %s here: the policy says `approval: admin`", verb);
        return false;
}

/* A decision counts only once it is on the disk. */
static int call_commit(Call *call, json_t *reply) {
        Ledger *ledger = call->manager->ledger;
        int r = ledger_commit(ledger, true);

        judge_reconsider(call->manager->judge);
        if (r >= 0)
                return call_reply(call, reply);

        json_decref(reply);
        if (ledger_error(ledger))
                return call_fail(call, ERROR_FAILED, "nothing was decided: the ledger cannot be written (%s)",
                                 strerrordesc_np(-r));
        return call_fail(call, ERROR_FAILED, "it holds for now, but may be lost at a restart: %s",
                         ledger_trouble(ledger) ?: strerrordesc_np(-r));
}

/* Examines a file, and makes sure that it is what the user was shown. Returns as call_examine() does. */
static int call_examine_shown(Call *call, const json_t *object, Findings *ret) {
        char path[PATH_MAX];
        Digest shown;
        int r;

        if (!call_path(call, object, true, path) || !call_digest(call, object, true, &shown))
                return CALL_DONE;

        r = call_examine(call, path, ret);
        if (r <= 0)
                return r;
        if (ret->count == 0)
                return call_fail(call, ERROR_NOT_FOUND, "%s is no trigger, or is gone", path);
        if (!digest_equal(&ret->slots[0].version.digest, &shown))
                return call_fail(call, ERROR_CHANGED, "%s has changed since it was shown", path);

        for (size_t i = 0; i < ret->count; i++) {
                int64_t *id = array_push(&call->slots.ids, &call->slots.count, sizeof *id);

                if (!id)
                        return -ENOMEM;
                *id = ret->slots[i].id;
        }
        return 1;
}

static bool was_shown(const json_t *files, const Slot *slot) {
        char text[DIGEST_TEXT_MAX];
        const json_t *file;
        size_t i;

        digest_format(&slot->version.digest, text);
        json_array_foreach(files, i, file)
                if (strcasecmp(json_string_value(json_object_get(file, "sha256")), text) == 0)
                        return true;
        return false;
}

int call_approve(Call *call) {
        const json_t *files = json_object_get(call->parameters, "files");
        bool everywhere = json_is_true(json_object_get(call->parameters, "everywhere"));
        Manager *manager = call->manager;

        if (!call_may_approve(call, "approve", json_string_value(json_object_get(json_array_get(files, 0), "path"))))
                return CALL_DONE;
        if (json_array_size(files) == 0 || json_array_size(files) > APPROVE_FILES_MAX)
                return call_fail(call, ERROR_FAILED, "one approval takes 1 to %d files", APPROVE_FILES_MAX);

        /* All in one turn from the last start, so that no slot is judged anew between its check and its approval. */
        slot_list_done(&call->slots);
        for (size_t i = 0; i < json_array_size(files); i++) {
                _cleanup_(findings_done) Findings findings = {0};
                int r = call_examine_shown(call, json_array_get(files, i), &findings);

                if (r <= 0)
                        return r;
        }

        for (size_t i = 0; i < call->slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};

                if (ledger_slot(manager->ledger, call->slots.ids[i], &slot) && was_shown(files, &slot))
                        review_approve(manager, &slot, call->uid, everywhere, call_peer(call));
        }
        return call_commit(call, json_object());
}

int call_reject(Call *call) {
        _cleanup_(findings_done) Findings findings = {0};
        bool agent_only = json_is_true(json_object_get(call->parameters, "agent_only"));
        int r;

        if (!call_is_person(call, "reject", json_string_value(json_object_get(call->parameters, "path"))))
                return CALL_DONE;

        r = call_examine_shown(call, call->parameters, &findings);
        if (r <= 0)
                return r;

        for (size_t i = 0; i < findings.count; i++) {
                review_reject(call->manager, &findings.slots[i], agent_only, call_peer(call));
                judge_stop_asking(call->manager->judge, findings.slots[i].id);
        }
        return call_commit(call, json_object());
}

static int64_t revoke_at(Call *call, const char *path, Digest *ret_digest) {
        _cleanup_(slot_list_done) SlotList slots = {0};
        Manager *manager = call->manager;
        int64_t count = 0;

        ledger_slots_at(manager->ledger, path, &slots);
        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};

                if (ledger_slot(manager->ledger, slots.ids[i], &slot) && call_may_see(call, slot.uid) &&
                    review_revoke(manager, &slot, call_peer(call))) {
                        *ret_digest = slot.version.digest;
                        count = 1;
                }
        }
        return count;
}

int call_revoke(Call *call) {
        _cleanup_(strv_freep) char **paths = NULL;
        char path[PATH_MAX];
        int64_t count = 0, everywhere;
        Digest digest;

        if (!call_path(call, call->parameters, false, path) || !call_digest(call, call->parameters, !*path, &digest) ||
            !call_is_person(call, "revoke an approval", path))
                return CALL_DONE;

        if (*path && digest_is_set(&digest))
                return call_invalid(call, "sha256");

        if (*path)
                count = revoke_at(call, path, &digest);

        /* An approval everywhere would bring it straight back, so that goes too, with all that rests on it. */
        everywhere = ledger_drop_approvals_of(call->manager->ledger, call->uid, &digest, &paths);
        if (everywhere > 0 || !*path)
                STRV_FOREACH(other, paths)
                        count += revoke_at(call, *other, &digest);
        return call_commit(call, json_pack("{s:I}", "revoked", (json_int_t) (count ?: everywhere)));
}

static bool call_until(Call *call, usec_t *ret) {
        int64_t seconds = 0;

        if (!call_int(call, "seconds", true, &seconds))
                return false;
        if (seconds < 0 || seconds > RELAXED_SECONDS_MAX) {
                call_fail(call, ERROR_FAILED, "that can last 30 days at most");
                return false;
        }

        *ret = seconds > 0 ? clock_wall() + seconds * USEC_PER_SEC : 0;
        return true;
}

static const char *describe_until(usec_t until, char text[static 96]) {
        char time[CLOCK_TEXT_MAX];

        snprintf(text, 96, until ? "holds are flags until %s" : "holds are in force again", clock_format(until, time));
        return text;
}

int call_trust(Call *call) {
        Manager *manager = call->manager;
        _cleanup_close_ int fd = -1;
        char path[PATH_MAX], detail[96];
        struct stat st;
        usec_t until;

        if (!call_path(call, call->parameters, true, path) || !call_until(call, &until) ||
            !call_may_approve(call, "trust a project", path))
                return CALL_DONE;

        fd = mounts_in_watch(volumes_mounts(manager->volumes), path)
                     ? volumes_open(manager->volumes, path, O_PATH | O_DIRECTORY)
                     : -1;
        if (until && (fd < 0 || fstat(fd, &st) < 0 || !call_may_see(call, st.st_uid)))
                return call_fail(call, ERROR_NOT_FOUND, "%s is not a watched directory of yours", path);

        ledger_set_trust(manager->ledger, path, call->uid, until);
        trail_relaxed(manager, "trusted", path, call->uid, call_peer(call), describe_until(until, detail));
        return call_commit(call, json_pack("{s:o}", "until", json_from_time(until)));
}

int call_pause(Call *call) {
        Manager *manager = call->manager;
        char detail[96];
        usec_t until;

        if (!call_until(call, &until) || !call_is_person(call, "pause or resume", NULL))
                return CALL_DONE;
        if (call->uid != 0 && call->uid != geteuid())
                return call_fail(call, ERROR_REFUSED, "only root may pause or resume");

        /* It is a way out of trouble, so it works also when the ledger does not. */
        manager->paused_until = until;
        ledger_set_number(manager->ledger, "paused", until);
        trail_relaxed(manager, until ? "paused" : "resumed", NULL, UID_EVERYONE, call_peer(call),
                      describe_until(until, detail));
        judge_reconsider(manager->judge);
        return call_reply(call, json_pack("{s:o}", "until", json_from_time(until)));
}

int call_sleep(Call *call) {
        const json_t *sleeping = json_object_get(call->parameters, "sleeping");
        Manager *manager = call->manager;

        if (!json_is_boolean(sleeping))
                return call_invalid(call, "sleeping");
        if (!call_is_person(call, "announce a sleep", NULL))
                return CALL_DONE;
        if (call->uid != 0)
                return call_fail(call, ERROR_REFUSED, "only root may announce a sleep");

        manager->sleeping = json_is_true(sleeping);
        if (!manager->sleeping || !judge_is_asking(manager->judge))
                return call_reply(call, json_object());

        judge_reconsider(manager->judge);
        return -EAGAIN;
}
