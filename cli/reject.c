#include "reject.h"

#include "diff.h"
#include "format.h"
#include "item.h"
#include "oom.h"
#include "revert.h"
#include "rewrite.h"
#include "show.h"
#include "vet.h"

typedef struct Plan {
        Content pending;
        Content referrer; /* where the pending file is the user's own, and this one points a loader at it */
        Content *changed; /* one of the two */
        Version result;
} Plan;

static void plan_done(Plan *plan) {
        content_done(&plan->pending);
        content_done(&plan->referrer);
        version_done(&plan->result);
}

static int work_out(Plan *plan, const json_t *directives, bool discard_edits) {
        const Content *content = plan->changed;
        _cleanup_free_ Cut *cuts = calloc(json_array_size(directives) + 1, sizeof *cuts);
        _cleanup_(vet_done) Vet vet = {0};
        Revert revert = {
                .trusted = &content->trusted,
                .current = &content->current,
                .planted = discard_edits ? &(Version){0} : &content->planted,
                .cuts = cuts,
                .n_cuts = json_array_size(directives),
                .referrer = content == &plan->referrer,
                .vet = vet_text,
                .userdata = &vet,
        };
        int r;

        r = cuts ? vet_init(&vet, content, directives) : oom_log();
        if (r < 0)
                return r;

        for (size_t i = 0; i < revert.n_cuts; i++)
                cuts[i] = vet_cut(&vet, json_array_get(directives, i));
        revert.reader = vet_reader(&vet);
        r = revert_plan(&revert, &plan->result);
        if (r == -ENOTUNIQ) {
                log_line("cannot tell your edits of %s from the agent's", FORMAT_PATH(content->path));
                log_line("take the agent's part out yourself, or drop both with 'handoff reject --discard-edits'");
        } else if (r < 0 && r != -ELIBACC)
                log_with_errno(r, "cannot work out how to change %s", FORMAT_PATH(content->path));
        return r;
}

/* Returns 0 with nothing to change if an earlier file's rejection has already cleared this one. */
static int plan_make(Client *client, const json_t *file, bool discard_edits, Plan *plan) {
        _cleanup_(content_done) Content again = {0};
        const json_t *undo;
        int r;

        r = content_fetch(client, file, &plan->pending);
        if (r < 0 || !file_is_pending(plan->pending.file))
                return r;

        undo = plan->pending.undo;
        plan->changed = undo ? &plan->referrer : &plan->pending;
        if (!undo)
                return work_out(plan, reply_get(plan->pending.file, "directives"), discard_edits);

        /* The directives' places must be those in the very bytes that we got, so they are asked for once more. */
        r = content_fetch(client, undo, &plan->referrer);
        if (r >= 0)
                r = content_fetch(client, file, &again);
        if (r < 0)
                return r;
        if (!json_equal(undo, again.undo)) {
                log_line("%s has just changed", FORMAT_PATH(plan->referrer.path));
                return -ESTALE;
        }
        return work_out(plan, reply_get(undo, "directives"), discard_edits);
}

static bool goes_aside(const Plan *plan) {
        return plan->changed->current.type != VERSION_ABSENT && !plan->changed->current.kept;
}

static void describe(Output *out, const Plan *plan, bool done) {
        const Content *content = plan->changed;
        const char *path = FORMAT_PATH(content->path);

        if (plan->result.type == VERSION_ABSENT)
                output_printf(out, done ? "removed %s" : "remove %s", path);
        else if (content->trusted.kept && slice_equal(slice_of(&plan->result.data), slice_of(&content->trusted.data)))
                output_printf(out, "put %s back to its last trusted version", path);
        else
                output_printf(out, "%s the agent's change out of %s, keeping the rest", done ? "took" : "take", path);

        if (goes_aside(plan))
                output_printf(out, "; the agent's file %s in " REWRITE_ASIDE " beside it", done ? "is" : "will be");
        if (content->trusted.type != VERSION_ABSENT && !content->trusted.kept)
                output_printf(out, "; the earlier version was too large to keep");
}

int reject_preview(Output *out, Client *client, json_t *item, bool discard_edits) {
        for (size_t i = 0; i < item_count(item); i++) {
                _cleanup_(plan_done) Plan plan = {0};
                int r = output_flush(out) ?: plan_make(client, item_file(item, i), discard_edits, &plan);

                if (r < 0)
                        return r;
                if (!plan.changed)
                        continue;

                output_printf(out, "This will ");
                describe(out, &plan, false);
                output_line(out, ":");
                r = diff_show(out, &plan.changed->current, &plan.result, &(DiffView){0});
                if (r < 0)
                        return r;
                output_newline(out);
        }
        return 0;
}

/* The daemon confirms the digest between our two looks at the file, which we may be unable to read. */
static int carry_out(Client *client, const Plan *plan) {
        const Content *content = plan->changed;
        Rewrite rewrite;
        int r;

        r = client_check_daemon(client);
        if (r >= 0)
                r = rewrite_begin(content->path, &rewrite);
        if (r < 0)
                return r;

        r = client_call(
                client, "Reject",
                json_pack("{sOss}", "path", reply_get(content->file, "path"), "sha256", content->current.sha256), NULL);
        if (r < 0)
                return r;

        return rewrite_commit(&rewrite, &plan->result, goes_aside(plan) ? &content->current : NULL);
}

static int verify(Client *client, json_t *item) {
        for (size_t i = 0; i < item_count(item); i++) {
                _cleanup_json_ json_t *now = NULL;
                json_t *path = reply_get(item_file(item, i), "path");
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

static void report(Output *out, const Plan *plan, bool with_hint) {
        output_styled(out, STYLE_GREEN, "Rejected: ");
        output_hang(out);
        describe(out, plan, true);
        output_newline(out);
        if (!with_hint)
                return;

        output_printf(out, "To undo:  ");
        output_hang(out);
        show_command(out, "restore", plan->changed->path);
        output_newline(out);
}

int reject_item(Output *out, Client *client, json_t *item, bool discard_edits) {
        for (size_t i = 0; i < item_count(item); i++) {
                _cleanup_(plan_done) Plan plan = {0};
                int r = output_flush(out) ?: plan_make(client, item_file(item, i), discard_edits, &plan);

                if (r >= 0 && plan.changed)
                        r = carry_out(client, &plan);
                if (r < 0)
                        return r;
                if (plan.changed)
                        report(out, &plan, i + 1 == item_count(item));
        }
        return output_flush(out) ?: verify(client, item);
}
