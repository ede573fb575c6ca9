/* Root changes a user's file with that user's rights, and so can be led nowhere that the user could not go. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct Rights {
        bool borrowed;
        gid_t gid;
        gid_t *groups;
        size_t n_groups;
} Rights;

/* Does nothing unless we are root and `uid` is not. `gid` is for a user that the user database lacks. */
int rights_borrow(Rights *rights, uid_t uid, gid_t gid);
void rights_return(Rights *rights);
