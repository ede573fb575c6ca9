#include "parser/spawner.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "parser/confine.h"

/* A request is a function's address, which a fork shares, with two descriptors: the socket and the lifeline. */
#define REQUEST_FDS 2
#define REQUESTS_FD 3

struct Spawner {
        pid_t pid;
        int fd;
};

typedef union Control {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(REQUEST_FDS * sizeof(int))];
} Control;

static bool receive_request(SpawnedMain *ret_function, int fds[static REQUEST_FDS]) {
        Control control = {0};
        struct msghdr message = {
                .msg_iov = &(struct iovec){ret_function, sizeof *ret_function},
                .msg_iovlen = 1,
                .msg_control = &control,
                .msg_controllen = sizeof control,
        };

        if (TEMP_FAILURE_RETRY(recvmsg(REQUESTS_FD, &message, 0)) <= 0 ||
            control.header.cmsg_len != CMSG_LEN(REQUEST_FDS * sizeof(int)))
                return false;

        memcpy(fds, CMSG_DATA(&control.header), REQUEST_FDS * sizeof(int));
        return true;
}

static _Noreturn void serve(int fd) {
        int fds[REQUEST_FDS];
        SpawnedMain function;
        sigset_t blocked;

        /* Signals from a terminal or a service manager are the daemon's to act on; we end when it does. */
        sigemptyset(&blocked);
        sigaddset(&blocked, SIGHUP);
        sigaddset(&blocked, SIGINT);
        sigaddset(&blocked, SIGTERM);
        sigaddset(&blocked, SIGPIPE);
        sigprocmask(SIG_SETMASK, &blocked, NULL);
        signal(SIGCHLD, SIG_IGN);
        prctl(PR_SET_NAME, "handoff-spawner");
        /* A worker needs these to become nobody, and a helper to become a file's owner. It fails only where we never
         * had them. */
        (void) confine_capabilities("cap_setuid,cap_setgid=ep");
        if (dup2(fd, REQUESTS_FD) < 0 || close_range(REQUESTS_FD + 1, ~0U, 0) < 0)
                _exit(EXIT_FAILURE);

        /* If the fork fails, the daemon sees the worker's socket close. */
        while (receive_request(&function, fds)) {
                if (fork() == 0)
                        function(fds[0], fds[1]);
                close(fds[0]);
                close(fds[1]);
        }
        _exit(EXIT_SUCCESS);
}

int spawner_new(Spawner **ret) {
        _cleanup_free_ Spawner *spawner = calloc(1, sizeof *spawner);
        _cleanup_close_ int ours = -1, theirs = -1;
        int pair[2];

        if (!spawner)
                return -ENOMEM;
        if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
                return negative_errno();
        ours = pair[0];
        theirs = pair[1];

        spawner->pid = fork();
        if (spawner->pid < 0)
                return negative_errno();
        if (spawner->pid == 0) {
                close(ours);
                serve(theirs);
        }

        spawner->fd = take_fd(&ours);
        *ret = TAKE_PTR(spawner);
        return 0;
}

void spawner_free(Spawner *spawner) {
        if (!spawner)
                return;

        close(spawner->fd);
        kill(spawner->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(spawner->pid, NULL, 0));
        free(spawner);
}

static int send_request(Spawner *spawner, SpawnedMain function, const int fds[static REQUEST_FDS]) {
        Control control = {0};
        struct msghdr message = {
                .msg_iov = &(struct iovec){&function, sizeof function},
                .msg_iovlen = 1,
                .msg_control = &control,
                .msg_controllen = sizeof control,
        };

        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        control.header.cmsg_len = CMSG_LEN(REQUEST_FDS * sizeof(int));
        memcpy(CMSG_DATA(&control.header), fds, REQUEST_FDS * sizeof(int));
        if (sendmsg(spawner->fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
                return 0;
        return errno == EPIPE || errno == ECONNRESET ? -ECHILD : negative_errno();
}

int spawner_spawn(Spawner *spawner, SpawnedMain function, int *ret_socket, int *ret_lifeline) {
        _cleanup_close_ int our_socket = -1, their_socket = -1, our_lifeline = -1, their_lifeline = -1;
        int pair[2], r;

        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
                return negative_errno();
        our_socket = pair[0];
        their_socket = pair[1];
        if (fcntl(our_socket, F_SETFL, O_NONBLOCK) < 0 || pipe2(pair, O_CLOEXEC) < 0)
                return negative_errno();
        their_lifeline = pair[0];
        our_lifeline = pair[1];

        r = send_request(spawner, function, (const int[]){their_socket, their_lifeline});
        if (r < 0)
                return r;

        *ret_socket = take_fd(&our_socket);
        *ret_lifeline = take_fd(&our_lifeline);
        return 0;
}
