/* Notices for users' desktops, on their way to the control socket, where `handoff notify` listens for them. The event
 * loop owns it. Start from {0}. */
#pragma once

#include "base/map.h"
#include "ledger/slots.h"
#include "proc/process.h"

typedef struct DesktopNotice {
        int64_t slot;
        pid_t loader;
        char *exe, **argv; /* either may be NULL */
        bool waiting;
} DesktopNotice;

typedef struct Desktop {
        Map listeners; /* how many, by user */
        DesktopNotice *notices;
        size_t count;
} Desktop;

void desktop_done(Desktop *desktop);

/* `change` is 1 or -1. */
int desktop_count_listener(Desktop *desktop, uid_t uid, int change);
bool desktop_has_listener(const Desktop *desktop, uid_t uid);

/* Does nothing if the file's owner does not listen. */
void desktop_add(Desktop *desktop, const Slot *slot, const Process *loader, bool waiting);
void desktop_clear(Desktop *desktop);
