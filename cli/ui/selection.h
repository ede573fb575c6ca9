/* The options --under and --run, by which several verbs take some of what is pending. */
#pragma once

#include "base/json.h"
#include "ui/invocation.h"

#define OPTIONS_SELECTION                                                                                              \
        {"under", "DIR", "Only what is in this directory or below it"}, {                                              \
                "run", "RUN", "Only what this run left"                                                                \
        }

/* Gives the parameters for Pending, which are empty with neither option. Returns as a verb does. */
int selection_parse(const Invocation *invocation, json_t **ret);
/* The same for a verb that takes either those options or paths. */
int selection_parse_or_paths(const Invocation *invocation, json_t **ret);
/* What to say when it selects nothing, though other things may be pending. */
const char *selection_nothing(const json_t *selection);

/* For a decision on one run's files: takes out of an item those in which someone else's change is pending too, and
 * names them. Returns whether there were any. */
bool selection_drop_shared(const json_t *selection, json_t *item);
