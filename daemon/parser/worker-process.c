#include "parser/worker-process.h"

#include <malloc.h>
#include <sys/prctl.h>

#include "base/cleanup.h"
#include "base/digest.h"
#include "base/io.h"
#include "base/json.h"
#include "base/strv.h"
#include "inspect/directive.h"
#include "inspect/stock.h"
#include "parser/confine.h"

#define READ_SIZE ((size_t) 16 << 10)
/* After a larger message, memory goes back to the system. */
#define KEPT_SIZE ((size_t) 64 << 10)

/* What is left of a message. The daemon is trusted to have made it well. */
typedef struct Fields {
        char *next, *end;
} Fields;

static size_t open_frame(Buffer *output) {
        buffer_append(output, &(FrameSize){0}, sizeof(FrameSize));
        return output->size;
}

static int close_frame(Buffer *output, size_t start) {
        FrameSize size = (FrameSize) (output->size - start);

        if (output->failed)
                return -ENOMEM;
        memcpy(output->data + start - sizeof size, &size, sizeof size);
        return 0;
}

static void put_bytes(Buffer *output, const char *data, size_t size) {
        size_t start = open_frame(output);

        if (data) {
                buffer_append(output, data, size);
                buffer_putc(output, 0);
        }
        close_frame(output, start);
}

static void put_text(Buffer *output, const char *s) {
        put_bytes(output, s, s ? strlen(s) : 0);
}

static char *take_field(Fields *fields, size_t *ret_size) {
        char *data = fields->next + sizeof(FrameSize);
        FrameSize size;

        memcpy(&size, fields->next, sizeof size);
        fields->next = data + size;
        if (ret_size)
                *ret_size = size - 1;
        return size > 0 ? data : NULL;
}

int worker_process_put_policy(Buffer *output, const Policy *policy) {
        size_t count, start = open_frame(output);
        const PolicySource *overlays = policy_overlays(policy, &count);

        for (size_t i = 0; i < count; i++) {
                put_text(output, overlays[i].name);
                put_bytes(output, overlays[i].text ?: "", overlays[i].size);
        }
        return close_frame(output, start);
}

static int take_policy(Fields fields, Policy **ret) {
        _cleanup_free_ PolicySource *overlays = NULL;
        size_t count = 0;

        while (fields.next < fields.end) {
                PolicySource *overlay = array_push(&overlays, &count, sizeof *overlay);

                if (!overlay)
                        return -ENOMEM;
                overlay->name = take_field(&fields, NULL);
                overlay->text = take_field(&fields, &overlay->size);
        }
        return policy_parse(overlays, count, ret, NULL);
}

static void put_list(Buffer *output, char *const *list) {
        STRV_FOREACH(item, list)
                put_text(output, *item);
        put_text(output, NULL);
}

static int take_list(Fields *fields, char ***list) {
        for (const char *item; (item = take_field(fields, NULL));)
                if (strv_add(list, item) < 0)
                        return -ENOMEM;
        return 0;
}

int worker_process_put_subject(Buffer *output, const Subject *subject) {
        size_t start = open_frame(output);

        put_text(output, subject->family->name);
        put_text(output, subject->path);
        put_text(output, subject->base);
        put_text(output, subject->home);
        put_text(output, subject->shadows ? "" : NULL);
        put_text(output, subject->more_roots ? "" : NULL);
        put_bytes(output, subject->data ?: "", subject->size);
        put_list(output, subject->roots);
        put_list(output, subject->links);
        return close_frame(output, start);
}

static int take_subject(Fields fields, const Policy *policy, Subject *subject, char ***roots, char ***links) {
        subject->family = policy_family(policy, take_field(&fields, NULL));
        subject->path = take_field(&fields, NULL);
        subject->base = take_field(&fields, NULL);
        subject->home = take_field(&fields, NULL);
        subject->shadows = take_field(&fields, NULL);
        subject->more_roots = take_field(&fields, NULL);
        subject->data = take_field(&fields, &subject->size);
        if (take_list(&fields, roots) < 0 || take_list(&fields, links) < 0)
                return -ENOMEM;
        subject->roots = *roots;
        subject->links = *links;
        return subject->family ? 0 : -ENOENT;
}

/* The daemon waits for each answer, so nothing follows the message. */
static int receive(Buffer *input, Fields *ret) {
        FrameSize size = 0;

        buffer_truncate(input, 0);
        while (input->size < sizeof size + size) {
                ssize_t n;

                if (buffer_reserve(input, READ_SIZE) < 0)
                        return -ENOMEM;
                n = read(CONFINE_SOCKET_FD, input->data + input->size, input->capacity - input->size - 1);
                if (n <= 0)
                        return -EPIPE;

                input->size += (size_t) n;
                if (input->size >= sizeof size)
                        memcpy(&size, input->data, sizeof size);
        }
        *ret = (Fields){input->data + sizeof size, input->data + input->size};
        return 0;
}

static int put_directives(Buffer *output, const Directives *directives) {
        _cleanup_json_ json_t *json = directives_to_json(directives);
        size_t start;

        buffer_truncate(output, 0);
        start = open_frame(output);
        if (!json || json_format(json, JSON_COMPACT, output) < 0)
                return -ENOMEM;
        return output->size - start > WORKER_REPLY_MAX ? -EMSGSIZE : close_frame(output, start);
}

static int answer(const Policy *policy, const Stock *stock, Fields fields) {
        _cleanup_(directives_done) Directives directives = {0}, opaque = {0};
        _cleanup_(buffer_done) Buffer output = {0};
        _cleanup_(strv_freep) char **roots = NULL, **links = NULL;
        Subject subject = {0};
        int r;

        r = take_subject(fields, policy, &subject, &roots, &links);
        if (r < 0)
                return r;
        r = inspect(stock, &subject, &directives);
        if (r < 0)
                return r;

        r = put_directives(&output, &directives);
        if (r == -EMSGSIZE) {
                Digest digest = digest_of(subject.data, subject.size);

                r = inspect_opaque(&subject, &digest, "more than 4 MiB of settings that run something", &opaque);
                if (r >= 0)
                        r = put_directives(&output, &opaque);
        }
        return r < 0 ? r : io_write(CONFINE_SOCKET_FD, output.data, output.size);
}

static int serve(void) {
        _cleanup_(policy_freep) Policy *policy = NULL;
        _cleanup_(stock_freep) Stock *stock = NULL;
        _cleanup_(buffer_done) Buffer input = {0};
        Fields fields;
        int r;

        /* Left to itself, jansson would open /dev/urandom for its first object. */
        json_object_seed(0);

        r = receive(&input, &fields);
        if (r < 0)
                return r;
        r = take_policy(fields, &policy);
        if (r < 0)
                return r;
        r = stock_load(policy, &stock);
        if (r < 0)
                return r;
        r = confine_system_calls();
        if (r < 0)
                return r;

        r = io_write(CONFINE_SOCKET_FD, &(FrameSize){0}, sizeof(FrameSize));
        while (r >= 0 && (r = receive(&input, &fields)) >= 0) {
                r = answer(policy, stock, fields);
                if (input.size > KEPT_SIZE) {
                        buffer_done(&input);
                        malloc_trim(0);
                }
        }
        return r;
}

void worker_process_main(int socket, int lifeline) {
        prctl(PR_SET_NAME, "handoff-worker");
        _exit(confine_identity(socket, lifeline) >= 0 && serve() == -EPIPE ? EXIT_SUCCESS : EXIT_FAILURE);
}
