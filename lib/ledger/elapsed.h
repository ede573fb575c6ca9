/* Rows bear wall times, and the wall clock can jump. The ledger notes each stretch by which it moved forward while no
 * time was seen to pass, so that the age of a row can leave those out. */
#pragma once

#include "ledger/ledger.h"

/* Each takes a wall time, and moves it back by the stretches since. A jump cannot be told from a time in which the
 * daemon did not run, so what is needed to hold a file goes by the second, which leaves out both. */
usec_t ledger_discount_jumps(Ledger *ledger, usec_t time);
usec_t ledger_discount_unseen(Ledger *ledger, usec_t time);

/* With each commit, and at a start. */
void ledger_save_clock(Ledger *ledger, bool starting);
/* Forgets the stretches that ended before this. */
void ledger_forget_stretches(Ledger *ledger, usec_t before);
