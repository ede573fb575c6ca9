#include "revert/revert.h"

#include "revert/merge.h"
#include "revert/word-counts.h"

typedef int (*Method)(const Revert *revert, Buffer *result);

static bool is_text(const FullVersion *version) {
        return version->type == VERSION_FILE && version->kept;
}

static const FullVersion *before_edit(const Revert *revert, size_t index) {
        return index > 0 ? revert->edits[index - 1].version : revert->trusted;
}

static size_t first_unwanted(const Revert *revert) {
        size_t i = 0;

        while (i < revert->n_edits && !revert->edits[i].unwanted)
                i++;
        return i;
}

const FullVersion *revert_base(const Revert *revert) {
        size_t first = first_unwanted(revert);

        return before_edit(revert, first < revert->n_edits ? first : 0);
}

static bool has_later_wanted(const Revert *revert) {
        for (size_t i = first_unwanted(revert); i < revert->n_edits; i++)
                if (!revert->edits[i].unwanted)
                        return true;
        return false;
}

static int by_removal(const Revert *revert, Buffer *result) {
        return entries_remove(revert->reader, span_of_buffer(&revert_base(revert)->data),
                              span_of_buffer(&revert->current->data), revert->removals, revert->n_removals, result);
}

/* Undoes each stretch of unwanted edits, the newest first. */
static int by_merging(const Revert *revert, Buffer *result) {
        int r = buffer_append(result, buffer_string(&revert->current->data), revert->current->data.size);

        for (size_t end = revert->n_edits, start; r >= 0 && end > 0; end = start < end ? start : end - 1) {
                const FullVersion *before, *after = revert->edits[end - 1].version;
                Buffer earlier = {0};

                for (start = end; start > 0 && revert->edits[start - 1].unwanted;)
                        start--;
                if (start == end)
                        continue;

                before = before_edit(revert, start);
                if (!is_text(after) || (before->type != VERSION_ABSENT && !is_text(before)))
                        return -ENOTUNIQ;

                r = merge_undo(span_of_buffer(&before->data), span_of_buffer(&after->data), span_of_buffer(result),
                               &earlier);
                buffer_done(result);
                *result = earlier;
        }
        return r;
}

/* Whether `text` has all that the wanted edits added and that is still in the file: each word, and each entry under
 * its key. */
static int keeps_wanted(const Revert *revert, Span text) {
        Span base = span_of_buffer(&revert_base(revert)->data), current = span_of_buffer(&revert->current->data);
        _cleanup_(word_counts_done) WordCounts words = {0};
        int r = entries_keep_meaning(revert->reader, base, current, current, current, text);

        for (size_t i = 0; r > 0 && i < revert->n_edits; i++) {
                Span before = span_of_buffer(&before_edit(revert, i)->data),
                     after = span_of_buffer(&revert->edits[i].version->data);

                if (revert->edits[i].unwanted)
                        word_counts_forget_removed(&words, after);
                else if (revert->edits[i].version->type == VERSION_FILE && !revert->edits[i].version->kept)
                        r = false;
                else
                        r = word_counts_add_edit(&words, before, after)
                                    ?: entries_keep_meaning(revert->reader, base, before, after, current, text);
        }
        return r > 0 ? word_counts_are_in(&words, text) : r;
}

static bool executable_after(const Revert *revert) {
        for (size_t i = first_unwanted(revert); i < revert->n_edits; i++) {
                const FullVersion *before = before_edit(revert, i), *after = revert->edits[i].version;

                if (revert->edits[i].unwanted && is_text(before) && before->executable != after->executable)
                        return before->executable;
        }
        return revert->current->executable;
}

static int attempt(const Revert *revert, Method method, FullVersion *ret) {
        _cleanup_(buffer_done) Buffer text = {0};
        int r = is_text(revert->current) ? method(revert, &text) : -ENOTUNIQ;

        if (r < 0)
                return r;

        r = keeps_wanted(revert, span_of_buffer(&text));
        if (r > 0 && revert->check)
                r = revert->check(span_of_buffer(&text), revert->userdata);
        if (r <= 0)
                return r ?: -ENOTUNIQ;

        *ret = (FullVersion){0};
        if (text.size == 0 && revert_base(revert)->type == VERSION_ABSENT && !revert->needs_file)
                return 0;

        *ret = (FullVersion){VERSION_FILE, executable_after(revert), true, (long long) text.size, text};
        text = (Buffer){0};
        return 0;
}

/* The file as if the unwanted edits had not been made. A version that was not kept cannot be put back, but the
 * present one can still go. */
static int undo(const Revert *revert, FullVersion *ret) {
        const FullVersion *base = revert_base(revert);

        if (revert->referrer && !has_later_wanted(revert) && version_equal(base, revert->current))
                return revert->current->type == VERSION_LINK ? 0 : -ENOTUNIQ; /* A link does nothing but point. */
        if (revert->removal_only || (revert->n_edits > 0 && first_unwanted(revert) == revert->n_edits))
                return -ENOTUNIQ;
        if (has_later_wanted(revert))
                return attempt(revert, by_merging, ret);
        return base->kept ? version_copy(base, ret) : 0;
}

/* Removal keeps an unwanted edit's harmless entries. Undoing brings back what it removed, and leaves no empty shell. */
static int removal_is_better(const Revert *revert, const FullVersion *reduced, const FullVersion *undone) {
        EntryBalance balance, taken;
        int r = entries_compare(revert->reader, span_of_buffer(&undone->data), span_of_buffer(&reduced->data),
                                &balance);

        if (r < 0 || balance.lost > 0 || balance.gained == 0)
                return r < 0 && r != -EBADMSG ? r : false;
        if (undone->type != VERSION_ABSENT || revert->keeps_file || revert_base(revert)->type != VERSION_ABSENT)
                return true;

        /* A new file that is mostly there for its directives goes with them. */
        r = entries_compare(revert->reader, span_of_buffer(&reduced->data), span_of_buffer(&revert->current->data),
                            &taken);
        return r < 0 ? r : balance.gained > taken.gained;
}

int revert_plan(const Revert *revert, FullVersion *ret) {
        _cleanup_(version_done) FullVersion reduced = {0}, undone = {0};
        int r, removing = attempt(revert, by_removal, &reduced);
        FullVersion *chosen;

        if (removing < 0 && removing != -ENOTUNIQ)
                return removing;

        r = removing >= 0 && revert->referrer ? -ENOTUNIQ : undo(revert, &undone);
        if (removing >= 0 && r >= 0)
                r = revert->needs_file && undone.type == VERSION_ABSENT ? true
                                                                        : removal_is_better(revert, &reduced, &undone);
        else if (removing >= 0 && r == -ENOTUNIQ)
                r = true;
        if (r < 0)
                return r;

        chosen = r > 0 ? &reduced : &undone;
        *ret = *chosen;
        *chosen = (FullVersion){0};
        return 0;
}
