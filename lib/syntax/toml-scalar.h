/* TOML's strings, numbers and dates. Each function leaves what it read in the Reading's value. */
#pragma once

#include "syntax/reading.h"

/* One part of a key: bare, or a string on one line. */
int toml_read_name(Reading *reading);
int toml_read_scalar(Reading *reading, EntryType *ret_type);

static inline bool toml_accept_newline(Reading *reading) {
        return reading_accept(reading, "\n") || reading_accept(reading, "\r\n");
}

static inline bool toml_is_text(int c) {
        return c == '\t' || (c >= ' ' && c != 0x7F);
}
