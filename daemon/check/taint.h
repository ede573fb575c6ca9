/* What is known of a slot's content wherever else it turns up: trusted content is familiar there, and pending content
 * is tainted. The event loop calls these. */
#pragma once

#include "base/buffer.h"
#include "ledger/ledger.h"
#include "ledger/slots.h"
#include "verdict/attribution.h"

/* The slot's content is trusted: `diff` and `reject` start from it, and a checkout may repeat it. Not so if it is
 * `dormant`: a file that merely has a command's name is not trusted to be a hook. */
void taint_trust_version(Ledger *ledger, const Slot *slot, const Buffer *data, bool dormant);
/* The second half of that. */
void taint_make_familiar(Ledger *ledger, const Slot *slot);

/* The slot's content is pending, and stays so where the host writes it again. */
void taint_add(Ledger *ledger, const Slot *slot, TaintReach reach);
/* Whether this content has been pending, and never with REACH_EVERYWHERE. */
bool taint_is_only_fetched(Ledger *ledger, uid_t user, const Digest *digest);
/* Whether its last content was added with REACH_COPIES, and nothing in it with more. */
bool taint_reaches_only_copies(Ledger *ledger, const Slot *slot);
void taint_remove(Ledger *ledger, const Slot *slot);
/* The key under which a script's name is tainted in its repository. */
int64_t taint_name_key(const char *path);
