/* Outages: the time in which there was no gate, and in which anything that was held could load. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"
#include "ledger/slots.h"

/* The one before this start. All zero after a boot, since no loader runs while the machine is off. */
typedef struct Outage {
        usec_t start, end;
} Outage;

/* The gate is up. Logs each pending file, other than a mere flag, that could load before that. */
Outage outage_end(Ledger *ledger, int64_t boot, usec_t now);
/* The gate has denied every held open that was waiting, and has asked about none since `closed`. */
void outage_begin(Ledger *ledger, usec_t closed);

/* Logs a file that has just become pending, if it was written during the outage. Returns whether it was. */
bool outage_note_planted(const Outage *outage, Ledger *ledger, const Slot *slot);

/* A sentence for as long as a file is pending that could load after a crash, or NULL. */
const char *outage_problem(Ledger *ledger);
