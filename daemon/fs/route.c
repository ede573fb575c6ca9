#include "fs/route.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "base/strv.h"
#include "fs/mounts.h"
#include "policy/match.h"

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
static int route_expand(Route *route, const Mounts *mounts, int link, char rest[static PATH_MAX]) {
        const Mount *mount = mounts_find(mounts, route->end);
        bool watched = mounts_backend(mounts, route->end) != BACKEND_NONE;
        char target[PATH_MAX];
        ssize_t n = readlinkat(link, "", target, sizeof target - 1);

        if (watched && !*rest && !route->last_link && !(route->last_link = strdup(route->end)))
                return -ENOMEM;
        if ((!watched && route->st.st_uid != 0) || !mount || streq(mount->type, "proc"))
                route->unsure = true;

        target[n < 0 ? 0 : n] = 0;
        if (n <= 0 || path_join(target, rest, target) < 0) {
                route->lost = true;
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

/* Returns the descriptor of the route's end, which `st` is then about. */
static int route_look(Route *route, Volumes *volumes) {
        int fd = volumes_open(volumes, route->end, O_PATH | O_NOFOLLOW);

        if (fd < 0 || fstat(fd, &route->st) < 0)
                route->st.st_mode = 0;
        route->lost |= fd == -EHOSTDOWN;
        return fd;
}

int route_follow(Volumes *volumes, const char *spelled, Route *ret) {
        const Mounts *mounts = volumes_mounts(volumes);
        _cleanup_close_ int fd = -1;
        char rest[PATH_MAX], name[PATH_MAX];
        unsigned links = 0;
        int r = 0;

        path_prefix("/", 1, ret->end);
        path_prefix(spelled, PATH_MAX, rest);
        ret->lost = spelled[0] != '/' || strlen(spelled) >= PATH_MAX;

        for (; *rest && r >= 0 && !ret->lost && (ret->stubborn || !ret->unsure); closep(&fd)) {
                take_component(rest, name);
                if (streq(name, "..")) {
                        r = route_note(ret, mounts);
                        path_parent(ret->end, ret->end);
                } else if (streq(name, ".") || !*name)
                        continue;
                else if (path_join(ret->end, name, ret->end) < 0)
                        ret->lost = true;
                else if ((fd = route_look(ret, volumes)) >= 0 && S_ISLNK(ret->st.st_mode)) {
                        ret->lost = ++links > LINKS_MAX;
                        r = route_expand(ret, mounts, fd, rest);
                }
        }

        fd = route_look(ret, volumes);
        ret->unsure |= ret->lost;
        mounts_canonicalize(mounts, ret->end);
        return r;
}

int route_open(const char *path, bool follow, char ret_real[static PATH_MAX], void *volumes) {
        _cleanup_(route_done) Route route = {.stubborn = true};
        int flags = O_PATH | (follow ? 0 : O_NOFOLLOW), r;
        char dir[PATH_MAX];

        /* Most paths have no link in them, and name their mount as they stand. */
        path_prefix(path, PATH_MAX, ret_real);
        r = path_is_tidy(path) ? volumes_open(volumes, path, flags) : -ELOOP;
        if (r != -ELOOP)
                return r;

        r = route_follow(volumes, follow ? path : path_parent(path, dir), &route);
        if (r >= 0)
                r = route.lost ? -ELOOP : path_join(route.end, follow ? "" : path_name(path), ret_real);
        return r < 0 ? r : volumes_open(volumes, ret_real, flags);
}

mode_t route_probe(const char *path, void *volumes) {
        char real[PATH_MAX];
        _cleanup_close_ int fd = route_open(path, false, real, volumes), target = -1;
        struct stat st;

        if (fd < 0 || fstat(fd, &st) < 0)
                return 0;
        if (S_ISLNK(st.st_mode))
                target = route_open(path, true, real, volumes);
        return target >= 0 && fstat(target, &st) < 0 ? S_IFLNK : st.st_mode & MATCH_PROBE_BITS;
}
