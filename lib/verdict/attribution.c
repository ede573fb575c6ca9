#include "verdict/attribution.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/timing.h"

/* Makes this the answer, and says whether it is one: a zeroed stamp is no evidence. */
static bool name_suspect(const Stamp *stamp, Stamp *ret) {
        *ret = *stamp;
        return stamp_is_suspect(stamp);
}

static bool name_unknown(const Evidence *e, Stamp *ret) {
        return name_suspect(&(Stamp){.origin = ORIGIN_UNKNOWN, .time = e->now}, ret);
}

static bool is_unexplained(const Evidence *e) {
        return e->known && e->altered && !e->host && !e->away;
}

bool evidence_has_new_actor(const Evidence *e) {
        return stamp_is_suspect(&e->touched) || e->author_is_new;
}

/* No event need tell of a successor: it can come with its directory, or be written while nothing points at it. */
bool evidence_is_of_newcomer(const Evidence *e) {
        return !e->away && (!e->known || (e->replaced && is_unexplained(e)));
}

/* Those bytes were worked out from versions whose authors are known, so it does not matter who put them there. */
static bool rewritten(const Evidence *e, Stamp *ret) {
        *ret = stamp_is_suspect(&e->expected_of) ? e->expected_of : (Stamp){.time = e->now};
        return e->expected;
}

/* The editor's word is for its own save, and for nothing that anyone else did to the file or its directory. */
static bool typed(const Evidence *e, Stamp *ret) {
        const Stamp *saver = stamp_is_suspect(&e->touched) || !e->author_is_new ? &e->touched : &e->author;

        *ret = (Stamp){.process = saver->process, .time = e->now};
        return e->typed && saver->origin == ORIGIN_MIXED && !stamp_is_suspect(&e->moved) && !e->moved_in_gap;
}

/* The inode's author wrote it, where the event at its path may name only the one who moved it. */
static bool wrote(const Evidence *e, Stamp *ret) {
        if (!evidence_has_new_actor(e) || e->author.origin < e->touched.origin ||
            (!e->author_wrote && stamp_is_suspect(&e->touched)) || !name_suspect(&e->author, ret))
                return false;

        if (ret->time < e->touched.time)
                ret->time = e->touched.time;
        return true;
}

static bool run_was_live(const Evidence *e, Stamp *ret) {
        return e->by_inotify && name_suspect(&e->touched, ret);
}

static bool touched(const Evidence *e, Stamp *ret) {
        return name_suspect(&e->touched, ret);
}

static bool moved_directory(const Evidence *e, Stamp *ret) {
        return name_suspect(&e->moved, ret);
}

static bool directory_in_gap(const Evidence *e, Stamp *ret) {
        return e->moved_in_gap && name_unknown(e, ret);
}

static bool just_left(const Evidence *e, Stamp *ret) {
        return e->away && name_suspect(&e->recent, ret);
}

/* A later ctime alone does not make it the host's: a write to a descriptor still open raises no event. */
static bool pointed_at(const Evidence *e, Stamp *ret) {
        return evidence_is_of_newcomer(e) &&
               (e->ctime <= e->pointed.time || (!e->host && (e->busy || stamp_is_suspect(&e->author)))) &&
               name_suspect(&e->pointed, ret);
}

static bool completed_shape(const Evidence *e, Stamp *ret) {
        return evidence_is_of_newcomer(e) && !e->host && name_suspect(&e->shaped, ret);
}

static bool found_during_run(const Evidence *e, Stamp *ret) {
        return evidence_is_of_newcomer(e) && !e->host && name_suspect(&e->live_run, ret);
}

static bool gap(const Evidence *e, Stamp *ret) {
        return (evidence_is_of_newcomer(e) || is_unexplained(e)) && !e->host && e->ctime_in_gap && name_unknown(e, ret);
}

static bool unexplained(const Evidence *e, Stamp *ret) {
        return is_unexplained(e) && !e->replaced && name_unknown(e, ret);
}

static bool host_wrote(const Evidence *e, Stamp *ret) {
        *ret = (Stamp){.process = e->host, .time = e->now};
        return e->host;
}

static bool no_agent_seen(const Evidence *e, Stamp *ret) {
        *ret = (Stamp){.time = e->now};
        return true;
}

/* A copy is later than its original. */
static bool is_copy_of(const CopyEvidence *e, const Stamp *original, Stamp *ret) {
        return (e->host_was_seen || original->time < e->ctime + GAP_SLACK) && name_suspect(original, ret);
}

static bool copy_of_pending(const CopyEvidence *e, Stamp *ret) {
        return is_copy_of(e, &e->pending, ret);
}

static bool copy_of_file(const CopyEvidence *e, Stamp *ret) {
        return is_copy_of(e, &e->file, ret);
}

/* No writer is known of a script that was there before a reference made it a trigger. */
bool copy_may_be_from_git(const CopyEvidence *e) {
        return e->by_checkout || !e->host_was_seen;
}

/* What git writes out of a blob that the host had first is no copy of theirs. */
static bool came_first(const CopyEvidence *e, const Stamp *stamp) {
        return stamp_is_suspect(stamp) &&
               !(copy_may_be_from_git(e) && e->stored && e->stored + GAP_SLACK < stamp->time);
}

static bool copy_of_object(const CopyEvidence *e, Stamp *ret) {
        return (came_first(e, &e->made) && is_copy_of(e, &e->made, ret)) ||
               (came_first(e, &e->object) && is_copy_of(e, &e->object, ret));
}

static bool pulled(const CopyEvidence *e, Stamp *ret) {
        return copy_may_be_from_git(e) && came_first(e, &e->pulled) && name_suspect(&e->pulled, ret);
}

static bool copy_of_fetched(const CopyEvidence *e, Stamp *ret) {
        return !(copy_may_be_from_git(e) && e->fetched_itself) && came_first(e, &e->fetched) &&
               is_copy_of(e, &e->fetched, ret);
}

static bool checked_out(const CopyEvidence *e, Stamp *ret) {
        return e->by_checkout && name_suspect(&e->same_directive, ret);
}

static bool merged(const CopyEvidence *e, Stamp *ret) {
        return e->by_checkout && e->same_script.time > e->merge_since && name_suspect(&e->same_script, ret);
}

typedef struct Row {
        AttributionRule rule;
        const char *name; /* stored, and part of the interface: never change one */
        const char *words;
        /* One of these two. */
        bool (*of_change)(const Evidence *evidence, Stamp *ret);
        bool (*of_copy)(const CopyEvidence *evidence, Stamp *ret);
} Row;

/* The first that applies decides. */
static const Row rows[] = {
        {RULE_REWRITTEN, "rewritten", "Handoff took a change out of the file, or put one back", .of_change = rewritten},
        {RULE_TYPED, "typed", "its editor saw each change being typed", .of_change = typed},
        {RULE_WROTE, "wrote", "it was seen to write, move or link this file", .of_change = wrote},
        {RULE_RUN_WAS_LIVE, "run-was-live", "the file changed while this run was live, where no writer can be seen",
         .of_change = run_was_live},
        {RULE_TOUCHED, "touched", "it was seen to put the file at this path, or to change it there",
         .of_change = touched},
        {RULE_MOVED_DIRECTORY, "moved-directory", "it moved a directory that brought the file here",
         .of_change = moved_directory},
        {RULE_DIRECTORY_IN_GAP, "directory-in-gap", "the file's directory changed while Handoff could not see",
         .of_change = directory_in_gap},
        {RULE_JUST_LEFT, "just-left", "it changed this path just as the file was opened", .of_change = just_left},
        {RULE_POINTED_AT, "pointed-at", "it pointed a tool at this file", .of_change = pointed_at},
        {RULE_COMPLETED_SHAPE, "completed-shape", "it made the file's directory into a repository or an environment",
         .of_change = completed_shape},
        {RULE_FOUND_DURING_RUN, "found-during-run",
         "the file's directory appeared while this run was live, where no writer can be seen",
         .of_change = found_during_run},
        {RULE_GAP, "gap", "the file changed while Handoff could not see", .of_change = gap},
        {RULE_UNEXPLAINED, "unexplained", "no event explains the change", .of_change = unexplained},
        {RULE_HOST_WROTE, "host-wrote", "a program outside any run was seen to write it", .of_change = host_wrote},
        {RULE_NO_AGENT_SEEN, "no-agent-seen", "nothing says that an agent touched it", .of_change = no_agent_seen},

        {RULE_COPY_OF_PENDING, "copy-of-pending", "the bytes are those of a change of its that awaited review",
         .of_copy = copy_of_pending},
        {RULE_COPY_OF_FILE, "copy-of-file", "the bytes are those of a file that it wrote", .of_copy = copy_of_file},
        {RULE_COPY_OF_OBJECT, "copy-of-object", "the bytes may come from a git object that it made or fetched",
         .of_copy = copy_of_object},
        {RULE_PULLED, "pulled", "git fetched this from a repository into which it had brought it", .of_copy = pulled},
        {RULE_COPY_OF_FETCHED, "copy-of-fetched", "the bytes are those of a file that it fetched or checked out",
         .of_copy = copy_of_fetched},
        {RULE_CHECKED_OUT, "checked-out", "git brought back a change of its that awaited review",
         .of_copy = checked_out},
        {RULE_MERGED, "merged", "git rewrote a script while a change of its to that script awaited review",
         .of_copy = merged},
};

_Static_assert(ELEMENTSOF(rows) == RULE_COUNT - 1, "each rule has a row");

Stamp attribute_change(const Evidence *evidence) {
        const Row *row = rows;
        Stamp stamp;

        while (!row->of_change || !row->of_change(evidence, &stamp))
                row++;
        stamp.rule = row->rule;
        return stamp;
}

bool attribute_copy(const CopyEvidence *evidence, Stamp *ret) {
        Stamp stamp;

        for (const Row *row = rows; row < rows + ELEMENTSOF(rows); row++)
                if (row->of_copy && row->of_copy(evidence, &stamp)) {
                        stamp.rule = row->rule;
                        *ret = stamp;
                        return true;
                }
        return false;
}

TaintReach reach_of_copy(const CopyEvidence *e) {
        bool written = stamp_is_suspect(&e->pending) || stamp_is_suspect(&e->file) || came_first(e, &e->made);
        bool fetched = stamp_is_suspect(&e->object) || stamp_is_suspect(&e->pulled) || stamp_is_suspect(&e->fetched);

        return fetched && !written ? REACH_REPOSITORY : REACH_EVERYWHERE;
}

/* With no blob at all, a merge or a filter of the run's made the bytes. */
TaintReach reach_of_checkout(const CopyEvidence *e) {
        if (came_first(e, &e->made))
                return REACH_EVERYWHERE;
        if (came_first(e, &e->object))
                return REACH_REPOSITORY;
        return e->stored ? REACH_COPIES : REACH_EVERYWHERE;
}

static Row row_of(AttributionRule rule) {
        for (size_t i = 0; i < ELEMENTSOF(rows); i++)
                if (rows[i].rule == rule)
                        return rows[i];
        return (Row){0};
}

const char *attribution_rule_name(AttributionRule rule) {
        return row_of(rule).name;
}

const char *attribution_rule_words(AttributionRule rule) {
        return row_of(rule).words;
}

bool attribution_rule_is_of_copy(AttributionRule rule) {
        return row_of(rule).of_copy;
}

AttributionRule attribution_rule_find(const char *name, size_t length) {
        for (size_t i = 0; i < ELEMENTSOF(rows); i++)
                if (strncmp(rows[i].name, name, length) == 0 && !rows[i].name[length])
                        return rows[i].rule;
        return RULE_NONE;
}
