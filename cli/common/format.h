/* Small values in a person's words. Each macro gives a string that lives until the end of the caller's block. */
#pragma once

#include <limits.h>

#include "base/buffer.h"
#include "base/clock.h"

#define FORMAT_MAX 64
#define FORMAT_PATH_MAX ((size_t) 3 * PATH_MAX)

/* With "~" for $HOME. */
const char *format_path(const char *path, char text[static FORMAT_PATH_MAX]);
#define FORMAT_PATH(path) format_path(path, (char[FORMAT_PATH_MAX]){0})

/* "1 file", "2 files". */
const char *format_count(long long count, const char *noun, char text[static FORMAT_MAX]);
#define FORMAT_COUNT(count, noun) format_count(count, noun, (char[FORMAT_MAX]){0})

/* "4 minutes ago", "just now" or "in 2 hours", for a time from the daemon. */
const char *format_ago(const char *time, usec_t now, char text[static FORMAT_MAX]);
#define FORMAT_AGO(time) format_ago(time, clock_wall(), (char[FORMAT_MAX]){0})

/* "2026-12-25 11:02:11" in the local zone, for a time from the daemon. */
const char *format_time(const char *time, char text[static FORMAT_MAX]);
#define FORMAT_TIME(time) format_time(time, (char[FORMAT_MAX]){0})

/* "12 bytes", "1.5 MiB". */
const char *format_size(long long bytes, char text[static FORMAT_MAX]);
#define FORMAT_SIZE(bytes) format_size(bytes, (char[FORMAT_MAX]){0})

/* Appends a word that is safe to paste into bash, zsh or fish. A leading "~/" stays outside the quotes. */
int format_word(Buffer *buffer, const char *word);
/* The same for a word that is shown to be copied: what a terminal would not show as it is gets spelled out for
 * printf(1). With `no_blanks`, so does a space. */
int format_visible_word(Buffer *buffer, const char *word, bool no_blanks);
