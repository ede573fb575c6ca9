#include "api/renderer.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/path.h"
#include "check/causes.h"
#include "check/parked.h"
#include "fs/mounts.h"
#include "fs/route.h"
#include "inspect/directive.h"
#include "ledger/authors.h"
#include "ledger/file-id.h"
#include "ledger/gaps.h"
#include "ledger/parked.h"
#include "ledger/runs.h"
#include "park/history.h"
#include "policy/action.h"
#include "policy/match.h"
#include "policy/policy.h"
#include "verdict/attribution.h"
#include "verdict/marks.h"
#include "verdict/rule.h"
#include "verdict/stamp.h"

#define RENDER_BYTES_MAX (4 << 20)

static const char *type_to_string(FileType type) {
        return type == FILE_REGULAR   ? "file"
               : type == FILE_LINK    ? "link"
               : type == FILE_SPECIAL ? "special"
                                      : "missing";
}

static json_t *json_from_id(int64_t id) {
        return id ? json_integer(id) : json_null();
}

static json_t *process_to_json(const ProcessRow *row, uid_t viewer) {
        if (row->pid == 0)
                return json_null();
        return json_pack("{s:i, s:o, s:o}", "pid", row->pid, "exe", json_from_text(row->exe), "argv",
                         json_from_strv(viewer == 0 || viewer == row->uid ? row->argv : NULL));
}

static json_t *render_process(Renderer *renderer, uid_t viewer, int64_t id) {
        _cleanup_(process_row_done) ProcessRow row = {0};

        ledger_process(renderer->ledger, id, &row);
        return process_to_json(&row, viewer);
}

json_t *render_directives(const Slot *slot, const Digest *id) {
        _cleanup_json_ json_t *list = json_array();
        _cleanup_(directives_done) Directives directives = {0};

        if (directives_from_text(slot->directives, &directives) < 0)
                return NULL;

        for (size_t i = 0; i < directives.count; i++) {
                const Directive *d = &directives.items[i];
                const Mark *mark = marks_find(&slot->marks, &d->id);

                if (id ? !digest_equal(id, &d->id) : !mark || !mark_is_pending(mark) || mark->action < ACTION_FLAG)
                        continue;
                if (json_array_append_new(
                            list, json_pack("{s:o, s:o, s:i, s:o, s:s, s:o, s:b, s:I, s:I, s:s}", "name",
                                            json_from_text(d->name ?: ""), "value", json_from_text(d->value ?: ""),
                                            "line", (int) d->line, "why", json_from_text(d->why ?: ""), "action",
                                            action_to_string(id ? d->action : mark->action), "id",
                                            json_from_digest(&d->id), "whole", d->whole, "offset",
                                            (json_int_t) d->offset, "length", (json_int_t) d->length, "origin",
                                            origin_to_string(mark ? mark->stamp.origin : ORIGIN_UNKNOWN))) < 0)
                        return NULL;
        }
        return TAKE_PTR(list);
}

json_t *render_author(Renderer *renderer, uid_t viewer, const Stamp *stamp) {
        _cleanup_(process_row_done) ProcessRow author = {0};
        _cleanup_(run_row_done) RunRow run = {0};

        if (stamp_is_suspect(stamp))
                ledger_process(renderer->ledger, stamp->process, &author);
        if (author.run)
                ledger_run(renderer->ledger, viewer, author.run, &run);

        return json_pack("{s:s, s:s?, s:o, s:o, s:o, s:o, s:o}", "origin", origin_to_string(stamp->origin), "rule",
                         attribution_rule_name(stamp->rule), "agent", json_from_text(author.name), "run",
                         json_from_id(author.run), "conversation", json_from_text(run.conversation), "time",
                         json_from_time(stamp->time), "author", process_to_json(&author, viewer));
}

/* What a File says. */
typedef struct FileView {
        const char *path, *state, *family, *general, *reason, *referrer;
        Stamp stamp;
        int64_t writer;
        Version version;
        unsigned danger;
        bool would_hold, parked;
} FileView;

static json_t *view_to_json(Renderer *renderer, uid_t viewer, const FileView *view, json_t *directives) {
        _cleanup_json_ json_t *file = json_pack(
                "{s:o, s:s, s:o, s:o, s:o, s:o, s:o, s:s, s:i, s:b, s:o, s:b, s:s?, s:n, s:n, s:n}", "path",
                json_from_text(view->path), "state", view->state, "family", json_from_text(view->family), "sha256",
                json_from_digest(&view->version.digest), "writer", render_process(renderer, viewer, view->writer),
                "directives", directives, "reason", json_from_text(view->reason), "type",
                type_to_string(view->version.type), "danger", (int) view->danger, "would_hold", view->would_hold,
                "referrer", json_from_text(view->referrer), "parked", view->parked, "general", view->general, "group",
                "members", "cause");

        return json_object_update_new(file, render_author(renderer, viewer, &view->stamp)) < 0 ? NULL : TAKE_PTR(file);
}

static const char *general_rule(const Family *family) {
        if (!family || !family->general)
                return NULL;
        return family_shadows(family) ? "shadowing" : "shape";
}

static const char *clear_reason(const Slot *slot) {
        if (marks_worst(&slot->marks))
                return "it could pass for a command, a module or a tool's helper, but none of your programs has taken it for one";
        if (marks_approved(&slot->marks))
                return "what it runs has been approved";
        if (!stamp_is_suspect(&slot->stamp))
                return "no agent wrote what it runs";
        return !marks_run_something(&slot->marks) ? "it runs nothing" : "it runs nothing that is not trusted already";
}

static bool is_in_group(const Slot *slot) {
        return slot_is_pending(slot) && slot->group && !streq(slot->group, slot->path);
}

static json_t *render_cause(Renderer *renderer, uid_t viewer, const Slot *slot) {
        static const char *const kinds[] = {
                [CAUSE_CLONE] = "clone", [CAUSE_CHECKOUT] = "checkout",
                [CAUSE_TREE] = "tree",   [CAUSE_ENVIRONMENT] = "environment",
                [CAUSE_GAP] = "gap",     [CAUSE_LOST_LEDGER] = "lost-ledger",
        };
        char dir[PATH_MAX];
        Author maker = {0};
        struct stat st;
        Gap gap = {0};
        bool has_directory;

        if (slot->cause == CAUSE_NONE || (size_t) slot->cause >= ELEMENTSOF(kinds))
                return json_null();

        has_directory = cause_directory(slot, dir);
        if (has_directory && slot->cause == CAUSE_ENVIRONMENT)
                author_queue_find_at(renderer->authors, dir, &st, &maker);
        cause_gap(renderer->ledger, slot, &gap);
        return json_pack("{s:s, s:o, s:o, s:o, s:o}", "kind", kinds[slot->cause], "directory",
                         json_from_text(has_directory ? dir : NULL), "maker",
                         render_process(renderer, viewer, maker.stamp.process), "since", json_from_time(gap.start),
                         "until", json_from_time(gap.end));
}

/* Whether anyone but the run that the slot names has a pending directive in it. */
static bool is_shared(Renderer *renderer, const Slot *slot) {
        for (size_t i = 0; i < slot->marks.count; i++) {
                const Mark *mark = &slot->marks.items[i];

                if (mark_is_pending(mark) && mark->stamp.process != slot->stamp.process &&
                    ledger_process_run(renderer->ledger, mark->stamp.process) !=
                            ledger_process_run(renderer->ledger, slot->stamp.process))
                        return true;
        }
        return false;
}

/* Adds what only a pending file has. It takes the reference. */
static json_t *with_standing(Renderer *renderer, uid_t viewer, json_t *file, const Slot *slot) {
        _cleanup_json_ json_t *result = file;

        if (json_object_update_new(
                    result, json_pack("{s:o, s:o, s:o, s:b, s:b, s:b}", "item", json_from_text(slot_item(slot)),
                                      "group", json_from_text(is_in_group(slot) ? slot->group : NULL), "cause",
                                      render_cause(renderer, viewer, slot), "hidden",
                                      slot->hidden && slot->action == ACTION_FLAG, "shared", is_shared(renderer, slot),
                                      "waiting", enforcer_is_asking_about(renderer->enforcer, slot->id))) < 0)
                return NULL;
        return TAKE_PTR(result);
}

json_t *render_slot(Renderer *renderer, uid_t viewer, const Slot *slot) {
        const Family *family = triggers_family(renderer->triggers, slot->family);
        bool holds = slot->action > ACTION_FLAG,
             relaxed = holds && !slot->parked_from && mode_is_relaxed(renderer->mode, slot);
        bool stoppable = slot->version.type == FILE_REGULAR || slot->blocks;
        FileView view = {
                .path = slot->path,
                .state = holds && !relaxed && stoppable ? "held"
                         : slot_is_pending(slot)        ? "flagged"
                         : marks_approved(&slot->marks) ? "approved"
                                                        : "clear",
                .family = slot->family,
                .general = general_rule(family),
                .reason = slot_is_pending(slot) && family ? family->why : clear_reason(slot),
                .referrer = slot->referrer,
                .stamp = slot->stamp,
                .writer = slot->writer,
                .version = slot->version,
                .danger = slot->danger,
                .would_hold = holds && (relaxed || !stoppable),
                .parked = slot->parked_from,
        };
        json_t *file;

        if (!stamp_is_suspect(&slot->stamp))
                view.stamp.time = slot->changed;
        file = view_to_json(renderer, viewer, &view,
                            slot_is_pending(slot) ? render_directives(slot, NULL) : json_array());
        return slot_is_pending(slot) ? with_standing(renderer, viewer, file, slot) : file;
}

/* `ret_partial` says whether there are more. */
static json_t *render_members(Renderer *renderer, uid_t viewer, const SlotList *slots, bool *ret_partial) {
        _cleanup_json_ json_t *members = json_array(), *seen = json_object();
        size_t bytes = 0, i;

        for (i = 0; i < slots->count && i < RENDER_MEMBERS_MAX && bytes < RENDER_BYTES_MAX; i++) {
                _cleanup_(slot_done) Slot slot = {0};
                _cleanup_json_ json_t *path = NULL;

                if (!ledger_slot_to_show(renderer->ledger, slots->ids[i], &slot) || !slot_is_pending(&slot))
                        continue;

                /* A file in two families is listed once, as the worse. */
                path = json_from_text(slot.path);
                if (!path || json_object_get(seen, json_string_value(path)))
                        continue;
                if (json_object_set_new(seen, json_string_value(path), json_true()) < 0 ||
                    json_array_append_new(members, render_slot(renderer, viewer, &slot)) < 0)
                        return NULL;
                bytes += strlen(slot.directives ?: "");
        }
        *ret_partial = i < slots->count;
        return TAKE_PTR(members);
}

static json_t *render_with_members(Renderer *renderer, uid_t viewer, const Slot *slot, const char *dir,
                                   const SlotList *slots) {
        _cleanup_json_ json_t *file = render_slot(renderer, viewer, slot);
        bool partial = false;

        if (json_object_set_new(file, "members", render_members(renderer, viewer, slots, &partial)) < 0 ||
            json_object_set_new(file, "partial", json_boolean(partial)) < 0 ||
            json_object_set_new(file, "group", json_from_text(dir)) < 0)
                return NULL;
        return TAKE_PTR(file);
}

json_t *render_item(Renderer *renderer, const ItemFilter *filter, const Slot *slot) {
        _cleanup_(slot_list_done) SlotList slots = {0};
        char dir[PATH_MAX];

        if (!slot->cause_key && !is_in_group(slot))
                return render_slot(renderer, filter->uid, slot);

        if (slot->cause_key && !cause_directory(slot, dir))
                ledger_item_directory(renderer->ledger, filter, slot->cause_key, dir);
        ledger_slots_in_item(renderer->ledger, filter, slot_item(slot), &slots);
        return render_with_members(renderer, filter->uid, slot, slot->cause_key ? dir : slot->group, &slots);
}

/* Whoever names one file gets those that it works together with, and not all that came with it. */
static json_t *render_group(Renderer *renderer, uid_t viewer, const Slot *slot) {
        _cleanup_(slot_list_done) SlotList slots = {0};

        if (!is_in_group(slot))
                return render_slot(renderer, viewer, slot);

        ledger_slots_in_group(renderer->ledger, &(ItemFilter){viewer, .hidden = true}, slot->group, &slots);
        return render_with_members(renderer, viewer, slot, slot->group, &slots);
}

/* An anchor or a referrer that is held for the sake of other files. JSON null if this is none. */
static json_t *render_blocked(Renderer *renderer, uid_t viewer, const char *path) {
        _cleanup_(slot_list_done) SlotList blockers = {0};
        _cleanup_json_ json_t *members = NULL, *file = NULL;
        char reason[PATH_MAX + 64];
        bool partial;

        ledger_slots_blocking(renderer->ledger, path, &blockers);
        members = render_members(renderer, viewer, &blockers, &partial);
        if (json_array_size(members) == 0)
                return members ? json_null() : NULL;

        file = json_copy(json_array_get(members, 0));
        snprintf(reason, sizeof reason, "it is held until %s is decided",
                 json_string_value(json_object_get(file, "path")));
        if (json_object_set_new(file, "path", json_from_text(path)) < 0 ||
            json_object_set_new(file, "reason", json_string(reason) ?: json_string("it is held for another file")) <
                    0 ||
            json_object_set_new(file, "directives", json_array()) < 0 ||
            json_object_set_new(file, "sha256", json_null()) < 0 ||
            json_object_set_new(file, "type", json_string("file")) < 0 || json_object_set(file, "members", members) < 0)
                return NULL;
        return TAKE_PTR(file);
}

static bool view_deleted(Renderer *renderer, FileView *view) {
        char dir[PATH_MAX];
        FileId directory;
        Touch touch;

        if (volumes_stat(renderer->volumes, path_parent(view->path, dir), NULL, &directory) < 0 ||
            !ledger_last_touch(renderer->ledger, &directory, path_name(view->path), &touch) ||
            !(touch.how & HOW_DELETED))
                return false;

        view->stamp = (Stamp){ORIGIN_AGENT, touch.process, touch.time, RULE_TOUCHED};
        view->writer = touch.process;
        view->reason = "an agent deleted it, or moved it away";
        return true;
}

static void view_present(Renderer *renderer, FileView *view, const FileId *file, const struct stat *st) {
        usec_t changed = clock_from_timespec(&st->st_ctim);
        Match matches[MATCHES_MAX];
        Author author;

        view->version.type = S_ISREG(st->st_mode) ? FILE_REGULAR : S_ISLNK(st->st_mode) ? FILE_LINK : FILE_SPECIAL;
        view->stamp = (Stamp){.time = changed, .rule = RULE_NO_AGENT_SEEN};
        view->reason = S_ISDIR(st->st_mode)
                               ? "it is a directory"
                               : "no tool is known to run it unasked, so Handoff only records who wrote it";
        if (!S_ISDIR(st->st_mode) &&
            policy_match(renderer->policy->now, view->path, route_probe, renderer->volumes, matches) > 0 &&
            !matches[0].family->general)
                view->family = matches[0].family->name;

        if (author_queue_find(renderer->authors, file, &author) &&
            (S_ISDIR(st->st_mode) || !ledger_changed_unseen(renderer->ledger, changed, author.stamp.time))) {
                view->stamp = author.stamp;
                view->stamp.rule = RULE_WROTE;
                view->writer = author.editor ?: author.stamp.process;
        } else if (mounts_backend(volumes_mounts(renderer->volumes), view->path) == BACKEND_INOTIFY) {
                view->stamp.origin = ORIGIN_UNKNOWN;
                view->stamp.rule = RULE_UNEXPLAINED;
                view->reason =
                        "no tool is known to run it unasked, and on this filesystem Handoff cannot see who writes";
        } else if (!S_ISDIR(st->st_mode) && ledger_in_gap(renderer->ledger, changed)) {
                view->stamp.origin = ORIGIN_UNKNOWN;
                view->stamp.rule = RULE_GAP;
                view->reason = "no tool is known to run it unasked, and it changed while Handoff could not see";
        }
}

json_t *render_file(Renderer *renderer, uid_t viewer, const char *path, const Slot *slot, bool *ret_no_agent_seen) {
        FileView view = {.path = path, .state = "clear"};
        struct stat st;
        FileId file;

        if (!slot || !slot_is_pending(slot)) {
                json_t *blocked = render_blocked(renderer, viewer, path);

                if (!json_is_null(blocked))
                        return blocked;
        }
        if (slot)
                return render_group(renderer, viewer, slot);

        if (volumes_stat(renderer->volumes, path, &st, &file) == 0)
                view_present(renderer, &view, &file, &st);
        else if (!view_deleted(renderer, &view))
                return json_null();

        if (ret_no_agent_seen)
                *ret_no_agent_seen = view.stamp.rule == RULE_NO_AGENT_SEEN;
        return view_to_json(renderer, viewer, &view, json_array());
}

static json_t *render_event(Renderer *renderer, uid_t viewer, const Event *event) {
        _cleanup_(process_row_done) ProcessRow writer = {0};

        ledger_process(renderer->ledger, event->process, &writer);
        return json_pack("{s:I, s:o, s:s, s:o, s:o, s:s?, s:o, s:o, s:o, s:o, s:o, s:I, s:o, s:b}", "id",
                         (json_int_t) event->id, "time", json_from_time(event->time), "kind", event->kind, "path",
                         json_from_text(event->path), "family", json_from_text(event->family), "origin",
                         event->process || event->origin != ORIGIN_HOST ? origin_to_string(event->origin) : NULL,
                         "agent", json_from_text(writer.name), "run", json_from_id(writer.run), "writer",
                         process_to_json(&writer, viewer), "loader", render_process(renderer, viewer, event->loader),
                         "sha256", json_from_digest(&event->digest), "count", (json_int_t) event->count, "detail",
                         json_from_text(event->detail), "parked", event->parked);
}

int render_collect_event(const Event *event, void *userdata) {
        const EventList *list = userdata;

        return json_array_append_new(list->events, render_event(list->renderer, list->viewer, event)) < 0 ? -ENOMEM : 0;
}

json_t *render_version(Renderer *renderer, int64_t slot, Role role) {
        _cleanup_(buffer_done) Buffer data = {0};
        Version version;

        if (!ledger_version(renderer->ledger, slot, role, &version, &data, NULL))
                return json_null();
        return json_pack("{s:s, s:o, s:I, s:b, s:o}", "type", type_to_string(version.type), "sha256",
                         json_from_digest(&version.digest), "size", (json_int_t) version.size, "executable",
                         version.executable, "data", json_from_base64(data.data, data.size));
}

static json_t *edit_to_json(Origin origin, const Version *version) {
        return json_pack("{s:s, s:o, s:b}", "origin", origin_to_string(origin), "sha256",
                         json_from_digest(&version->digest), "executable", version->executable);
}

json_t *render_edits(Renderer *renderer, const Slot *slot) {
        _cleanup_json_ json_t *list = json_array();
        Edit edits[EDITS_MAX];
        size_t count = ledger_edits(renderer->ledger, slot->id, edits);

        /* An earlier release may have run since, which does not keep them up. */
        if (count == 0 || !digest_equal(&edits[count - 1].version.digest, &slot->version.digest))
                return json_null();

        for (size_t i = 0; i < count; i++)
                if (json_array_append_new(list, edit_to_json(edits[i].origin, &edits[i].version)) < 0)
                        return NULL;
        return TAKE_PTR(list);
}

json_t *render_parked_content(Renderer *renderer, const Slot *parked) {
        _cleanup_(slot_done) Slot own = {0};
        _cleanup_json_ json_t *edits = NULL;
        bool conflict = parked->joining == JOINING_CONFLICT, is_new;

        ledger_slot(renderer->ledger, parked->parked_from, &own);
        is_new = !conflict && parked_is_of_new_file(renderer->ledger, &own, parked);

        /* The change counts as one more edit of the file as it is. */
        edits = conflict || is_new ? NULL : render_edits(renderer, &own);
        if (!json_is_array(edits))
                edits = json_array();
        if (json_array_append_new(edits, edit_to_json(ORIGIN_AGENT, &parked->version)) < 0)
                return NULL;

        return json_pack("{s:o, s:O, s:{s:o, s:b, s:b}}", "trusted",
                         is_new ? json_null() : render_version(renderer, conflict ? parked->id : own.id, ROLE_TRUSTED),
                         "edits", edits, "parked", "file",
                         render_version(renderer, own.id, history_present_role(renderer->ledger, &own)), "conflict",
                         conflict, "alone", conflict || (!is_new && !slot_is_pending(&own)));
}
