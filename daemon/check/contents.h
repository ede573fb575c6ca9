/* Contents: what a file would run. Only the parser reads its bytes. The event loop calls these. */
#pragma once

#include "check/check.h"
#include "fs/volumes.h"
#include "gate/trigger-filter.h"
#include "inspect/directive.h"
#include "ledger/ledger.h"
#include "parser/parser.h"
#include "policy/current.h"
#include "verdict/marks.h"

typedef struct Contents {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        Parser *parser;
        TriggerFilter *filter;
} Contents;

int contents_find_repository(Contents *contents, SlotCheck *slot_check);
/* -EAGAIN while the worker reads it, and 1 if that failed. */
int contents_inspect(Contents *contents, SlotCheck *slot_check, Directives *ret);
/* A script finds its neighbours by the path that it was started by. Through an agent's link even a trusted one
 * loads files that we do not guard, so the link counts as one more directive of the script's. So does a link to
 * any file with references, once there are more links than we follow. */
int contents_add_link(Contents *contents, const SlotCheck *slot_check, Directives *directives, Marks *marks);
