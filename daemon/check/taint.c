#include "check/taint.h"

#include "base/cleanup.h"
#include "base/digest.h"
#include "base/path.h"
#include "ledger/decisions.h"
#include "verdict/marks.h"

int64_t taint_name_key(const char *path) {
        Digest digest = digest_of(path_name(path), strlen(path_name(path)));

        return ~digest_short(&digest);
}

/* Without the memory for it, the content costs another review where it turns up. */
void taint_make_familiar(Ledger *ledger, const Slot *slot) {
        _cleanup_free_ Digest *ids = calloc(slot->marks.count + 1, sizeof *ids);
        char name[FAMILIAR_NAME_MAX];
        size_t count = 0;

        for (size_t i = 0; ids && i < slot->marks.count; i++)
                if (slot->marks.items[i].present)
                        ids[count++] = slot->marks.items[i].id;
        if (slot->repository && count > 0)
                ledger_add_familiar(ledger, &slot->version.digest, familiar_name(slot->path, ids, count, name),
                                    slot->uid, slot->repository);
}

void taint_trust_version(Ledger *ledger, const Slot *slot, const Buffer *data, bool dormant) {
        ledger_save_version(ledger, slot->id, ROLE_TRUSTED, &slot->version, data);
        ledger_drop_untrusted(ledger, slot->id);

        /* Content in which an agent points somewhere is harmless only while that pointer is known as the agent's. */
        if (slot->repository && !dormant && !marks_have_suspect(&slot->marks, false))
                taint_make_familiar(ledger, slot);
}

void taint_add(Ledger *ledger, const Slot *slot, TaintReach reach) {
        if (reach == REACH_EVERYWHERE)
                ledger_add_content_taint(ledger, slot->uid, &slot->version.digest, &slot->stamp);
        else
                ledger_add_fetched_taint(ledger, slot->uid, &slot->version.digest, &slot->stamp);

        for (size_t i = 0; slot->repository && reach != REACH_COPIES && i < slot->marks.count; i++) {
                const Mark *mark = &slot->marks.items[i];

                if (!mark_is_pending(mark))
                        continue;
                ledger_add_taint(ledger, slot->repository, digest_short(&mark->id), &mark->stamp);
                if (mark->whole)
                        ledger_add_taint(ledger, slot->repository, taint_name_key(slot->path), &mark->stamp);
        }
}

bool taint_is_only_fetched(Ledger *ledger, uid_t user, const Digest *digest) {
        Stamp stamp;

        return ledger_fetched_taint(ledger, user, digest, &stamp) &&
               !ledger_content_taint(ledger, user, digest, &stamp);
}

bool taint_reaches_only_copies(Ledger *ledger, const Slot *slot) {
        Stamp stamp;

        if (!slot->repository || !taint_is_only_fetched(ledger, slot->uid, &slot->version.digest))
                return false;

        for (size_t i = 0; i < slot->marks.count; i++)
                if (ledger_taint(ledger, slot->repository, digest_short(&slot->marks.items[i].id), &stamp))
                        return false;
        return !ledger_taint(ledger, slot->repository, taint_name_key(slot->path), &stamp);
}

void taint_remove(Ledger *ledger, const Slot *slot) {
        ledger_drop_content_taint(ledger, slot->uid, &slot->version.digest);
        ledger_drop_taint(ledger, slot->repository, taint_name_key(slot->path));
        for (size_t i = 0; i < slot->marks.count; i++)
                ledger_drop_taint(ledger, slot->repository, digest_short(&slot->marks.items[i].id));
}
