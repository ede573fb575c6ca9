/* A key is a directory with a slash at its end, or "gap UID START". Neither can be taken for a group's path. */
#include "check/causes.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/path.h"
#include "base/strv.h"
#include "fs/mounts.h"
#include "fs/route.h"
#include "ledger/items.h"
#include "ledger/runs.h"
#include "policy/match.h"
#include "policy/programs.h"
#include "verdict/attribution.h"

typedef struct Found {
        Cause cause;
        char key[PATH_MAX + 1];
} Found;

/* The process that put a directive in its place. */
typedef struct Actor {
        int64_t id;
        ProcessRow row; /* `exe` is NULL for one that was gone too soon */
} Actor;

static void actor_done(Actor *actor) {
        process_row_done(&actor->row);
}

static bool found_directory(Cause cause, const char *dir, Found *ret) {
        ret->cause = cause;
        snprintf(ret->key, sizeof ret->key, "%s/", dir);
        return true;
}

/* Whoever made this file or directory or moved it here, unless that was the host. */
static bool find_maker(Causes *causes, const char *path, Author *ret) {
        struct stat st;

        return author_queue_find_at(causes->authors, path, &st, ret) && (ret->how & (HOW_CREATED | HOW_RENAMED)) &&
               ret->stamp.process;
}

/* A process that outlives a pass of retention has a second row. */
static bool actor_is(Causes *causes, const Actor *actor, int64_t process) {
        _cleanup_(process_row_done) ProcessRow other = {0};

        return process == actor->id ||
               (actor->row.run && ledger_process(causes->ledger, process, &other) && other.run == actor->row.run &&
                other.pid == actor->row.pid && streq(other.exe ?: "", actor->row.exe ?: ""));
}

static bool is_made_by(Causes *causes, const char *path, const Actor *actor) {
        Author author;

        return find_maker(causes, path, &author) && actor_is(causes, actor, author.stamp.process);
}

/* Steps to the parent, while that is watched. */
static bool climb(Causes *causes, char dir[static PATH_MAX]) {
        path_parent(dir, dir);
        return dir[1] && mounts_in_watch(volumes_mounts(causes->volumes), dir);
}

/* The top of the working tree around the file. That of a submodule is its superproject's. */
static bool find_root(const SlotCheck *slot_check, char ret[static PATH_MAX]) {
        const char *path = slot_check->check->path, *common = slot_check->repository.common_dir;
        const char *inner = common ? strstr(common, "/.git/") : NULL;

        if (inner && inner > common && path_below(path, path_prefix(common, (size_t) (inner - common), ret)))
                return true;

        STRV_FOREACH(root, slot_check->repository.roots)
                if (path_below(path, *root))
                        return path_prefix(*root, PATH_MAX, ret);
        return false;
}

/* A further working tree repeats its repository's files, and is no second decision while those are pending. */
static bool join_main_tree(Causes *causes, const SlotCheck *slot_check, const char *root, Found *ret) {
        const char *common = slot_check->repository.common_dir;
        char top[PATH_MAX];

        return streq(path_name(common), ".git") && !streq(path_parent(common, top), root) &&
               found_directory(CAUSE_CHECKOUT, top, ret) &&
               ledger_item_is_pending(causes->ledger, slot_check->slot->uid, ret->key, top);
}

/* A git that ended before its name could be read has still left its index. */
static bool is_git(Causes *causes, const Actor *actor, const char *root) {
        char index[PATH_MAX];
        Author author;

        if (actor->row.exe)
                return policy_is_checkout_tool(causes->policy->now, actor->row.exe);
        return path_join(root, ".git/index", index) >= 0 && find_maker(causes, index, &author) &&
               actor_is(causes, actor, author.stamp.process) && (author.how & HOW_RENAMED);
}

/* A copier may be given an empty directory, or have one of its own processes make each. */
static bool is_prepared_for(Causes *causes, const char *dir, const Actor *actor) {
        _cleanup_(process_row_done) ProcessRow maker = {0};
        const Policy *policy = causes->policy->now;
        Author author;

        return actor->row.run && policy_is_copy_tool(policy, actor->row.exe) && find_maker(causes, dir, &author) &&
               ledger_process(causes->ledger, author.stamp.process, &maker) && maker.run == actor->row.run &&
               policy_is_copy_tool(policy, maker.exe ?: actor->row.exe);
}

/* The highest directory above the file that came with it. It must be a whole project or more: whoever writes one
 * trigger also makes the ".vscode" for it. */
static bool find_tree(Causes *causes, const SlotCheck *slot_check, const Actor *actor, const char *root,
                      char ret[static PATH_MAX]) {
        char dir[PATH_MAX];

        ret[0] = 0;
        for (path_prefix(slot_check->check->path, PATH_MAX, dir); climb(causes, dir);) {
                bool is_whole = *ret && root && path_below(root, ret);

                if (is_made_by(causes, dir, actor) || (!is_whole && is_prepared_for(causes, dir, actor)))
                        path_prefix(dir, PATH_MAX, ret);
                else if (*ret)
                        break;
        }
        return *ret && strlen(ret) <= slot_check->claim->span;
}

/* The nearest environment around the file. */
static bool find_environment(Causes *causes, const SlotCheck *slot_check, const char *root, char ret[static PATH_MAX]) {
        const Policy *policy = causes->policy->now;
        const Claim *claim = slot_check->claim;

        if (claim->shape && claim->shape->environment)
                return path_prefix(claim->shape_dir, PATH_MAX, ret);

        /* A project or a home does not become one by a file that is put in it. */
        for (path_prefix(slot_check->check->path, PATH_MAX, ret); climb(causes, ret);) {
                if ((root && streq(ret, root)) || strlen(ret) <= policy_home_length(policy, ret))
                        break;
                if (policy_is_environment(policy, ret, route_probe, causes->volumes))
                        return true;
        }
        return false;
}

/* What any other program adds to an environment is a decision of its own. */
static bool is_installer(Causes *causes, const Actor *actor, const char *environment) {
        Author author;

        if (actor->row.exe)
                return policy_is_installer(causes->policy->now, actor->row.exe) ||
                       is_made_by(causes, environment, actor);
        return actor->row.run && find_maker(causes, environment, &author) &&
               ledger_process_run(causes->ledger, author.stamp.process) == actor->row.run;
}

static bool find_by_actor(Causes *causes, const SlotCheck *slot_check, const Mark *mark, int64_t process, Found *ret) {
        _cleanup_(actor_done) Actor actor = {process};
        char top[PATH_MAX], tree[PATH_MAX], environment[PATH_MAX];
        const char *root = find_root(slot_check, top) ? top : NULL;
        bool in_tree, by_git;

        ledger_process(causes->ledger, process, &actor.row);
        in_tree = process && find_tree(causes, slot_check, &actor, root, tree);
        by_git = root && is_git(causes, &actor, root);

        if (by_git && is_made_by(causes, root, &actor))
                return found_directory(CAUSE_CLONE, root, ret);
        if (by_git && slot_check->tree)
                return join_main_tree(causes, slot_check, root, ret) || found_directory(CAUSE_CHECKOUT, root, ret);
        if (in_tree && root && path_below(root, tree))
                return found_directory(CAUSE_TREE, tree, ret);
        if (find_environment(causes, slot_check, root, environment) &&
            (in_tree || is_installer(causes, &actor, environment)))
                return found_directory(CAUSE_ENVIRONMENT, environment, ret);
        if (in_tree && !by_git)
                return found_directory(CAUSE_TREE, tree, ret);

        /* The host's directories have no author, so its copy of a project is known by the repository. */
        return slot_check->tree && root && attribution_rule_is_of_copy(mark->stamp.rule) &&
               (!actor.row.exe || policy_is_copy_tool(causes->policy->now, actor.row.exe)) &&
               found_directory(actor.row.exe ? CAUSE_TREE : CAUSE_CHECKOUT, root, ret);
}

static bool find_by_gap(Causes *causes, const Slot *slot, const Mark *mark, Found *ret) {
        Ledger *ledger = causes->ledger;
        Gap gap;

        /* Where the file's own time says nothing, as after a move or a later edit, it is the gap that it was first
         * put down to, or else the last before it was found. */
        if (!(ledger_gap_before(ledger, slot->changed, &gap) && slot->changed <= gap.end) &&
            (mark->stamp.rule == RULE_UNEXPLAINED ||
             !(cause_gap(ledger, slot, &gap) || ledger_gap_before(ledger, mark->stamp.time, &gap))))
                return false;

        ret->cause = gap.start <= ledger_installed(ledger) && ledger_replaces_another(ledger) ? CAUSE_LOST_LEDGER
                                                                                              : CAUSE_GAP;
        snprintf(ret->key, sizeof ret->key, "gap %ju %" PRId64, (uintmax_t) slot->uid, gap.start);
        return true;
}

static bool find_for_mark(Causes *causes, const SlotCheck *slot_check, const Mark *mark, Found *ret) {
        const Check *check = slot_check->check;
        int64_t process =
                attribution_rule_is_of_copy(mark->stamp.rule) ? slot_check->slot->writer : mark->stamp.process;

        if (mark->stamp.process || mark->stamp.origin != ORIGIN_UNKNOWN)
                return find_by_actor(causes, slot_check, mark, process, ret);

        /* A directive that cannot be guarded has no author, but its file may. */
        return find_by_gap(causes, slot_check->slot, mark, ret) ||
               (check->authored && find_by_actor(causes, slot_check, mark, check->author.stamp.process, ret));
}

int causes_assign(Causes *causes, const SlotCheck *slot_check) {
        Slot *slot = slot_check->slot;
        const Mark *last = NULL;
        Found all, one;

        all.cause = CAUSE_NONE;
        for (size_t i = 0; slot_is_pending(slot) && i < slot->marks.count; i++) {
                const Mark *mark = &slot->marks.items[i];

                if (!mark_is_pending(mark) ||
                    (last && last->stamp.process == mark->stamp.process && last->stamp.rule == mark->stamp.rule))
                        continue;

                /* One directive that came another way takes the file out, or it could hide among the many. */
                if (!find_for_mark(causes, slot_check, mark, last ? &one : &all) ||
                    (last && !streq(one.key, all.key))) {
                        all.cause = CAUSE_NONE;
                        break;
                }
                last = mark;
        }

        free(slot->cause_key);
        slot->cause = all.cause;
        slot->cause_key = all.cause == CAUSE_NONE ? NULL : strdup(all.key);
        return slot->cause_key || all.cause == CAUSE_NONE ? 0 : -ENOMEM;
}

bool cause_directory(const Slot *slot, char ret[static PATH_MAX]) {
        return slot->cause_key && slot->cause_key[0] == '/' &&
               path_prefix(slot->cause_key, strlen(slot->cause_key) - 1, ret);
}

bool cause_gap(Ledger *ledger, const Slot *slot, Gap *ret) {
        return slot->cause_key && startswith(slot->cause_key, "gap ") &&
               ledger_gap_before(ledger, strtoll(strrchr(slot->cause_key, ' '), NULL, 10), ret);
}
