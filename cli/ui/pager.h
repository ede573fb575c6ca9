/* The person's pager. */
#pragma once

#include <stdio.h>

#include "ui/output.h"

/* If the output is a terminal, sends it through $PAGER, or else less. NULL if it does not. */
FILE *pager_start(Output *out);
/* Waits until the person has left it. */
void pager_finish(FILE *pager, Output *out);
