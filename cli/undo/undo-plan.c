#include "undo/undo-plan.h"

#include "base/libgit2.h"
#include "base/path.h"
#include "base/strv.h"

void undo_plan_done(UndoPlan *plan) {
        for (size_t i = 0; plan->steps && i < plan->changes->count; i++)
                buffer_done(&plan->steps[i].merged);
        free(plan->steps);
}

bool undo_is_asked_for(char *const *paths, const char *path) {
        STRV_FOREACH(asked, paths)
                if (path_below(path, *asked))
                        return true;
        return strv_length(paths) == 0;
}

/* A file that comes back needs its directories. */
static bool is_wanted(const RunChanges *changes, const FileChange *change, char *const *paths) {
        char path[PATH_MAX];

        if (path_join(changes->project, change->path, path) < 0)
                return false;
        STRV_FOREACH(asked, paths)
                if (S_ISDIR(change->before.mode) && path_below(*asked, path))
                        return true;
        return undo_is_asked_for(paths, path);
}

static bool is_left(const Step *step) {
        return step->kind == STEP_SKIP || step->kind == STEP_CONFLICT;
}

static int set_conflict(Step *step, const char *why) {
        step->kind = STEP_CONFLICT;
        step->conflict = why;
        return 0;
}

static bool same_content(const Entry *a, const Entry *b) {
        return memcmp(&a->id, &b->id, sizeof a->id) == 0;
}

/* Takes the run's lines out, and keeps those that were changed since. */
static int merge_lines(Store *store, Step *step) {
        const Entry *entries[] = {&step->change->after, &step->now, &step->change->before};
        _cleanup_(buffer_done) Buffer base = {0}, now = {0}, before = {0};
        Buffer *texts[] = {&base, &now, &before};
        git_merge_file_input inputs[ELEMENTSOF(texts)];
        git_merge_file_result result = {0};
        Git git;
        int r = libgit2_load(&git);

        if (r < 0)
                return r;

        for (size_t i = 0; i < ELEMENTSOF(texts); i++) {
                r = pack_read(&store->pack, &entries[i]->id, texts[i]);
                if (r < 0)
                        return r;
                if (memchr(buffer_string(texts[i]), 0, texts[i]->size))
                        return set_conflict(step, "it is binary, and has been changed since");
                inputs[i] =
                        (git_merge_file_input){GIT_MERGE_FILE_INPUT_VERSION, buffer_string(texts[i]), texts[i]->size};
        }

        if (git.merge_file(&result, &inputs[0], &inputs[1], &inputs[2], NULL) < 0)
                return -ENOMEM;
        r = result.automergeable ? buffer_append(&step->merged, result.ptr ?: "", result.len)
                                 : set_conflict(step, "it has been edited since, where the run changed it");
        git.merge_file_result_free(&result);

        if (r >= 0 && step->kind == STEP_MERGE && step->wanted.mode == step->now.mode &&
            step->merged.size == now.size && memcmp(buffer_string(&step->merged), buffer_string(&now), now.size) == 0)
                step->kind = STEP_NOTHING;
        return r;
}

/* Someone has changed the file since the run. */
static int plan_merge(Store *store, Step *step) {
        const Entry *before = &step->change->before, *after = &step->change->after, *now = &step->now;

        if (!S_ISREG(before->mode) || !S_ISREG(after->mode) || !S_ISREG(now->mode))
                return set_conflict(step, !now->mode     ? "it has been removed since"
                                          : !after->mode ? "another file has taken its place"
                                                         : "it has been changed since");

        step->kind = STEP_MERGE;
        step->wanted.mode = now->mode == after->mode ? before->mode : now->mode;
        if (!same_content(now, after) && !same_content(now, before) && !same_content(before, after))
                return merge_lines(store, step);

        step->wanted.id = same_content(now, after) ? before->id : now->id;
        if (entry_equal(&step->wanted, now))
                step->kind = STEP_NOTHING;
        return pack_read(&store->pack, &step->wanted.id, &step->merged);
}

static int plan_step(Store *store, SavedTree *tree, Step *step) {
        _cleanup_(buffer_done) Buffer bytes = {0};
        const FileChange *change = step->change;
        bool directory = file_change_is_directory(change);
        Entry *now = &step->now;
        int length = saved_tree_find(tree, change->path, now);

        if (length < 0)
                return length;
        if (now->omitted)
                return set_conflict(step, "what is there now could not be saved first");
        if (now->mode && (change->path[length] || S_ISDIR(now->mode) != directory)) {
                /* Where the run swapped the two, another step removes it. If that does not happen, this one fails. */
                if (change->before.mode && !change->swapped)
                        return set_conflict(step, "something else is in its way now");
                *now = (Entry){0};
        }

        step->wanted = change->before;
        step->kind = STEP_NOTHING;
        if (directory ? S_ISDIR(now->mode) == S_ISDIR(change->before.mode) : entry_equal(now, &change->before))
                return 0;
        if (change->shared)
                return set_conflict(step, "someone else wrote it during the run, or may have");
        if (!directory && !entry_equal(now, &change->after))
                return plan_merge(store, step);

        step->kind = change->before.mode ? STEP_RESTORE : STEP_REMOVE;
        /* Nothing is begun with a store that cannot finish it. */
        return step->kind == STEP_RESTORE && !directory ? pack_read(&store->pack, &change->before.id, &bytes) : 0;
}

Step *undo_plan_source(const UndoPlan *plan, const Step *step) {
        return step->change->source ? &plan->steps[step->change->source - plan->changes->items] : NULL;
}

void undo_plan_leave(UndoPlan *plan, Step *step, const char *why) {
        set_conflict(step, why);
        plan->stranded |= step->change->adrift;
}

const char *undo_plan_only_copy(const UndoPlan *plan, const Step *step) {
        const Step *source = undo_plan_source(plan, step);
        const FileChange *change = step->change;

        if (source ? is_left(source) : change->after.old && change->after.inode != change->before.inode)
                return "the run moved it here, and it cannot go back";
        return plan->stranded && change->arrived ? "the run may have moved a file here that cannot go back" : NULL;
}

int undo_plan_make(RunChanges *changes, SavedTree *now, char *const *paths, UndoPlan *ret) {
        *ret = (UndoPlan){changes, calloc(changes->count + 1, sizeof(Step))};
        if (!ret->steps)
                return run_changes_fail(changes, -ENOMEM);

        for (size_t i = 0; i < changes->count; i++) {
                int r;

                ret->steps[i].change = &changes->items[i];
                r = is_wanted(changes, &changes->items[i], paths) ? plan_step(&changes->store, now, &ret->steps[i]) : 0;
                if (r < 0)
                        return run_changes_fail(changes, r);
                ret->stranded |= changes->items[i].adrift && is_left(&ret->steps[i]);
        }

        /* The bytes of a file that the run only moved are not the run's. One move can hold up the one before it. */
        for (bool again = true; again;) {
                again = false;
                for (Step *step = ret->steps; step < ret->steps + changes->count; step++) {
                        const char *why = step->kind > STEP_CONFLICT ? undo_plan_only_copy(ret, step) : NULL;

                        if (why)
                                undo_plan_leave(ret, step, why);
                        again |= why != NULL;
                }
        }
        return 0;
}
