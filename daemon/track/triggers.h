/* Triggers: which paths can be one, by the policy's patterns, by a reference, or by a link that gives a path another
 * spelling. The answers are quick, and err towards "yes". check/claims.h has the exact ones. The event loop's. */
#pragma once

#include "fs/volumes.h"
#include "gate/trigger-filter.h"
#include "ledger/ledger.h"
#include "ledger/pointers.h"
#include "policy/current.h"
#include "policy/policy.h"

typedef struct Triggers {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        TriggerFilter *filter;
} Triggers;

/* The family of a symbolic link that stands in for a directory on the way to triggers. */
extern const Family directory_link_family;
/* The family of a file to which links give more paths than we follow, so that it may be any trigger. */
extern const Family many_links_family;

/* One of those two, or of the policy's. NULL if the policy no longer has it. */
const Family *triggers_family(Triggers *triggers, const char *name);

/* False only if there can be no claim, and the file is no anchor. */
bool triggers_may_be_at(Triggers *triggers, const char *path);
/* The same, with no regard to anchors. */
bool triggers_may_be_claimed(Triggers *triggers, const char *path);
/* Whether a general family may claim it. */
bool triggers_may_be_general(Triggers *triggers, const char *path);
/* Whether the file has been checked since it last changed, and nothing that runs in it is anyone's but the host's. */
bool triggers_are_settled(Triggers *triggers, const char *path);
/* Whether any family, general or not, may have files below this directory, or below a `link` in its place. */
bool triggers_may_be_below(Triggers *triggers, const char *path, bool link);
/* Whether there is a slot at this path already. */
bool triggers_have_slot(Triggers *triggers, const char *path);
/* policy_names_directory(), under each of the directory's spellings. */
bool triggers_name_directory(Triggers *triggers, const char *dir);
/* Only this one looks at files. */
bool triggers_is_anchor(Triggers *triggers, const char *path);

/* The other paths that links give to this one: as pointers with those for targets, or as text. -E2BIG, with the first
 * of them, if there are too many to tell. */
int triggers_find_aliases(Triggers *triggers, const char *path, Pointers *aliases);
int triggers_spellings(Triggers *triggers, const char *path, char ***ret);
