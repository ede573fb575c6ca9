#include "ledger/parked.h"

#include "ledger/query.h"

bool ledger_find_parked(Ledger *ledger, int64_t slot, Slot *ret) {
        int64_t id = query_one(ledger, "SELECT id FROM slot WHERE parked_from > 0 AND parked_from = ?", as_int(slot));

        return id > 0 && ledger_slot(ledger, id, ret);
}

bool ledger_slot_to_show(Ledger *ledger, int64_t id, Slot *ret) {
        int64_t parked = query_one(
                ledger, "SELECT id FROM slot WHERE parked_from > 0 AND parked_from = ? AND gone = 0 AND " IS_SHOWN,
                as_int(id));

        return ledger_slot(ledger, parked ?: id, ret);
}

int64_t ledger_next_parked_due(Ledger *ledger) {
        return query_one(
                ledger, "SELECT id FROM slot INDEXED BY slot_parked WHERE parked_from > 0 AND joining = ? AND gone = 0",
                as_int(JOINING_DUE));
}

int64_t ledger_count_parked(Ledger *ledger, uid_t uid) {
        return query_one(ledger,
                         "SELECT count(DISTINCT path) FROM slot INDEXED BY slot_parked"
                         " WHERE parked_from > 0 AND gone = 0 AND ? IN (0, uid)",
                         as_int(uid));
}

void ledger_drop_parked(Ledger *ledger, int64_t id) {
        ledger_drop_versions(ledger, id);
        query_run(ledger, "DELETE FROM slot WHERE id = ?", as_int(id));
}
