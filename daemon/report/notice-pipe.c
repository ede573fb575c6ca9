#include "report/notice-pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/timing.h"
#include "proc/procfs.h"

#define PROC_PATH_MAX 64

static void pipe_writer_reap(PipeWriter *writer, int options) {
        if (writer->pid > 0 && waitpid(writer->pid, NULL, options) != 0)
                writer->pid = 0;
}

void pipe_writer_done(PipeWriter *writer) {
        pipe_writer_reap(writer, WNOHANG);
}

int pipe_writer_address(pid_t tid, ino_t *ret) {
        char path[PROC_PATH_MAX];
        struct statx st;

        snprintf(path, sizeof path, "/proc/%d/fd/%d", tid, STDERR_FILENO);
        if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &st) < 0)
                return negative_errno();
        if (!S_ISFIFO(st.stx_mode) && !S_ISSOCK(st.stx_mode))
                return -ESPIPE;

        *ret = st.stx_ino;
        return 0;
}

/* A pidfd for the process that a thread belongs to. */
static int open_process(pid_t tid) {
        pid_t pid;
        int r = procfs_status(tid, &pid, NULL);

        if (r < 0)
                return r;

        r = pidfd_open(pid, 0);
        return r < 0 ? negative_errno() : r;
}

/* Node gives its children socket pairs for pipes. Any other socket leads to a service, or to the kernel, which
 * would take the text as coming from root. */
static bool is_socket_pair(int fd) {
        struct sockaddr_un ours = {0}, theirs = {0};
        socklen_t our_size = sizeof ours, their_size = sizeof theirs;

        return getsockname(fd, (struct sockaddr *) &ours, &our_size) == 0 && ours.sun_family == AF_UNIX &&
               getpeername(fd, (struct sockaddr *) &theirs, &their_size) == 0 && our_size == sizeof(sa_family_t) &&
               their_size == sizeof(sa_family_t);
}

/* Runs in the child of a process with threads: system calls only. Its exit closes what it opens. */
static bool deliver(int process, const char *text, size_t size) {
        struct stat st;
        int fd;

        /* Above all the gate's descriptor: a copy of it would keep opens waiting after the daemon's death. */
        if (dup2(process, 0) < 0 || close_range(1, ~0U, 0) < 0)
                return false;

        fd = pidfd_getfd(0, STDERR_FILENO, 0);
        if (fd < 0 || dup2(fd, 1) < 0 || fstat(1, &st) < 0 || (fcntl(1, F_GETFL) & O_ACCMODE) == O_RDONLY)
                return false;

        if (S_ISSOCK(st.st_mode))
                return is_socket_pair(1) && send(1, text, size, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
        if (!S_ISFIFO(st.st_mode))
                return false;

        /* Opened anew, because O_NONBLOCK on the descriptor that we share would change it for the loader. */
        fd = open("/proc/self/fd/1", O_WRONLY | O_NONBLOCK);
        return fd >= 0 && write(fd, text, size) > 0;
}

/* The loader has to stay stopped until the text is in its pipe, or it could exit first. */
static int pipe_writer_wait(PipeWriter *writer) {
        _cleanup_close_ int child = pidfd_open(writer->pid, 0);
        struct pollfd ended = {.fd = child, .events = POLLIN};

        if (child < 0 || TEMP_FAILURE_RETRY(poll(&ended, 1, FOREIGN_CALL_TIMEOUT / USEC_PER_MSEC)) <= 0) {
                if (child >= 0)
                        pidfd_send_signal(child, SIGKILL, NULL, 0);
                return -ETIME;
        }

        pipe_writer_reap(writer, 0);
        return 0;
}

int pipe_writer_send(PipeWriter *writer, pid_t tid, const char *text) {
        _cleanup_close_ int process = -1;
        size_t size = strlen(text);
        pid_t pid;

        pipe_writer_reap(writer, WNOHANG);
        if (writer->pid > 0)
                return -EBUSY;

        process = open_process(tid);
        if (process < 0)
                return process;

        pid = fork();
        if (pid < 0)
                return negative_errno();
        if (pid == 0)
                _exit(deliver(process, text, size) ? EXIT_SUCCESS : EXIT_FAILURE);

        writer->pid = pid;
        return pipe_writer_wait(writer);
}
