/* Installing, removing and examining one agent's hook. Nothing here logs: a failure sets `problem`. */
#pragma once

#include <limits.h>

#include "base/json.h"

typedef enum HookState {
        HOOK_PRESENT,
        HOOK_MISSING,
        HOOK_STALE,      /* there, but not as this program would write it */
        HOOK_UNREADABLE, /* to this user or, for root, to the others */
        HOOK_OVERRIDDEN, /* there, but a setting turns it off */
} HookState;

typedef struct Setup {
        char program[PATH_MAX];
        const char *socket;
        /* About the last agent. */
        const char *path; /* the file that the result is about */
        char problem[2 * PATH_MAX];
} Setup;

/* The hook names this very program, since an agent can put another "handoff" earlier in PATH. */
int setup_init(const char *socket, Setup *ret);
/* Whether every user may safely be made to run the program. */
int setup_check_program(Setup *setup);

/* `agent` is the catalog's entry for `name`. The first two return whether they changed anything. */
int setup_install(Setup *setup, const char *name, const json_t *agent);
int setup_remove(Setup *setup, const char *name, const json_t *agent);
/* Returns a HookState. For the last two of those, `problem` says why. */
int setup_examine(Setup *setup, const char *name, const json_t *agent);
