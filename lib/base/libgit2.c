#include "base/libgit2.h"

#include <dlfcn.h>

#include "base/log.h"

#define STRING(x) #x
#define SONAME(major, minor) "libgit2.so." STRING(major) "." STRING(minor)
#define FIND(name) found = found && (ret->name = dlsym(library, "git_" #name));

int libgit2_load(Git *ret) {
        const char *name = SONAME(LIBGIT2_VER_MAJOR, LIBGIT2_VER_MINOR);
        void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
        bool fresh = !library, found;

        library = library ?: dlopen(name, RTLD_LAZY);
        found = library;
        LIBGIT2_FUNCTIONS(FIND)
        if (!found) {
                log_line("this needs libgit2: %s", dlerror() ?: name);
                return -ELIBACC;
        }

        return fresh && ret->libgit2_init() < 0 ? log_errno(-ELIBACC, "cannot start libgit2") : 0;
}

const char *libgit2_error(const Git *git) {
        const git_error *error = git->error_last();

        return error ? error->message : "libgit2 failed";
}
