#include "api/calls-decisions.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/digest.h"
#include "base/json.h"
#include "base/strv.h"
#include "check/checker.h"
#include "enforce/waiter.h"
#include "fs/mounts.h"
#include "ledger/decisions.h"
#include "ledger/events.h"
#include "ledger/slots.h"
#include "policy/action.h"
#include "policy/policy.h"
#include "proc/process.h"
#include "protocol/varlink.h"

#define APPROVE_FILES_MAX 1024

static Process *call_peer(DecisionCalls *calls, const Call *call) {
        return lineage_live(calls->lineage, call->pid);
}

/* Root is no exception: an agent may well run as root. */
bool call_is_person(DecisionCalls *calls, Call *call, const char *verb, const char *path) {
        Process *peer = call_peer(calls, call);
        const char *who = peer->origin == ORIGIN_AGENT ? "a process in an agent's run"
                          : peer->origin == ORIGIN_DEPUTY
                                  ? "a process that acts for others, such as a container's or a job's,"
                          : peer->extension > EXTENSION_HOST ? "a program that an editor's extension started"
                          : peer->origin == ORIGIN_MIXED     ? "an editor that also acts for an agent"
                                                             : "a process that Handoff did not see start";
        char detail[160];

        if (peer->origin == ORIGIN_HOST && !call->suspect && peer->extension == EXTENSION_NONE &&
            call->extension == EXTENSION_NONE)
                return true;

        snprintf(detail, sizeof detail, "%s may not %s", who, verb);
        audit_refused(calls->audit, path, peer, detail);
        call_fail(call, ERROR_REFUSED, "%s: that is for the user to do, in a terminal of their own", detail);
        return false;
}

bool call_is_from(DecisionCalls *calls, const Call *call, Extension extension) {
        const Process *peer = call_peer(calls, call);

        return call->extension == extension && peer->extension == extension && !call->run && !peer->run;
}

bool call_user_may_approve(DecisionCalls *calls, const Call *call) {
        return call->uid == 0 || !policy_settings(calls->policy->now)->admin_only;
}

static bool call_check_user(DecisionCalls *calls, Call *call, const char *verb) {
        if (call_user_may_approve(calls, call))
                return true;

        call_fail(call, ERROR_REFUSED, "only root may %s here: the policy says `approval: admin`", verb);
        return false;
}

bool call_may_approve(DecisionCalls *calls, Call *call, const char *verb, const char *path) {
        return call_is_person(calls, call, verb, path) && call_check_user(calls, call, verb);
}

/* A decision counts only once it is on the disk. */
int call_commit(DecisionCalls *calls, Call *call, json_t *reply) {
        Ledger *ledger = calls->ledger;
        int r = ledger_commit(ledger, true);

        enforcer_reconsider(calls->enforcer);
        if (r >= 0)
                return call_reply(call, reply);

        json_decref(reply);
        if (ledger_error(ledger))
                return call_fail(call, ERROR_FAILED, "nothing was decided: the ledger cannot be written (%s)",
                                 strerrordesc_np(-r));
        return call_fail(call, ERROR_FAILED, "it holds for now, but may be lost at a restart: %s",
                         ledger_trouble(ledger) ?: strerrordesc_np(-r));
}

/* Checks a file, and makes sure that it is what the user was shown. Returns as file_lookup_check() does. */
static int call_check_shown(DecisionCalls *calls, Call *call, const json_t *object, Findings *ret) {
        char path[PATH_MAX];
        Digest shown;
        int r;

        if (!call_path(calls->volumes, call, object, true, path) || !call_digest(call, object, true, &shown))
                return CALL_DONE;

        r = file_lookup_check(calls->lookup, call, path, ret);
        if (r <= 0)
                return r;
        if (ret->count == 0)
                return call_fail(call, ERROR_NOT_FOUND, "%s is gone, or is no file that Handoff would hold", path);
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

/* A join that failed for a passing reason looks the same, so each call tries one again before it gives up. */
static int refuse_conflict(DecisionCalls *calls, Call *call, Slot *parked) {
        if (call->begun)
                return call_fail(call, ERROR_CHANGED,
                                 "%s has been edited where the parked change goes, so nothing was approved",
                                 parked->path);

        call->begun = true;
        parked->joining = JOINING_DUE;
        ledger_save_slot(calls->ledger, parked);
        return -EAGAIN;
}

/* Writes the parked changes among the call's slots into their files, one in each try. Returns 1 when none is left. */
static int put_back_parked(DecisionCalls *calls, Call *call, const Approver *approver) {
        for (size_t i = 0; i < call->slots.count; i++) {
                _cleanup_(findings_done) Findings findings = {0};
                _cleanup_(slot_done) Slot parked = {0};
                int r;

                if (!ledger_slot(calls->ledger, call->slots.ids[i], &parked) || !parked.parked_from)
                        continue;

                r = file_lookup_check_own(calls->lookup, call, parked.path, &findings);
                if (r <= 0 || findings.count == 0)
                        return r <= 0 ? r : -EAGAIN;

                r = joiner_put_back(calls->joiner, &findings, &parked, approver, call->arrived);
                if (call_should_retry(call, calls->clock, r))
                        return -EAGAIN;
                return call_fail(call, ERROR_FAILED, "the change to %s stays parked, because %s", parked.path,
                                 rewriter_explain(r));
        }
        return 1;
}

static int call_approve(Call *call) {
        DecisionCalls *calls = call->userdata;
        const json_t *files = json_object_get(call->parameters, "files");
        const char *first = json_string_value(json_object_get(json_array_get(files, 0), "path"));
        bool everywhere = call_flag(call, "everywhere");
        int r;

        /* An extension host has asked in a dialog, about these files alone. */
        if (!everywhere && call_is_from(calls, call, EXTENSION_HOST) ? !call_check_user(calls, call, "approve")
                                                                     : !call_may_approve(calls, call, "approve", first))
                return CALL_DONE;
        if (json_array_size(files) == 0 || json_array_size(files) > APPROVE_FILES_MAX)
                return call_fail(call, ERROR_FAILED, "one approval takes 1 to %d files", APPROVE_FILES_MAX);

        /* All in one turn from the last start, so that no slot is checked anew between its check and its approval. */
        slot_list_done(&call->slots);
        for (size_t i = 0; i < json_array_size(files); i++) {
                _cleanup_(findings_done) Findings findings = {0};

                r = call_check_shown(calls, call, json_array_get(files, i), &findings);
                if (r <= 0)
                        return r;
                if (findings.slots[0].joining == JOINING_CONFLICT)
                        return refuse_conflict(calls, call, &findings.slots[0]);
        }

        if (call_flag(call, "check_only"))
                return call_reply(call, json_object());

        r = put_back_parked(calls, call, &(Approver){call->pid, call->uid});
        if (r <= 0)
                return r;

        for (size_t i = 0; i < call->slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};

                if (ledger_slot(calls->ledger, call->slots.ids[i], &slot) && was_shown(files, &slot))
                        reviewer_approve(calls->reviewer, &slot, call->uid, everywhere, call_peer(calls, call));
        }
        return call_commit(calls, call, json_object());
}

static int call_reject(Call *call) {
        DecisionCalls *calls = call->userdata;
        _cleanup_(findings_done) Findings findings = {0};
        bool agent_only = call_flag(call, "agent_only");
        int r;

        if (!call_is_from(calls, call, EXTENSION_TOOL) &&
            !call_is_person(calls, call, "reject", json_string_value(json_object_get(call->parameters, "path"))))
                return CALL_DONE;

        r = call_check_shown(calls, call, call->parameters, &findings);
        if (r <= 0)
                return r;

        for (size_t i = 0; i < findings.count; i++) {
                const Slot *slot = &findings.slots[i];

                reviewer_reject(calls->reviewer, slot, agent_only, call_peer(calls, call));
                enforcer_stop_asking(calls->enforcer, slot->parked_from ?: slot->id);
        }
        return call_commit(calls, call, json_object());
}

static int64_t revoke_at(DecisionCalls *calls, Call *call, const char *path, Digest *ret_digest) {
        _cleanup_(slot_list_done) SlotList slots = {0};
        int64_t count = 0;

        ledger_slots_at(calls->ledger, path, &slots);
        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};

                if (ledger_slot(calls->ledger, slots.ids[i], &slot) && call_may_see(call, slot.uid) &&
                    reviewer_revoke(calls->reviewer, &slot, call_peer(calls, call))) {
                        *ret_digest = slot.version.digest;
                        count = 1;
                }
        }
        return count;
}

static int call_revoke(Call *call) {
        DecisionCalls *calls = call->userdata;
        _cleanup_(strv_freep) char **paths = NULL;
        char path[PATH_MAX];
        int64_t count = 0, everywhere;
        Digest digest;

        if (!call_path(calls->volumes, call, call->parameters, false, path) ||
            !call_digest(call, call->parameters, !*path, &digest) ||
            !call_is_person(calls, call, "revoke an approval", path))
                return CALL_DONE;

        if (*path && digest_is_set(&digest))
                return call_invalid(call, "sha256");

        if (*path)
                count = revoke_at(calls, call, path, &digest);

        /* An approval everywhere would bring it straight back, so that goes too, with all that rests on it. */
        everywhere = ledger_drop_approvals_of(calls->ledger, call->uid, &digest, &paths);
        if (everywhere > 0 || !*path)
                STRV_FOREACH(other, paths)
                        count += revoke_at(calls, call, *other, &digest);
        return call_commit(calls, call, json_pack("{s:I}", "revoked", (json_int_t) (count ?: everywhere)));
}

static bool call_until(DecisionCalls *calls, Call *call, usec_t *ret) {
        int64_t seconds = 0;

        if (!call_int(call, "seconds", true, &seconds))
                return false;
        if (seconds < 0 || seconds > RELAXED_MAX / USEC_PER_SEC) {
                call_fail(call, ERROR_FAILED, "that can last 30 days at most");
                return false;
        }

        *ret = seconds > 0 ? clock_date(calls->clock) + seconds * USEC_PER_SEC : 0;
        return true;
}

static const char *describe_until(usec_t until, char text[static 96]) {
        char time[CLOCK_TEXT_MAX];

        snprintf(text, 96, until ? "holds are flags until %s" : "holds are in force again", clock_format(until, time));
        return text;
}

static int call_trust(Call *call) {
        DecisionCalls *calls = call->userdata;
        char path[PATH_MAX], detail[96];
        struct stat st;
        usec_t until;

        if (!call_path(calls->volumes, call, call->parameters, true, path) || !call_until(calls, call, &until) ||
            !call_may_approve(calls, call, "trust a project", path))
                return CALL_DONE;

        if (until && (!mounts_in_watch(volumes_mounts(calls->volumes), path) ||
                      volumes_stat(calls->volumes, path, &st, NULL) < 0 || !S_ISDIR(st.st_mode) ||
                      !call_may_see(call, st.st_uid)))
                return call_fail(call, ERROR_NOT_FOUND, "%s is not a watched directory of yours", path);

        ledger_set_trust(calls->ledger, path, call->uid, until);
        audit_relaxed(calls->audit, "trusted", path, call->uid, call_peer(calls, call), describe_until(until, detail));
        return call_commit(calls, call, json_pack("{s:o}", "until", json_from_time(until)));
}

static int call_pause(Call *call) {
        DecisionCalls *calls = call->userdata;
        char detail[96];
        usec_t until;

        if (!call_until(calls, call, &until) || !call_is_person(calls, call, "pause or resume", NULL))
                return CALL_DONE;
        if (call->uid != 0 && call->uid != geteuid())
                return call_fail(call, ERROR_REFUSED, "only root may pause or resume");

        mode_pause(calls->mode, until);
        audit_relaxed(calls->audit, until ? "paused" : "resumed", NULL, UID_EVERYONE, call_peer(calls, call),
                      describe_until(until, detail));
        enforcer_reconsider(calls->enforcer);
        return call_reply(call, json_pack("{s:o}", "until", json_from_time(until)));
}

static int call_sleep(Call *call) {
        DecisionCalls *calls = call->userdata;
        const json_t *sleeping = json_object_get(call->parameters, "sleeping");

        if (!json_is_boolean(sleeping))
                return call_invalid(call, "sleeping");
        if (!call_is_person(calls, call, "announce a sleep", NULL))
                return CALL_DONE;
        if (call->uid != 0)
                return call_fail(call, ERROR_REFUSED, "only root may announce a sleep");

        enforcer_set_asking(calls->enforcer, json_is_true(sleeping) ? ASKING_SLEEP : ASKING_ON);
        return json_is_true(sleeping) && enforcer_is_asking(calls->enforcer) ? -EAGAIN
                                                                             : call_reply(call, json_object());
}

const Method decision_methods[] = {
        {VARLINK_INTERFACE ".Approve", call_approve, .freshness = FRESHNESS_EVENTS},
        {VARLINK_INTERFACE ".Revoke", call_revoke, .freshness = FRESHNESS_ALL},
        {VARLINK_INTERFACE ".Reject", call_reject, .freshness = FRESHNESS_EVENTS},
        {VARLINK_INTERFACE ".Trust", call_trust, .freshness = FRESHNESS_EVENTS},
        {VARLINK_INTERFACE ".Pause", call_pause, .freshness = FRESHNESS_EVENTS},
        {VARLINK_INTERFACE ".Sleep", call_sleep, .freshness = FRESHNESS_EVENTS},
        {0},
};
