#include "policy/template.h"

#include <ctype.h>
#include <limits.h>
#include <nettle/sha2.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/strv.h"
#include "policy/hole.h"

/* Enough for every length of two holes that can end anywhere. */
#define STEPS_MAX 20000

static const char *const hole_names[HOLE_KINDS] = {
        [HOLE_DIR] = "dir",         [HOLE_PROMPT] = "prompt",   [HOLE_LABEL] = "label",
        [HOLE_NAME] = "name",       [HOLE_MODULE] = "module",   [HOLE_ATTRIBUTES] = "attributes",
        [HOLE_VERSION] = "version", [HOLE_LIBS] = "libs",       [HOLE_LITERAL] = "literal",
        [HOLE_BIN] = "bin",         [HOLE_COLON] = "colon",     [HOLE_EMPTY] = "empty",
        [HOLE_FILE] = "file",       [HOLE_PROGRAM] = "program",
};

typedef struct Range {
        size_t start, end;
} Range;

typedef struct Search {
        const Template *template;
        const Filling *filling;
        const char *data;
        size_t size;
        Range filled[TEMPLATE_HOLES_MAX]; /* with any quotes of their own */
        Range values[TEMPLATE_HOLES_MAX]; /* without */
        unsigned steps;
} Search;

static bool fill_from(Search *search, size_t index);

/* HOLE_KINDS if there is none of this name. */
static HoleKind find_hole(const char *name, size_t length) {
        HoleKind kind = 0;

        while (kind < HOLE_KINDS && (strlen(hole_names[kind]) != length || memcmp(hole_names[kind], name, length) != 0))
                kind++;
        return kind;
}

static int add_hole(Template *template, size_t offset, HoleKind kind) {
        if (template->n_holes == TEMPLATE_HOLES_MAX || offset > UINT32_MAX)
                return -E2BIG;

        template->holes[template->n_holes++] = (Hole){(uint32_t) offset, kind};
        return 0;
}

static bool take_number(const char **text, size_t *ret) {
        char *end;

        if (**text != ' ' || !isdigit((unsigned char) (*text)[1]))
                return false;

        *ret = strtoul(*text + 1, &end, 10);
        *text = end;
        return *ret <= UINT32_MAX;
}

int template_parse(const char *text, Template *ret) {
        char hex[DIGEST_TEXT_MAX] = "";
        size_t length = strcspn(text, " "), previous = 0, offset;

        *ret = (Template){0};
        if (length >= sizeof hex)
                return -EINVAL;
        memcpy(hex, text, length);
        text += length;
        if (digest_parse(hex, &ret->digest) < 0 || !take_number(&text, &ret->size))
                return -EINVAL;

        for (; *text; text += length, previous = offset) {
                HoleKind kind;

                if (!take_number(&text, &offset) || offset < previous || offset > ret->size || *text++ != ':')
                        return -EINVAL;
                length = strcspn(text, " ");
                kind = find_hole(text, length);
                if (kind == HOLE_KINDS || add_hole(ret, offset, kind) < 0)
                        return -EINVAL;
        }
        return 0;
}

static const Placeholder *placeholder_at(const Placeholder *placeholders, const char *data, size_t size) {
        for (const Placeholder *p = placeholders; p && p->text; p++)
                if (p->text[0] == data[0] && strlen(p->text) <= size && memcmp(p->text, data, strlen(p->text)) == 0)
                        return p;
        return NULL;
}

static int add_with_holes(const char *text, Buffer *fixed, Template *template) {
        int r = 0;

        while (r >= 0 && *text) {
                size_t length = *text == '{' ? strcspn(text + 1, "{}") : 0;
                HoleKind kind = length > 0 && text[length + 1] == '}' ? find_hole(text + 1, length) : HOLE_KINDS;

                r = kind == HOLE_KINDS ? buffer_putc(fixed, *text) : add_hole(template, fixed->size, kind);
                text += kind == HOLE_KINDS ? 1 : length + 2;
        }
        return r;
}

static void seal(Template *template, const Buffer *fixed) {
        template->digest = digest_of(buffer_string(fixed), fixed->size);
        template->size = fixed->size;
}

int template_from_text(const char *text, Template *ret) {
        _cleanup_(buffer_done) Buffer fixed = {0};
        int r;

        *ret = (Template){0};
        r = add_with_holes(text, &fixed, ret);
        seal(ret, &fixed);
        return r;
}

int template_from_original(const char *data, size_t size, const Placeholder *placeholders, Template *ret) {
        _cleanup_(buffer_done) Buffer fixed = {0};
        int r = 0;

        *ret = (Template){0};
        for (size_t i = 0; r >= 0 && i < size;) {
                const Placeholder *p = data[i] ? placeholder_at(placeholders, data + i, size - i) : NULL;

                r = p ? add_with_holes(p->replacement, &fixed, ret) : buffer_putc(&fixed, data[i]);
                i += p ? strlen(p->text) : 1;
        }
        seal(ret, &fixed);
        return r;
}

static bool has_fixed_text(const Search *search) {
        const uint8_t *data = (const uint8_t *) search->data;
        struct sha256_ctx context;
        size_t position = 0;
        Digest digest;

        sha256_init(&context);
        for (size_t i = 0; i < search->template->n_holes; i++) {
                sha256_update(&context, search->filled[i].start - position, data + position);
                position = search->filled[i].end;
        }
        sha256_update(&context, search->size - position, data + position);
        digest = digest_finish(&context);
        return digest_equal(&digest, &search->template->digest);
}

/* The line is the tool's own, or the digest will not match; and no value holds a quote. */
static bool is_inside_quotes(const char *data, size_t position) {
        const char *newline = memrchr(data, '\n', position);
        char quote = 0;

        for (const char *p = newline ? newline + 1 : data; p < data + position; p++)
                if (*p == '\\' && quote != '\'')
                        p++;
                else if (*p == quote)
                        quote = 0;
                else if (!quote && (*p == '"' || *p == '\''))
                        quote = *p;
        return quote != 0;
}

static bool has_text(const Search *search, size_t position, const char *text, size_t length) {
        return length <= search->size - position && memcmp(search->data + position, text, length) == 0;
}

/* Narrows the lengths to that of an earlier hole of the kind, if they must be the same. */
static bool repeat_earlier(const Search *search, size_t index, size_t start, HoleLengths *lengths) {
        HoleKind kind = search->template->holes[index].kind;

        for (size_t i = 0; i < index && hole_repeats(kind); i++) {
                size_t length = search->values[i].end - search->values[i].start;

                if (search->template->holes[i].kind != kind)
                        continue;
                if (length < lengths->least || length > lengths->most)
                        return false;
                *lengths = (HoleLengths){length, length};
                return has_text(search, start, search->data + search->values[i].start, length);
        }
        return true;
}

static bool fill_as(Search *search, size_t index, size_t position, const char *quoting, bool bare) {
        size_t opening = strcspn(quoting, "%"), start = position + opening;
        const char *closing = quoting + opening + 1;
        HoleLengths lengths;

        if (!has_text(search, position, quoting, opening) ||
            !hole_measure(search->template->holes[index].kind, search->filling, bare, search->data + start,
                          search->size - start, &lengths) ||
            !repeat_earlier(search, index, start, &lengths))
                return false;

        for (size_t end = start + lengths.least; end <= start + lengths.most; end++) {
                if (!has_text(search, end, closing, strlen(closing)))
                        continue;

                search->values[index] = (Range){start, end};
                search->filled[index] = (Range){position, end + strlen(closing)};
                if (fill_from(search, index + 1))
                        return true;
        }
        return false;
}

/* Tries each way to fill the remaining holes. Few come out at the file's size, and only those are hashed. */
static bool fill_from(Search *search, size_t index) {
        const Template *template = search->template;
        size_t offset = index < template->n_holes ? template->holes[index].offset : template->size;
        size_t position =
                index > 0 ? search->filled[index - 1].end + (offset - template->holes[index - 1].offset) : offset;

        if (position + (template->size - offset) > search->size || ++search->steps > STEPS_MAX)
                return false;
        if (index == template->n_holes)
                return position == search->size && has_fixed_text(search);
        if (!hole_needs_quoting(template->holes[index].kind) || is_inside_quotes(search->data, position))
                return fill_as(search, index, position, "%", false);

        STRV_FOREACH(quoting, search->filling->quotings)
                if (fill_as(search, index, position, *quoting, streq(*quoting, "%")))
                        return true;
        return false;
}

bool template_matches(const Template *template, const Filling *filling, const char *data, size_t size) {
        Search search = {.template = template, .filling = filling, .data = data, .size = size};

        if (!fill_from(&search, 0))
                return false;

        for (size_t i = 0; filling->ret_program && i < template->n_holes; i++)
                if (template->holes[i].kind == HOLE_PROGRAM)
                        snprintf(filling->ret_program, PATH_MAX, "%.*s",
                                 (int) (search.values[i].end - search.values[i].start), data + search.values[i].start);
        return true;
}
