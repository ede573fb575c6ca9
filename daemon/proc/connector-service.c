#include "proc/connector-service.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>

#include "base/cleanup.h"
#include "base/log.h"
#include "base/timing.h"

typedef union Control {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
} Control;

/* The whole answer is one byte, which carries the socket. */
#define ANSWER(control)                                                                                                \
        (&(struct msghdr){.msg_iov = &(struct iovec){&(char){0}, 1},                                                   \
                          .msg_iovlen = 1,                                                                             \
                          .msg_control = (control),                                                                    \
                          .msg_controllen = sizeof(Control)})

int connector_service_ask(const char *path, Connector **ret) {
        _cleanup_close_ int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        const struct timeval patience = {.tv_sec = CONNECTOR_SERVICE_TIMEOUT / USEC_PER_SEC};
        struct sockaddr_un address = {AF_UNIX};
        Control control = {0};
        int passed;

        if (strlen(path) >= sizeof address.sun_path)
                return -ENAMETOOLONG;
        memcpy(address.sun_path, path, strlen(path));
        if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) < 0 ||
            connect(fd, (struct sockaddr *) &address, sizeof address) < 0 ||
            TEMP_FAILURE_RETRY(recvmsg(fd, ANSWER(&control), MSG_CMSG_CLOEXEC)) < 0)
                return errno == EAGAIN ? -ETIMEDOUT : negative_errno();
        if (control.header.cmsg_len != CMSG_LEN(sizeof passed))
                return -EOPNOTSUPP;

        memcpy(&passed, CMSG_DATA(&control.header), sizeof passed);
        return connector_adopt(passed, ret);
}

int connector_service_answer(void) {
        Control control = {
                .header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
        _cleanup_close_ int fd = -1;
        Connector *connector;
        int r;

        if (sd_listen_fds(true) != 1) {
                log_line("--connector is for handoff-connector@.service, which passes it a connection");
                return -EBADF;
        }

        r = connector_new(&connector);
        if (r < 0)
                return log_errno(r, "cannot subscribe to process events");

        /* The events that were read meanwhile are older than the daemon's scan of /proc. */
        fd = connector_release(connector);
        memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
        if (sendmsg(SD_LISTEN_FDS_START, ANSWER(&control), MSG_NOSIGNAL) < 0)
                return log_errno(negative_errno(), "cannot pass process events to the daemon");
        return 0;
}
