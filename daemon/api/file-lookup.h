/* Checks the file that a call names, if the caller may see it. The event loop calls it. */
#pragma once

#include "api/call.h"
#include "check/checker.h"
#include "fs/volumes.h"
#include "park/joiner.h"
#include "track/triggers.h"

typedef struct FileLookup {
        Volumes *volumes;
        Triggers *triggers;
        Checker *checker;
        Ledger *ledger;
        Joiner *joiner;
} FileLookup;

/* These return 1, or what the method should return. The first gives the file's own slots, with their parked changes
 * up to date. The second gives what its user decides on, which may be those changes. */
int file_lookup_check_own(FileLookup *lookup, Call *call, const char *path, Findings *ret);
int file_lookup_check(FileLookup *lookup, Call *call, const char *path, Findings *ret);
