#include "parser/confine.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <grp.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/capability.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/cleanup.h"
#include <poll.h>
#include <pwd.h>

#define NOBODY 65534
#define LIFELINE_FD 1

DEFINE_CLEANUP(scmp_filter_ctx, seccomp_release)

/* A sanitizer's run-time needs terabytes of address space, system calls of its own, and stderr for its report. */
static bool is_sanitized(void) {
        return dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path");
}

static int keep_descriptors(int socket, int lifeline) {
        if (dup2(socket, CONFINE_SOCKET_FD) < 0 || dup2(lifeline, LIFELINE_FD) < 0 ||
            close_range(is_sanitized() ? STDERR_FILENO + 1 : STDERR_FILENO, ~0U, 0) < 0)
                return negative_errno();
        return 0;
}

/* Where the ids are not ours to change (a daemon that is not root, a user namespace that has no nobody), the
 * filter alone keeps the worker from using them. */
static int check_id_change(int result) {
        return result < 0 && errno != EPERM && errno != EINVAL ? negative_errno() : 0;
}

int confine_capabilities(const char *text) {
        cap_t kept = cap_from_text(text);
        int r = !kept || cap_set_proc(kept) < 0 ? negative_errno() : 0;

        cap_free(kept);
        return r;
}

/* `user` names the groups to keep, and may be NULL. */
static int drop_privileges(uid_t uid, gid_t gid, const char *user) {
        int r = check_id_change(user ? initgroups(user, gid) : setgroups(0, NULL));

        r = r ?: check_id_change(setresgid(gid, gid, gid));
        r = r ?: check_id_change(setresuid(uid, uid, uid));
        r = r ?: confine_capabilities("=");
        if (r == 0 && (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || prctl(PR_SET_DUMPABLE, 0) < 0))
                r = negative_errno();
        return r;
}

static int lower_limit(unsigned resource, rlim_t most) {
        struct rlimit limit;

        if (getrlimit(resource, &limit) < 0)
                return negative_errno();
        limit.rlim_cur = limit.rlim_max = limit.rlim_cur < most ? limit.rlim_cur : most;
        return setrlimit(resource, &limit) < 0 ? negative_errno() : 0;
}

static int set_limits(void) {
        int r = lower_limit(RLIMIT_CORE, 0) ?: lower_limit(RLIMIT_NOFILE, 16);

        if (r < 0 || is_sanitized())
                return r;
        return lower_limit(RLIMIT_FSIZE, 0) ?: lower_limit(RLIMIT_NPROC, 0) ?: lower_limit(RLIMIT_AS, CONFINE_MEMORY_MAX);
}

/* The daemon thus needs neither the worker's pid nor the right to signal it, and its own death, however sudden,
 * is the worker's. The filter forbids the calls that would undo this. */
static int arm_lifeline(int fd) {
        if (fcntl(fd, F_SETOWN, getpid()) < 0 || fcntl(fd, F_SETSIG, SIGKILL) < 0 || fcntl(fd, F_SETFL, O_ASYNC) < 0)
                return negative_errno();
        return 0;
}

int confine_identity(int socket, int lifeline) {
        return keep_descriptors(socket, lifeline) ?: drop_privileges(NOBODY, NOBODY, NULL) ?: set_limits() ?: arm_lifeline(LIFELINE_FD);
}

int confine_to_user(int socket, uid_t uid) {
        const struct passwd *user = getpwuid(uid);
        int r = drop_privileges(uid, user ? user->pw_gid : NOBODY, user ? user->pw_name : NULL) ?: arm_lifeline(socket);

        /* No filter follows that would make up for a failed change of ids. The other end may have gone already. */
        if (r >= 0 && (geteuid() != uid || poll(&(struct pollfd){socket, POLLIN}, 1, 0) != 0))
                r = -EPERM;
        return r;
}

static int allow(scmp_filter_ctx filter, const int *calls, size_t n_calls, const struct scmp_arg_cmp *condition) {
        int r = 0;

        for (size_t i = 0; r == 0 && i < n_calls; i++)
                r = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, calls[i], condition ? 1 : 0, condition);
        return r;
}

static int allow_inspection(scmp_filter_ctx filter) {
        /* qsort() asks how much memory there is. */
        static const int always[] = {
                SCMP_SYS(brk),           SCMP_SYS(munmap),          SCMP_SYS(mremap),  SCMP_SYS(getrandom),
                SCMP_SYS(clock_gettime), SCMP_SYS(restart_syscall), SCMP_SYS(sysinfo), SCMP_SYS(exit_group),
        };
        static const int on_socket[] = {SCMP_SYS(read), SCMP_SYS(write)};
        static const int on_data[] = {SCMP_SYS(mmap), SCMP_SYS(mmap2), SCMP_SYS(mprotect)};

        return allow(filter, always, ELEMENTSOF(always), NULL)
                       ?: allow(filter, on_socket, ELEMENTSOF(on_socket), &SCMP_A0(SCMP_CMP_EQ, CONFINE_SOCKET_FD))
                       ?: allow(filter, on_data, ELEMENTSOF(on_data), &SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0))
                       ?: allow(filter, &(int){SCMP_SYS(madvise)}, 1, &SCMP_A2(SCMP_CMP_EQ, MADV_DONTNEED));
}

static int allow_sanitizer(scmp_filter_ctx filter) {
        static const int always[] = {
                SCMP_SYS(futex),       SCMP_SYS(getpid),       SCMP_SYS(gettid),      SCMP_SYS(gettimeofday),
                SCMP_SYS(nanosleep),   SCMP_SYS(rt_sigreturn), SCMP_SYS(sched_yield), SCMP_SYS(rt_sigprocmask),
                SCMP_SYS(sigaltstack), SCMP_SYS(write),
        };

        return allow(filter, always, ELEMENTSOF(always), NULL);
}

int confine_system_calls(void) {
        _cleanup_(seccomp_releasep) scmp_filter_ctx filter =
                seccomp_init(is_sanitized() ? SCMP_ACT_ERRNO(EPERM) : SCMP_ACT_KILL_PROCESS);

        if (!filter)
                return -ENOMEM;
        return allow_inspection(filter) ?: (is_sanitized() ? allow_sanitizer(filter) : 0) ?: seccomp_load(filter);
}
