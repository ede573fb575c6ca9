#include "parser/parser.h"

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/json.h"
#include "base/strv.h"
#include "base/timing.h"
#include "parser/worker.h"

/* A check needs up to two for each family that its file is in. */
#define ANSWERS_MAX 256
#define ANSWER_BYTES_MAX (8 << 20)

typedef struct Answer {
        Digest key;
        char *directives; /* as JSON */
        char *failure;
} Answer;

struct Parser {
        sd_event *event;
        Spawner *spawner;
        Worker *worker;
        uint64_t answered;
        Digest asked;
        size_t asked_size; /* 0 once it is answered */
        Answer answers[ANSWERS_MAX];
        size_t next, bytes;
        usec_t retry_at, retried, retry_interval;
};

static void parser_drop(Parser *parser, Answer *answer) {
        parser->bytes -= answer->directives ? strlen(answer->directives) : 0;
        free(answer->directives);
        free(answer->failure);
        *answer = (Answer){0};
}

int parser_set_policy(Parser *parser, const Policy *policy) {
        Worker *worker;
        int r = worker_new(parser->event, parser->spawner, policy, &worker);

        if (r < 0)
                return r;

        worker_free(parser->worker);
        parser->worker = worker;
        parser->asked_size = 0;
        for (size_t i = 0; i < ANSWERS_MAX; i++)
                parser_drop(parser, &parser->answers[i]);
        return 0;
}

uint64_t parser_count_answers(const Parser *parser) {
        return parser->answered;
}

size_t parser_busy_size(const Parser *parser) {
        return parser->asked_size;
}

bool parser_is_starting(const Parser *parser) {
        return worker_is_starting(parser->worker);
}

int parser_new(sd_event *event, Spawner *spawner, const Policy *policy, Parser **ret) {
        _cleanup_free_ Parser *parser = calloc(1, sizeof *parser);
        int r;

        if (!parser)
                return -ENOMEM;

        parser->event = event;
        parser->spawner = spawner;
        r = parser_set_policy(parser, policy);
        if (r < 0)
                return r;

        *ret = TAKE_PTR(parser);
        return 0;
}

void parser_free(Parser *parser) {
        if (!parser)
                return;

        worker_free(parser->worker);
        for (size_t i = 0; i < ANSWERS_MAX; i++)
                parser_drop(parser, &parser->answers[i]);
        free(parser);
}

static void on_answer(Directives *directives, const char *failure, void *userdata) {
        Parser *parser = userdata;
        Answer *answer = &parser->answers[parser->next];
        _cleanup_json_ json_t *json = directives ? directives_to_json(directives) : NULL;

        if (directives)
                directives_done(directives);

        for (size_t i = 0; i < ANSWERS_MAX; i++)
                if (i == parser->next || parser->bytes > ANSWER_BYTES_MAX)
                        parser_drop(parser, &parser->answers[i]);
        parser->next = (parser->next + 1) % ANSWERS_MAX;

        answer->key = parser->asked;
        answer->directives = json ? json_dumps(json, JSON_COMPACT) : NULL;
        answer->failure = failure ? strdup(failure) : NULL;
        parser->bytes += answer->directives ? strlen(answer->directives) : 0;
        parser->asked_size = 0;
        parser->answered++;
}

static int subject_key(const Subject *subject, const Digest *digest, Digest *ret) {
        _cleanup_(buffer_done) Buffer text = {0};

        buffer_append(&text, digest, sizeof *digest);
        buffer_printf(&text, "%d%s%c%s%c%s%c", subject->shadows, subject->family->name, 0, subject->path, 0,
                      subject->base, 0);
        buffer_putc(&text, (char) subject->more_roots);
        STRV_FOREACH(root, subject->roots)
                buffer_append(&text, *root, strlen(*root) + 1);
        STRV_FOREACH(link, subject->links)
                buffer_printf(&text, "@%s%c", *link, 0);

        *ret = digest_of(text.data, text.size);
        return buffer_error(&text);
}

static int parser_fail(Parser *parser, const Subject *subject, const Digest *digest, const char *cause,
                       Directives *ret) {
        usec_t now = clock_monotonic(), *interval = &parser->retry_interval;

        if (parser->retry_at == 0) {
                *interval = now - parser->retried > 2 * *interval ? FAULT_RETRY_INTERVAL
                            : *interval < PARSER_RETRY_MAX        ? 2 * *interval
                                                                  : *interval;
                parser->retry_at = now + *interval;
        }
        return inspect_opaque(subject, digest, cause, ret) ?: 1;
}

usec_t parser_retry_at(const Parser *parser) {
        return parser->retry_at;
}

void parser_forget_failures(Parser *parser) {
        for (size_t i = 0; i < ANSWERS_MAX; i++)
                if (!parser->answers[i].directives)
                        parser_drop(parser, &parser->answers[i]);
        parser->retry_at = 0;
        parser->retried = clock_monotonic();
}

int parser_inspect(Parser *parser, const Subject *subject, const Digest *digest, Directives *ret) {
        Digest key;
        int r = subject_key(subject, digest, &key);

        if (r < 0)
                return r;

        for (size_t i = 0; i < ANSWERS_MAX; i++) {
                const Answer *answer = &parser->answers[i];

                if (!digest_equal(&answer->key, &key))
                        continue;
                if (!answer->directives)
                        return parser_fail(parser, subject, digest, answer->failure ?: "there was no memory to read it",
                                           ret);

                return directives_from_text(answer->directives, ret);
        }

        r = worker_inspect(parser->worker, subject, on_answer, parser);
        if (r >= 0) {
                parser->asked = key;
                parser->asked_size = subject->size;
        }
        return r >= 0 || r == -EBUSY ? -EAGAIN
                                     : parser_fail(parser, subject, digest, "the inspector could not be started", ret);
}
