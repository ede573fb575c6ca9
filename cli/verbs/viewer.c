#include <fcntl.h>

#include "base/io.h"
#include "client/client.h"
#include "common/format.h"
#include "common/oom.h"
#include "common/user-path.h"
#include "ui/invocation.h"
#include "ui/output.h"
#include "ui/show.h"

/* More than the daemon takes, so that the daemon is the one to say what to do instead. */
#define PROGRAM_SIZE_MAX ((size_t) 512 << 20)

static int hash_program(const char *path, Digest *ret) {
        _cleanup_(buffer_done) Buffer content = {0};
        int r = io_read_file(AT_FDCWD, path, PROGRAM_SIZE_MAX, &content);

        if (r < 0)
                return r == -EBADFD ? -ENOEXEC : r;

        *ret = digest_of(buffer_string(&content), content.size);
        return 0;
}

static int add_viewer(Client *client, Output *out, const char *given) {
        char path[PATH_MAX], text[DIGEST_TEXT_MAX];
        Digest digest;
        int r = realpath(given, path) ? hash_program(path, &digest) : negative_errno();

        if (r < 0)
                return log_errno(r, "%s", given);

        r = client_call(client, "AddViewer",
                        json_pack("{soso}", "path", json_from_text(path), "sha256", json_from_digest(&digest)), NULL);
        if (r < 0)
                return r;

        output_line(out, "%s can read held files until it changes.", FORMAT_PATH(path));
        output_line(out, "SHA-256: %s", digest_format(&digest, text));
        return 0;
}

/* The program may be gone by now. */
static int remove_viewer(Client *client, Output *out, const char *given) {
        char path[PATH_MAX];
        int r = realpath(given, path) ? 0 : user_path_resolve(given, path);

        if (r >= 0)
                r = client_call(client, "RemoveViewer", json_pack("{so}", "path", json_from_text(path)), NULL);
        if (r < 0)
                return r;

        output_line(out, "%s is no longer a viewer.", FORMAT_PATH(path));
        return 0;
}

static const char *find_state(const json_t *viewer) {
        _cleanup_free_ char *path = NULL;
        char text[DIGEST_TEXT_MAX];
        Digest digest;
        int r = json_to_text(reply_get(viewer, "path"), &path);

        if (r >= 0)
                r = hash_program(path, &digest);
        if (r < 0)
                return r == -ENOENT ? "missing" : "unreadable";
        return reply_is(viewer, "sha256", digest_format(&digest, text)) ? "same" : "changed";
}

static int list_viewers(Client *client, Output *out, bool json) {
        _cleanup_json_ json_t *viewers = NULL;
        json_t *viewer;
        size_t i;
        int r = client_collect(client, "Viewers", json_object(), "viewers", &viewers);

        if (r < 0)
                return r;

        json_array_foreach(viewers, i, viewer)
                if (json_object_set_new(viewer, "state", json_string(find_state(viewer))) < 0)
                        return oom_log();
        if (json)
                return output_json(viewers);

        if (json_array_size(viewers) == 0)
                output_printf(out, "No program has been named a viewer.");
        else
                output_styled(out, STYLE_DIM, "%-16s %-10s %s", "NAMED", "STATE", "PROGRAM");
        output_newline(out);
        json_array_foreach(viewers, i, viewer) {
                output_printf(out, "%-16.16s %-10s ", FORMAT_TIME(reply_text(viewer, "time")),
                              reply_text(viewer, "state"));
                output_hang(out);
                output_printf(out, "%s", FORMAT_PATH(reply_text(viewer, "path")));
                show_decider(out, viewer);
        }
        return 0;
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(output_close) Output out;
        const char *action = invocation->args[0] ?: "list";
        bool list = streq(action, "list"), add = streq(action, "add");
        int r;

        output_open(&out, STDOUT_FILENO);
        if (!list && !add && !streq(action, "remove"))
                return invocation_misuse(invocation, "'%s' is none of list, add and remove", action);
        if (list && invocation->n_args > 1)
                return invocation_misuse(invocation, "unexpected argument '%s'", invocation->args[1]);
        if (!list && invocation->n_args < 2)
                return invocation_misuse(invocation, "viewer %s needs PATH", action);

        r = client_connect(&client, invocation->socket);
        if (r >= 0)
                r = list  ? list_viewers(&client, &out, invocation_has(invocation, "json"))
                    : add ? add_viewer(&client, &out, invocation->args[1])
                          : remove_viewer(&client, &out, invocation->args[1]);
        return r < 0 ? r : output_flush(&out);
}

const Verb verb_viewer = {
        .name = "viewer",
        .arguments = "[list|add PATH|remove PATH]",
        .summary = "Let a backup program of yours read held files",
        .details = "It is a viewer for as long as it has the same path and content. Add it again after an upgrade.",
        .options = {OPTION_JSON},
        .max_args = 2,
        .run = run,
};
