#include "ui/selection.h"

#include <sys/stat.h>

#include "base/log.h"
#include "client/item.h"
#include "common/format.h"
#include "common/oom.h"
#include "common/user-path.h"

static int parse_directory(const char *given, json_t **ret) {
        char path[PATH_MAX];
        struct stat st;
        int r = user_path_resolve(given, path);

        if (r < 0)
                return r;
        if (lstat(path, &st) < 0)
                return log_errno(negative_errno(), "%s", given);

        /* An agent's link would choose what is decided. */
        if (!S_ISDIR(st.st_mode)) {
                log_line("%s is %s", given,
                         S_ISLNK(st.st_mode) ? "a symbolic link; give its target" : "not a directory");
                return -ENOTDIR;
        }

        *ret = json_from_text(path);
        return *ret ? 0 : oom_log();
}

int selection_parse(const Invocation *invocation, json_t **ret) {
        const char *under = invocation_value(invocation, "under"), *run = invocation_value(invocation, "run");
        _cleanup_json_ json_t *path = NULL;
        long long id = 0;
        int r;

        r = run ? invocation_run(invocation, run, &id) : 0;
        if (r == 0 && under)
                r = parse_directory(under, &path);
        if (r != 0)
                return r;

        *ret = run ? json_pack("{sO*sI}", "path", path, "run", id) : json_pack("{sO*}", "path", path);
        return *ret ? 0 : oom_log();
}

int selection_parse_or_paths(const Invocation *invocation, json_t **ret) {
        bool selects = invocation_has(invocation, "under") || invocation_has(invocation, "run");

        if (selects && invocation->n_args > 0)
                return invocation_misuse(invocation, "--under and --run take the place of PATH");
        if (!selects && invocation->n_args == 0)
                return invocation_misuse(invocation, "%s needs PATH..., --under or --run", invocation->verb->name);
        return selection_parse(invocation, ret);
}

const char *selection_nothing(const json_t *selection) {
        if (reply_get(selection, "path"))
                return "Nothing is pending there.";
        return reply_get(selection, "run") ? "Nothing of that run's is pending." : "Nothing is pending.";
}

bool selection_drop_shared(const json_t *selection, json_t *item) {
        bool dropped = false;

        for (size_t i = item_count(item); reply_get(selection, "run") && i-- > 0;) {
                if (!reply_flag(item_file(item, i), "shared"))
                        continue;

                log_line("%s is left pending, since not all of its change is that run's; see 'handoff review'",
                         FORMAT_PATH(reply_text(item_file(item, i), "path") ?: "?"));
                item_remove(item, i);
                dropped = true;
        }
        return dropped;
}
