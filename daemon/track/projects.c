#include "track/projects.h"

#include <stdio.h>

#include "base/path.h"
#include "ledger/authors.h"

/* Past this many paths, or this length, a write stands for all of its directory at the project's top. Past twice as
 * many it stands for the whole project. */
#define OTHER_WRITES_MAX ((size_t) 4096)
#define OTHER_PATH_MAX 512

static void add_other(Projects *projects, Project *project, const char *path, bool with_contents) {
        const char *top = project->row.project, *below = path_below(path, top);
        size_t length = strlen(path);
        char noted[PATH_MAX + 1];

        /* No checkpoint has git's own files. */
        if (below ? startswith(below, ".git/") != NULL : !with_contents || !path_below(top, path))
                return;

        if (!below || project->others >= 2 * OTHER_WRITES_MAX)
                snprintf(noted, sizeof noted, "%s/", top);
        else {
                if (project->others >= OTHER_WRITES_MAX || length > OTHER_PATH_MAX)
                        length = (size_t) (strchrnul(below, '/') - path);
                snprintf(noted, sizeof noted, "%.*s%s", (int) length, path, with_contents || path[length] ? "/" : "");
        }
        project->others += ledger_add_other_write(projects->ledger, project->row.run, noted);
}

static bool may_concern(const Project *project, const End *end) {
        return end->directory && (!*end->path || path_below(end->path, project->row.project) ||
                                  path_below(project->row.project, end->path));
}

void projects_note(Projects *projects, const Change *change, const End *at, const End *from, const Process *process) {
        bool moves_tree = change->is_directory && (change->how & HOW_RENAMED);

        for (size_t i = 0; i < projects->count; i++) {
                Project *project = projects->items[i];
                bool own = process->run && process->run->id == project->row.run;

                if (!may_concern(project, at) && !may_concern(project, from))
                        continue;

                project->changed |= own;
                if (!own && *from->path)
                        add_other(projects, project, from->path, moves_tree);
                /* What another wrote is still theirs when the run has moved it. */
                if (*at->path &&
                    (!own || (*from->path && ledger_has_other_write(projects->ledger, project->row.run, from->path))))
                        add_other(projects, project, at->path, moves_tree);
        }
}

Project *projects_find(const Projects *projects, int64_t run) {
        for (size_t i = 0; i < projects->count; i++)
                if (projects->items[i]->row.run == run)
                        return projects->items[i];
        return NULL;
}

Project *projects_add(Projects *projects, CheckpointRow *row) {
        Project *project = projects->count < PROJECTS_MAX ? calloc(1, sizeof *project) : NULL;

        if (!project)
                return NULL;

        /* An earlier daemon's run may have written since its last checkpoint. A new one's first is still to come. */
        *project = (Project){*row, .changed = row->before[0]};
        row->project = NULL;
        return projects->items[projects->count++] = project;
}

void projects_remove(Projects *projects, size_t index) {
        checkpoint_row_done(&projects->items[index]->row);
        free(projects->items[index]);
        for (projects->count--; index < projects->count; index++)
                projects->items[index] = projects->items[index + 1];
}

void projects_done(Projects *projects) {
        while (projects->count > 0)
                projects_remove(projects, projects->count - 1);
}
