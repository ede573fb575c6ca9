#include "client/pending.h"

#include "client/git-source.h"
#include "client/item.h"
#include "common/oom.h"

static json_t *select_item(json_t *selection, const json_t *item) {
        _cleanup_json_ json_t *query = json_copy(selection);

        return json_object_set(query, "item", reply_get(item, "item")) < 0 ? NULL : TAKE_PTR(query);
}

int pending_complete(Client *client, json_t *item, json_t *query) {
        _cleanup_json_ json_t *owned = query, *files = NULL, *members = json_array(), *seen = json_object();
        json_t *file;
        size_t i;
        int r;

        if (!reply_flag(item, "partial"))
                return 0;

        r = client_collect(client, "Members", TAKE_PTR(owned), "files", &files);
        if (r < 0)
                return r;

        /* A file in two families is listed once, as the worse. */
        json_array_foreach(files, i, file) {
                const char *path = reply_text(file, "path") ?: "";

                if (!json_object_get(seen, path))
                        r |= json_object_set_new(seen, path, json_true()) | json_array_append(members, file);
        }
        r |= json_object_set(item, "members", members) | json_object_set_new(item, "partial", json_false());
        return r < 0 ? oom_log() : 0;
}

static int add_source(json_t *cause) {
        _cleanup_(buffer_done) Buffer source = {0};
        _cleanup_free_ char *dir = NULL;
        bool cloned = reply_is(cause, "kind", "clone");

        if ((!cloned && !reply_is(cause, "kind", "checkout")) ||
            json_to_text(reply_get(cause, "directory"), &dir) < 0 ||
            !(cloned ? git_source_of_clone(dir, &source) : git_source_of_fetch(dir, &source)))
                return 0;
        return json_object_set_new(cause, "source", json_from_bytes(source.data, source.size)) < 0 ? oom_log() : 0;
}

int pending_collect(Client *client, json_t *selection, json_t **ret) {
        _cleanup_json_ json_t *items = NULL;
        int r = client_collect(client, "Pending", json_incref(selection), "files", &items);

        for (size_t i = 0; r >= 0 && i < json_array_size(items); i++) {
                json_t *item = json_array_get(items, i);

                r = pending_complete(client, item, select_item(selection, item))
                            ?: add_source(reply_get(item, "cause"));
        }
        if (r < 0)
                return r;

        *ret = TAKE_PTR(items);
        return 0;
}

int pending_refresh(Client *client, json_t *selection, const json_t *item, json_t **ret) {
        _cleanup_json_ json_t *query = select_item(selection, item), *items = NULL;
        int r = pending_collect(client, query, &items);

        *ret = json_incref(json_array_get(items, 0));
        return r;
}

/* Adds to `*found` those of the item's files that are of this group or, with none, all. */
static int gather(json_t *item, const json_t *group, json_t **found) {
        for (size_t i = 0; i < item_count(item); i++) {
                json_t *file = item_file(item, i);

                if (group && !json_equal(reply_get(file, "group"), group))
                        continue;
                if (!*found) {
                        *found = json_copy(group ? file : item);
                        if (json_object_set_new(*found, "members", json_array()) < 0)
                                return oom_log();
                }
                if (json_array_append(reply_get(*found, "members"), file) < 0)
                        return oom_log();
        }
        return 0;
}

int pending_find_directory(Client *client, json_t *directory, json_t **ret) {
        _cleanup_json_ json_t *all = json_pack("{sb}", "hidden", true), *items = NULL, *found = NULL;
        int r = pending_collect(client, all, &items);

        /* What came with a cause is decided without what was put beside it. */
        for (size_t i = 0; r >= 0 && i < json_array_size(items); i++) {
                json_t *item = json_array_get(items, i);

                if (reply_get(item, "cause") && json_equal(reply_get(item, "group"), directory))
                        r = gather(item, NULL, &found);
        }
        for (size_t i = 0, n = found ? 0 : json_array_size(items); r >= 0 && i < n; i++)
                r = gather(json_array_get(items, i), directory, &found);
        if (r < 0)
                return r;
        if (found && json_object_set(found, "path", directory) < 0)
                return oom_log();

        *ret = TAKE_PTR(found);
        return *ret != NULL;
}
