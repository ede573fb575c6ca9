/* Taking away what a helper process does not need: from a worker, everything, in two steps. These act on the calling
 * process, which has one thread. */
#pragma once

#include <sys/types.h>

/* The only descriptor that it can still use. */
#define CONFINE_SOCKET_FD 0
/* Address space, for the largest file as it came, as UTF-8, as one value, and in the tree of its keys. */
#define CONFINE_MEMORY_MAX (1UL << 30)

/* For the other helper processes: leaves it with these capabilities alone, as cap_from_text() spells them. */
int confine_capabilities(const char *text);

/* Leaves it as nobody, with no capability, with limits, and with no descriptor but these two. It is killed as
 * soon as the other end of the pipe `lifeline` is closed. It can still read files that anyone can. */
int confine_identity(int socket, int lifeline);
/* Leaves it with that user's rights and no others. The user cannot trace it. It is killed as soon as the other end of
 * `socket` sends more, or shuts down. */
int confine_to_user(int socket, uid_t uid);

/* Leaves it able to compute, to use memory and to talk on the socket. Anything else kills it. */
int confine_system_calls(void);
