/* A cache of the directories that events name: where each is, and what follows from that. The event loop's. */
#pragma once

#include "ledger/file-id.h"
#include "manager.h"

typedef struct Directories Directories;

typedef struct Directory {
        FileId id;
        int64_t row;  /* in the ledger, or 0 until it is asked for */
        bool watched; /* also where we cannot tell */
        bool dormant;
        bool too_deep; /* its path does not fit in PATH_MAX */
        char path[];   /* "" if that is so, or if it is gone */
} Directory;

int directories_new(Directories **ret);
void directories_free(Directories *directories);

/* NULL for lack of memory. What it returns is valid until one of the two below is called. */
Directory *directories_get(Manager *manager, const FileId *id);
void directories_trim(Directories *directories);
/* Paths have changed, or the ledger's rows have. */
void directories_forget(Directories *directories);

/* A directory was made here, which is worth knowing should it be gone before we look. */
void directories_learn(Manager *manager, const FileId *id, const char *path);
int64_t directory_row(Manager *manager, Directory *directory);
