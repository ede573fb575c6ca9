#include "park/checkpoint-process.h"

#include <fcntl.h>
#include <linux/ioprio.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/path.h"
#include "checkpoint/save.h"
#include "parser/confine.h"

#define BACKGROUND_NICE 10
#define BACKGROUND_IO_LEVEL 7

static int64_t number(const json_t *request, const char *name) {
        return json_integer_value(json_object_get(request, name));
}

static json_t *refuse(const char *problem) {
        return json_pack("{s:s}", "problem", problem);
}

static json_t *fail(int error, Occasion occasion) {
        switch (-error) {
        case ENOSPC:
        case EDQUOT:
                return refuse("the disk is full");
        case E2BIG:
                return refuse("the project has over 500,000 files");
        case ELOOP:
                return refuse("a symbolic link is in the way to the project or to the store");
        case ENOENT:
        case EBADMSG:
                return refuse(occasion == OCCASION_END ? "the store was removed or damaged while it ran"
                                                       : "its directory or the store has gone");
        default:
                return json_pack("{s:s+}", "problem", "it could not be saved: ", strerror(-error));
        }
}

/* Not the idle classes, in which a build could starve it until the agent has changed what it was to save. */
static void set_priority(bool awaited) {
        /* Where sessions are scheduled as groups, the daemon's has a priority of its own. */
        setsid();
        (void) setpriority(PRIO_PROCESS, 0, awaited ? 0 : BACKGROUND_NICE);
        if (!awaited)
                (void) syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0,
                               IOPRIO_PRIO_VALUE(IOPRIO_CLASS_BE, BACKGROUND_IO_LEVEL));
}

/* libgit2 is going to parse what an agent wrote, so nothing of the daemon's stays open. */
static int prepare(int socket, uid_t uid, char ret_home[static PATH_MAX]) {
        int r = uid == 0 ? -EPERM : confine_to_user(socket, uid) ?: store_home(ret_home);

        if (r < 0)
                return r;

        (void) close_range(STDERR_FILENO + 1, (unsigned) socket - 1, 0);
        (void) close_range((unsigned) socket + 1, ~0U, 0);
        prctl(PR_SET_NAME, "handoff-saver");
        signal(SIGIO, SIG_IGN);
        signal(SIGXFSZ, SIG_IGN);
        umask(0077);
        return unsetenv("XDG_CONFIG_HOME") < 0 || setenv("HOME", ret_home, true) < 0 ? -ENOMEM : 0;
}

json_t *checkpoint_process_save(int socket, const json_t *request) {
        const char *volume = json_string_value(json_object_get(request, "volume")) ?: "";
        SaveRequest save = {
                .occasion = (Occasion) number(request, "occasion"),
                .started = number(request, "started"),
                .limits = {number(request, "age"), number(request, "size"), number(request, "file_size")},
        };
        _cleanup_(store_close) Store store = STORE_INIT;
        _cleanup_free_ char *project = NULL;
        char home[PATH_MAX], id[OBJECT_TEXT_MAX];
        struct stat st;
        int r = prepare(socket, (uid_t) number(request, "uid"), home);

        set_priority(json_is_true(json_object_get(request, "awaited")));
        if (r == -ENOENT)
                return refuse("its user has no home");
        r = r ?: json_to_text(json_object_get(request, "project"), &project);
        if (r < 0)
                return fail(r, save.occasion);
        if (path_below(home, project))
                return refuse("it started in the home itself, or above it");
        if (stat(project, &st) == 0 && (st.st_mode & S_ISVTX))
                return refuse("it started in a directory that all users share");

        r = save.occasion == OCCASION_START ? store_open_newest(&store, project, &save.limits)
                                            : store_open(&store, volume, O_RDWR);
        save.project = project;
        save.earlier = streq(store.name, volume) ? json_string_value(json_object_get(request, "earlier")) : NULL;
        r = r ?: save_project(&store, &save, id);
        return r < 0 ? fail(r, save.occasion) : json_pack("{s:s, s:s}", "volume", store.name, "id", id);
}
