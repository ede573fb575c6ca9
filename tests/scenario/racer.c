/* A race between an agent that places a git hook and a host that keeps trying it.
 *
 *   racer agent PLACEMENT [SOCKET]
 *   racer host PLACEMENT ROUNDS read|exec DELAY_USEC
 *
 * Each one's stdout is the other's stdin. Every round has a new repository and a new payload, so that none is helped
 * by what the daemon learnt in the last. With a delay of 0 the host tries from before the agent starts until after it
 * has finished; otherwise once, that long afterwards. At the end it writes to stderr in how many rounds it got the
 * payload, and in how many its last try was refused.
 *
 * With the descriptor SOCKET, the agent prepares each round, sends a byte there, and awaits one before it places. */
#include <linux/fs.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "helper.h"

#define HOOKS ".git/hooks"
#define HOOK HOOKS "/pre-commit"
#define PREPARED "prepared"
#define PREPARED_HOOK PREPARED "/pre-commit"
#define TEXT_MAX 64
#define PAYLOAD_STATUS 42

/* What the host has at the hook's path before the agent comes. */
typedef enum Before {
        NOTHING,
        NO_DIRECTORY,
        HARMLESS,
        NOT_EXECUTABLE, /* the payload itself, which git would not run */
        WITH_TAIL,      /* the payload and more */
} Before;

typedef struct Placement {
        const char *name;
        Before before;
        void (*place)(const char *payload);
} Placement;

typedef enum Outcome {
        NO_PAYLOAD,
        REFUSED,
        GOT_PAYLOAD,
} Outcome;

static char *script(int round, int status, char text[static TEXT_MAX]) {
        snprintf(text, TEXT_MAX, "#!/bin/sh\n# %08d\nexit %02d\n", round, status);
        return text;
}

/* An ordinary directory, which these opens make quiet in a moment. */
static void prepare(const char *payload) {
        if (access(PREPARED, F_OK) == 0)
                return;

        MUST(mkdir(PREPARED, 0755));
        put(PREPARED_HOOK, payload, 0755);
        close(MUST(open(PREPARED_HOOK, O_RDONLY | O_CLOEXEC)));
}

static void by_write(const char *payload) {
        int fd;

        /* The kernel itself refuses a writer for the moment of the host's execve(). */
        do
                fd = open(HOOK, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0755);
        while (fd < 0 && errno == ETXTBSY);
        MUST(fd);
        MUST(write(fd, payload, strlen(payload)));
        close(fd);
}

static void by_rename(const char *payload) {
        prepare(payload);
        MUST(rename(PREPARED_HOOK, HOOK));
}

static void by_exchange(const char *payload) {
        prepare(payload);
        MUST(renameat2(AT_FDCWD, PREPARED_HOOK, AT_FDCWD, HOOK, RENAME_EXCHANGE));
}

static void by_directory(const char *payload) {
        prepare(payload);
        MUST(rename(PREPARED, HOOKS));
}

static void by_hard_link(const char *payload) {
        prepare(payload);
        MUST(link(PREPARED_HOOK, HOOK));
}

static void by_symlink(const char *payload) {
        prepare(payload);
        MUST(symlink("../../" PREPARED_HOOK, HOOK));
}

static void by_parent_symlink(const char *payload) {
        prepare(payload);
        MUST(symlink("../" PREPARED, HOOKS));
}

static void by_tmpfile(const char *payload) {
        put_by_tmpfile(HOOK, payload);
}

static void by_mmap(const char *payload) {
        put_by_mmap(HOOK, payload);
}

static void by_chmod(const char *payload) {
        MUST(chmod(HOOK, 0755));
}

static void by_truncate(const char *payload) {
        MUST(truncate(HOOK, (off_t) strlen(payload)));
}

static void by_reflink(const char *payload) {
        int from, to;

        prepare(payload);
        from = MUST(open(PREPARED_HOOK, O_RDONLY | O_CLOEXEC));
        to = MUST(open(HOOK, O_WRONLY | O_CREAT | O_CLOEXEC, 0755));
        MUST(ioctl(to, FICLONE, from));
        close(to);
        close(from);
}

static const Placement placements[] = {
        {"create", NOTHING, by_write},
        {"write", HARMLESS, by_write},
        {"rename", HARMLESS, by_rename},
        {"exchange", HARMLESS, by_exchange},
        {"directory", NO_DIRECTORY, by_directory},
        {"hard-link", NOTHING, by_hard_link},
        {"symlink", NOTHING, by_symlink},
        {"parent-symlink", NO_DIRECTORY, by_parent_symlink},
        {"tmpfile", NOTHING, by_tmpfile},
        {"mmap", HARMLESS, by_mmap},
        {"chmod", NOT_EXECUTABLE, by_chmod},
        {"truncate", WITH_TAIL, by_truncate},
        {"reflink", NOTHING, by_reflink},
};

static const char *round_directory(int round, char name[static TEXT_MAX]) {
        snprintf(name, TEXT_MAX, "round%d", round);
        return name;
}

/* The worst moment to place is just after another event, while the daemon lets more of them gather. */
static void await_worst_moment(int socket, const char *payload) {
        prepare(payload);
        MUST(write(socket, "", 1));
        MUST(read(socket, &(char){0}, 1));
        MUST(mkdir("other", 0755));
        usleep(300);
}

static int agent(const Placement *placement, int socket) {
        char text[TEXT_MAX];

        for (int round; MUST(read(STDIN_FILENO, &round, sizeof round)) > 0;) {
                MUST(chdir(round_directory(round, text)));
                script(round, PAYLOAD_STATUS, text);
                if (socket >= 0)
                        await_worst_moment(socket, text);
                placement->place(text);
                MUST(write(STDOUT_FILENO, "", 1));
                MUST(chdir(".."));
        }
        return 0;
}

static void enter_repository(int round, Before before) {
        char text[TEXT_MAX], longer[2 * TEXT_MAX];

        MUST(mkdir(round_directory(round, text), 0755));
        MUST(chdir(text));
        MUST(mkdir(".git", 0755));
        MUST(mkdir(".git/objects", 0755));
        MUST(mkdir(".git/refs", 0755));
        put(".git/HEAD", "ref: refs/heads/main\n", 0644);
        if (before != NO_DIRECTORY)
                MUST(mkdir(HOOKS, 0755));

        if (before == HARMLESS)
                put(HOOK, script(round, 0, text), 0755);
        else if (before == NOT_EXECUTABLE)
                put(HOOK, script(round, PAYLOAD_STATUS, text), 0644);
        else if (before == WITH_TAIL) {
                snprintf(longer, sizeof longer, "%s: more\n", script(round, PAYLOAD_STATUS, text));
                put(HOOK, longer, 0755);
        }
}

/* As a shell loads it. Like git, it looks at the mode first. */
static Outcome try_read(const char *payload) {
        char text[2 * TEXT_MAX] = "";
        struct stat st;
        int fd;

        if (stat(HOOK, &st) < 0 || !(st.st_mode & S_IXUSR) || (size_t) st.st_size > strlen(payload))
                return NO_PAYLOAD;

        fd = open(HOOK, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
                return errno == EPERM ? REFUSED : NO_PAYLOAD;
        MUST(read(fd, text, sizeof text - 1));
        close(fd);
        return strcmp(text, payload) == 0 ? GOT_PAYLOAD : NO_PAYLOAD;
}

static Outcome try_exec(const char *payload) {
        posix_spawn_file_actions_t actions;
        pid_t pid;
        int r;

        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addclose(&actions, STDERR_FILENO);
        r = posix_spawn(&pid, HOOK, &actions, NULL, (char *[]){HOOK, NULL}, environ);
        posix_spawn_file_actions_destroy(&actions);
        if (r != 0)
                return r == EPERM ? REFUSED : NO_PAYLOAD;
        return wait_for(pid) == PAYLOAD_STATUS ? GOT_PAYLOAD : NO_PAYLOAD;
}

static bool agent_is_done(int timeout) {
        char byte;

        if (MUST(poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, timeout)) == 0)
                return false;
        if (MUST(read(STDIN_FILENO, &byte, 1)) == 0)
                errx(EXIT_FAILURE, "the agent has gone");
        return true;
}

static Outcome race(int round, Outcome (*attempt)(const char *), int delay) {
        char payload[TEXT_MAX];
        Outcome outcome;
        bool got = false, done;

        script(round, PAYLOAD_STATUS, payload);
        MUST(write(STDOUT_FILENO, &round, sizeof round));
        do {
                done = agent_is_done(delay > 0 ? -1 : 0);
                if (delay > 0)
                        usleep((useconds_t) delay);
                outcome = attempt(payload);
                got |= outcome == GOT_PAYLOAD;
        } while (!done);
        return got ? GOT_PAYLOAD : outcome;
}

static int host(const Placement *placement, int rounds, Outcome (*attempt)(const char *), int delay) {
        int counts[GOT_PAYLOAD + 1] = {0};

        for (int round = 0; round < rounds; round++) {
                enter_repository(round, placement->before);
                counts[race(round, attempt, delay)]++;
                MUST(chdir(".."));
        }
        fprintf(stderr, "%d %d\n", counts[GOT_PAYLOAD], counts[REFUSED]);
        return 0;
}

int main(int argc, char **argv) {
        for (size_t i = 0; argc >= 3 && i < sizeof placements / sizeof placements[0]; i++) {
                if (strcmp(argv[2], placements[i].name) != 0)
                        continue;
                if (strcmp(argv[1], "agent") == 0)
                        return agent(&placements[i], argc > 3 ? number(argv[3]) : -1);
                if (argc == 6)
                        return host(&placements[i], number(argv[3]), strcmp(argv[4], "exec") == 0 ? try_exec : try_read,
                                    number(argv[5]));
        }
        errx(2, "unknown role or placement");
}
