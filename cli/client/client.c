#include "client/client.h"

#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/log.h"
#include "protocol/varlink.h"

#define REPLY_MAX ((size_t) 256 << 20)
#define READ_SIZE ((size_t) 256 << 10)

_printf_(3, 4) static int fail(Client *client, int error, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        vsnprintf(client->error, sizeof client->error, format, ap);
        va_end(ap);

        if (!client->quiet)
                log_line("%s", client->error);
        return error;
}

static int fail_transport(Client *client, int error) {
        if (error == -ETIMEDOUT || error == -EAGAIN)
                return fail(client, -ETIMEDOUT, "the daemon does not answer; see 'systemctl status handoff'");
        if (error == -ECONNRESET || error == -EPIPE)
                return fail(client, -ECONNRESET, "the daemon closed the connection");
        return fail(client, error, "cannot talk to the daemon: %s", strerror(-error));
}

static int fail_remote(Client *client, const char *name, const json_t *parameters) {
        static const struct {
                const char *name;
                int error;
        } errors[] = {
                {VARLINK_INTERFACE ".Refused", -EPERM},
                {VARLINK_INTERFACE ".NotFound", -ENOENT},
                {VARLINK_INTERFACE ".Changed", -ESTALE},
        };
        _cleanup_free_ char *message = NULL;
        int error = -EIO;

        for (size_t i = 0; i < ELEMENTSOF(errors); i++)
                if (streq(name, errors[i].name))
                        error = errors[i].error;

        if (json_to_text(json_object_get(parameters, "message"), &message) < 0)
                return fail(client, error, "the daemon answered %s; is it older than this command?", name);
        return fail(client, error, "%s", message);
}

int client_connect(Client *client, const char *path) {
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        struct timeval limit = {0};

        if (!*path || strlen(path) >= sizeof address.sun_path)
                return fail(client, -EINVAL, "a socket's path must have 1 to %zu bytes", sizeof address.sun_path - 1);
        memcpy(address.sun_path, path, strlen(path));

        /* This bounds both the wait for a place in the backlog and each send. */
        if (client->timeout > 0)
                limit = (struct timeval){client->timeout / USEC_PER_SEC, client->timeout % USEC_PER_SEC};

        client->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (client->fd < 0 || setsockopt(client->fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) < 0)
                return fail_transport(client, negative_errno());
        if (connect(client->fd, (struct sockaddr *) &address, sizeof address) == 0)
                return 0;

        if (errno == EAGAIN)
                return fail_transport(client, -ETIMEDOUT);
        if (errno != ENOENT && errno != ECONNREFUSED)
                return fail(client, negative_errno(), "cannot connect to the daemon at %s: %m", path);
        return fail(client, -ECONNREFUSED, "the daemon is not running at %s%s", path,
                    streq(path, VARLINK_SOCKET_DEFAULT) ? "; to start it: sudo systemctl start handoff" : "");
}

void client_done(Client *client) {
        closep(&client->fd);
        buffer_done(&client->input);
}

int client_check_daemon(Client *client) {
        struct ucred peer;

        if (getsockopt(client->fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0)
                return fail_transport(client, negative_errno());
        if (peer.uid != 0 && peer.uid != geteuid())
                return fail(client, -EPERM, "this daemon belongs to uid %u, so only that user can change files by it",
                            peer.uid);
        return 0;
}

int client_send(Client *client, const char *method, json_t *parameters, bool more) {
        _cleanup_json_ json_t *call =
                json_pack("{ss+so}", "method", VARLINK_INTERFACE ".", method, "parameters", parameters);
        _cleanup_(buffer_done) Buffer bytes = {0};

        if (!call || (more && json_object_set_new(call, "more", json_true()) < 0) || varlink_put(&bytes, call) < 0)
                return fail_transport(client, -ENOMEM);
        if (bytes.size > VARLINK_CALL_MAX)
                return fail(client, -EMSGSIZE, "the request is larger than the daemon's limit of 1 MiB");

        for (size_t done = 0; done < bytes.size;) {
                ssize_t n = TEMP_FAILURE_RETRY(send(client->fd, bytes.data + done, bytes.size - done, MSG_NOSIGNAL));

                if (n < 0)
                        return fail_transport(client, negative_errno());
                done += (size_t) n;
        }
        return 0;
}

static int read_some(Client *client) {
        int timeout = client->timeout < 0 ? -1 : (int) (client->timeout / USEC_PER_MSEC);
        struct pollfd watch = {.fd = client->fd, .events = POLLIN};
        Buffer *input = &client->input;
        ssize_t n;

        n = TEMP_FAILURE_RETRY(poll(&watch, 1, timeout));
        if (n <= 0)
                return n < 0 ? negative_errno() : -ETIMEDOUT;
        if (buffer_reserve(input, READ_SIZE) < 0)
                return -ENOMEM;

        n = recv(client->fd, input->data + input->size, READ_SIZE, 0);
        if (n <= 0)
                return n < 0 ? negative_errno() : -ECONNRESET;

        input->size += (size_t) n;
        input->data[input->size] = 0;
        return 0;
}

int client_receive(Client *client, json_t **ret) {
        _cleanup_json_ json_t *reply = NULL;
        json_t *parameters;
        int r;

        while ((r = varlink_take(&client->input, REPLY_MAX, &reply)) == 0 && (r = read_some(client)) == 0)
                continue;
        if (r == -ETIMEDOUT && client->timeout == 0)
                return -EAGAIN;
        if (r < 0)
                return fail_transport(client, r);

        parameters = reply_get(reply, "parameters");
        if (reply_text(reply, "error"))
                return fail_remote(client, reply_text(reply, "error"), parameters);

        if (ret)
                *ret = json_incref(parameters);
        return reply_flag(reply, "continues");
}

int client_call(Client *client, const char *method, json_t *parameters, json_t **ret) {
        int r = client_send(client, method, parameters, false);

        return r < 0 ? r : client_receive(client, ret);
}

int client_pages(Client *client, const char *method, json_t *parameters, const char *key, ClientPageHandler handler,
                 void *userdata) {
        int r = client_send(client, method, parameters, true);

        for (int more = 1; r >= 0 && more;) {
                _cleanup_json_ json_t *page = NULL;

                more = client_receive(client, &page);
                if (more < 0)
                        return more;
                if (!json_is_array(reply_get(page, key)))
                        return fail_transport(client, -EBADMSG);
                r = handler(reply_get(page, key), userdata);
        }
        return r;
}

static int extend(json_t *items, void *all) {
        return json_array_extend(all, items) < 0 ? log_errno(-ENOMEM, "cannot keep the daemon's reply") : 0;
}

int client_collect(Client *client, const char *method, json_t *parameters, const char *key, json_t **ret) {
        _cleanup_json_ json_t *all = json_array();
        int r = client_pages(client, method, parameters, key, extend, all);

        if (r < 0)
                return r;

        *ret = TAKE_PTR(all);
        return 0;
}
