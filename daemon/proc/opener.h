/* What /proc shows of a thread that the gate has stopped in an open. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "fs/volumes.h"
#include "verdict/verdict.h"

/* How it opens the file: ACCESS_UNKNOWN if it has not gone to sleep yet, so ask again. */
Access opener_access(pid_t tid);

/* Whether it opens with O_NOFOLLOW. */
bool opener_follows_no_link(pid_t tid);

/* The path that it asked for, made absolute by text alone. */
int opener_asked_path(pid_t tid, char ret[static PATH_MAX]);
/* The first argument that it gives to the program. -ENOEXEC if it is not executing one. */
int opener_command_name(pid_t tid, char ret[static PATH_MAX]);
/* Its executable, if that is a file that only root can change, under the name by which we know it too. */
int opener_trusted_exe(Volumes *volumes, pid_t tid, char ret[static PATH_MAX]);
/* Whether it has gone, or has a signal waiting that a person sends to give up. */
bool opener_gave_up(pid_t tid);
/* Whether a thread that we let through may not have got its descriptor yet. */
bool opener_may_be_opening(pid_t tid);
