/* Whether bubblewrap works for this user, and if not, why. */
#pragma once

#include <stdbool.h>

typedef struct ProbeFailure {
        char problem[512];
        const char *remedy;
} ProbeFailure;

/* Where bubblewrap is installed, or NULL. */
const char *probe_find_bubblewrap(void);

/* Makes a trial sandbox, since no setting tells: an AppArmor profile or a set-uid bit can exempt bubblewrap.
 * Returns true, and fills in `ret`, if that fails. */
bool probe_find_failure(ProbeFailure *ret);

/* Whether a setting of the kernel restricts ordinary users, so that what works for root may fail for them. */
bool probe_users_are_restricted(void);
