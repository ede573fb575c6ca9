#include "common/user-path.h"

#include "base/log.h"
#include "base/path.h"
#include "common/oom.h"

static int append_component(char path[static PATH_MAX], const char *name, bool follow) {
        char real[PATH_MAX];
        int r;

        if (streq(name, "."))
                return 0;
        if (streq(name, "..")) {
                path_parent(path, path);
                return 0;
        }

        r = path_join(path, name, path);
        if (r >= 0 && follow && realpath(path, real))
                path_prefix(real, PATH_MAX, path);
        return r;
}

int user_path_resolve(const char *given, char ret[static PATH_MAX]) {
        char name[PATH_MAX];

        if (!*given)
                return log_errno(-EINVAL, "the path is empty");
        if (*given == '/')
                path_prefix("/", 1, ret);
        else if (!getcwd(ret, PATH_MAX))
                return log_errno(negative_errno(), "cannot tell the working directory");

        for (const char *p = given + strspn(given, "/"); *p; p += strspn(p, "/")) {
                size_t n = strcspn(p, "/");
                int r = append_component(ret, path_prefix(p, n, name), p[n] == '/');

                if (r < 0)
                        return log_errno(r, "%.200s", given);
                p += n;
        }
        return 0;
}

int user_path_to_json(const char *given, json_t **ret) {
        char path[PATH_MAX];
        int r = user_path_resolve(given, path);

        if (r < 0)
                return r;

        *ret = json_from_text(path);
        return *ret ? 0 : oom_log();
}
