/* The daemon's objects in words: files, their directives and processes. */
#pragma once

#include "client/content.h"
#include "ui/output.h"

#define SHOW_ALL SIZE_MAX

/* Ends the line with "handoff VERB PATH", quoted so that it can be pasted. `path` has the name's own bytes. */
void show_command(Output *out, const char *verb, const char *path);
/* Ends the line of an Approval, a Trust or a Viewer, and says whose it is if that is another user. */
void show_decider(Output *out, const json_t *decision);

/* These add to the present line. "codex (run 12)", for a File or an Event. */
void show_author(Output *out, const json_t *object);
void show_arguments(Output *out, const json_t *argv, size_t limit);
void show_process(Output *out, const json_t *process);
/* An item's state, path and size. */
void show_title(Output *out, json_t *item);
void show_state(Output *out, const json_t *file);

/* These end their lines. The state, path and author of an item. */
void show_heading(Output *out, json_t *item);
/* The name of one of an item's several files. */
void show_member(Output *out, json_t *item, const json_t *file);
/* A File's directives, up to `most`. Its content may be empty. Returns how many are not shown in full. */
size_t show_directives(Output *out, const json_t *file, const Content *content, size_t most);
/* The directives of an item's first files, up to `most` of each. */
void show_summary(Output *out, Client *client, json_t *item, size_t most);
