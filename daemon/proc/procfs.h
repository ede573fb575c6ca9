/* Small readings of /proc. Any thread may call these. A process that is gone gives -ESRCH.
 *
 * A pid can pass to another process between two calls: a caller who cares has the process stopped, or compares
 * start times. */
#pragma once

#include <limits.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/clock.h"

typedef struct ProcStat {
        pid_t pid, parent, group;
        dev_t terminal;   /* the controlling one, or 0 */
        pid_t foreground; /* that terminal's foreground group, or -1 */
        bool ended;       /* every thread has exited, and only a zombie is left */
        bool fresh_fork;  /* it has not called execve() since it was forked */
        uint64_t start_time;
        uint64_t stack; /* an address that changes with each execve(), or 0 if we may not know */
} ProcStat;

/* Opens /proc/PID/NAME, close-on-exec. */
int procfs_open(pid_t pid, const char *name, int flags);
/* Appends its first `limit` bytes. "cmdline" and "environ" wait for a lock that the process can hold for ever. */
int procfs_read(pid_t pid, const char *name, size_t limit, Buffer *buffer);
/* A link such as "exe", "cwd" or "fd/2", without any " (deleted)". */
int procfs_link(pid_t pid, const char *name, char ret[static PATH_MAX]);

int procfs_stat(pid_t pid, ProcStat *ret);
/* The process that a thread belongs to, and its real user. Either may be NULL. */
int procfs_status(pid_t tid, pid_t *ret_pid, uid_t *ret_uid);
/* Its place in the hierarchy that systemd keeps, as in "/user.slice/user-1000.slice/session-2.scope". */
int procfs_cgroup(pid_t pid, char **ret);
/* A number that two live processes share if they are in the same mount namespace. */
int procfs_mount_namespace(pid_t pid, uint64_t *ret);
/* Whether it may see less than its user does. Landlock and seccomp need no_new_privs, and hiding a file needs a mount
 * namespace. True if that cannot be told. */
bool procfs_is_confined(pid_t pid);
/* Every process, the oldest first. */
int procfs_list(ProcStat **ret, size_t *ret_count);

/* The start time of a process that was forked at this CLOCK_MONOTONIC time. */
uint64_t procfs_start_time(usec_t monotonic);

/* The parsers behind the above. A process chooses its own name, and may choose its cgroup's. */
int procfs_parse_stat(const char *text, ProcStat *ret);
int procfs_parse_cgroup(const char *text, char **ret);
