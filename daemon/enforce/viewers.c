#include "enforce/viewers.h"

#include <fcntl.h>
#include <sys/sysmacros.h>

#include "base/path.h"
#include "fs/route.h"
#include "ledger/viewers.h"
#include "policy/programs.h"
#include "proc/opener.h"
#include "proc/procfs.h"

/* Going by the policy's list, and not by a list of what runs files, keeps out every shell and interpreter. A checkout
 * tool is a loader as well. */
bool viewers_may_name(Viewers *viewers, const char *path) {
        return policy_is_viewer(viewers->policy->now, path) && !policy_is_checkout_tool(viewers->policy->now, path);
}

int viewers_hash(Viewers *viewers, Snapshot *program) {
        Author author;
        int r = snapshot_lease(program);

        if (r < 0)
                return r;
        if (program->busy)
                return -EBUSY;

        if (author_queue_find(viewers->authors, &program->file, &author))
                program->written = author.stamp.time;
        return snapshot_read(viewers->hasher, program, NULL, false);
}

/* The process may have started from another file, or in a mount namespace where the path leads elsewhere. */
static bool is_running(pid_t tid, const Snapshot *program) {
        _cleanup_close_ int fd = procfs_open(tid, "exe", O_PATH);
        struct statx running;

        return fd >= 0 && statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO, &running) == 0 &&
               running.stx_ino == program->st.st_ino &&
               makedev(running.stx_dev_major, running.stx_dev_minor) == program->st.st_dev;
}

/* An interpreter loads start-up files and modules, which may be held, so it is never a viewer as a whole. But it
 * follows links to those, and a backup follows none. */
static bool find_archiving_script(Viewers *viewers, const Process *opener, pid_t tid, char ret[static PATH_MAX]) {
        _cleanup_(route_done) Route route = {0};
        char *const *script = opener->argv;

        if (!script || !opener_follows_no_link(tid))
                return false;

        for (script++; *script && **script == '-';)
                script++;
        if (!*script)
                return false;

        if (**script == '/')
                path_prefix(*script, PATH_MAX, ret);
        else if (procfs_link(tid, "cwd", ret) < 0 || path_join(ret, *script, ret) < 0)
                return false;

        if (route_follow(viewers->volumes, ret, &route) < 0 || route.lost)
                return false;
        path_prefix(route.end, PATH_MAX, ret);
        return true;
}

static Fact is_named(Viewers *viewers, uid_t uid, pid_t tid, const char *path, bool is_script) {
        _cleanup_(snapshot_done) Snapshot program = SNAPSHOT_NONE;
        int r;

        if (!ledger_has_viewer(viewers->ledger, uid, path, NULL) ||
            snapshot_take(viewers->volumes, path, -1, &program) < 0 || program.version.type != FILE_REGULAR ||
            (!is_script && !is_running(tid, &program)))
                return FACT_NO;

        r = viewers_hash(viewers, &program);
        if (r == -EAGAIN)
                return FACT_UNKNOWN;
        return r >= 0 && ledger_has_viewer(viewers->ledger, uid, path, &program.version.digest) ? FACT_YES : FACT_NO;
}

Fact viewers_recognise(Viewers *viewers, const Process *opener, pid_t tid, const Family *family) {
        const Policy *policy = viewers->policy->now;
        bool is_script, admin_only = policy_settings(policy)->admin_only;
        char path[PATH_MAX];
        Fact named;

        /* A run could make the program do anything, with a preloaded library or a debugger. */
        if (opener->run || procfs_link(tid, "exe", path) < 0)
                return FACT_NO;

        is_script = policy_is_interpreter(policy, path);
        if ((is_script && !find_archiving_script(viewers, opener, tid, path)) || !viewers_may_name(viewers, path) ||
            !family_has_viewer(family, path))
                return FACT_NO;

        named = is_named(viewers, admin_only ? 0 : opener->uid, tid, path, is_script);
        if (named == FACT_NO)
                notices_suggest_viewer(viewers->notices, tid, path, admin_only);
        return named;
}
