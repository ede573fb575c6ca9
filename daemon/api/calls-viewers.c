#include "api/calls-viewers.h"

#include <elf.h>

#include "base/json.h"
#include "ledger/viewers.h"
#include "policy/programs.h"

#define VIEWERS_PER_USER_MAX 32
/* As much of a script's first line as the kernel reads. */
#define FIRST_LINE_MAX 256

/* Any other script only starts the program that opens the files. */
static bool opens_files_itself(const Policy *policy, const Snapshot *program) {
        char line[FIRST_LINE_MAX + 1] = "", *state;

        if (pread(program->fd, line, FIRST_LINE_MAX, 0) < 0)
                return false;
        if (!startswith(line, "#!"))
                return startswith(line, ELFMAG);

        line[strcspn(line, "\n")] = 0;
        for (char *word = strtok_r(line + 2, " \t", &state); word; word = strtok_r(NULL, " \t", &state))
                if (policy_is_interpreter(policy, word))
                        return true;
        return false;
}

/* Returns 1 if the file is fit to be a viewer and has this digest, and otherwise what the method should. */
static int call_check_program(Viewers *viewers, Call *call, const char *path, const Digest *digest) {
        _cleanup_(snapshot_done) Snapshot program = SNAPSHOT_NONE;
        Author author;
        int r;

        /* Of another user's files, nobody learns even whether they exist. */
        if (snapshot_take(viewers->volumes, path, -1, &program) < 0 || !program.version.executable ||
            !(call_may_see(call, program.st.st_uid) || (program.st.st_uid == 0 && (program.st.st_mode & S_IROTH))))
                return call_fail(call, ERROR_NOT_FOUND,
                                 "%s is no program of yours or of root's on a filesystem that "
                                 "Handoff can read",
                                 path);
        if (program.st.st_size > HASHER_SIZE_MAX)
                return call_fail(call, ERROR_FAILED,
                                 "%s is " SYNTAX_TOO_LARGE "; install it as root, and it needs no "
                                 "naming",
                                 path);
        if (author_queue_find(viewers->authors, &program.file, &author) && author.stamp.origin == ORIGIN_AGENT)
                return call_fail(call, ERROR_REFUSED,
                                 "an agent wrote %s, so it may be any program; install it yourself", path);

        r = viewers_hash(viewers, &program);
        if (r == -EBUSY || (r >= 0 && !digest_equal(&program.version.digest, digest)))
                return call_fail(call, ERROR_CHANGED, "%s is being changed", path);
        if (r < 0)
                return r;

        if (!opens_files_itself(viewers->policy->now, &program))
                return call_fail(call, ERROR_FAILED, "%s only starts another program; name that one", path);
        return 1;
}

static int call_add_viewer(Call *call) {
        ViewerCalls *calls = call->userdata;
        DecisionCalls *decisions = calls->decisions;
        char path[PATH_MAX];
        Digest digest;
        int r;

        if (!call_path(decisions->volumes, call, call->parameters, true, path) ||
            !call_digest(call, call->parameters, true, &digest) ||
            !call_may_approve(decisions, call, "name a viewer", path))
                return CALL_DONE;

        if (!viewers_may_name(calls->viewers, path))
                return call_fail(call, ERROR_REFUSED,
                                 "%s may run what it reads. A viewer needs a name from the policy's `viewers`, such as "
                                 "restic: rename it if it is one of those, or have root add its name there",
                                 path);
        if (ledger_count_other_viewers(decisions->ledger, call->uid, path) >= VIEWERS_PER_USER_MAX)
                return call_fail(call, ERROR_FAILED, "you have %d viewers already; remove one", VIEWERS_PER_USER_MAX);

        r = call_check_program(calls->viewers, call, path, &digest);
        if (r <= 0)
                return r;

        ledger_add_viewer(decisions->ledger, call->uid, path, &digest);
        audit_relaxed(decisions->audit, "trusted", path, call->uid, lineage_live(decisions->lineage, call->pid),
                      "it is a viewer, and may read held files");
        return call_commit(decisions, call, json_object());
}

static int call_remove_viewer(Call *call) {
        DecisionCalls *decisions = ((ViewerCalls *) call->userdata)->decisions;
        char path[PATH_MAX];

        if (!call_path(decisions->volumes, call, call->parameters, true, path) ||
            !call_is_person(decisions, call, "remove a viewer", path))
                return CALL_DONE;
        if (ledger_remove_viewer(decisions->ledger, call->uid, path) == 0 && !ledger_error(decisions->ledger))
                return call_fail(call, ERROR_NOT_FOUND, "you have not named %s a viewer", path);

        audit_relaxed(decisions->audit, "trusted", path, call->uid, lineage_live(decisions->lineage, call->pid),
                      "it is no longer a viewer");
        return call_commit(decisions, call, json_object());
}

static int collect_viewer(const ViewerRow *row, void *list) {
        return json_array_append_new(list, json_pack("{s:o, s:o, s:I, s:o}", "path", json_from_text(row->path),
                                                     "sha256", json_from_digest(&row->digest), "uid",
                                                     (json_int_t) row->uid, "time", json_from_time(row->time)));
}

static int call_viewers(Call *call) {
        ViewerCalls *calls = call->userdata;
        _cleanup_json_ json_t *list = json_array();

        if (ledger_each_viewer(calls->viewers->ledger, call->uid, collect_viewer, list) < 0)
                return -ENOMEM;
        return call_reply(call, json_pack("{s:O}", "viewers", list));
}

const Method viewer_methods[] = {
        {VARLINK_INTERFACE ".AddViewer", call_add_viewer, .freshness = FRESHNESS_EVENTS},
        {VARLINK_INTERFACE ".RemoveViewer", call_remove_viewer, .freshness = FRESHNESS_EVENTS},
        {VARLINK_INTERFACE ".Viewers", call_viewers, .freshness = FRESHNESS_NONE},
        {0},
};
