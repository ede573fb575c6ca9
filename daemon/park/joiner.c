#include "park/joiner.h"

#include "base/strv.h"
#include "check/claims.h"

/* Returns whether the two could be joined. If not, the text is the parked version. */
static int find_text(Joiner *joiner, const Slot *own, const Slot *parked, Buffer *ret) {
        _cleanup_(plan_done) Plan plan = {0};
        bool untouched = ledger_version_is(joiner->ledger, parked->id, ROLE_TRUSTED, &own->version.digest);
        Version version;

        if (!untouched && own->version.type == FILE_REGULAR &&
            planner_join(joiner->planner, own, parked, &plan) == -EAGAIN)
                return -EAGAIN;
        if (!plan.has_joined)
                return ledger_read_version(joiner->ledger, parked->id, ROLE_PLANTED, &version, ret) ?: untouched;

        *ret = plan.joined;
        plan.joined = (Buffer){0};
        return true;
}

/* Has the text inspected as if it were the file. */
static int inspect_text(Joiner *joiner, Slot *own, Check *check, Directives *ret) {
        _cleanup_(slot_check_done) SlotCheck slot_check = {.check = check, .slot = own};
        int r = claims_find(joiner->triggers, own->path, FILE_REGULAR, &check->claims);

        for (size_t i = 0; r >= 0 && i < check->claims.count; i++)
                if (streq(check->claims.items[i].family->name, own->family))
                        slot_check.claim = &check->claims.items[i];
        if (r < 0 || !slot_check.claim)
                return r;
        return contents_find_repository(joiner->contents, &slot_check)
                       ?: contents_inspect(joiner->contents, &slot_check, ret);
}

/* Each directive stands as it does in the file or, failing that, as it did in the parked change. */
static int find_marks(const Slot *own, const Slot *parked, const Directives *directives, Marks *ret) {
        _cleanup_(marks_done) Marks known = {0};
        int r = 0;

        for (size_t i = 0; r >= 0 && i < own->marks.count; i++)
                r = marks_put(&known, &own->marks.items[i]);
        for (size_t i = 0; r >= 0 && i < parked->marks.count; i++)
                if (parked->marks.items[i].standing == STANDING_SUSPECT &&
                    !marks_find(&known, &parked->marks.items[i].id))
                        r = marks_put(&known, &parked->marks.items[i]);
        if (r >= 0)
                r = marks_advance(&known, directives, &(Transition){.stamp = parked->stamp}, ret);

        /* No reference is followed here, so a directive that only points keeps the action that it was found to need. */
        for (size_t i = 0; r >= 0 && i < ret->count; i++) {
                const Mark *before = marks_find(&known, &ret->items[i].id);

                if (before && before->present)
                        ret->items[i].action = before->action;
        }
        return r;
}

static int save(Joiner *joiner, const Slot *own, Slot *parked, const Snapshot *joined, const Directives *directives) {
        _cleanup_json_ json_t *json = directives_to_json(directives);
        _cleanup_(marks_done) Marks marks = {0};
        const Mark *worst;
        Slot saved = *parked;

        if (find_marks(own, parked, directives, &marks) < 0)
                return -ENOMEM;
        worst = marks_worst(&marks);
        if (!worst || worst->action < ACTION_FLAG) {
                parked_retire(joiner->ledger, parked);
                return 0;
        }

        free(parked->directives);
        saved.directives = parked->directives = json ? json_dumps(json, JSON_COMPACT) : NULL;
        if (!saved.directives)
                return -ENOMEM;
        saved.marks = marks;
        saved.action = worst->action;
        saved.stamp = worst->stamp;
        saved.version = joined->version;
        ledger_save_slot(joiner->ledger, &saved);
        ledger_save_version(joiner->ledger, saved.id, ROLE_CURRENT, &joined->version, &joined->data);
        return 0;
}

static int join(Joiner *joiner, Slot *own, Slot *parked) {
        _cleanup_(check_done) Check check = {.path = own->path, .snapshot = SNAPSHOT_NONE};
        _cleanup_(directives_done) Directives directives = {0};
        Snapshot *text = &check.snapshot;
        int r = find_text(joiner, own, parked, &text->data);

        if (r < 0 || buffer_append(&text->data, "", 0) < 0)
                return r < 0 ? r : -ENOMEM;

        parked->joining = r ? JOINING_DONE : JOINING_CONFLICT;
        text->version = version_of_bytes(&text->data, own->version.executable);
        if (digest_equal(&text->version.digest, &own->version.digest)) {
                ledger_drop_parked(joiner->ledger, parked->id);
                return 0;
        }

        r = inspect_text(joiner, own, &check, &directives);
        return r < 0 ? r : save(joiner, own, parked, text, &directives);
}

int joiner_join(Joiner *joiner, int64_t id) {
        _cleanup_(slot_done) Slot own = {0}, parked = {0};
        int r;

        if (!ledger_slot(joiner->ledger, id, &parked) || parked.joining != JOINING_DUE)
                return 0;

        r = ledger_slot(joiner->ledger, parked.parked_from, &own) ? join(joiner, &own, &parked) : -ENOENT;
        if (r >= 0 || r == -EAGAIN)
                return r;

        /* It can still be seen and rejected, and an approval tries again. */
        slot_done(&parked);
        if (ledger_slot(joiner->ledger, id, &parked)) {
                parked.joining = JOINING_CONFLICT;
                ledger_save_slot(joiner->ledger, &parked);
        }
        return 0;
}

bool joiner_join_all(Joiner *joiner) {
        int64_t id = ledger_next_parked_due(joiner->ledger);

        return !id || (joiner_join(joiner, id) >= 0 && !ledger_next_parked_due(joiner->ledger));
}

int joiner_put_back(Joiner *joiner, const Findings *findings, const Slot *parked, const Approver *approver,
                    usec_t since) {
        _cleanup_(buffer_done) Buffer bytes = {0};
        Version version;

        if (ledger_read_version(joiner->ledger, parked->id, ROLE_CURRENT, &version, &bytes) < 0)
                return -ENODATA;
        return rewriter_rewrite(joiner->rewriter, findings,
                                &(Expectation){&bytes, version.executable, .process = parked->stamp.process}, approver,
                                since);
}
