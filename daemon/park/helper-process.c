#include "park/helper-process.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "base/digest.h"
#include "base/io.h"
#include "base/log.h"
#include "park/checkpoint-process.h"
#include "park/job.h"
#include "parser/confine.h"

static uint64_t number(const json_t *request, const char *name) {
        return (uint64_t) json_integer_value(json_object_get(request, name));
}

/* Gives an O_PATH descriptor, so that no other file is so much as opened. */
static int find_file(const json_t *request, struct stat *ret) {
        _cleanup_free_ char *path = NULL;
        _cleanup_close_ int fd = json_to_text(json_object_get(request, "path"), &path)
                                         ?: io_open(AT_FDCWD, path, O_PATH, RESOLVE_NO_SYMLINKS);

        if (fd < 0)
                return fd;
        if (fstat(fd, ret) < 0 || !S_ISREG(ret->st_mode) || ret->st_nlink != 1 ||
            ret->st_dev != number(request, "device") || ret->st_ino != number(request, "inode"))
                return -ESTALE;
        return take_fd(&fd);
}

/* Some watchers wait for a close after writing, and some for a new time. A program that is open for writing cannot be
 * started, so it gets only the second. */
static int touch(int place, const struct stat *st) {
        char link[IO_LINK_MAX];

        if (utimensat(AT_FDCWD, io_link(place, link),
                      (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_nsec = UTIME_NOW}}, 0) < 0)
                return negative_errno();
        if (!(st->st_mode & 0111))
                closep(&(int){io_reopen(place, O_WRONLY)});
        return 0;
}

/* Whenever we are killed between two of these calls, the file is the old one or the new one, at worst with newlines
 * after it. */
static int overwrite(int fd, const Buffer *old, Buffer *new) {
        size_t size = new->size;

        if (size > old->size && fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t) size) < 0 && errno != EOPNOTSUPP)
                return negative_errno();

        if (size > old->size || memcmp(buffer_string(old), buffer_string(new), size) != 0) {
                int r = 0;

                while (r >= 0 && new->size < old->size)
                        r = buffer_putc(new, '\n');
                if (r >= 0)
                        r = lseek(fd, 0, SEEK_SET) < 0 ? negative_errno() : io_write(fd, new->data, new->size);
                if (r < 0 || fdatasync(fd) < 0)
                        return r < 0 ? r : negative_errno();
        }
        return size < old->size && ftruncate(fd, (off_t) size) < 0 ? negative_errno() : 0;
}

static int rewrite(int place, const json_t *request) {
        _cleanup_(buffer_done) Buffer old = {0}, new = {0};
        _cleanup_close_ int fd = io_reopen(place, O_RDWR);
        Digest found, judged;
        int r = fd < 0 ? fd : io_read(fd, JOB_FILE_SIZE_MAX, &old);

        if (r >= 0)
                r = json_to_base64(json_object_get(request, "data"), &new);
        if (r >= 0)
                r = digest_parse(json_string_value(json_object_get(request, "sha256")) ?: "", &judged);
        if (r < 0)
                return r;

        found = digest_of(buffer_string(&old), old.size);
        return digest_equal(&found, &judged) ? overwrite(fd, &old, &new) : -ESTALE;
}

static int carry_out(int socket, const json_t *request) {
        struct stat st = {0};
        _cleanup_close_ int place = confine_to_user(socket, (uid_t) number(request, "uid")) ?: find_file(request, &st);

        if (place < 0)
                return place;
        return json_is_string(json_object_get(request, "data")) ? rewrite(place, request) : touch(place, &st);
}

void helper_process_main(int socket, int lifeline) {
        json_t *request = NULL;
        int r;

        prctl(PR_SET_NAME, "handoff-helper");
        r = job_write_answer(socket, json_pack("{s:i}", "pid", getpid())) ?: job_read_request(socket, &request, NULL);
        if (r >= 0)
                r = job_write_answer(socket, json_object_get(request, "project")
                                                     ? checkpoint_process_save(socket, request)
                                                     : json_pack("{s:i}", "error", -carry_out(socket, request)));
        _exit(r < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

int helper_process_start(Job *job, sd_event *event, Spawner *spawner, const char *service) {
        return service ? job_connect(job, event, service) : job_spawn(job, event, spawner, helper_process_main);
}

int helper_process_serve(void) {
        if (sd_listen_fds(true) != 1) {
                log_line("--helper is for handoff-helper.service, which passes it a socket");
                return -EBADF;
        }

        signal(SIGCHLD, SIG_IGN);
        signal(SIGPIPE, SIG_IGN);
        for (;;) {
                _cleanup_close_ int fd = accept4(SD_LISTEN_FDS_START, NULL, NULL, SOCK_CLOEXEC);

                if (fd < 0 && errno != EINTR && errno != ECONNABORTED)
                        return log_errno(negative_errno(), "cannot accept a connection");
                /* If the fork fails, the daemon sees its connection close. */
                if (fd >= 0 && fork() == 0) {
                        close(SD_LISTEN_FDS_START);
                        helper_process_main(fd, -1);
                }
        }
}
