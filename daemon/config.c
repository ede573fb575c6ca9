#include "config.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/digest.h"
#include "base/log.h"
#include "base/path.h"
#include "base/strv.h"
#include "fs/safe-path.h"
#include "policy/policy.h"

static int check_policy_files(const Options *options, char **ret_error) {
        _cleanup_(globfree) glob_t drop_ins = {0};
        int r = safe_path_check(POLICY_DROP_IN_DIR, ret_error);

        (void) glob(POLICY_DROP_IN_DIR "/*.yaml", 0, NULL, &drop_ins);
        for (size_t i = 0; r >= 0 && i < drop_ins.gl_pathc; i++)
                r = safe_path_check(drop_ins.gl_pathv[i], ret_error);
        STRV_FOREACH(file, options->policies)
                if (r >= 0)
                        r = safe_path_check(*file, ret_error);
        return r;
}

int config_load_policy(const Options *options, CurrentPolicy *ret, char **ret_error) {
        _cleanup_(policy_freep) Policy *policy = NULL;
        Digest version = digest_of(HANDOFF_VERSION, strlen(HANDOFF_VERSION));
        int r = check_policy_files(options, ret_error);

        if (r >= 0)
                r = policy_load(POLICY_DROP_IN_DIR, options->policies, &policy, ret_error);
        if (r >= 0)
                r = policy_add_system_names(policy);
        if (r < 0)
                return r;

        ret->epoch = policy_fingerprint(policy) ^ digest_short(&version);
        ret->now = TAKE_PTR(policy);
        return 0;
}

static int make_directory(const char *path, mode_t mode) {
        char parent[PATH_MAX];

        if (mkdir(path, mode) == 0)
                return chmod(path, mode) < 0 ? negative_errno() : 0;
        if (errno != ENOENT || !*path_parent(path, parent) || streq(parent, path))
                return errno == EEXIST ? 0 : negative_errno();
        return make_directory(parent, 0755) ?: mkdir(path, mode) < 0 ? negative_errno() : 0;
}

int config_open_ledger(const Options *options, int *ret_lock, Ledger **ret) {
        const char *dir = options->state_dir;
        _cleanup_free_ char *error = NULL;
        int r = make_directory(dir, 0700);

        if (r < 0)
                return log_errno(r, "cannot make %s", dir);

        r = safe_path_check(dir, &error);
        if (r < 0) {
                log_line("%s", error ?: strerrordesc_np(-r));
                return r;
        }

        *ret_lock = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (*ret_lock < 0 || flock(*ret_lock, LOCK_EX | LOCK_NB) < 0)
                return log_errno(negative_errno(), errno == EAGAIN ? "another handoffd is using %s" : "cannot open %s",
                                 dir);

        r = ledger_open(dir, ret);
        if (r == -EPROTONOSUPPORT)
                log_line(
                        "%s/ledger.db is in a newer format than this version's %d, and is left untouched; upgrade Handoff",
                        dir, LEDGER_FORMAT);
        else if (r < 0)
                log_with_errno(r, "cannot open the ledger in %s", dir);
        return r;
}
