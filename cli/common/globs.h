/* The policy's globs, turned into the caller's own paths. */
#pragma once

/* Spells out a leading "~" or "$R", and "$UID", and touches nothing else. */
int globs_expand(const char *pattern, const char *home, char **ret);
/* Adds what exists and matches to a string vector. */
int globs_find(const char *pattern, const char *home, char ***paths);
