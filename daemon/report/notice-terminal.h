/* A stopped process's controlling terminal, for notice.c. Nothing here blocks. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct Terminal {
        int fd; /* write-only, non-blocking, and never our controlling terminal */
        dev_t device;
        dev_t instance; /* every devpts mount numbers its terminals from 0 */
        pid_t job;      /* the process group that was asked about */
} Terminal;

/* -ENOTTY if the process has none, or one that is not `owner`'s. */
int terminal_open(pid_t pid, uid_t owner, Terminal *ret);
void terminal_done(Terminal *terminal);

/* -EAGAIN if the terminal is stopped or has no room for all of it. */
int terminal_write(const Terminal *terminal, const char *text);
/* Whether a descriptor of the process leads to this terminal. */
bool terminal_is_behind(const Terminal *terminal, pid_t pid, int fd);
/* Whether the process works for a command that was typed at this terminal, and that the person is waiting for. */
bool terminal_runs_typed_command(const Terminal *terminal, pid_t pid);
