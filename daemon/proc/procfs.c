#include "proc/procfs.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/io.h"

#define PROC_PATH_MAX 96
#define PF_FORKNOEXEC 0x40

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum {
        STAT_PARENT = 4,
        STAT_GROUP = 5,
        STAT_TERMINAL = 7,
        STAT_FOREGROUND = 8,
        STAT_FLAGS = 9,
        STAT_THREADS = 20,
        STAT_START_TIME = 22,
        STAT_STACK = 28,
};

static const char *proc_path(pid_t pid, const char *name, char path[static PROC_PATH_MAX]) {
        snprintf(path, PROC_PATH_MAX, "/proc/%d/%s", pid, name);
        return path;
}

static int proc_error(void) {
        return errno == ENOENT ? -ESRCH : negative_errno();
}

int procfs_open(pid_t pid, const char *name, int flags) {
        char path[PROC_PATH_MAX];
        int fd = open(proc_path(pid, name, path), flags | O_CLOEXEC | O_NOCTTY);

        return fd < 0 ? proc_error() : fd;
}

int procfs_read(pid_t pid, const char *name, size_t limit, Buffer *buffer) {
        _cleanup_close_ int fd = procfs_open(pid, name, O_RDONLY);
        size_t end = buffer->size + limit;
        int r = fd < 0 ? fd : io_read(fd, limit, buffer);

        buffer_truncate(buffer, end);
        return r == -EFBIG ? 0 : r;
}

int procfs_link(pid_t pid, const char *name, char ret[static PATH_MAX]) {
        static const char deleted[] = " (deleted)";
        char path[PROC_PATH_MAX];
        ssize_t n = readlink(proc_path(pid, name, path), ret, PATH_MAX);

        if (n < 0)
                return proc_error();
        if (n == PATH_MAX)
                return -ENAMETOOLONG;

        ret[n] = 0;
        if (endswith(ret, deleted))
                ret[(size_t) n - strlen(deleted)] = 0;
        return 0;
}

int procfs_parse_stat(const char *text, ProcStat *ret) {
        /* The name can hold spaces and parentheses, but nothing after it can. */
        const char *name_end = strrchr(text, ')'), *p;
        long long field[STAT_STACK + 1];

        if (!name_end || name_end[1] != ' ' || !name_end[2])
                return -EBADMSG;

        p = name_end + 3;
        for (size_t i = STAT_PARENT; i < ELEMENTSOF(field); i++) {
                char *end;

                field[i] = strtoll(p, &end, 10);
                if (end == p)
                        return -EBADMSG;
                p = end;
        }

        *ret = (ProcStat){
                .pid = (pid_t) strtol(text, NULL, 10),
                .parent = (pid_t) field[STAT_PARENT],
                .group = (pid_t) field[STAT_GROUP],
                .terminal = (uint32_t) field[STAT_TERMINAL],
                .foreground = (pid_t) field[STAT_FOREGROUND],
                /* The first thread shows as a zombie while the others go on. */
                .ended = strchr("ZX", name_end[2]) && field[STAT_THREADS] <= 1,
                .fresh_fork = field[STAT_FLAGS] & PF_FORKNOEXEC,
                .start_time = (uint64_t) field[STAT_START_TIME],
                .stack = (uint64_t) field[STAT_STACK],
        };
        return 0;
}

int procfs_stat(pid_t pid, ProcStat *ret) {
        _cleanup_(buffer_done) Buffer text = {0};
        int r = procfs_read(pid, "stat", 2048, &text);

        return r < 0 ? r : procfs_parse_stat(buffer_string(&text), ret);
}

int procfs_status(pid_t tid, pid_t *ret_pid, uid_t *ret_uid) {
        _cleanup_(buffer_done) Buffer text = {0};
        const char *pid, *uid;
        int r = procfs_read(tid, "status", 1024, &text);

        if (r < 0)
                return r;

        /* The kernel escapes a newline in the name, so that cannot forge a line. */
        pid = strstr(buffer_string(&text), "\nTgid:");
        uid = strstr(buffer_string(&text), "\nUid:");
        if (!pid || !uid)
                return -EBADMSG;

        if (ret_pid)
                *ret_pid = (pid_t) strtol(pid + strlen("\nTgid:"), NULL, 10);
        if (ret_uid)
                *ret_uid = (uid_t) strtoul(uid + strlen("\nUid:"), NULL, 10);
        return 0;
}

int procfs_parse_cgroup(const char *text, char **ret) {
        const char *path = NULL;

        /* Where there are both, the old named hierarchy comes first, and is the one that systemd always fills. */
        for (const char *line = text; *line && !path; line += strspn(line, "\n")) {
                const char *controllers = line + strspn(line, "0123456789");

                path = startswith(controllers, ":name=systemd:") ?: startswith(line, "0::");
                line += strcspn(line, "\n");
        }
        if (!path)
                return -ENODATA;

        *ret = strndup(path, strcspn(path, "\n"));
        return *ret ? 0 : -ENOMEM;
}

int procfs_cgroup(pid_t pid, char **ret) {
        _cleanup_(buffer_done) Buffer text = {0};
        int r = procfs_read(pid, "cgroup", (size_t) 16 * PATH_MAX, &text);

        return r < 0 ? r : procfs_parse_cgroup(buffer_string(&text), ret);
}

int procfs_mount_namespace(pid_t pid, uint64_t *ret) {
        char path[PROC_PATH_MAX];
        struct stat st;

        if (stat(proc_path(pid, "ns/mnt", path), &st) < 0)
                return proc_error();

        *ret = st.st_ino;
        return 0;
}

bool procfs_is_confined(pid_t pid) {
        _cleanup_(buffer_done) Buffer text = {0};
        uint64_t its = 0, ours = 0, inits = 0;

        if (procfs_read(pid, "status", 64 << 10, &text) < 0 || !strstr(buffer_string(&text), "\nNoNewPrivs:\t0") ||
            procfs_mount_namespace(pid, &its) < 0)
                return true;

        (void) procfs_mount_namespace(getpid(), &ours);
        (void) procfs_mount_namespace(1, &inits);
        return its != ours && its != inits;
}

static int compare_age(const void *first, const void *second) {
        const ProcStat *a = first, *b = second;

        if (a->start_time != b->start_time)
                return a->start_time < b->start_time ? -1 : 1;
        return a->pid - b->pid;
}

int procfs_list(ProcStat **ret, size_t *ret_count) {
        _cleanup_(closedirp) DIR *dir = opendir("/proc");
        _cleanup_free_ ProcStat *list = NULL;
        size_t count = 0;

        if (!dir)
                return negative_errno();

        for (const struct dirent *entry; (entry = readdir(dir));) {
                pid_t pid = (pid_t) strtol(entry->d_name, NULL, 10);
                ProcStat stat, *slot;

                if (pid <= 0 || procfs_stat(pid, &stat) < 0)
                        continue;

                slot = array_push(&list, &count, sizeof *list);
                if (!slot)
                        return -ENOMEM;
                *slot = stat;
        }

        if (list)
                qsort(list, count, sizeof *list, compare_age);
        *ret = TAKE_PTR(list);
        *ret_count = count;
        return 0;
}

uint64_t procfs_start_time(usec_t monotonic) {
        /* Start times count the time spent in suspend. Read in this order, the result is never too early. */
        usec_t now = clock_monotonic(), since_boot;
        struct timespec boot;

        clock_gettime(CLOCK_BOOTTIME, &boot);
        since_boot = monotonic + (clock_from_timespec(&boot) - now) + 2;
        return since_boot > 0 ? (uint64_t) (since_boot / (USEC_PER_SEC / sysconf(_SC_CLK_TCK))) : 0;
}
