/* The words that policy, ledger and protocol share. The numbers are stored in ledgers: never change one. */
#pragma once

/* What is done about a pending directive, from the mildest to the strongest. */
typedef enum Action {
        ACTION_RECORD = 0,  /* its author is kept, and nothing is raised */
        ACTION_SKIP = 1,    /* denied with no alert, for a cache that the loader can do without */
        ACTION_FLAG = 2,    /* loads, and alerts */
        ACTION_ASK = 3,     /* the loader waits for the user wherever one can be told */
        ACTION_HOLD = 4,    /* does not load; a command typed in the foreground waits, as for ACTION_ASK */
        ACTION_PROTECT = 5, /* a hold, and a run cannot open the existing file for writing */
} Action;

typedef enum Origin {
        ORIGIN_HOST = 0,
        ORIGIN_MIXED = 1,
        ORIGIN_DEPUTY = 2,
        ORIGIN_UNKNOWN = 3,
        ORIGIN_AGENT = 4,
} Origin;

const char *action_to_string(Action action);
int action_from_string(const char *s, Action *ret);
const char *origin_to_string(Origin origin);
