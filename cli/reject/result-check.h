/* The check on a text that `reject` has put together. This program is a host process, so what it writes is trusted:
 * an agent must not be able to craft a change whose removal leaves a directive that was not there before. */
#pragma once

#include "client/content.h"
#include "inspect/inspect.h"
#include "reject/entries.h"

typedef struct ResultCheck {
        const Family *family; /* NULL if only the daemon's own overlays have it */
        const Content *content;
        const Version *base;
        const json_t *unwanted;
        Directives earlier, current;
} ResultCheck;

/* `unwanted` are directives of the current version, and `base` is the last version with none of them. */
int result_check_init(ResultCheck *check, const Policy *policy, const Content *content, const Version *base,
                      const json_t *unwanted);
void result_check_done(ResultCheck *check);

SyntaxReader result_check_reader(const ResultCheck *check);
/* Where an unwanted directive is, and what it replaced. */
Removal result_check_locate(const ResultCheck *check, const json_t *unwanted);
/* Whether each directive of `text` is in the base version, or is in the current one and not unwanted.
 * `userdata` is the ResultCheck. */
int result_check_text(StringView text, void *userdata);
