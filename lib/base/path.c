#include "base/path.h"

#include "base/cleanup.h"

const char *path_name(const char *path) {
        const char *slash = strrchr(path, '/');

        return slash ? slash + 1 : path;
}

size_t path_parent_length(const char *path) {
        size_t n = (size_t) (path_name(path) - path);

        return n > 1 ? n - 1 : n;
}

char *path_prefix(const char *path, size_t length, char ret[static PATH_MAX]) {
        length = strnlen(path, length < PATH_MAX ? length : PATH_MAX - 1);
        memmove(ret, path, length);
        ret[length] = 0;
        return ret;
}

char *path_parent(const char *path, char ret[static PATH_MAX]) {
        return path_prefix(path, path_parent_length(path), ret);
}

int path_join(const char *dir, const char *name, char ret[static PATH_MAX]) {
        size_t n = strlen(dir), m = strlen(name), slash = m > 0 && n > 0 && dir[n - 1] != '/';

        if (n + slash + m >= PATH_MAX)
                return -ENAMETOOLONG;

        memmove(ret, dir, n + 1);
        ret[n] = '/';
        memcpy(ret + n + slash, name, m + 1);
        return 0;
}

const char *path_below(const char *path, const char *dir) {
        const char *rest = startswith(path, dir);

        if (!rest || !*rest || streq(dir, "/"))
                return rest;
        return *rest == '/' ? rest + 1 : NULL;
}

bool path_is_tidy(const char *path) {
        return path[0] == '/' && strlen(path) < PATH_MAX && !strstr(path, "//") && !strstr(path, "/./") &&
               !strstr(path, "/../") && !endswith(path, "/.") && !endswith(path, "/..") &&
               (!path[1] || !endswith(path, "/"));
}
