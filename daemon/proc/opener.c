#include "proc/opener.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/path.h"
#include "proc/procfs.h"

typedef struct Call {
        long number;
        uint64_t arguments[3];
} Call;

/* -EAGAIN while the thread runs. */
static int call_read(pid_t tid, Call *ret) {
        _cleanup_close_ int fd = procfs_open(tid, "syscall", O_RDONLY);
        char text[256], *p;
        ssize_t n = fd < 0 ? -1 : read(fd, text, sizeof text - 1);

        if (n <= 0)
                return -ESRCH;
        text[n] = 0;

        ret->number = strtol(text, &p, 10);
        if (p == text)
                return -EAGAIN;
        for (size_t i = 0; i < ELEMENTSOF(ret->arguments); i++)
                ret->arguments[i] = strtoull(p, &p, 16);
        return 0;
}

static Access access_of(uint64_t flags) {
        if ((flags & O_ACCMODE) == O_WRONLY)
                return ACCESS_WRITE;
        return (flags & O_ACCMODE) == O_RDONLY && !(flags & O_TRUNC) ? ACCESS_READ : ACCESS_UPDATE;
}

/* Only registers count. The flags of openat2() and io_uring lie in memory that the process can change. */
static Access call_access(const Call *call) {
        switch (call->number) {
        case SYS_openat:
                return access_of(call->arguments[2]);
#ifdef SYS_open
        case SYS_open:
                return access_of(call->arguments[1]);
        case SYS_creat:
                return ACCESS_WRITE;
#endif
        case SYS_execve:
        case SYS_execveat:
                return ACCESS_EXECUTE;
        default:
                return ACCESS_OTHER;
        }
}

Access opener_access(pid_t tid) {
        Call call;
        int r = call_read(tid, &call);

        return r == -EAGAIN ? ACCESS_UNKNOWN : r < 0 ? ACCESS_OTHER : call_access(&call);
}

bool opener_follows_no_link(pid_t tid) {
        Call call;

        return call_read(tid, &call) == 0 && call.number == SYS_openat && (call.arguments[2] & O_NOFOLLOW);
}

bool opener_may_be_opening(pid_t tid) {
        Call call;
        int r = call_read(tid, &call);

        return r == -EAGAIN || (r == 0 && (call_access(&call) != ACCESS_OTHER || call.number == SYS_openat2));
}

static int read_string(pid_t tid, uint64_t address, char ret[static PATH_MAX]) {
        /* In two pieces, since the second page may not be mapped. */
        size_t first = PATH_MAX - address % PATH_MAX;
        struct iovec local = {ret, PATH_MAX};
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is the other process's. */
        struct iovec remote[] = {{(void *) address, first}, {(void *) (address + first), PATH_MAX - first}};
        ssize_t n = process_vm_readv(tid, &local, 1, remote, ELEMENTSOF(remote), 0);

        return n > 0 && memchr(ret, 0, (size_t) n) ? 0 : -EFAULT;
}

static int join_tidily(char dir[static PATH_MAX], char *relative) {
        char *state;

        for (char *part = strtok_r(relative, "/", &state); part; part = strtok_r(NULL, "/", &state))
                if (streq(part, ".."))
                        path_parent(dir, dir);
                else if (!streq(part, ".") && path_join(dir, part, dir) < 0)
                        return -ENAMETOOLONG;
        return 0;
}

int opener_asked_path(pid_t tid, char ret[static PATH_MAX]) {
        char asked[PATH_MAX], start[32] = "cwd";
        bool at;
        Call call;
        int r = call_read(tid, &call);

        if (r < 0)
                return r;

        at = call.number == SYS_openat || call.number == SYS_openat2 || call.number == SYS_execveat;
        if (!at && call_access(&call) == ACCESS_OTHER)
                return -EOPNOTSUPP;
        if (at && (int) call.arguments[0] != AT_FDCWD)
                snprintf(start, sizeof start, "fd/%d", (int) call.arguments[0]);

        r = read_string(tid, call.arguments[at], asked);
        if (r < 0)
                return r;

        if (asked[0] == '/')
                path_prefix("/", 1, ret);
        else if (procfs_link(tid, start, ret) < 0 || ret[0] != '/')
                return -ESRCH;
        return join_tidily(ret, asked);
}

int opener_command_name(pid_t tid, char ret[static PATH_MAX]) {
        uint64_t first = 0;
        struct iovec local = {&first, sizeof(char *)}, remote = local;
        Call call;
        int r = call_read(tid, &call);

        if (r < 0 || call_access(&call) != ACCESS_EXECUTE)
                return r ?: -ENOEXEC;

        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is the other process's. */
        remote.iov_base = (void *) call.arguments[call.number == SYS_execveat ? 2 : 1];
        return process_vm_readv(tid, &local, 1, &remote, 1, 0) < 0 ? -EFAULT : read_string(tid, first, ret);
}

int opener_trusted_exe(Volumes *volumes, pid_t tid, char ret[static PATH_MAX]) {
        _cleanup_close_ int fd = procfs_open(tid, "exe", O_PATH);
        struct statx running;
        struct stat named;
        int r = fd < 0 ? fd : procfs_link(tid, "exe", ret);

        if (r < 0)
                return r;
        if (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_BASIC_STATS, &running) < 0 ||
            running.stx_uid != 0 || (running.stx_mode & (S_IWGRP | S_IWOTH)))
                return -EPERM;

        /* In a mount namespace of its own, a process can show root's shell under the name of root's cat. */
        if (volumes_stat(volumes, ret, &named, NULL) < 0 || named.st_ino != running.stx_ino ||
            named.st_dev != makedev(running.stx_dev_major, running.stx_dev_minor))
                return -EPERM;
        return 0;
}

static uint64_t status_mask(const char *status, const char *field) {
        const char *line = strstr(status, field);

        return line ? strtoull(line + strlen(field), NULL, 16) : 0;
}

bool opener_gave_up(pid_t tid) {
        const uint64_t ending = 1u << (SIGINT - 1) | 1u << (SIGQUIT - 1) | 1u << (SIGHUP - 1) | 1u << (SIGTERM - 1) |
                                1u << (SIGTSTP - 1);
        _cleanup_(buffer_done) Buffer status = {0};
        const char *text;

        if (procfs_read(tid, "status", 8192, &status) < 0)
                return true;

        text = buffer_string(&status);
        return strstr(text, "\nState:\tZ") ||
               ((status_mask(text, "\nSigPnd:") | status_mask(text, "\nShdPnd:")) & ending) != 0;
}
