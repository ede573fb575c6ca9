#include "sandbox/forbid.h"

#include <seccomp.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/cleanup.h"

/* From Linux 6.12's <linux/landlock.h>, which is newer than our baseline. */
#define SCOPE_ABSTRACT_UNIX_SOCKET 1
typedef struct LandlockRules {
        uint64_t files, network, scoped;
} LandlockRules;

DEFINE_CLEANUP(scmp_filter_ctx, seccomp_release)

/* bubblewrap's own remedy, a new session, would take Ctrl-C, job control and resizing away from the agent. */
int forbid_terminal_injection(void) {
        _cleanup_(seccomp_releasep) scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
        _cleanup_close_ int fd = memfd_create("seccomp", 0);
        static const scmp_datum_t requests[] = {TIOCSTI, TIOCLINUX};
        int r = 0;

        if (!filter || fd < 0)
                return filter ? negative_errno() : -ENOMEM;

        /* Calls of an architecture that the filter does not know end the caller. */
        if (seccomp_arch_native() == SCMP_ARCH_X86_64)
                r = seccomp_arch_add(filter, SCMP_ARCH_X86);
        else if (seccomp_arch_native() == SCMP_ARCH_AARCH64)
                r = seccomp_arch_add(filter, SCMP_ARCH_ARM);

        /* The kernel looks only at the request's low 32 bits. */
        for (size_t i = 0; r >= 0 && i < ELEMENTSOF(requests); i++)
                r = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(ioctl), 1,
                                     SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, requests[i]));
        if (r >= 0)
                r = seccomp_export_bpf(filter, fd);
        if (r < 0)
                return r;
        return lseek(fd, 0, SEEK_SET) < 0 ? negative_errno() : take_fd(&fd);
}

/* Agents need the network, and abstract sockets, X11's among them, come with it. Older kernels cannot do this. */
int forbid_abstract_sockets(const char *bubblewrap) {
        LandlockRules rules = {.scoped = SCOPE_ABSTRACT_UNIX_SOCKET};
        _cleanup_close_ int fd = (int) syscall(SYS_landlock_create_ruleset, &rules, sizeof rules, 0);
        struct stat st;

        /* Landlock takes no_new_privs, under which a set-uid bubblewrap would not work. */
        if (fd < 0 || (stat(bubblewrap, &st) == 0 && st.st_mode & S_ISUID))
                return 0;
        if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || syscall(SYS_landlock_restrict_self, fd, 0) < 0)
                return negative_errno();
        return 0;
}
