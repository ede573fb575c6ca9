#include "track/triggers.h"

#include "base/cleanup.h"
#include "base/path.h"
#include "base/strv.h"
#include "fs/route.h"
#include "ledger/parked.h"
#include "ledger/rechecks.h"
#include "ledger/slots.h"
#include "policy/action.h"
#include "policy/match.h"
#include "verdict/stamp.h"

#define ALIASES_MAX 64

const Family directory_link_family = {
        .name = (char *) "directory-link",
        .why = (char *) "tools look for files to run in the directory that this link leads to",
        .action = ACTION_HOLD,
        .mixed = ACTION_HOLD,
        .danger = 8,
};

const Family many_links_family = {
        .name = (char *) "many-links",
        .why = (char *) "so many links lead to its directory that any tool may take it for a file to run",
        .action = ACTION_HOLD,
        .mixed = ACTION_FLAG,
        .danger = 8,
};

const Family *triggers_family(Triggers *triggers, const char *name) {
        if (streq(name, many_links_family.name))
                return &many_links_family;
        return streq(name, directory_link_family.name) ? &directory_link_family
                                                       : policy_family(triggers->policy->now, name);
}

/* The links that were used to come to a spelling, the last first. */
typedef struct Chain {
        const Pointer *link;
        const struct Chain *before;
} Chain;

static bool chain_has(const Chain *chain, int64_t slot) {
        return chain && (chain->link->slot == slot || chain_has(chain->before, slot));
}

/* Adds, for each alias of the path or of a directory above it, a pointer whose target is the other spelling. */
static int add_aliases(Triggers *triggers, const char *path, const Chain *via, Pointers *aliases) {
        int r = 0;

        for (size_t length = strlen(path); r >= 0 && length > 1;
             length = (size_t) ((const char *) memrchr(path, '/', length) - path)) {
                _cleanup_(pointers_done) Pointers links = {0};
                char other[PATH_MAX];

                if (!trigger_filter_has_target(triggers->filter, POINTER_ALIAS, path, length))
                        continue;

                ledger_pointers_to(triggers->ledger, path_prefix(path, length, other), POINTER_ALIAS, ALIASES_MAX + 1,
                                   &links);
                for (size_t i = 0; r >= 0 && i < links.count; i++) {
                        Pointer alias = links.items[i];

                        /* A link to a directory above itself would give paths without end. */
                        if (chain_has(via, alias.slot) ||
                            path_join(alias.base, path + length + (path[length] == '/'), other) < 0)
                                continue;

                        alias.target = other;
                        if (via && !stamp_is_suspect(&alias.stamp))
                                alias.stamp = via->link->stamp;
                        r = aliases->count == ALIASES_MAX ? -E2BIG : pointers_add(aliases, &alias);
                        /* A link can lie in a directory that is itself reached by one. */
                        if (r >= 0)
                                r = add_aliases(triggers, other, &(Chain){&alias, via}, aliases);
                }
        }
        return r;
}

int triggers_find_aliases(Triggers *triggers, const char *path, Pointers *aliases) {
        return add_aliases(triggers, path, NULL, aliases);
}

int triggers_spellings(Triggers *triggers, const char *path, char ***ret) {
        _cleanup_(pointers_done) Pointers aliases = {0};
        int r = add_aliases(triggers, path, NULL, &aliases);

        for (size_t i = 0; r >= 0 && i < aliases.count; i++)
                r = strv_add(ret, aliases.items[i].target);
        return r;
}

static bool any_spelling(Triggers *triggers, const char *path, bool (*test)(const Policy *, const char *)) {
        _cleanup_(strv_freep) char **spellings = NULL;

        if (test(triggers->policy->now, path) || triggers_spellings(triggers, path, &spellings) < 0)
                return true;
        STRV_FOREACH(other, spellings)
                if (test(triggers->policy->now, *other))
                        return true;
        return false;
}

static bool may_match_general(const Policy *policy, const char *path) {
        return policy_may_match_general(policy, path, true);
}

static bool may_match_any(const Policy *policy, const char *path) {
        return policy_may_match(policy, path) || may_match_general(policy, path);
}

static bool may_claim(const Policy *policy, const char *path) {
        return policy_may_name(policy, path) || may_match_general(policy, path);
}

static bool may_be_pointed_at(Triggers *triggers, const char *path) {
        return trigger_filter_has_target(triggers->filter, POINTER_FILE, path, strlen(path)) ||
               trigger_filter_has_target(triggers->filter, POINTER_DIRECTORY, path, path_parent_length(path));
}

bool triggers_may_be_at(Triggers *triggers, const char *path) {
        return may_be_pointed_at(triggers, path) || any_spelling(triggers, path, may_match_any);
}

bool triggers_may_be_claimed(Triggers *triggers, const char *path) {
        return may_be_pointed_at(triggers, path) || any_spelling(triggers, path, may_claim);
}

bool triggers_may_be_general(Triggers *triggers, const char *path) {
        return any_spelling(triggers, path, may_match_general);
}

bool triggers_are_settled(Triggers *triggers, const char *path) {
        _cleanup_(slot_list_done) SlotList slots = {0};
        Ledger *ledger = triggers->ledger;

        if (ledger_find_recheck(ledger, path, &(Recheck){0}))
                return false;

        ledger_slots_at(ledger, path, &slots);
        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0}, parked = {0};

                if (!ledger_slot(ledger, slots.ids[i], &slot) || !marks_all_trusted(&slot.marks) ||
                    ledger_find_parked(ledger, slot.id, &parked))
                        return false;
        }
        return !ledger_error(ledger) &&
               (slots.count > 0 || !(ledger_has_scan_job(ledger, true) || ledger_has_scan_job(ledger, false)));
}

static bool leads_anywhere(const Policy *policy, const char *dir) {
        return policy_names_directory(policy, dir) || policy_names_general_directory(policy, dir, false);
}

static bool leads_by_link(const Policy *policy, const char *dir) {
        return policy_names_directory(policy, dir) || policy_names_general_directory(policy, dir, true);
}

bool triggers_may_be_below(Triggers *triggers, const char *path, bool link) {
        return any_spelling(triggers, path, link ? leads_by_link : leads_anywhere);
}

bool triggers_name_directory(Triggers *triggers, const char *dir) {
        return any_spelling(triggers, dir, policy_names_directory);
}

bool triggers_have_slot(Triggers *triggers, const char *path) {
        _cleanup_(slot_list_done) SlotList slots = {0};

        ledger_slots_at(triggers->ledger, path, &slots);
        return slots.count > 0;
}

bool triggers_is_anchor(Triggers *triggers, const char *path) {
        return policy_is_marker(triggers->policy->now, path_name(path)) &&
               policy_match_anchor(triggers->policy->now, path, route_probe, triggers->volumes);
}
