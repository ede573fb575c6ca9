/* What a client can send to the control socket, framed and then answered by the daemon's own methods. The daemon is
 * a private one with no fanotify, which watches a temporary directory. "@" in an input stands for that directory. */
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/path.h"
#include "fuzz.h"
#include "manager.h"
#include "protocol/varlink.h"

#define TRIES_MAX 8

typedef struct Rig {
        char dir[32], watched[PATH_MAX], state[PATH_MAX], socket[PATH_MAX], policy[PATH_MAX];
        char *watch[2], *policies[2];
        Options options;
        Manager *manager;
        pid_t agent; /* starts the runs, so that we stay a host process and may decide */
} Rig;

static Rig rig = {.dir = "/tmp/handoff-fuzz-XXXXXX"};

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *position) {
        return remove(path);
}

static void rig_done(void) {
        kill(rig.agent, SIGKILL);
        waitpid(rig.agent, NULL, 0);
        manager_free(rig.manager);
        nftw(rig.dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void write_file(const char *dir, const char *name, const char *text, char path[static PATH_MAX]) {
        _cleanup_close_ int fd = -1;

        require(path_join(dir, name, path) >= 0);
        fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        require(io_write(fd, text, strlen(text)) >= 0);
}

static void start_manager(void) {
        rig.watch[0] = rig.watched;
        rig.policies[0] = rig.policy;
        rig.options = (Options){rig.watch, rig.policies, rig.state, rig.socket, .backend = BACKEND_INOTIFY};

        setenv("SYSTEMD_LOG_TARGET", "console", true);
        require(manager_new(&rig.options, &rig.manager) >= 0);
}

static void rig_start(void) {
        char path[PATH_MAX];

        rig.agent = fork();
        require(rig.agent >= 0);
        if (rig.agent == 0) {
                prctl(PR_SET_PDEATHSIG, SIGKILL);
                for (;;)
                        pause();
        }

        require(mkdtemp(rig.dir));
        path_join(rig.dir, "state", rig.state);
        path_join(rig.dir, "socket", rig.socket);
        path_join(rig.dir, "watched", rig.watched);
        require(mkdir(rig.watched, 0700) == 0);
        write_file(rig.dir, "policy.yaml", "sockets: []\n", rig.policy);
        start_manager();
        write_file(rig.watched, ".envrc", "./x\n", path);
        write_file(rig.watched, ".npmrc", "git=x\n", path);
        atexit(rig_done);
}

static void answer(const json_t *message, const Method *method, void *userdata) {
        _cleanup_(call_done) Call call = {
                .userdata = userdata,
                .method = method,
                .parameters = json_incref(json_object_get(message, "parameters")),
                .more = json_is_true(json_object_get(message, "more")),
                .arrived = clock_monotonic(),
                .arrived_wall = clock_wall(),
                .pid = strstr(method->name, ".Start") ? rig.agent : getpid(),
                .uid = getuid(),
        };
        int r = CALL_PAGE;

        for (unsigned tries = 0; tries < TRIES_MAX && (r == CALL_PAGE || r == -EAGAIN); tries++) {
                _cleanup_(buffer_done) Buffer output = {0};

                r = method->handler(&call);
                require(r != CALL_DONE || call.reply);
                require(!call.reply || varlink_put(&output, call.reply) >= 0);
                if (r == -EAGAIN)
                        sd_event_run(rig.manager->event, 10 * USEC_PER_MSEC);
        }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        _cleanup_(buffer_done) Buffer input = {0};
        json_t *message;

        if (!rig.manager)
                rig_start();

        for (size_t i = 0; i < size; i++)
                if (data[i] == '@')
                        buffer_puts(&input, rig.watched);
                else
                        buffer_append(&input, data + i, 1);

        while (varlink_take(&input, VARLINK_CALL_MAX, &message) > 0) {
                void *userdata;
                const Method *method = control_find_method(
                        &rig.manager->control, json_string_value(json_object_get(message, "method")) ?: "", &userdata);

                if (method)
                        answer(message, method, userdata);
                json_decref(message);
        }
        return 0;
}
