/* Stock content: what git init, venv, uv, pip, husky and the like generate. A Stock refers to its policy. */
#pragma once

#include "inspect/inspect.h"

/* Reads the root-owned originals that the policy names. Missing ones are no error. */
int stock_load(const Policy *policy, Stock **ret);
/* Only notes which originals there are, for stock_is_outdated(), and opens none of them. */
int stock_survey(const Policy *policy, Stock **ret);
void stock_free(Stock *stock);
DEFINE_CLEANUP(Stock *, stock_free)

/* Whether the whole file is stock for its family and name. */
bool stock_matches(const Stock *stock, const Subject *subject);
/* Whether an original that bears on this file has since been installed, replaced or removed. */
bool stock_is_outdated(const Stock *stock, const Subject *subject);
