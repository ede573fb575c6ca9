/* A stretch is one of the named numbers: "jump:END" or "down:END", with its length as the value. */
#include "ledger/elapsed.h"

#include "base/timing.h"
#include "ledger/query.h"

#define STRETCHES "FROM number WHERE (name GLOB 'jump:*' OR name GLOB 'down:*')"
#define STRETCH_END "CAST(substr(name, 6) AS INT)"

static usec_t uptime(const Ledger *ledger) {
        return ledger->clock ? clock_uptime(ledger->clock) : clock_boottime();
}

/* How much further the ledger's clock has moved since it was saved than the one that nobody can set. */
static usec_t unsaved_stretch(Ledger *ledger, bool starting) {
        usec_t saved = ledger_number(ledger, "clock"), passed = uptime(ledger) - ledger_number(ledger, "boottime");
        usec_t length = ledger_now(ledger) - saved - (starting || passed < 0 ? 0 : passed);

        return saved > 0 && length >= JUMP_MIN ? length : 0;
}

void ledger_save_clock(Ledger *ledger, bool starting) {
        usec_t length = unsaved_stretch(ledger, starting);

        if (length > 0)
                query_note(ledger, "REPLACE INTO number VALUES (? || ?, ?)", as_text(starting ? "down:" : "jump:"),
                           as_int(ledger->now), as_int(length));
        ledger_set_number(ledger, "clock", ledger->now);
        ledger_set_number(ledger, "boottime", uptime(ledger));
}

static usec_t discount(Ledger *ledger, usec_t time, bool with_downtime) {
        QUERY(q, ledger,
              "SELECT " STRETCH_END " AS ended, value " STRETCHES " AND (? OR name GLOB 'jump:*') ORDER BY ended DESC",
              as_int(with_downtime));

        time -= unsaved_stretch(ledger, false);
        while (query_next(&q) && query_int(&q) > time)
                time -= query_int(&q);
        return time;
}

usec_t ledger_discount_jumps(Ledger *ledger, usec_t time) {
        return discount(ledger, time, false);
}

usec_t ledger_discount_unseen(Ledger *ledger, usec_t time) {
        return discount(ledger, time, true);
}

void ledger_forget_stretches(Ledger *ledger, usec_t before) {
        query_note(ledger, "DELETE " STRETCHES " AND " STRETCH_END " < ?", as_int(before));
}
