/* Bytes in JSON.
 *
 * Names and arguments need not be UTF-8, and JSON must be. A NUL, or a byte that is no part of a valid
 * character, becomes the private-use character U+EF00 plus its value, and so does each byte of a character
 * in that range itself. Nothing is lost, and two names never give one string. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/digest.h"

#define _cleanup_json_ _cleanup_(json_decrefp)

/* These give JSON null for NULL, 0 or an unset digest, and NULL when memory runs out. */
json_t *json_from_bytes(const char *data, size_t size);
json_t *json_from_text(const char *s);
json_t *json_from_strv(char *const *strv);
json_t *json_from_time(usec_t wall);
json_t *json_from_digest(const Digest *digest);
json_t *json_from_base64(const void *data, size_t size);

/* These give -EINVAL for a value of another type. json_to_text() also refuses a NUL. */
int json_to_bytes(const json_t *value, Buffer *buffer);
int json_to_text(const json_t *value, char **ret);
int json_to_strv(const json_t *value, char ***ret);
int json_to_base64(const json_t *value, Buffer *buffer);

/* Appends a value's text. Only ASCII is written, so no character in it can act on a terminal. */
int json_format(const json_t *value, size_t flags, Buffer *buffer);
