#include "revert.h"

#include "merge.h"

typedef int (*Method)(const Revert *revert, Buffer *result);

static bool is_text(const Version *version) {
        return version->type == VERSION_FILE && version->kept;
}

/* A trusted version that was not kept cannot be put back, but the agent's can still go. */
static int to_trusted(const Revert *revert, Version *ret) {
        *ret = (Version){0};
        return revert->trusted->kept ? version_copy(revert->trusted, ret) : 0;
}

static int by_cutting(const Revert *revert, Buffer *result) {
        return cut_out(revert->reader, slice_of(&revert->trusted->data), slice_of(&revert->current->data), revert->cuts,
                       revert->n_cuts, result);
}

static int by_merging(const Revert *revert, Buffer *result) {
        if (!is_text(revert->planted) || (revert->trusted->type != VERSION_ABSENT && !is_text(revert->trusted)))
                return -ENOTUNIQ;

        return merge_undo(slice_of(&revert->trusted->data), slice_of(&revert->planted->data),
                          slice_of(&revert->current->data), result);
}

static int is_acceptable(const Revert *revert, Slice text) {
        Slice current = slice_of(&revert->current->data);
        Slice planted = is_text(revert->planted) ? slice_of(&revert->planted->data) : current;
        int r = cut_keeps_meaning(revert->reader, slice_of(&revert->trusted->data), planted, current, text);

        return r > 0 && revert->vet ? revert->vet(text, revert->userdata) : r;
}

static bool executable_after(const Revert *revert) {
        if (is_text(revert->trusted) && is_text(revert->planted) &&
            revert->trusted->executable != revert->planted->executable)
                return revert->trusted->executable;
        return revert->current->executable;
}

static int attempt(const Revert *revert, Method method, Version *ret) {
        _cleanup_(buffer_done) Buffer text = {0};
        int r = method(revert, &text);

        if (r < 0)
                return r;

        r = is_acceptable(revert, slice_of(&text));
        if (r <= 0)
                return r ?: -ENOTUNIQ;

        *ret = (Version){0};
        if (text.size == 0 && revert->trusted->type == VERSION_ABSENT)
                return 0;

        *ret = (Version){VERSION_FILE, executable_after(revert), true, (long long) text.size, text};
        text = (Buffer){0};
        return 0;
}

/* Cutting loses the least, but in a nested syntax it leaves the shell of what it cut, which merging does not. */
static bool cuts_first(const Revert *revert) {
        Slice current = slice_of(&revert->current->data);

        return revert->referrer || cut_is_tidy(current, revert->cuts, revert->n_cuts) ||
               slice_equal(current, slice_of(&revert->planted->data));
}

int revert_plan(const Revert *revert, Version *ret) {
        bool edited = revert->planted->type != VERSION_ABSENT, cut = cuts_first(revert);
        int r = -ENOTUNIQ;

        if (!edited && !revert->referrer)
                return to_trusted(revert, ret);

        if (is_text(revert->current))
                r = attempt(revert, cut ? by_cutting : by_merging, ret);
        if (is_text(revert->current) && r == -ENOTUNIQ)
                r = attempt(revert, cut ? by_merging : by_cutting, ret);
        if (r != -ENOTUNIQ || edited)
                return r;

        if (revert->trusted->type != revert->current->type ||
            !slice_equal(slice_of(&revert->trusted->data), slice_of(&revert->current->data)))
                return to_trusted(revert, ret);

        /* A link does nothing but point. */
        *ret = (Version){0};
        return revert->current->type == VERSION_LINK ? 0 : -ENOTUNIQ;
}
