#include "vet.h"

#include "base/path.h"

SyntaxReader vet_reader(const Vet *vet) {
        const char *name = vet->family ? family_syntax(vet->family, vet->content->path) : NULL;

        return name ? syntax_find(name) : NULL;
}

/* The surroundings need not be what the daemon found, only the same for each version. */
static int inspect_text(const Vet *vet, Slice text, Directives *ret) {
        char base[PATH_MAX];
        Subject subject = {
                .family = vet->family,
                .path = vet->content->path,
                .base = path_parent(vet->content->path, base),
                .data = text.data,
                .size = text.size,
        };

        return inspect(NULL, &subject, ret);
}

int vet_init(Vet *vet, const Policy *policy, const Content *content, const Version *base, const json_t *unwanted) {
        int r;

        *vet = (Vet){.content = content, .base = base, .unwanted = unwanted};
        vet->family = policy_family(policy, reply_text(content->file, "family") ?: "");
        if (!vet_reader(vet))
                return 0;

        r = inspect_text(vet, slice_of(&base->data), &vet->earlier);
        return r < 0 ? r : inspect_text(vet, slice_of(&content->current.data), &vet->current);
}

void vet_done(Vet *vet) {
        directives_done(&vet->earlier);
        directives_done(&vet->current);
}

static bool is_unwanted(const Vet *vet, const Directive *directive) {
        json_t *unwanted;
        size_t i;

        json_array_foreach(vet->unwanted, i, unwanted)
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

Cut vet_cut(const Vet *vet, const json_t *unwanted) {
        Cut cut = {(size_t) reply_number(unwanted, "offset"), (size_t) reply_number(unwanted, "length")};

        for (size_t i = 0; i < vet->earlier.count && !cut.former.data; i++) {
                const Directive *old = &vet->earlier.items[i];

                if (!old->whole && reply_is(unwanted, "name", old->name) && !find(&vet->current, &old->id))
                        cut.former = (Slice){vet->base->data.data + old->offset, old->length};
        }
        return reply_flag(unwanted, "whole") ? (Cut){0} : cut;
}

int vet_text(Slice text, void *userdata) {
        _cleanup_(directives_done) Directives made = {0};
        const Vet *vet = userdata;
        int r;

        if (text.size > SYNTAX_SIZE_MAX)
                return false;
        /* A script is one directive, and merging has left only lines of the user's in it. */
        if (!vet_reader(vet))
                return true;

        r = inspect_text(vet, text, &made);
        if (r < 0)
                return r;

        for (size_t i = 0; i < made.count; i++) {
                const Directive *was = find(&vet->current, &made.items[i].id);

                if (was ? is_unwanted(vet, was) : !find(&vet->earlier, &made.items[i].id))
                        return false;
        }
        return true;
}
