#include "park/job.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "base/io.h"
#include "protocol/varlink.h"

#define READ_SIZE ((size_t) 256 << 10)

typedef union Control {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
} Control;

static int on_io(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        return 0;
}

static int job_listen(Job *job, sd_event *event) {
        int r = sd_event_add_io(event, &job->source, job->socket, EPOLLIN, on_io, NULL);

        if (r < 0) {
                closep(&job->socket);
                closep(&job->lifeline);
        }
        return r < 0 ? r : 0;
}

int job_spawn(Job *job, sd_event *event, Spawner *spawner, SpawnedMain function) {
        return spawner_spawn(spawner, function, &job->socket, &job->lifeline) ?: job_listen(job, event);
}

int job_connect(Job *job, sd_event *event, const char *path) {
        _cleanup_close_ int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        struct sockaddr_un address = {AF_UNIX};

        if (strlen(path) >= sizeof address.sun_path)
                return -ENAMETOOLONG;
        memcpy(address.sun_path, path, strlen(path));
        if (fd < 0 || connect(fd, (struct sockaddr *) &address, sizeof address) < 0)
                return errno == EAGAIN ? -ECONNREFUSED : negative_errno();

        job->socket = take_fd(&fd);
        job->lifeline = -1;
        return job_listen(job, event);
}

/* Sends what the socket takes. If the process is gone, reading will tell. */
static void job_flush(Job *job, int fd) {
        Control control = {
                .header = {.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
        struct msghdr message = {
                .msg_iov = &(struct iovec){job->output.data + job->sent, job->output.size - job->sent},
                .msg_iovlen = 1,
                .msg_control = fd < 0 ? NULL : &control,
                .msg_controllen = fd < 0 ? 0 : sizeof control,
        };
        ssize_t n;

        memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
        n = sendmsg(job->socket, &message, MSG_NOSIGNAL);
        job->sent += n > 0 ? (size_t) n : 0;
        if (job->sent == job->output.size || (n < 0 && errno != EAGAIN))
                buffer_done(&job->output);
        sd_event_source_set_io_events(job->source, job->output.size > 0 ? EPOLLIN | EPOLLOUT : EPOLLIN);
}

int job_send(Job *job, const json_t *request, int fd) {
        int r = request ? varlink_put(&job->output, request) : -ENOMEM;

        if (r >= 0)
                job_flush(job, fd);
        return r;
}

/* Returns how many bytes it read. */
static int read_more(int socket, Buffer *input, int *ret_fd) {
        Control control = {0};
        struct iovec room = {.iov_len = READ_SIZE};
        struct msghdr message = {.msg_iov = &room,
                                 .msg_iovlen = 1,
                                 .msg_control = &control,
                                 .msg_controllen = ret_fd ? sizeof control : 0};
        ssize_t n;

        if (input->size > JOB_MESSAGE_MAX || buffer_reserve(input, READ_SIZE) < 0)
                return -EMSGSIZE;
        room.iov_base = input->data + input->size;
        n = recvmsg(socket, &message, 0);
        if (n <= 0)
                return n < 0 && errno == EAGAIN ? 0 : -EPIPE;

        if (ret_fd && control.header.cmsg_len == CMSG_LEN(sizeof *ret_fd))
                memcpy(ret_fd, CMSG_DATA(&control.header), sizeof *ret_fd);
        input->size += (size_t) n;
        input->data[input->size] = 0;
        return (int) n;
}

int job_receive(Job *job, json_t **ret) {
        int r;

        if (job->output.size > 0)
                job_flush(job, -1);
        r = varlink_take(&job->input, JOB_MESSAGE_MAX, ret);
        if (r != 0)
                return r;

        r = read_more(job->socket, &job->input, NULL);
        return r <= 0 ? r : varlink_take(&job->input, JOB_MESSAGE_MAX, ret);
}

void job_kill(Job *job) {
        closep(&job->lifeline);
        (void) shutdown(job->socket, SHUT_WR);
}

void job_done(Job *job) {
        if (job->source) {
                sd_event_source_disable_unref(job->source);
                closep(&job->lifeline);
                closep(&job->socket);
        }
        buffer_done(&job->output);
        buffer_done(&job->input);
        *job = (Job){0};
}

int job_read_request(int socket, json_t **ret, int *ret_fd) {
        _cleanup_(buffer_done) Buffer input = {0};
        int r;

        do
                r = read_more(socket, &input, ret_fd);
        while (r > 0 && input.data[input.size - 1] != 0);
        return r <= 0 ? -EPIPE : varlink_take(&input, JOB_MESSAGE_MAX, ret);
}

int job_write_answer(int socket, json_t *answer) {
        _cleanup_(buffer_done) Buffer output = {0};
        _cleanup_json_ json_t *message = answer;

        return !message ? -ENOMEM : varlink_put(&output, message) ?: io_write(socket, output.data, output.size);
}
