#include "inspections.h"

#include "base/strv.h"
#include "claims.h"

/* An examination needs up to two for each family that its file is in. */
#define ANSWERS_MAX 256
#define RETRY_MIN (2 * USEC_PER_SEC)
#define RETRY_MAX USEC_PER_HOUR
#define ANSWER_BYTES_MAX (8 << 20)

typedef struct Answer {
        Digest key;
        char *directives; /* as JSON */
        char *failure;
} Answer;

struct Inspections {
        Manager *manager;
        Worker *worker;
        Digest asked;
        Answer answers[ANSWERS_MAX];
        size_t next, bytes;
        usec_t retry_at, retried, retry_interval;
};

static void inspections_drop(Inspections *inspections, Answer *answer) {
        inspections->bytes -= answer->directives ? strlen(answer->directives) : 0;
        free(answer->directives);
        free(answer->failure);
        *answer = (Answer){0};
}

int inspections_new(Manager *manager, const Policy *policy, Inspections **ret) {
        _cleanup_free_ Inspections *inspections = calloc(1, sizeof *inspections);
        int r = inspections ? worker_new(manager->event, manager->spawner, policy, &inspections->worker) : -ENOMEM;

        if (r < 0)
                return r;

        inspections->manager = manager;
        *ret = TAKE_PTR(inspections);
        return 0;
}

void inspections_free(Inspections *inspections) {
        if (!inspections)
                return;

        worker_free(inspections->worker);
        for (size_t i = 0; i < ANSWERS_MAX; i++)
                inspections_drop(inspections, &inspections->answers[i]);
        free(inspections);
}

static void on_answer(Directives *directives, const char *failure, void *userdata) {
        Inspections *inspections = userdata;
        Answer *answer = &inspections->answers[inspections->next];
        _cleanup_json_ json_t *json = directives ? directives_to_json(directives) : NULL;

        if (directives)
                directives_done(directives);

        for (size_t i = 0; i < ANSWERS_MAX; i++)
                if (i == inspections->next || inspections->bytes > ANSWER_BYTES_MAX)
                        inspections_drop(inspections, &inspections->answers[i]);
        inspections->next = (inspections->next + 1) % ANSWERS_MAX;

        answer->key = inspections->asked;
        answer->directives = json ? json_dumps(json, JSON_COMPACT) : NULL;
        answer->failure = failure ? strdup(failure) : NULL;
        inspections->bytes += answer->directives ? strlen(answer->directives) : 0;
        inspections->manager->counters.inspected++;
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

static int inspections_fail(Inspections *inspections, const Subject *subject, const Digest *digest, const char *cause,
                            Directives *ret) {
        usec_t now = clock_monotonic(), *interval = &inspections->retry_interval;

        if (inspections->retry_at == 0) {
                *interval = now - inspections->retried > 2 * *interval ? RETRY_MIN
                            : *interval < RETRY_MAX                    ? 2 * *interval
                                                                       : *interval;
                inspections->retry_at = now + *interval;
        }
        return inspect_opaque(subject, digest, cause, ret) ?: 1;
}

usec_t inspections_retry_at(const Inspections *inspections) {
        return inspections->retry_at;
}

void inspections_forget_failures(Inspections *inspections) {
        for (size_t i = 0; i < ANSWERS_MAX; i++)
                if (!inspections->answers[i].directives)
                        inspections_drop(inspections, &inspections->answers[i]);
        inspections->retry_at = 0;
        inspections->retried = clock_monotonic();
}

int inspections_get(Inspections *inspections, const Subject *subject, const Digest *digest, Directives *ret) {
        Digest key;
        int r = subject_key(subject, digest, &key);

        if (r < 0)
                return r;

        for (size_t i = 0; i < ANSWERS_MAX; i++) {
                const Answer *answer = &inspections->answers[i];
                _cleanup_json_ json_t *json = NULL;

                if (!digest_equal(&answer->key, &key))
                        continue;
                if (!answer->directives)
                        return inspections_fail(inspections, subject, digest,
                                                answer->failure ?: "there was no memory to read it", ret);

                json = json_loads(answer->directives, 0, NULL);
                return json ? directives_from_json(json, ret) : -ENOMEM;
        }

        r = worker_inspect(inspections->worker, subject, on_answer, inspections);
        if (r >= 0)
                inspections->asked = key;
        return r >= 0 || r == -EBUSY
                       ? -EAGAIN
                       : inspections_fail(inspections, subject, digest, "the inspector could not be started", ret);
}
