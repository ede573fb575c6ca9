/* What users decided, and what is known of content wherever it turns up. */
#pragma once

#include <limits.h>

#include "base/digest.h"
#include "ledger/runs.h"
#include "verdict/stamp.h"

/* In place of a slot: the content is approved at any path of its family. */
#define SLOT_EVERYWHERE 0

/* A row's strings live during the handler's call. */
typedef struct Approval {
        int64_t slot;
        const char *path; /* when read */
        const char *family;
        Digest digest;
        uid_t uid;
        usec_t time;
} Approval;

typedef int (*ApprovalHandler)(const Approval *approval, void *userdata);
typedef int (*TrustHandler)(const char *path, uid_t uid, usec_t until, void *userdata);

/* Replaces the slot's earlier one. */
void ledger_add_approval(Ledger *ledger, const Approval *approval);
/* By this user, or by root. */
bool ledger_approved_everywhere(Ledger *ledger, const char *family, const Digest *digest, uid_t uid);
int ledger_each_approval(Ledger *ledger, uid_t uid, ApprovalHandler handler, void *userdata);
void ledger_drop_slot_approval(Ledger *ledger, int64_t slot);
/* Returns how many there were. `paths` gets the triggers that have this content. */
int ledger_drop_approvals_of(Ledger *ledger, uid_t uid, const Digest *digest, char ***paths);

#define FAMILIAR_NAME_MAX (NAME_MAX + 1 + DIGEST_TEXT_MAX)

/* The `name` for the functions below: the file's, and the ids of the directives that were found in it. Another family
 * can find others in the same bytes, and nobody has trusted those. Sorts `ids`. */
const char *familiar_name(const char *path, Digest *ids, size_t count, char name[static FAMILIAR_NAME_MAX]);

/* Content that was trusted under this name in a repository's working tree. Repository 0 asks about any. */
void ledger_add_familiar(Ledger *ledger, const Digest *digest, const char *name, uid_t uid, int64_t repository);
bool ledger_is_familiar(Ledger *ledger, const Digest *digest, const char *name, uid_t uid, int64_t repository);
void ledger_drop_familiar(Ledger *ledger, const Digest *digest, uid_t uid);

/* Content that was pending in a file of this user's, and stays so wherever the host writes it again for them. */
void ledger_add_content_taint(Ledger *ledger, uid_t user, const Digest *digest, const Stamp *stamp);
bool ledger_content_taint(Ledger *ledger, uid_t user, const Digest *digest, Stamp *ret);
/* The same for content that a run only fetched or checked out. */
void ledger_add_fetched_taint(Ledger *ledger, uid_t user, const Digest *digest, const Stamp *stamp);
bool ledger_fetched_taint(Ledger *ledger, uid_t user, const Digest *digest, Stamp *ret);
/* Drops both kinds. */
void ledger_drop_content_taint(Ledger *ledger, uid_t user, const Digest *digest);

/* The same within a repository, which is the scope. The key is the digest_short() of a directive or of a script's name.
 */
void ledger_add_taint(Ledger *ledger, int64_t scope, int64_t key, const Stamp *stamp);
bool ledger_taint(Ledger *ledger, int64_t scope, int64_t key, Stamp *ret);
void ledger_drop_taint(Ledger *ledger, int64_t scope, int64_t key);

/* A project whose holds are flags for a while. A time in the past ends it. */
void ledger_set_trust(Ledger *ledger, const char *dir, uid_t uid, usec_t until);
/* By this user, or by root. */
bool ledger_is_trusted(Ledger *ledger, const char *path, uid_t uid, usec_t now);
int ledger_each_trust(Ledger *ledger, uid_t uid, usec_t now, TrustHandler handler, void *userdata);
