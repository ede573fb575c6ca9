/* The worker's own side, and the messages between it and the daemon.
 *
 * A message is a frame: a 32-bit size, and that many bytes. The daemon's hold fields, each a frame whose last byte
 * is a NUL, or an empty frame for NULL. Its first message has the policy's overlays, which the worker answers
 * with an empty frame once it is confined. Each later one has a subject, and is answered with JSON. */
#pragma once

#include "base/buffer.h"
#include "inspect/inspect.h"
#include "policy/policy.h"

#define WORKER_REPLY_MAX ((size_t) 4 << 20)

typedef uint32_t FrameSize;

/* These append one message. */
int worker_process_put_policy(Buffer *output, const Policy *policy);
int worker_process_put_subject(Buffer *output, const Subject *subject);

/* Is the worker, in a process that has just been forked. */
_Noreturn void worker_process_main(int socket, int lifeline);
