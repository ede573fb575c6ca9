/* The mount table, with the watched directories and what covers them. Once it is published it never changes, so
 * the gate reads it too. */
#pragma once

#include <limits.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/cleanup.h"

typedef enum Backend {
        BACKEND_NONE,
        BACKEND_FANOTIFY,
        BACKEND_INOTIFY,
} Backend;

/* In Mount.filesystem: its files do not outlast the mount. */
#define VOLATILE_BIT 1u

typedef struct Mount {
        uint64_t id;
        dev_t device;
        char *point;
        char *root; /* the directory of the filesystem that it shows */
        char *type;
        char *source;
        bool read_only;
        bool remote;      /* a server or a process stands behind it, so any call on it may never return */
        bool closed;      /* FUSE that lets in nobody but the user who mounted it, who is not us */
        bool holds_watch; /* a watched directory lies on it */
        bool below_watch; /* it is mounted in one */
        bool shared;      /* another mount shows the same filesystem */

        Backend backend;
        int error;           /* why fanotify does not cover it */
        uint32_t filesystem; /* as in a FileId */
        uint64_t fsid;       /* as in the feed's events */
} Mount;

typedef struct Mounts {
        Mount *items; /* those that can be reached, the widest view of each filesystem first */
        size_t count;
        char **watch; /* with links resolved */
} Mounts;

int mounts_read(char *const *watch, Mounts **ret);
void mounts_free(Mounts *mounts);
DEFINE_CLEANUP(Mounts *, mounts_free)

const Mount *mounts_find(const Mounts *mounts, const char *path);
const Mount *mounts_by_id(const Mounts *mounts, uint64_t id);

/* Whether the path lies in a watched directory, whatever covers it. */
bool mounts_in_watch(const Mounts *mounts, const char *path);
/* BACKEND_NONE for a path that is not watched. */
Backend mounts_backend(const Mounts *mounts, const char *path);

/* Bind mounts give a file several paths. This turns each of them into the same one, a watched one if any is. */
void mounts_canonicalize(const Mounts *mounts, char path[static PATH_MAX]);

const char *backend_to_string(Backend backend);
