/* NULL-terminated arrays of owned strings. NULL is an empty one. */
#pragma once

#include "base/cleanup.h"

#define STRV_FOREACH(s, strv) for (__typeof__(*(strv)) *s = (strv); s && *s; s++)

void strv_free(char **strv);
DEFINE_CLEANUP(char **, strv_free)

size_t strv_length(char *const *strv);
bool strv_contains(char *const *strv, const char *s);
/* Adds a copy of `s`, or of its first `length` bytes. */
int strv_add(char ***strv, const char *s);
int strv_add_length(char ***strv, const char *s, size_t length);
int strv_copy(char *const *strv, char ***ret);
/* Splits strings that each end in a NUL, as in /proc/PID/cmdline. */
int strv_from_nulstr(const char *data, size_t size, char ***ret);
