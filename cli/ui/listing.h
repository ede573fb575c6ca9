/* What the listing verbs share: a paged call, printed as it arrives, as text or as one JSON array. */
#pragma once

#include "ui/invocation.h"
#include "ui/output.h"

typedef struct Listing {
        const char *method;
        const char *key;
        const char *head;    /* a line above the first element, or NULL */
        const char *nothing; /* what to say if there is none */
        bool endless;        /* no timeout, and JSON is one object a line */
        void (*show)(Output *out, const json_t *element);
        bool (*keep)(const json_t *element, const void *userdata); /* NULL keeps all */
        const void *userdata;
} Listing;

/* Takes over `parameters`. The verb must have the option --json. */
int listing_print(const Invocation *invocation, const Listing *listing, json_t *parameters);
/* The same for elements that are at hand. */
int listing_print_array(const Invocation *invocation, const Listing *listing, json_t *elements);
