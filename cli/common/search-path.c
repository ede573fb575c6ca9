#include "common/search-path.h"

#include "base/strv.h"

int search_path_list(char ***ret) {
        _cleanup_(strv_freep) char **dirs = NULL;

        for (const char *p = getenv("PATH") ?: ""; *(p += strspn(p, ":")); p += strcspn(p, ":"))
                if (*p == '/' && strv_add_length(&dirs, p, strcspn(p, ":")) < 0)
                        return -ENOMEM;

        *ret = TAKE_PTR(dirs);
        return 0;
}
