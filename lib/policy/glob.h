/* Shell-style globs: "*", "?", "[a-z]", "[!a-z]", "\" and "{a,b}". A slash is a character like any other. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define GLOB_EXPANSIONS_MAX 1024

/* Braces must have been expanded. Takes time in proportion to the two lengths multiplied, at worst. */
bool glob_match(const char *glob, const char *text, size_t length, bool ignore_case);
/* The first glob that matches decides, and one that starts with "!" says no. */
bool globs_match(char *const *globs, const char *text, bool ignore_case);
bool glob_is_literal(const char *glob);

/* Adds each expansion of the braces. -EINVAL if they do not pair up, -E2BIG if there are too many. */
int glob_expand(const char *glob, char ***strv);
/* A glob that matches this text alone, or NULL. */
char *glob_escape(const char *text);
