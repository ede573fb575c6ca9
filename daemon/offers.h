/* Offers: the directories in which the gate has allowed an ordinary file, on their way to the event loop, which may
 * quiet them. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/clock.h"

typedef struct Offers Offers;

int offers_new(Offers **ret);
void offers_free(Offers *offers);

/* For the gate. Offers the file's directory, unless that was done in the last second. Returns whether it did. */
bool offers_add(Offers *offers, const char *path, bool has_content, usec_t now);

/* These are the event loop's. */

bool offers_are_waiting(const Offers *offers);
bool offers_take(Offers *offers, char ret[static PATH_MAX], bool *ret_had_content);
/* It is quiet or gone. The path may soon be another directory's, so it can be offered again. */
void offers_settle(Offers *offers, const char *dir);
