#include "undo/run-changes.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/log.h"
#include "base/path.h"
#include "client/runs.h"

#define DAMAGED "its store has been removed, damaged or tampered with"

/* Sets of paths relative to the project. One that ends in a slash stands for all below it. */
typedef struct Writers {
        Map own, others;
        Map renamed, left; /* of its own: the ends of each rename, and those that were also removed */
        bool blind;
} Writers;

static void writers_done(Writers *writers) {
        map_done(&writers->own);
        map_done(&writers->others);
        map_done(&writers->renamed);
        map_done(&writers->left);
}

static bool has_above(const Map *paths, const char *path) {
        for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
                if (map_get(paths, path, (size_t) (slash - path) + 1))
                        return true;
        return map_get(paths, "", 0);
}

static bool has_path(const Map *paths, const char *path) {
        char dir[PATH_MAX + 1];

        return map_get(paths, path, strlen(path)) || has_above(paths, path) ||
               map_get(paths, dir, (size_t) snprintf(dir, sizeof dir, "%s/", path));
}

static bool touch_is(const json_t *touch, const char *kind) {
        json_t *word;
        size_t i;

        json_array_foreach(reply_get(touch, "changes"), i, word)
                if (streq(json_string_value(word) ?: "", kind))
                        return true;
        return false;
}

static int add_path(Map *paths, const char *project, const json_t *name, const char *suffix) {
        _cleanup_(buffer_done) Buffer path = {0};
        int r = json_to_bytes(name, &path) ?: buffer_puts(&path, suffix);
        const char *below = r < 0 ? NULL : path_below(buffer_string(&path), project);

        return below ? map_put(paths, below, strlen(below), paths) : r;
}

static int add_own(Writers *writers, const char *project, const json_t *touch) {
        const json_t *path = reply_get(touch, "path");

        if (!touch_is(touch, "renamed"))
                return add_path(&writers->own, project, path, "");
        if (touch_is(touch, "deleted") && add_path(&writers->left, project, path, "/") < 0)
                return -ENOMEM;
        return add_path(&writers->own, project, path, "/") ?: add_path(&writers->renamed, project, path, "/");
}

static int find_writers(const RunChanges *changes, const json_t *touches, Writers *ret) {
        json_t *item;
        size_t i;
        int r = 0;

        ret->blind = reply_flag(changes->checkpoint, "blind");
        json_array_foreach(touches, i, item)
                r = r ?: add_own(ret, changes->project, item);
        json_array_foreach(reply_get(changes->checkpoint, "others"), i, item)
                r = r ?: add_path(&ret->others, changes->project, item, "");
        return r;
}

static int add_uncovered(RunChanges *changes, const char *below, const char *reason) {
        char path[PATH_MAX];

        return path_join(changes->project, below, path)
                       ?: json_array_append_new(changes->uncovered,
                                                json_pack("{soss}", "path", json_from_text(path), "reason", reason)) < 0
                          ? -ENOMEM
                          : 0;
}

static bool is_file(const Entry *entry) {
        return entry->mode && !S_ISDIR(entry->mode);
}

static int add_change(RunChanges *changes, const Writers *writers, const FileChange *change) {
        bool others = has_path(&writers->others, change->path);
        /* A run's list has no directories that it made or removed. */
        bool directory = S_ISDIR(change->before.mode) != S_ISDIR(change->after.mode);
        bool own = has_path(&writers->own, change->path) || (directory && !others);
        FileChange *added;

        if (!own && !writers->blind)
                return others ? 0 : add_uncovered(changes, change->path, "Handoff did not see who changed it");

        added = array_push(&changes->items, &changes->count, sizeof *added);
        if (!added)
                return -ENOMEM;
        *added = *change;
        added->shared = others || writers->blind;
        added->adrift = is_file(&change->before) && has_path(&writers->left, change->path);
        added->arrived = is_file(&change->after) && has_path(&writers->renamed, change->path);
        added->path = strdup(change->path);
        return added->path ? 0 : -ENOMEM;
}

static int compare(RunChanges *changes, const Writers *writers, const FileChange *at);

static int compare_children(RunChanges *changes, const Writers *writers, const FileChange *at) {
        _cleanup_(folder_done) Folder old = {0}, new = {0};
        int r = folder_read(&changes->store, &at->before, &old) ?: folder_read(&changes->store, &at->after, &new);

        for (size_t i = 0, j = 0; r >= 0 && (i < old.count || j < new.count);) {
                int order = i == old.count ? 1 : j == new.count ? -1 : strcmp(old.items[i].name, new.items[j].name);
                char path[PATH_MAX];
                FileChange child = {path, .swapped = at->swapped};

                snprintf(path, sizeof path, "%s%s%s", at->path, *at->path ? "/" : "",
                         order <= 0 ? old.items[i].name : new.items[j].name);
                if (order <= 0)
                        child.before = old.items[i++].entry;
                if (order >= 0)
                        child.after = new.items[j++].entry;
                r = compare(changes, writers, &child);
        }
        return r;
}

static int compare(RunChanges *changes, const Writers *writers, const FileChange *at) {
        const Entry *before = &at->before, *after = &at->after;
        bool stays_directory = S_ISDIR(before->mode) && S_ISDIR(after->mode);
        int r = 0;

        if (before->omitted || after->omitted || entry_equal(before, after))
                return 0;
        if (before->mode && after->mode && S_ISDIR(before->mode) != S_ISDIR(after->mode))
                return compare(changes, writers, &(FileChange){at->path, .before = *before, .swapped = true})
                               ?: compare(changes, writers, &(FileChange){at->path, .after = *after, .swapped = true});

        if (!stays_directory)
                r = add_change(changes, writers, at);
        else if (before->mode != after->mode && *at->path)
                r = add_uncovered(changes, at->path, "Handoff cannot see who changes a directory's mode");
        return r ?: compare_children(changes, writers, at);
}

/* By its inode or, where the run copied a file and removed the original, by its bytes. */
static int find_moves(RunChanges *changes) {
        _cleanup_(map_done) Map by_inode = {0}, by_content = {0};
        int r = 0;

        for (size_t i = 0; r >= 0 && i < changes->count; i++) {
                FileChange *change = &changes->items[i];

                if (is_file(&change->before))
                        r = map_put(&by_inode, &change->before.inode, sizeof change->before.inode, change);
                if (r >= 0 && is_file(&change->before) && !change->after.mode && change->before.size > 0)
                        r = map_put(&by_content, &change->before.id, sizeof change->before.id, change);
        }

        for (size_t i = 0; r >= 0 && i < changes->count; i++) {
                FileChange *change = &changes->items[i], *source = NULL;

                if (!is_file(&change->after))
                        continue;
                if (change->after.old)
                        source = map_get(&by_inode, &change->after.inode, sizeof change->after.inode);
                else if (!change->before.mode)
                        source = map_remove(&by_content, &change->after.id, sizeof change->after.id);
                if (source)
                        source->adrift = change->arrived = false;
                if (source && source != change) {
                        change->source = source;
                        source->moved |= !source->after.mode && !change->before.mode;
                }
        }
        return r;
}

/* Gives an object from names to ids. */
static int read_branches(RunChanges *changes, const char *which, json_t *ret) {
        _cleanup_(buffer_done) Buffer text = {0};
        Entry entry;
        char *rest = NULL;
        int r = folder_read_part(&changes->store, reply_text(changes->checkpoint, which), CHECKPOINT_BRANCHES, &entry)
                        ?: pack_read(&changes->store.pack, &entry.id, &text);

        for (char *line = r < 0 ? NULL : strtok_r(text.data, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
                const char *space = strrchr(line, ' ');
                _cleanup_json_ json_t *name = space ? json_from_bytes(line, (size_t) (space - line)) : NULL;

                if (name && json_object_set_new(ret, json_string_value(name), json_from_text(space + 1)) < 0)
                        return -ENOMEM;
        }
        return r;
}

static int compare_branches(RunChanges *changes) {
        _cleanup_json_ json_t *before = json_object(), *after = json_object(), *all = json_object();
        int r = read_branches(changes, "before", before) ?: read_branches(changes, "after", after);
        const char *name;
        json_t *id;

        if (r < 0 || json_object_update(all, before) < 0 || json_object_update(all, after) < 0)
                return r ?: -ENOMEM;

        json_object_foreach(all, name, id)
                if (!json_equal(reply_get(before, name), reply_get(after, name)) &&
                    json_array_append_new(changes->branches,
                                          json_pack("{sssO?sO?}", "name", name, "before", reply_get(before, name),
                                                    "after", reply_get(after, name))) < 0)
                        return -ENOMEM;
        return 0;
}

/* `counts` has the entries of `outside` by path. */
static int add_outside(RunChanges *changes, Map *counts, const char *path, size_t length) {
        json_t *entry = map_get(counts, path, length);

        if (!entry) {
                entry = json_pack("{sosi}", "path", json_from_bytes(path, length), "files", 0);
                if (json_array_append_new(changes->outside, entry) < 0 || map_put(counts, path, length, entry) < 0)
                        return -ENOMEM;
        }
        json_integer_set(reply_get(entry, "files"), reply_number(entry, "files") + 1);
        return 0;
}

static bool was_temporary(const json_t *touch, const char *path) {
        struct stat st;

        return (touch_is(touch, "created") || touch_is(touch, "linked")) && touch_is(touch, "deleted") &&
               lstat(path, &st) < 0;
}

/* Returns whether the run left that name changed, and notes it if the two trees cannot show how. */
static int place_touch(RunChanges *changes, const Writers *writers, Map *counts, const json_t *touch,
                       const char *path) {
        const char *below = *changes->problem ? NULL : path_below(path, changes->project);
        int old, new;
        Entry before, after;
        Omission omitted;

        if (!below)
                return was_temporary(touch, path) ? false : add_outside(changes, counts, path, strlen(path)) ?: true;

        old = saved_tree_find(&changes->before, below, &before);
        new = saved_tree_find(&changes->after, below, &after);
        if (old < 0 || new < 0)
                return old < 0 ? old : new;

        omitted = before.omitted ?: after.omitted;
        if (omitted && was_temporary(touch, path))
                return false;
        if (omitted == OMITTED_IGNORED || omitted == OMITTED_GIT)
                return add_outside(changes, counts, path, (size_t) (below - path + (before.omitted ? old : new)))
                               ?: true;
        if (omitted)
                return add_uncovered(changes, below, omission_explain(omitted)) ?: true;

        before = below[old] ? (Entry){0} : before;
        after = below[new] ? (Entry){0} : after;
        if (!before.mode && !touch_is(touch, "created") && !touch_is(touch, "linked") && !touch_is(touch, "renamed") &&
            touch_is(touch, "deleted") && !has_above(&writers->own, below) && !has_path(&writers->others, below))
                return add_uncovered(changes, below, "it was removed before it could be saved") ?: true;
        return !entry_equal(&before, &after);
}

static int place_touches(RunChanges *changes, const Writers *writers, const json_t *touches) {
        _cleanup_(map_done) Map counts = {0};
        json_t *touch;
        size_t i;

        json_array_foreach(touches, i, touch) {
                _cleanup_free_ char *path = NULL;
                int r = json_to_text(reply_get(touch, "path"), &path)
                                ?: place_touch(changes, writers, &counts, touch, path);

                if (r < 0 || (r > 0 && json_array_append(changes->net, touch) < 0))
                        return r < 0 ? r : -ENOMEM;
        }
        return 0;
}

static int open_trees(RunChanges *changes) {
        const json_t *checkpoint = changes->checkpoint;
        const char *problem = NULL;
        int r = 0;

        if (!reply_text(checkpoint, "after"))
                problem = reply_text(checkpoint, "problem") ?: "none was saved";
        else if (reply_number(checkpoint, "uid") != geteuid())
                problem = "none of yours, since each user's store is private";
        else if (json_to_text(reply_get(checkpoint, "project"), &changes->project) < 0)
                return -ENOMEM;
        else
                r = store_open(&changes->store, reply_text(checkpoint, "volume") ?: "", O_RDONLY)
                            ?: saved_tree_open(&changes->store, reply_text(checkpoint, "before"), &changes->before)
                            ?: saved_tree_open(&changes->store, reply_text(checkpoint, "after"), &changes->after);

        if (r == -ENOMEM)
                return r;
        if (r < 0)
                problem = r == -ENOENT ? "it is no longer in the store, which has an age and a size" : DAMAGED;
        snprintf(changes->problem, sizeof changes->problem, "%s", problem ?: "");
        return 0;
}

int run_changes_load(Client *client, long long run, RunChanges *ret) {
        _cleanup_(writers_done) Writers writers = {0};
        _cleanup_json_ json_t *touches = NULL;
        int r;

        ret->run = run;
        ret->net = json_array();
        ret->outside = json_array();
        ret->uncovered = json_array();
        ret->branches = json_array();
        r = run_await_checkpoint(client, run, &ret->checkpoint)
                    ?: client_collect(client, "Files", json_pack("{sI}", "run", run), "files", &touches);
        if (r < 0)
                return r;

        r = open_trees(ret);
        if (r >= 0 && !*ret->problem)
                r = find_writers(ret, touches, &writers)
                            ?: compare_children(ret, &writers, &(FileChange){(char *) "", ret->before.top, ret->after.top})
                            ?: find_moves(ret) ?: compare_branches(ret);
        r = r ?: place_touches(ret, &writers, touches);
        return r < 0 ? run_changes_fail(ret, r) : 0;
}

void run_changes_done(RunChanges *changes) {
        for (size_t i = 0; i < changes->count; i++)
                free(changes->items[i].path);
        free(changes->items);
        free(changes->project);
        saved_tree_done(&changes->before);
        saved_tree_done(&changes->after);
        store_close(&changes->store);
        json_decref(changes->checkpoint);
        json_decref(changes->net);
        json_decref(changes->outside);
        json_decref(changes->uncovered);
        json_decref(changes->branches);
}

int run_changes_require(const RunChanges *changes) {
        if (!*changes->problem)
                return 0;

        log_line("run %lld has no checkpoint: %s", changes->run, changes->problem);
        return -ENODATA;
}

int run_changes_fail(const RunChanges *changes, int error) {
        if (error != -EBADMSG)
                return log_errno(error, "cannot read the checkpoints of run %lld", changes->run);

        log_line("cannot read the checkpoints of run %lld: " DAMAGED, changes->run);
        return error;
}

const FileChange *run_changes_find(const RunChanges *changes, const char *path) {
        const char *below = changes->project ? path_below(path, changes->project) : NULL;

        for (size_t i = 0; below && i < changes->count; i++)
                if (streq(changes->items[i].path, below))
                        return &changes->items[i];
        return NULL;
}
