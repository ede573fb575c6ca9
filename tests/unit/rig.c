#include "rig.h"

#include <fcntl.h>
#include <ftw.h>

#include "base/io.h"
#include "inspection.h"

static void make_parents(const char *path) {
        char dir[PATH_MAX];

        if (access(path_parent(path, dir), F_OK) == 0)
                return;
        make_parents(dir);
        ck_assert_int_eq(mkdir(dir, 0755), 0);
}

/* The table says that fanotify covers the home, which is all that the layers above the gate know of it. */
static void watch_home(Rig *rig) {
        Mounts *mounts;
        Mount *mount;

        ck_assert_int_eq(mounts_read((char *[]){rig->home, NULL}, &mounts), 0);
        mount = (Mount *) mounts_find(mounts, rig->home);
        mount->backend = BACKEND_FANOTIFY;
        mount->filesystem = VOLATILE_BIT;
        volumes_swap(rig->volumes, mounts);
}

static void make_lower_parts(Rig *rig) {
        const Policy *policy = rig->policy.now;

        ck_assert_int_ge(sd_event_new(&rig->event), 0);
        ck_assert_int_eq(disk_thread_new(ledger_path(rig->ledger), &rig->disk), 0);
        ck_assert_int_eq(volumes_new(rig->disk, &rig->volumes), 0);
        ck_assert_int_eq(hasher_new(&rig->hasher), 0);
        ck_assert_int_eq(sockets_new(rig->event, policy, &rig->sockets), 0);
        rig->runs = (Runs){rig->ledger, rig->sockets};
        ck_assert_int_eq(lineage_new(policy, &rig->runs, &rig->lineage), 0);
        ck_assert_int_eq(loaders_new(rig->volumes, &rig->loaders), 0);
        ck_assert_int_eq(parser_new(rig->event, rig->spawner, policy, &rig->parser), 0);
        ck_assert_int_eq(trigger_filter_new(&rig->filter), 0);
        ck_assert_int_eq(trigger_filter_rebuild(rig->filter, rig->ledger), 0);
        ck_assert_int_eq(allow_cache_new(&rig->allow_cache), 0);
        ck_assert_int_eq(alerts_new(rig->event, &rig->alerts), 0);
        ck_assert_int_eq(recent_new(&rig->clock, &rig->recent), 0);
}

/* There is no gate, and the feed has no group. */
static void connect_tracking(Rig *r) {
        r->audit = (Audit){&r->clock, &r->policy, r->ledger, r->volumes, r->alerts};
        r->triggers = (Triggers){&r->policy, r->ledger, r->volumes, r->filter};
        r->rechecks = (Rechecks){&r->clock,      &r->policy, r->ledger,    r->volumes, r->filter,
                                 r->allow_cache, NULL,       &r->triggers, r->recent};
        r->gaps = (Gaps){&r->clock, r->ledger, NULL, &r->audit, &r->rechecks};
        r->authors = (AuthorQueue){&r->clock, r->ledger, r->volumes, &r->gaps};
        r->inventory = (Inventory){&r->clock, r->ledger, r->volumes, &r->authors};
        r->feed = (Feed){&r->clock, .pin = &r->pin, .group = -1};
        r->connections = (Connections){r->sockets, r->lineage, &r->audit};
        r->scanner = (Scanner){&r->clock, &r->policy, r->ledger, r->volumes, &r->triggers, &r->rechecks, &r->inotify};
        r->events = (Events){r->lineage, r->loaders, r->allow_cache,  NULL,       r->recent,
                             &r->gaps,   &r->feed,   &r->connections, &r->inotify};
}

static void connect_checking(Rig *r) {
        r->mode = (Mode){&r->clock, &r->policy, r->ledger, r->volumes, .has_gate = true};
        r->copies = (Copies){&r->clock, r->ledger, r->volumes, &r->authors};
        r->contents = (Contents){&r->policy, r->ledger, r->volumes, r->parser, r->filter};
        r->gatherer = (EvidenceGatherer){r->ledger, r->volumes, r->recent, &r->rechecks, &r->authors, &r->inotify};
        r->tracer = (Tracer){&r->policy, r->ledger, &r->inventory, &r->copies};
        r->twins = (Twins){&r->policy, r->ledger, r->volumes, &r->authors};
        r->references = (References){&r->policy, r->ledger, r->volumes, r->filter, NULL, &r->triggers, &r->authors};
        r->reviewer = (Reviewer){r->ledger, &r->audit};
        r->saver = (SlotSaver){r->ledger, r->volumes, r->filter,      &r->audit,
                               &r->feed,  &r->mode,   &r->references, &r->reviewer};
        r->causes = (Causes){&r->policy, r->ledger, r->volumes, &r->authors};
        r->updater = (SlotUpdater){&r->policy, r->ledger,      &r->contents, &r->gatherer, &r->tracer,
                                   &r->twins,  &r->references, &r->saver,    &r->causes};
        r->checker = (Checker){&r->clock,   &r->policy, r->ledger, r->volumes,  r->hasher, &r->triggers,
                               &r->authors, &r->events, &r->saver, &r->updater, &r->pin};
        r->settler = (Settler){&r->clock,    r->ledger,   r->volumes, &r->audit,
                               &r->triggers, &r->scanner, &r->events, &r->checker};
}

static void make_actors(Rig *rig) {
        static char *argv[] = {(char *) "sh", NULL};

        rig->run = (Run){.agent = (char *) "codex", .uid = getuid(), .argv = argv};
        rig->run.id = run_save(rig->ledger, &rig->run);
        rig->host = &rig->actors[0];
        rig->agent = &rig->actors[1];
        *rig->host = (Process){.pid = 41, .uid = getuid(), .exe = "/bin/sh", .argv = argv};
        *rig->agent = (Process){42, getuid(), ORIGIN_AGENT, &rig->run, "codex", "/bin/sh", argv};
}

Rig *rig_new(const char *overlay) {
        _cleanup_free_ char *policy = NULL;
        Spawner *spawner;
        Rig *rig;

        /* No test's alert belongs in the machine's journal. */
        setenv("SYSTEMD_LOG_TARGET", "console", true);
        ck_assert_int_eq(spawner_new(&spawner), 0);

        rig = malloc(sizeof *rig);
        ck_assert(rig);
        /* An hour ahead, so that every ctime is earlier than every stamp, however slowly the test runs. */
        *rig = (Rig){{USEC_PER_DAY, clock_wall() + USEC_PER_HOUR, clock_boottime() + USEC_PER_HOUR},
                     state_new(),
                     "/dev/shm/handoff-home-XXXXXX",
                     .spawner = spawner};
        rig->ledger = rig->state.ledger;
        ledger_set_clock(rig->ledger, &rig->clock);
        ck_assert(mkdtemp(rig->home));
        ck_assert_int_gt(asprintf(&policy, "sockets: []\nhomes: [%s]\n%s\n", rig->home, overlay), 0);
        rig->policy = (CurrentPolicy){.now = policy_with(policy), .epoch = 1};

        make_lower_parts(rig);
        watch_home(rig);
        connect_tracking(rig);
        connect_checking(rig);
        make_actors(rig);

        make_parents(PATH_OF(rig, "app/.git/objects/x"));
        make_parents(PATH_OF(rig, "app/.git/refs/x"));
        rig_write(rig, NULL, "app/.git/HEAD", "ref: refs/heads/main\n");
        return rig;
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *walk) {
        return remove(path);
}

void rig_free(Rig *rig) {
        ck_assert_int_eq(ledger_error(rig->ledger), 0);

        findings_done(&rig->findings);
        scanner_done(&rig->scanner);
        author_queue_clear(&rig->authors);
        recent_free(rig->recent);
        alerts_free(rig->alerts);
        allow_cache_free(rig->allow_cache);
        trigger_filter_free(rig->filter);
        reviewer_done(&rig->reviewer);
        parser_free(rig->parser);
        loaders_free(rig->loaders);
        lineage_free(rig->lineage);
        sockets_free(rig->sockets);
        hasher_free(rig->hasher);
        volumes_free(rig->volumes);
        disk_thread_free(rig->disk);
        state_done(&rig->state);
        sd_event_unref(rig->event);
        spawner_free(rig->spawner);
        policy_free(rig->policy.now);
        nftw(rig->home, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
        free(rig);
}

void rig_advance(Rig *rig, usec_t span) {
        rig->clock.monotonic += span;
        rig->clock.wall += span;
        rig->clock.boottime += span;
}

void rig_dispatch(Rig *rig) {
        ck_assert_int_eq(ledger_error(rig->ledger), 0);
        hasher_work(rig->hasher);
        ck_assert_int_ge(sd_event_run(rig->event, BATCH_INTERVAL), 0);
}

const char *rig_path(const Rig *rig, const char *name, char ret[static PATH_MAX]) {
        ck_assert_int_eq(path_join(rig->home, name, ret), 0);
        return ret;
}

/* The file must be there. */
static void report(Rig *rig, Process *actor, const char *path, unsigned how) {
        _cleanup_close_ int fd = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
        Recheck recheck = {0};
        FileId file;

        if (!actor)
                return;

        ck_assert_int_eq(volumes_identify(rig->volumes, path, fd, &file), 0);
        if (actor->origin != ORIGIN_HOST) {
                recheck.stamp = process_stamp(rig->ledger, actor);
                author_queue_add(&rig->authors,
                                 &(FileAction){.file = &file, .stamp = recheck.stamp, .how = how, .name = ""});
        } else {
                recheck.host = process_save(rig->ledger, actor);
                if (how & HOW_WRITTEN)
                        author_queue_add_edit(&rig->authors, &file, actor);
        }
        if (rechecks_change_matters(&rig->rechecks, &(Change){.how = how}, path))
                rechecks_add(&rig->rechecks, path, false, how & HOW_CREATED, &recheck);
}

void rig_write(Rig *rig, Process *actor, const char *name, const char *text) {
        const char *path = PATH_OF(rig, name);
        unsigned how = access(path, F_OK) == 0 ? HOW_WRITTEN : HOW_CONTENT;
        int fd;

        make_parents(path);
        fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, startswith(text, "#!") ? 0755 : 0644);
        ck_assert(fd >= 0 && io_write(fd, text, strlen(text)) == 0);
        close(fd);
        report(rig, actor, path, how);
}

void rig_chmod(Rig *rig, Process *actor, const char *name, mode_t mode) {
        ck_assert_int_eq(chmod(PATH_OF(rig, name), mode), 0);
        report(rig, actor, PATH_OF(rig, name), HOW_CHMOD);
}

void rig_symlink(Rig *rig, Process *actor, const char *name, const char *target) {
        const char *path = PATH_OF(rig, name);

        make_parents(path);
        ck_assert_int_eq(symlink(PATH_OF(rig, target), path), 0);
        report(rig, actor, path, HOW_CREATED);
}

void rig_remove(Rig *rig, Process *actor, const char *name) {
        const char *path = PATH_OF(rig, name);

        report(rig, actor, path, HOW_DELETED);
        ck_assert_int_eq(unlink(path), 0);
}

void rig_lose_events(Rig *rig) {
        gaps_record(&rig->gaps, clock_wall() - USEC_PER_HOUR, "handoffd was not running");
}

void rig_settle(Rig *rig) {
        do {
                scanner_work_urgent(&rig->scanner, INT64_MAX);
                while (settler_work(&rig->settler, URGENCY_BACKGROUND, INT64_MAX) != 0)
                        rig_dispatch(rig);
        } while (ledger_has_scan_job(rig->ledger, false));
        author_queue_work(&rig->authors, INT64_MAX);
}

Slot *rig_check(Rig *rig, const char *name) {
        int r;

        rig_settle(rig);
        while ((r = checker_check(&rig->checker, PATH_OF(rig, name), -1, &rig->findings)) == -EAGAIN)
                rig_dispatch(rig);
        ck_assert_int_eq(r, 0);
        return rig->findings.count > 0 ? &rig->findings.slots[0] : NULL;
}

int64_t rig_count_events(Rig *rig, const char *kind) {
        QUERY(q, rig->ledger, "SELECT sum(count) FROM event WHERE kind = ?", as_text(kind));

        ck_assert(query_next(&q));
        return query_int(&q);
}
