#include "reject/rights.h"

#include <grp.h>
#include <pwd.h>

#include "base/cleanup.h"

#define NOGROUP 65534

int rights_borrow(Rights *rights, uid_t uid, gid_t gid) {
        const struct passwd *user;
        int n;

        *rights = (Rights){.gid = getegid()};
        if (geteuid() != 0 || uid == 0)
                return 0;

        n = getgroups(0, NULL);
        if (n < 0)
                return negative_errno();
        rights->groups = calloc((size_t) n + 1, sizeof *rights->groups);
        if (!rights->groups || getgroups(n, rights->groups) < 0)
                return negative_errno();
        rights->n_groups = (size_t) n;
        rights->borrowed = true;

        user = getpwuid(uid);
        if ((user ? initgroups(user->pw_name, user->pw_gid) : setgroups(0, NULL)) < 0 ||
            setegid(user ? user->pw_gid : gid ?: NOGROUP) < 0 || seteuid(uid) < 0)
                return negative_errno();
        return 0;
}

void rights_return(Rights *rights) {
        /* To go on with one user's rights into the next user's files would be worse than to stop. */
        if (rights->borrowed &&
            (seteuid(0) < 0 || setegid(rights->gid) < 0 || setgroups(rights->n_groups, rights->groups) < 0))
                abort();

        free(rights->groups);
        *rights = (Rights){0};
}
