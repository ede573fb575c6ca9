#include "manager.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "base/path.h"
#include "base/strv.h"
#include "control.h"
#include "copies.h"
#include "coverage.h"
#include "directories.h"
#include "feed.h"
#include "gate.h"
#include "guarded.h"
#include "hasher.h"
#include "inspections.h"
#include "judge.h"
#include "ledger/gaps.h"
#include "passes.h"
#include "quiet.h"
#include "recent.h"
#include "runs.h"
#include "scout.h"
#include "scribe.h"
#include "survey.h"
#include "trail.h"
#include "turn.h"
#include "volumes.h"
#include "watcher.h"

bool manager_flag_only(const Manager *manager) {
        return manager->options->mode_given ? manager->options->flag_only : policy_settings(manager->policy)->flag_only;
}

void manager_publish(Manager *manager) {
        directories_forget(manager->directories);
        passes_withdraw(manager->passes);
        if (manager->gate)
                gate_publish(manager->gate, &(View){manager->policy, volumes_mounts(manager->volumes), manager->sieve});
}

int manager_rebuild_sieve(Manager *manager) {
        Sieve *sieve, *old = manager->sieve;
        uint64_t inode;
        FileId file;
        bool more = true, linked;
        int r = sieve_new(&sieve);

        if (r < 0)
                return r;

        for (int64_t id = 0; ledger_next_slot_file(manager->ledger, &id, &file, &inode, &linked);) {
                sieve_add_trigger(sieve, &file, inode);
                if (linked)
                        sieve_add_linked(sieve, inode);
        }
        for (int64_t cursor = 0; more;) {
                _cleanup_(pointers_done) Pointers pointers = {0};

                more = ledger_next_pointers(manager->ledger, &cursor, &pointers);
                for (size_t i = 0; i < pointers.count; i++)
                        sieve_add_pointer(sieve, &pointers.items[i]);
        }

        /* One that lacks something would let that through. */
        r = old ? ledger_error(manager->ledger) : 0;
        if (r >= 0) {
                manager->sieve = sieve;
                manager_publish(manager);
        }
        sieve_free(r < 0 ? sieve : old);
        return r;
}

static int check_policy_files(const Options *options, char **ret_error) {
        _cleanup_(globfree) glob_t drop_ins = {0};
        int r = guarded_check(POLICY_DROP_IN_DIR, ret_error);

        (void) glob(POLICY_DROP_IN_DIR "/*.yaml", 0, NULL, &drop_ins);
        for (size_t i = 0; r >= 0 && i < drop_ins.gl_pathc; i++)
                r = guarded_check(drop_ins.gl_pathv[i], ret_error);
        STRV_FOREACH(file, options->policies)
                if (r >= 0)
                        r = guarded_check(*file, ret_error);
        return r;
}

static int load_policy(const Options *options, Policy **ret, char **ret_error) {
        int r = check_policy_files(options, ret_error);

        return r < 0 ? r : policy_load(POLICY_DROP_IN_DIR, options->policies, ret, ret_error);
}

static int64_t epoch_of(const Policy *policy) {
        Digest version = digest_of(HANDOFF_VERSION, strlen(HANDOFF_VERSION));

        return policy_fingerprint(policy) ^ digest_short(&version);
}

void manager_refresh_mounts(Manager *manager, bool first) {
        if (manager->stopping)
                return;

        manager->mounts_first |= first;
        manager->mounts_error = coverage_refresh(manager, manager->mounts_first);
        if (manager->mounts_error < 0)
                trail_trouble(manager, NULL, manager->mounts_error, "the mount table could not be read");
        else
                manager->mounts_first = false;
}

/* It fails only while the old policy still stands whole. */
static int manager_adopt_policy(Manager *manager, Policy *policy) {
        Policy *old = manager->policy;
        Inspections *inspections;
        int r = inspections_new(manager, policy, &inspections);

        if (r < 0) {
                policy_free(policy);
                return r;
        }

        manager->policy = policy;
        inspections_free(manager->inspections);
        manager->inspections = inspections;
        manager->epoch = epoch_of(policy);
        lineage_set_policy(manager->lineage, policy);
        sockets_set_policy(manager->sockets, policy);
        runs_announce_members(manager);
        manager_publish(manager);
        policy_free(old);

        /* The policy's own list may have come to name a directory on the root filesystem. */
        manager_refresh_mounts(manager, !manager->options->watch);
        quiet_wake_all(manager);
        survey_everything(manager);
        return 0;
}

static int on_reload(sd_event_source *source, const struct signalfd_siginfo *info, void *userdata) {
        _cleanup_free_ char *error = NULL;
        Manager *manager = userdata;
        Policy *policy;
        int r = load_policy(manager->options, &policy, &error);

        if (r >= 0)
                r = manager_adopt_policy(manager, policy);

        free(TAKE_PTR(manager->policy_error));
        if (r < 0 &&
            asprintf(&manager->policy_error, "the last good policy is kept: %s", error ?: strerrordesc_np(-r)) < 0)
                manager->policy_error = NULL;
        if (r < 0)
                trail_trouble(manager, NULL, 0, manager->policy_error ?: "the last good policy is kept");
        return 0;
}

static int on_stop(sd_event_source *source, const struct signalfd_siginfo *info, void *userdata) {
        Manager *manager = userdata;

        manager->stopping = true;
        return 0;
}

static int on_mounts(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        Manager *manager = userdata;

        /* Events that are still queued are about the mounts as they were. */
        feed_drain(manager);
        manager_refresh_mounts(manager, false);
        return 0;
}

static int manager_listen(Manager *manager) {
        int r = sd_event_add_signal(manager->event, NULL, SIGHUP, on_reload, manager);

        if (r >= 0)
                r = sd_event_add_signal(manager->event, NULL, SIGTERM, on_stop, manager);
        if (r >= 0)
                r = sd_event_add_signal(manager->event, NULL, SIGINT, on_stop, manager);
        if (r < 0)
                return r;

        manager->mountinfo = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
        if (manager->mountinfo < 0)
                return negative_errno();
        return sd_event_add_io(manager->event, NULL, manager->mountinfo, EPOLLPRI, on_mounts, manager);
}

static int make_directory(const char *path, mode_t mode) {
        char parent[PATH_MAX];

        if (mkdir(path, mode) == 0)
                return chmod(path, mode) < 0 ? negative_errno() : 0;
        if (errno != ENOENT || !*path_parent(path, parent) || streq(parent, path))
                return errno == EEXIST ? 0 : negative_errno();
        return make_directory(parent, 0755) ?: mkdir(path, mode) < 0 ? negative_errno() : 0;
}

static int manager_open_ledger(Manager *manager) {
        const char *dir = manager->options->state_dir;
        _cleanup_free_ char *error = NULL;
        int r = make_directory(dir, 0700);

        if (r < 0)
                return log_errno(r, "cannot make %s", dir);

        r = guarded_check(dir, &error);
        if (r < 0) {
                log_line("%s", error ?: strerrordesc_np(-r));
                return r;
        }

        manager->state_lock = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (manager->state_lock < 0 || flock(manager->state_lock, LOCK_EX | LOCK_NB) < 0)
                return log_errno(negative_errno(), errno == EAGAIN ? "another handoffd is using %s" : "cannot open %s",
                                 dir);

        r = ledger_open(dir, &manager->ledger);
        if (r == -EPROTONOSUPPORT)
                log_line(
                        "%s/ledger.db is in a newer format than this version's %d, and is left untouched; upgrade Handoff",
                        dir, LEDGER_FORMAT);
        else if (r < 0)
                log_with_errno(r, "cannot open the ledger in %s", dir);
        return r;
}

static int manager_make_parts(Manager *manager) {
        int r = sd_event_new(&manager->event);

        r = r < 0 ? r : manager_listen(manager);
        r = r < 0 ? r : alerts_new(manager->event, &manager->alerts);
        r = r < 0 ? r : notices_new(&manager->notices);
        r = r < 0 ? r : janitor_new(ledger_path(manager->ledger), &manager->janitor);
        r = r < 0 ? r : volumes_new(manager->janitor, &manager->volumes);
        r = r < 0 ? r : directories_new(&manager->directories);
        r = r < 0 ? r : scribe_new(&manager->scribe);
        r = r < 0 ? r : copies_new(&manager->copies);
        r = r < 0 ? r : recent_new(&manager->recent);
        r = r < 0 ? r : loaders_new(manager->volumes, &manager->loaders);
        r = r < 0 ? r : passes_new(&manager->passes);
        r = r < 0 ? r : offers_new(&manager->offers);
        r = r < 0 ? r : scout_new(manager->volumes, &manager->scout);
        r = r < 0 ? r : hasher_new(&manager->hasher);
        r = r < 0 ? r : survey_new(&manager->survey);
        r = r < 0 ? r : judge_new(&manager->judge);
        r = r < 0 ? r : inspections_new(manager, manager->policy, &manager->inspections);
        r = r < 0 ? r : manager_rebuild_sieve(manager);
        r = r < 0 ? r : runs_start_lineage(manager);
        r = r < 0 ? r
                  : sockets_new(manager->event, manager->lineage, manager->policy, trail_connected, manager,
                                &manager->sockets);
        if (r < 0)
                return log_errno(r, "cannot start");

        runs_announce_members(manager);
        return 0;
}

static int manager_open_fanotify(Manager *manager) {
        int r;

        if (manager->options->backend == BACKEND_INOTIFY)
                return 0;

        r = feed_new(&manager->feed);
        if (r >= 0)
                r = gate_new(manager->guardian, manager->passes, manager->offers, feed_fd(manager->feed),
                             &manager->gate);
        if (r >= 0)
                return 0;

        feed_free(TAKE_PTR(manager->feed));
        if (manager->options->backend == BACKEND_FANOTIFY)
                return log_errno(r, "cannot use fanotify");

        log_with_errno(r, "triggers will be flagged and not held, since fanotify cannot be used");
        return 0;
}

static int manager_start_watching(Manager *manager) {
        Ledger *ledger = manager->ledger;
        usec_t blind_since = ledger_watermark(ledger);
        int r = coverage_refresh(manager, true);

        if (r < 0)
                return log_errno(r, "cannot read the mount table");

        /* Until the marks were in place, and not only until we started. */
        if (!ledger_is_first(ledger))
                trail_gap(manager, blind_since, false, "handoffd was not running");
        if (manager->gate)
                manager->outage = outage_end(ledger, boot_number());
        if (manager->outage.end && outage_problem(ledger))
                trail_trouble(manager, NULL, 0, outage_problem(ledger));
        if (ledger_trouble(ledger))
                trail_trouble(manager, NULL, 0, ledger_trouble(ledger));

        manager->drained = clock_wall();
        manager->paused_until = ledger_number(ledger, "paused");
        return 0;
}

int manager_new(const Options *options, Manager **ret) {
        _cleanup_(manager_freep) Manager *manager = calloc(1, sizeof *manager);
        _cleanup_free_ char *error = NULL;
        int r;

        if (!manager)
                return log_errno(-ENOMEM, "cannot start");
        *manager = (Manager){.options = options, .started = clock_wall(), .mountinfo = -1, .state_lock = -1};

        /* First of all: a child that held the gate's descriptor would keep opens blocked after our death. */
        r = guardian_new(&manager->guardian);
        if (r >= 0)
                r = spawner_new(&manager->spawner);
        if (r < 0)
                return log_errno(r, "cannot start a helper process");

        r = load_policy(options, &manager->policy, &error);
        if (r < 0) {
                log_line("%s", error ?: strerrordesc_np(-r));
                return r;
        }
        manager->epoch = epoch_of(manager->policy);

        r = manager_open_ledger(manager);
        r = r < 0 ? r : manager_make_parts(manager);
        if (r < 0)
                return r;

        r = control_new(manager, options->socket, &manager->control);
        if (r < 0)
                return log_errno(r, r == -EADDRINUSE ? "another handoffd answers at %s" : "cannot listen at %s",
                                 options->socket);

        r = manager_open_fanotify(manager);
        r = r < 0 ? r : manager_start_watching(manager);
        if (r < 0)
                return r;

        *ret = TAKE_PTR(manager);
        return 0;
}

int manager_run(Manager *manager) {
        int r;

        sd_notify(false, "READY=1");
        r = turn_loop(manager);
        sd_notify(false, "STOPPING=1");
        return r < 0 ? log_errno(r, "the event loop failed") : 0;
}

void manager_free(Manager *manager) {
        if (!manager)
                return;

        judge_free(manager);
        gate_free(TAKE_PTR(manager->gate));
        control_free(manager->control);
        watcher_free(manager->watcher);
        feed_free(manager->feed);
        sockets_free(manager->sockets);
        lineage_free(manager->lineage);
        inspections_free(manager->inspections);
        survey_free(manager->survey);
        hasher_free(manager->hasher);
        scout_free(manager->scout);
        offers_free(manager->offers);
        passes_free(manager->passes);
        loaders_free(manager->loaders);
        recent_free(manager->recent);
        copies_free(manager->copies);
        scribe_free(manager->scribe);
        directories_free(manager->directories);
        volumes_free(manager->volumes);
        janitor_free(manager->janitor);
        sieve_free(manager->sieve);
        notices_free(manager->notices);
        alerts_free(manager->alerts);
        ledger_free(manager->ledger);
        sd_event_unref(manager->event);
        closep(&manager->mountinfo);
        closep(&manager->state_lock);
        spawner_free(manager->spawner);
        guardian_free(manager->guardian);
        policy_free(manager->policy);
        free(manager->policy_error);
        free(manager);
}
