/* Messages to stderr, one write each, with the program's name in front. Control characters in them are made
 * visible, so a hostile name is safe as an argument. The gate thread never calls these: stderr can block. */
#pragma once

#include "base/cleanup.h"

void log_line(const char *format, ...) _printf_(1, 2);

/* Adds ": " and the text of the negative errno `error`. */
void log_with_errno(int error, const char *format, ...) _printf_(2, 3);

/* The same, and evaluates to `error`. */
#define log_errno(error, ...)                                                                                          \
        ({                                                                                                             \
                int error_ = (error);                                                                                  \
                log_with_errno(error_, __VA_ARGS__);                                                                   \
                error_;                                                                                                \
        })
