/* The renderer: slots, files and events as the JSON that the control socket sends. `viewer` is the user who asks, and
 * sees no other user's arguments. Each returns a new value, or NULL for lack of memory. */
#pragma once

#include "base/digest.h"
#include "check/mode.h"
#include "enforce/enforcer.h"
#include "fs/volumes.h"
#include "ledger/events.h"
#include "ledger/items.h"
#include "ledger/ledger.h"
#include "ledger/slots.h"
#include "policy/current.h"
#include "track/author-queue.h"
#include "track/triggers.h"

/* The pending files that are listed with one item of review. The call Members gives them all. */
#define RENDER_MEMBERS_MAX 500

typedef struct Renderer {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        Triggers *triggers;
        AuthorQueue *authors;
        Mode *mode;
        const Enforcer *enforcer;
} Renderer;

json_t *render_slot(Renderer *renderer, uid_t viewer, const Slot *slot);
/* The same, with the other files of its item that pass the filter, whose user is the viewer. */
json_t *render_item(Renderer *renderer, const ItemFilter *filter, const Slot *slot);
/* Any file, trigger or not: `slot` may be NULL. JSON null if there is no file, and none is known to have been.
 * `ret_no_agent_seen` may be NULL, and is set only for an ordinary file. */
json_t *render_file(Renderer *renderer, uid_t viewer, const char *path, const Slot *slot, bool *ret_no_agent_seen);
/* The members of a File that say whose it is. */
json_t *render_author(Renderer *renderer, uid_t viewer, const Stamp *stamp);

typedef struct EventList {
        Renderer *renderer;
        uid_t viewer;
        json_t *events;
} EventList;

/* An EventHandler that adds to an EventList. */
int render_collect_event(const Event *event, void *userdata);

/* The pending directives or, given an id, that one. */
json_t *render_directives(const Slot *slot, const Digest *id);
/* JSON null if the slot has no such version. */
json_t *render_version(Renderer *renderer, int64_t slot, Role role);
/* The versions since the trusted one. JSON null if they are not known. */
json_t *render_edits(Renderer *renderer, const Slot *slot);
/* The members of a reply to Content that differ for a parked change. */
json_t *render_parked_content(Renderer *renderer, const Slot *parked);
