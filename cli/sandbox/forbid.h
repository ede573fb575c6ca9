/* Closing the ways out of a sandbox that have no path, and so cannot be hidden by a mount. */
#pragma once

/* Returns the descriptor of a seccomp filter, for bubblewrap to inherit. */
int forbid_terminal_injection(void);
/* Confines this process and what it starts, where the kernel can. */
int forbid_abstract_sockets(const char *bubblewrap);
