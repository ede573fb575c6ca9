#include "verb.h"

extern const Verb verb_status;

/* A new verb also goes into docs/man/handoff.1.scd and completions/, which a test checks. */
const Verb *const verbs[] = {
        &verb_status,
        NULL,
};

const Verb *verb_find(const char *name) {
        for (const Verb *const *verb = verbs; *verb; verb++)
                if (streq((*verb)->name, name))
                        return *verb;
        return NULL;
}
