/* Marks: how each directive stands in one slot, and how that changes when the content does. Pure functions. */
#pragma once

#include "inspect/directive.h"
#include "verdict/stamp.h"

/* The numbers are stored. */
typedef enum Standing {
        STANDING_TRUSTED = 0,
        STANDING_APPROVED = 1,
        STANDING_SUSPECT = 2,
} Standing;

typedef struct Mark {
        Digest id, code; /* as in its directive */
        int64_t name;    /* a hash of the directive's */
        Standing standing;
        Action action; /* for a suspect one: ACTION_RECORD while it does no harm */
        bool whole;
        bool armed;   /* it was trusted, and is suspect only for having been made executable */
        bool present; /* an absent one is remembered, in case it comes back */
        Stamp stamp;
} Mark;

typedef struct Marks {
        Mark *items;
        size_t count;
} Marks;

/* What is known of one change of a slot's content. */
typedef struct Transition {
        Stamp stamp;    /* who made it */
        bool approved;  /* this content is approved everywhere */
        bool familiar;  /* ... or the user trusts it elsewhere in this repository */
        bool armed;     /* `stamp` made it executable, so that earlier trust does not count */
        bool placed;    /* ... or moved it here */
        bool inert;     /* it is not executable */
        bool unsettled; /* a writer is still at work, so what is absent may not stay so */
        /* Optional. Whether a directive that the host seems to have written is really someone else's. */
        bool (*tainted)(const Directive *directive, Stamp *ret, void *userdata);
        void *userdata;
} Transition;

void marks_done(Marks *marks);
Mark *marks_find(const Marks *marks, const Digest *id);
/* Adds it, or replaces the one with its id. */
int marks_put(Marks *marks, const Mark *mark);

/* The marks for `directives`, which have replaced those that `old` is about. */
int marks_advance(const Marks *old, const Directives *directives, const Transition *transition, Marks *ret);

static inline bool mark_is_pending(const Mark *mark) {
        return mark->present && mark->standing == STANDING_SUSPECT && mark->action > ACTION_RECORD;
}

/* The pending mark with the strongest action, or NULL. */
const Mark *marks_worst(const Marks *marks);
/* A present one that is approved, or NULL. */
const Mark *marks_approved(const Marks *marks);
/* Whether a present one is suspect, be it pending or harmless. With `whole`, only one for the whole file counts. */
bool marks_have_suspect(const Marks *marks, bool whole);
/* Whether a present one is trusted or approved. */
bool marks_have_accepted(const Marks *marks);
/* Absent ones too. */
bool marks_all_trusted(const Marks *marks);
/* Whether the file has a directive that executes, or that a run points somewhere. */
bool marks_run_something(const Marks *marks);
/* Whether a directive that was trusted is no longer in the file. */
bool marks_lost_trusted(const Marks *marks);

void marks_approve(Marks *marks);
/* Returns how many approved ones are suspect again. */
size_t marks_revoke(Marks *marks);
/* The file is gone: forgets the suspect ones, or keeps them as absent. */
void marks_vacate(Marks *marks, bool forget);

int marks_pack(const Marks *marks, Buffer *buffer);
int marks_unpack(const void *data, size_t size, Marks *ret);
