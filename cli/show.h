/* The daemon's objects in words: files, their directives, processes and events. */
#pragma once

#include "lines.h"
#include "output.h"

#define SHOW_ALL SIZE_MAX

/* Hostile text with its padding folded. Past about `limit` bytes, only its start and its end, and then it
 * returns false. */
bool show_text(Output *out, Style style, Slice text, size_t limit);
/* "handoff VERB PATH", quoted so that it can be pasted. */
void show_command(Output *out, const char *verb, const char *path);

/* These add to the present line. "codex (run 12)", for a File or an Event. */
void show_author(Output *out, const json_t *object);
void show_arguments(Output *out, const json_t *argv, size_t limit);
void show_process(Output *out, const json_t *process);
void show_state(Output *out, const json_t *file);

/* These end their lines. The state, path and author of an item. */
void show_heading(Output *out, json_t *item);
/* The name of one of an item's several files. */
void show_member(Output *out, json_t *item, const json_t *file);
/* A File's directives, up to `most`. `text` is its content, or empty; a value that the daemon cut is taken from it.
 * Returns how many are not shown in full. */
size_t show_directives(Output *out, const json_t *file, Slice text, size_t most);
/* An item in a few lines. */
void show_summary(Output *out, json_t *item);
void show_event(Output *out, const json_t *event, bool with_path);
