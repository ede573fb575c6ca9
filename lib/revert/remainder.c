#include "revert/remainder.h"

#include "base/path.h"
#include "inspect/inspect.h"

typedef struct ResultCheck {
        const Unwanted *unwanted;
        SyntaxReader reader;
        const FullVersion *base; /* the last version with nothing unwanted in it */
        Directives earlier, current;
} ResultCheck;

static void result_check_done(ResultCheck *check) {
        directives_done(&check->earlier);
        directives_done(&check->current);
}

SyntaxReader remainder_reader(const Family *family, const char *path) {
        const char *name = family ? family_syntax(family, path) : NULL;

        return name ? syntax_find(name) : NULL;
}

/* The surroundings need not be what the daemon found, only the same for each version. */
static int inspect_text(const Unwanted *unwanted, Span text, Directives *ret) {
        char base[PATH_MAX];
        Subject subject = {
                .family = unwanted->family,
                .path = unwanted->path,
                .base = path_parent(unwanted->path, base),
                .data = text.data,
                .size = text.size,
        };

        return inspect(NULL, &subject, ret);
}

static bool is_among(const Directives *directives, const Directive *directive) {
        for (size_t i = 0; i < directives->count; i++)
                if (directives->items[i].line == directive->line && directives->items[i].offset == directive->offset)
                        return true;
        return false;
}

static const Directive *find(const Directives *directives, const Digest *id) {
        for (size_t i = 0; i < directives->count; i++)
                if (digest_equal(&directives->items[i].id, id))
                        return &directives->items[i];
        return NULL;
}

/* Where an unwanted directive is, and what it replaced. */
static Removal locate(const ResultCheck *check, const Directive *unwanted) {
        Removal removal = {unwanted->offset, unwanted->length};

        for (size_t i = 0; i < check->earlier.count && !removal.former.data; i++) {
                const Directive *old = &check->earlier.items[i];

                if (!old->whole && streq(unwanted->name ?: "", old->name) && !find(&check->current, &old->id))
                        removal.former = (Span){check->base->data.data + old->offset, old->length};
        }
        return unwanted->whole ? (Removal){0} : removal;
}

/* Whether each directive of `text` is in the base version, or is in the current one and not unwanted. */
static int check_text(Span text, void *userdata) {
        _cleanup_(directives_done) Directives made = {0};
        const ResultCheck *check = userdata;
        int r;

        if (text.size > SYNTAX_SIZE_MAX)
                return false;
        /* A script is one directive, and merging has left only lines of the user's in it. */
        if (!check->reader)
                return true;

        r = inspect_text(check->unwanted, text, &made);
        if (r < 0)
                return r;

        for (size_t i = 0; i < made.count; i++) {
                const Directive *was = find(&check->current, &made.items[i].id);

                if (was ? is_among(check->unwanted->directives, was) : !find(&check->earlier, &made.items[i].id))
                        return false;
        }
        return true;
}

int remainder_find(const Unwanted *unwanted, Revert revert, FullVersion *ret) {
        _cleanup_free_ Removal *removals = calloc(unwanted->directives->count + 1, sizeof *removals);
        _cleanup_(result_check_done) ResultCheck check = {unwanted, remainder_reader(unwanted->family, unwanted->path),
                                                          revert_base(&revert)};
        int r = removals ? 0 : -ENOMEM;

        if (r >= 0 && check.reader)
                r = inspect_text(unwanted, span_of_buffer(&check.base->data), &check.earlier);
        if (r >= 0 && check.reader)
                r = inspect_text(unwanted, span_of_buffer(&revert.current->data), &check.current);
        if (r < 0)
                return r;

        revert.reader = check.reader;
        revert.check = check_text;
        revert.userdata = &check;
        revert.removals = removals;
        revert.n_removals = unwanted->never_cut ? 0 : unwanted->directives->count;
        for (size_t i = 0; i < revert.n_removals; i++)
                removals[i] = locate(&check, &unwanted->directives->items[i]);
        return revert_plan(&revert, ret);
}
