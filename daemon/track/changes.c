#include "track/changes.h"

#include "base/path.h"
#include "ledger/authors.h"
#include "ledger/file-id.h"
#include "ledger/rechecks.h"
#include "policy/action.h"
#include "proc/process.h"
#include "verdict/stamp.h"

static bool end_resolve(Changes *changes, const Name *name, End *ret) {
        ret->directory = name->name ? directories_get(changes->directories, &name->directory) : NULL;
        ret->name = name->name;
        ret->path[0] = 0;
        ret->too_deep = ret->directory && ret->directory->too_deep;

        if (ret->directory && *ret->directory->path && path_join(ret->directory->path, name->name, ret->path) < 0) {
                ret->path[0] = 0;
                ret->too_deep = true;
        }
        return !name->name || ret->directory;
}

static void record_action(Changes *changes, const Change *change, const End *end, Process *process, unsigned how) {
        static const FileId none = {0};
        bool listed = process->run && end->directory;
        FileAction action = {
                .file = end->directory && end->name == change->from.name ? &none : &change->file,
                .stamp = process_stamp(changes->ledger, process),
                .how = how,
                .is_directory = change->is_directory,
                .dormant = end->directory && end->directory->dormant,
                .run = listed ? process->run->id : 0,
                .directory = listed ? directories_row(changes->directories, end->directory) : 0,
                .name = end->name ?: "",
        };

        author_queue_add(changes->authors, &action);
        if (change->is_directory && (how & HOW_DELETED) && listed)
                ledger_name_directory(changes->ledger, &change->file, action.directory, end->name);
}

static void record_author(Changes *changes, const Change *change, const End *at, const End *from, Process *process) {
        bool imported =
                change->is_directory && from->directory && !rechecks_are_prompt_at(changes->rechecks, from->path);
        bool checked_out = process->checks_out && (change->how & HOW_CONTENT) && !change->is_directory;

        if (process->origin == ORIGIN_HOST) {
                if ((change->how & HOW_WRITTEN) && change->file.size > 0)
                        author_queue_add_edit(changes->authors, &change->file, process);
                return;
        }

        if (end_is_watched(from))
                record_action(changes, change, from, process, HOW_RENAMED | HOW_DELETED);
        if (end_is_watched(at) || !at->directory)
                record_action(changes, change, at, process,
                              change->how | (imported ? HOW_IMPORTED : 0) | (checked_out ? HOW_CHECKED_OUT : 0));
}

static void note_execution(Changes *changes, const Change *change, const End *at) {
        Process *launcher;
        Author author;

        if (!*at->path)
                return;

        lineage_note_execution(changes->lineage, change->pid, at->path);
        if (!end_is_watched(at) || !author_queue_find(changes->authors, &change->file, &author))
                return;

        launcher = lineage_launcher(changes->lineage, change->pid);
        if (launcher->origin != ORIGIN_AGENT)
                audit_executed(changes->audit, at->path, &author.stamp, launcher);
}

static void note_directory(Changes *changes, const Change *change, const End *at, const End *from) {
        if ((change->how & HOW_CREATED) && *at->path)
                directories_learn(changes->directories, &change->file, at->path);
        /* The events of what lay in it name directories that may be gone by now, and so have no path. */
        if ((change->how & HOW_DELETED) && *at->path)
                ledger_recheck_slots_below(changes->ledger, at->path);
        if (change->how & HOW_RENAMED) {
                rechecks_add_move(changes->rechecks, from->path, at->path);
                directories_forget(changes->directories);
        }
}

void changes_apply(Changes *changes, const Change *change) {
        bool trigger = !change->is_directory && change->file.size > 0 &&
                       trigger_filter_has_trigger(changes->filter, &change->file);
        Process *process;
        End at, from;

        /* A directory's own attributes, or a count of links, which the event that changed it reports better. */
        if (change->how == HOW_CHMOD && (change->is_directory || !change->at.name))
                return;

        directories_trim(changes->directories);
        if (!end_resolve(changes, &change->at, &at) || !end_resolve(changes, &change->from, &from)) {
                gaps_lose_events(changes->gaps, "there was no memory for a file event");
                return;
        }

        if (change->executed)
                note_execution(changes, change, &at);

        if (change->how && (trigger || !at.directory || end_is_watched(&at) || end_is_watched(&from))) {
                process = lineage_writer(changes->lineage, change->pid);
                record_author(changes, change, &at, &from, process);
                projects_note(changes->projects, change, &at, &from, process);
                if (*at.path && end_is_watched(&at))
                        git_changes_apply(changes->git, change, at.path, process);
                rechecks_add_end(changes->rechecks, change, &from, process, false);
                rechecks_add_end(changes->rechecks, change, &at, process, change->how & (HOW_CREATED | HOW_RENAMED));
                if (trigger)
                        rechecks_add_other_names(changes->rechecks, change, &at, process);
        }

        if (change->is_directory)
                note_directory(changes, change, &at, &from);
}

void changes_forget_paths(Changes *changes) {
        directories_forget(changes->directories);
}
