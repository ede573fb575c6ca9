/* The homes, from the `homes` key and the user database, and the watched directories, which depend on them. */
#include <limits.h>
#include <pwd.h>

#include "base/buffer.h"
#include "base/strv.h"
#include "policy/glob.h"
#include "policy/internal.h"
#include "policy/match.h"

/* The ids that distributions give to people; 65534 is nobody. */
#define UID_FIRST_PERSON 1000
#define UID_NOBODY 65534

static int check_watch(Loading *loading, const Node *node, void *target) {
        if (node->type != NODE_TEXT || !(streq(node->text, "~") || (node->text[0] == '/' && !strchr(node->text, '*'))))
                return loading_fail(loading, node,
                                    "expected an absolute directory with no \"*\", or \"~\" for every home");
        return 0;
}

int field_watch(Loading *loading, const Node *node, void *target) {
        int r = field_each(loading, node, check_watch, NULL);

        return r < 0 ? r : field_list(loading, node, target);
}

static int add_home_glob(Loading *loading, const Node *node, void *target) {
        Patterns *homes = target;
        Pattern *home = arena_push(loading->arena, &homes->items, &homes->count, sizeof *home);
        Node trimmed = *node;
        int r;

        if (!home)
                return -ENOMEM;
        if (endswith(trimmed.text, "/"))
                trimmed.text[strlen(trimmed.text) - 1] = 0;

        r = pattern_parse_path(loading, &trimmed, home);
        if (r >= 0 && (home->start != START_ROOT || home->elastic))
                return loading_fail(loading, node, "a home is an absolute path, with no \"**\"");
        return r;
}

int field_homes(Loading *loading, const Node *node, void *target) {
        return field_each_glob(loading, node, add_home_glob, target);
}

static int add_watch(Policy *policy, size_t *count, const char *dir) {
        size_t length = strlen(dir);
        char **slot, *copy;

        while (length > 1 && dir[length - 1] == '/')
                length--;
        copy = arena_copy(&policy->arena, dir, length);
        if (!copy)
                return -ENOMEM;
        if (strv_contains(policy->settings.watch, copy))
                return 0;

        slot = arena_push(&policy->arena, &policy->settings.watch, count, sizeof *slot);
        if (!slot)
                return -ENOMEM;

        *slot = copy;
        return 0;
}

/* What comes before a home's first glob, so that homes made later are covered. */
static int add_home_watch(Policy *policy, size_t *count, const Pattern *home) {
        _cleanup_(buffer_done) Buffer dir = {0};

        for (size_t i = 0; i < home->count; i++) {
                size_t before = dir.size;
                const char *p = home->parts[i];

                for (buffer_putc(&dir, '/'); *p && !strchr("*?[", *p); p++)
                        buffer_putc(&dir, *p == '\\' && p[1] ? *++p : *p);
                if (*p) {
                        buffer_truncate(&dir, before ?: 1);
                        break;
                }
        }
        return buffer_error(&dir) ?: add_watch(policy, count, buffer_string(&dir));
}

int policy_expand_watch(Policy *policy) {
        size_t count = 0;
        int r = 0;

        policy->settings.watch = NULL;
        for (char **dir = policy->watch; r >= 0 && dir && *dir; dir++) {
                if (!streq(*dir, "~"))
                        r = add_watch(policy, &count, *dir);
                for (size_t i = 0; r >= 0 && streq(*dir, "~") && i < policy->homes.count; i++)
                        r = add_home_watch(policy, &count, &policy->homes.items[i]);
        }
        return r;
}

static int add_home(Policy *policy, const char *dir) {
        _cleanup_free_ char *glob = NULL;
        Loading loading = {.arena = &policy->arena};
        Pattern home, *slot;
        int r;

        if (dir[0] != '/')
                return -EINVAL;
        if (policy_home_length(policy, dir) == strlen(dir))
                return 0;

        glob = glob_escape(dir);
        if (!glob)
                return -ENOMEM;
        if (endswith(glob, "/"))
                glob[strlen(glob) - 1] = 0;

        r = pattern_parse_path(&loading, &(Node){.file = dir, .text = glob}, &home);
        free(loading.error);
        if (r < 0)
                return r;

        slot = arena_push(&policy->arena, &policy->homes.items, &policy->homes.count, sizeof *slot);
        if (!slot)
                return -ENOMEM;

        *slot = home;
        return 0;
}

int policy_add_home(Policy *policy, const char *dir) {
        int r = add_home(policy, dir);

        return r < 0 ? r : policy_expand_watch(policy);
}

/* The kernel reports paths with links resolved, so that is how homes have to be known. */
int policy_add_user_homes(Policy *policy) {
        const struct passwd *user;
        int r = 0;

        setpwent();
        while (r != -ENOMEM && (user = getpwent())) {
                char home[PATH_MAX];

                if ((user->pw_uid == 0 || user->pw_uid >= UID_FIRST_PERSON) && user->pw_uid != UID_NOBODY &&
                    !endswith(user->pw_shell, "/nologin") && !endswith(user->pw_shell, "/false"))
                        r = add_home(policy, realpath(user->pw_dir, home) ?: user->pw_dir);
        }
        endpwent();
        return r == -ENOMEM ? r : policy_expand_watch(policy);
}
