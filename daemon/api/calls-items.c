#include "api/calls-items.h"

#include "base/json.h"
#include "ledger/items.h"

#define PAGE_WEIGHT 32
#define HIDE_FILES_MAX 1024

/* A filter, with the room for its path. */
typedef struct Selection {
        ItemFilter filter;
        char under[PATH_MAX];
        char *item, *group;
} Selection;

static void selection_done(Selection *selection) {
        free(selection->item);
        free(selection->group);
}

static bool call_selection(ItemCalls *calls, Call *call, Selection *ret) {
        if (!call_int(call, "run", false, &ret->filter.run) ||
            !call_path(calls->volumes, call, call->parameters, false, ret->under) ||
            !call_text(call, "item", &ret->item) || !call_text(call, "group", &ret->group))
                return false;

        ret->filter.uid = call->uid;
        ret->filter.under = *ret->under ? ret->under : NULL;
        ret->filter.hidden = call_flag(call, "hidden");
        return true;
}

/* The next page of the call's slots: each as an item that the filter narrows or, with none, alone. */
static int reply_with_slots(ItemCalls *calls, Call *call, const ItemFilter *filter) {
        _cleanup_json_ json_t *files = json_array();
        size_t weight = 0;

        for (; (size_t) call->cursor < call->slots.count && weight < PAGE_WEIGHT; call->cursor++) {
                _cleanup_(slot_done) Slot slot = {0};
                json_t *file;

                if (!ledger_slot(calls->ledger, call->slots.ids[call->cursor], &slot) || !slot_is_pending(&slot))
                        continue;

                file = filter ? render_item(calls->renderer, filter, &slot)
                              : render_slot(calls->renderer, call->uid, &slot);
                weight += 1 + json_array_size(json_object_get(file, "members")) + strlen(slot.directives ?: "") / 16384;
                if (json_array_append_new(files, file) < 0)
                        return -ENOMEM;
        }
        return call_page(call, json_pack("{s:O}", "files", files), (size_t) call->cursor == call->slots.count);
}

static int call_pending(Call *call) {
        ItemCalls *calls = call->userdata;
        _cleanup_(selection_done) Selection selection = {0};

        if (!call_selection(calls, call, &selection))
                return CALL_DONE;
        if (!call->begun)
                ledger_pending_items(calls->ledger, &selection.filter, selection.item, &call->slots);
        return reply_with_slots(calls, call, &selection.filter);
}

static int call_members(Call *call) {
        ItemCalls *calls = call->userdata;
        _cleanup_(selection_done) Selection selection = {0};

        if (!call_selection(calls, call, &selection))
                return CALL_DONE;
        if (!selection.item == !selection.group)
                return call_invalid(call, "item");

        if (!call->begun && selection.item)
                ledger_slots_in_item(calls->ledger, &selection.filter, selection.item, &call->slots);
        else if (!call->begun)
                ledger_slots_in_group(calls->ledger, &selection.filter, selection.group, &call->slots);
        return reply_with_slots(calls, call, NULL);
}

static int call_hide(Call *call) {
        ItemCalls *calls = call->userdata;
        const json_t *files = json_object_get(call->parameters, "files");
        int hidden = 0;

        if (!call_is_person(calls->decisions, call, "hide a flag", NULL))
                return CALL_DONE;
        if (json_array_size(files) == 0 || json_array_size(files) > HIDE_FILES_MAX)
                return call_fail(call, ERROR_FAILED, "one call hides 1 to %d files", HIDE_FILES_MAX);

        for (size_t i = 0; i < json_array_size(files); i++) {
                char path[PATH_MAX];
                Digest shown;

                if (!call_path(calls->volumes, call, json_array_get(files, i), true, path) ||
                    !call_digest(call, json_array_get(files, i), true, &shown))
                        return CALL_DONE;
                hidden += ledger_hide_flags(calls->ledger, call->uid, path, &shown);
        }
        return call_commit(calls->decisions, call, json_pack("{s:i}", "hidden", hidden));
}

/* The token is of the caller's own files, so it tells nothing of another user's work. */
static int call_await_change(Call *call) {
        ItemCalls *calls = call->userdata;
        int64_t known = -1, token;

        if (!call_int(call, "token", false, &known))
                return CALL_DONE;
        if (call->begun && call->revision == ledger_revision(calls->ledger))
                return CALL_AWAIT;

        call->begun = true;
        call->revision = ledger_revision(calls->ledger);
        token = ledger_pending_token(calls->ledger, call->uid);
        return token == known ? CALL_AWAIT : call_reply(call, json_pack("{s:I}", "token", (json_int_t) token));
}

const Method item_methods[] = {
        {VARLINK_INTERFACE ".Pending", call_pending, .freshness = FRESHNESS_ALL},
        {VARLINK_INTERFACE ".Members", call_members, .freshness = FRESHNESS_ALL},
        {VARLINK_INTERFACE ".Hide", call_hide, .freshness = FRESHNESS_ALL},
        {VARLINK_INTERFACE ".AwaitChange", call_await_change, .freshness = FRESHNESS_NONE},
        {0},
};
