#include "reject/plan.h"

#include "base/log.h"
#include "client/item.h"
#include "common/format.h"
#include "revert/git-index.h"
#include "revert/remainder.h"

typedef enum Scope {
        SCOPE_AGENT,
        SCOPE_PENDING, /* all that is not the host's */
        SCOPE_ALL,
} Scope;

void plan_done(Plan *plan) {
        content_done(&plan->pending);
        content_done(&plan->referrer);
        json_decref(plan->directives);
        version_done(&plan->result);
}

static bool is_in_scope(Scope scope, Origin origin) {
        return scope == SCOPE_ALL || (scope == SCOPE_PENDING ? origin != ORIGIN_HOST : origin == ORIGIN_AGENT);
}

/* Who, besides the host and an agent, has written to the file. ORIGIN_HOST if nobody has. */
static Origin find_other(const Content *content, const json_t *directives) {
        for (size_t i = 0; i < content->n_edits; i++)
                if (content->edits[i].origin != ORIGIN_HOST && content->edits[i].origin != ORIGIN_AGENT)
                        return content->edits[i].origin;
        for (size_t i = 0; i < json_array_size(directives); i++)
                if (content_origin(content, json_array_get(directives, i)) != ORIGIN_AGENT)
                        return content_origin(content, json_array_get(directives, i));
        return ORIGIN_HOST;
}

/* A directive for the whole file bears the name of its last writer, so only the edits can say whose it is. */
static int choose_directives(Plan *plan, const json_t *directives, Scope scope) {
        json_t *directive;
        size_t i;

        json_decref(plan->directives);
        plan->directives = json_array();
        json_array_foreach(directives, i, directive)
                if ((scope != SCOPE_AGENT || reply_flag(directive, "whole") ||
                     content_origin(plan->changed, directive) == ORIGIN_AGENT) &&
                    json_array_append(plan->directives, directive) < 0)
                        return -ENOMEM;
        return json_array_size(plan->directives) == 0 && json_array_size(directives) > 0 ? -ENOTUNIQ : 0;
}

static unsigned find_losses(const Plan *plan, const FullVersion *base) {
        unsigned losses = plan->result.type == VERSION_ABSENT ? LOSS_FILE : 0;
        Tracking tracking = base->type == VERSION_ABSENT ? git_index_tracks_path(plan->changed->path) : TRACKING_NO;

        if (losses && base->type == VERSION_FILE && !base->kept)
                losses |= LOSS_EARLIER;
        if (tracking != TRACKING_NO)
                losses |= tracking == TRACKING_YES ? LOSS_TRACKED : LOSS_MAYBE_TRACKED;
        return losses;
}

static int locate_directives(const json_t *list, Directives *ret) {
        json_t *json;
        size_t i;

        json_array_foreach(list, i, json) {
                Directive *directive = directives_add(ret);

                if (!directive || !(directive->name = strdup(reply_text(json, "name") ?: "")))
                        return -ENOMEM;
                directive->line = (unsigned) reply_number(json, "line");
                directive->offset = (size_t) reply_number(json, "offset");
                directive->length = (size_t) reply_number(json, "length");
                directive->whole = reply_flag(json, "whole");
        }
        return 0;
}

static int try_scope(Plan *plan, const Policy *policy, const json_t *directives, Scope scope) {
        const Content *content = plan->changed;

        _cleanup_free_ RevertEdit *edits = calloc(content->n_edits + 1, sizeof *edits);
        _cleanup_(directives_done) Directives located = {0};
        Revert revert = {
                .trusted = &content->trusted,
                .current = &content->current,
                .edits = edits,
                .n_edits = content->n_edits,
                .referrer = content == &plan->referrer,
                .removal_only = scope == SCOPE_AGENT && content->edits_overlap,
                .keeps_file = plan->other != ORIGIN_HOST,
        };
        Unwanted unwanted = {policy_family(policy, reply_text(content->file, "family") ?: ""), content->path, &located,
                             .never_cut = scope == SCOPE_ALL && !revert.referrer};
        int r = edits ? choose_directives(plan, directives, scope) ?: locate_directives(plan->directives, &located)
                      : -ENOMEM;

        if (r < 0)
                return r;

        for (size_t i = 0; i < content->n_edits; i++)
                edits[i] = (RevertEdit){content_after_edit(content, i), is_in_scope(scope, content->edits[i].origin)};

        version_done(&plan->result);
        r = remainder_find(&unwanted, revert, &plan->result);
        if (r < 0)
                return r;

        plan->agent_only = scope == SCOPE_AGENT;
        plan->losses = find_losses(plan, revert_base(&revert));
        if (scope != SCOPE_AGENT && (plan->other != ORIGIN_HOST || content->edits_overlap))
                plan->losses |= LOSS_OTHERS;
        return 0;
}

static int work_out(Plan *plan, const Policy *policy, const json_t *directives, bool discard_edits) {
        int r;

        plan->other = find_other(plan->changed, directives);
        r = try_scope(plan, policy, directives, discard_edits ? SCOPE_ALL : SCOPE_AGENT);

        /* An earlier rejection may have taken out the agent's part already. */
        if (r >= 0 && plan->other != ORIGIN_HOST && version_equal(&plan->result, &plan->changed->current))
                r = -ENOTUNIQ;
        if (r == -ENOTUNIQ && !discard_edits)
                r = try_scope(plan, policy, directives, SCOPE_PENDING);

        if (r < 0 && r != -ENOTUNIQ && r != -ELIBACC)
                log_with_errno(r, "cannot work out how to change %s", FORMAT_PATH(plan->changed->path));
        return r;
}

int plan_make(Client *client, const Policy *policy, const json_t *file, bool discard_edits, Plan *ret) {
        _cleanup_(content_done) Content again = {0};
        const json_t *undo;
        int r;

        /* An earlier file's rejection may have cleared this one. */
        r = content_fetch(client, file, &ret->pending);
        if (r < 0 || !file_is_pending(ret->pending.file))
                return r;

        undo = ret->pending.undo;
        ret->changed = undo ? &ret->referrer : &ret->pending;
        if (reply_flag(ret->pending.parked, "alone")) {
                ret->directives = json_incref(reply_get(ret->pending.file, "directives"));
                ret->agent_only = true;
                return version_copy(&ret->pending.on_disk, &ret->result);
        }
        if (!undo)
                return content_fetch_edits(client, &ret->pending)
                               ?: work_out(ret, policy, reply_get(ret->pending.file, "directives"), discard_edits);

        /* The directives' places must be those in the very bytes that we got, so they are asked for once more. */
        r = content_fetch(client, undo, &ret->referrer);
        if (r >= 0)
                r = content_fetch_edits(client, &ret->referrer);
        if (r >= 0)
                r = content_fetch(client, file, &again);
        if (r < 0)
                return r;
        if (!json_equal(undo, again.undo)) {
                log_line("%s has just changed", FORMAT_PATH(ret->referrer.path));
                return -ESTALE;
        }
        return work_out(ret, policy, reply_get(undo, "directives"), discard_edits);
}

bool plan_leaves_file(const Plan *plan) {
        return plan->changed->parked &&
               (reply_flag(plan->changed->parked, "alone") || version_equal(&plan->result, &plan->changed->on_disk));
}
