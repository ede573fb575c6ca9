#include "inspect/directive.h"

#include <limits.h>

#include "base/strv.h"
#include "policy/glob.h"

#define EXPECTED_MAX 256

static void reference_done(Reference *reference) {
        free(reference->path);
        free(reference->family);
        strv_free(reference->expected);
}

void directive_drop_references(Directive *directive) {
        while (directive->n_references > 0)
                reference_done(&directive->references[--directive->n_references]);
        free(TAKE_PTR(directive->references));
}

void directive_done(Directive *directive) {
        free(directive->name);
        free(directive->value);
        free(directive->why);
        strv_free(directive->beside);
        free(directive->program);
        directive_drop_references(directive);
}

void directives_done(Directives *directives) {
        for (size_t i = 0; i < directives->count; i++)
                directive_done(&directives->items[i]);
        free(directives->items);
        *directives = (Directives){0};
}

Directive *directives_add(Directives *directives) {
        return array_push(&directives->items, &directives->count, sizeof *directives->items);
}

int directive_add_reference(Directive *directive, const char *path, const char *family, bool directory,
                            char *const *expected) {
        Reference reference = {.path = strdup(path), .family = family ? strdup(family) : NULL, .directory = directory};
        Reference *slot = NULL;

        if (reference.path && (reference.family || !family) && strv_copy(expected, &reference.expected) >= 0)
                slot = array_push(&directive->references, &directive->n_references, sizeof *slot);
        if (!slot) {
                reference_done(&reference);
                return -ENOMEM;
        }

        *slot = reference;
        return 0;
}

void directives_require_programs(Directives *directives, MatchProbe probe, void *userdata) {
        size_t kept = 0;

        for (size_t i = 0; i < directives->count; i++) {
                Directive *directive = &directives->items[i];
                mode_t mode =
                        directive->program && directive->program[0] == '/' ? probe(directive->program, userdata) : 0;

                if (!directive->program || (S_ISREG(mode) && (mode & 0111)))
                        directives->items[kept++] = *directive;
                else
                        directive_done(directive);
        }
        directives->count = kept;
}

bool reference_expects(const Reference *reference, const char *path) {
        return globs_match(reference->expected, path, false);
}

static json_t *reference_to_json(const Reference *reference) {
        return json_pack("{s:o, s:o, s:b, s:o}", "path", json_from_text(reference->path), "family",
                         json_from_text(reference->family), "directory", reference->directory, "expected",
                         json_from_strv(reference->expected));
}

static json_t *directive_to_json(const Directive *d) {
        _cleanup_json_ json_t *references = json_array(), *json = NULL;

        for (size_t i = 0; i < d->n_references; i++)
                if (json_array_append_new(references, reference_to_json(&d->references[i])) < 0)
                        return NULL;

        json = json_pack("{s:o, s:o, s:o, s:o, s:I, s:I, s:I, s:s, s:b, s:b, s:b, s:b, s:o*, s:O}", "id",
                         json_from_digest(&d->id), "name", json_from_text(d->name ?: ""), "value",
                         json_from_text(d->value ?: ""), "why", json_from_text(d->why ?: ""), "line",
                         (json_int_t) d->line, "offset", (json_int_t) d->offset, "length", (json_int_t) d->length,
                         "action", action_to_string(d->action), "whole", d->whole, "stock", d->stock, "followed",
                         d->followed, "replacing", d->replacing, "unguarded", d->unguarded ? json_true() : NULL,
                         "references", references);
        if (!json || (digest_is_set(&d->code) && json_object_set_new(json, "code", json_from_digest(&d->code)) < 0) ||
            (d->program && json_object_set_new(json, "program", json_from_text(d->program)) < 0) ||
            (d->beside && json_object_set_new(json, "beside", json_from_strv(d->beside)) < 0))
                return NULL;
        return TAKE_PTR(json);
}

json_t *directives_to_json(const Directives *directives) {
        _cleanup_json_ json_t *array = json_array();

        for (size_t i = 0; i < directives->count; i++)
                if (json_array_append_new(array, directive_to_json(&directives->items[i])) < 0)
                        return NULL;
        return TAKE_PTR(array);
}

static int read_text(const json_t *object, const char *key, size_t limit, char **ret) {
        int r = json_to_text(json_object_get(object, key), ret);

        return r >= 0 && strlen(*ret) > limit ? -EINVAL : r;
}

static bool read_bool(const json_t *object, const char *key, bool *ret) {
        const json_t *value = json_object_get(object, key);

        *ret = json_is_true(value);
        return json_is_boolean(value);
}

static bool read_size(const json_t *object, const char *key, size_t *ret) {
        const json_t *value = json_object_get(object, key);

        *ret = (size_t) json_integer_value(value);
        return json_is_integer(value) && *ret <= INT_MAX;
}

static int reference_from_json(const json_t *json, Reference *reference) {
        const json_t *expected = json_object_get(json, "expected");
        int r = read_text(json, "path", PATH_MAX - 1, &reference->path);

        if (r >= 0 && !json_is_null(json_object_get(json, "family")))
                r = read_text(json, "family", NAME_MAX, &reference->family);
        if (r >= 0 && !json_is_null(expected))
                r = json_array_size(expected) > EXPECTED_MAX ? -EINVAL : json_to_strv(expected, &reference->expected);
        if (r < 0)
                return r;
        return reference->path[0] == '/' && read_bool(json, "directory", &reference->directory) ? 0 : -EINVAL;
}

static bool read_numbers(const json_t *json, Directive *d) {
        const char *id = json_string_value(json_object_get(json, "id"));
        const char *action = json_string_value(json_object_get(json, "action"));
        const char *code = json_string_value(json_object_get(json, "code"));
        size_t line;

        if (code && digest_parse(code, &d->code) < 0)
                return false;
        if (!read_size(json, "line", &line) || !read_size(json, "offset", &d->offset) ||
            !read_size(json, "length", &d->length))
                return false;

        d->line = (unsigned) line;
        d->unguarded = json_is_true(json_object_get(json, "unguarded"));

        return (id ? digest_parse(id, &d->id) >= 0 : json_is_null(json_object_get(json, "id"))) && action &&
               action_from_string(action, &d->action) >= 0 && read_bool(json, "whole", &d->whole) &&
               read_bool(json, "stock", &d->stock) && read_bool(json, "followed", &d->followed) &&
               read_bool(json, "replacing", &d->replacing);
}

static int directive_from_json(const json_t *json, Directive *d, size_t *n_references) {
        const json_t *references = json_object_get(json, "references"), *beside = json_object_get(json, "beside");
        int r;

        *n_references += json_array_size(references);
        if (!json_is_array(references) || *n_references > REFERENCES_MAX || !read_numbers(json, d))
                return -EINVAL;

        r = read_text(json, "name", DIRECTIVE_VALUE_MAX, &d->name);
        if (r >= 0)
                r = read_text(json, "value", DIRECTIVE_VALUE_MAX, &d->value);
        if (r >= 0)
                r = read_text(json, "why", DIRECTIVE_VALUE_MAX, &d->why);
        if (r >= 0 && json_object_get(json, "program"))
                r = read_text(json, "program", PATH_MAX - 1, &d->program);
        if (r >= 0 && beside)
                r = json_array_size(beside) > EXPECTED_MAX ? -EINVAL : json_to_strv(beside, &d->beside);

        for (size_t i = 0; r >= 0 && i < json_array_size(references); i++) {
                Reference *reference = array_push(&d->references, &d->n_references, sizeof *reference);

                r = reference ? reference_from_json(json_array_get(references, i), reference) : -ENOMEM;
        }
        return r;
}

int directives_from_json(const json_t *json, Directives *ret) {
        _cleanup_(directives_done) Directives directives = {0};
        size_t n_references = 0;

        if (!json_is_array(json) || json_array_size(json) > DIRECTIVES_MAX)
                return -EINVAL;

        for (size_t i = 0; i < json_array_size(json); i++) {
                Directive *directive = directives_add(&directives);
                int r = directive ? directive_from_json(json_array_get(json, i), directive, &n_references) : -ENOMEM;

                if (r < 0)
                        return r;
        }

        *ret = directives;
        directives = (Directives){0};
        return 0;
}

int directives_from_text(const char *text, Directives *ret) {
        _cleanup_json_ json_t *json = json_loads(text ?: "[]", 0, NULL);

        return json ? directives_from_json(json, ret) : -ENOMEM;
}
