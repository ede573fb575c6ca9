#include "api/calls-files.h"

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/digest.h"
#include "base/json.h"
#include "check/checker.h"
#include "check/claims.h"
#include "check/originals.h"
#include "ledger/decisions.h"
#include "ledger/events.h"
#include "ledger/large-versions.h"
#include "ledger/parked.h"
#include "ledger/pointers.h"
#include "ledger/slots.h"
#include "protocol/varlink.h"
#include "verdict/attribution.h"
#include "verdict/marks.h"
#include "verdict/stamp.h"
#include <stdio.h>

#define HISTORY_MAX 20

static const Slot *worst_slot(const Findings *findings) {
        const Slot *worst = NULL;

        for (size_t i = 0; i < findings->count; i++) {
                const Slot *slot = &findings->slots[i];

                if (worst && worst->parked_from && !slot->parked_from)
                        continue;
                if (!worst || slot->action > worst->action ||
                    (slot->action == worst->action && marks_approved(&slot->marks) && !marks_approved(&worst->marks)))
                        worst = slot;
        }
        return worst;
}

/* An ordinary file that no agent was seen to write may have an agent's bytes all the same. */
static int add_original(FileCalls *calls, const Call *call, const char *path, json_t *file) {
        Stamp stamp;
        int r = originals_find_of_file(calls->tracer, path, &stamp);

        if (r <= 0)
                return r;
        return json_object_update_new(file, render_author(calls->renderer, call->uid, &stamp)) < 0 ? -ENOMEM : 0;
}

static int call_author(Call *call) {
        FileCalls *calls = call->userdata;
        Stamp stamp, hosts = {.rule = RULE_NO_AGENT_SEEN};
        char padded[DIGEST_TEXT_MAX];
        Content content = {0};
        int64_t committed = 0;
        int r;

        if (!call_int(call, "size", true, &content.size) || !call_int(call, "committed", true, &committed) ||
            !call_digest(call, call->parameters, true, &content.digest))
                return CALL_DONE;
        snprintf(padded, sizeof padded, "%.40s%024d",
                 json_string_value(json_object_get(call->parameters, "blob")) ?: "", 0);
        if (digest_parse(padded, &content.blob) < 0)
                return call_invalid(call, "blob");
        if (committed < 0 || committed > UINT32_MAX)
                return call_invalid(call, "committed");

        /* Git counts whole seconds, and we hear of a write a moment after it. */
        content.time = (committed + 2) * USEC_PER_SEC;
        r = originals_find(calls->tracer, call->uid, &content, &stamp);
        return r < 0 ? r : call_reply(call, render_author(calls->renderer, call->uid, r ? &stamp : &hosts));
}

static int call_why(Call *call) {
        FileCalls *calls = call->userdata;
        _cleanup_(findings_done) Findings findings = {0};
        _cleanup_json_ json_t *file = NULL, *history = json_array();
        _cleanup_free_ char *denied = NULL;
        char given[PATH_MAX];
        const char *path = given;
        bool no_agent_seen = false;
        int r;

        if (!call_path(calls->volumes, call, call->parameters, false, given))
                return CALL_DONE;
        if (!*path) {
                ledger_latest_event(calls->ledger, call->uid, "denied", &denied);
                if (!denied)
                        return call_fail(call, ERROR_NOT_FOUND,
                                         "no tool of yours has been stopped; to ask about a file, name it");
                path = denied;
        }

        r = file_lookup_check(calls->lookup, call, path, &findings);
        if (r <= 0)
                return r;

        file = render_file(calls->renderer, call->uid, path, worst_slot(&findings), &no_agent_seen);
        if (json_is_null(file))
                return call_fail(call, ERROR_NOT_FOUND, "%s does not exist, and no agent deleted it", path);
        r = no_agent_seen ? add_original(calls, call, path, file) : 0;
        if (r < 0)
                return r;

        r = ledger_each_event_at(calls->ledger, call->uid, path, HISTORY_MAX, render_collect_event,
                                 &(EventList){calls->renderer, call->uid, history});
        if (r < 0 || json_object_set(file, "history", history) < 0)
                return -ENOMEM;
        return call_reply(call, json_pack("{s:O}", "file", file));
}

/* The directive that leads here, if that, and not the file, is what the agent wrote. */
static json_t *render_undo(FileCalls *calls, const Slot *slot) {
        _cleanup_(claims_done) Claims claims = {0};

        if (!slot_is_pending(slot) || claims_find(calls->triggers, slot->path, slot->version.type, &claims) < 0)
                return json_null();

        for (size_t i = 0; i < claims.count; i++) {
                const Claim *claim = &claims.items[i];
                Pointer way = claim->linked ? claim->linker
                                            : (Pointer){.slot = claim->referrer,
                                                        .directive = claim->directive,
                                                        .stamp = claim->pointed};
                _cleanup_(slot_done) Slot referrer = {0};

                if (streq(claim->family->name, slot->family) && stamp_is_suspect(&way.stamp) &&
                    way.stamp.time == slot->stamp.time && ledger_slot(calls->ledger, way.slot, &referrer))
                        return json_pack("{s:o, s:o}", "path", json_from_text(referrer.path), "directives",
                                         render_directives(&referrer, &way.directive));
        }
        return json_null();
}

static int call_content(Call *call) {
        FileCalls *calls = call->userdata;
        _cleanup_(findings_done) Findings findings = {0};
        char path[PATH_MAX];
        const Slot *slot;
        json_t *file, *reply;
        int64_t id;
        bool parked;
        int r;

        if (!call_path(calls->volumes, call, call->parameters, true, path))
                return CALL_DONE;
        r = file_lookup_check(calls->lookup, call, path, &findings);
        if (r <= 0)
                return r;

        slot = worst_slot(&findings);
        id = slot ? slot->id : 0;
        parked = slot && slot->parked_from;
        file = slot && slot_is_pending(slot) && call_flag(call, "alone")
                       ? render_slot(calls->renderer, call->uid, slot)
                       : render_file(calls->renderer, call->uid, path, slot, NULL);
        if (json_is_null(file))
                return call_fail(call, ERROR_NOT_FOUND, "%s does not exist", path);

        reply = json_pack(
                "{s:o, s:o, s:o, s:o, s:o, s:o, s:n}", "file", file, "current",
                render_version(calls->renderer, id,
                               ledger_has_version(calls->ledger, id, ROLE_CURRENT) ? ROLE_CURRENT : ROLE_TRUSTED),
                "trusted", render_version(calls->renderer, id, ROLE_TRUSTED), "planted",
                render_version(calls->renderer, parked ? 0 : id, ROLE_PLANTED), "undo",
                slot && !parked ? render_undo(calls, slot) : json_null(), "edits",
                slot ? render_edits(calls->renderer, slot) : json_null(), "parked");
        if (parked && json_object_update_new(reply, render_parked_content(calls->renderer, slot)) < 0)
                json_decref(TAKE_PTR(reply));
        return call_reply(call, reply);
}

static int call_edited(Call *call) {
        FileCalls *calls = call->userdata;
        _cleanup_(findings_done) Findings findings = {0};
        Edit edits[EDITS_MAX];
        char path[PATH_MAX];
        const Slot *slot;
        Digest digest;
        int64_t id;
        int r;

        if (!call_path(calls->volumes, call, call->parameters, true, path) ||
            !call_digest(call, call->parameters, true, &digest))
                return CALL_DONE;
        r = file_lookup_check(calls->lookup, call, path, &findings);
        if (r <= 0)
                return r;

        slot = worst_slot(&findings);
        if (slot && slot->parked_from && digest_equal(&slot->version.digest, &digest))
                return call_reply(
                        call, json_pack("{s:o}", "version", render_version(calls->renderer, slot->id, ROLE_CURRENT)));

        id = !slot ? 0 : slot->parked_from ?: slot->id;
        for (size_t i = ledger_edits(calls->ledger, id, edits); i-- > 0;)
                if (digest_equal(&edits[i].version.digest, &digest))
                        return call_reply(call, json_pack("{s:o}", "version",
                                                          render_version(calls->renderer, id, edits[i].role)));
        return call_fail(call, ERROR_CHANGED, "%s has just changed", path);
}

static int call_rejected(Call *call) {
        FileCalls *calls = call->userdata;
        _cleanup_(slot_list_done) SlotList slots = {0};
        int64_t newest = 0;
        usec_t latest = 0;
        Version remainder = {0};
        char path[PATH_MAX];

        if (!call_path(calls->volumes, call, call->parameters, true, path))
                return CALL_DONE;

        ledger_slots_at(calls->ledger, path, &slots);
        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};
                Version version;
                usec_t time;

                if (ledger_slot(calls->ledger, slots.ids[i], &slot) && call_may_see(call, slot.uid) &&
                    ledger_version(calls->ledger, slot.id, ROLE_REJECTED, &version, NULL, &time) && time > latest) {
                        newest = slot.id;
                        latest = time;
                }
        }

        if (!newest)
                return call_fail(call, ERROR_NOT_FOUND, "nothing of yours has been rejected at %s", path);

        ledger_version(calls->ledger, newest, ROLE_REMAINDER, &remainder, NULL, NULL);
        return call_reply(call, json_pack("{s:o, s:o, s:o}", "version",
                                          render_version(calls->renderer, newest, ROLE_REJECTED), "time",
                                          json_from_time(latest), "remainder", json_from_digest(&remainder.digest)));
}

static int call_read_version(Call *call) {
        FileCalls *calls = call->userdata;
        _cleanup_(slot_list_done) SlotList slots = {0};
        _cleanup_(buffer_done) Buffer data = {0};
        Ledger *ledger = calls->ledger;
        char path[PATH_MAX];
        int64_t offset = 0;
        Digest digest;
        int r = -ENOENT;

        if (!call_path(calls->volumes, call, call->parameters, true, path) ||
            !call_digest(call, call->parameters, true, &digest) || !call_int(call, "offset", true, &offset))
                return CALL_DONE;

        ledger_slots_at(ledger, path, &slots);
        for (size_t i = 0; r < 0 && i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0}, parked = {0};

                if (!ledger_slot(ledger, slots.ids[i], &slot) || !call_may_see(call, slot.uid))
                        continue;
                r = ledger_read_large_version(ledger, slot.id, &digest, offset, VERSION_ROW_SIZE_MAX, &data);
                if (r < 0 && ledger_find_parked(ledger, slot.id, &parked))
                        r = ledger_read_large_version(ledger, parked.id, &digest, offset, VERSION_ROW_SIZE_MAX, &data);
        }
        return call_reply(call,
                          json_pack("{s:o}", "data", r < 0 ? json_null() : json_from_base64(data.data, data.size)));
}

static int collect_approval(const Approval *approval, void *list) {
        return json_array_append_new(
                list, json_pack("{s:o, s:o, s:o, s:I, s:o, s:b}", "path", json_from_text(approval->path), "family",
                                json_from_text(approval->family), "sha256", json_from_digest(&approval->digest), "uid",
                                (json_int_t) approval->uid, "time", json_from_time(approval->time), "everywhere",
                                approval->slot == SLOT_EVERYWHERE));
}

static int collect_trust(const char *path, uid_t uid, usec_t until, void *list) {
        return json_array_append_new(list, json_pack("{s:o, s:I, s:o}", "path", json_from_text(path), "uid",
                                                     (json_int_t) uid, "until", json_from_time(until)));
}

static int call_approvals(Call *call) {
        FileCalls *calls = call->userdata;
        _cleanup_json_ json_t *approvals = json_array(), *trusts = json_array();
        Ledger *ledger = calls->ledger;

        if (ledger_each_approval(ledger, call->uid, collect_approval, approvals) < 0 ||
            ledger_each_trust(ledger, call->uid, clock_date(calls->clock), collect_trust, trusts) < 0)
                return -ENOMEM;
        return call_reply(call, json_pack("{s:O, s:O}", "approvals", approvals, "trusts", trusts));
}

static int call_notices(Call *call) {
        if (call->listens)
                return CALL_AWAIT;

        call->listens = call->more;
        return call_page(call, json_pack("{s:n, s:n, s:b}", "file", "loader", "waiting", false), false);
}

static int call_count(Call *call) {
        FileCalls *calls = call->userdata;
        Ledger *ledger = calls->ledger;
        int64_t planted = ledger_latest_event(ledger, call->uid, "planted", NULL);
        int64_t denied = ledger_latest_event(ledger, call->uid, "denied", NULL);
        int64_t held, flagged;

        mode_count_pending(calls->mode, call->uid, &held, &flagged);
        return call_reply(call, json_pack("{s:I, s:I, s:I}", "held", (json_int_t) held, "flagged", (json_int_t) flagged,
                                          "latest", (json_int_t) (planted > denied ? planted : denied)));
}

const Method file_methods[] = {
        {VARLINK_INTERFACE ".Count", call_count, .freshness = FRESHNESS_NONE},
        {VARLINK_INTERFACE ".Why", call_why, .freshness = FRESHNESS_ALL},
        {VARLINK_INTERFACE ".Author", call_author, .freshness = FRESHNESS_ALL},
        {VARLINK_INTERFACE ".Content", call_content, .freshness = FRESHNESS_ALL, .reveals = true},
        {VARLINK_INTERFACE ".Edited", call_edited, .freshness = FRESHNESS_EVENTS, .reveals = true},
        {VARLINK_INTERFACE ".Approvals", call_approvals, .freshness = FRESHNESS_ALL},
        {VARLINK_INTERFACE ".ReadVersion", call_read_version, .freshness = FRESHNESS_NONE, .reveals = true},
        {VARLINK_INTERFACE ".Rejected", call_rejected, .freshness = FRESHNESS_ALL, .reveals = true},
        {VARLINK_INTERFACE ".Notices", call_notices, .freshness = FRESHNESS_NONE},
        {0},
};
