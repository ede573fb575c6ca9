#include "reject/result-check.h"

#include "base/path.h"

SyntaxReader result_check_reader(const ResultCheck *check) {
        const char *name = check->family ? family_syntax(check->family, check->content->path) : NULL;

        return name ? syntax_find(name) : NULL;
}

/* The surroundings need not be what the daemon found, only the same for each version. */
static int inspect_text(const ResultCheck *check, StringView text, Directives *ret) {
        char base[PATH_MAX];
        Subject subject = {
                .family = check->family,
                .path = check->content->path,
                .base = path_parent(check->content->path, base),
                .data = text.data,
                .size = text.size,
        };

        return inspect(NULL, &subject, ret);
}

int result_check_init(ResultCheck *check, const Policy *policy, const Content *content, const Version *base,
                      const json_t *unwanted) {
        int r;

        *check = (ResultCheck){.content = content, .base = base, .unwanted = unwanted};
        check->family = policy_family(policy, reply_text(content->file, "family") ?: "");
        if (!result_check_reader(check))
                return 0;

        r = inspect_text(check, string_view_of(&base->data), &check->earlier);
        return r < 0 ? r : inspect_text(check, string_view_of(&content->current.data), &check->current);
}

void result_check_done(ResultCheck *check) {
        directives_done(&check->earlier);
        directives_done(&check->current);
}

static bool is_unwanted(const ResultCheck *check, const Directive *directive) {
        json_t *unwanted;
        size_t i;

        json_array_foreach(check->unwanted, i, unwanted)
                if (reply_number(unwanted, "line") == directive->line &&
                    reply_number(unwanted, "offset") == (long long) directive->offset)
                        return true;
        return false;
}

static const Directive *find(const Directives *directives, const Digest *id) {
        for (size_t i = 0; i < directives->count; i++)
                if (digest_equal(&directives->items[i].id, id))
                        return &directives->items[i];
        return NULL;
}

Removal result_check_locate(const ResultCheck *check, const json_t *unwanted) {
        Removal removal = {(size_t) reply_number(unwanted, "offset"), (size_t) reply_number(unwanted, "length")};

        for (size_t i = 0; i < check->earlier.count && !removal.former.data; i++) {
                const Directive *old = &check->earlier.items[i];

                if (!old->whole && reply_is(unwanted, "name", old->name) && !find(&check->current, &old->id))
                        removal.former = (StringView){check->base->data.data + old->offset, old->length};
        }
        return reply_flag(unwanted, "whole") ? (Removal){0} : removal;
}

int result_check_text(StringView text, void *userdata) {
        _cleanup_(directives_done) Directives made = {0};
        const ResultCheck *check = userdata;
        int r;

        if (text.size > SYNTAX_SIZE_MAX)
                return false;
        /* A script is one directive, and merging has left only lines of the user's in it. */
        if (!result_check_reader(check))
                return true;

        r = inspect_text(check, text, &made);
        if (r < 0)
                return r;

        for (size_t i = 0; i < made.count; i++) {
                const Directive *was = find(&check->current, &made.items[i].id);

                if (was ? is_unwanted(check, was) : !find(&check->earlier, &made.items[i].id))
                        return false;
        }
        return true;
}
