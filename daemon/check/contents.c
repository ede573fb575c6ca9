#include "check/contents.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/path.h"
#include "base/strv.h"
#include "check/claims.h"
#include "fs/mounts.h"
#include "fs/route.h"
#include "fs/snapshot.h"
#include "inspect/inspect.h"
#include "inspect/repository.h"
#include "ledger/file-id.h"
#include "ledger/pointers.h"
#include "ledger/slots.h"
#include "policy/family.h"
#include "policy/match.h"
#include "policy/policy.h"
#include "syntax/syntax.h"
#include "track/inventory.h"
#include "track/triggers.h"
#include "verdict/stamp.h"

#define LINKS_MAX 8

int contents_find_repository(Contents *contents, SlotCheck *slot_check) {
        const Claim *claim = slot_check->claim;
        const char *path = slot_check->check->path;
        Repository *repository = &slot_check->repository;
        int r = repository_find_near(claim->context ?: claim->spelling, route_open, contents->volumes, repository);

        /* Most files have no use for the others, and listing them for each would cost the square of their number. */
        if (r >= 0 && (family_acts_in_every_root(claim->family) || !repository->roots ||
                       !(path_below(path, repository->roots[0]) || path_below(path, repository->common_dir))))
                r = repository_add_linked_roots(repository, route_open, contents->volumes);
        if (r < 0)
                return r == -ENOMEM ? r : 0;

        STRV_FOREACH(root, slot_check->repository.roots)
                if (path_below(path, *root) && !path_below(path, slot_check->repository.common_dir))
                        slot_check->tree =
                                slot_check->tree
                                        ?: repository_key(contents->volumes, slot_check->repository.common_dir);
        return 0;
}

static bool shadows_command(Contents *contents, const SlotCheck *slot_check) {
        const Family *family = slot_check->claim->family;
        Version trusted;

        if (policy_is_command(contents->policy->now, path_name(slot_check->claim->spelling)))
                return true;

        /* Replacing a trusted command counts only in a family that lets a new one pass. */
        if (!family->rules || family->rules->unless_shadowing == family->action)
                return false;
        return ledger_version(contents->ledger, slot_check->slot->id, ROLE_TRUSTED, &trusted, NULL, NULL) &&
               trusted.size > 0;
}

static int inspect_snapshot(Contents *contents, const SlotCheck *slot_check, Directives *ret) {
        const Snapshot *snapshot = &slot_check->check->snapshot;
        const Claim *claim = slot_check->claim;
        const char *anchor = claim->context ?: claim->spelling;
        size_t home_length = policy_home_length(contents->policy->now, anchor);
        char home[PATH_MAX];
        Subject subject = {
                .family = claim->family,
                .path = claim->spelling,
                .base = claim->base,
                .home = home_length > 0 ? path_prefix(anchor, home_length, home) : NULL,
                .roots = slot_check->repository.roots,
                .more_roots = slot_check->repository.more_roots,
                .links = slot_check->links,
                .shadows = shadows_command(contents, slot_check),
                .data = snapshot->data.data,
                .size = snapshot->data.size,
                .compiled =
                        snapshot->version.type == FILE_REGULAR && !snapshot->data.data && snapshot_is_program(snapshot),
        };

        if (claim->family == &directory_link_family)
                return inspect_directory_link(snapshot->path, snapshot->data.data, ret);
        if (claim->family == &many_links_family)
                return snapshot->version.size == 0 ? 0
                                                   : inspect_opaque(&subject, &snapshot->version.digest,
                                                                    "too many links lead to its directory", ret);
        if (snapshot->version.type == FILE_LINK)
                return inspect_link(&subject, snapshot->data.data, ret);
        if (snapshot->version.type == FILE_SPECIAL)
                return inspect_opaque(&subject, &snapshot->version.digest,
                                      S_ISFIFO(snapshot->st.st_mode) ? "a FIFO" : "not a regular file", ret);
        if (!snapshot->data.data)
                return inspect_opaque(&subject, &snapshot->version.digest,
                                      snapshot->st.st_size > (off_t) SYNTAX_SIZE_MAX
                                              ? SYNTAX_TOO_LARGE
                                              : "a compiled program, or a file that could not be read",
                                      ret);
        return subject.size == 0 ? 0 : parser_inspect(contents->parser, &subject, &snapshot->version.digest, ret);
}

/* Each link repeats the file's references, and must not crowd them out. */
static size_t room_for_links(const Directives *directives) {
        size_t count = 0, copies;

        for (size_t i = 0; i < directives->count; i++)
                count += directives->items[i].n_references;

        copies = count > 0 ? REFERENCES_MAX / 2 / count : 0;
        if (copies == 0)
                return 0;

        /* One copy is the file's own. */
        return copies - 1 < LINKS_MAX ? copies - 1 : LINKS_MAX;
}

static int inspect_with_links(Contents *contents, SlotCheck *slot_check, Directives *ret) {
        const Check *check = slot_check->check;
        int r = inspect_snapshot(contents, slot_check, ret);

        if (r != 0 || check->snapshot.version.type != FILE_REGULAR ||
            !trigger_filter_has_target(contents->filter, POINTER_FILE, check->path, strlen(check->path)))
                return r;

        ledger_links_to(contents->ledger, check->path, room_for_links(ret), &slot_check->links, &slot_check->excess);
        if (!slot_check->links)
                return r;

        directives_done(ret);
        return inspect_snapshot(contents, slot_check, ret);
}

/* Whether the user wrote or approved the file, or something that runs in it. One that is older than the ledger may not
 * have a slot yet. */
static bool is_users_file(Contents *contents, const char *path) {
        _cleanup_(slot_list_done) SlotList slots = {0};
        struct stat st;

        ledger_slots_at(contents->ledger, path, &slots);
        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};

                if (ledger_slot(contents->ledger, slots.ids[i], &slot) && !slot.gone && slot.version.size > 0 &&
                    (!stamp_is_suspect(&slot.stamp) || marks_have_accepted(&slot.marks)))
                        return true;
        }
        return slots.count == 0 && volumes_stat(contents->volumes, path, &st, NULL) >= 0 && S_ISREG(st.st_mode) &&
               clock_from_timespec(&st.st_ctim) <= ledger_installed(contents->ledger);
}

/* A hook manager's stub runs installed packages, which nobody reviews. An agent may set one up unasked only in a
 * project in which the user has chosen that tool. */
static bool is_beside_users_file(Contents *contents, const Directive *directive) {
        STRV_FOREACH(path, directive->beside)
                if (is_users_file(contents, *path))
                        return true;
        return false;
}

/* The agent picks the program that a stub names. Where that is watched, it is checked by itself. */
static bool runs_unwatched_program(Contents *contents, const Directive *directive) {
        for (size_t i = 0; i < directive->n_references; i++) {
                _cleanup_(route_done) Route route = {0};

                if (route_follow(contents->volumes, directive->references[i].path, &route) < 0 || route.unsure ||
                    (mounts_backend(volumes_mounts(contents->volumes), route.end) == BACKEND_NONE &&
                     !route_ends_in_roots(&route)))
                        return true;
        }
        return false;
}

int contents_inspect(Contents *contents, SlotCheck *slot_check, Directives *ret) {
        int r = inspect_with_links(contents, slot_check, ret);

        if (r == 0)
                directives_require_programs(ret, route_probe, contents->volumes);
        if (r == 0)
                inspect_keep_picked(slot_check->claim->family, slot_check->claim->picks, ret);
        for (size_t i = 0; r == 0 && i < ret->count; i++)
                if (ret->items[i].beside && (!is_beside_users_file(contents, &ret->items[i]) ||
                                             runs_unwatched_program(contents, &ret->items[i])))
                        ret->items[i].stock = false;
        return r;
}

static bool loads_watched_files(Contents *contents, const SlotCheck *slot_check, const Directives *directives,
                                bool any) {
        for (size_t i = 0; i < directives->count; i++)
                for (size_t j = 0; (any || directives->items[i].whole) && j < directives->items[i].n_references; j++)
                        if (mounts_in_watch(volumes_mounts(contents->volumes), directives->items[i].references[j].path))
                                return true;
        return false;
}

int contents_add_link(Contents *contents, const SlotCheck *slot_check, Directives *directives, Marks *marks) {
        const Claim *claim = slot_check->claim;
        bool excess = stamp_is_suspect(&slot_check->excess);
        Directives link;
        Marks all = {0};
        int r;

        if (!(claim->linked || excess) || slot_check->check->snapshot.version.type != FILE_REGULAR ||
            !loads_watched_files(contents, slot_check, directives, excess))
                return 0;

        link = (Directives){directives_add(directives), 1};
        if (!link.items)
                return -ENOMEM;

        link.items->id = excess ? digest_of(&slot_check->excess.time, sizeof(usec_t))
                                : digest_of(&claim->linker.directive, sizeof(Digest));
        link.items->action = claim->family->action;
        link.items->name = strdup("link");
        link.items->value = strdup(slot_check->check->path);
        link.items->why = strdup("a new link leads to this file, and changes which files it finds beside itself");
        if (!link.items->name || !link.items->value || !link.items->why)
                return -ENOMEM;

        r = marks_advance(&slot_check->slot->marks, &link,
                          &(Transition){.stamp = excess ? slot_check->excess : claim->linker.stamp}, &all);
        if (r >= 0)
                r = marks_put(marks, &all.items[0]);
        marks_done(&all);
        return r;
}
