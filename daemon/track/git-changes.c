#include "track/git-changes.h"

#include "base/cleanup.h"
#include "base/path.h"
#include "ledger/authors.h"
#include "ledger/objects.h"
#include "policy/programs.h"
#include "track/git-sources.h"

/* Over HTTP: fetch, two of its helper, fetch-pack, index-pack. A partial clone puts a second fetch between. */
#define FETCH_DEPTH_MAX 6

/* One that was gone too soon to tell may have been. The processes that cannot be traced share one Process. */
static bool may_be_git(GitChanges *git, const Process *process) {
        return process->origin != ORIGIN_UNKNOWN &&
               (!process->exe || policy_is_checkout_tool(git->policy->now, process->exe));
}

/* The common git directory, given that of a linked working tree. */
static int64_t key_of_git_dir(GitChanges *git, const char *git_dir) {
        char dir[PATH_MAX];

        path_parent(git_dir, dir);
        return repository_key(git->volumes, streq(path_name(dir), "worktrees") ? path_parent(dir, dir) : git_dir);
}

static int64_t key_of_store(GitChanges *git, const char *path, char ret_git_dir[static PATH_MAX]) {
        path_parent(path, ret_git_dir);
        while (ret_git_dir[1] && !streq(path_name(ret_git_dir), "objects"))
                path_parent(ret_git_dir, ret_git_dir);
        return ret_git_dir[1] ? repository_key(git->volumes, path_parent(ret_git_dir, ret_git_dir)) : 0;
}

/* Whether it fills the repository from another: for a fetch, a clone or a copy. A program that is not git passes that
 * on only to its own forks, as rsync does. */
static bool is_receiving(GitChanges *git, const Process *writer, int64_t repository) {
        const Process *process = writer;

        for (unsigned depth = 0; repository && process && depth <= FETCH_DEPTH_MAX; depth++) {
                if (process->fills == repository)
                        return may_be_git(git, process) ||
                               (process->exe && writer->exe && streq(process->exe, writer->exe));
                process = lineage_parent(git->lineage, process);
        }
        return false;
}

static void note_objects(GitChanges *git, const Change *change, const char *path, Process *process) {
        const char *name = path_name(path);
        uint8_t object[OBJECT_PREFIX];
        bool loose = (change->how & (HOW_CREATED | HOW_RENAMED)) && loose_object_name(path, object);
        bool pack = (change->how & (HOW_CONTENT | HOW_RENAMED)) && endswith(path, ".idx") && !startswith(name, ".tmp-");
        bool packing = (change->how & HOW_CREATED) && startswith(name, "tmp_pack_");
        char git_dir[PATH_MAX];
        int64_t repository;
        Arrival arrival;

        if (!loose && !pack && !packing)
                return;

        repository = key_of_store(git, path, git_dir);
        arrival = (Arrival){process_stamp(git->ledger, process), .made = !is_receiving(git, process, repository)};
        if (loose)
                inventory_add_object(git->inventory, repository, object, &arrival);
        else if (pack && repository)
                inventory_add_pack(git->inventory, repository, &change->file, &arrival);
        else if (repository && arrival.made)
                inventory_add_hosts(git->inventory, repository, git_dir);
}

static void note_others(GitChanges *git, const Change *change, const char *path, Process *process) {
        const char *name = path_name(path);
        char dir[PATH_MAX];

        if ((change->how & HOW_CREATED) && streq(name, "index.lock"))
                process->checks_out = may_be_git(git, process);
        else if ((change->how & HOW_CONTENT) && streq(name, "FETCH_HEAD") && may_be_git(git, process))
                process->fills = key_of_git_dir(git, path_parent(path, dir));
        /* This comes well before its first pack, and the commands between wait for us at the gate. */
        else if ((change->how & HOW_CREATED) && streq(name, "gc.pid.lock")) {
                int64_t repository = repository_key(git->volumes, path_parent(path, dir));

                if (repository)
                        inventory_add_hosts(git->inventory, repository, dir);
        } else
                note_objects(git, change, path, process);
}

static void note_host(GitChanges *git, const Change *change, const char *path, Process *process) {
        const char *name = path_name(path);
        char dir[PATH_MAX];

        if ((change->how & HOW_WRITTEN) && streq(name, "FETCH_HEAD") && may_be_git(git, process))
                git_sources_add_fetch(git->ledger, git->volumes, path_parent(path, dir));
        /* A clone's last HEAD comes after its objects, and before its checkout. */
        else if ((change->how & HOW_RENAMED) && process->fills && streq(name, "HEAD") && may_be_git(git, process) &&
                 process->fills == repository_key(git->volumes, path_parent(path, dir)))
                git_sources_add_clone(git->ledger, git->volumes, dir);
        /* Git itself only ever renames that file into place. This is a copy, of we cannot tell what. */
        else if ((change->how & HOW_CREATED) && endswith(path, ".git/config"))
                ledger_add_source(git->ledger, repository_key(git->volumes, path_parent(path, dir)), SOURCE_OPAQUE, 0);
}

void git_changes_apply(GitChanges *git, const Change *change, const char *path, Process *process) {
        char dir[PATH_MAX];

        if (!change->is_directory)
                (process->origin == ORIGIN_HOST ? note_host : note_others)(git, change, path, process);
        else if ((change->how & HOW_CREATED) && streq(path_name(path), "objects") && process->origin != ORIGIN_UNKNOWN)
                process->fills = repository_key(git->volumes, path_parent(path, dir));
}
