#include "client/item.h"

#include <sys/stat.h>

#include "base/log.h"
#include "base/path.h"
#include "client/pending.h"
#include "common/oom.h"
#include "common/user-path.h"

#define LINKS_MAX 40

bool file_is_pending(const json_t *file) {
        return reply_is(file, "state", "held") || reply_is(file, "state", "flagged");
}

bool file_is_pending_itself(const json_t *file) {
        return file_is_pending(file) && json_array_size(reply_get(file, "directives")) > 0;
}

bool file_is_flag(const json_t *file) {
        return reply_is(file, "state", "flagged") && !reply_flag(file, "would_hold");
}

bool file_is_of_gap(const json_t *file) {
        return reply_get(reply_get(file, "cause"), "since");
}

bool file_is_installed_command(const json_t *file) {
        const json_t *cause = reply_get(file, "cause");
        const char *below = path_below(reply_text(file, "path") ?: "/", reply_text(cause, "directory") ?: "/");

        return reply_is(cause, "kind", "environment") && below && strchr(below, '/') &&
               strchr(below, '/') == strrchr(below, '/');
}

size_t item_count(const json_t *item) {
        return reply_get(item, "members") ? json_array_size(reply_get(item, "members")) : file_is_pending(item);
}

json_t *item_file(json_t *item, size_t index) {
        return reply_get(item, "members") ? json_array_get(reply_get(item, "members"), index) : item;
}

int item_append_files(json_t *item, json_t *array) {
        for (size_t i = 0; i < item_count(item); i++)
                if (json_array_append(array, item_file(item, i)) < 0)
                        return oom_log();
        return 0;
}

void item_remove(json_t *item, size_t index) {
        if (reply_get(item, "members"))
                json_array_remove(reply_get(item, "members"), index);
        else
                json_object_del(item, "state");
}

int item_set_flags_aside(json_t *item) {
        _cleanup_json_ json_t *flags = json_array(), *rest = json_array();
        int r = 0;

        if (!reply_get(item, "cause") || !reply_get(item, "members") || file_is_flag(item))
                return 0;

        for (size_t i = 0; i < item_count(item); i++)
                r |= json_array_append(file_is_flag(item_file(item, i)) ? flags : rest, item_file(item, i));
        r |= json_object_set(item, "flags", flags) | json_object_set(item, "members", rest);
        return r < 0 ? oom_log() : 0;
}

bool item_is_several(const json_t *item) {
        return item_count(item) + json_array_size(reply_get(item, "flags")) > 1;
}

const char *item_path(json_t *item) {
        const char *path = item_is_several(item) ? reply_text(item, "group") : reply_text(item_file(item, 0), "path");

        return path ?: reply_text(item, "path") ?: "?";
}

int item_log_none(const json_t *item, const char *given) {
        log_line("nothing is pending at %s; %s", given,
                 reply_is(item, "state", "approved") ? "it is approved, see 'handoff revoke'"
                 : reply_is(item, "type", "special") ? "for all that is below a directory, use --under"
                 : reply_is(item, "type", "link")    ? "it is a symbolic link, see 'handoff why' for its target"
                                                     : "see 'handoff pending'");
        return -ENOENT;
}

static int why(Client *client, json_t *path, json_t **ret) {
        _cleanup_json_ json_t *reply = NULL;
        int r = client_call(client, "Why", json_pack("{sO*}", "path", path), &reply);

        if (r < 0)
                return r;

        *ret = json_incref(reply_get(reply, "file"));
        return *ret ? 0 : log_errno(-EBADMSG, "cannot read the daemon's reply");
}

int item_ask(Client *client, const char *given, json_t **ret) {
        _cleanup_json_ json_t *path = NULL;

        return user_path_to_json(given, &path) ?: why(client, path, ret);
}

int item_ask_last_denial(Client *client, json_t **ret) {
        return why(client, NULL, ret);
}

int item_find(Client *client, const char *given, json_t **ret) {
        _cleanup_json_ json_t *path = NULL;
        struct stat st;
        int r;

        r = user_path_to_json(given, &path);
        if (r == 0 && lstat(given, &st) == 0 && S_ISDIR(st.st_mode))
                r = pending_find_directory(client, path, ret);
        if (r != 0)
                return r < 0 ? r : 0;

        r = why(client, path, ret);
        if (r < 0 || !reply_get(*ret, "group"))
                return r;
        return pending_complete(client, *ret, json_pack("{sOsb}", "group", reply_get(*ret, "group"), "hidden", true));
}

int item_recheck(Client *client, json_t *path, json_t **ret) {
        bool quiet = client->quiet;
        int r;

        *ret = NULL;
        client->quiet = true;
        r = why(client, path, ret);
        client->quiet = quiet;
        if (r >= 0 || r == -ENOENT)
                return 0;

        log_line("%s", client->error);
        return r;
}

/* Replaces `path` with that of the link's target. */
static bool follow_link(char path[static PATH_MAX]) {
        char target[PATH_MAX], joined[PATH_MAX];
        ssize_t n = readlink(path, target, sizeof target - 1);

        if (n <= 0)
                return false;

        target[n] = 0;
        return path_join(target[0] == '/' ? "" : path_parent(path, joined), target, joined) >= 0 &&
               user_path_resolve(joined, path) >= 0;
}

int item_find_behind_links(Client *client, const char *given, json_t **ret) {
        char path[PATH_MAX];
        int r = item_find(client, given, ret);

        if (r < 0 || file_is_pending(*ret) || user_path_resolve(given, path) < 0)
                return r;

        for (unsigned links = 0; links < LINKS_MAX && follow_link(path); links++) {
                _cleanup_json_ json_t *name = json_from_text(path), *target = NULL;

                r = name ? item_recheck(client, name, &target) : oom_log();
                if (r < 0)
                        return r;
                if (!file_is_pending(target))
                        continue;
                if (json_object_set(target, "link", reply_get(*ret, "path")) < 0)
                        return oom_log();

                json_decref(*ret);
                *ret = TAKE_PTR(target);
                break;
        }
        return 0;
}

void item_narrow(json_t *item) {
        for (size_t i = 0; i < item_count(item); i++)
                if (json_equal(reply_get(item_file(item, i), "path"), reply_get(item, "path")) &&
                    json_array_size(reply_get(item, "directives")) > 0) {
                        json_object_del(item, "members");
                        return;
                }
}
