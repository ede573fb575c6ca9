/* What one process is running: its executable and arguments, and which program of the policy's that is. */
#pragma once

#include <sys/types.h>

#include "fs/timed-call.h"
#include "policy/policy.h"
#include "policy/programs.h"

#define IMAGE_ARGUMENTS_MAX 64

/* Never changes, and is shared with the children that have not yet run anything else. */
typedef struct Image {
        unsigned refs;
        size_t size;
        const char *exe;
        char **argv; /* cut short if it is long; NULL if it could not be read */
} Image;

/* All images together. Past a budget, new ones have no arguments. Start from {0}. */
typedef struct Images {
        size_t bytes;
        TimedCalls calls;      /* for processes in runs, which can use it up */
        TimedCalls host_calls; /* for the rest */
} Images;

void images_done(Images *images);

/* NULL for a kernel thread, or a process that is gone. If it is `hostile`, it is given no chance to block us. */
Image *image_read(Images *images, pid_t pid, bool hostile);
/* For a process that /proc cannot be asked about. `argv` may be NULL. */
Image *image_make(Images *images, const char *exe, char *const *argv);
/* Both take NULL. */
Image *image_ref(Image *image);
void image_unref(Images *images, Image *image);

/* The program that this is, by its executable or by the script that it interprets, or NULL. */
const Program *image_program(Images *images, const Image *image, pid_t pid, bool hostile, const Policy *policy);
/* The agent that a name in the process's environment gives away, or NULL. No value is looked at or kept. */
const Program *image_marker(pid_t pid, const Policy *policy);
bool image_has_marker(pid_t pid, char *const *names);
