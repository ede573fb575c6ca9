/* The janitor: a thread for the two chores that wait for a disk, so that no open waits for them. It shares
 * nothing with the others but a pipe. */
#pragma once

typedef struct Janitor Janitor;

int janitor_new(const char *ledger_path, Janitor **ret);
/* Waits for the chores that it has been given. */
void janitor_free(Janitor *janitor);

/* Closes a mount's descriptor. If that was the last use of the filesystem, the close writes it all out. */
void janitor_close(Janitor *janitor, int fd);
void janitor_checkpoint(Janitor *janitor);
