#include "park/checkpointer.h"

#include <stdio.h>

#include "base/path.h"
#include "base/strv.h"
#include "base/timing.h"
#include "checkpoint/save.h"
#include "ledger/gaps.h"
#include "park/helper-process.h"
#include "policy/match.h"
#include "policy/policy.h"

static bool is_project_top(Checkpointer *checkpointer, const char *dir, uid_t uid) {
        char path[PATH_MAX];
        struct stat st;

        STRV_FOREACH(marker, policy_settings(checkpointer->policy->now)->project_markers)
                if (path_join(dir, *marker, path) == 0 && volumes_stat(checkpointer->volumes, path, &st, NULL) == 0 &&
                    st.st_uid == uid)
                        return true;
        return false;
}

/* The nearest project's top that lies below the home, or else the directory itself. */
static void find_project(Checkpointer *checkpointer, CheckpointRow *row) {
        const Mounts *mounts = volumes_mounts(checkpointer->volumes);
        char dir[PATH_MAX], start[PATH_MAX], *found;
        size_t home;

        mounts_canonicalize(mounts, path_prefix(row->project, PATH_MAX, start));
        home = policy_home_length(checkpointer->policy->now, start) ?: 1;
        path_prefix(start, PATH_MAX, dir);
        while (strlen(dir) > home && mounts_in_watch(mounts, dir) && !is_project_top(checkpointer, dir, row->uid))
                path_parent(dir, dir);

        found = strdup(strlen(dir) > home && mounts_in_watch(mounts, dir) ? dir : start);
        if (found) {
                free(row->project);
                row->project = found;
        }
}

static const char *find_obstacle(Checkpointer *checkpointer, const CheckpointRow *row) {
        if (!policy_settings(checkpointer->policy->now)->checkpoints)
                return "the policy says `checkpoints: false`";
        if (row->uid == 0)
                return "none is made for root";
        if (row->project[0] != '/' || row->uid == (uid_t) -1)
                return "it ended before Handoff could see where it had started";
        if (mounts_backend(volumes_mounts(checkpointer->volumes), row->project) == BACKEND_NONE)
                return "it started in a directory that is not watched";
        return NULL;
}

static void close_row(Checkpointer *checkpointer, CheckpointRow *row, const char *problem) {
        snprintf(row->problem, sizeof row->problem, "%s", problem);
        row->open = false;
        ledger_save_checkpoint(checkpointer->ledger, row);
}

void checkpointer_take_up(Checkpointer *checkpointer) {
        for (;;) {
                _cleanup_(checkpoint_row_done) CheckpointRow row = {0};
                const char *obstacle;

                if (!ledger_next_open_checkpoint(checkpointer->ledger, checkpointer->last_run, &row))
                        return;

                checkpointer->last_run = row.run;
                if (!*row.before && !row.undoes && row.project[0] == '/')
                        find_project(checkpointer, &row);
                ledger_save_checkpoint(checkpointer->ledger, &row);

                obstacle = find_obstacle(checkpointer, &row);
                if (obstacle || !projects_add(checkpointer->projects, &row))
                        close_row(checkpointer, &row, obstacle ?: "too many runs were going at once");
        }
}

static void heed_news(Checkpointer *checkpointer) {
        if (checkpointer->news == checkpointer->runs->news)
                return;

        checkpointer->news = checkpointer->runs->news;
        checkpointer_take_up(checkpointer);
        for (size_t i = 0; i < checkpointer->projects->count; i++) {
                Project *project = checkpointer->projects->items[i];
                _cleanup_(checkpoint_row_done) CheckpointRow row = {0};

                /* A run that the ledger has lost gets no more checkpoints. */
                if (project->row.ended ||
                    (ledger_checkpoint_of(checkpointer->ledger, project->row.run, &row) && !row.ended))
                        continue;
                project->row.ended = row.ended ?: 1;
                project->changed |= checkpointer_was_blind(checkpointer, &project->row, INT64_MAX);
        }
}

static json_t *make_request(Checkpointer *checkpointer, const Save *save) {
        const CheckpointRow *row = &save->project->row;
        const Settings *settings = policy_settings(checkpointer->policy->now);
        Occasion occasion = *row->before ? OCCASION_END : row->undoes ? OCCASION_UNDO : OCCASION_START;
        _cleanup_(checkpoint_row_done) CheckpointRow last = {0};

        if (occasion == OCCASION_UNDO)
                ledger_checkpoint_of(checkpointer->ledger, row->undoes, &last);
        else if (occasion == OCCASION_START)
                ledger_last_checkpoint(checkpointer->ledger, row->uid, row->project, &last);

        return json_pack("{s:I, s:o, s:i, s:I, s:I, s:I, s:I, s:s, s:s, s:b}", "uid", (json_int_t) row->uid, "project",
                         json_from_text(row->project), "occasion", occasion, "started", (json_int_t) row->started,
                         "age", (json_int_t) settings->checkpoint_age, "size", (json_int_t) settings->checkpoint_size,
                         "file_size", (json_int_t) settings->checkpoint_file_size, "volume",
                         *row->before ? row->volume : last.volume, "earlier", *row->before ? row->before : last.after,
                         "awaited", save->awaited);
}

/* Returns whether the helper has ended, or is late. */
static bool follow_helper(Checkpointer *checkpointer, Save *save) {
        for (;;) {
                _cleanup_json_ json_t *message = NULL, *request = NULL;
                int r = job_receive(&save->job, &message);

                if (r <= 0)
                        return r < 0 || clock_now(checkpointer->clock) >= save->job.deadline;
                if (save->helper) {
                        save->answer = TAKE_PTR(message);
                        return true;
                }

                /* It is asked only now, so that its first open finds it known. */
                save->helper = (pid_t) json_integer_value(json_object_get(message, "pid"));
                request = make_request(checkpointer, save);
                if (job_send(&save->job, request, -1) < 0)
                        return true;
        }
}

static void conclude(Checkpointer *checkpointer, Save *save) {
        _cleanup_json_ json_t *answer = TAKE_PTR(save->answer);
        CheckpointRow *row = &TAKE_PTR(save->project)->row;
        const char *volume, *id;

        if (json_unpack(answer, "{s:s, s:s}", "volume", &volume, "id", &id) < 0) {
                /* An earlier one would pass for all that the run did. */
                row->after[0] = 0;
                close_row(checkpointer, row,
                          json_string_value(json_object_get(answer, "problem"))
                                  ?: "the helper failed, or took too long");
                return;
        }

        if (!*row->before) {
                snprintf(row->volume, sizeof row->volume, "%s", volume);
                snprintf(row->before, sizeof row->before, "%s", id);
        }
        snprintf(row->after, sizeof row->after, "%s", id);
        row->saved = ledger_now(checkpointer->ledger);
        ledger_save_checkpoint(checkpointer->ledger, row);
        if (row->undoes)
                ledger_commit(checkpointer->ledger, true);
}

static bool is_due(const Project *project) {
        return project->row.open &&
               (!*project->row.before || (project->changed && (project->wanted || project->row.ended)));
}

static bool is_saving(const Checkpointer *checkpointer, const Project *project) {
        for (size_t i = 0; i < SAVES_MAX; i++)
                if (checkpointer->saves[i].project == project)
                        return true;
        return false;
}

static void start_save(Checkpointer *checkpointer, Project *project) {
        bool awaited = project->awaited || project->row.undoes;
        Save *save = NULL;
        size_t alike = 0;

        for (Save *other = checkpointer->saves; other < checkpointer->saves + SAVES_MAX; other++)
                if (!other->project)
                        save = other;
                else
                        alike += other->project->row.uid == project->row.uid && other->awaited == awaited;
        if (!save || alike >= SAVES_PER_USER)
                return;

        save->project = project;
        save->awaited = awaited;
        project->awaited = project->wanted && !*project->row.before;
        if (*project->row.before)
                project->changed = project->wanted = false;
        /* One that cannot be started has no answer, which says that it failed. */
        if (helper_process_start(&save->job, checkpointer->event, checkpointer->spawner, checkpointer->helper_socket) <
            0)
                conclude(checkpointer, save);
        save->job.deadline = clock_now(checkpointer->clock) + CHECKPOINT_TIMEOUT;
}

static usec_t sooner(usec_t a, usec_t b) {
        return a && a < b ? a : b;
}

usec_t checkpointer_work(Checkpointer *checkpointer) {
        Projects *projects = checkpointer->projects;
        usec_t soon = clock_now(checkpointer->clock) + BATCH_INTERVAL, next = 0;

        heed_news(checkpointer);
        for (Save *save = checkpointer->saves; save < checkpointer->saves + SAVES_MAX; save++) {
                if (save->job.source && follow_helper(checkpointer, save)) {
                        job_done(&save->job);
                        save->helper = 0;
                }
                /* Whoever wrote what the helper read has to be known by the time that the checkpoint bears. */
                if (save->project && !save->job.source && events_drain(checkpointer->events))
                        conclude(checkpointer, save);
                /* Those who wait have deadlines too. */
                if (save->project)
                        next = sooner(next, soon + (save->job.source ? QUERY_PATIENCE_SHORT : 0));
        }

        for (size_t i = 0; i < projects->count; i++) {
                Project *project = projects->items[i];

                if (is_saving(checkpointer, project))
                        continue;
                if (project->row.open && project->row.ended && !is_due(project)) {
                        if (!events_drain(checkpointer->events))
                                next = sooner(next, soon);
                        else if (!project->changed)
                                close_row(checkpointer, &project->row, "");
                }
                if (is_due(project))
                        start_save(checkpointer, project);
                if (!project->row.open)
                        projects_remove(projects, i--);
        }
        return next;
}

void checkpointer_done(Checkpointer *checkpointer) {
        for (size_t i = 0; i < SAVES_MAX; i++) {
                job_done(&checkpointer->saves[i].job);
                json_decref(checkpointer->saves[i].answer);
        }
}

void checkpointer_request(Checkpointer *checkpointer, int64_t run) {
        Project *project;

        heed_news(checkpointer);
        project = projects_find(checkpointer->projects, run);
        if (!project)
                return;

        project->changed |= checkpointer_was_blind(checkpointer, &project->row, INT64_MAX);
        project->wanted = project->changed;
        project->awaited = project->wanted || (is_due(project) && !is_saving(checkpointer, project));
        (void) checkpointer_work(checkpointer);
}

bool checkpointer_is_busy(const Checkpointer *checkpointer, int64_t run) {
        const Project *project = projects_find(checkpointer->projects, run);

        return project && (is_due(project) || is_saving(checkpointer, project));
}

bool checkpointer_was_blind(const Checkpointer *checkpointer, const CheckpointRow *row, usec_t until) {
        Gap gap;

        return mounts_backend(volumes_mounts(checkpointer->volumes), row->project) != BACKEND_FANOTIFY ||
               (ledger_gap_before(checkpointer->ledger, until, &gap) && gap.end > row->started);
}

bool checkpointer_is_helper(const Checkpointer *checkpointer, pid_t tid) {
        for (size_t i = 0; checkpointer && tid > 0 && i < SAVES_MAX; i++)
                if (checkpointer->saves[i].helper == tid)
                        return true;
        return false;
}
