#include "check/claims.h"

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/path.h"
#include "base/strv.h"
#include "fs/route.h"
#include "gate/trigger-filter.h"
#include "policy/match.h"

static void claim_done(Claim *claim) {
        free(claim->spelling);
        free(claim->base);
        free(claim->shape_dir);
        free(claim->context);
        strv_free(claim->picks);
}

void claims_done(Claims *claims) {
        for (size_t i = 0; i < claims->count; i++)
                claim_done(&claims->items[i]);
        free(claims->items);
        *claims = (Claims){0};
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

static int claims_note_pick(Claims *claims, const Family *family, const char *pick) {
        for (size_t i = 0; i < claims->count; i++)
                if (claims->items[i].family == family)
                        return strv_add(&claims->items[i].picks, pick ?: "*");
        return 0;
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

/* A script's own directory is searched for modules, be it a package or not. */
static bool may_hold_script(Triggers *triggers, const char *path, size_t length) {
        char dir[PATH_MAX];

        return trigger_filter_has_directory(triggers->filter, path_prefix(path, length, dir)) ||
               policy_names_directory(triggers->policy->now, dir);
}

static int add_matches(Triggers *triggers, const char *path, const Pointer *alias, Claims *claims) {
        const char *spelling = alias ? alias->target : path;
        Match matches[MATCHES_MAX];
        size_t count = policy_match(triggers->policy->now, spelling, route_probe, triggers->volumes, matches);

        for (size_t i = 0; i < count; i++) {
                Claim *claim;

                if (matches[i].in_package && !may_hold_script(triggers, spelling, matches[i].base_length))
                        continue;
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

static int claim_from_pointer(Triggers *triggers, Claim *claim, const char *path, const Pointer *pointer) {
        Match matches[MATCHES_MAX];
        size_t count = policy_match(triggers->policy->now, pointer->context, route_probe, triggers->volumes, matches);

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

/* By the pointers to the first `length` bytes of the path. */
static int add_pointed_at(Triggers *triggers, const char *path, size_t length, PointerKind kind, Claims *claims) {
        bool below = length < path_parent_length(path);
        _cleanup_(pointers_done) Pointers pointers = {0};
        char target[PATH_MAX];

        if (!trigger_filter_has_target(triggers->filter, kind, path, length))
                return 0;

        ledger_pointers_to(triggers->ledger, path_prefix(path, length, target), kind, SIZE_MAX, &pointers);
        for (size_t i = 0; i < pointers.count; i++) {
                const Pointer *pointer = &pointers.items[i];
                const char *pick = NULL;
                const Family *family = kind == POINTER_WAYPOINT
                                               ? &directory_link_family
                                               : policy_referred_family(triggers->policy->now, pointer->family, &pick);
                Claim *claim;

                if (!family || (below && !family->nested) ||
                    (kind == POINTER_DIRECTORY && !family_takes_name(family, path_name(path))))
                        continue;

                if (claims_add(claims, family, &claim) < 0)
                        return -ENOMEM;
                claims_note_link(claims, family, pointer);
                claims_note_depth(claims, family, pointer);
                if (claims_note_pick(claims, family, pick) < 0 ||
                    (claim && claim_from_pointer(triggers, claim, path, pointer) < 0))
                        return -ENOMEM;
        }
        return 0;
}

static int add_pointed(Triggers *triggers, const char *path, PointerKind kind, Claims *claims) {
        return add_pointed_at(triggers, path, kind == POINTER_DIRECTORY ? path_parent_length(path) : strlen(path), kind,
                              claims);
}

/* Only for a file that a pattern names, since the gate asks about no other so far from a pointer. */
static int add_nested(Triggers *triggers, const char *path, Claims *claims) {
        char dir[PATH_MAX];
        int r = 0;

        for (path_parent(path, dir); r >= 0 && dir[1];)
                r = add_pointed_at(triggers, path, strlen(path_parent(dir, dir)), POINTER_DIRECTORY, claims);
        return r;
}

static int add_directory_link(Triggers *triggers, const char *path, Claims *claims) {
        mode_t leads_to = route_probe(path, triggers->volumes);

        if (!S_ISDIR(leads_to) && !S_ISLNK(leads_to))
                return 0;

        /* In a trigger's own place, a link that leads to a directory is no file that a loader could read. */
        if (S_ISDIR(leads_to))
                claims_done(claims);
        if (!triggers_may_be_below(triggers, path, true))
                return S_ISDIR(leads_to) || claims->count == 0 ? add_pointed(triggers, path, POINTER_WAYPOINT, claims)
                                                               : 0;

        return claims_add_plain(claims, &directory_link_family, path);
}

/* A family that knows the file wins. An agent can point any family at it, though, and pick one that finds nothing. */
static void claims_drop_general(Claims *claims) {
        bool known = false;
        size_t kept = 0;

        for (const Claim *claim = claims->items; claim && claim < claims->items + claims->count; claim++)
                known |= !claim->family->general && claim->family->action >= ACTION_ASK &&
                         !stamp_is_suspect(&claim->pointed);

        for (size_t i = 0; claims->items && i < claims->count; i++)
                if (known && claims->items[i].family->general)
                        claim_done(&claims->items[i]);
                else
                        claims->items[kept++] = claims->items[i];
        claims->count = kept;
}

int claims_find(Triggers *triggers, const char *path, FileType type, Claims *ret) {
        _cleanup_(pointers_done) Pointers aliases = {0};
        int r = add_matches(triggers, path, NULL, ret);
        bool named = ret->count > 0;

        if (r >= 0)
                r = add_pointed(triggers, path, POINTER_FILE, ret);
        if (r >= 0)
                r = add_pointed(triggers, path, POINTER_DIRECTORY, ret);
        if (r >= 0 && named)
                r = add_nested(triggers, path, ret);
        if (r >= 0)
                r = triggers_find_aliases(triggers, path, &aliases);
        if (r == -E2BIG)
                r = claims_add_plain(ret, &many_links_family, path);
        for (size_t i = 0; r >= 0 && i < aliases.count; i++)
                r = add_matches(triggers, path, &aliases.items[i], ret);
        if (r >= 0 && type == FILE_LINK)
                r = add_directory_link(triggers, path, ret);
        claims_drop_general(ret);
        return r;
}
