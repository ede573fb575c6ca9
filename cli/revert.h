/* What a file should be once an agent's change is out of it. Nothing here touches a file. */
#pragma once

#include "cut.h"
#include "version.h"

typedef struct Revert {
        const Version *trusted, *current;
        const Version *planted; /* absent unless the user has edited the file since */
        Cut *cuts;              /* where the unwanted directives are in `current`; they may be sorted */
        size_t n_cuts;
        bool referrer;       /* they only point at a file, so they need not differ from the trusted version */
        SyntaxReader reader; /* or NULL */
        /* Whether a text that was put together here is fit to be trusted. May be NULL. */
        int (*vet)(Slice text, void *userdata);
        void *userdata;
} Revert;

/* -ENOTUNIQ if the user's edits cannot be told from the agent's. */
int revert_plan(const Revert *revert, Version *ret);
