/* Reports: slots, files and events as the control socket shows them. `viewer` is the user who asks, and sees no
 * other user's arguments. Each returns a new value, or NULL for lack of memory. */
#pragma once

#include "base/json.h"
#include "ledger/events.h"
#include "ledger/slots.h"
#include "manager.h"

/* The pending files that are listed with one item of review. The rest follow once those are decided. */
#define REPORT_MEMBERS_MAX 500

json_t *report_slot(Manager *manager, uid_t viewer, const Slot *slot);
/* The same, with the other files of its item. */
json_t *report_item(Manager *manager, uid_t viewer, const Slot *slot);
/* Any file, trigger or not: `slot` may be NULL. JSON null if there is no file, and none is known to have been. */
json_t *report_file(Manager *manager, uid_t viewer, const char *path, const Slot *slot);

typedef struct EventList {
        Manager *manager;
        uid_t viewer;
        json_t *events;
} EventList;

/* An EventHandler that adds to an EventList. */
int report_collect_event(const Event *event, void *userdata);

/* The pending directives or, given an id, that one. */
json_t *report_directives(const Slot *slot, const Digest *id);
/* JSON null if the slot has no such version. */
json_t *report_version(Manager *manager, int64_t slot, Role role);
/* The versions since the trusted one. JSON null if they are not known. */
json_t *report_edits(Manager *manager, const Slot *slot);
