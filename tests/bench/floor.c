/* The floor: handoffd's fanotify groups, marks and proc connector, with nothing behind them. What this costs, the
 * design costs. The benchmark compares the two programs' marks, and says so if they have drifted apart.
 *
 * It can also leave out one part of the design, to show what that part costs. */
#include <fnmatch.h>
#include <linux/magic.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/fanotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "../scenario/helper.h"
#include "priority.h"
#include "proc/connector.h"

#define GROUP_FLAGS (FAN_CLOEXEC | FAN_NONBLOCK | FAN_UNLIMITED_QUEUE | FAN_UNLIMITED_MARKS)
#define FEED_EVENTS (FAN_CREATE | FAN_DELETE | FAN_RENAME | FAN_ATTRIB | FAN_CLOSE_WRITE | FAN_OPEN_EXEC | FAN_ONDIR)
#define QUIET (FAN_MARK_ADD | FAN_MARK_IGNORE_SURV | FAN_MARK_EVICTABLE)
#define BATCH_USEC 1000

typedef struct Variant {
        const char *name;
        uint64_t dropped; /* of the feed's events */
        bool no_handles;  /* of the files that are made, moved and deleted */
        bool no_gate;
        bool quiet_files; /* in a loud directory, each file is asked about once */
} Variant;

static const Variant variants[] = {
        {"floor"},
        {"no-attributes", .dropped = FAN_ATTRIB},
        {"no-creations", .dropped = FAN_ATTRIB | FAN_CREATE, .no_handles = true},
        {"no-gate", .no_gate = true},
        {"quiet-files", .quiet_files = true},
};

typedef struct Floor {
        const Variant *variant;
        int feed, gate;
        Connector *connector;
        char **loud; /* patterns for the directories that never go quiet */
} Floor;

/* A stalled gate on the root filesystem freezes the machine. On btrfs or an overlay the device would not tell. */
static int open_scratch(const char *path) {
        int fd = MUST(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        struct stat root, st;
        struct statfs fs;

        MUST(stat("/", &root));
        MUST(fstat(fd, &st));
        MUST(fstatfs(fd, &fs));
        if (st.st_dev == root.st_dev)
                errx(EXIT_FAILURE, "refusing to watch %s: it is on the root filesystem", path);
        if (fs.f_type != EXT4_SUPER_MAGIC && fs.f_type != XFS_SUPER_MAGIC && fs.f_type != TMPFS_MAGIC)
                errx(EXIT_FAILURE, "refusing to watch %s: it is not on ext4, XFS or tmpfs", path);
        return fd;
}

static void quiet_parent(const Floor *floor, int fd) {
        char link[32], path[PATH_MAX] = "", *slash;

        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        if (readlink(link, path, sizeof path - 1) < 0 || !(slash = strrchr(path, '/')))
                return;

        *slash = 0;
        for (char **pattern = floor->loud; *pattern; pattern++)
                if (fnmatch(*pattern, path, 0) == 0) {
                        if (floor->variant->quiet_files)
                                (void) fanotify_mark(floor->gate, QUIET, FAN_OPEN_PERM, fd, NULL);
                        return;
                }

        (void) fanotify_mark(floor->gate, QUIET, FAN_OPEN_PERM | FAN_EVENT_ON_CHILD, AT_FDCWD, path);
}

static void *answer_gate(void *userdata) {
        const Floor *floor = userdata;

        while (MUST(poll(&(struct pollfd){.fd = floor->gate, .events = POLLIN}, 1, -1))) {
                struct fanotify_event_metadata events[64], *event = events;
                ssize_t size = read(floor->gate, events, sizeof events);

                for (; FAN_EVENT_OK(event, size); event = FAN_EVENT_NEXT(event, size)) {
                        struct fanotify_response response = {.fd = event->fd, .response = FAN_ALLOW};

                        quiet_parent(floor, event->fd);
                        (void) !write(floor->gate, &response, sizeof response);
                        close(event->fd);
                }
        }
        return NULL;
}

static void *discard_events(void *userdata) {
        const Floor *floor = userdata;
        struct pollfd fds[] = {{.fd = floor->feed, .events = POLLIN},
                               {.fd = connector_fd(floor->connector), .events = POLLIN}};
        char buffer[64 << 10];
        ProcEvent event;

        while (MUST(poll(fds, 2, -1))) {
                while (read(floor->feed, buffer, sizeof buffer) > (ssize_t) sizeof buffer / 2)
                        ;
                while (connector_next(floor->connector, &event) > 0)
                        ;
                usleep(BATCH_USEC);
        }
        return NULL;
}

static pthread_t start_thread(void *(*function)(void *), Floor *floor) {
        pthread_t thread;

        if ((errno = pthread_create(&thread, NULL, function, floor)))
                err(EXIT_FAILURE, "pthread_create");
        return thread;
}

static void stop_thread(pthread_t thread) {
        pthread_cancel(thread);
        pthread_join(thread, NULL);
}

static const Variant *find_variant(const char *name) {
        for (size_t i = 0; i < sizeof variants / sizeof *variants; i++)
                if (strcmp(variants[i].name, name) == 0)
                        return &variants[i];
        errx(2, "there is no variant called %s", name);
}

int main(int argc, char **argv) {
        pthread_t gate, feed;
        unsigned report;
        sigset_t stop;
        Floor floor;
        int fd;

        if (argc < 4 || number(argv[1]) <= 0)
                errx(2, "usage: floor SECONDS DIR VARIANT [LOUD-PATTERN...]");

        fd = open_scratch(argv[2]);
        alarm((unsigned) number(argv[1]));
        sigemptyset(&stop);
        sigaddset(&stop, SIGTERM);
        sigprocmask(SIG_BLOCK, &stop, NULL);

        priority_raise();
        floor.variant = find_variant(argv[3]);
        floor.loud = argv + 4;
        report = floor.variant->no_handles ? FAN_REPORT_DFID_NAME : FAN_REPORT_DFID_NAME_TARGET;
        floor.feed = MUST(fanotify_init(FAN_CLASS_NOTIF | GROUP_FLAGS | report, O_RDONLY | O_CLOEXEC));
        floor.gate = MUST(fanotify_init(FAN_CLASS_CONTENT | GROUP_FLAGS | FAN_REPORT_TID,
                                        O_RDONLY | O_LARGEFILE | O_CLOEXEC | O_NONBLOCK | O_NOATIME));
        if ((errno = -connector_new(&floor.connector)))
                err(EXIT_FAILURE, "the proc connector");

        gate = start_thread(answer_gate, &floor);
        feed = start_thread(discard_events, &floor);
        MUST(fanotify_mark(floor.feed, FAN_MARK_ADD | FAN_MARK_FILESYSTEM, FEED_EVENTS & ~floor.variant->dropped, fd,
                           NULL));
        if (!floor.variant->no_gate)
                MUST(fanotify_mark(floor.gate, FAN_MARK_ADD | FAN_MARK_FILESYSTEM, FAN_OPEN_PERM, fd, NULL));

        /* Older kernels go on making process events until a subscriber says that it is leaving. */
        TEMP_FAILURE_RETRY(sigwaitinfo(&stop, NULL));
        stop_thread(gate);
        stop_thread(feed);
        connector_free(floor.connector);
        return 0;
}
