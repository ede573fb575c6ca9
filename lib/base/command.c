#include "base/command.h"

#include <unistd.h>

#include "base/cleanup.h"
#include "base/path.h"

bool command_is_installed(const char *name) {
        static const char *const dirs[] = {"/usr/bin",        "/usr/sbin", "/usr/local/bin",
                                           "/usr/local/sbin", "/bin",      "/sbin"};
        char path[PATH_MAX];

        for (size_t i = 0; i < ELEMENTSOF(dirs); i++)
                if (path_join(dirs[i], name, path) == 0 && access(path, F_OK) == 0)
                        return true;
        return false;
}
