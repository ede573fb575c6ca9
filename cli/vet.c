#include "vet.h"

/* Without a policy there is no family to inspect by, so only the limit on size applies. */
int vet_init(Vet *vet, const Content *content, const json_t *unwanted) {
        *vet = (Vet){.content = content, .unwanted = unwanted};
        return 0;
}

void vet_done(Vet *vet) {
}

SyntaxReader vet_reader(const Vet *vet) {
        return NULL;
}

int vet_text(Slice text, void *userdata) {
        return text.size <= SYNTAX_SIZE_MAX;
}
