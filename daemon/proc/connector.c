#include "proc/connector.h"

#include <endian.h>
#include <linux/cn_proc.h>
#include <linux/connector.h>
#include <linux/filter.h>
#include <linux/netlink.h>
#include <sys/socket.h>

#include "base/cleanup.h"
#include "base/map.h"

#define BATCH 64
/* Room for some 80,000 events. The kernel takes only what is in use. */
#define QUEUE_BYTES (32 << 20)
#define PAYLOAD_OFFSET (NLMSG_HDRLEN + sizeof(struct cn_msg))
#define MESSAGE_MAX 256

/* Newer headers moved these names out of struct proc_event, which changes their type. */
enum {
        EVENT_ACK = 0,
        EVENT_FORK = 1,
        EVENT_EXEC = 2,
        EVENT_UID = 4,
};
#define EVENT_EXIT 0x80000000u

struct Connector {
        int fd;
        bool subscribed;
        size_t next, count;
        struct mmsghdr headers[BATCH];
        struct iovec vectors[BATCH];
        struct sockaddr_nl senders[BATCH];
        char messages[BATCH][MESSAGE_MAX];
};

DEFINE_CLEANUP(Connector *, connector_free)

static int send_operation(const Connector *connector, uint32_t operation, uint32_t cookie) {
        char message[PAYLOAD_OFFSET + sizeof operation];
        const struct nlmsghdr header = {.nlmsg_len = sizeof message, .nlmsg_type = NLMSG_DONE};
        const struct cn_msg envelope = {.id = {CN_IDX_PROC, CN_VAL_PROC}, .ack = cookie, .len = sizeof operation};

        memcpy(message, &header, sizeof header);
        memcpy(message + NLMSG_HDRLEN, &envelope, sizeof envelope);
        memcpy(message + PAYLOAD_OFFSET, &operation, sizeof operation);
        return send(connector->fd, message, sizeof message, 0) < 0 ? negative_errno() : 0;
}

static int receive_batch(Connector *connector) {
        int n;

        for (size_t i = 0; i < BATCH; i++) {
                connector->vectors[i] = (struct iovec){connector->messages[i], MESSAGE_MAX};
                connector->headers[i].msg_hdr = (struct msghdr){
                        .msg_name = &connector->senders[i],
                        .msg_namelen = sizeof connector->senders[i],
                        .msg_iov = &connector->vectors[i],
                        .msg_iovlen = 1,
                };
        }

        n = recvmmsg(connector->fd, connector->headers, BATCH, MSG_DONTWAIT, NULL);
        if (n < 0)
                return errno == EAGAIN ? 0 : negative_errno();

        connector->next = 0;
        connector->count = (size_t) n;
        return n;
}

static int next_message(Connector *connector, uint32_t *ret_ack, struct proc_event *ret) {
        for (;;) {
                int r = connector_has_buffered(connector) ? 1 : receive_batch(connector);
                struct cn_msg envelope;
                size_t i;

                if (r <= 0)
                        return r;

                /* Only the kernel has port 0. */
                i = connector->next++;
                if (connector->senders[i].nl_pid != 0 || connector->headers[i].msg_len < PAYLOAD_OFFSET + sizeof *ret)
                        continue;

                memcpy(&envelope, connector->messages[i] + NLMSG_HDRLEN, sizeof envelope);
                if (envelope.id.idx != CN_IDX_PROC || envelope.id.val != CN_VAL_PROC)
                        continue;

                memcpy(ret, connector->messages[i] + PAYLOAD_OFFSET, sizeof *ret);
                *ret_ack = envelope.ack;
                return 1;
        }
}

/* Anyone can make the other kinds as fast as they like, by renaming a process. A filter reads words as big-endian. */
static int drop_unwanted_events(int fd) {
        struct sock_filter steps[] = {
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, PAYLOAD_OFFSET + offsetof(struct proc_event, what)),
                BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, ~htobe32(EVENT_FORK | EVENT_EXEC | EVENT_UID | EVENT_EXIT), 0, 1),
                BPF_STMT(BPF_RET | BPF_K, 0),
                BPF_STMT(BPF_RET | BPF_K, MESSAGE_MAX),
        };
        const struct sock_fprog filter = {ELEMENTSOF(steps), steps};

        return setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter);
}

/* The kernel has queued its answer by the time that send() returns. It gives none to a caller in another pid or user
 * namespace, who would still overhear events meant for others, with pids that mean nothing there. */
static int subscribe(Connector *connector) {
        uint32_t cookie = (uint32_t) map_seed(), ack;
        struct proc_event event;

        int r = send_operation(connector, PROC_CN_MCAST_LISTEN, cookie);

        if (r < 0)
                return r == -ECONNREFUSED ? -EOPNOTSUPP : r;

        for (size_t i = 0; i < QUEUE_BYTES / MESSAGE_MAX && next_message(connector, &ack, &event) > 0; i++)
                if ((uint32_t) event.what == EVENT_ACK && ack == cookie + 1) {
                        connector->subscribed = event.event_data.ack.err == 0;
                        return -(int) event.event_data.ack.err;
                }
        return -EOPNOTSUPP;
}

int connector_new(Connector **ret) {
        _cleanup_(connector_freep) Connector *connector = calloc(1, sizeof *connector);
        const struct sockaddr_nl address = {.nl_family = AF_NETLINK, .nl_groups = CN_IDX_PROC};
        int r;

        if (!connector)
                return -ENOMEM;

        connector->fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_CONNECTOR);
        if (connector->fd < 0 || drop_unwanted_events(connector->fd) < 0 ||
            setsockopt(connector->fd, SOL_SOCKET, SO_RCVBUFFORCE, &(int){QUEUE_BYTES}, sizeof(int)) < 0 ||
            bind(connector->fd, (const struct sockaddr *) &address, sizeof address) < 0)
                return negative_errno();

        r = subscribe(connector);
        if (r < 0)
                return r;

        *ret = TAKE_PTR(connector);
        return 0;
}

int connector_adopt(int fd, Connector **ret) {
        *ret = calloc(1, sizeof **ret);
        if (!*ret) {
                close(fd);
                return -ENOMEM;
        }

        (*ret)->fd = fd;
        (*ret)->subscribed = true;
        return 0;
}

int connector_release(Connector *connector) {
        int fd = connector->fd;

        free(connector);
        return fd;
}

void connector_free(Connector *connector) {
        if (!connector)
                return;

        /* Older kernels count subscribers, and go on making events until each has said that it is leaving. Saying
         * so takes CAP_NET_ADMIN, and otherwise they drop each event for want of a listener. */
        if (connector->subscribed)
                (void) send_operation(connector, PROC_CN_MCAST_IGNORE, 0);
        closep(&connector->fd);
        free(connector);
}

int connector_fd(const Connector *connector) {
        return connector->fd;
}

bool connector_has_buffered(const Connector *connector) {
        return connector->next < connector->count;
}

static bool translate(const struct proc_event *event, ProcEvent *ret) {
        const __typeof__(event->event_data) *data = &event->event_data;

        switch ((uint32_t) event->what) {
        case EVENT_FORK:
                *ret = (ProcEvent){PROC_FORKED, .pid = data->fork.child_tgid, .tid = data->fork.child_pid,
                                   .parent = data->fork.parent_tgid};
                break;
        case EVENT_EXEC:
                *ret = (ProcEvent){PROC_EXECED, .pid = data->exec.process_tgid, .tid = data->exec.process_pid};
                break;
        case EVENT_UID:
                *ret = (ProcEvent){PROC_CHANGED_USER, .pid = data->id.process_tgid, .tid = data->id.process_pid,
                                   .uid = data->id.r.ruid};
                break;
        case EVENT_EXIT:
                *ret = (ProcEvent){PROC_EXITED, .pid = data->exit.process_tgid, .tid = data->exit.process_pid};
                break;
        default:
                return false;
        }

        ret->time = (usec_t) (event->timestamp_ns / 1000);
        return true;
}

int connector_next(Connector *connector, ProcEvent *ret) {
        struct proc_event event;
        uint32_t ack;
        int r;

        do
                r = next_message(connector, &ack, &event);
        while (r > 0 && !translate(&event, ret));
        return r;
}
