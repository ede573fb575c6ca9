#include "reject/reject.h"

#include "base/log.h"
#include "client/item.h"
#include "common/format.h"
#include "common/oom.h"
#include "reject/rewrite.h"
#include "ui/ask.h"
#include "ui/diff.h"
#include "ui/show.h"

#define REPORT_ROWS 40

void rejection_done(Rejection *rejection) {
        policy_freep(&rejection->policy);
}

static int load_policy(Rejection *rejection) {
        int r = rejection->policy ? 0 : policy_load(POLICY_DROP_IN_DIR, NULL, &rejection->policy, NULL);

        /* The drop-ins need not be readable by users. */
        if (r < 0)
                r = policy_parse(NULL, 0, &rejection->policy, NULL);
        return r < 0 ? log_errno(r, "cannot load the policy") : 0;
}

static int prepare(Rejection *rejection, const json_t *file, Plan *ret) {
        return output_flush(rejection->out) ?: load_policy(rejection)
               ?: plan_make(rejection->client, rejection->policy, file, rejection->discard_edits, ret);
}

/* Says on stderr what to type to go further. */
static void advise(const char *advice, const char *option, const Plan *plan) {
        _cleanup_(output_close) Output err;

        output_open(&err, STDERR_FILENO);
        output_printf(&err, "handoff: %s: ", advice);
        show_command(&err, option, plan->pending.path);
}

static int prepare_or_explain(Rejection *rejection, const json_t *file, Plan *ret) {
        int r = prepare(rejection, file, ret);

        if (r == -ENOTUNIQ) {
                log_line("cannot tell your edits of %s from the agent's",
                         FORMAT_PATH(ret->referrer.path ?: ret->pending.path));
                advise("take the agent's part out yourself, or drop both", "reject --discard-edits", ret);
        }
        return r;
}

static bool goes_aside(const Plan *plan) {
        return plan->changed->current.type != VERSION_ABSENT && !plan->changed->current.kept;
}

/* A change that is in conflict is not one to the file as it is now. */
static const FullVersion *shown_result(const Plan *plan) {
        return reply_flag(plan->changed->parked, "conflict") ? &plan->changed->trusted : &plan->result;
}

static void describe(Output *out, const Plan *plan, bool done) {
        const Content *content = plan->changed;
        const char *path = FORMAT_PATH(content->path);

        if (plan_leaves_file(plan))
                output_printf(out, "%s the parked change to %s", done ? "dropped" : "drop", path);
        else if (plan->result.type == VERSION_ABSENT)
                output_printf(out, done ? "removed %s" : "remove %s", path);
        else if (version_equal(&plan->result, &content->trusted))
                output_printf(out, "put %s back to its last trusted version", path);
        else
                output_printf(out, "%s the %s change out of %s, keeping the rest", done ? "took" : "take",
                              plan->agent_only ? "agent's" : "pending", path);

        if (goes_aside(plan))
                output_printf(out, "; the present file %s in " REWRITE_ASIDE " beside it", done ? "is" : "will be");
}

static const char *loss_text(const Plan *plan, Loss loss) {
        if (loss == LOSS_TRACKED)
                return "this file is tracked by git, which will show that as a change";
        if (loss == LOSS_MAYBE_TRACKED)
                return "git's index cannot be read, so this file may be tracked";
        if (loss == LOSS_EARLIER)
                return "the earlier version was too large to keep, so all that was in the file goes too";
        if (plan->other == ORIGIN_MIXED)
                return "this takes out what an editor saved, which may be your own work";
        if (plan->other == ORIGIN_DEPUTY)
                return "this takes out what a container or a job wrote, which may be your own work";
        return "this takes out content of unknown origin, which may be your own work";
}

/* The words for the removal of a file are in describe(). */
static void show_losses(Output *out, const Plan *plan) {
        static const Loss losses[] = {LOSS_OTHERS, LOSS_TRACKED, LOSS_MAYBE_TRACKED, LOSS_EARLIER};

        for (size_t i = 0; i < ELEMENTSOF(losses); i++)
                if (plan->losses & losses[i]) {
                        output_styled(out, STYLE_ALARM, "Warning: ");
                        output_hang(out);
                        output_line(out, "%s", loss_text(plan, losses[i]));
                }
}

int reject_preview(Rejection *rejection, json_t *item, unsigned *ret_losses, size_t *ret_removed) {
        *ret_losses = 0;
        *ret_removed = 0;
        for (size_t i = 0; i < item_count(item); i++) {
                _cleanup_(plan_done) Plan plan = {0};
                int r = prepare(rejection, item_file(item, i), &plan);

                if (r < 0 && r != -ENOTUNIQ)
                        return r;
                if (r >= 0) {
                        *ret_losses |= plan.losses;
                        *ret_removed += (plan.losses & LOSS_FILE) != 0;
                }
        }
        return 0;
}

int reject_confirm(Rejection *rejection, json_t *item) {
        Output *out = rejection->out;
        unsigned shown = 0;
        int r;

        for (size_t i = 0; i < item_count(item); i++) {
                _cleanup_(plan_done) Plan plan = {0};

                r = prepare_or_explain(rejection, item_file(item, i), &plan);
                if (r < 0)
                        return r;
                if (!plan.changed)
                        continue;

                output_printf(out, "This will ");
                describe(out, &plan, false);
                output_line(out, ":");
                r = diff_show(out, &plan.changed->current, shown_result(&plan), &(DiffView){0});
                if (r < 0)
                        return r;
                show_losses(out, &plan);
                output_newline(out);
                shown |= plan.losses;
        }

        output_printf(out, "Go ahead?");
        r = ask_confirm(out, "Nothing was changed.");
        if (r >= 0)
                rejection->agreed |= shown;
        return r;
}

/* The daemon confirms the digest between our two looks at the file, which we may be unable to read. */
static int carry_out(Client *client, const Plan *plan) {
        const Content *content = plan->changed;
        Rewrite rewrite;
        int r;

        r = client_check_daemon(client);
        if (r >= 0 && !plan_leaves_file(plan))
                r = rewrite_begin(content->path, &rewrite);
        if (r < 0)
                return r;

        r = client_call(client, "Reject",
                        json_pack("{sOsssb}", "path", reply_get(content->file, "path"), "sha256",
                                  content->current.sha256, "agent_only", plan->agent_only),
                        NULL);
        if (r < 0 || plan_leaves_file(plan))
                return r;

        return rewrite_commit(&rewrite, &plan->result, goes_aside(plan) ? &content->current : NULL);
}

/* What was not the agent's stays pending, which is no failure. Returns whether there is any. */
static int show_kept(Rejection *rejection, const Plan *plan) {
        _cleanup_json_ json_t *now = NULL;
        Output *out = rejection->out;
        int r = item_recheck(rejection->client, reply_get(plan->pending.file, "path"), &now);

        if (r < 0 || !file_is_pending_itself(now) || reply_is(now, "origin", "agent"))
                return r;

        output_printf(out, "Still %s: ", reply_text(now, "state"));
        output_hang(out);
        output_printf(out, "what was written by ");
        show_author(out, now);
        output_newline(out);
        return true;
}

/* This comes last, since one file can be pending for the sake of another. */
static int verify(Client *client, json_t *paths) {
        json_t *path;
        size_t i;

        json_array_foreach(paths, i, path) {
                _cleanup_json_ json_t *now = NULL;
                int r = item_recheck(client, path, &now);

                if (r < 0)
                        return r;
                if (file_is_pending_itself(now)) {
                        log_line("%s is still pending; see 'handoff review'", FORMAT_PATH(json_string_value(path)));
                        return -EBUSY;
                }
        }
        return 0;
}

/* Directives by name, since a changed line may be a whole file. Scripts by their lines. */
static void show_taken(Output *out, const Plan *plan) {
        _cleanup_json_ json_t *file = json_pack("{sO}", "directives", plan->directives);
        DiffView view = {.last_row = out->rows + REPORT_ROWS};

        if (!reply_flag(json_array_get(plan->directives, 0), "whole"))
                show_directives(out, file, plan->changed, REPORT_ROWS);
        if (diff_show(out, &plan->changed->current, shown_result(plan), &view) >= 0 && view.hidden > 0)
                output_line(out, "  Not shown in full: %s", FORMAT_COUNT((long long) view.hidden, "changed line"));
}

static void report(Output *out, const Plan *plan) {
        output_styled(out, STYLE_GREEN, "Rejected: ");
        output_hang(out);
        describe(out, plan, true);
        output_newline(out);
        show_taken(out, plan);
        show_losses(out, plan);
        output_printf(out, "To undo:  ");
        show_command(out, "restore", plan->changed->path);
}

static int refuse(const Plan *plan) {
        _cleanup_(output_close) Output err;

        output_open(&err, STDERR_FILENO);
        output_printf(&err, "handoff: not rejected, since you must agree to this first: it would ");
        describe(&err, plan, false);
        output_newline(&err);
        show_losses(&err, plan);
        (void) output_flush(&err);
        advise("use --yes --force, or see the change and be asked in a terminal", "reject", plan);
        return -EPERM;
}

/* Returns whether the file is meant to stay pending. */
static int reject_file(Rejection *rejection, const json_t *file, int *refusal) {
        _cleanup_(plan_done) Plan plan = {0};
        int r = prepare_or_explain(rejection, file, &plan);

        if (r < 0 || !plan.changed)
                return r;
        if (plan.losses & ~rejection->agreed) {
                *refusal = refuse(&plan);
                return true;
        }

        r = carry_out(rejection->client, &plan);
        if (r < 0)
                return r;

        report(rejection->out, &plan);
        return plan.agent_only && plan.other != ORIGIN_HOST ? show_kept(rejection, &plan) : false;
}

int reject_item(Rejection *rejection, json_t *item) {
        _cleanup_json_ json_t *cleared = json_array();
        int refusal = 0;

        for (size_t i = 0; i < item_count(item); i++) {
                int r = reject_file(rejection, item_file(item, i), &refusal);

                if (r < 0)
                        return r;
                if (r == 0 && json_array_append(cleared, reply_get(item_file(item, i), "path")) < 0)
                        return oom_log();
        }
        return output_flush(rejection->out) ?: verify(rejection->client, cleared) ?: refusal;
}
