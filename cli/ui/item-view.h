/* An item of review, laid out for a decision: who and when, what would run, and then the change. */
#pragma once

#include "client/client.h"
#include "ui/output.h"

/* Shows exactly the digests that the item has, or gives -ESTALE. With `rows` above 0 it keeps to about that many, and
 * returns 1 if it had to leave something out, which it says. */
int item_view_show(Output *out, Client *client, json_t *item, size_t rows);
/* The same, but of the many files of one cause it shows only what would run: directives, and scripts whole. An
 * environment's new programs are only named. */
int item_view_show_brief(Output *out, Client *client, json_t *item, size_t rows);
