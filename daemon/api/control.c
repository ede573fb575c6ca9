#include "api/control.h"

#include <sys/socket.h>

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/json.h"
#include "base/path.h"
#include "base/timing.h"
#include "ledger/slots.h"
#include "policy/action.h"
#include "proc/procfs.h"
#include "protocol/varlink.h"

typedef struct Client {
        Control *control;
        int fd;
        sd_event_source *source;
        struct ucred peer;
        bool suspect, sandboxed;
        int64_t run;
        Extension extension;
        usec_t active;
        Buffer input, output;
        Call call;    /* its method is NULL between calls */
        bool listens; /* it is counted as a desktop's */
        bool settled, oneway, broken, ended;
        TAILQ_ENTRY(Client) link;
} Client;

static void client_free(Client *client) {
        TAILQ_REMOVE(&client->control->clients, client, link);
        if (client->listens)
                (void) desktop_count_listener(client->control->desktop, client->peer.uid, -1);
        sd_event_source_unref(client->source);
        close(client->fd);
        call_done(&client->call);
        buffer_done(&client->input);
        buffer_done(&client->output);
        free(client);
}

static void client_flush(Client *client) {
        ssize_t n = client->output.size ? send(client->fd, client->output.data, client->output.size, MSG_NOSIGNAL) : 0;

        if (n < 0 && errno != EAGAIN)
                client->broken = true;
        if (n > 0)
                buffer_consume(&client->output, (size_t) n);
        if (client->output.size == 0)
                buffer_done(&client->output);
}

static void client_send(Client *client, const char *error, json_t *parameters, bool continues) {
        _cleanup_json_ json_t *message = json_pack("{s:s*, s:O, s:o*}", "error", error, "parameters", parameters,
                                                   "continues", continues ? json_true() : NULL);

        if (!message || (!client->oneway && varlink_put(&client->output, message) < 0))
                client->broken = true;
        client->active = clock_now(client->control->clock);
        client_flush(client);
}

static int on_client(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        Client *client = userdata;
        char data[16 << 10];
        ssize_t n = events & EPOLLIN ? read(fd, data, sizeof data) : -1;

        /* A client may close its sending half and still wait for the reply. */
        client->ended |= n == 0;
        client->broken |= (events & EPOLLERR) || ((events & EPOLLHUP) && n <= 0) ||
                          (n > 0 && buffer_append(&client->input, data, (size_t) n) < 0);
        client_flush(client);
        return 0;
}

static void client_refuse(Client *client, const char *error, const char *key, const char *text) {
        _cleanup_json_ json_t *parameters = json_pack("{s:o}", key, json_from_text(text));

        client_send(client, error, parameters, false);
}

int control_add_methods(Control *control, const Method *methods, void *userdata) {
        MethodGroup *group = array_push(&control->groups, &control->n_groups, sizeof *group);

        if (!group)
                return -ENOMEM;
        *group = (MethodGroup){methods, userdata};
        return 0;
}

const Method *control_find_method(const Control *control, const char *name, void **ret_userdata) {
        for (size_t i = 0; i < control->n_groups; i++)
                for (const Method *method = control->groups[i].methods; method->name; method++)
                        if (streq(method->name, name)) {
                                *ret_userdata = control->groups[i].userdata;
                                return method;
                        }
        return NULL;
}

/* Returns whether there was a message. */
static bool client_begin_call(Client *client) {
        _cleanup_json_ json_t *message = NULL;
        int r = varlink_take(&client->input, VARLINK_CALL_MAX, &message);
        const char *name = json_string_value(json_object_get(message, "method"));
        void *userdata = NULL;
        const Method *method = name ? control_find_method(client->control, name, &userdata) : NULL;

        client->oneway = json_is_true(json_object_get(message, "oneway"));
        if (r < 0) {
                client_refuse(client, ERROR_FAILED, "message",
                              r == -EMSGSIZE ? "a call may be 1 MiB at most" : "a call must be a JSON object");
                client->broken = true;
        } else if (r > 0 && !method)
                client_refuse(client, "org.varlink.service.MethodNotFound", "method", name ?: "");
        else if (r > 0) {
                client->settled = method->freshness == FRESHNESS_NONE;
                client->call = (Call){
                        .userdata = userdata,
                        .method = method,
                        .parameters = json_incref(json_object_get(message, "parameters")),
                        .more = json_is_true(json_object_get(message, "more")),
                        .arrived = clock_now(client->control->clock),
                        .arrived_wall = clock_date(client->control->clock),
                        .pid = client->peer.pid,
                        .uid = client->peer.uid,
                        .suspect = client->suspect,
                        .run = client->run,
                        .extension = client->extension,
                };
        }

        if (client->input.size == 0)
                buffer_done(&client->input);
        return r > 0;
}

/* Returns whether the call wants another try soon. */
static bool client_answer(Client *client) {
        Call *call = &client->call;
        int r;

        client->settled = client->settled || freshness_is_reached(client->control->freshness, call);
        /* The ledger recovers as the next turn begins. */
        if (!client->settled || ledger_error(client->control->ledger))
                return true;

        r = call->method->reveals && client->sandboxed
                    ? call_fail(call, ERROR_REFUSED,
                                "a file's content is not shown inside a sandbox; use a terminal of your own")
                    : call->method->handler(call);
        if (r >= 0 && ledger_error(client->control->ledger) && !call->error) {
                json_decref(TAKE_PTR(call->reply));
                r = call->method->retried ? -EAGAIN : ledger_error(client->control->ledger);
        }
        if (r == -EAGAIN && clock_now(client->control->clock) < call->arrived + 2 * QUERY_PATIENCE)
                return true;
        if (r < 0)
                r = call_fail(call, ERROR_FAILED, "the daemon could not answer: %s",
                              strerrordesc_np(-r) ?: "unknown error");

        client->broken |= r < 0;
        if (call->listens && !client->listens && !client->suspect)
                client->listens = desktop_count_listener(client->control->desktop, client->peer.uid, 1) >= 0;
        if (call->reply)
                client_send(client, call->error, call->reply, r != CALL_DONE);
        json_decref(TAKE_PTR(call->reply));
        if (r == CALL_DONE)
                call_done(call);
        return r == CALL_PAGE && client->output.size == 0;
}

static bool client_work(Client *client) {
        bool again = false;
        uint32_t events = 0;

        /* One call a turn, and none while a reply is unsent, so that no client can make us work or keep much. */
        if (client->output.size == 0 && !client->broken && (client->call.method || client_begin_call(client)))
                again = (client->call.method && client_answer(client)) ||
                        (!client->call.method && client->input.size > 0);

        if (client->broken || (client->ended && !again && !client->call.method && client->output.size == 0)) {
                client_free(client);
                return false;
        }

        if (!client->ended && client->input.size <= VARLINK_CALL_MAX)
                events |= EPOLLIN;
        if (client->output.size > 0)
                events |= EPOLLOUT;
        sd_event_source_set_io_events(client->source, events);
        return again;
}

static void control_trim(Control *control) {
        Client *client, *largest = NULL;
        size_t total = 0, most = 0;

        TAILQ_FOREACH(client, &control->clients, link) {
                size_t size =
                        client->input.capacity + client->output.capacity + client->call.slots.count * sizeof(int64_t);

                total += size;
                if (size > most) {
                        most = size;
                        largest = client;
                }
        }
        if (total > CONTROL_BYTES_MAX)
                client_free(largest);
}

static void send_notice(Control *control, const DesktopNotice *notice) {
        _cleanup_(slot_done) Slot slot = {0};
        _cleanup_json_ json_t *json = NULL;
        Client *client;

        if (ledger_slot(control->ledger, notice->slot, &slot))
                json = json_pack("{s:o, s:{s:i, s:o, s:o}, s:b}", "file",
                                 render_slot(control->renderer, slot.uid, &slot), "loader", "pid", notice->loader,
                                 "exe", json_from_text(notice->exe), "argv", json_from_strv(notice->argv), "waiting",
                                 notice->waiting);

        TAILQ_FOREACH(client, &control->clients, link)
                if (json && client->listens && client->peer.uid == slot.uid && !client->broken &&
                    client->output.size == 0)
                        client_send(client, NULL, json, true);
}

usec_t control_work(Control *control) {
        bool again = false;

        for (size_t i = 0; i < control->desktop->count; i++)
                send_notice(control, &control->desktop->notices[i]);
        desktop_clear(control->desktop);

        control->waiting = false;
        for (Client *client = TAILQ_FIRST(&control->clients), *next; client; client = next) {
                next = TAILQ_NEXT(client, link);
                if (client_work(client)) {
                        again = true;
                        control->waiting |= client->call.method && !client->settled;
                }
        }

        control_trim(control);
        return !again ? 0 : clock_now(control->clock) + (control->waiting ? BATCH_INTERVAL : BATCH_INTERVAL / 10);
}

static bool goes_first(const Client *a, const Client *b) {
        if (a->suspect != b->suspect)
                return a->suspect;
        if (!a->call.method != !b->call.method)
                return !a->call.method;
        return a->active < b->active;
}

static void control_make_room(Control *control, uid_t uid) {
        Client *client, *of_user = NULL, *of_all = NULL;
        size_t users = 0, all = 0;

        TAILQ_FOREACH(client, &control->clients, link) {
                all++;
                if (!of_all || goes_first(client, of_all))
                        of_all = client;
                if (client->peer.uid != uid)
                        continue;

                users++;
                if (!of_user || goes_first(client, of_user))
                        of_user = client;
        }

        if (users >= CONTROL_CONNECTIONS_PER_USER)
                client_free(of_user);
        else if (all >= CONTROL_CONNECTIONS_MAX)
                client_free(of_all);
}

static int on_connection(sd_event_source *source, int listener, uint32_t events, void *userdata) {
        _cleanup_close_ int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        _cleanup_free_ Client *client = calloc(1, sizeof *client);
        Control *control = userdata;
        socklen_t size = sizeof client->peer;
        const Process *peer;

        if (fd < 0 || !client || getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &client->peer, &size) < 0 ||
            sd_event_add_io(control->event, &client->source, fd, EPOLLIN, on_client, client) < 0)
                return 0;

        /* Now, since the process that connected can exit, and a host's process can get its pid. */
        lineage_drain(control->lineage);
        peer = lineage_writer(control->lineage, client->peer.pid);
        client->suspect = peer->origin != ORIGIN_HOST;
        client->run = peer->run ? peer->run->id : 0;
        client->extension = peer->extension;
        client->sandboxed = client->suspect && peer->extension != EXTENSION_HOST && peer->extension != EXTENSION_TOOL &&
                            procfs_is_confined(client->peer.pid);

        control_make_room(control, client->peer.uid);
        client->control = control;
        client->fd = take_fd(&fd);
        client->active = clock_now(control->clock);
        TAILQ_INSERT_TAIL(&control->clients, client, link);
        client = NULL;
        return 0;
}

static bool is_answered(const struct sockaddr_un *address) {
        _cleanup_close_ int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

        return connect(fd, (const struct sockaddr *) address, sizeof *address) == 0 || errno == EAGAIN;
}

int control_listen(Control *control, const char *path) {
        char dir[PATH_MAX];
        struct stat st;

        TAILQ_INIT(&control->clients);

        if (strlen(path) >= sizeof control->address.sun_path)
                return -ENAMETOOLONG;
        control->address.sun_family = AF_UNIX;
        memcpy(control->address.sun_path, path, strlen(path));

        if (is_answered(&control->address))
                return -EADDRINUSE;
        if (mkdir(path_parent(path, dir), 0755) == 0)
                (void) chmod(dir, 0755);
        if (lstat(path, &st) == 0 && S_ISSOCK(st.st_mode))
                (void) unlink(path);

        /* Anyone may connect: each call is checked against the peer's credentials. */
        control->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        if (control->fd < 0 || bind(control->fd, (struct sockaddr *) &control->address, sizeof control->address) < 0)
                return errno == EADDRINUSE ? -EEXIST : negative_errno();
        if (chmod(path, 0666) < 0 || listen(control->fd, SOMAXCONN) < 0)
                return negative_errno();
        return sd_event_add_io(control->event, &control->source, control->fd, EPOLLIN, on_connection, control);
}

void control_done(Control *control) {
        for (Client *client = TAILQ_FIRST(&control->clients), *next; client; client = next) {
                next = TAILQ_NEXT(client, link);
                client_free(client);
        }
        if (control->source)
                (void) unlink(control->address.sun_path);
        sd_event_source_unref(control->source);
        closep(&control->fd);
        free(control->groups);
}
