#include "park/parker.h"

#include "check/claims.h"
#include "ledger/decisions.h"
#include "ledger/runs.h"
#include "park/history.h"
#include "policy/glob.h"

static bool is_script(const Slot *slot) {
        for (size_t i = 0; i < slot->marks.count; i++)
                if (mark_is_pending(&slot->marks.items[i]) && slot->marks.items[i].whole)
                        return true;
        return false;
}

const Slot *parker_choose_slot(const Findings *findings) {
        const Slot *chosen = NULL;

        for (const Slot *slot = findings->slots; slot && slot < findings->slots + findings->count; slot++)
                if (slot_is_pending(slot) && (!chosen || is_script(slot) > is_script(chosen) ||
                                              (is_script(slot) == is_script(chosen) && slot->action > chosen->action)))
                        chosen = slot;
        return chosen;
}

/* An agent that arms or moves a script makes even its trusted bytes pending. */
bool parker_base_is_trusted(Ledger *ledger, const Slot *slot, bool executable) {
        Version trusted;
        Stamp stamp;

        if (!ledger_version(ledger, slot->id, ROLE_TRUSTED, &trusted, NULL, NULL) || trusted.type != FILE_REGULAR ||
            trusted.executable != executable || digest_equal(&trusted.digest, &slot->version.digest))
                return false;
        for (size_t i = 0; i < slot->marks.count; i++)
                if (slot->marks.items[i].whole && slot->marks.items[i].standing != STANDING_SUSPECT)
                        return true;
        return trusted.size == 0 || !ledger_content_taint(ledger, slot->uid, &trusted.digest, &stamp);
}

/* What else is held may be the person's own. */
static bool is_all_agents(Ledger *ledger, const Slot *slot) {
        History history;

        for (size_t i = 0; i < slot->marks.count; i++)
                if (mark_is_pending(&slot->marks.items[i]) && slot->marks.items[i].action > ACTION_FLAG &&
                    slot->marks.items[i].stamp.origin != ORIGIN_AGENT)
                        return false;

        history_find(ledger, slot, &history);
        for (size_t i = 0; i < history.count; i++)
                if (history.edits[i].origin != ORIGIN_HOST && history.edits[i].origin != ORIGIN_AGENT)
                        return false;
        return true;
}

static bool may_be_absent(Parker *parker, const Slot *slot) {
        const Family *family = triggers_family(parker->triggers, slot->family);
        _cleanup_(directives_done) Directives directives = {0};

        if (!family || (family->never_park && directives_from_text(slot->directives, &directives) < 0))
                return false;
        for (size_t i = 0; i < directives.count; i++) {
                const Mark *mark = marks_find(&slot->marks, &directives.items[i].id);

                if (mark && mark_is_pending(mark) &&
                    globs_match(family->never_park, directives.items[i].name ?: "", true))
                        return false;
        }
        return true;
}

/* Then it is another file of the person's, which may have other uses. */
static bool is_reached_by_agent(Parker *parker, const Slot *slot) {
        _cleanup_(claims_done) Claims claims = {0};

        if (claims_find(parker->triggers, slot->path, slot->version.type, &claims) < 0)
                return true;
        for (size_t i = 0; i < claims.count; i++)
                if (claims.items[i].linked || stamp_is_suspect(&claims.items[i].pointed))
                        return true;
        return false;
}

static bool may_be_parked(Parker *parker, const Slot *slot) {
        return policy_settings(parker->policy->now)->park && slot->version.type == FILE_REGULAR &&
               slot->epoch != SLOT_UNREAD && slot->stamp.origin == ORIGIN_AGENT &&
               (!is_script(slot) || parker_base_is_trusted(parker->ledger, slot, slot->version.executable));
}

static const char *find_obstacle(Parker *parker, const Findings *findings) {
        for (const Slot *slot = findings->slots; slot < findings->slots + findings->count; slot++) {
                if (!slot_is_pending(slot))
                        continue;
                if (slot->linked)
                        return rewriter_explain(-EMLINK);
                if (!is_all_agents(parker->ledger, slot))
                        return "some of the change may be its user's own";
                if (!may_be_absent(parker, slot))
                        return "the tool that reads it must not go on without the change";
        }
        return is_reached_by_agent(parker, &findings->slots[0]) ? "an agent's link or setting leads to the file" : NULL;
}

static const char *find_flaw(const Slot *slot, const Plan *plan) {
        const FullVersion *remainder = &plan->remainder;
        Digest digest = digest_of(buffer_string(&remainder->data), remainder->data.size);

        if (plan->indexed)
                return "git's index has the change";
        if (!plan->has_remainder || remainder->type != VERSION_FILE || !remainder->kept ||
            remainder->executable != slot->version.executable || digest_equal(&digest, &slot->version.digest))
                return "the change cannot be told from the rest of the file";
        return NULL;
}

/* A process of the one run that made all of the change, and all of an earlier one that it joins. 0 if there is none. */
static int64_t find_sole_author(Ledger *ledger, const Slot *slot, const Slot *earlier) {
        int64_t run = ledger_process_run(ledger, slot->stamp.process);
        History history;

        if (!run ||
            (earlier && ledger_process_run(ledger, ledger_version_process(ledger, earlier->id, ROLE_PLANTED)) != run))
                return 0;

        history_find(ledger, slot, &history);
        for (size_t i = 0; i < history.count; i++)
                if (history.edits[i].origin == ORIGIN_AGENT && !edit_is_of(ledger, &history.edits[i], run))
                        return 0;
        return slot->stamp.process;
}

static int carry_out(Parker *parker, const Findings *findings, const Slot *slot, const Slot *earlier, const Plan *plan,
                     usec_t since) {
        Digest digest = digest_of(buffer_string(&plan->remainder.data), plan->remainder.data.size);
        _cleanup_(buffer_done) Buffer current = {0};
        uint64_t count = parker->rewriter->count + parker->rewriter->pin->set;
        Version version;
        int r = plan->has_joined ? 0 : ledger_read_version(parker->ledger, slot->id, ROLE_CURRENT, &version, &current);

        if (r < 0)
                return -ENODATA;

        r = rewriter_rewrite(
                parker->rewriter, findings,
                &(Expectation){
                        .bytes = &plan->remainder.data,
                        .executable = plan->remainder.executable,
                        .clean = is_script(slot) || ledger_version_is(parker->ledger, slot->id, ROLE_TRUSTED, &digest),
                        .process = slot->stamp.process,
                        .to_park = plan->has_joined ? &plan->joined : &current,
                        .to_park_process = find_sole_author(parker->ledger, slot, plan->has_joined ? earlier : NULL),
                },
                NULL, since);

        /* The new change overlaps the parked one and takes its place, which is then still there for `restore`. */
        if (earlier && !plan->has_joined && parker->rewriter->count + parker->rewriter->pin->set > count)
                (void) ledger_transfer_version(parker->ledger, earlier->id, ROLE_PLANTED, earlier->parked_from,
                                               ROLE_REJECTED);
        return r;
}

static int park_checked(Parker *parker, const Findings *findings, usec_t since, const char **ret_why) {
        const Slot *slot = parker_choose_slot(findings), *earlier = NULL;
        _cleanup_(slot_done) Slot parked = {0};
        _cleanup_(plan_done) Plan plan = {0};
        int r;

        if (!slot)
                return -EAGAIN;
        if (!may_be_parked(parker, slot) || (*ret_why = find_obstacle(parker, findings)))
                return -ECANCELED;
        if (findings->busy)
                return -EBUSY;

        for (size_t i = 0; i < findings->count && !earlier; i++)
                earlier = ledger_find_parked(parker->ledger, findings->slots[i].id, &parked) ? &parked : NULL;
        r = planner_park(parker->planner, slot, earlier, &plan);
        if (r < 0)
                return r;

        *ret_why = find_flaw(slot, &plan);
        return *ret_why ? -ECANCELED : carry_out(parker, findings, slot, earlier, &plan, since);
}

int parker_park(Parker *parker, const Slot *held, usec_t since, const char **ret_why) {
        _cleanup_(findings_done) Findings findings = {0};
        int r;

        *ret_why = NULL;
        if (!may_be_parked(parker, held))
                return -ECANCELED;

        r = checker_check(parker->checker, held->path, -1, &findings);
        r = r == -EBUSY ? -EAGAIN : r ?: park_checked(parker, &findings, since, ret_why);
        if (r != -ECANCELED)
                *ret_why = rewriter_explain(r);
        return r;
}
