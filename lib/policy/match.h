/* Which families a path belongs to. Paths are absolute, with no "." or ".." and no doubled slash.
 *
 * The functions that take no probe work on text alone, take every shape as given, and neither allocate nor
 * block: they run in the gate thread, for every file event, and for every entry of a listed directory. */
#pragma once

#include <sys/stat.h>

#include "policy/policy.h"

#define MATCHES_MAX 8

typedef struct Match {
        const Family *family;
        /* Each length is that of a directory's path, which is a prefix of the matched one. */
        size_t base_length;  /* where the pattern starts: the project, the home, or the shaped directory */
        const Shape *shape;  /* the git directory or venv that the file belongs to, or NULL */
        size_t shape_length; /* ... and where that is */
        bool by_shape;       /* nothing but that shape makes it a trigger */
        bool in_package;     /* a module that its package's name keeps from shadowing any other */
} Match;

/* The S_IFMT bits and the executable bits of what `path` leads to, following links: S_IFLNK if one dangles, 0 if there
 * is nothing. */
typedef mode_t (*MatchProbe)(const char *path, void *userdata);

#define MATCH_PROBE_BITS (S_IFMT | 0111)

/* The probe that looks at the filesystem. */
mode_t match_probe_stat(const char *path, void *userdata);

/* Returns the number of matches, at most one a family, the strongest first. If there are too many, the last is the
 * family of its scripts. General families match only where no other does. */
size_t policy_match(const Policy *policy, const char *path, MatchProbe probe, void *userdata,
                    Match ret[static MATCHES_MAX]);
/* The shape whose anchor this file is, or NULL. */
const Shape *policy_match_anchor(const Policy *policy, const char *path, MatchProbe probe, void *userdata);
/* Whether the directory has a shape that is an environment. */
bool policy_is_environment(const Policy *policy, const char *dir, MatchProbe probe, void *userdata);

/* False only if neither of the first two above can find anything. Families that only ever record do not count, and
 * nor do general ones. */
bool policy_may_match(const Policy *policy, const char *path);
/* The same, with no regard to anchors. */
bool policy_may_name(const Policy *policy, const char *path);
/* The same for the general families. `executable` is true where that is not known. */
bool policy_may_match_general(const Policy *policy, const char *path, bool executable);
/* Whether this last component is some shape's marker, or a project's. */
bool policy_is_marker(const Policy *policy, const char *name);

/* Whether a pattern names this directory on its way to a file that can be held or flagged: a home, ".git",
 * "hooks", "bin", "~/.config", or anything below a pattern's trailing "**". A leading "**" names nothing. */
bool policy_names_directory(const Policy *policy, const char *dir);
/* The same for the general families, whose directories are no reason to check each open. Programs keep links to
 * anywhere deep in their directories, so for a `link` only a pattern's first glob counts. */
bool policy_names_general_directory(const Policy *policy, const char *dir, bool link);
/* Whether the path is, or lies in, a place such as node_modules, where a trigger is checked only when loaded. */
bool policy_is_dormant(const Policy *policy, const char *path);
/* The length of the home directory that the path is or lies in, or 0. */
size_t policy_home_length(const Policy *policy, const char *path);

/* Whether the family leaves this path out, however it came to it. */
bool family_excepts(const Family *family, const char *path);
/* Whether a file of this name counts, in a directory that a reference gave to the family. */
bool family_takes_name(const Family *family, const char *name);
