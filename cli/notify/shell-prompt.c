#include "notify/shell-prompt.h"

#include <inttypes.h>
#include <stdio.h>

#include "client/item.h"
#include "common/format.h"
#include "ui/show.h"

#define PROMPT_TIMEOUT (300 * USEC_PER_MSEC)
#define LINES_MAX 5
#define REMEMBERED_MAX 2048

/* `seen` is the daemon's counts, which tell cheaply that nothing has happened, and then a tag for each hold. */
static const char *tag_of(json_t *item, char tag[static FORMAT_MAX]) {
        _cleanup_(buffer_done) Buffer text = {0};
        Digest digest;

        for (size_t i = 0; i < item_count(item); i++)
                buffer_printf(&text, "%s%s%c", reply_text(item_file(item, i), "sha256") ?: "",
                              reply_text(item_file(item, i), "path") ?: "", 0);
        digest = digest_of(buffer_string(&text), text.size);
        snprintf(tag, FORMAT_MAX, ",%016" PRIx64, (uint64_t) digest_short(&digest));
        return tag;
}

static void report_hold(Output *out, json_t *item) {
        output_printf(out, "handoff: ");
        output_hang(out);
        show_state(out, item);
        output_printf(out, " %s from ", FORMAT_PATH(item_path(item)));
        show_author(out, item_file(item, 0));
        output_line(out, "; see handoff review");
}

static void report_unseen(const json_t *items, const char *seen) {
        _cleanup_(output_close) Output out;
        size_t held = 0, unseen = 0, i;
        char tag[FORMAT_MAX];
        json_t *item;

        output_open(&out, STDERR_FILENO);
        json_array_foreach(items, i, item) {
                if (!reply_is(item, "state", "held") || held++ >= REMEMBERED_MAX)
                        continue;

                fputs(tag_of(item, tag), stdout);
                if (!strstr(seen, tag) && unseen++ < LINES_MAX)
                        report_hold(&out, item);
        }
        if (unseen > LINES_MAX)
                output_line(&out, "handoff: and %zu more", unseen - LINES_MAX);
}

int shell_prompt_report_holds(const char *socket, const char *seen) {
        _cleanup_(client_done) Client client = {.fd = -1, .timeout = PROMPT_TIMEOUT, .quiet = true};
        _cleanup_json_ json_t *count = NULL, *items = NULL;
        char counts[FORMAT_MAX];
        int r;

        r = client_connect(&client, socket);
        if (r >= 0)
                r = client_call(&client, "Count", json_object(), &count);
        snprintf(counts, sizeof counts, "%lld.%lld:", reply_number(count, "latest"), reply_number(count, "held"));
        if (r >= 0 && !startswith(seen, counts) && reply_number(count, "held") > 0)
                r = client_collect(&client, "Pending", json_object(), "files", &items);

        if (r < 0 || startswith(seen, counts)) {
                puts(seen);
                return 0;
        }

        fputs(counts, stdout);
        report_unseen(items, seen);
        putchar('\n');
        return 0;
}
