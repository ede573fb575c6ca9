/* Questions to the person at the terminal. What was typed before a question appeared never answers it. */
#pragma once

#include "ui/output.h"

/* Whether someone can both see the output and answer. */
bool ask_is_possible(void);
/* Logs a refusal and gives -ENOTTY if not. */
int ask_require(const char *verb);

/* Both show the present line of `out` as the question. Any answer but yes prints `refusal` and gives -ECANCELED. */
int ask_confirm(Output *out, const char *refusal);
/* Waits for one of `keys` and returns it, with no Enter needed. Ctrl-C, Ctrl-D and a hang-up give -ECANCELED. */
int ask_key(Output *out, const char *keys);
