/* A cache of the directories that events name: where each is, and what follows from that. The event loop owns it. */
#pragma once

#include "base/map.h"
#include "fs/volumes.h"
#include "ledger/file-id.h"
#include "ledger/ledger.h"
#include "policy/current.h"

typedef struct Directory {
        FileId id;
        int64_t row;  /* in the ledger, or 0 until it is asked for */
        bool watched; /* also where we cannot tell */
        bool dormant;
        bool too_deep; /* its path does not fit in PATH_MAX */
        char path[];   /* "" if that is so, or if it is gone */
} Directory;

typedef struct Directories {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;

        Map by_id;
        size_t bytes;
} Directories;

/* NULL for lack of memory. What it returns is valid until one of the two below is called. */
Directory *directories_get(Directories *directories, const FileId *id);
void directories_trim(Directories *directories);
/* Paths have changed, or the ledger's rows have. This frees all that it holds. */
void directories_forget(Directories *directories);

/* A directory was made here, which is worth knowing should it be gone before we look. */
void directories_learn(Directories *directories, const FileId *id, const char *path);
int64_t directories_row(Directories *directories, Directory *directory);
