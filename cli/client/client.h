/* The client of the daemon's control socket. Every failure is logged here, unless the client is quiet. */
#pragma once

#include <sys/types.h>

#include "base/json.h"

#define CLIENT_TIMEOUT (60 * USEC_PER_SEC)
#define CLIENT_STATUS_TIMEOUT (10 * USEC_PER_SEC)
#define CLIENT_FOREVER ((usec_t) -1)

typedef struct Client {
        int fd;
        Buffer input;
        usec_t timeout; /* for each message; may be changed at any time */
        bool quiet;
        char error[1024]; /* what the last failure would have logged */
} Client;

#define CLIENT_INIT ((Client){.fd = -1, .timeout = CLIENT_TIMEOUT})

int client_connect(Client *client, const char *path);
void client_done(Client *client);
/* Before a file is changed on the daemon's word: -EPERM unless it runs as root or as ourselves. */
int client_check_daemon(Client *client);

/* `method` has no interface in front. Each of these takes over `parameters`, for which NULL means that memory ran
 * out: pass json_object() for none. The daemon's Refused, NotFound and Changed give -EPERM, -ENOENT and -ESTALE. */
int client_call(Client *client, const char *method, json_t *parameters, json_t **ret);
/* For a method that replies in pages: hands over each page's array `key`. A negative return ends the call. */
typedef int (*ClientPageHandler)(json_t *items, void *userdata);
int client_pages(Client *client, const char *method, json_t *parameters, const char *key, ClientPageHandler handler,
                 void *userdata);
/* The same, with the pages joined into one array. */
int client_collect(Client *client, const char *method, json_t *parameters, const char *key, json_t **ret);

/* The two halves of a call, for an event loop. client_receive() returns 1 if more replies follow, and 0 after the
 * last. With a timeout of 0 it gives -EAGAIN, and logs nothing, when no whole reply has come yet. */
int client_send(Client *client, const char *method, json_t *parameters, bool more);
int client_receive(Client *client, json_t **ret);

/* Fields of a reply. What is missing, null or of another type gives NULL, 0 or false. The text is still in its
 * JSON form, which output_printf() understands; json_to_text() gives the bytes. */
static inline const char *reply_text(const json_t *object, const char *key) {
        return json_string_value(json_object_get(object, key));
}

static inline long long reply_number(const json_t *object, const char *key) {
        return json_integer_value(json_object_get(object, key));
}

static inline bool reply_flag(const json_t *object, const char *key) {
        return json_is_true(json_object_get(object, key));
}

static inline json_t *reply_get(const json_t *object, const char *key) {
        json_t *value = json_object_get(object, key);

        return json_is_null(value) ? NULL : value;
}

static inline bool reply_is(const json_t *object, const char *key, const char *text) {
        return streq(reply_text(object, key) ?: "", text);
}
