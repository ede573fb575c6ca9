/* What a container engine's client asks for, by its command line. Text alone is looked at. */
#pragma once

#include "policy/programs.h"

typedef enum ContainerVerb {
        CONTAINER_NOTHING,
        CONTAINER_RUN,      /* one new container */
        CONTAINER_EXEC,     /* one process in a container that is running */
        CONTAINER_START,    /* any number of containers */
        CONTAINER_ANYTHING, /* for a caller whose command line says nothing */
} ContainerVerb;

typedef struct ContainerCommand {
        ContainerVerb verb;
        bool terminal; /* the process is to have one */
        bool detached; /* the client does not stay with it */
} ContainerCommand;

/* The deputy that starts containers, windows or units for this executable, or for callers of this socket, or NULL. */
const Program *policy_engine_by_client(const Policy *policy, const char *exe);
const Program *policy_engine_by_socket(const Policy *policy, const char *path);
/* `argv` may be NULL. */
ContainerCommand policy_container_command(const Policy *policy, char *const *argv);
