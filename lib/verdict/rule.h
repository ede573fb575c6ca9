/* The names of the rules of attribution. attribution.c has the rules themselves, and their order. */
#pragma once

/* The ledger stores a rule's name and not its number, so these may be put in any order. */
typedef enum AttributionRule {
        RULE_NONE, /* none has been asked, or the release that asked kept no name */

        RULE_REWRITTEN,
        RULE_TYPED,
        RULE_WROTE,
        RULE_RUN_WAS_LIVE,
        RULE_TOUCHED,
        RULE_MOVED_DIRECTORY,
        RULE_DIRECTORY_IN_GAP,
        RULE_JUST_LEFT,
        RULE_POINTED_AT,
        RULE_COMPLETED_SHAPE,
        RULE_FOUND_DURING_RUN,
        RULE_GAP,
        RULE_UNEXPLAINED,
        RULE_HOST_WROTE,
        RULE_NO_AGENT_SEEN,

        RULE_COPY_OF_PENDING,
        RULE_COPY_OF_FILE,
        RULE_COPY_OF_OBJECT,
        RULE_PULLED,
        RULE_COPY_OF_FETCHED,
        RULE_CHECKED_OUT,
        RULE_MERGED,

        RULE_COUNT,
} AttributionRule;
