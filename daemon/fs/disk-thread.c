#include "fs/disk-thread.h"

#include <fcntl.h>
#include <pthread.h>

#include "base/cleanup.h"

#define JOB_CHECKPOINT (-1)

struct DiskThread {
        pthread_t thread;
        int pipe[2];
        char ledger_path[];
};

static void *disk_thread_run(void *userdata) {
        DiskThread *disk = userdata;
        int job;

        while (TEMP_FAILURE_RETRY(read(disk->pipe[0], &job, sizeof job)) == sizeof job)
                if (job == JOB_CHECKPOINT)
                        ledger_checkpoint(disk->ledger_path);
                else
                        close(job);
        return NULL;
}

int disk_thread_new(const char *ledger_path, DiskThread **ret) {
        size_t size = strlen(ledger_path) + 1;
        _cleanup_free_ DiskThread *disk = malloc(sizeof *disk + size);
        int r;

        if (!disk)
                return -ENOMEM;
        if (pipe2(disk->pipe, O_CLOEXEC) < 0)
                return negative_errno();

        memcpy(disk->ledger_path, ledger_path, size);
        (void) fcntl(disk->pipe[1], F_SETFL, O_NONBLOCK);
        r = pthread_create(&disk->thread, NULL, disk_thread_run, disk);
        if (r != 0) {
                close(disk->pipe[0]);
                close(disk->pipe[1]);
                return -r;
        }

        pthread_setname_np(disk->thread, "disk");
        *ret = TAKE_PTR(disk);
        return 0;
}

void disk_thread_free(DiskThread *disk) {
        if (!disk)
                return;

        close(disk->pipe[1]);
        pthread_join(disk->thread, NULL);
        close(disk->pipe[0]);
        free(disk);
}

static bool disk_thread_send(DiskThread *disk, int job) {
        return write(disk->pipe[1], &job, sizeof job) == sizeof job;
}

void disk_thread_close(DiskThread *disk, int fd) {
        if (fd >= 0 && !disk_thread_send(disk, fd))
                close(fd);
}

void disk_thread_checkpoint(DiskThread *disk) {
        disk_thread_send(disk, JOB_CHECKPOINT);
}
