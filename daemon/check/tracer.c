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

static BlobHistory trace_blob(Tracer *tracer, const SlotCheck *slot_check) {
        const Check *check = slot_check->check;

        /* A link is a blob too, of its target. */
        if (!slot_check->tree || !check->snapshot.data.data)
                return (BlobHistory){0};
        return git_objects_trace(tracer->inventory, check->owner, slot_check->repository.common_dir,
                                 &slot_check->sources, &check->snapshot.data);
}

/* Looks for the whole file's bytes, the cheapest way first. */
static int find_original(Tracer *tracer, SlotCheck *slot_check) {
        const Snapshot *snapshot = &slot_check->check->snapshot;
        const Digest *digest = &snapshot->version.digest;
        const Sources *sources = &slot_check->sources;
        CopyEvidence *copy = &slot_check->copy;
        uid_t owner = slot_check->check->owner;
        BlobHistory blob;
        Author author;
        bool fetched;
        bool trusted = ledger_version_is(tracer->ledger, slot_check->slot->id, ROLE_TRUSTED, digest) ||
                       ledger_is_familiar(tracer->ledger, digest, slot_check->familiar_name, owner, 0);
        int r = 0;

        /* What is pending in a source counts even then, unless this repository had it first. */
        if (trusted) {
                copy->stored = sources->count > 0 ? trace_blob(tracer, slot_check).stored : 0;
                return 0;
        }
        if (ledger_content_taint(tracer->ledger, owner, digest, &copy->pending))
                return 0;

        fetched = ledger_fetched_taint(tracer->ledger, owner, digest, &copy->fetched);
        if (snapshot->version.type == FILE_REGULAR && snapshot->data.data)
                r = copies_find_original(tracer->copies, owner, snapshot, fetched, &author);
        if (r < 0)
                return r;
        if (r > 0 && !(author.how & HOW_CHECKED_OUT))
                copy->file = author.stamp;
        else if (r > 0 && !fetched)
                copy->fetched = author.stamp;

        blob = trace_blob(tracer, slot_check);
        copy->made = blob.made;
        copy->object = blob.brought;
        copy->pulled = blob.pulled;
        copy->stored = blob.stored;
        copy->fetched_itself = blob.stored && blob.stored <= sources->last_fetch && !sources->opaque;

        if (copy_may_be_from_git(copy) && !stamp_is_suspect(&copy->fetched))
                copy->fetched = blob.fetched;
        return 0;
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
        if (slot_check->tree && copy_may_be_from_git(&slot_check->copy))
                git_sources_find(tracer->ledger, slot_check->tree, &slot_check->sources);

        slot_check->copied =
                find_original(tracer, slot_check) ?: attribute_copy(&slot_check->copy, &slot_check->original);
        if (slot_check->copied > 0 && find_accepted(tracer, slot_check) < 0)
                slot_check->copied = -ENOMEM;
}

/* Whose the directive was, if it was pending in a source when the host fetched from that. */
static Stamp find_in_sources(Tracer *tracer, const Sources *sources, const Directive *directive) {
        Stamp stamp;

        for (const Source *source = sources->local; source < sources->local + sources->count; source++)
                if (ledger_taint(tracer->ledger, source->key, digest_short(&directive->id), &stamp) &&
                    stamp.time < source->time)
                        return stamp;
        return (Stamp){0};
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
        if (!stamp_is_suspect(&evidence.pulled))
                evidence.pulled = find_in_sources(tracer, &slot_check->sources, directive);
        return attribute_copy(&evidence, ret);
}

bool tracer_ends_checkout(Tracer *tracer, const SlotCheck *slot_check) {
        const Check *check = slot_check->check;

        return slot_check->tree && check->recheck.host && !stamp_is_suspect(&check->recheck.stamp) &&
               !check->authored && !marks_all_trusted(&slot_check->slot->marks) &&
               taint_reaches_only_copies(tracer->ledger, slot_check->slot) && is_checkout(tracer, check);
}

TaintReach tracer_find_reach(Tracer *tracer, const SlotCheck *slot_check) {
        const Check *check = slot_check->check;
        BlobHistory blob;

        if (slot_check->traced)
                return reach_of_copy(&slot_check->copy);
        if (slot_check->has_twin &&
            taint_is_only_fetched(tracer->ledger, check->owner, &check->snapshot.version.digest))
                return REACH_REPOSITORY;
        if (!check->authored || !(check->author.how & HOW_CHECKED_OUT) || check->author.editor)
                return REACH_EVERYWHERE;

        blob = trace_blob(tracer, slot_check);
        return reach_of_checkout(
                &(CopyEvidence){.by_checkout = true, .made = blob.made, .object = blob.brought, .stored = blob.stored});
}
