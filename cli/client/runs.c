#include "client/runs.h"

#include "base/log.h"
#include "base/path.h"

bool run_is_here(const json_t *run) {
        _cleanup_free_ char *project = NULL;
        char dir[PATH_MAX], marker[PATH_MAX];

        if (json_to_text(reply_get(run, "project"), &project) < 0 || !getcwd(dir, sizeof dir) ||
            !path_below(dir, project))
                return false;

        /* The home is no project, and a repository inside one is a project of its own. */
        for (; !streq(dir, project); path_parent(dir, dir))
                if (path_below(getenv("HOME") ?: "/", project) ||
                    (path_join(dir, ".git", marker) == 0 && access(marker, F_OK) == 0))
                        return false;
        return true;
}

/* An undo that was declined has nothing to show or to take back. */
static int note_last(json_t *runs, void *last) {
        json_t *run;
        size_t i;

        json_array_foreach(runs, i, run)
                if (run_is_here(run) && (!reply_get(run, "undoes") || reply_number(run, "files") > 0))
                        *(long long *) last = reply_number(run, "id");
        return 0;
}

int run_find_last(Client *client, long long *ret) {
        int r;

        *ret = 0;
        r = client_pages(client, "Runs", json_object(), "runs", note_last, ret);
        if (r < 0 || *ret > 0)
                return r;

        log_line("no agent has run in this project; see 'handoff runs'");
        return -ENOENT;
}

int run_await_checkpoint(Client *client, long long run, json_t **ret) {
        for (;;) {
                int r = client_call(client, "Checkpoint", json_pack("{sI}", "run", run), ret);

                if (r < 0 || !reply_flag(*ret, "busy"))
                        return r;
                json_decref(TAKE_PTR(*ret));
                log_line("still saving the project of run %lld", run);
        }
}
