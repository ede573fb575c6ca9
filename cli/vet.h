/* The check on a text that `reject` has put together. This program is a host process, so what it writes is trusted:
 * an agent must not be able to craft a change whose removal leaves a directive that was not there before. */
#pragma once

#include "content.h"
#include "cut.h"
#include "inspect/inspect.h"

typedef struct Vet {
        const Family *family; /* NULL if only the daemon's own overlays have it */
        const Content *content;
        const Version *base;
        const json_t *unwanted;
        Directives earlier, current;
} Vet;

/* `unwanted` are directives of the current version, and `base` is the last version with none of them. */
int vet_init(Vet *vet, const Policy *policy, const Content *content, const Version *base, const json_t *unwanted);
void vet_done(Vet *vet);

SyntaxReader vet_reader(const Vet *vet);
/* Where an unwanted directive is, and what it replaced. */
Cut vet_cut(const Vet *vet, const json_t *unwanted);
/* Whether each directive of `text` is in the base version, or is in the current one and not unwanted.
 * `userdata` is the Vet. */
int vet_text(Slice text, void *userdata);
