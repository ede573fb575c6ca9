/* Varlink framing: JSON objects that each end in a NUL. io.handoff.Control.varlink describes the calls. */
#pragma once

#include "base/json.h"

#define VARLINK_INTERFACE "io.handoff.Control"
#define VARLINK_SOCKET_DEFAULT "/run/handoff/control"
#define VARLINK_CALL_MAX ((size_t) 1 << 20)

/* Takes the first whole message out of `input`. Returns 1 with the message, 0 if more bytes are needed,
 * -EMSGSIZE past `limit`, or -EBADMSG. */
int varlink_take(Buffer *input, size_t limit, json_t **ret);
int varlink_put(Buffer *output, const json_t *message);
