/* Which keys of a file a family's rules can reach. The others are never kept, so that a program's history or cache,
 * saved beside its settings, costs no memory. */
#pragma once

#include "policy/family.h"

/* What is left of each pattern that has matched the way to a key so far. */
typedef struct Reach {
        Pattern *rests;
        size_t count;
} Reach;

/* Both give a NULL reach for a key that a pattern has matched in full, below which all is kept. */
int reach_top(Arena *arena, const FamilyRules *rules, const Reach **ret);
/* Returns 0 if no rule can reach the member, and otherwise 1 or -ENOMEM. */
int reach_member(Arena *arena, const FamilyRules *rules, const Reach *reach, const char *name, size_t length,
                 const Reach **ret);
