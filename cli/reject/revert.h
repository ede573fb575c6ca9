/* What a file should be once some of its edits are out of it. Nothing here touches a file. */
#pragma once

#include "common/version.h"
#include "reject/entries.h"

typedef struct RevertEdit {
        const Version *version; /* as the edit left the file */
        bool unwanted;
} RevertEdit;

typedef struct Revert {
        const Version *trusted, *current;
        const RevertEdit *edits; /* from the one to the other, the oldest first */
        size_t n_edits;
        Removal *removals; /* where the unwanted directives are in `current`; they may be sorted */
        size_t n_removals;
        bool referrer;       /* they only point at a file, so they need not differ from the trusted version */
        bool removal_only;   /* an unwanted edit may have wanted lines in it */
        bool keeps_file;     /* a new file is not to be removed while it has any harmless entry */
        SyntaxReader reader; /* or NULL */
        /* Whether a text that was put together here is fit to be trusted. May be NULL. */
        int (*check)(StringView text, void *userdata);
        void *userdata;
} Revert;

/* The last version with nothing unwanted in it. */
const Version *revert_base(const Revert *revert);
/* The harmless entries of an unwanted edit stay, unless it also removed some. -ENOTUNIQ if the unwanted cannot be
 * taken out without something that another edit added. */
int revert_plan(const Revert *revert, Version *ret);
