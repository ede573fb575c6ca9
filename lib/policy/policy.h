/* The policy: the built-in YAML with its overlays. Once loaded it never changes, so any thread may read it. */
#pragma once

#include <stdint.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "policy/action.h"

#define POLICY_DROP_IN_DIR "/etc/handoff/policy.d"

typedef struct Policy Policy;
typedef struct FamilyRules FamilyRules;

/* A kind of directory that is known by what it contains, whatever its name. */
typedef struct Shape {
        char *name;
        char **markers;   /* the names whose arrival can complete it */
        char *anchor;     /* the file in it that a loader reads before the rest, or NULL */
        bool environment; /* what is installed into one is reviewed as one item */
} Shape;

/* The rules that need no list of tools. A family that follows one yields to any other that knows the file. */
typedef enum General {
        GENERAL_NONE,
        GENERAL_SHAPE,   /* it looks like configuration */
        GENERAL_COMMAND, /* it has a system command's name */
        GENERAL_MODULE,  /* it has a standard or installed module's name */
        GENERAL_HELPER,  /* it lies where a tool keeps programs of its own */
} General;

typedef struct Family {
        char *name;
        char *why;
        Action action;     /* for a script, an opaque file, a link or a special file */
        Action mixed;      /* the strongest action for what a `mixed` editor wrote */
        bool own_run;      /* the run that wrote it may load it */
        bool any_mode;     /* its loader takes it whether or not it is executable */
        bool holds_anchor; /* while one is held, so is its shape's anchor */
        bool stops_agent;  /* an agent that is denied this file would go on without its guards, and has to be ended */
        bool nested;       /* a reference to a directory also takes the triggers of these names further down */
        char **never_park; /* globs for the names of directives that a loader must not go on without */
        char **checked;    /* "TOOL VERSION" for each tool that it was checked against */
        char *group;       /* families with one group name are reviewed together, or NULL */
        unsigned danger;   /* 0 to 9: review shows the highest first */
        General general;
        FamilyRules *rules;
} Family;

/* Such a file is project code, except to a loader that was looking for something else of that name or place. */
static inline bool family_shadows(const Family *family) {
        return family->general >= GENERAL_COMMAND;
}

typedef struct Settings {
        char **watch;    /* absolute directories, with "~" expanded to every home and each home's parent glob */
        bool flag_only;  /* mode: flag */
        bool strict;     /* strict: true */
        bool admin_only; /* approval: admin */
        bool ask;        /* a hold makes a foreground command wait */
        bool park;       /* a held change is taken out of its file at a load */
        bool checkpoints;
        usec_t checkpoint_age;
        uint64_t checkpoint_size, checkpoint_file_size;
        usec_t retention_age;
        uint64_t retention_size;
        char **sockets;      /* privileged sockets, as globs with "~", "$UID" and "$R" left in */
        bool refuse_sockets; /* a run's connection to one is refused, where the kernel can */
        char **sandbox_write, **sandbox_read, **sandbox_hide; /* for `run --sandbox`, with "~" left in */
        char **project_markers;     /* names that make the directory which holds them a project's top */
        char **command_directories; /* where the system's commands are */
        char **commands;            /* globs for names that count as theirs, installed or not */
        char **module_directories;  /* globs for where the system's Python modules are */
        char **modules;             /* names that count as theirs, installed or not */
} Settings;

typedef struct PolicySource {
        char *name;
        char *text;
        size_t size;
} PolicySource;

/* The built-in policy, then `drop_in_dir`'s YAML files in order unless that is NULL or missing, then `files`.
 * The homes are those of the `homes:` key and of the user database. On failure *ret_error is a message that
 * begins with "FILE:LINE: " wherever there is a line to name. `ret_error` may be NULL. */
int policy_load(const char *drop_in_dir, char *const *files, Policy **ret, char **ret_error);
/* The built-in policy and these overlays, with no look at any file or at the user database. */
int policy_parse(const PolicySource *overlays, size_t n_overlays, Policy **ret, char **ret_error);
void policy_free(Policy *policy);
DEFINE_CLEANUP(Policy *, policy_free)

/* Adds a home directory, before the policy is shared. */
int policy_add_home(Policy *policy, const char *dir);
/* Lists the system's commands and modules, likewise. Without them, no file matches as one that shadows those. */
int policy_add_system_names(Policy *policy);

/* The overlays that were read, from which policy_parse() makes the same families in another process. */
const PolicySource *policy_overlays(const Policy *policy, size_t *ret_count);
/* Differs between two policies whose text differs. */
int64_t policy_fingerprint(const Policy *policy);

const Settings *policy_settings(const Policy *policy);
/* Whether a file of this name would shadow a system command. It looks at the disk. */
bool policy_is_command(const Policy *policy, const char *name);
const Family *policy_families(const Policy *policy, size_t *ret_count);
const Family *policy_family(const Policy *policy, const char *name);
/* For a reference, which names "FAMILY", or "FAMILY#KEY" if it picks one key of the file. */
const Family *policy_referred_family(const Policy *policy, const char *reference, const char **ret_pick);
/* NULL past the last. */
const Shape *policy_shape_at(const Policy *policy, size_t index);
/* The name for syntax_find() in which the family reads this file, or NULL if it takes it for a script. */
const char *family_syntax(const Family *family, const char *path);
