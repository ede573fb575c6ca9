#include "changes.h"

#include "base/path.h"
#include "base/strv.h"
#include "claims.h"
#include "directories.h"
#include "ledger/slots.h"
#include "objects.h"
#include "passes.h"
#include "policy/match.h"
#include "quiet.h"
#include "recent.h"
#include "scribe.h"
#include "sieve.h"
#include "trail.h"
#include "volumes.h"

/* One end of a change. */
typedef struct End {
        Directory *directory; /* NULL if the event has no such end */
        const char *name;
        char path[PATH_MAX]; /* "" if it is not known */
        bool too_deep;
} End;

bool changes_matter(Manager *manager, const char *path, bool is_directory) {
        return policy_is_marker(manager->policy, path_name(path)) || sieve_has_route(manager->sieve, path) ||
               (!is_directory && claims_possible(manager, path)) || claims_name_directory(manager, path);
}

/* A slot alone says little: the open that creates a file makes one. */
static bool has_directives(Manager *manager, const char *path) {
        _cleanup_(slot_list_done) SlotList slots = {0};

        ledger_slots_at(manager->ledger, path, &slots);
        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};

                if (ledger_slot(manager->ledger, slots.ids[i], &slot) && slot.marks.count > 0)
                        return true;
        }
        return false;
}

static Urgency urgency_of(Manager *manager, const char *path, bool arrived) {
        _cleanup_close_ int fd = -1;
        struct stat st;

        if (policy_is_dormant(manager->policy, path) && !sieve_has_file(manager->sieve, path) &&
            !has_directives(manager, path)) {
                /* Only a link cannot wait for its load, which we would not see. */
                fd = arrived ? volumes_open(manager->volumes, path, O_PATH | O_NOFOLLOW) : -1;
                return fd >= 0 && fstat(fd, &st) == 0 && S_ISLNK(st.st_mode) ? URGENCY_CHANGE : URGENCY_PARKED;
        }

        fd = arrived ? volumes_open(manager->volumes, path, O_PATH | O_NOFOLLOW) : -1;
        return fd >= 0 && fstat(fd, &st) == 0 && !S_ISREG(st.st_mode) ? URGENCY_LINK : URGENCY_CHANGE;
}

void changes_note(Manager *manager, const char *path, bool is_directory, bool arrived, const Doubt *doubt) {
        char dir[PATH_MAX];

        path_parent(path, dir);
        if (arrived && policy_is_marker(manager->policy, path_name(path))) {
                /* It may complete a shape, and in a dormant place the ledger does not hear of that. */
                passes_withdraw(manager->passes);
                if (!policy_is_dormant(manager->policy, dir))
                        ledger_add_errand(manager->ledger, dir, false, false);
        }
        if (arrived && sieve_has_route(manager->sieve, path))
                ledger_doubt_referrers(manager->ledger, path);
        if (is_directory)
                return;

        ledger_add_doubt(manager->ledger, path, doubt, urgency_of(manager, path, arrived));
        if (stamp_is_suspect(&doubt->stamp))
                recent_add(manager->recent, path, &doubt->stamp);
}

static bool is_judged_place(Manager *manager, const char *path) {
        return *path && mounts_in_watch(volumes_mounts(manager->volumes), path) &&
               !policy_is_dormant(manager->policy, path);
}

void changes_note_move(Manager *manager, const char *from, const char *to) {
        bool imported = !is_judged_place(manager, from) && is_judged_place(manager, to);

        if (*from && *to)
                ledger_move_below(manager->ledger, from, to);
        else if (*from)
                ledger_doubt_slots_below(manager->ledger, from);
        if (*from && sieve_has_route(manager->sieve, from))
                ledger_doubt_referrers(manager->ledger, from);

        /* Otherwise what is a trigger below it now was one before, so its directory is loud already. */
        if (!*to || !mounts_in_watch(volumes_mounts(manager->volumes), to) ||
            (*from && !imported && mounts_in_watch(volumes_mounts(manager->volumes), from) &&
             !changes_matter(manager, to, true)))
                return;

        quiet_wake_tree(manager, to);
        if (!policy_is_dormant(manager->policy, to))
                ledger_add_errand(manager->ledger, to, false, imported);
}

static bool end_resolve(Manager *manager, const Name *name, End *ret) {
        ret->directory = name->name ? directories_get(manager, &name->directory) : NULL;
        ret->name = name->name;
        ret->path[0] = 0;
        ret->too_deep = ret->directory && ret->directory->too_deep;

        if (ret->directory && *ret->directory->path && path_join(ret->directory->path, name->name, ret->path) < 0) {
                ret->path[0] = 0;
                ret->too_deep = true;
        }
        return !name->name || ret->directory;
}

static bool end_is_watched(const End *end) {
        return end->directory && end->directory->watched;
}

static Doubt doubt_of(Manager *manager, Process *process) {
        if (process->origin == ORIGIN_HOST)
                return (Doubt){.host = scribe_process(manager, process)};
        return (Doubt){.stamp = scribe_stamp(manager, process)};
}

static void record_deed(Manager *manager, const Change *change, const End *end, Process *process, unsigned how) {
        static const FileId none = {0};
        bool listed = process->run && end->directory;
        Deed deed = {
                .file = end->directory && end->name == change->from.name ? &none : &change->file,
                .stamp = scribe_stamp(manager, process),
                .how = how,
                .is_directory = change->is_directory,
                .dormant = end->directory && end->directory->dormant,
                .run = listed ? process->run->id : 0,
                .directory = listed ? directory_row(manager, end->directory) : 0,
                .name = end->name ?: "",
        };

        scribe_add(manager, &deed);
        if (change->is_directory && (how & HOW_DELETED) && listed)
                ledger_name_directory(manager->ledger, &change->file, deed.directory, end->name);
        if (!change->is_directory && (how & (HOW_CREATED | HOW_RENAMED)))
                objects_note(manager, end->path, &deed.stamp);
}

static void record_author(Manager *manager, const Change *change, const End *at, const End *from, Process *process) {
        bool imported = change->is_directory && from->directory && !is_judged_place(manager, from->path);

        if (process->origin == ORIGIN_HOST) {
                if ((change->how & HOW_WRITTEN) && change->file.size > 0)
                        scribe_add_edit(manager, &change->file, process);
                return;
        }

        if (end_is_watched(from))
                record_deed(manager, change, from, process, HOW_RENAMED | HOW_DELETED);
        if (end_is_watched(at) || !at->directory)
                record_deed(manager, change, at, process, change->how | (imported ? HOW_IMPORTED : 0));
}

static void note_end(Manager *manager, const Change *change, const End *end, Process *process, bool arrived) {
        Doubt doubt;

        if (end->too_deep && arrived && process->origin != ORIGIN_HOST) {
                quiet_wake_file(manager, &end->directory->id);
                if (change->is_directory && (change->how & HOW_RENAMED))
                        quiet_wake_all(manager);
        }
        if (!*end->path || !end_is_watched(end) || !changes_matter(manager, end->path, change->is_directory))
                return;

        if (arrived && !change->is_directory)
                quiet_wake_file(manager, &end->directory->id);

        doubt = doubt_of(manager, process);
        changes_note(manager, end->path, change->is_directory, arrived, &doubt);
        if (change->is_directory && (change->how & HOW_RENAMED) && process->origin != ORIGIN_HOST)
                recent_add(manager->recent, end->path, &doubt.stamp);
}

/* A trigger can be written through another of its names, in a place that we would not look at. */
static void note_other_names(Manager *manager, const Change *change, const End *at, Process *process) {
        _cleanup_(strv_freep) char **paths = NULL;
        _cleanup_close_ int fd = -1;
        struct stat st;

        ledger_slot_paths_of_file(manager->ledger, &change->file, &paths);
        STRV_FOREACH(path, paths)
                if (!streq(*path, at->path) && (change->how & (HOW_CONTENT | HOW_CHMOD))) {
                        Doubt doubt = doubt_of(manager, process);

                        ledger_add_doubt(manager->ledger, *path, &doubt, URGENCY_CHANGE);
                }

        if (!paths || !at->directory || !(change->how & (HOW_CREATED | HOW_RENAMED)))
                return;

        fd = volumes_open_file(manager->volumes, &change->file);
        if (fd >= 0 && fstat(fd, &st) == 0 && st.st_nlink > 1) {
                sieve_add_linked(manager->sieve, st.st_ino);
                quiet_wake_file(manager, &at->directory->id);
        }
}

static void note_execution(Manager *manager, const Change *change, const End *at) {
        Process *launcher;
        Author author;

        if (!*at->path || !end_is_watched(at) || !scribe_author(manager, &change->file, &author))
                return;

        launcher = lineage_launcher(manager->lineage, change->pid);
        if (launcher->origin != ORIGIN_AGENT)
                trail_executed(manager, at->path, &author.stamp, launcher);
}

static void note_directory(Manager *manager, const Change *change, const End *at, const End *from) {
        if ((change->how & HOW_CREATED) && *at->path)
                directories_learn(manager, &change->file, at->path);
        /* The events of what lay in it name directories that may be gone by now, and so have no path. */
        if ((change->how & HOW_DELETED) && *at->path)
                ledger_doubt_slots_below(manager->ledger, at->path);
        if (change->how & HOW_RENAMED) {
                changes_note_move(manager, from->path, at->path);
                directories_forget(manager->directories);
        }
}

void changes_apply(Manager *manager, const Change *change) {
        bool trigger =
                !change->is_directory && change->file.size > 0 && sieve_has_trigger(manager->sieve, &change->file);
        Process *process;
        End at, from;

        /* A directory's own attributes, or a count of links, which the event that changed it reports better. */
        if (change->how == HOW_CHMOD && (change->is_directory || !change->at.name))
                return;

        if (!end_resolve(manager, &change->at, &at) || !end_resolve(manager, &change->from, &from)) {
                trail_gap(manager, manager->drained, true, "there was no memory for a file event");
                return;
        }

        if (change->executed)
                note_execution(manager, change, &at);

        if (change->how && (trigger || !at.directory || end_is_watched(&at) || end_is_watched(&from))) {
                process = lineage_writer(manager->lineage, change->pid);
                record_author(manager, change, &at, &from, process);
                note_end(manager, change, &from, process, false);
                note_end(manager, change, &at, process, change->how & (HOW_CREATED | HOW_RENAMED));
                if (trigger)
                        note_other_names(manager, change, &at, process);
        }

        if (change->is_directory)
                note_directory(manager, change, &at, &from);
}
