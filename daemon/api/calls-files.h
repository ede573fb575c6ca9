/* The methods that show files and what was decided about them. */
#pragma once

#include "api/call.h"
#include "api/file-lookup.h"
#include "api/renderer.h"
#include "base/clock.h"
#include "check/mode.h"
#include "check/tracer.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "track/triggers.h"

typedef struct FileCalls {
        const Clock *clock;
        Ledger *ledger;
        Volumes *volumes;
        Triggers *triggers;
        Mode *mode;
        Renderer *renderer;
        FileLookup *lookup;
        Tracer *tracer;
} FileCalls;

/* For control_add_methods(), with one of those. */
extern const Method file_methods[];
