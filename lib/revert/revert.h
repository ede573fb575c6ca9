/* What a file should be once some of its edits are out of it. Nothing here touches a file. */
#pragma once

#include "revert/entries.h"
#include "revert/version.h"

typedef struct RevertEdit {
        const FullVersion *version; /* as the edit left the file */
        bool unwanted;
} RevertEdit;

typedef struct Revert {
        const FullVersion *trusted, *current;
        const RevertEdit *edits; /* from the one to the other, the oldest first */
        size_t n_edits;
        Removal *removals; /* where the unwanted directives are in `current`; they may be sorted */
        size_t n_removals;
        bool referrer;       /* they only point at a file, so they need not differ from the trusted version */
        bool removal_only;   /* an unwanted edit may have wanted lines in it */
        bool keeps_file;     /* a new file is not to be removed while it has any harmless entry */
        bool needs_file;     /* nor if it has none: a loader is waiting to read it */
        SyntaxReader reader; /* or NULL */
        /* Whether a text that was put together here is fit to be trusted. May be NULL. */
        int (*check)(Span text, void *userdata);
        void *userdata;
} Revert;

/* The last version with nothing unwanted in it. */
const FullVersion *revert_base(const Revert *revert);
/* The harmless entries of an unwanted edit stay, unless it also removed some. -ENOTUNIQ if the unwanted cannot be
 * taken out without something that another edit added. */
int revert_plan(const Revert *revert, FullVersion *ret);
