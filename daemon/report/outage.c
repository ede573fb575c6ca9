#include "report/outage.h"

#include "base/timing.h"
#include "ledger/events.h"
#include "ledger/gaps.h"

#define AFTER_STOP "it may have been loaded while handoffd was stopped"
#define AFTER_CRASH "it may have been loaded: handoffd died, which lets waiting opens through"

Outage outage_end(Ledger *ledger, int64_t boot, usec_t now) {
        int64_t last_boot = ledger_number(ledger, "gate-boot");
        bool crashed = ledger_number(ledger, "gate-open");
        Outage outage = {0};

        if (!ledger_is_first(ledger) && (last_boot == boot || last_boot == 0)) {
                usec_t start = ledger_watermark(ledger), closed = ledger_number(ledger, "gate-closed");

                /* A stop goes on reading events after its gate has closed. */
                if (closed > 0 && closed < start)
                        start = closed;
                outage = (Outage){start - GAP_SLACK, now};
                ledger_add_missed_events(ledger, 0, crashed ? AFTER_CRASH : AFTER_STOP);
                if (crashed)
                        ledger_set_number(ledger, "crashed", outage.end);
        }

        /* At once, or our own crash would pass for a stop. */
        ledger_set_number(ledger, "gate-boot", boot);
        ledger_set_number(ledger, "gate-open", true);
        ledger_set_number(ledger, "gate-closed", 0);
        ledger_commit(ledger, false);
        return outage;
}

void outage_begin(Ledger *ledger, usec_t closed) {
        ledger_set_number(ledger, "gate-closed", closed);
        ledger_set_number(ledger, "gate-open", false);
}

bool outage_note_planted(const Outage *outage, Ledger *ledger, const Slot *slot) {
        if (!outage->end || slot->changed < outage->start || slot->changed > outage->end)
                return false;

        ledger_add_missed_events(ledger, slot->id,
                                 ledger_number(ledger, "crashed") == outage->end ? AFTER_CRASH : AFTER_STOP);
        return true;
}

const char *outage_problem(Ledger *ledger) {
        if (!ledger_number(ledger, "crashed") || !ledger_holds_missed(ledger, AFTER_CRASH))
                return NULL;
        return "handoffd died while files were pending, so they may have been loaded; `handoff log` has them as missed";
}
