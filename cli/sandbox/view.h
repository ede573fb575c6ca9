/* What a sandbox sees: a set of paths, each with a kind of access. All else is absent. Where one path lies in
 * another, the longer decides. Start from {0}. A failure is remembered, and view_arguments() returns it. */
#pragma once

#include <stddef.h>

/* For one and the same path, the later kind wins. */
typedef enum Access {
        ACCESS_EMPTY,   /* an empty, read-only directory to hold others */
        ACCESS_SCRATCH, /* an empty directory whose content is thrown away */
        ACCESS_LINK,    /* a symbolic link to where the path really leads */
        ACCESS_NEEDED,  /* read-only, unless it is in sight anyway */
        ACCESS_WRITE,
        ACCESS_READ,
        ACCESS_HIDE,
} Access;

typedef struct Mount {
        char *path;
        char *real; /* with links resolved */
        Access access;
} Mount;

typedef struct View {
        Mount *mounts;
        size_t count;
        int error;
} View;

void view_done(View *view);
/* A path that is not absolute is ignored, and so is a missing one unless the sandbox makes it up. */
void view_add(View *view, const char *path, Access access);
/* Adds bubblewrap's options to a string vector. */
int view_arguments(View *view, char ***arguments);
