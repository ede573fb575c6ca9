#include "janitor.h"

#include <fcntl.h>
#include <pthread.h>

#include "ledger/ledger.h"

#define CHORE_CHECKPOINT (-1)

struct Janitor {
        pthread_t thread;
        int pipe[2];
        char ledger_path[];
};

static void *janitor_run(void *userdata) {
        Janitor *janitor = userdata;
        int chore;

        while (TEMP_FAILURE_RETRY(read(janitor->pipe[0], &chore, sizeof chore)) == sizeof chore)
                if (chore == CHORE_CHECKPOINT)
                        ledger_checkpoint(janitor->ledger_path);
                else
                        close(chore);
        return NULL;
}

int janitor_new(const char *ledger_path, Janitor **ret) {
        size_t size = strlen(ledger_path) + 1;
        _cleanup_free_ Janitor *janitor = malloc(sizeof *janitor + size);
        int r;

        if (!janitor)
                return -ENOMEM;
        if (pipe2(janitor->pipe, O_CLOEXEC) < 0)
                return negative_errno();

        memcpy(janitor->ledger_path, ledger_path, size);
        (void) fcntl(janitor->pipe[1], F_SETFL, O_NONBLOCK);
        r = pthread_create(&janitor->thread, NULL, janitor_run, janitor);
        if (r != 0) {
                close(janitor->pipe[0]);
                close(janitor->pipe[1]);
                return -r;
        }

        pthread_setname_np(janitor->thread, "janitor");
        *ret = TAKE_PTR(janitor);
        return 0;
}

void janitor_free(Janitor *janitor) {
        if (!janitor)
                return;

        close(janitor->pipe[1]);
        pthread_join(janitor->thread, NULL);
        close(janitor->pipe[0]);
        free(janitor);
}

static bool janitor_send(Janitor *janitor, int chore) {
        return write(janitor->pipe[1], &chore, sizeof chore) == sizeof chore;
}

void janitor_close(Janitor *janitor, int fd) {
        if (fd >= 0 && !janitor_send(janitor, fd))
                close(fd);
}

void janitor_checkpoint(Janitor *janitor) {
        janitor_send(janitor, CHORE_CHECKPOINT);
}
