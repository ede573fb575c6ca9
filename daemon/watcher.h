/* The watcher: the inotify back end, for paths that fanotify cannot cover. It sees that a trigger changed, and not
 * who changed it, and it can stop nothing. A change made while one of the owner's runs is live is of unknown
 * origin, with that run as the suspect. The event loop owns it. */
#pragma once

#include "manager.h"
#include "verdict/stamp.h"

typedef struct Watcher Watcher;

int watcher_new(Manager *manager, Watcher **ret);
void watcher_free(Watcher *watcher);

/* The survey calls this for each directory that it has opened and is about to list. */
void watcher_add(Watcher *watcher, const char *dir, int fd);
/* Handles the events so far, as feed_drain() does. Returns whether it came to the end. */
bool watcher_drain(Watcher *watcher);
/* Whether some directories could not be watched, for the limit on inotify watches. */
bool watcher_is_exhausted(const Watcher *watcher);

/* Whose a file is that was found by listing a new directory, and changed at this time. False for the host's. */
bool watcher_suspect(Watcher *watcher, usec_t changed, Stamp *ret);
