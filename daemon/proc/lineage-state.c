/* Only a daemon writes this JSON, and only the next one reads it. A change to it raises HANDOVER_FORMAT. */
#include "proc/lineage-internal.h"

#include <stdio.h>

#include "base/cleanup.h"
#include "base/json.h"
#include "base/strv.h"

#define RUN_FIELDS "[I o I i o o b i I]"
#define TASK_FIELDS "[i I i o o o I i I i i i o I [b b b b b b b b] o o i]"
#define REQUEST_FIELDS "[o i b b b b]"
#define CONTAINER_FIELDS "[o I i b b b b]"

DEFINE_CLEANUP(Lineage *, lineage_free)

static json_t *run_to_json(const RunEntry *entry) {
        const Run *run = &entry->run;

        return json_pack(RUN_FIELDS, (json_int_t) run->id, json_from_text(run->agent), (json_int_t) run->uid, run->pid,
                         json_from_strv(run->argv), json_from_text(run->cgroup), entry->ended,
                         entry->spawner ? entry->spawner->process.pid : 0, (json_int_t) entry->idle_since);
}

/* Forks share an image, and a run may have thousands. So each is saved once, under its address. */
static json_t *image_to_json(const Image *image, json_t *images) {
        char key[2 * sizeof image + 3];

        if (!image)
                return json_null();

        snprintf(key, sizeof key, "%p", (const void *) image);
        if (!json_object_get(images, key) &&
            json_object_set_new(images, key,
                                json_pack("[o o]", json_from_text(image->exe), json_from_strv(image->argv))) < 0)
                return NULL;
        return json_string(key);
}

static json_t *request_to_json(const Request *request) {
        return json_pack(REQUEST_FIELDS, json_from_text(request->engine), request->command.verb,
                         request->command.terminal, request->command.detached, request->direct, request->unread);
}

static json_t *container_to_json(const Container *container) {
        return json_pack(CONTAINER_FIELDS, json_from_text(container->engine), (json_int_t) container->outside,
                         container->client, container->by_root, container->inside, container->missed, container->hosts);
}

static json_t *task_to_json(const Task *task, json_t *images) {
        const Process *process = &task->process;

        return json_pack(TASK_FIELDS, process->pid, (json_int_t) process->uid, process->origin,
                         json_from_text(process->name), image_to_json(task->image, images),
                         json_from_strv(task->opened), (json_int_t) (task->run ? task->run->run.id : 0), task->parent,
                         (json_int_t) task->born, (int) task->threads, task->unseen, task->exemption,
                         json_from_text(task->manager), (json_int_t) task->member_start, task->lasting, task->manages,
                         task->managed, task->undecided, task->adopted, task->orphan, task->spawner, task->exited,
                         request_to_json(&task->request), container_to_json(&task->container), process->extension);
}

json_t *lineage_save(const Lineage *lineage) {
        _cleanup_json_ json_t *runs = json_array(), *tasks = json_array(), *images = json_object();
        const RunEntry *entry;
        const Task *task;
        bool failed = false;

        /* Runs go from the oldest, and so do the owners of a pid. */
        LIST_FOREACH(entry, &lineage->runs, link)
                failed |= json_array_insert_new(runs, 0, run_to_json(entry)) < 0;
        TAILQ_FOREACH(task, &lineage->exited, age_link)
                failed |= json_array_append_new(tasks, task_to_json(task, images)) < 0;
        MAP_FOREACH(node, &lineage->tasks)
                if (!((const Task *) node->value)->exited)
                        failed |= json_array_append_new(tasks, task_to_json(node->value, images)) < 0;

        return failed ? NULL
                      : json_pack("{s:O, s:O, s:O, s:I, s:I, s:b}", "runs", runs, "tasks", tasks, "images", images,
                                  "drained", (json_int_t) lineage->drain_time, "blind",
                                  (json_int_t) lineage->blind_since, "lost", lineage->lost || lineage->rebuilt);
}

/* These three take null for NULL. */
static int read_text(const json_t *value, char **ret) {
        return json_is_null(value) ? 0 : json_to_text(value, ret);
}

static int read_strv(const json_t *value, char ***ret) {
        return json_is_null(value) ? 0 : json_to_strv(value, ret);
}

static int read_name(Lineage *lineage, const json_t *value, const char **ret) {
        _cleanup_free_ char *name = NULL;
        int r = read_text(value, &name);

        *ret = name ? origin_keep_name(lineage, name) : NULL;
        return r;
}

static RunEntry *find_run(const Lineage *lineage, int64_t id) {
        RunEntry *entry;

        LIST_FOREACH(entry, &lineage->runs, link)
                if (entry->run.id == id)
                        return entry;
        return NULL;
}

/* Before the tasks it adds the run, and after them it sets what refers to them or is changed by adding them. */
static int restore_run(Lineage *lineage, json_t *value, bool after_tasks) {
        _cleanup_free_ char *agent = NULL, *cgroup = NULL;
        _cleanup_(strv_freep) char **argv = NULL;
        json_t *j_agent, *j_argv, *j_cgroup;
        json_int_t id, uid, idle_since;
        int pid, ended, spawner;
        RunEntry *entry;

        if (json_unpack(value, RUN_FIELDS, &id, &j_agent, &uid, &pid, &j_argv, &j_cgroup, &ended, &spawner,
                        &idle_since) < 0 ||
            json_to_text(j_agent, &agent) < 0 || read_strv(j_argv, &argv) < 0 || read_text(j_cgroup, &cgroup) < 0)
                return -EBADMSG;

        if (!after_tasks)
                return run_add(lineage, &(Run){id, agent, (uid_t) uid, pid, argv, cgroup}) ? 0 : -ENOMEM;

        entry = find_run(lineage, id);
        entry->spawner = table_find_alive(lineage, spawner);
        entry->idle_since = idle_since;
        entry->ended = ended;
        lineage->n_runs -= entry->ended;
        return 0;
}

/* `made` has the images that earlier tasks hold. */
static int restore_image(Lineage *lineage, Task *task, const char *key, const json_t *images, Map *made) {
        const json_t *value = json_object_get(images, key);
        _cleanup_(strv_freep) char **argv = NULL;
        _cleanup_free_ char *exe = NULL;

        task_set_image(lineage, task, image_ref(map_get(made, key, strlen(key))));
        if (task->image)
                return 0;
        if (json_to_text(json_array_get(value, 0), &exe) < 0 || read_strv(json_array_get(value, 1), &argv) < 0)
                return -EBADMSG;

        task_set_image(lineage, task, image_make(&lineage->images, exe, argv));
        return task->image ? map_put(made, key, strlen(key), task->image) : -ENOMEM;
}

static int restore_request(Lineage *lineage, json_t *value, Request *ret) {
        int verb, terminal, detached, direct, unread;
        json_t *engine;

        if (json_unpack(value, REQUEST_FIELDS, &engine, &verb, &terminal, &detached, &direct, &unread) < 0)
                return -EBADMSG;

        *ret = (Request){.command = {(ContainerVerb) verb, terminal, detached}, .direct = direct, .unread = unread};
        return read_name(lineage, engine, &ret->engine);
}

static int restore_container(Lineage *lineage, json_t *value, Container *ret) {
        int client, by_root, inside, missed, hosts;
        json_int_t outside;
        json_t *engine;

        if (json_unpack(value, CONTAINER_FIELDS, &engine, &outside, &client, &by_root, &inside, &missed, &hosts) < 0)
                return -EBADMSG;

        *ret = (Container){NULL, (uint64_t) outside, client, by_root, inside, missed, hosts};
        return read_name(lineage, engine, &ret->engine);
}

static int restore_task(Lineage *lineage, json_t *value, const json_t *images, Map *made) {
        int pid, origin, parent, threads, unseen, exemption, lasting, manages, managed, undecided, adopted, orphan,
                spawner, exited, extension;
        json_t *name, *image, *opened, *manager, *request, *container;
        json_int_t uid, run, born, member_start;
        Task *task;

        if (json_unpack(value, TASK_FIELDS, &pid, &uid, &origin, &name, &image, &opened, &run, &parent, &born, &threads,
                        &unseen, &exemption, &manager, &member_start, &lasting, &manages, &managed, &undecided,
                        &adopted, &orphan, &spawner, &exited, &request, &container, &extension) < 0 ||
            (run && !find_run(lineage, run)))
                return -EBADMSG;

        task = table_add(lineage, pid, (uint64_t) born);
        if (!task)
                return -ENOMEM;

        task->process.uid = (uid_t) uid;
        task->process.origin = (Origin) origin;
        task->process.extension = (Extension) extension;
        task->outlived_run = true;
        task->parent = parent;
        task->threads = (unsigned) threads;
        task->unseen = (Unseen) unseen;
        task->exemption = (Exemption) exemption;
        task->lasting = lasting;
        task->manages = manages;
        task->managed = managed;
        task->undecided = undecided;
        task->adopted = adopted;
        task->orphan = orphan;
        task->spawner = spawner;
        if (read_name(lineage, name, &task->process.name) < 0 || read_name(lineage, manager, &task->manager) < 0 ||
            read_strv(opened, &task->opened) < 0 || restore_request(lineage, request, &task->request) < 0 ||
            restore_container(lineage, container, &task->container) < 0)
                return -EBADMSG;

        if (run)
                task_join(lineage, task, find_run(lineage, run));
        if (exited)
                table_exit(lineage, task);
        else if (member_start > 0)
                task_set_member(task, (uint64_t) member_start);
        return json_is_string(image) ? restore_image(lineage, task, json_string_value(image), images, made) : 0;
}

static int restore_table(Lineage *lineage, json_t *state) {
        _cleanup_(map_done) Map made = {0};
        json_t *runs, *tasks, *images;
        json_int_t drained, blind;
        int lost, r = 0;

        if (json_unpack(state, "{s:o, s:o, s:o, s:I, s:I, s:b}", "runs", &runs, "tasks", &tasks, "images", &images,
                        "drained", &drained, "blind", &blind, "lost", &lost) < 0)
                return -EBADMSG;

        lineage->drain_time = drained;
        lineage->blind_since = (uint64_t) blind;
        lineage->lost = lost;

        for (size_t i = 0; r >= 0 && i < json_array_size(runs); i++)
                r = restore_run(lineage, json_array_get(runs, i), false);
        for (size_t i = 0; r >= 0 && i < json_array_size(tasks); i++)
                r = restore_task(lineage, json_array_get(tasks, i), images, &made);
        for (size_t i = 0; r >= 0 && i < json_array_size(runs); i++)
                r = restore_run(lineage, json_array_get(runs, i), true);
        return r;
}

int lineage_restore(const Policy *policy, Runs *runs, json_t *state, int connector, Lineage **ret) {
        _cleanup_(lineage_freep) Lineage *lineage = calloc(1, sizeof *lineage);
        _cleanup_close_ int fd = connector;
        int r;

        if (!lineage)
                return -ENOMEM;

        table_init(lineage);
        lineage->policy = policy;
        lineage->saved = runs;

        r = connector_adopt(take_fd(&fd), &lineage->connector);
        r = r < 0 ? r : restore_table(lineage, state);
        r = r < 0 ? r : proc_scan_begin(lineage, NULL, 0);
        if (r < 0)
                return r;

        *ret = TAKE_PTR(lineage);
        return 0;
}

int lineage_take_connector(Lineage *lineage) {
        return connector_release(TAKE_PTR(lineage->connector));
}
