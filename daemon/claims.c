#include "claims.h"

#include "base/path.h"
#include "base/strv.h"
#include "route.h"
#include "sieve.h"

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

void claims_done(Claims *claims) {
        for (size_t i = 0; i < claims->count; i++) {
                free(claims->items[i].spelling);
                free(claims->items[i].base);
                free(claims->items[i].shape_dir);
                free(claims->items[i].context);
        }
        free(claims->items);
        *claims = (Claims){0};
}

const Family *claims_family(Manager *manager, const char *name) {
        if (streq(name, many_links_family.name))
                return &many_links_family;
        return streq(name, directory_link_family.name) ? &directory_link_family : policy_family(manager->policy, name);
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
static int add_aliases(Manager *manager, const char *path, const Chain *via, Pointers *aliases) {
        int r = 0;

        for (size_t length = strlen(path); r >= 0 && length > 1;
             length = (size_t) ((const char *) memrchr(path, '/', length) - path)) {
                _cleanup_(pointers_done) Pointers links = {0};
                char other[PATH_MAX];

                if (!sieve_has_target(manager->sieve, POINTER_ALIAS, path, length))
                        continue;

                ledger_pointers_to(manager->ledger, path_prefix(path, length, other), POINTER_ALIAS, ALIASES_MAX + 1,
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
                                r = add_aliases(manager, other, &(Chain){&alias, via}, aliases);
                }
        }
        return r;
}

int claims_spellings(Manager *manager, const char *path, char ***ret) {
        _cleanup_(pointers_done) Pointers aliases = {0};
        int r = add_aliases(manager, path, NULL, &aliases);

        for (size_t i = 0; r >= 0 && i < aliases.count; i++)
                r = strv_add(ret, aliases.items[i].target);
        return r;
}

static bool any_spelling(Manager *manager, const char *path, bool (*test)(const Policy *, const char *)) {
        _cleanup_(strv_freep) char **spellings = NULL;

        if (test(manager->policy, path) || claims_spellings(manager, path, &spellings) < 0)
                return true;
        STRV_FOREACH(other, spellings)
                if (test(manager->policy, *other))
                        return true;
        return false;
}

bool claims_possible(Manager *manager, const char *path) {
        return sieve_has_target(manager->sieve, POINTER_FILE, path, strlen(path)) ||
               sieve_has_target(manager->sieve, POINTER_DIRECTORY, path, path_parent_length(path)) ||
               any_spelling(manager, path, policy_may_match);
}

bool claims_name_directory(Manager *manager, const char *dir) {
        return any_spelling(manager, dir, policy_names_directory);
}

bool claims_are_known(Manager *manager, const char *path) {
        _cleanup_(slot_list_done) SlotList slots = {0};

        ledger_slots_at(manager->ledger, path, &slots);
        return slots.count > 0;
}

/* Gives NULL if the family has one already. */
static int claims_add(Claims *claims, const Family *family, Claim **ret) {
        *ret = NULL;
        for (size_t i = 0; i < claims->count; i++)
                if (claims->items[i].family == family)
                        return 0;

        *ret = array_push(&claims->items, &claims->count, sizeof **ret);
        if (!*ret)
                return -ENOMEM;
        (*ret)->family = family;
        return 0;
}

/* For a family of our own, which no pattern names. */
static int claims_add_plain(Claims *claims, const Family *family, const char *path) {
        Claim *claim;
        int r = claims_add(claims, family, &claim);

        if (!claim)
                return r;
        claim->spelling = strdup(path);
        claim->base = strndup(path, path_parent_length(path));
        claim->span = path_parent_length(path);
        return claim->spelling && claim->base ? 0 : -ENOMEM;
}

/* Whatever else makes the file a trigger, an agent's link to it must be known. */
static void claims_note_link(Claims *claims, const Family *family, const Pointer *pointer) {
        for (size_t i = 0; i < claims->count && pointer->linked; i++) {
                Claim *claim = &claims->items[i];

                if (claim->family == family && !claim->linked) {
                        claim->linked = true;
                        claim->linker = (Pointer){
                                .slot = pointer->slot, .directive = pointer->directive, .stamp = pointer->stamp};
                }
        }
}

/* A loop of references settles only if each file in it counts from the shortest chain that leads there. */
static void claims_note_depth(Claims *claims, const Family *family, const Pointer *pointer) {
        for (size_t i = 0; i < claims->count; i++)
                if (claims->items[i].family == family && pointer->depth < claims->items[i].depth)
                        claims->items[i].depth = pointer->depth;
}

static size_t common_directory(const char *a, const char *b) {
        size_t length = 0;

        for (size_t i = 0; a[i] && a[i] == b[i]; i++)
                if (a[i] == '/')
                        length = i;
        return length;
}

static int claim_set_shape(Claim *claim, const char *path, const Match *match) {
        if (!match->shape)
                return 0;

        claim->shape = match->shape;
        claim->shape_dir = strndup(path, match->shape_length);
        return claim->shape_dir ? 0 : -ENOMEM;
}

static int add_matches(Manager *manager, const char *path, const Pointer *alias, Claims *claims) {
        const char *spelling = alias ? alias->target : path;
        Match matches[MATCHES_MAX];
        size_t count = policy_match(manager->policy, spelling, route_probe, manager->volumes, matches);

        for (size_t i = 0; i < count; i++) {
                Claim *claim;

                if (claims_add(claims, matches[i].family, &claim) < 0)
                        return -ENOMEM;

                if (alias) {
                        claims_note_link(claims, matches[i].family, alias);
                        claims_note_depth(claims, matches[i].family, alias);
                }
                if (!claim)
                        continue;

                claim->spelling = strdup(spelling);
                claim->base = strndup(spelling, matches[i].base_length);
                claim->by_shape = matches[i].by_shape;
                claim->span = alias ? common_directory(path, spelling) : matches[i].base_length;
                if (!claim->spelling || !claim->base || claim_set_shape(claim, spelling, &matches[i]) < 0)
                        return -ENOMEM;
                if (alias) {
                        claim->referrer = alias->slot;
                        claim->depth = alias->depth;
                        claim->pointed = alias->stamp;
                        claim->directive = alias->directive;
                }
        }
        return 0;
}

static int claim_from_pointer(Manager *manager, Claim *claim, const char *path, const Pointer *pointer) {
        Match matches[MATCHES_MAX];
        size_t count = policy_match(manager->policy, pointer->context, route_probe, manager->volumes, matches);

        claim->spelling = strdup(path);
        claim->base = strdup(pointer->base);
        claim->context = strdup(pointer->context);
        claim->span = common_directory(path, pointer->context);
        claim->referrer = pointer->slot;
        claim->depth = pointer->depth;
        claim->pointed = pointer->stamp;
        claim->directive = pointer->directive;
        if (!claim->spelling || !claim->base || !claim->context)
                return -ENOMEM;

        /* It belongs to the venv or git directory that its chain of references starts in. */
        for (size_t i = 0; i < count; i++)
                if (matches[i].shape)
                        return claim_set_shape(claim, pointer->context, &matches[i]);
        return 0;
}

static int add_pointed(Manager *manager, const char *path, PointerKind kind, Claims *claims) {
        size_t length = kind == POINTER_DIRECTORY ? path_parent_length(path) : strlen(path);
        _cleanup_(pointers_done) Pointers pointers = {0};
        char target[PATH_MAX];

        if (!sieve_has_target(manager->sieve, kind, path, length))
                return 0;

        ledger_pointers_to(manager->ledger, path_prefix(path, length, target), kind, SIZE_MAX, &pointers);
        for (size_t i = 0; i < pointers.count; i++) {
                const Pointer *pointer = &pointers.items[i];
                const Family *family = kind == POINTER_WAYPOINT ? &directory_link_family
                                                                : policy_family(manager->policy, pointer->family);
                Claim *claim;

                if (!family || (kind == POINTER_DIRECTORY && !family_takes_name(family, path_name(path))))
                        continue;

                if (claims_add(claims, family, &claim) < 0)
                        return -ENOMEM;
                claims_note_link(claims, family, pointer);
                claims_note_depth(claims, family, pointer);
                if (claim && claim_from_pointer(manager, claim, path, pointer) < 0)
                        return -ENOMEM;
        }
        return 0;
}

static int add_directory_link(Manager *manager, const char *path, Claims *claims) {
        mode_t leads_to = route_probe(path, manager->volumes);

        if (!S_ISDIR(leads_to) && !S_ISLNK(leads_to))
                return 0;

        /* In a trigger's own place, a link that leads to a directory is no file that a loader could read. */
        if (S_ISDIR(leads_to))
                claims_done(claims);
        if (!claims_name_directory(manager, path))
                return S_ISDIR(leads_to) || claims->count == 0 ? add_pointed(manager, path, POINTER_WAYPOINT, claims)
                                                               : 0;

        return claims_add_plain(claims, &directory_link_family, path);
}

int claims_find(Manager *manager, const char *path, FileType type, Claims *ret) {
        _cleanup_(pointers_done) Pointers aliases = {0};
        int r = add_matches(manager, path, NULL, ret);

        if (r >= 0)
                r = add_pointed(manager, path, POINTER_FILE, ret);
        if (r >= 0)
                r = add_pointed(manager, path, POINTER_DIRECTORY, ret);
        if (r >= 0)
                r = add_aliases(manager, path, NULL, &aliases);
        if (r == -E2BIG)
                r = claims_add_plain(ret, &many_links_family, path);
        for (size_t i = 0; r >= 0 && i < aliases.count; i++)
                r = add_matches(manager, path, &aliases.items[i], ret);
        if (r >= 0 && type == FILE_LINK)
                r = add_directory_link(manager, path, ret);
        return r;
}
