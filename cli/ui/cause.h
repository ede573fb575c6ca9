/* An item's cause in words: what brought its files here together. */
#pragma once

#include "ui/output.h"

/* Adds to the present line. The File must have a cause. */
void cause_show(Output *out, const json_t *file);
