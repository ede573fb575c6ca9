#include "sandbox/view.h"

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/strv.h"

void view_done(View *view) {
        for (size_t i = 0; i < view->count; i++) {
                free(view->mounts[i].path);
                free(view->mounts[i].real);
        }
        free(view->mounts);
        *view = (View){0};
}

static bool is_bound(Access access) {
        return access == ACCESS_NEEDED || access == ACCESS_WRITE || access == ACCESS_READ;
}

static void push(View *view, const char *path, const char *real, Access access) {
        Mount *mount = array_push(&view->mounts, &view->count, sizeof *mount);

        if (mount)
                *mount = (Mount){strdup(path), strdup(real), access};
        if (!mount || !mount->path || !mount->real)
                view->error = -ENOMEM;
}

void view_add(View *view, const char *path, Access access) {
        char real[PATH_MAX];

        if (!path || path[0] != '/')
                return;

        if (realpath(path, real))
                push(view, path, real, access);
        else if (access == ACCESS_EMPTY || access == ACCESS_SCRATCH)
                push(view, path, path, access);
}

/* An agent in an earlier run may have put a link there, to have this run show it something else. */
static bool may_be_planted(const View *view, const Mount *mount) {
        for (const Mount *other = view->mounts; other < view->mounts + view->count; other++) {
                const char *rest, *real_rest;

                if (other->access != ACCESS_WRITE)
                        continue;

                rest = path_below(mount->path, other->path) ?: path_below(mount->path, other->real);
                real_rest = path_below(mount->real, other->real);
                if (rest && *rest && !(real_rest && streq(rest, real_rest)))
                        return true;
        }
        return false;
}

/* Everything is mounted where it really is, and another name for it becomes a link. So a file has one path in
 * the sandbox, and hiding that path hides it. */
static void resolve(const View *view, View *resolved) {
        for (const Mount *mount = view->mounts; mount < view->mounts + view->count; mount++) {
                if (mount->access != ACCESS_HIDE && may_be_planted(view, mount))
                        continue;

                if (mount->access != ACCESS_LINK)
                        push(resolved, mount->real, mount->real, mount->access);
                if (mount->access != ACCESS_HIDE && !streq(mount->path, mount->real))
                        push(resolved, mount->path, mount->real, ACCESS_LINK);
        }
}

static int compare_mounts(const void *a, const void *b) {
        const Mount *x = a, *y = b;

        return strcmp(x->path, y->path) ?: (int) x->access - (int) y->access;
}

/* The nearest of the first `count` mounts that holds the path. */
static const Mount *enclosing(const View *view, size_t count, const char *path) {
        while (count-- > 0)
                if (path_below(path, view->mounts[count].path))
                        return &view->mounts[count];
        return NULL;
}

static bool is_wanted(const Mount *mount, const Mount *around) {
        bool in_sight = around && is_bound(around->access);

        if (around && around->access == ACCESS_LINK)
                return false;
        if (mount->access == ACCESS_WRITE || mount->access == ACCESS_READ)
                return true;
        if (mount->access == ACCESS_HIDE)
                return in_sight;
        return !in_sight && !(around && around->access == ACCESS_HIDE);
}

/* Sorts the mounts, parents first, and drops those that would change nothing. */
static void prune(View *view) {
        size_t kept = 0;

        if (view->count > 1)
                qsort(view->mounts, view->count, sizeof(Mount), compare_mounts);

        for (size_t i = 0; i < view->count; i++) {
                Mount mount = view->mounts[i];
                bool overruled = i + 1 < view->count && streq(mount.path, view->mounts[i + 1].path);

                if (!overruled && is_wanted(&mount, enclosing(view, kept, mount.path))) {
                        view->mounts[kept++] = mount;
                } else {
                        free(mount.path);
                        free(mount.real);
                }
        }
        view->count = kept;
}

static int add_option(char ***arguments, const char *option, const char *source, const char *path) {
        return strv_add(arguments, option) ?: (source ? strv_add(arguments, source) : 0) ?: strv_add(arguments, path);
}

static bool is_sealed_directory(const Mount *mount) {
        struct stat st;

        return mount->access == ACCESS_EMPTY ||
               (mount->access == ACCESS_HIDE && stat(mount->path, &st) == 0 && S_ISDIR(st.st_mode));
}

static int add_mount(char ***arguments, const Mount *mount) {
        if (mount->access == ACCESS_SCRATCH || is_sealed_directory(mount))
                return add_option(arguments, "--tmpfs", NULL, mount->path);
        if (mount->access == ACCESS_HIDE)
                return add_option(arguments, "--ro-bind", "/dev/null", mount->path);
        if (mount->access == ACCESS_LINK)
                return add_option(arguments, "--symlink", mount->real, mount->path);
        return add_option(arguments, mount->access == ACCESS_WRITE ? "--bind" : "--ro-bind", mount->path, mount->path);
}

int view_arguments(View *view, char ***arguments) {
        _cleanup_(view_done) View final = {0};
        int r = view->error;

        if (r < 0)
                return r;

        resolve(view, &final);
        r = final.error;
        if (r < 0)
                return r;

        prune(&final);
        for (size_t i = 0; r >= 0 && i < final.count; i++)
                r = add_mount(arguments, &final.mounts[i]);

        /* Only now, since mount points had to be made in them. */
        for (size_t i = 0; r >= 0 && i < final.count; i++)
                if (is_sealed_directory(&final.mounts[i]))
                        r = add_option(arguments, "--remount-ro", NULL, final.mounts[i].path);
        return r < 0 ? r : add_option(arguments, "--remount-ro", NULL, "/");
}
