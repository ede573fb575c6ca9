#include "undo/undo-apply.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <stdio.h>

#include "base/io.h"
#include "base/log.h"
#include "base/path.h"
#include "common/format.h"

#define CONFINED (RESOLVE_NO_SYMLINKS | RESOLVE_BENEATH | RESOLVE_NO_XDEV)

typedef int (*Action)(Store *store, int dir, const char *name, Step *step);

static int check_unchanged(int dir, const char *name, const Step *step) {
        struct stat st;

        return fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) == 0 && entry_is_current(&step->now, &st) ? 0 : -ESTALE;
}

static int remove_entry(Store *store, int dir, const char *name, Step *step) {
        if (!S_ISDIR(step->now.mode))
                return check_unchanged(dir, name, step) ?: unlinkat(dir, name, 0) < 0 ? negative_errno() : 0;
        if (unlinkat(dir, name, AT_REMOVEDIR) == 0)
                return 0;

        step->kind = STEP_NOTHING;
        return errno == ENOTEMPTY ? 0 : negative_errno();
}

static int make_temporary(int dir, const char *name, mode_t mode, const Buffer *bytes) {
        _cleanup_close_ int fd = -1;

        if (S_ISLNK(mode))
                return symlinkat(buffer_string(bytes), dir, name) < 0 ? negative_errno() : 0;

        fd = openat(dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd < 0)
                return negative_errno();
        return io_write(fd, bytes->data, bytes->size) ?: fchmod(fd, mode & ALLPERMS) < 0 ? negative_errno() : 0;
}

static int write_entry(Store *store, int dir, const char *name, Step *step) {
        _cleanup_(buffer_done) Buffer stored = {0};
        char temporary[NAME_MAX + 1];
        int r;

        /* It gets its own mode last, since that may not let us fill it. */
        if (S_ISDIR(step->wanted.mode))
                return mkdirat(dir, name, (step->wanted.mode & ALLPERMS) | S_IRWXU) < 0 ? negative_errno() : 0;

        snprintf(temporary, sizeof temporary, ".handoff-%016" PRIx64, map_seed());
        r = step->kind == STEP_MERGE ? 0 : pack_read(&store->pack, &step->wanted.id, &stored);
        r = r ?: make_temporary(dir, temporary, step->wanted.mode, step->kind == STEP_MERGE ? &step->merged : &stored);
        if (r >= 0 && step->now.mode)
                r = check_unchanged(dir, name, step);
        if (r >= 0 && renameat2(dir, temporary, dir, name, step->now.mode ? 0 : RENAME_NOREPLACE) < 0)
                r = negative_errno();
        if (r < 0)
                (void) unlinkat(dir, temporary, 0);
        return r;
}

static int set_mode(Store *store, int dir, const char *name, Step *step) {
        _cleanup_close_ int fd = io_open(dir, name, O_RDONLY | O_DIRECTORY, CONFINED);

        return fd < 0 ? fd : fchmod(fd, step->wanted.mode & ALLPERMS) < 0 ? negative_errno() : 0;
}

static const char *explain(int error) {
        if (error == -ELOOP || error == -ENOTDIR || error == -EEXIST)
                return "something else is in its way now";
        return error == -ESTALE   ? "it has just changed"
               : error == -ENOENT ? "its directory has gone"
                                  : strerror(-error);
}

static void take_step(UndoPlan *plan, int top, Step *step, Action action) {
        const char *path = step->change->path, *slash = strrchr(path, '/'), *why = undo_plan_only_copy(plan, step);
        char parent[PATH_MAX];
        _cleanup_close_ int dir = io_open(top, slash ? path_prefix(path, (size_t) (slash - path), parent) : ".",
                                          O_PATH | O_DIRECTORY, CONFINED);
        int r = dir < 0 || why ? dir : action(&plan->changes->store, dir, slash ? slash + 1 : path, step);

        if (r < 0 || why)
                undo_plan_leave(plan, step, r < 0 ? explain(r) : why);
}

static bool is_to_write(const Step *step) {
        return step && !step->taken && (step->kind == STEP_RESTORE || step->kind == STEP_MERGE);
}

/* A file that the run moved is back in its old place before its new one is written over. `chain` is scratch space. */
static void write_after_sources(UndoPlan *plan, int top, Step *step, Step **chain) {
        size_t count = 0;

        for (; is_to_write(step); step = undo_plan_source(plan, step)) {
                step->taken = true;
                chain[count++] = step;
        }
        while (count > 0)
                take_step(plan, top, chain[--count], write_entry);
}

/* The run may have removed the project itself. */
static int open_project(const RunChanges *changes) {
        char path[PATH_MAX];
        _cleanup_close_ int parent =
                io_open(AT_FDCWD, path_parent(changes->project, path), O_PATH | O_DIRECTORY, RESOLVE_NO_SYMLINKS);

        if (parent < 0)
                return parent;
        (void) mkdirat(parent, path_name(changes->project), changes->before.top.mode & ALLPERMS);
        return io_open(parent, path_name(changes->project), O_PATH | O_DIRECTORY, RESOLVE_NO_SYMLINKS);
}

int undo_apply(UndoPlan *plan) {
        _cleanup_close_ int top = open_project(plan->changes);
        size_t count = plan->changes->count;
        _cleanup_free_ Step **chain = calloc(count + 1, sizeof(Step *));
        Step *steps = plan->steps;

        if (!chain)
                return run_changes_fail(plan->changes, -ENOMEM);
        if (top < 0)
                return log_errno(top, "cannot open %s", FORMAT_PATH(plan->changes->project));

        /* Only what is in the way goes before the rest has come back. */
        for (size_t i = count; i-- > 0;)
                if (steps[i].kind == STEP_REMOVE && steps[i].change->swapped)
                        take_step(plan, top, &steps[i], remove_entry);
        for (size_t i = 0; i < count; i++)
                if (S_ISDIR(steps[i].wanted.mode))
                        write_after_sources(plan, top, &steps[i], chain);
        for (size_t i = 0; i < count; i++)
                if (steps[i].change->adrift)
                        write_after_sources(plan, top, &steps[i], chain);
        for (size_t i = 0; i < count; i++)
                write_after_sources(plan, top, &steps[i], chain);
        for (size_t i = count; i-- > 0;)
                if (steps[i].kind == STEP_REMOVE && !steps[i].change->swapped)
                        take_step(plan, top, &steps[i], remove_entry);
                else if (steps[i].kind == STEP_RESTORE && S_ISDIR(steps[i].wanted.mode))
                        take_step(plan, top, &steps[i], set_mode);
        return 0;
}
