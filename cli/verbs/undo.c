#include <sys/wait.h>

#include "base/log.h"
#include "base/strv.h"
#include "client/runs.h"
#include "common/format.h"
#include "common/oom.h"
#include "common/user-path.h"
#include "ui/ask.h"
#include "ui/invocation.h"
#include "undo/run-view.h"
#include "undo/undo-apply.h"
#include "undo/undo-triggers.h"

/* The child's status when it has changed nothing, and nothing is to be rejected either. */
#define EXIT_STOPPED 3

typedef struct Undo {
        const Invocation *invocation;
        Output *out;
        RunChanges *changes;
        char **paths;
        json_t *triggers;
} Undo;

static long long count_steps(const UndoPlan *plan, StepKind first, StepKind last) {
        long long count = 0;

        for (size_t i = 0; i < plan->changes->count; i++)
                count += plan->steps[i].kind >= first && plan->steps[i].kind <= last;
        return count;
}

static void show_step(Output *out, Style style, const char *verb, const char *path, const char *note) {
        output_styled(out, style, "  %-9s", verb);
        output_hang(out);
        output_line(out, "%s%s", path, note);
}

static void show_conflicts(Output *out, const UndoPlan *plan) {
        for (const Step *step = plan->steps; step < plan->steps + plan->changes->count; step++)
                if (step->kind == STEP_CONFLICT) {
                        output_styled(out, STYLE_ALARM, "  %-9s", "conflict");
                        output_hang(out);
                        output_line(out, "%s: %s", step->change->path, step->conflict);
                }
}

static void show_plan(const Undo *undo, const UndoPlan *plan) {
        Output *out = undo->out;
        json_t *file;
        size_t i;

        output_line(out, "Taking back run %lld in %s:", plan->changes->run, FORMAT_PATH(plan->changes->project));
        for (const Step *step = plan->steps; step < plan->steps + plan->changes->count; step++) {
                const char *path = step->change->path, *slash = file_change_is_directory(step->change) ? "/" : "";

                if (step->kind == STEP_REMOVE)
                        show_step(out, STYLE_RED, "remove", path, *slash ? "/, if it is empty" : "");
                else if (step->kind == STEP_RESTORE)
                        show_step(out, STYLE_GREEN, "restore", path, slash);
                else if (step->kind == STEP_MERGE)
                        show_step(out, STYLE_YELLOW, "merge", path, ", keeping what was changed since");
        }
        json_array_foreach(undo->triggers, i, file)
                show_step(out, STYLE_RED, "reject", FORMAT_PATH(reply_text(file, "path")), "");
        show_conflicts(out, plan);
        if (!undo->paths)
                run_view_show_rest(out, plan->changes);
        output_newline(out);
}

/* Joins or starts the undo's own run, and waits until what it is about to replace has been saved. */
static int begin(const Undo *undo, Client *client, long long *ret_run, SavedTree *ret_now) {
        _cleanup_json_ json_t *started = NULL, *saved = NULL;
        RunChanges *changes = undo->changes;
        int r = client_connect(client, undo->invocation->socket) ?: client_check_daemon(client)
                ?: client_call(client, "StartUndo", json_pack("{sI}", "run", changes->run), &started);

        *ret_run = reply_number(started, "run");
        r = r ?: run_await_checkpoint(client, *ret_run, &saved);
        if (r < 0)
                return r;
        if (!reply_text(saved, "after")) {
                log_line("nothing was changed, since the project could not be saved first: %s",
                         reply_text(saved, "problem") ?: "?");
                return -ENODATA;
        }

        r = saved_tree_open(&changes->store, reply_text(saved, "after"), ret_now);
        return r < 0 ? run_changes_fail(changes, r) : 0;
}

static int carry_out(const Undo *undo, Client *client, long long own, UndoPlan *plan) {
        long long known = count_steps(plan, STEP_CONFLICT, STEP_CONFLICT), done, left;
        _cleanup_json_ json_t *saved = NULL;
        Output *out = undo->out;

        if (output_flush(out) < 0 || undo_apply(plan) < 0)
                return EXIT_STOPPED;
        /* So that the person's next edit comes after this run, and not during it. */
        (void) run_await_checkpoint(client, own, &saved);

        done = count_steps(plan, STEP_REMOVE, STEP_MERGE);
        left = count_steps(plan, STEP_CONFLICT, STEP_CONFLICT);
        if (left > known)
                show_conflicts(out, plan);
        output_printf(out, "Took back %s", FORMAT_COUNT(done, "change"));
        if (left > 0)
                output_styled(out, STYLE_ALARM, ", and left %s", FORMAT_COUNT(left, "conflict"));
        output_line(out, ".");
        if (done > 0 && own != plan->changes->run)
                output_line(out, "To bring %s back: handoff undo %lld", done > 1 ? "them" : "it", own);
        return output_flush(out) < 0 || left > 0;
}

/* This process becomes a run, and so can no longer reject. Returns its exit status. */
static int undo_files(const Undo *undo) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(undo_plan_done) UndoPlan plan = {0};
        _cleanup_(saved_tree_done) SavedTree now = {0};
        bool rejects = json_array_size(undo->triggers) > 0;
        long long own = 0;

        if (begin(undo, &client, &own, &now) < 0 || undo_plan_make(undo->changes, &now, undo->paths, &plan) < 0)
                return EXIT_STOPPED;
        if (undo->paths && !rejects && count_steps(&plan, STEP_NOTHING, STEP_MERGE) == 0) {
                log_line("run %lld changed nothing there that its checkpoint covers; see 'handoff diff --run %lld'",
                         undo->changes->run, undo->changes->run);
                return EXIT_STOPPED;
        }

        show_plan(undo, &plan);
        if (!invocation_has(undo->invocation, "yes") && (rejects || count_steps(&plan, STEP_REMOVE, STEP_MERGE) > 0)) {
                output_printf(undo->out, "Go ahead?");
                if (ask_confirm(undo->out, "Nothing was changed.") < 0)
                        return EXIT_STOPPED;
        }
        return carry_out(undo, &client, own, &plan);
}

static int undo_in_child(const Undo *undo) {
        pid_t child = fork();
        int status;

        if (child == 0) {
                status = undo_files(undo);
                (void) output_flush(undo->out);
                _exit(status);
        }
        if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
                return log_errno(negative_errno(), "cannot start the undo");
        if (!WIFEXITED(status))
                log_line("the undo was cut short; repeat it to finish, or see 'handoff runs' to take it back");
        return WIFEXITED(status) && WEXITSTATUS(status) != EXIT_STOPPED ? WEXITSTATUS(status) : -ECANCELED;
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(run_changes_done) RunChanges changes = RUN_CHANGES_INIT;
        _cleanup_(strv_freep) char **paths = NULL;
        _cleanup_json_ json_t *triggers = NULL;
        _cleanup_(output_close) Output out;
        char path[PATH_MAX];
        long long id;
        int r, left;

        output_open(&out, STDOUT_FILENO);
        r = invocation_run(invocation, invocation->args[0], &id);
        for (char **given = invocation->args + 1; r == 0 && *given; given++)
                r = user_path_resolve(*given, path) ?: strv_add(&paths, path) < 0 ? oom_log() : 0;
        r = r ?: (invocation_has(invocation, "yes") ? 0 : ask_require("undo")) ?: client_connect(&client, invocation->socket)
            ?: run_changes_load(&client, id, &changes) ?: run_changes_require(&changes)
            ?: undo_triggers_find(&client, &changes, paths, &triggers);
        if (r != 0)
                return r;

        r = undo_in_child(&(Undo){invocation, &out, &changes, paths, triggers});
        left = r < 0 ? r : undo_triggers_reject(&out, &client, triggers);
        return left ?: output_flush(&out) ?: r;
}

const Verb verb_undo = {
        .name = "undo",
        .arguments = "RUN [PATH]...",
        .summary = "Take back what a run changed in its project",
        .details =
                "It shows what it will do, and asks. Later edits stay, and a file that is in conflict is left alone. "
                "An undo is a run too, so it can be undone. RUN is a number from 'handoff runs', or 'last'.",
        .options = {OPTION_YES},
        .min_args = 1,
        .max_args = VERB_ARGS_ANY,
        .run = run,
};
