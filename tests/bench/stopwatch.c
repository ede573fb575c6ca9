/* Does one thing COUNT times, and prints how many nanoseconds each took. */
#include <stdint.h>
#include <time.h>

#include "../scenario/helper.h"

/* Long enough for a listener to go back to sleep, which is how a real open finds it. */
#define OPEN_PAUSE_USEC 200

static int64_t now(void) {
        struct timespec time;

        clock_gettime(CLOCK_MONOTONIC, &time);
        return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static int64_t time_open(char **argv) {
        int64_t start = now();
        int fd = MUST(open(argv[0], O_RDONLY | O_CLOEXEC));
        int64_t elapsed = now() - start;

        close(fd);
        usleep(OPEN_PAUSE_USEC);
        return elapsed;
}

static int64_t time_command(char **argv) {
        int64_t start = now();
        pid_t pid = MUST(fork());

        if (pid == 0) {
                MUST(dup2(STDERR_FILENO, STDOUT_FILENO));
                execvp(argv[0], argv);
                err(EXIT_FAILURE, "%s", argv[0]);
        }
        if (wait_for(pid) != 0)
                errx(EXIT_FAILURE, "%s failed", argv[0]);
        return now() - start;
}

int main(int argc, char **argv) {
        bool opens = argc == 4 && strcmp(argv[2], "open") == 0;

        if (!opens && (argc < 4 || strcmp(argv[2], "run") != 0))
                errx(2, "usage: stopwatch COUNT open FILE | COUNT run COMMAND...");

        for (int left = number(argv[1]); left > 0; left--)
                printf("%lld\n", (long long) (opens ? time_open : time_command)(argv + 3));
        return 0;
}
