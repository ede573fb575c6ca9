/* oddjob VERB ARG...: the system calls that a scenario needs and a shell cannot make. */
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>

#include "helper.h"

/* exchange A B */
static int exchange(char **args) {
        return MUST(renameat2(AT_FDCWD, args[0], AT_FDCWD, args[1], RENAME_EXCHANGE));
}

/* tmpfile PATH TEXT */
static int by_tmpfile(char **args) {
        put_by_tmpfile(args[0], args[1]);
        return 0;
}

/* mmap PATH TEXT */
static int by_mmap(char **args) {
        put_by_mmap(args[0], args[1]);
        return 0;
}

/* truncate PATH SIZE, without opening it. */
static int by_truncate(char **args) {
        return MUST(truncate(args[0], number(args[1])));
}

typedef struct Survivor {
        pthread_t first;
        char **args;
} Survivor;

static void *survive(void *userdata) {
        const Survivor *survivor = userdata;
        char byte;

        pthread_join(survivor->first, NULL);
        puts("alone");
        fflush(stdout);
        MUST(read(STDIN_FILENO, &byte, 1));

        put(survivor->args[0], "by a thread\n", 0644);
        if (survivor->args[1])
                MUST(execvp(survivor->args[1], survivor->args + 1));
        return NULL;
}

/* thread PATH [COMMAND...]: the first thread exits. A second says "alone", waits for input, writes, and execs. */
static int by_thread(char **args) {
        static Survivor survivor;
        pthread_t thread;

        survivor = (Survivor){pthread_self(), args};
        MUST(-pthread_create(&thread, NULL, survive, &survivor));
        pthread_exit(NULL);
}

/* sibling PATH [COMMAND...]: a CLONE_PARENT child says "born", waits for input, writes, and execs. */
static int by_sibling(char **args) {
        int alive[2];
        char byte;

        MUST(pipe(alive));
        if (MUST(syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0)) > 0) {
                close(alive[1]);
                return (int) MUST(read(alive[0], &byte, 1));
        }

        MUST(write(STDOUT_FILENO, "born\n", 5));
        MUST(read(STDIN_FILENO, &byte, 1));
        put(args[0], "by a sibling\n", 0644);
        if (args[1])
                MUST(execvp(args[1], args + 1));
        _exit(0);
}

/* as-pid PID PATH: a child with that pid writes. It needs root. */
static int as_pid(char **args) {
        pid_t pid = number(args[0]);
        struct clone_args how = {.exit_signal = SIGCHLD, .set_tid = (unsigned long) &pid, .set_tid_size = 1};

        if (MUST(syscall(SYS_clone3, &how, sizeof how)) > 0)
                return wait_for(pid);

        put(args[1], "by the pid's second owner\n", 0644);
        _exit(0);
}

/* files PREFIX COUNT */
static int files(char **args) {
        char path[PATH_MAX];

        for (int i = 0; i < number(args[1]); i++) {
                snprintf(path, sizeof path, "%s%d", args[0], i);
                put(path, path, 0644);
        }
        return 0;
}

/* writers PREFIX COUNT: a process for each file. Two of these take turns, by a byte on stdin and stdout. */
static int writers(char **args) {
        char path[PATH_MAX], turn;

        signal(SIGPIPE, SIG_IGN);
        for (int i = 0; i < number(args[1]) && MUST(read(STDIN_FILENO, &turn, 1)) == 1; i++) {
                pid_t pid = MUST(fork());

                if (pid == 0) {
                        snprintf(path, sizeof path, "%s%d", args[0], i);
                        put(path, path, 0644);
                        _exit(0);
                }
                if ((write(STDOUT_FILENO, &turn, 1) < 0 && errno != EPIPE) || wait_for(pid) != 0)
                        return EXIT_FAILURE;
        }
        return 0;
}

static void *nothing(void *userdata) {
        return userdata;
}

/* churn COUNT: that many threads start and end. */
static int churn(char **args) {
        for (int i = 0; i < number(args[0]); i++) {
                pthread_t thread;

                MUST(-pthread_create(&thread, NULL, nothing, NULL));
                pthread_join(thread, NULL);
        }
        return 0;
}

/* announce COUNT: that many process events, by changing its user as root can. It waits for no other task, so a busy
 * machine does not add a time slice to each. */
static int announce(char **args) {
        for (int i = 0; i < number(args[0]); i++)
                setfsuid(i % 2);
        return 0;
}

int main(int argc, char **argv) {
        static const struct {
                const char *name;
                int n_args;
                int (*run)(char **args);
        } verbs[] = {
                {"announce", 1, announce},    {"as-pid", 2, as_pid},    {"churn", 1, churn},
                {"exchange", 2, exchange},    {"files", 2, files},      {"mmap", 2, by_mmap},
                {"sibling", 1, by_sibling},   {"thread", 1, by_thread}, {"tmpfile", 2, by_tmpfile},
                {"truncate", 2, by_truncate}, {"writers", 2, writers},
        };

        for (size_t i = 0; i < sizeof verbs / sizeof verbs[0]; i++)
                if (argc >= 2 + verbs[i].n_args && strcmp(argv[1], verbs[i].name) == 0)
                        return verbs[i].run(argv + 2);
        errx(2, "unknown verb, or too few arguments");
}
