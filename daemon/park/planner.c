#include "park/planner.h"

#include <fcntl.h>

#include "base/io.h"
#include "base/path.h"
#include "base/timing.h"
#include "fs/route.h"
#include "inspect/directive.h"
#include "inspect/repository.h"
#include "ledger/runs.h"
#include "park/history.h"
#include "park/planner-process.h"

typedef enum Purpose {
        PURPOSE_PARK,
        PURPOSE_JOIN,
        PURPOSE_WITHDRAW,
} Purpose;

typedef struct Question {
        Purpose purpose;
        const Slot *slot, *parked;
        int64_t run;
} Question;

void planner_done(Planner *planner) {
        job_done(&planner->job);
        memo_done(&planner->memo);
}

usec_t planner_work(Planner *planner) {
        usec_t now = clock_now(planner->clock), expiry;
        json_t *answer = NULL;

        if (planner->job.source && (job_receive(&planner->job, &answer) != 0 || now >= planner->job.deadline)) {
                memo_put(&planner->memo, &planner->key, answer ?: json_null(), now);
                job_done(&planner->job);
                planner->count++;
        }
        expiry = memo_expire(&planner->memo, now);
        return planner->job.source ? planner->job.deadline : expiry;
}

void plan_done(Plan *plan) {
        version_done(&plan->remainder);
        buffer_done(&plan->joined);
}

static int put_version(Ledger *ledger, int64_t slot, Role role, json_t *object, const char *name) {
        _cleanup_(version_done) FullVersion full = {.kept = true};
        Version version;
        int r;

        if (!ledger_version(ledger, slot, role, &version, NULL, NULL))
                return role == ROLE_TRUSTED ? 0 : -ENODATA;
        r = version.size > JOB_FILE_SIZE_MAX ? -EFBIG : ledger_read_version(ledger, slot, role, &version, &full.data);
        if (r < 0)
                return r;

        full.type = version.type == FILE_LINK ? VERSION_LINK : VERSION_FILE;
        full.size = version.size;
        full.executable = version.executable;
        return json_object_set_new(object, name, version_to_json(&full)) < 0 ? -ENOMEM : 0;
}

/* A script's one directive bears the name of its last writer, so only its edits say whose it is. */
static bool is_unwanted(Ledger *ledger, const Question *question, const Mark *mark) {
        if (!mark || !mark_is_pending(mark))
                return false;
        return mark->whole || (question->run ? ledger_process_run(ledger, mark->stamp.process) == question->run
                                             : mark->action > ACTION_FLAG);
}

static int put_directives(Ledger *ledger, const Question *question, json_t *request) {
        _cleanup_json_ json_t *stored = json_loads(question->slot->directives ?: "[]", 0, NULL), *list = json_array();
        _cleanup_(directives_done) Directives directives = {0};
        int r = stored ? directives_from_json(stored, &directives) : -ENOMEM;

        for (size_t i = 0; r >= 0 && i < directives.count; i++)
                if (is_unwanted(ledger, question, marks_find(&question->slot->marks, &directives.items[i].id)))
                        r = json_array_append(list, json_array_get(stored, i));
        return r < 0 || json_object_set(request, "directives", list) < 0 ? -ENOMEM : 0;
}

static int put_history(Ledger *ledger, const Question *question, json_t *request) {
        const Slot *slot = question->slot;
        _cleanup_json_ json_t *edits = json_array();
        History history;
        int r = put_version(ledger, slot->id, ROLE_TRUSTED, request, "trusted")
                        ?: put_directives(ledger, question, request);

        history_find(ledger, slot, &history);
        for (size_t i = 0; r >= 0 && i < history.count; i++) {
                _cleanup_json_ json_t *edit = json_pack(
                        "{s:b}", "unwanted", slot->parked_from || edit_is_of(ledger, &history.edits[i], question->run));

                r = json_array_append(edits, edit) < 0
                            ? -ENOMEM
                            : put_version(ledger, slot->id, history.edits[i].role, edit, "version");
        }
        if (r >= 0 && json_object_update_new(request, json_pack("{s:O, s:b, s:b}", "edits", edits, "removal_only",
                                                                history.overlaps, "needs_file",
                                                                question->purpose == PURPOSE_PARK)) < 0)
                return -ENOMEM;
        return r;
}

static int put_parked(Ledger *ledger, const Question *question, json_t *request) {
        _cleanup_json_ json_t *parked = json_pack("{s:b}", "file_wins", question->purpose == PURPOSE_PARK);
        int64_t own = question->slot->id, id = question->parked->id;
        int r = json_object_set(request, "parked", parked) < 0 ? -ENOMEM : 0;

        if (r >= 0 && question->purpose == PURPOSE_JOIN)
                r = put_version(ledger, own, history_present_role(ledger, question->slot), parked, "file");
        return r ?: put_version(ledger, id, ROLE_TRUSTED, parked, "base") ?: put_version(ledger, id, ROLE_PLANTED, parked, "planted");
}

/* `*ret_fd` stays as it is where git has no index for the file. */
static int put_index(Volumes *volumes, const char *path, json_t *request, int *ret_fd) {
        _cleanup_(repository_done) Repository repository = {0};
        _cleanup_close_ int place = -1;
        char spelled[PATH_MAX], real[PATH_MAX];
        const char *name;
        struct stat st;

        if (repository_find(path, route_open, volumes, &repository) < 0 || !repository.roots ||
            !(name = path_below(path, repository.roots[0])) || path_join(repository.git_dir, "index", spelled) < 0 ||
            (place = route_open(spelled, true, real, volumes)) < 0 || fstat(place, &st) < 0 || !S_ISREG(st.st_mode))
                return 0;

        *ret_fd = io_reopen(place, O_RDONLY | O_NONBLOCK);
        if (volumes_stat(volumes, path, &st, NULL) < 0)
                return -ESTALE;
        return json_object_set_new(request, "indexed",
                                   json_pack("{s:o, s:I}", "name", json_from_text(name), "modified",
                                             (json_int_t) clock_from_timespec(&st.st_mtim))) < 0
                       ? -ENOMEM
                       : 0;
}

static json_t *new_request(const Policy *policy, const Slot *slot) {
        _cleanup_json_ json_t *list = json_array();
        size_t count;
        const PolicySource *overlays = policy_overlays(policy, &count);

        for (size_t i = 0; i < count; i++)
                if (json_array_append_new(list, json_from_base64(overlays[i].text ?: "", overlays[i].size)) < 0)
                        return NULL;
        return json_pack("{s:O, s:o, s:o}", "policy", list, "family", json_from_text(slot->family), "path",
                         json_from_text(slot->path));
}

static int planner_start(Planner *planner, const Question *question) {
        _cleanup_json_ json_t *request = new_request(planner->policy->now, question->slot);
        _cleanup_close_ int index = -1;
        int r = request ? 0 : -ENOMEM;

        if (r >= 0 && question->purpose != PURPOSE_JOIN)
                r = put_history(planner->ledger, question, request);
        if (r >= 0 && question->parked)
                r = put_parked(planner->ledger, question, request);
        if (r >= 0 && question->purpose == PURPOSE_PARK && question->slot->repository)
                r = put_index(planner->volumes, question->slot->path, request, &index);
        if (r >= 0)
                r = job_spawn(&planner->job, planner->event, planner->spawner, planner_process_main)
                            ?: job_send(&planner->job, request, index);
        if (r < 0)
                job_done(&planner->job);
        planner->job.deadline = clock_now(planner->clock) + JOB_TIMEOUT;
        return r;
}

/* It covers all that the answer depends on: the file's history changes only with its ctime. */
static int find_key(Planner *planner, const Question *question, Digest *ret) {
        _cleanup_(buffer_done) Buffer key = {0};
        const Slot *slot = question->slot;
        Version version = {0};

        buffer_printf(&key, "%d %lld %lld %lld %lld", question->purpose, (long long) question->run,
                      (long long) slot->id, (long long) slot->changed, (long long) planner->policy->epoch);
        buffer_append(&key, &slot->version.digest, sizeof(Digest));
        if (question->parked)
                ledger_version(planner->ledger, question->parked->id, ROLE_PLANTED, &version, NULL, NULL);
        buffer_append(&key, &version.digest, sizeof(Digest));
        if (marks_pack(&slot->marks, &key) < 0)
                return -ENOMEM;

        *ret = digest_of(key.data, key.size);
        return 0;
}

static int read_plan(const json_t *answer, Plan *ret) {
        const json_t *remainder = json_object_get(answer, "remainder"), *joined = json_object_get(answer, "joined");
        int r;

        if (!json_is_object(answer))
                return -EIO;

        *ret = (Plan){json_is_true(json_object_get(answer, "indexed")), remainder, joined};
        r = version_from_json(remainder, &ret->remainder);
        if (r >= 0 && joined)
                r = json_to_base64(joined, &ret->joined);
        return r >= 0 && (int64_t) ret->joined.size > JOB_FILE_SIZE_MAX ? -EFBIG : r;
}

static int planner_ask(Planner *planner, const Question *question, Plan *ret) {
        const json_t *answer;
        Digest key;
        int r = find_key(planner, question, &key);

        if (r < 0)
                return r;
        answer = memo_get(&planner->memo, &key);
        if (answer)
                return read_plan(answer, ret);
        if (planner->job.source)
                return -EAGAIN;

        planner->key = key;
        r = planner_start(planner, question);
        return r == -EAGAIN ? -EIO : r ?: -EAGAIN;
}

int planner_park(Planner *planner, const Slot *own, const Slot *parked, Plan *ret) {
        return planner_ask(planner, &(Question){PURPOSE_PARK, own, parked}, ret);
}

int planner_join(Planner *planner, const Slot *own, const Slot *parked, Plan *ret) {
        return planner_ask(planner, &(Question){PURPOSE_JOIN, own, parked}, ret);
}

int planner_withdraw(Planner *planner, const Slot *slot, int64_t run, Plan *ret) {
        return planner_ask(planner, &(Question){PURPOSE_WITHDRAW, slot, .run = run}, ret);
}
