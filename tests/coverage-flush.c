/* Linked into the programs of a coverage build. gcov writes its counts in exit(), which forked helpers never call. */
#include <sys/resource.h>

/* Only its first call in a process writes anything, or makes a system call. */
void __gcov_dump(void);

_Noreturn void __real__exit(int status);
_Noreturn void __wrap__exit(int status);
int __real_setrlimit64(int resource, const struct rlimit *limit);
int __wrap_setrlimit64(int resource, const struct rlimit *limit);

void __wrap__exit(int status) {
        __gcov_dump();
        __real__exit(status);
}

/* The worker's last chance: a later write would be fatal, and so would an open under its seccomp filter. */
int __wrap_setrlimit64(int resource, const struct rlimit *limit) {
        if (resource == RLIMIT_FSIZE && limit->rlim_max == 0)
                __gcov_dump();
        return __real_setrlimit64(resource, limit);
}
