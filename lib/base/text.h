/* UTF-8, and showing hostile text to a person. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* The length of the valid character that starts at `s`, or 0. */
size_t text_decode(const char *s, size_t size, uint32_t *ret);
int text_encode(Buffer *buffer, uint32_t c);

/* Appends `s` as one line in which nothing is hidden: controls, newlines, bidirectional and zero-width
 * marks and invalid bytes become \n, \x1b, \u{202e} and so on. */
int text_visible(Buffer *buffer, const char *s, size_t size);
