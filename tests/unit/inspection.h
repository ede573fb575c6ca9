/* Inspects a text as if it lay at a path in alice's home, with no filesystem. */
#pragma once

#include <sys/stat.h>

#include "base/path.h"
#include "inspect/inspect.h"
#include "policy/match.h"
#include "unit.h"

#define HOME "/home/alice"
#define APP HOME "/app"

/* JSON is written here with ' for ", and a path starts at APP unless it starts with "~". */
static inline char *with_quotes(const char *text) {
        char *copy = strdup(text);

        for (char *p = copy; (p = strchr(p, '\''));)
                *p = '"';
        return copy;
}

static inline Policy *policy_with(const char *overlay) {
        PolicySource source = {(char *) "overlay.yaml", (char *) overlay, strlen(overlay)};
        _cleanup_free_ char *error = NULL;
        Policy *policy = NULL;

        ck_assert_msg(policy_parse(&source, 1, &policy, &error) >= 0, "%s", error);
        return policy;
}

static inline mode_t probe_anything(const char *path, void *userdata) {
        return S_IFREG;
}

typedef struct Sample {
        char path[PATH_MAX], base[PATH_MAX];
        char *roots[2];
        Subject subject;
} Sample;

/* The family has to match the path by itself, unless its name starts with "+". */
static inline Subject *sample_subject(Sample *sample, const Policy *policy, const char *family, const char *path) {
        Match matches[MATCHES_MAX];
        size_t count, i;

        ck_assert_int_eq(path[0] == '~' ? path_join(HOME, path + 2, sample->path) : path_join(APP, path, sample->path),
                         0);
        sample->roots[0] = path[0] == '~' ? NULL : (char *) APP;
        sample->roots[1] = NULL;
        sample->subject =
                (Subject){policy_family(policy, family + (*family == '+')), sample->path, APP, HOME, sample->roots};
        ck_assert_msg(sample->subject.family, "no family %s", family);
        if (*family == '+')
                return &sample->subject;

        count = policy_match(policy, sample->path, probe_anything, NULL, matches);
        for (i = 0; i < count && matches[i].family != sample->subject.family; i++)
                ;
        ck_assert_msg(i < count, "%s is not in %s", path, family);
        sample->subject.base = path_prefix(sample->path, matches[i].base_length, sample->base);
        return &sample->subject;
}

static inline Directives inspect_text(const Policy *policy, const char *family, const char *path, const char *text) {
        _cleanup_free_ char *data = with_quotes(text);
        Directives directives;
        Sample sample;
        Subject *subject = sample_subject(&sample, policy, family, path);

        subject->data = data;
        subject->size = strlen(data);
        ck_assert_int_eq(inspect(NULL, subject, &directives), 0);
        return directives;
}

/* "hold NAME >FAMILY:PATH; follow NAME", where a directory's path ends in "/". Frees the directives. */
static inline char *summarise(Directives directives, bool with_references) {
        Buffer text = {0};

        for (size_t i = 0; i < directives.count; i++) {
                const Directive *d = &directives.items[i];

                if (d->action == ACTION_RECORD && !with_references)
                        continue;

                buffer_printf(&text, "%s%s %s", text.size ? "; " : "",
                              d->followed    ? "follow"
                              : d->replacing ? "replace"
                                             : action_to_string(d->action),
                              startswith(d->value, "not inspected") ? "opaque" : d->name);
                for (size_t j = 0; with_references && j < d->n_references; j++) {
                        const Reference *r = &d->references[j];

                        buffer_printf(&text, " >%s:%s%s", r->family ?: "", path_below(r->path, APP) ?: r->path,
                                      r->directory ? "/" : "");
                }
        }
        directives_done(&directives);
        return buffer_take(&text);
}

typedef struct Case {
        const char *family, *path, *text, *expected;
} Case;

static inline void check_cases(const Case *cases, size_t count, bool with_references) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        _cleanup_(buffer_done) Buffer wrong = {0};

        for (const Case *c = cases; c < cases + count; c++) {
                _cleanup_free_ char *got =
                        summarise(inspect_text(policy, c->family, c->path, c->text), with_references);

                if (!streq(got, c->expected))
                        buffer_printf(&wrong, "\n%s: %s\n  gives \"%s\", not \"%s\"", c->path, c->text, got,
                                      c->expected);
        }
        ck_assert_msg(wrong.size == 0, "%.3500s", wrong.data);
}
