/* The methods that show files and what was decided about them. */
#include "calls.h"
#include "ledger/decisions.h"
#include "ledger/large-versions.h"
#include "ledger/pointers.h"
#include "report.h"

#define HISTORY_MAX 20
#define PAGE_ITEMS 32

static const Slot *worst_slot(const Findings *findings) {
        const Slot *worst = NULL;

        for (size_t i = 0; i < findings->count; i++) {
                const Slot *slot = &findings->slots[i];

                if (!worst || slot->action > worst->action ||
                    (slot->action == worst->action && marks_approved(&slot->marks) && !marks_approved(&worst->marks)))
                        worst = slot;
        }
        return worst;
}

int call_why(Call *call) {
        _cleanup_(findings_done) Findings findings = {0};
        _cleanup_json_ json_t *file = NULL, *history = json_array();
        _cleanup_free_ char *denied = NULL;
        Manager *manager = call->manager;
        char given[PATH_MAX];
        const char *path = given;
        int r;

        if (!call_path(call, call->parameters, false, given))
                return CALL_DONE;
        if (!*path) {
                ledger_latest_event(manager->ledger, call->uid, "denied", &denied);
                if (!denied)
                        return call_fail(call, ERROR_NOT_FOUND, "no open of yours has been denied");
                path = denied;
        }

        r = call_examine(call, path, &findings);
        if (r <= 0)
                return r;

        file = report_file(manager, call->uid, path, worst_slot(&findings));
        if (json_is_null(file))
                return call_fail(call, ERROR_NOT_FOUND, "%s does not exist, and no agent deleted it", path);

        r = ledger_each_event_at(manager->ledger, call->uid, path, HISTORY_MAX, report_collect_event,
                                 &(EventList){manager, call->uid, history});
        if (r < 0 || json_object_set(file, "history", history) < 0)
                return -ENOMEM;
        return call_reply(call, json_pack("{s:O}", "file", file));
}

int call_pending(Call *call) {
        _cleanup_json_ json_t *files = json_array();
        Manager *manager = call->manager;
        size_t weight = 0;
        int64_t run = 0;

        if (!call_int(call, "run", false, &run))
                return CALL_DONE;
        if (!call->begun)
                ledger_pending_items(manager->ledger, call->uid, run, &call->slots);

        for (; (size_t) call->cursor < call->slots.count && weight < PAGE_ITEMS; call->cursor++) {
                _cleanup_(slot_done) Slot slot = {0};
                json_t *item;

                if (!ledger_slot(manager->ledger, call->slots.ids[call->cursor], &slot) || !slot_is_pending(&slot))
                        continue;

                item = report_item(manager, call->uid, &slot);
                weight += 1 + json_array_size(json_object_get(item, "members")) + strlen(slot.directives ?: "") / 16384;
                if (json_array_append_new(files, item) < 0)
                        return -ENOMEM;
        }
        return call_page(call, json_pack("{s:O}", "files", files), (size_t) call->cursor == call->slots.count);
}

/* The directive that leads here, if that, and not the file, is what the agent wrote. */
static json_t *report_undo(Manager *manager, const Slot *slot) {
        _cleanup_(claims_done) Claims claims = {0};

        if (!slot_is_pending(slot) || claims_find(manager, slot->path, slot->version.type, &claims) < 0)
                return json_null();

        for (size_t i = 0; i < claims.count; i++) {
                const Claim *claim = &claims.items[i];
                Pointer way = claim->linked ? claim->linker
                                            : (Pointer){.slot = claim->referrer,
                                                        .directive = claim->directive,
                                                        .stamp = claim->pointed};
                _cleanup_(slot_done) Slot referrer = {0};

                if (streq(claim->family->name, slot->family) && stamp_is_suspect(&way.stamp) &&
                    way.stamp.time == slot->stamp.time && ledger_slot(manager->ledger, way.slot, &referrer))
                        return json_pack("{s:o, s:o}", "path", json_from_text(referrer.path), "directives",
                                         report_directives(&referrer, &way.directive));
        }
        return json_null();
}

int call_content(Call *call) {
        _cleanup_(findings_done) Findings findings = {0};
        Manager *manager = call->manager;
        char path[PATH_MAX];
        const Slot *slot;
        json_t *file;
        int64_t id;
        int r;

        if (!call_path(call, call->parameters, true, path))
                return CALL_DONE;
        r = call_examine(call, path, &findings);
        if (r <= 0)
                return r;

        slot = worst_slot(&findings);
        id = slot ? slot->id : 0;
        file = report_file(manager, call->uid, path, slot);
        if (json_is_null(file))
                return call_fail(call, ERROR_NOT_FOUND, "%s does not exist", path);

        return call_reply(
                call, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "file", file, "current",
                                report_version(manager, id,
                                               ledger_has_version(manager->ledger, id, ROLE_CURRENT) ? ROLE_CURRENT
                                                                                                     : ROLE_TRUSTED),
                                "trusted", report_version(manager, id, ROLE_TRUSTED), "planted",
                                report_version(manager, id, ROLE_PLANTED), "undo",
                                slot ? report_undo(manager, slot) : json_null(), "edits",
                                slot ? report_edits(manager, slot) : json_null()));
}

int call_edited(Call *call) {
        _cleanup_(findings_done) Findings findings = {0};
        Manager *manager = call->manager;
        Edit edits[EDITS_MAX];
        char path[PATH_MAX];
        const Slot *slot;
        Digest digest;
        int r;

        if (!call_path(call, call->parameters, true, path) || !call_digest(call, call->parameters, true, &digest))
                return CALL_DONE;
        r = call_examine(call, path, &findings);
        if (r <= 0)
                return r;

        slot = worst_slot(&findings);
        for (size_t i = slot ? ledger_edits(manager->ledger, slot->id, edits) : 0; i-- > 0;)
                if (digest_equal(&edits[i].version.digest, &digest))
                        return call_reply(
                                call, json_pack("{s:o}", "version", report_version(manager, slot->id, edits[i].role)));
        return call_fail(call, ERROR_CHANGED, "%s has just changed", path);
}

int call_rejected(Call *call) {
        _cleanup_(slot_list_done) SlotList slots = {0};
        Manager *manager = call->manager;
        int64_t newest = 0;
        usec_t latest = 0;
        Version remainder = {0};
        char path[PATH_MAX];

        if (!call_path(call, call->parameters, true, path))
                return CALL_DONE;

        ledger_slots_at(manager->ledger, path, &slots);
        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};
                Version version;
                usec_t time;

                if (ledger_slot(manager->ledger, slots.ids[i], &slot) && call_may_see(call, slot.uid) &&
                    ledger_version(manager->ledger, slot.id, ROLE_REJECTED, &version, NULL, &time) && time > latest) {
                        newest = slot.id;
                        latest = time;
                }
        }

        if (!newest)
                return call_fail(call, ERROR_NOT_FOUND, "nothing of yours has been rejected at %s", path);

        ledger_version(manager->ledger, newest, ROLE_REMAINDER, &remainder, NULL, NULL);
        return call_reply(call,
                          json_pack("{s:o, s:o, s:o}", "version", report_version(manager, newest, ROLE_REJECTED),
                                    "time", json_from_time(latest), "remainder", json_from_digest(&remainder.digest)));
}

int call_read_version(Call *call) {
        _cleanup_(slot_list_done) SlotList slots = {0};
        _cleanup_(buffer_done) Buffer data = {0};
        Ledger *ledger = call->manager->ledger;
        char path[PATH_MAX];
        int64_t offset = 0;
        Digest digest;
        int r = -ENOENT;

        if (!call_path(call, call->parameters, true, path) || !call_digest(call, call->parameters, true, &digest) ||
            !call_int(call, "offset", true, &offset))
                return CALL_DONE;

        ledger_slots_at(ledger, path, &slots);
        for (size_t i = 0; r < 0 && i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};

                if (ledger_slot(ledger, slots.ids[i], &slot) && call_may_see(call, slot.uid))
                        r = ledger_read_large_version(ledger, slot.id, &digest, offset, VERSION_ROW_SIZE_MAX, &data);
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

int call_approvals(Call *call) {
        _cleanup_json_ json_t *approvals = json_array(), *trusts = json_array();
        Ledger *ledger = call->manager->ledger;

        if (ledger_each_approval(ledger, call->uid, collect_approval, approvals) < 0 ||
            ledger_each_trust(ledger, call->uid, clock_wall(), collect_trust, trusts) < 0)
                return -ENOMEM;
        return call_reply(call, json_pack("{s:O, s:O}", "approvals", approvals, "trusts", trusts));
}

int call_notices(Call *call) {
        if (call->listens)
                return CALL_AWAIT;

        call->listens = call->more;
        return call_page(call, json_pack("{s:n, s:n, s:b}", "file", "loader", "waiting", false), false);
}
