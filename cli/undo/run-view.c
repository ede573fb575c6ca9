#include "undo/run-view.h"

#include "base/path.h"
#include "client/item.h"
#include "client/pending.h"
#include "common/format.h"
#include "common/oom.h"
#include "ui/diff-rows.h"
#include "ui/diff.h"
#include "ui/item-view.h"
#include "ui/show.h"

#define REST_SHOWN 20

/* A change with its bytes. For a file that was moved, `was` is its source's. */
typedef struct Loaded {
        const FileChange *change, *source;
        const Entry *was;
        char path[PATH_MAX];
        FullVersion before, after;
        bool binary;
        size_t added, removed;
} Loaded;

static void loaded_done(Loaded *loaded) {
        version_done(&loaded->before);
        version_done(&loaded->after);
}

static int load_version(Store *store, const Entry *entry, FullVersion *ret) {
        if (!entry->mode || S_ISDIR(entry->mode))
                return 0;

        *ret = (FullVersion){S_ISLNK(entry->mode) ? VERSION_LINK : VERSION_FILE, .kept = true, .size = entry->size};
        return pack_read(&store->pack, &entry->id, &ret->data);
}

static bool is_binary(const FullVersion *version) {
        return memchr(buffer_string(&version->data), 0, version->data.size);
}

static int count_lines(Loaded *loaded) {
        _cleanup_(diff_rows_done) DiffRows rows = {0};
        int r = diff_rows_build(span_of_buffer(&loaded->before.data), span_of_buffer(&loaded->after.data), 0, &rows);

        for (size_t i = 0; i < rows.count; i++) {
                loaded->added += rows.items[i].sign == '+';
                loaded->removed += rows.items[i].sign == '-';
        }
        return r;
}

/* A directory speaks for itself only if nothing in it has changed. */
static bool is_implied(const RunChanges *changes, size_t index) {
        const FileChange *change = &changes->items[index];

        return change->moved || (file_change_is_directory(change) && index + 1 < changes->count &&
                                 *(path_below(change[1].path, change->path) ?: ""));
}

/* Returns whether the change is one to show. */
static int load(const RunView *view, size_t index, Loaded *ret) {
        RunChanges *changes = view->changes;
        const FileChange *change = &changes->items[index];
        int r = path_join(changes->project, change->path, ret->path);

        if (r >= 0 && (is_implied(changes, index) || (view->only && !path_below(ret->path, view->only))))
                return false;

        ret->change = change;
        ret->source = change->source && change->source->moved && !change->before.mode ? change->source : NULL;
        ret->was = &(ret->source ?: change)->before;
        r = r ?: load_version(&changes->store, ret->was, &ret->before) ?: load_version(&changes->store, &change->after, &ret->after);
        ret->binary = is_binary(&ret->before) || is_binary(&ret->after);
        r = r ?: ret->binary ? 0 : count_lines(ret);
        return r < 0 ? run_changes_fail(changes, r) : true;
}

static const char *kind_of(const Loaded *loaded) {
        return loaded->source                ? "renamed"
               : !loaded->was->mode          ? "added"
               : !loaded->change->after.mode ? "deleted"
                                             : "modified";
}

static void show_heading_of(Output *out, const Loaded *loaded) {
        const FileChange *change = loaded->change;
        const Entry *before = loaded->was, *after = &change->after;

        output_styled(out,
                      !before->mode  ? STYLE_GREEN
                      : !after->mode ? STYLE_RED
                                     : STYLE_YELLOW,
                      "%-9s", kind_of(loaded));
        output_hang(out);
        if (loaded->source)
                output_styled(out, STYLE_BOLD, "%s -> ", loaded->source->path);
        output_styled(out, STYLE_BOLD, "%s%s", change->path, file_change_is_directory(change) ? "/" : "");

        if (loaded->binary)
                output_printf(out, "  binary, %s -> %s", FORMAT_SIZE(before->size), FORMAT_SIZE(after->size));
        else if (S_ISLNK(before->mode) || S_ISLNK(after->mode))
                output_printf(out, "  link");
        else if (loaded->added + loaded->removed > 0)
                output_printf(out, "  +%zu -%zu", loaded->added, loaded->removed);
        if (S_ISREG(before->mode) && S_ISREG(after->mode) && before->mode != after->mode)
                output_printf(out, "  mode %o -> %o", before->mode & ALLPERMS, after->mode & ALLPERMS);
        else if (!before->mode && S_ISREG(after->mode) && (after->mode & S_IXUSR))
                output_printf(out, "  executable");
        if (change->shared)
                output_styled(out, STYLE_ALARM, "  (others may have written it too)");
        output_newline(out);
}

static int show_triggers(Output *out, const RunView *view, json_t *items) {
        json_t *item;
        size_t i;

        json_array_foreach(items, i, item) {
                int r = 0;

                if (view->brief)
                        show_title(out, item);
                else
                        r = item_view_show_brief(out, view->client, item, 0);
                if (r < 0)
                        return r;
                output_newline(out);
        }
        return 0;
}

static int collect_triggers(const RunView *view, json_t **ret) {
        _cleanup_json_ json_t *selection =
                json_pack("{sIso*}", "run", view->changes->run, "path", view->only ? json_from_text(view->only) : NULL);

        return selection ? pending_collect(view->client, selection, ret) : oom_log();
}

static void show_list(Output *out, const char *title, const json_t *list) {
        size_t count = json_array_size(list);

        if (count > 0) {
                output_newline(out);
                output_line(out, "%s", title);
        }
        for (size_t i = 0; i < count && i < REST_SHOWN; i++) {
                const json_t *entry = json_array_get(list, i);

                output_printf(out, "  ");
                output_hang(out);
                if (reply_text(entry, "name"))
                        output_printf(out, "%s: %.12s -> %.12s", reply_text(entry, "name"),
                                      reply_text(entry, "before") ?: "(none)", reply_text(entry, "after") ?: "(none)");
                else
                        output_printf(out, "%s", FORMAT_PATH(reply_text(entry, "path")));
                if (reply_text(entry, "reason"))
                        output_printf(out, ": %s", reply_text(entry, "reason"));
                if (reply_number(entry, "files") > 1)
                        output_printf(out, " (%s)", FORMAT_COUNT(reply_number(entry, "files"), "file"));
                output_newline(out);
        }
        if (count > REST_SHOWN)
                output_line(out, "  and %zu more, which 'handoff diff --json --run' lists", count - REST_SHOWN);
}

void run_view_show_rest(Output *out, const RunChanges *changes) {
        show_list(out, "Changed, and not covered by the checkpoint:", changes->uncovered);
        show_list(out, "Written outside the checkpoint:", changes->outside);
        show_list(out, "Branches that moved during the run, which an undo leaves:", changes->branches);
}

int run_view_show(Output *out, const RunView *view) {
        _cleanup_json_ json_t *triggers = NULL;
        RunChanges *changes = view->changes;
        long long files = 0;
        size_t added = 0, removed = 0;
        int r = collect_triggers(view, &triggers) ?: show_triggers(out, view, triggers);

        for (size_t i = 0; r >= 0 && i < changes->count; i++) {
                _cleanup_(loaded_done) Loaded loaded = {0};

                r = load(view, i, &loaded);
                if (r <= 0)
                        continue;

                show_heading_of(out, &loaded);
                if (!view->brief && !loaded.binary && loaded.added + loaded.removed > 0) {
                        r = diff_show(out, &loaded.before, &loaded.after, &(DiffView){0});
                        output_newline(out);
                }
                files++;
                added += loaded.added;
                removed += loaded.removed;
        }
        if (r < 0)
                return r;

        if (!*changes->problem)
                output_line(out, "Run %lld changed %s in %s: +%zu -%zu", changes->run, FORMAT_COUNT(files, "file"),
                            FORMAT_PATH(view->only ?: changes->project), added, removed);
        if (!view->only)
                run_view_show_rest(out, changes);
        return output_flush(out);
}

static json_t *side_to_json(const Entry *entry, const FullVersion *version, bool with_data) {
        if (!entry->mode)
                return json_null();
        return json_pack("{sssisIso*}", "type",
                         S_ISDIR(entry->mode)   ? "directory"
                         : S_ISLNK(entry->mode) ? "link"
                                                : "file",
                         "mode", entry->mode & ALLPERMS, "size", (json_int_t) entry->size, "data",
                         with_data ? json_from_base64(buffer_string(&version->data), version->data.size) : NULL);
}

static json_t *loaded_to_json(const RunView *view, const Loaded *loaded) {
        _cleanup_(buffer_done) Buffer patch = {0};
        bool has_patch = !view->brief && !loaded->binary,
             with_data = !view->brief && streq(view->only ?: "", loaded->path);
        char from[PATH_MAX];

        if ((has_patch && diff_format(&loaded->before, &loaded->after, &patch) < 0) ||
            (loaded->source && path_join(view->changes->project, loaded->source->path, from) < 0))
                return NULL;
        return json_pack("{so ss so so so sb sb sI sI so}", "path", json_from_text(loaded->path), "change",
                         kind_of(loaded), "from", json_from_text(loaded->source ? from : NULL), "before",
                         side_to_json(loaded->was, &loaded->before, with_data), "after",
                         side_to_json(&loaded->change->after, &loaded->after, with_data), "binary", loaded->binary,
                         "shared", loaded->change->shared, "added", (json_int_t) loaded->added, "removed",
                         (json_int_t) loaded->removed, "diff",
                         json_from_bytes(has_patch ? buffer_string(&patch) : NULL, patch.size));
}

int run_view_print_json(const RunView *view) {
        _cleanup_json_ json_t *items = NULL, *triggers = json_array(), *list = json_array(), *all = NULL;
        const RunChanges *changes = view->changes;
        int r = collect_triggers(view, &items);

        for (size_t i = 0; r >= 0 && i < json_array_size(items); i++)
                r = item_append_files(json_array_get(items, i), triggers);
        for (size_t i = 0; r >= 0 && i < changes->count; i++) {
                _cleanup_(loaded_done) Loaded loaded = {0};

                r = load(view, i, &loaded);
                if (r > 0 && json_array_append_new(list, loaded_to_json(view, &loaded)) < 0)
                        r = oom_log();
        }
        if (r < 0)
                return r;

        all = json_pack("{sI sO? ss? sO sO sO sO sO}", "run", changes->run, "project",
                        reply_get(changes->checkpoint, "project"), "problem",
                        *changes->problem ? changes->problem : NULL, "triggers", triggers, "changes", list, "uncovered",
                        changes->uncovered, "outside", changes->outside, "branches", changes->branches);
        return all ? output_json(all) : oom_log();
}
