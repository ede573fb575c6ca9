#include <signal.h>
#include <stdio.h>

#include "base/log.h"
#include "base/path.h"
#include "common/format.h"
#include "common/oom.h"
#include "sandbox/child.h"
#include "sandbox/sandbox.h"
#include "ui/flags.h"
#include "ui/invocation.h"
#include "ui/show.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define ITEMS_SHOWN 5
#define ARGUMENTS_SENT ((size_t) 32 << 10)

/* A prompt of any length can be an argument, and the daemon keeps only the start. */
static json_t *arguments_to_json(char *const *argv) {
        _cleanup_json_ json_t *array = json_array();

        for (size_t room = ARGUMENTS_SENT, n; *argv && room > 0; argv++, room -= n + 1) {
                n = strnlen(*argv, room - 1);
                if (json_array_append_new(array, json_from_bytes(*argv, n)) < 0)
                        return NULL;
        }
        return TAKE_PTR(array);
}

/* It waits a few seconds at most, and a checkpoint that fails stops no run. */
static json_t *await_checkpoint(Client *client, json_int_t id) {
        json_t *reply = NULL;

        client->quiet = true;
        (void) client_call(client, "Checkpoint", json_pack("{sI}", "run", id), &reply);
        return reply;
}

static int start_run(const Invocation *invocation, json_t **ret) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        const char *name = invocation_value(invocation, "name") ?: path_name(invocation->args[0]);
        int r;

        r = client_connect(&client, invocation->socket);
        if (r >= 0)
                r = client_call(&client, "StartRun",
                                json_pack("{soso}", "name", json_from_text(*name ? name : "agent"), "argv",
                                          arguments_to_json(invocation->args)),
                                ret);
        if (r < 0)
                log_line("%s was not started, because what it wrote would pass for yours", invocation->args[0]);
        else if (!reply_flag(*ret, "joined"))
                json_decref(await_checkpoint(&client, reply_number(*ret, "run")));
        return r;
}

static int start_command(const void *userdata) {
        const Invocation *invocation = userdata;
        int r;

        if (invocation_has(invocation, "sandbox")) {
                r = sandbox_exec(invocation_value(invocation, "name"), invocation->socket, invocation->args);
        } else {
                execvp(invocation->args[0], invocation->args);
                r = log_errno(negative_errno(), "cannot run %s", invocation->args[0]);
        }
        return r == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static void show_left_pending(const json_t *run, const json_t *items, size_t flags, const json_t *checkpoint) {
        _cleanup_(output_close) Output out;
        size_t count = json_array_size(items);

        output_open(&out, STDERR_FILENO);
        output_printf(&out, "handoff: ");
        output_hang(&out);
        output_printf(&out, "%s (run %lld) wrote %s and left %s to review", reply_text(run, "agent") ?: "the agent",
                      reply_number(run, "id"), FORMAT_COUNT(reply_number(run, "files"), "file"),
                      count > 0 ? FORMAT_COUNT((long long) count, "item") : "nothing");
        if (flags > 0)
                output_printf(&out, "; 'handoff pending' lists %s", FORMAT_COUNT((long long) flags, "flag"));
        output_newline(&out);

        for (size_t i = 0; i < count && i < ITEMS_SHOWN; i++) {
                output_printf(&out, "%9s", "");
                show_title(&out, json_array_get(items, i));
                output_newline(&out);
        }
        if (count > ITEMS_SHOWN)
                output_line(&out, "%9sand %zu more", "", count - ITEMS_SHOWN);
        if (count > 0)
                output_line(&out, "%9sto see %s and decide: handoff review", "", count > 1 ? "them" : "it");

        if (reply_number(run, "files") == 0)
                return;
        if (reply_text(checkpoint, "problem"))
                output_line(&out, "%9sit has no checkpoint: %s", "", reply_text(checkpoint, "problem"));
        else if (checkpoint)
                output_line(&out, "%9sto see all that it changed: handoff diff --run %lld", "",
                            reply_number(run, "id"));
}

static void report(const char *socket, json_int_t id) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_json_ json_t *runs = NULL, *items = NULL, *flags = NULL, *checkpoint = NULL;
        int r;

        /* Neither a closed pipe nor a terminal that the command kept may cost the command's exit status. */
        signal(SIGPIPE, SIG_IGN);
        signal(SIGTTOU, SIG_IGN);

        client.quiet = true;
        r = client_connect(&client, socket);
        /* So that the person's next edit comes after the run, and not during it. */
        if (r >= 0)
                checkpoint = await_checkpoint(&client, id);
        if (r >= 0)
                r = client_collect(&client, "Runs", json_pack("{sI}", "run", id), "runs", &runs);
        if (r >= 0)
                r = client_collect(&client, "Pending", json_pack("{sI}", "run", id), "files", &items)
                            ?: flags_take(items, &flags);
        if (r < 0)
                log_line("cannot tell what run %lld left: %s", id, client.error);
        else if (json_array_size(runs) > 0)
                show_left_pending(json_array_get(runs, 0), items, json_array_size(flags), checkpoint);
}

static int run(const Invocation *invocation) {
        _cleanup_json_ json_t *started = NULL;
        char id[FORMAT_MAX];
        Outcome outcome;
        int r;

        if (streq(invocation_value(invocation, "name") ?: "?", ""))
                return invocation_misuse(invocation, "--name needs a value");

        r = start_run(invocation, &started);
        if (r < 0)
                return r;

        snprintf(id, sizeof id, "%lld", reply_number(started, "run"));
        if (setenv("HANDOFF_RUN", id, true) < 0)
                return oom_log();

        r = child_run(start_command, invocation, &outcome);
        if (r < 0)
                return r;
        if (!reply_flag(started, "joined"))
                report(invocation->socket, reply_number(started, "run"));

        /* A shell abandons a loop or a script only if its child died of the Ctrl-C. */
        if (outcome.interrupted)
                raise(SIGINT);
        return outcome.status;
}

const Verb verb_run = {
        .name = "run",
        .arguments = "[--] COMMAND [ARGUMENT]...",
        .summary = "Run a command as an agent",
        .details =
                "Well-known agents are recognised without this. It exits with the command's status, after saying what "
                "the run left. Inside a run, it joins that run.",
        .options = {{"name", "NAME", "What to call the agent (default: the command's name)"},
                    {"sandbox", NULL, "Let it write only to the working directory and its own state"}},
        .min_args = 1,
        .max_args = VERB_ARGS_ANY,
        .takes_command = true,
        .run = run,
};
