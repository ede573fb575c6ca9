/* Stock content: what git init, venv, uv, pip, husky and the like generate. A Stock refers to its policy. */
#pragma once

#include <limits.h>

#include "inspect/inspect.h"
#include "policy/stock-rules.h"

/* Reads the root-owned originals that the policy names. Missing ones are no error. */
int stock_load(const Policy *policy, Stock **ret);
/* Only notes which originals there are, for stock_is_outdated(), and opens none of them. */
int stock_survey(const Policy *policy, Stock **ret);
void stock_free(Stock *stock);
DEFINE_CLEANUP(Stock *, stock_free)

/* The rule by which the whole file is stock for its family and name, or NULL. `ret_program` is what fills its `program`
 * hole, or empty. */
const StockRule *stock_find(const Stock *stock, const Subject *subject, char ret_program[static PATH_MAX]);
/* Whether an original that bears on this file has since been installed, replaced or removed. */
bool stock_is_outdated(const Stock *stock, const Subject *subject);
