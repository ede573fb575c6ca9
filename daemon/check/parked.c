#include "check/parked.h"

#include "base/timing.h"
#include "ledger/elapsed.h"
#include "revert/recurrence.h"

Version version_of_bytes(const Buffer *bytes, bool executable) {
        return (Version){FILE_REGULAR, digest_of(buffer_string(bytes), bytes->size), (int64_t) bytes->size, executable};
}

static int keep_bytes(Ledger *ledger, const Slot *slot, Role role, const Buffer *bytes, bool executable,
                      int64_t process) {
        _cleanup_(buffer_done) Buffer kept = {0};
        Version version = version_of_bytes(bytes, executable);

        ledger_save_version(ledger, slot->id, role, &version, bytes);
        ledger_set_version_process(ledger, slot->id, role, process);
        return ledger_read_version(ledger, slot->id, role, &version, &kept) < 0 ? -ENOSPC : 0;
}

int parked_expect(Ledger *ledger, const Slot *slot, const Expectation *expectation) {
        parked_expect_nothing(ledger, slot->id);
        if (expectation->clean)
                ledger_save_version(ledger, slot->id, ROLE_CLEAN, &(Version){0}, NULL);
        if (expectation->to_park && keep_bytes(ledger, slot, ROLE_TO_PARK, expectation->to_park,
                                               expectation->executable, expectation->to_park_process) < 0)
                return -ENOSPC;
        return keep_bytes(ledger, slot, ROLE_EXPECTED, expectation->bytes, expectation->executable,
                          expectation->process);
}

void parked_expect_nothing(Ledger *ledger, int64_t slot) {
        ledger_drop_version(ledger, slot, ROLE_EXPECTED);
        ledger_drop_version(ledger, slot, ROLE_CLEAN);
        ledger_drop_version(ledger, slot, ROLE_TO_PARK);
}

/* A helper that dies before it shortens the file leaves newlines after what it wrote. */
static bool is_expected(const Snapshot *snapshot, const Version *expected) {
        const Buffer *data = &snapshot->data;
        size_t size = (size_t) expected->size;
        Digest digest;

        if (snapshot->version.type != FILE_REGULAR || snapshot->version.executable != expected->executable ||
            !data->data || data->size < size)
                return false;
        for (size_t i = size; i < data->size; i++)
                if (data->data[i] != '\n')
                        return false;

        digest = digest_of(data->data, size);
        return digest_equal(&digest, &expected->digest);
}

void parked_add_evidence(Ledger *ledger, const SlotCheck *slot_check, Evidence *evidence) {
        int64_t id = slot_check->slot->id;
        Version expected;

        evidence->expected = slot_check->known && slot_check->changed && !slot_check->unread &&
                             ledger_version(ledger, id, ROLE_EXPECTED, &expected, NULL, NULL) &&
                             is_expected(&slot_check->check->snapshot, &expected);
        if (evidence->expected && !ledger_has_version(ledger, id, ROLE_CLEAN))
                evidence->expected_of =
                        (Stamp){ORIGIN_AGENT, ledger_version_process(ledger, id, ROLE_EXPECTED), evidence->now};
}

static bool has_lapsed(Ledger *ledger, const Check *check, const Slot *parked) {
        return parked->uid != check->owner ||
               (parked->gone && parked->gone < ledger_discount_unseen(ledger, check->drained - VACANCY_GRACE));
}

static int recall(Slot *slot, Mark mark) {
        mark.present = false;
        return marks_put(&slot->marks, &mark);
}

/* Only a script is trusted for being clean. A key that the slot has forgotten may be an agent's harmless pointer. */
static int recall_clean(Slot *slot, const Directives *directives, const Stamp *stamp) {
        int r = 0;

        for (const Directive *d = directives->items; r >= 0 && d && d < directives->items + directives->count; d++)
                if (!marks_find(&slot->marks, &d->id))
                        r = recall(slot, (Mark){.id = d->id,
                                                .standing = d->whole ? STANDING_TRUSTED : STANDING_SUSPECT,
                                                .whole = d->whole,
                                                .stamp = d->whole ? *stamp : slot->stamp});
        return r;
}

/* By id alone: the person's own value for the same key is theirs. Returns whether there was any. */
static int recall_same(Slot *slot, const Slot *parked, const Directives *directives) {
        bool found = false;

        for (size_t i = 0; i < directives->count; i++) {
                const Mark *mark = marks_find(&parked->marks, &directives->items[i].id);

                if (!mark || mark->standing != STANDING_SUSPECT || marks_find(&slot->marks, &mark->id))
                        continue;
                if (recall(slot, *mark) < 0)
                        return -ENOMEM;
                found |= mark_is_pending(mark);
        }
        return found;
}

/* Whether the script has the parked lines, and had not when it was last trusted. */
static int script_has_returned(Ledger *ledger, const SlotCheck *slot_check, const Slot *parked) {
        _cleanup_(buffer_done) Buffer base = {0}, planted = {0}, trusted = {0};
        Version version;
        int r;

        if (ledger_read_version(ledger, parked->id, ROLE_TRUSTED, &version, &base) < 0 ||
            ledger_read_version(ledger, parked->id, ROLE_PLANTED, &version, &planted) < 0)
                return true;

        r = recurrence_find(span_of_buffer(&base), span_of_buffer(&planted),
                            span_of_buffer(&slot_check->check->snapshot.data));
        if (r <= 0 || ledger_read_version(ledger, slot_check->slot->id, ROLE_TRUSTED, &version, &trusted) < 0)
                return r;

        r = recurrence_find(span_of_buffer(&base), span_of_buffer(&planted), span_of_buffer(&trusted));
        return r < 0 ? r : !r;
}

static int recall_returned(Ledger *ledger, const SlotCheck *slot_check, const Slot *parked,
                           const Directives *directives) {
        const Mark *worst = marks_worst(&parked->marks);
        int r = recall_same(slot_check->slot, parked, directives);

        if (r != 0 || !worst || !worst->whole || marks_have_suspect(&slot_check->slot->marks, true))
                return r;

        r = script_has_returned(ledger, slot_check, parked);
        return r <= 0 ? r : recall(slot_check->slot, *worst) ?: true;
}

int parked_recall_marks(Ledger *ledger, SlotCheck *slot_check, const Directives *directives, const Stamp *stamp) {
        _cleanup_(slot_done) Slot parked = {0};
        Slot *slot = slot_check->slot;
        int r;

        if (slot_check->rewritten && !stamp_is_suspect(stamp))
                return recall_clean(slot, directives, stamp);
        if (!slot_check->changed || !ledger_find_parked(ledger, slot->id, &parked) ||
            has_lapsed(ledger, slot_check->check, &parked))
                return 0;
        if (slot_check->rewritten)
                return recall_same(slot, &parked, directives);
        if (stamp->origin == ORIGIN_AGENT)
                return 0;

        /* An editor that had the file open before it was parked saves the agent's lines as its user's. */
        r = recall_returned(ledger, slot_check, &parked, directives);
        slot_check->returned = r > 0 ? parked.id : 0;
        return r;
}

/* `own` is the file's slot as it was with the change in it, and becomes the parked one. */
static void park(Ledger *ledger, Slot *own, const Slot *earlier) {
        int64_t id = own->id;
        bool made_by_agent = !ledger_has_version(ledger, id, ROLE_TRUSTED);
        Edit edits[EDITS_MAX];
        Version base;

        if (ledger_has_version(ledger, earlier->id, ROLE_FORMER) &&
            ledger_version(ledger, earlier->id, ROLE_TRUSTED, &base, NULL, NULL))
                made_by_agent |= ledger_version_is(ledger, id, ROLE_TRUSTED, &base.digest);
        for (size_t i = ledger_edits(ledger, id, edits); i-- > 0;)
                made_by_agent &= edits[i].origin == ORIGIN_AGENT;

        /* Without the memory for one of these, its directive is put down to the newest change's author. */
        for (size_t i = 0; i < earlier->marks.count; i++)
                if (mark_is_pending(&earlier->marks.items[i]) && !marks_find(&own->marks, &earlier->marks.items[i].id))
                        (void) marks_put(&own->marks, &earlier->marks.items[i]);

        own->id = earlier->id;
        own->parked_from = id;
        own->accounted = own->pointers = 0;
        free(TAKE_PTR(own->blocks));
        ledger_save_slot(ledger, own);

        ledger_drop_versions(ledger, own->id);
        (void) ledger_transfer_version(ledger, id, ROLE_EXPECTED, own->id, ROLE_TRUSTED);
        (void) ledger_transfer_version(ledger, id, ROLE_TO_PARK, own->id, ROLE_PLANTED);
        ledger_set_version_process(ledger, own->id, ROLE_PLANTED, ledger_version_process(ledger, id, ROLE_TO_PARK));
        ledger_copy_version(ledger, own->id, ROLE_PLANTED, ROLE_CURRENT);
        if (made_by_agent)
                ledger_save_version(ledger, own->id, ROLE_FORMER, &(Version){0}, NULL);
}

/* Any change counts, and not only the expected one: after a crash, someone may have edited what the helper wrote. If
 * the file has the change after all, the next join finds nothing left to park. */
static void take_expectation(Ledger *ledger, int64_t id) {
        _cleanup_(slot_done) Slot own = {0}, earlier = {0};

        if (ledger_has_version(ledger, id, ROLE_TO_PARK) && ledger_slot(ledger, id, &own) &&
            (ledger_find_parked(ledger, id, &earlier) || slot_is_pending(&own)))
                park(ledger, &own, &earlier);
        parked_expect_nothing(ledger, id);
}

static void move_to(Ledger *ledger, Slot *parked, const Slot *slot) {
        const Mark *worst = marks_worst(&parked->marks);
        Slot moved = *parked;

        if (!streq(parked->checked_path, slot->path)) {
                moved.group = slot->group;
                moved.cause = CAUSE_NONE;
                moved.cause_key = NULL;
        }
        moved.path = moved.checked_path = slot->path;
        moved.directory = slot->directory;
        moved.file = slot->file;
        moved.inode = slot->inode;
        moved.gone = slot->gone;
        moved.action = worst && !slot->gone ? worst->action : ACTION_RECORD;
        moved.joining = JOINING_DUE;
        ledger_save_slot(ledger, &moved);
}

bool parked_is_of_new_file(Ledger *ledger, const Slot *own, const Slot *parked) {
        return ledger_has_version(ledger, parked->id, ROLE_FORMER) &&
               ledger_version_is(ledger, parked->id, ROLE_TRUSTED, &own->version.digest);
}

void parked_retire(Ledger *ledger, const Slot *parked) {
        (void) ledger_transfer_version(ledger, parked->id, ROLE_PLANTED, parked->parked_from, ROLE_REJECTED);
        ledger_drop_parked(ledger, parked->id);
}

void parked_follow(Ledger *ledger, const SlotCheck *slot_check) {
        _cleanup_(slot_done) Slot parked = {0};
        const Slot *slot = slot_check->slot;

        if (slot->id && slot_check->changed && ledger_has_version(ledger, slot->id, ROLE_EXPECTED))
                take_expectation(ledger, slot->id);
        if (!slot->id || !ledger_find_parked(ledger, slot->id, &parked))
                return;

        if (has_lapsed(ledger, slot_check->check, &parked))
                parked_retire(ledger, &parked);
        else if (ledger_version_is(ledger, parked.id, ROLE_CURRENT, &slot->version.digest))
                ledger_drop_parked(ledger, parked.id);
        else
                move_to(ledger, &parked, slot);
}

void parked_follow_vacancy(Ledger *ledger, const Slot *slot) {
        _cleanup_(slot_done) Slot parked = {0};

        if (!ledger_find_parked(ledger, slot->id, &parked))
                return;
        if (slot->orphan)
                parked_retire(ledger, &parked);
        else
                move_to(ledger, &parked, slot);
}
