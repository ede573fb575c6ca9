/* What the policy knows about programs: agents, editors, deputies and viewers. Text alone is looked at. */
#pragma once

#include "policy/policy.h"

typedef struct Program {
        char *name;
        Origin origin;       /* ORIGIN_AGENT, ORIGIN_MIXED or ORIGIN_DEPUTY */
        bool descendants;    /* a deputy whose descendants are deputies too */
        char **units;        /* a service manager: its children are deputies in units that match these globs */
        char **clients;      /* globs for the names of the programs that ask it to start something */
        char **starts;       /* a server that is no container's monitor: globs for a client's words that ask for that */
        char **unit_options; /* ... and for its options that name the unit */
        char **state;        /* an agent's own files, which `run --sandbox` leaves writable, with "~" left in */
        char *checked;       /* the version of an agent that the policy was checked against, or NULL */
        char *stale_from;    /* the first that is much newer than that, or NULL */
} Program;

/* Whether `exe` is one such as node or python, that is known by the script it runs. */
bool policy_is_interpreter(const Policy *policy, const char *exe);
/* The program with this executable, or with this resolved script if `script` is not NULL. */
const Program *policy_program(const Policy *policy, const char *exe, const char *script);
/* The editor that an interpreter with these arguments is. */
const Program *policy_program_by_command_line(const Policy *policy, const char *exe, char *const *argv);
/* The agent that an environment variable's name gives away. */
const Program *policy_program_by_marker(const Policy *policy, const char *name, size_t length);
const Program *policy_program_by_name(const Policy *policy, const char *name);

/* Whether an editor's process with these arguments is the one that runs its extensions. */
bool policy_is_extension_host(const Policy *policy, const char *exe, char *const *argv);
/* Whether `exe` acts for the person when an extension host starts it with one of these markers. */
bool policy_is_extension_tool(const Policy *policy, const char *exe);
char *const *policy_extension_markers(const Policy *policy);

/* Whether `exe` starts what others tell it to, so that a marked child does not make it an agent. */
bool policy_is_launcher(const Policy *policy, const char *exe);
/* Whether `exe` writes out files that others made, as git does. */
bool policy_is_checkout_tool(const Policy *policy, const char *exe);
/* Whether `exe` copies or unpacks whole trees, or makes the directory for one. */
bool policy_is_copy_tool(const Policy *policy, const char *exe);
/* Whether `exe` installs packages into an environment. */
bool policy_is_installer(const Policy *policy, const char *exe);
/* Whether `exe` has the name of a viewer of every family that does not list it as a loader. */
bool policy_is_viewer(const Policy *policy, const char *exe);
/* Whether `exe` only shows or copies this family's files. The caller makes sure that root owns it. */
bool family_has_viewer(const Family *family, const char *exe);
/* Whether the family lists `exe` as one that runs its files. */
bool family_has_loader(const Family *family, const char *exe);
/* Whether `exe` is one whose own "allow" command approves a file of this family, as `direnv allow` does. */
bool family_has_approver(const Family *family, const char *exe, char *const *argv);
