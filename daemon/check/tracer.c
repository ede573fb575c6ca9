#include "check/tracer.h"

#include "base/cleanup.h"
#include "base/digest.h"
#include "base/path.h"
#include "base/timing.h"
#include "check/git-objects.h"
#include "check/taint.h"
#include "fs/snapshot.h"
#include "ledger/decisions.h"
#include "ledger/elapsed.h"
#include "ledger/runs.h"
#include "ledger/slots.h"
#include "policy/programs.h"
#include "verdict/attribution.h"
#include "verdict/marks.h"

/* Looks for the whole file's bytes, the cheapest way first. Returns whether someone else had them. */
static int find_original(Tracer *tracer, SlotCheck *slot_check) {
        const Snapshot *snapshot = &slot_check->check->snapshot;
        const Digest *digest = &snapshot->version.digest;
        CopyEvidence *copy = &slot_check->copy;
        uid_t owner = slot_check->check->owner;
        int r;

        if (ledger_version_is(tracer->ledger, slot_check->slot->id, ROLE_TRUSTED, digest) ||
            ledger_is_familiar(tracer->ledger, digest, slot_check->familiar_name, owner, 0))
                return 0;
        if (ledger_content_taint(tracer->ledger, owner, digest, &copy->pending))
                return 1;
        if (snapshot->version.type != FILE_REGULAR || !snapshot->data.data)
                return 0;

        r = copies_find_original(tracer->copies, owner, snapshot, &copy->file);
        if (r != 0 || !slot_check->tree)
                return r;
        return git_objects_find(tracer->copies, owner, slot_check->repository.common_dir, &snapshot->data,
                                &copy->object);
}

/* An agent can be the last writer of a file in which all that runs is the user's: git writes the whole of its
 * configuration to set one key. A copy of that is no more the agent's than the original is. */
static int find_accepted(Tracer *tracer, SlotCheck *slot_check) {
        const Check *check = slot_check->check;
        _cleanup_(slot_list_done) SlotList slots = {0};

        ledger_slots_like(tracer->ledger, path_name(check->path), slot_check->slot->family, check->owner,
                          &check->snapshot.version.digest, &slots);
        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};

                ledger_slot(tracer->ledger, slots.ids[i], &slot);
                for (size_t j = 0; j < slot.marks.count; j++) {
                        const Mark *mark = &slot.marks.items[j];

                        /* Stock is trusted only for where it lies, and keeps the agent's stamp. */
                        if ((mark->standing == STANDING_APPROVED ||
                             (mark->standing == STANDING_TRUSTED && !stamp_is_suspect(&mark->stamp))) &&
                            marks_put(&slot_check->accepted, mark) < 0)
                                return -ENOMEM;
                }
        }
        return 0;
}

/* A writer that was gone too soon to tell may have been one. */
static bool is_checkout(Tracer *tracer, const Check *check) {
        _cleanup_(process_row_done) ProcessRow writer = {0};

        return ledger_process(tracer->ledger, check->recheck.host, &writer) &&
               (!writer.exe || policy_is_checkout_tool(tracer->policy->now, writer.exe));
}

static void trace_file(Tracer *tracer, SlotCheck *slot_check) {
        const Check *check = slot_check->check;

        slot_check->traced = true;
        slot_check->copy = (CopyEvidence){
                .ctime = snapshot_changed(&check->snapshot),
                .host_was_seen = check->recheck.host,
                .by_checkout = slot_check->tree && is_checkout(tracer, check),
                .merge_since =
                        slot_check->tree ? ledger_discount_unseen(tracer->ledger, check->drained - MERGE_MEMORY) : 0,
        };
        slot_check->copied = find_original(tracer, slot_check);
        if (slot_check->copied > 0 && find_accepted(tracer, slot_check) < 0)
                slot_check->copied = -ENOMEM;
}

bool tracer_find_author(Tracer *tracer, SlotCheck *slot_check, const Directive *directive, Stamp *ret) {
        const Check *check = slot_check->check;
        CopyEvidence evidence;

        /* What was there before us is trusted, whatever an agent has since copied from it. */
        if (directive->stock || !slot_check->changed ||
            (!check->recheck.host && snapshot_changed(&check->snapshot) <= ledger_installed(tracer->ledger)))
                return false;

        if (!slot_check->traced)
                trace_file(tracer, slot_check);
        if (marks_find(&slot_check->accepted, &directive->id))
                return false;

        evidence = slot_check->copy;
        if (evidence.by_checkout)
                ledger_taint(tracer->ledger, slot_check->tree, digest_short(&directive->id), &evidence.same_directive);
        if (evidence.by_checkout && directive->whole)
                ledger_taint(tracer->ledger, slot_check->tree, taint_name_key(check->path), &evidence.same_script);
        return attribute_copy(&evidence, ret);
}
