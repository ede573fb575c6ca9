/* Routes: where a spelled path leads, and by way of which links. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "fs/volumes.h"

typedef struct Route {
        char end[PATH_MAX];
        struct stat st; /* of the end; a mode of 0 if it does not exist */
        char **links;   /* the links on the way, and the directories that ".." took back */
        /* The first watched link that stood for the whole path and not for a directory above, or NULL. */
        char *last_link;
        /* It passes through a loop, a filesystem that we cannot enter, or a link that can change unseen or leads each
         * process elsewhere. */
        bool unsure;
        bool lost;     /* ... and the rest of the way cannot be told at all */
        bool stubborn; /* set beforehand: go on where it is only unsure */
} Route;

/* Fails only for lack of memory. What does not exist is taken as it is spelled. */
int route_follow(Volumes *volumes, const char *spelled, Route *ret);
void route_done(Route *route);

/* Whether what is at its end exists, and only root and root's group can write to it. */
static inline bool route_ends_in_roots(const Route *route) {
        return route->st.st_mode && route->st.st_uid == 0 && !(route->st.st_mode & S_IWOTH) &&
               (route->st.st_gid == 0 || !(route->st.st_mode & S_IWGRP));
}

/* A RepositoryOpener and a MatchProbe, in place of the kernel's own lookup. `volumes` is a Volumes. */
int route_open(const char *path, bool follow, char ret_real[static PATH_MAX], void *volumes);
mode_t route_probe(const char *path, void *volumes);
