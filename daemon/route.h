/* Routes: where a spelled path leads, and by way of which links. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "mounts.h"

typedef struct Route {
        char end[PATH_MAX];
        struct stat st; /* of the end; a mode of 0 if it does not exist */
        char **links;   /* the links on the way, and the directories that ".." took back */
        /* The first watched link that stood for the whole path and not for a directory above, or NULL. */
        char *last_link;
        /* It passes through a loop, or through a link that can change unseen or leads each process elsewhere. */
        bool unsure;
} Route;

/* Fails only for lack of memory. What does not exist is taken as it is spelled. */
int route_follow(const Mounts *mounts, const char *spelled, Route *ret);
void route_done(Route *route);
