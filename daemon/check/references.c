#include "check/references.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "base/strv.h"
#include "check/claims.h"
#include "fs/listing.h"
#include "fs/mounts.h"
#include "fs/route.h"
#include "gate/wake.h"
#include "ledger/authors.h"
#include "ledger/rechecks.h"
#include "ledger/slots.h"
#include "policy/action.h"
#include "policy/match.h"
#include "policy/policy.h"
#include "verdict/stamp.h"

#define ANCHOR_LEVELS_MAX 4
#define PEEK_ENTRIES_MAX 8192

/* One trigger's references, being resolved. */
typedef struct Resolver {
        const Mounts *mounts;
        const char *path;
        const Claim *claim;
        uid_t owner;
        bool is_link;
        Pointers *pointers;
} Resolver;

/* Whether a file in `dir` would be a trigger if that were spelled `as`. In a crowded one, any may be. */
static bool holds_trigger(References *references, const char *dir, const char *as) {
        _cleanup_close_ int fd = volumes_open(references->volumes, dir, O_RDONLY | O_DIRECTORY);
        Listing listing = {.fd = fd};
        const struct dirent64 *entry;

        for (size_t i = 0; fd >= 0 && (entry = listing_next(&listing)); i++) {
                Match matches[MATCHES_MAX];
                char path[PATH_MAX];

                if (i == PEEK_ENTRIES_MAX || path_join(as, entry->d_name, path) < 0 ||
                    ((policy_may_match(references->policy->now, path) ||
                      policy_may_match_general(references->policy->now, path, false)) &&
                     policy_match(references->policy->now, path, route_probe, references->volumes, matches) > 0))
                        return true;
        }
        return listing.failed;
}

static bool has_anchor(References *references, const char *dir, char ret[static PATH_MAX]) {
        const Shape *shape;

        for (size_t i = 0; (shape = policy_shape_at(references->policy->now, i)); i++)
                if (shape->anchor && path_join(dir, shape->anchor, ret) == 0 && route_probe(ret, references->volumes) &&
                    policy_match_anchor(references->policy->now, ret, route_probe, references->volumes))
                        return true;
        return false;
}

bool references_find_anchor(References *references, const char *path, char ret[static PATH_MAX]) {
        char dir[PATH_MAX];

        path_parent(path, dir);
        for (unsigned level = 0; level < ANCHOR_LEVELS_MAX; level++, path_parent(dir, dir)) {
                if (has_anchor(references, dir, ret))
                        return true;
                if (!policy_names_directory(references->policy->now, dir))
                        break;
        }
        return false;
}

/* Patterns name directories such as "bin" wherever they are, and most links of such a name concern no tool. */
static bool directory_link_matters(References *references, const Resolver *resolver, const Route *route) {
        char found[PATH_MAX];

        return resolver->claim->referrer ||
               (path_name(resolver->path)[0] == '.' && triggers_name_directory(references->triggers, resolver->path)) ||
               references_find_anchor(references, resolver->path, found) ||
               holds_trigger(references, route->end, resolver->path);
}

/* Fills in what all of this trigger's pointers have in common. */
static int add_pointer(const Resolver *resolver, const Mark *mark, Pointer pointer) {
        const Claim *claim = resolver->claim;

        pointer.base = pointer.kind == POINTER_ALIAS ? (char *) resolver->path : claim->base;
        pointer.context = claim->context ?: claim->spelling;
        pointer.depth = claim->depth + 1;
        pointer.directive = mark->id;
        return pointers_add(resolver->pointers, &pointer);
}

/* An agent that puts a link in the way of a trusted reference is the one who points the loader. */
static void attribute_link(References *references, const Resolver *resolver, const char *link, const Mark *mark,
                           Pointer *pointer) {
        Author author;
        struct stat st;

        if (!author_queue_find_at(references->authors, link, &st, &author) || !S_ISLNK(st.st_mode))
                return;

        if (author.stamp.time > mark->stamp.time)
                pointer->stamp = author.stamp;
        pointer->linked = stamp_is_suspect(&pointer->stamp);
}

static bool is_harmless_outside(const Route *route, bool expected) {
        if (streq(route->end, "/dev/null") || path_below(route->end, "/dev/null"))
                return true;
        return expected && route_ends_in_roots(route);
}

/* Returns 1 if the target is guarded or needs no guard, and 0 if not. */
static int resolve_one(References *references, const Resolver *resolver, const Directive *directive,
                       const Reference *reference, const Mark *mark) {
        _cleanup_(route_done) Route route = {0};
        bool alias = resolver->claim->family == &directory_link_family, expected;
        PointerKind kind = alias ? POINTER_ALIAS : reference->directory ? POINTER_DIRECTORY : POINTER_FILE;
        Pointer pointer = {.kind = kind, .target = route.end, .family = reference->family};
        int r = route_follow(references->volumes, reference->path, &route);

        if (r < 0 || resolver->claim->depth >= CLAIM_DEPTH_MAX)
                return r;

        expected = !route.unsure && reference_expects(reference, route.end);
        if (directive->followed && mark->standing == STANDING_SUSPECT && !expected && !directive->stock) {
                pointer.stamp = mark->stamp;
                pointer.linked = resolver->is_link;
        }

        /* A link in the target's own place is a trigger of the family, and is followed from there. */
        if (kind == POINTER_FILE && route.last_link && !expected)
                path_prefix(route.last_link, PATH_MAX, route.end);

        STRV_FOREACH(link, route.links) {
                if (streq(*link, route.end))
                        break;
                if (!expected)
                        attribute_link(references, resolver, *link, mark, &pointer);
                if (add_pointer(resolver, mark, (Pointer){.kind = POINTER_WAYPOINT, .target = *link}) < 0)
                        return -ENOMEM;
        }

        if ((route.unsure && !(route.last_link && streq(route.last_link, route.end))) ||
            mounts_backend(resolver->mounts, route.end) == BACKEND_NONE)
                return (!route.unsure && is_harmless_outside(&route, expected)) ||
                       (alias && !directory_link_matters(references, resolver, &route));

        /* Or one user's agent could have another user's files held. */
        if (stamp_is_suspect(&pointer.stamp) && route.st.st_mode && route.st.st_uid != 0 &&
            route.st.st_uid != resolver->owner)
                return 0;

        r = add_pointer(resolver, mark, pointer);

        /* Python takes a zip file for a directory, and no open shows which member it reads. */
        return r < 0 ? r : kind != POINTER_DIRECTORY || expected || !S_ISREG(route.st.st_mode);
}

int references_resolve(References *references, const SlotCheck *slot_check, const Directives *directives, Marks *marks,
                       Pointers *ret) {
        const Check *check = slot_check->check;
        Resolver resolver = {
                .mounts = volumes_mounts(references->volumes),
                .path = check->path,
                .claim = slot_check->claim,
                .owner = check->owner,
                .is_link = check->snapshot.version.type == FILE_LINK,
                .pointers = ret,
        };

        for (size_t i = 0; i < directives->count; i++) {
                const Directive *directive = &directives->items[i];
                Mark *mark = marks_find(marks, &directive->id);
                bool guarded = directive->n_references > 0;

                for (size_t j = 0; mark && j < directive->n_references; j++) {
                        int r = resolve_one(references, &resolver, directive, &directive->references[j], mark);

                        if (r < 0)
                                return r;
                        guarded = guarded && r > 0;
                }

                if (mark && directive->followed && guarded && mark->standing == STANDING_SUSPECT)
                        mark->action = ACTION_RECORD;
        }
        return 0;
}

static bool pointers_have(const Pointers *pointers, const Pointer *pointer) {
        for (size_t i = 0; i < pointers->count; i++) {
                const Pointer *p = &pointers->items[i];

                if (p->kind == pointer->kind && p->depth == pointer->depth && p->linked == pointer->linked &&
                    p->stamp.time == pointer->stamp.time && streq(p->target, pointer->target) &&
                    streq(p->family, pointer->family) && streq(p->context, pointer->context))
                        return true;
        }
        return false;
}

static void recheck_file(References *references, const char *path) {
        _cleanup_(route_done) Route route = {0};
        struct stat st;

        if (volumes_stat(references->volumes, path, &st, NULL) < 0 || S_ISDIR(st.st_mode))
                return;

        ledger_add_recheck(references->ledger, path, NULL, S_ISREG(st.st_mode) ? URGENCY_CHANGE : URGENCY_LINK);

        /* What the file at the end of a chain of links refers to depends on each of them. */
        if (S_ISLNK(st.st_mode) && route_follow(references->volumes, path, &route) >= 0 && S_ISREG(route.st.st_mode) &&
            triggers_have_slot(references->triggers, route.end))
                ledger_add_recheck(references->ledger, route.end, NULL, URGENCY_CHANGE);
}

static void pointer_start(References *references, const Pointer *pointer) {
        const Family *family = policy_family(references->policy->now, pointer->family);
        char dir[PATH_MAX];

        /* The gate must know the target before its directory starts to ask. */
        trigger_filter_add_pointer(references->filter, pointer);
        if (pointer->kind == POINTER_FILE)
                wake_path(references->gate, references->volumes, path_parent(pointer->target, dir));
        else if (pointer->kind == POINTER_DIRECTORY)
                wake_path(references->gate, references->volumes, pointer->target);
        else if (pointer->kind == POINTER_ALIAS)
                wake_tree(references->gate, references->volumes, pointer->target);

        if (pointer->kind == POINTER_FILE || pointer->kind == POINTER_WAYPOINT)
                recheck_file(references, pointer->target);
        else
                ledger_add_scan_job(references->ledger, pointer->target, false, false);
        if (family && family->nested)
                ledger_recheck_slots_below(references->ledger, pointer->target);
}

void references_install(References *references, int64_t slot, const Pointers *pointers) {
        _cleanup_(pointers_done) Pointers old = {0};

        ledger_pointers_of(references->ledger, slot, &old);
        ledger_replace_pointers(references->ledger, slot, pointers);

        for (size_t i = 0; i < old.count; i++) {
                if (pointers_have(pointers, &old.items[i]))
                        continue;
                if (old.items[i].kind == POINTER_FILE || old.items[i].kind == POINTER_WAYPOINT)
                        recheck_file(references, old.items[i].target);
                else
                        ledger_recheck_slots_below(references->ledger, old.items[i].target);
        }
        for (size_t i = 0; i < pointers->count; i++)
                if (!pointers_have(&old, &pointers->items[i]))
                        pointer_start(references, &pointers->items[i]);
}
