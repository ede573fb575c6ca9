#include "base/command.h"

#include <unistd.h>

#include "base/path.h"
#include "base/strv.h"

bool command_is_installed(char *const *dirs, const char *name) {
        char path[PATH_MAX];

        STRV_FOREACH(dir, dirs)
                if (path_join(*dir, name, path) == 0 && access(path, F_OK) == 0)
                        return true;
        return false;
}
