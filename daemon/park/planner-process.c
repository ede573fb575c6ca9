#include "park/planner-process.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "park/job.h"
#include "parser/confine.h"
#include "revert/git-index.h"
#include "revert/join.h"
#include "revert/lines.h"
#include "revert/remainder.h"

/* The process ends with its one answer, so nothing in here is freed. */
typedef struct Task {
        json_t *request, *answer;
        Policy *policy;
        Unwanted unwanted;
        Directives directives;
        FullVersion trusted, *versions, base, planted, file, remainder;
        RevertEdit *edits;
        size_t n_edits;
        Span index;
        Buffer text;
} Task;

static int read_policy(Task *task) {
        const json_t *list = json_object_get(task->request, "policy");
        PolicySource *overlays = calloc(json_array_size(list) + 1, sizeof *overlays);
        char *path = NULL;
        int r = overlays ? json_to_text(json_object_get(task->request, "path"), &path) : -ENOMEM;

        for (size_t i = 0; r >= 0 && i < json_array_size(list); i++) {
                Buffer text = {0};

                r = json_to_base64(json_array_get(list, i), &text);
                overlays[i] = (PolicySource){(char *) "overlay", (char *) buffer_string(&text), text.size};
        }
        if (r >= 0)
                r = policy_parse(overlays, json_array_size(list), &task->policy, NULL);
        free(overlays);

        task->unwanted.path = path;
        if (r >= 0)
                task->unwanted.family =
                        policy_family(task->policy, json_string_value(json_object_get(task->request, "family")) ?: "");
        return r;
}

/* Returns whether lines will have to be compared. */
static int read_edits(Task *task) {
        const json_t *list = json_object_get(task->request, "edits");
        bool unwanted = false, merges = false;

        task->n_edits = json_array_size(list);
        task->edits = calloc(task->n_edits + 1, sizeof *task->edits);
        task->versions = calloc(task->n_edits + 1, sizeof *task->versions);
        if (!task->edits || !task->versions)
                return -ENOMEM;

        for (size_t i = 0; i < task->n_edits; i++) {
                const json_t *edit = json_array_get(list, i);
                int r = version_from_json(json_object_get(edit, "version"), &task->versions[i]);

                if (r < 0)
                        return r;
                task->edits[i] = (RevertEdit){&task->versions[i], json_is_true(json_object_get(edit, "unwanted"))};
                merges |= unwanted && !task->edits[i].unwanted;
                unwanted |= task->edits[i].unwanted;
        }
        return merges;
}

static void map_index(Task *task, int fd) {
        struct stat st;
        void *data = fd >= 0 && fstat(fd, &st) == 0 && (size_t) st.st_size <= GIT_INDEX_SIZE_MAX
                             ? mmap(NULL, (size_t) st.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                             : MAP_FAILED;

        task->index = data == MAP_FAILED ? (Span){"", 0} : (Span){data, (size_t) st.st_size};
}

/* Everything that needs a system call. It reads only what the daemon has made. */
static int prepare(Task *task) {
        int fd = -1, r = job_read_request(CONFINE_SOCKET_FD, &task->request, &fd);

        map_index(task, fd);
        if (r >= 0)
                r = read_policy(task) ?: read_edits(task);
        /* Loading libgit2 takes longer than all the rest. */
        if (r > 0 || (r == 0 && json_object_get(task->request, "parked")))
                r = lines_prepare();
        return r;
}

static int answer_index(Task *task, const FullVersion *current) {
        const json_t *indexed = json_object_get(task->request, "indexed");
        char *name = NULL;
        int r = indexed ? json_to_text(json_object_get(indexed, "name"), &name) : 0;

        if (name && git_index_has_content(task->index, name, span_of_buffer(&current->data),
                                          json_integer_value(json_object_get(indexed, "modified"))) != TRACKING_NO)
                r = json_object_set_new(task->answer, "indexed", json_true());
        free(name);
        return r;
}

static int answer_remainder(Task *task, const FullVersion *current) {
        int r = version_from_json(json_object_get(task->request, "trusted"), &task->trusted)
                        ?: directives_from_json(json_object_get(task->request, "directives"), &task->directives);

        task->unwanted.directives = &task->directives;
        if (r >= 0)
                r = remainder_find(&task->unwanted,
                                   (Revert){
                                           .trusted = &task->trusted,
                                           .current = current,
                                           .edits = task->edits,
                                           .n_edits = task->n_edits,
                                           .removal_only = json_is_true(json_object_get(task->request, "removal_only")),
                                           .needs_file = json_is_true(json_object_get(task->request, "needs_file")),
                                   },
                                   &task->remainder);
        if (r < 0)
                return r == -ENOTUNIQ ? 0 : r;
        return json_object_set_new(task->answer, "remainder", version_to_json(&task->remainder));
}

static int answer_join(Task *task, const json_t *parked, const FullVersion *current) {
        int r = version_from_json(json_object_get(parked, "base"), &task->base) ?:
                version_from_json(json_object_get(parked, "planted"), &task->planted) ?:
                version_from_json(json_object_get(parked, "file"), &task->file);

        if (r >= 0)
                r = join_texts(
                        &(Join){
                                .base = span_of_buffer(&task->base.data),
                                .parked = span_of_buffer(&task->planted.data),
                                .file = span_of_buffer(&(current ?: &task->file)->data),
                                .reader = remainder_reader(task->unwanted.family, task->unwanted.path),
                                .file_wins = json_is_true(json_object_get(parked, "file_wins")),
                        },
                        &task->text);
        if (r < 0)
                return r == -ENOTUNIQ ? 0 : r;
        return json_object_set_new(task->answer, "joined",
                                   json_from_base64(buffer_string(&task->text), task->text.size));
}

static int answer(Task *task) {
        const FullVersion *current = task->n_edits > 0 ? &task->versions[task->n_edits - 1] : NULL;
        const json_t *parked = json_object_get(task->request, "parked");
        int r = 0;

        task->answer = json_object();
        if (current)
                r = answer_index(task, current) ?: answer_remainder(task, current);
        if (r >= 0 && parked)
                r = answer_join(task, parked, current);
        return r < 0 ? r : job_write_answer(CONFINE_SOCKET_FD, task->answer);
}

void planner_process_main(int socket, int lifeline) {
        Task task = {0};

        prctl(PR_SET_NAME, "handoff-planner");
        json_object_seed(0);
        _exit((confine_identity(socket, lifeline) ?: prepare(&task) ?: confine_system_calls() ?: answer(&task)) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}
