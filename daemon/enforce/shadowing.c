#include "enforce/shadowing.h"

#include "base/path.h"
#include "fs/mounts.h"
#include "fs/route.h"
#include "policy/match.h"
#include "policy/programs.h"
#include "proc/opener.h"
#include "proc/procfs.h"

/* Whoever searches PATH passes the bare name on as the first argument. Git passes what it found. */
static int shadows_command(const Policy *policy, const Process *opener, pid_t tid) {
        char name[PATH_MAX];
        int r = opener_command_name(tid, name);

        if (r < 0)
                return r == -EAGAIN ? r : 0;
        return (!strchr(name, '/') || (opener->exe && policy_is_checkout_tool(policy, opener->exe))) &&
               policy_is_command(policy, path_name(name));
}

/* A tool starts a program of its own by the whole path. A person types a bare name, or a relative path. */
static int shadows_helper(pid_t tid) {
        char name[PATH_MAX];
        int r = opener_command_name(tid, name);

        if (r < 0)
                return r == -EAGAIN ? r : 0;
        return name[0] == '/';
}

/* NULL after -m or -c, alone or in a cluster of options. */
static const char *find_script(char *const *argv) {
        for (size_t i = 1; argv && argv[0] && argv[i]; i++) {
                if (argv[i][0] != '-')
                        return argv[i];
                if (argv[i][1] != '-' && strpbrk(argv[i], "mc"))
                        break;
        }
        return NULL;
}

/* The directory that Python searches before its own. "" if it runs project code, which may import what it likes. */
static int find_first_directory(Triggers *triggers, const Process *opener, pid_t tid, char ret[static PATH_MAX]) {
        _cleanup_(route_done) Route route = {0};
        const char *script = find_script(opener->argv);
        char path[PATH_MAX];
        int r = procfs_link(tid, "cwd", ret);

        if (r < 0 || !script)
                return r;

        r = path_join(script[0] == '/' ? "" : ret, script, path) ?: route_follow(triggers->volumes, path, &route);
        if (r < 0 || !S_ISREG(route.st.st_mode))
                return r;

        path_parent(route.end, ret);
        if (!trigger_filter_has_file(triggers->filter, route.end) &&
            !policy_may_match(triggers->policy->now, route.end))
                ret[0] = 0;
        return 0;
}

static int shadows_module(Triggers *triggers, const Family *family, const Process *opener, pid_t tid) {
        char asked[PATH_MAX], first[PATH_MAX];
        Match matches[MATCHES_MAX];
        size_t count;
        int r;

        if (!opener->exe || !family_has_loader(family, opener->exe))
                return 0;

        r = opener_asked_path(tid, asked) ?: find_first_directory(triggers, opener, tid, first);
        if (r < 0)
                return r == -EAGAIN ? r : 1;

        mounts_canonicalize(volumes_mounts(triggers->volumes), asked);
        mounts_canonicalize(volumes_mounts(triggers->volumes), first);
        count = policy_match(triggers->policy->now, asked, route_probe, triggers->volumes, matches);
        for (size_t i = 0; i < count; i++)
                if (matches[i].family == family && matches[i].base_length == strlen(first) && startswith(asked, first))
                        return 1;
        return 0;
}

int shadowing_applies(Triggers *triggers, const Family *family, const Process *opener, pid_t tid) {
        if (family->general == GENERAL_HELPER)
                return shadows_helper(tid);
        return family->general == GENERAL_COMMAND ? shadows_command(triggers->policy->now, opener, tid)
                                                  : shadows_module(triggers, family, opener, tid);
}
