/* The names of the system's commands and modules, listed once so that the gate thread need not look at the disk. */
#include <glob.h>

#include "base/path.h"
#include "base/strv.h"
#include "policy/internal.h"

/* A name ends at the first byte that is in `ends`. */
static int add_names(Map *set, char *const *names, const char *ends) {
        STRV_FOREACH(path, names) {
                const char *name = path_name(*path);

                if (map_put(set, name, strcspn(name, ends), set) < 0)
                        return -ENOMEM;
        }
        return 0;
}

static int add_directories(Map *set, char *const *dirs, const char *ends) {
        STRV_FOREACH(dir, dirs) {
                _cleanup_(globfree) glob_t found = {0};
                char pattern[PATH_MAX];

                if (path_join(*dir, "*", pattern) < 0)
                        return -ENAMETOOLONG;
                if (glob(pattern, GLOB_NOSORT, NULL, &found) == GLOB_NOSPACE ||
                    add_names(set, found.gl_pathv, ends) < 0)
                        return -ENOMEM;
        }
        return 0;
}

int policy_add_system_names(Policy *policy) {
        const Settings *settings = &policy->settings;
        int r = add_names(&policy->commands, settings->commands, "");

        if (r >= 0)
                r = add_directories(&policy->commands, settings->command_directories, "");
        if (r >= 0)
                r = add_names(&policy->modules, settings->modules, "");
        return r < 0 ? r : add_directories(&policy->modules, settings->module_directories, ".");
}
