/* Authorship, which belongs to the inode, and the list of names that each run touched. */
#pragma once

#include <limits.h>

#include "base/digest.h"
#include "ledger/file-id.h"
#include "ledger/ledger.h"
#include "verdict/stamp.h"

/* What was done to a file. The numbers are stored. */
enum {
        HOW_CREATED = 1 << 0,
        HOW_WRITTEN = 1 << 1,
        HOW_RENAMED = 1 << 2,
        HOW_LINKED = 1 << 3,
        HOW_CHMOD = 1 << 4,
        HOW_DELETED = 1 << 5,
        HOW_IMPORTED = 1 << 6,    /* a directory moved in from where its triggers were not checked */
        HOW_SHARED = 1 << 7,      /* it has content of an origin other than the one named */
        HOW_CHECKED_OUT = 1 << 8, /* git wrote all of it from its index, and nobody has moved or linked it */
        HOW_CONTENT = HOW_CREATED | HOW_WRITTEN,
};

/* Only a file that something other than the host has touched has one. It is sticky: a later host write sets
 * `editor` and leaves the rest, since some of the content may remain. */
typedef struct Author {
        Stamp stamp;
        unsigned how;
        int64_t editor; /* the host process that wrote last, or 0 */
} Author;

/* Adds a later action to an author. Whoever wrote the content stays named when another only moves it. */
void author_merge(Author *author, const Author *later);

bool ledger_author(Ledger *ledger, const FileId *file, Author *ret);
/* Merges as author_merge() does. `size` is -1 where it is not known. */
void ledger_add_author(Ledger *ledger, const FileId *file, const Author *author, int64_t size);
void ledger_set_editor(Ledger *ledger, const FileId *file, int64_t process);
void ledger_set_author_digest(Ledger *ledger, const FileId *file, int64_t size, int64_t digest);
/* Its digest cannot be taken. One that was taken earlier stays. */
void ledger_lose_author_digest(Ledger *ledger, const FileId *file);
/* The author of a file with this size and digest_short(), unless that is another user's agent. A file is no copy
 * of itself, so `except` does not count. One that was only checked out comes last. With `except_pending`, a trigger
 * that is pending with that content does not count either. */
bool ledger_author_by_digest(Ledger *ledger, uid_t user, const FileId *except, int64_t size, int64_t digest,
                             const Digest *except_pending, Author *ret);
/* A file of this size whose digest has not been taken. */
bool ledger_next_unhashed(Ledger *ledger, int64_t size, FileId *ret);

/* Git objects that were not written by the host, by the first 64 bits of their name. */
void ledger_add_object(Ledger *ledger, int64_t id, const Stamp *stamp);
bool ledger_object(Ledger *ledger, uid_t user, int64_t id, Stamp *ret);

/* A directory's row, made if need be. `path` is where it was last seen, or NULL if that is not known. */
int64_t ledger_add_directory(Ledger *ledger, const FileId *file, const char *path);
/* Names a directory from the event of its removal, since its path may be unknown or out of date. */
void ledger_name_directory(Ledger *ledger, const FileId *file, int64_t parent, const char *name);
bool ledger_directory_file(Ledger *ledger, int64_t id, FileId *ret);
bool ledger_directory_path(Ledger *ledger, int64_t id, char ret[static PATH_MAX]);

typedef struct Touch {
        int64_t run;
        int64_t directory;
        char name[NAME_MAX + 1];
        unsigned how;
        int64_t process;
        pid_t pid; /* when read */
        usec_t time;
} Touch;

void ledger_add_touch(Ledger *ledger, const Touch *touch);
/* Steps `touch`, which starts with only its run set, through that run's list. */
bool ledger_next_touch(Ledger *ledger, Touch *touch);
/* Who last touched this name, which is how a deleted file gets an author. */
bool ledger_last_touch(Ledger *ledger, const FileId *directory, const char *name, Touch *ret);
