/* Checks the file that a call names, if the caller may see it. The event loop calls it. */
#pragma once

#include "api/call.h"
#include "check/checker.h"
#include "fs/volumes.h"
#include "track/triggers.h"

typedef struct FileLookup {
        Volumes *volumes;
        Triggers *triggers;
        Checker *checker;
} FileLookup;

/* Returns 1, or what the method should return. */
int file_lookup_check(FileLookup *lookup, Call *call, const char *path, Findings *ret);
