/* Slots: the places of triggers, each with what was last seen there and what is trusted there. */
#pragma once

#include "base/buffer.h"
#include "ledger/file-id.h"
#include "ledger/runs.h"
#include "verdict/marks.h"

/* The numbers of these two are stored. */
typedef enum FileType {
        FILE_MISSING = 0,
        FILE_REGULAR = 1,
        FILE_LINK = 2,
        FILE_SPECIAL = 3,
} FileType;

typedef enum Role {
        ROLE_CURRENT = 0,
        ROLE_TRUSTED = 1,
        ROLE_PLANTED = 2, /* the last version that no host process wrote, once one has edited it */
        ROLE_REJECTED = 3,
        ROLE_FORMER = 4, /* what was trusted before the last approval */
        /* These two have a digest and no data. */
        ROLE_AGENT_ONLY = 5, /* the rejected version, if only an agent's part was taken out of it */
        ROLE_REMAINDER = 6,  /* what the last rejection left */
        /* These three are kept from before the helper rewrites the file until its next change. */
        ROLE_EXPECTED = 7,       /* what the helper writes */
        ROLE_CLEAN = 8,          /* its digest, if nothing in it is anyone's but the host's */
        ROLE_TO_PARK = 9,        /* the expected version with the change that is being parked */
        ROLE_REJECTED_FROM = 10, /* the file's digest at the last rejection, if that was of a parked change */
        ROLE_EDITS = 64,         /* and upwards: see role_of_edit() */
} Role;

/* What brought a pending file here along with others. The numbers are stored. */
typedef enum Cause {
        CAUSE_NONE = 0,
        CAUSE_CLONE = 1,
        CAUSE_CHECKOUT = 2, /* git wrote it in a repository that was there */
        CAUSE_TREE = 3,     /* it came with its directory: copied, unpacked, generated or moved */
        CAUSE_ENVIRONMENT = 4,
        CAUSE_GAP = 5,
        CAUSE_LOST_LEDGER = 6,
} Cause;

#define EDITS_MAX 16
#define EDIT_ORIGINS 8

/* Each version since the trusted one has a role that says its place in their order, and whose it is. */
static inline Role role_of_edit(size_t index, Origin origin) {
        return (Role) (ROLE_EDITS + index * EDIT_ORIGINS + origin);
}

typedef struct Version {
        FileType type;
        Digest digest;
        int64_t size;
        bool executable;
} Version;

typedef struct Edit {
        Role role;
        Origin origin;
        Version version;
        int64_t process; /* an agent's, if one run made all of it */
} Edit;

/* How a parked change stands to the file. The numbers are stored. */
typedef enum Joining {
        JOINING_DONE = 0,
        JOINING_DUE = 1, /* the file has changed since the two were last joined */
        JOINING_CONFLICT = 2,
} Joining;

/* For Slot.gone: its filesystem is not mounted, so the time does not count towards forgetting it. */
#define SLOT_UNMOUNTED INT64_MAX
/* For Slot.epoch: the inspector failed, so one opaque directive stands in for what the file holds. */
#define SLOT_UNREAD 0

typedef struct Slot {
        int64_t id; /* 0 until it is saved */
        FileId directory;
        char *family;
        char *path;         /* follows the renames of directories */
        char *checked_path; /* where it was when last checked */
        uid_t uid;

        FileId file;
        uint64_t inode;
        bool linked; /* it has other names */
        Version version;
        usec_t changed;   /* the file's ctime */
        int64_t epoch;    /* of the policy that read it */
        usec_t accounted; /* actions before this are reflected in the marks */
        usec_t gone;      /* since when there is no file, or 0 */
        bool orphan;      /* nothing makes this place a trigger any more */

        Action action; /* the strongest of its pending directives' */
        unsigned danger;
        Stamp stamp;    /* whose the pending directives are or, with none, the last change */
        int64_t writer; /* the process that last changed the content */
        char *group;    /* the directory of the files that it works together with, or its own path */
        char *blocks;   /* the anchor or referrer that is held with it, or NULL */
        char *referrer;
        int64_t repository; /* the one in whose working tree it lies, or 0 */
        int64_t pointers;   /* a hash of its rows in that table */
        Marks marks;
        char *directives; /* as JSON */

        Cause cause;
        char *cause_key; /* the same for all the files of one cause; NULL with CAUSE_NONE */
        bool hidden;     /* the user has seen its flags, and they are no longer listed */

        /* For a parked change, which parked.h describes. */
        int64_t parked_from; /* the file's own slot */
        Joining joining;
} Slot;

void slot_done(Slot *slot);
static inline bool slot_is_pending(const Slot *slot) {
        return slot->action >= ACTION_FLAG;
}

/* Slot ids. Start from {0}, and free `ids`. */
typedef struct SlotList {
        int64_t *ids;
        size_t count;
} SlotList;

void slot_list_done(SlotList *list);

bool ledger_slot(Ledger *ledger, int64_t id, Slot *ret);
/* By its place or, if the directory has been replaced, by its path. */
bool ledger_find_slot(Ledger *ledger, const FileId *directory, const char *path, const char *family, Slot *ret);
void ledger_save_slot(Ledger *ledger, Slot *slot);

/* Each lists the strongest first. */
void ledger_slots_at(Ledger *ledger, const char *path, SlotList *list);
void ledger_slots_blocking(Ledger *ledger, const char *path, SlotList *list);
/* The user's held slots that may have a directive of this run's, the last changed first. */
void ledger_slots_held_in_run(Ledger *ledger, uid_t uid, int64_t run, size_t limit, SlotList *list);
int64_t ledger_count_slots(Ledger *ledger);
/* A few of a user's slots of this name that hold this content, or last did. */
void ledger_slots_like(Ledger *ledger, const char *name, const char *family, uid_t uid, const Digest *digest,
                       SlotList *list);

void ledger_slot_paths_of_file(Ledger *ledger, const FileId *file, char ***paths);
/* Steps through the slots that have a file. `*id` starts at 0. */
bool ledger_next_slot_file(Ledger *ledger, int64_t *id, FileId *ret_file, uint64_t *ret_inode, bool *ret_linked);

/* A directory was renamed. Whatever lay below it follows, and is checked again. */
void ledger_move_below(Ledger *ledger, const char *from, const char *to);

/* `data` is NULL for content that is not kept. */
void ledger_save_version(Ledger *ledger, int64_t slot, Role role, const Version *version, const Buffer *data);
void ledger_copy_version(Ledger *ledger, int64_t slot, Role from, Role to);
/* Whose a version is. It is 0 until this is called. */
void ledger_set_version_process(Ledger *ledger, int64_t slot, Role role, int64_t process);
int64_t ledger_version_process(Ledger *ledger, int64_t slot, Role role);
void ledger_drop_version(Ledger *ledger, int64_t slot, Role role);
void ledger_drop_versions(Ledger *ledger, int64_t slot);
/* Returns how many, the oldest first. */
size_t ledger_edits(Ledger *ledger, int64_t slot, Edit ret[static EDITS_MAX]);
void ledger_drop_edits(Ledger *ledger, int64_t slot);
/* Drops every version that is kept only while a change is not trusted. */
void ledger_drop_untrusted(Ledger *ledger, int64_t slot);
bool ledger_has_version(Ledger *ledger, int64_t slot, Role role);
/* Whether there is such a version, and it has this digest. */
bool ledger_version_is(Ledger *ledger, int64_t slot, Role role, const Digest *digest);
/* `data` and `ret_time` may be NULL. `data` is left with a NULL pointer if the content was not kept, or is
 * one of the large versions. */
bool ledger_version(Ledger *ledger, int64_t slot, Role role, Version *ret, Buffer *data, usec_t *ret_time);
/* A version with its bytes, however large. -ENOENT if there is none, and -ENODATA if they were not kept. */
int ledger_read_version(Ledger *ledger, int64_t slot, Role role, Version *ret, Buffer *data);
/* Copies a version that has bytes to another slot. Returns the same. */
int ledger_transfer_version(Ledger *ledger, int64_t from_slot, Role from, int64_t to_slot, Role to);
