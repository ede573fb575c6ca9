#include "route.h"

#include "base/path.h"
#include "base/strv.h"

/* As in the kernel. */
#define LINKS_MAX 40

void route_done(Route *route) {
        strv_free(TAKE_PTR(route->links));
        free(TAKE_PTR(route->last_link));
}

static int route_note(Route *route, const Mounts *mounts) {
        char path[PATH_MAX];

        mounts_canonicalize(mounts, path_prefix(route->end, PATH_MAX, path));
        if (!mounts_in_watch(mounts, path) || strv_contains(route->links, path))
                return 0;
        if (strv_length(route->links) >= LINKS_MAX) {
                route->unsure = true;
                return 0;
        }
        return strv_add(&route->links, path);
}

/* Replaces the link at the route's end by its target, in front of what is left to walk. */
static int route_expand(Route *route, const Mounts *mounts, char rest[static PATH_MAX]) {
        const Mount *mount = mounts_find(mounts, route->end);
        bool watched = mounts_backend(mounts, route->end) != BACKEND_NONE;
        char target[PATH_MAX];
        ssize_t n = readlink(route->end, target, sizeof target - 1);

        if (watched && !*rest && !route->last_link && !(route->last_link = strdup(route->end)))
                return -ENOMEM;
        if ((!watched && route->st.st_uid != 0) || !mount || streq(mount->type, "proc"))
                route->unsure = true;

        target[n < 0 ? 0 : n] = 0;
        if (n <= 0 || path_join(target, rest, target) < 0) {
                route->unsure = true;
                return 0;
        }

        if (route_note(route, mounts) < 0)
                return -ENOMEM;
        path_prefix(route->end, target[0] == '/' ? 1 : path_parent_length(route->end), route->end);
        path_prefix(target, PATH_MAX, rest);
        return 0;
}

static void take_component(char rest[static PATH_MAX], char ret[static PATH_MAX]) {
        const char *start = rest + strspn(rest, "/");
        size_t length = strcspn(start, "/");

        path_prefix(start, length, ret);
        path_prefix(start + length + strspn(start + length, "/"), PATH_MAX, rest);
}

int route_follow(const Mounts *mounts, const char *spelled, Route *ret) {
        char rest[PATH_MAX], name[PATH_MAX];
        unsigned links = 0;
        int r = 0;

        path_prefix("/", 1, ret->end);
        path_prefix(spelled, PATH_MAX, rest);
        ret->unsure = spelled[0] != '/' || strlen(spelled) >= PATH_MAX;

        while (*rest && r >= 0 && !ret->unsure) {
                take_component(rest, name);
                if (streq(name, "..")) {
                        r = route_note(ret, mounts);
                        path_parent(ret->end, ret->end);
                } else if (streq(name, ".") || !*name)
                        continue;
                else if (path_join(ret->end, name, ret->end) < 0)
                        ret->unsure = true;
                else if (lstat(ret->end, &ret->st) == 0 && S_ISLNK(ret->st.st_mode)) {
                        ret->unsure = ++links > LINKS_MAX;
                        r = route_expand(ret, mounts, rest);
                }
        }

        if (lstat(ret->end, &ret->st) < 0)
                ret->st.st_mode = 0;
        mounts_canonicalize(mounts, ret->end);
        return r;
}
