#include "watch/coverage.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/statfs.h>

#include "base/cleanup.h"
#include "base/digest.h"
#include "base/strv.h"
#include "policy/match.h"
#include "policy/policy.h"
#include "track/backlog.h"

/* The start of XFS_IOC_FSGEOMETRY_V1's structure. */
typedef struct XfsGeometry {
        uint8_t before[64], uuid[16], after[32];
} XfsGeometry;

static bool type_is(const Mount *mount, const char *const *types) {
        STRV_FOREACH(type, types)
                if (streq(mount->type, *type) || (endswith(*type, ".") && startswith(mount->type, *type)))
                        return true;
        return false;
}

/* Not overlays, since marking one and its backing filesystem can deadlock, and nothing that a server or a user's
 * process stands behind, since the gate would wait for it. */
static bool takes_marks(const Mount *mount) {
        static const char *const types[] = {"ext4", "ext3", "ext2", "xfs", "btrfs", "tmpfs", "f2fs", "zfs", NULL};

        return type_is(mount, types);
}

/* Containers, application images and the like, which are mounted in homes but are nobody's project. */
static bool is_passing(const Mount *mount) {
        static const char *const types[] = {"overlay",  "fuse.",  "fuse", "autofs", "proc",    "sysfs",
                                            "devtmpfs", "devpts", "nsfs", "mqueue", "cgroup2", NULL};

        return mount->read_only || type_is(mount, types);
}

static int mount_identify(Mount *mount, int fd) {
        XfsGeometry xfs;
        struct statfs fs;
        Digest digest;

        if (fstatfs(fd, &fs) < 0)
                return negative_errno();
        memcpy(&mount->fsid, &fs.f_fsid, sizeof mount->fsid);

        /* The fsid of XFS is its device number, which can change from one boot to the next. */
        if (streq(mount->type, "xfs") && ioctl(fd, _IOR('X', 100, XfsGeometry), &xfs) == 0)
                digest = digest_of(xfs.uuid, sizeof xfs.uuid);
        else
                digest = digest_of(&mount->fsid, sizeof mount->fsid);
        mount->filesystem = ((uint32_t) digest_short(&digest) & ~VOLATILE_BIT) | streq(mount->type, "tmpfs");
        return 0;
}

/* A subvolume takes no mark that reports handles, but the top level does, and the mark outlasts the mount. */
static int open_btrfs_top(const Mount *mount) {
        _cleanup_close_ int context = fsopen("btrfs", FSOPEN_CLOEXEC), top = -1;
        int fd;

        if (context < 0 || fsconfig(context, FSCONFIG_SET_STRING, "source", mount->source, 0) < 0 ||
            fsconfig(context, FSCONFIG_SET_STRING, "subvolid", "5", 0) < 0 ||
            (mount->read_only && fsconfig(context, FSCONFIG_SET_FLAG, "ro", NULL, 0) < 0) ||
            fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0 ||
            (top = fsmount(context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY)) < 0 ||
            (fd = openat(top, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
                return negative_errno();
        return fd;
}

/* Marks it for a notification group, and returns the descriptor that took the mark. */
static int mount_mark_group(const Mount *mount, int (*mark)(int group, int fd), int group) {
        _cleanup_close_ int fd = open(mount->point, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        struct statx st;
        int r;

        if (fd < 0 || statx(fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &st) < 0)
                return negative_errno();
        /* It was unmounted since we read the table, and this is what lay under it. */
        if (st.stx_mnt_id != mount->id)
                return -ESTALE;

        r = mark(group, fd);
        if (r == -EXDEV && streq(mount->type, "btrfs")) {
                closep(&fd);
                fd = open_btrfs_top(mount);
                r = fd < 0 ? fd : mark(group, fd);
        }
        return r < 0 ? r : take_fd(&fd);
}

static int mount_mark(Coverage *coverage, Mount *mount) {
        _cleanup_close_ int fd = mount_mark_group(mount, feed_mark, coverage->feed->group);
        int r = fd < 0 ? fd : mount_identify(mount, fd);

        return r < 0 ? r : gate_mark(coverage->gate, fd);
}

/* Not a failure of fanotify: the root filesystem when it was not asked for, a mount that has gone, or one of a file. */
static bool is_left_alone(const Mount *mount) {
        return mount->error == -EBUSY || mount->error == -ESTALE || mount->error == -ENOTDIR;
}

/* An encrypted or layered home is somebody's, whatever its type. */
static bool wants_inotify(Coverage *coverage, const Mount *mount) {
        bool is_home =
                !mount->read_only && policy_home_length(coverage->policy->now, mount->point) == strlen(mount->point);

        return !mount->closed &&
               (mount->holds_watch || !is_passing(mount) || (is_home && !streq(mount->type, "autofs")));
}

static void mount_cover(Coverage *coverage, Mount *mount, bool may_mark) {
        if (!coverage->gate)
                mount->error = -EPERM;
        else if (!takes_marks(mount))
                mount->error = -EOPNOTSUPP;
        else
                mount->error = may_mark ? mount_mark(coverage, mount) : -EBUSY;

        if (mount->error == 0)
                mount->backend = BACKEND_FANOTIFY;
        else if (!is_left_alone(mount) && !coverage->fanotify_only && wants_inotify(coverage, mount))
                mount->backend = BACKEND_INOTIFY;
}

/* A mark is on the filesystem, so it covers every mount of it. */
static void share_marks(Mounts *mounts) {
        for (size_t i = 0; i < mounts->count; i++)
                for (size_t j = 0; j < mounts->count && mounts->items[i].backend == BACKEND_FANOTIFY; j++) {
                        Mount *marked = &mounts->items[i], *other = &mounts->items[j];

                        if (other->device == marked->device) {
                                other->backend = BACKEND_FANOTIFY;
                                other->error = 0;
                                other->filesystem = marked->filesystem;
                                other->fsid = marked->fsid;
                        }
                }
}

static bool was_marked(const Mounts *old, dev_t device) {
        for (size_t i = 0; old && i < old->count; i++)
                if (old->items[i].device == device && old->items[i].backend == BACKEND_FANOTIFY)
                        return true;
        return false;
}

static void cover_all(Coverage *coverage, Mounts *mounts, const Mounts *old, bool first) {
        const Mount *root = mounts_find(mounts, "/");

        for (size_t i = 0; i < mounts->count; i++) {
                Mount *mount = &mounts->items[i];
                bool is_root = root && mount->device == root->device;
                bool asked = first && mount->holds_watch;

                if (mount->holds_watch || mount->below_watch)
                        mount_cover(coverage, mount, !is_root || asked || was_marked(old, mount->device));
        }
        share_marks(mounts);
}

static void start_on(Coverage *coverage, const Mount *mount, const char *dir) {
        if (mount->backend == BACKEND_INOTIFY) {
                int r = inotify_watcher_start(coverage->inotify);

                if (r < 0)
                        audit_trouble(coverage->audit, dir, r, "inotify cannot be used");
        }
        if (mount->backend != BACKEND_NONE)
                rechecks_scan_tree(coverage->rechecks, dir);
        if (mount->backend != BACKEND_FANOTIFY && coverage->gate && takes_marks(mount) && !is_left_alone(mount))
                audit_trouble(coverage->audit, dir, mount->error, "fanotify cannot watch it, so nothing there is held");
}

static bool is_known(const Mounts *old, const Mount *mount, const char *dir) {
        const Mount *before = old && mounts_in_watch(old, dir) ? mounts_find(old, dir) : NULL;

        return before && before->id == mount->id && before->device == mount->device &&
               before->backend == mount->backend && before->filesystem == mount->filesystem;
}

static bool start_on_new(Coverage *coverage, const Mounts *mounts, const Mounts *old) {
        bool any = false;

        STRV_FOREACH(dir, mounts->watch) {
                const Mount *mount = mounts_find(mounts, *dir);

                if (mount && mount->holds_watch && !is_known(old, mount, *dir)) {
                        start_on(coverage, mount, *dir);
                        any = true;
                }
        }
        for (size_t i = 0; i < mounts->count; i++) {
                const Mount *mount = &mounts->items[i];

                if (mount->below_watch && !strv_contains(mounts->watch, mount->point) &&
                    !is_known(old, mount, mount->point)) {
                        start_on(coverage, mount, mount->point);
                        any = any || mount->shared;
                }
        }
        return any;
}

void coverage_publish(Coverage *coverage) {
        directories_forget(coverage->directories);
        if (coverage->gate)
                gate_publish(coverage->gate, coverage->policy->now, volumes_mounts(coverage->volumes));
}

int coverage_refresh(Coverage *coverage, bool first) {
        _cleanup_(mounts_freep) Mounts *mounts = NULL, *old = NULL;
        int r = mounts_read(coverage->watch ?: policy_settings(coverage->policy->now)->watch, &mounts);

        first |= coverage->owes_first;
        coverage->error = r;
        coverage->owes_first = first && r < 0;
        if (r < 0)
                return r;

        cover_all(coverage, mounts, volumes_mounts(coverage->volumes), first);
        old = volumes_swap(coverage->volumes, TAKE_PTR(mounts));
        coverage_publish(coverage);

        /* Directories that went quiet as unwatched may now have a watched path. */
        if (start_on_new(coverage, volumes_mounts(coverage->volumes), old))
                gate_wake_all(coverage->gate);
        return 0;
}

void coverage_mark_backlog(Coverage *coverage, int group) {
        const Mounts *mounts = volumes_mounts(coverage->volumes);

        for (size_t i = 0; i < mounts->count; i++) {
                const Mount *mount = &mounts->items[i];

                if (mount->backend == BACKEND_FANOTIFY && (mount->holds_watch || mount->below_watch))
                        closep(&(int){mount_mark_group(mount, backlog_mark, group)});
        }
}

const char *coverage_note(const Mount *mount) {
        if (mount->backend == BACKEND_FANOTIFY)
                return "every write has an author, and what would run unreviewed is held";
        if (mount->backend == BACKEND_INOTIFY)
                return "what would run is flagged only: nothing is blocked, and no writer is named";
        if (mount->closed)
                return "not watched: it lets in only the user who mounted it; mount it with allow_root";
        if (mount->error == -EBUSY)
                return "not watched: it is part of the root filesystem, which was not asked for at the start";
        return "not watched: fanotify cannot cover this filesystem";
}
