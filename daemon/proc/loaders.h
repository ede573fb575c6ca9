/* Loaders: the host processes that were last let through to a trigger. A shell reads its script after our answer,
 * so a run may not open that file for writing while one of them still has it open. */
#pragma once

#include <sys/stat.h>

#include "base/clock.h"
#include "fs/volumes.h"
#include "policy/policy.h"

typedef struct Loaders Loaders;

typedef struct Loader {
        dev_t device;
        ino_t inode;
        pid_t tid;
        usec_t allowed;
} Loader;

int loaders_new(Volumes *volumes, Loaders **ret);
void loaders_free(Loaders *loaders);

int loaders_put(Loaders *loaders, const Loader *loader);
/* One that is let through now. */
int loaders_add(Loaders *loaders, const struct stat *file, pid_t tid);
/* The thread has begun another open, so each of its earlier ones has its descriptor by now, or is closed. */
void loaders_note_open(Loaders *loaders, pid_t tid);
/* A viewer of `family`, which may be NULL, does not count. */
bool loaders_have_open(Loaders *loaders, const struct stat *file, const Family *family);
