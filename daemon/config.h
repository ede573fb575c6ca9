/* Configuration: the command line, and the files of the daemon's own, none of which an agent may be able to change. */
#pragma once

#include "fs/mounts.h"
#include "ledger/ledger.h"
#include "policy/current.h"

typedef struct Options {
        char **watch; /* replaces the policy's list */
        char **policies;
        const char *state_dir;
        const char *socket;
        const char *helper_socket; /* NULL if the daemon forks its own helpers */
        bool is_helper;            /* this process only serves that socket */
        bool is_connector;         /* this process only subscribes the daemon to process events */
        bool mode_given, flag_only;
        Backend backend; /* BACKEND_NONE for the best that works */
} Options;

/* On failure *ret_error may be a message. */
int config_load_policy(const Options *options, CurrentPolicy *ret, char **ret_error);
/* Makes and locks the state directory, and opens the ledger in it. It logs why it fails. */
int config_open_ledger(const Options *options, int *ret_lock, Ledger **ret);
