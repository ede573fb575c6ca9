/* Each author's share of some files, in words. */
#pragma once

#include "ui/output.h"

/* `shares` is as client/shares.h gives it. */
void shares_show(Output *out, const json_t *shares);
