#include "report/notice.h"

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timing.h"
#include "report/notice-pipe.h"
#include "report/notice-terminal.h"
#include "syntax/span.h"

#define INDENT "         "
#define NAME_SHOWN_MAX 40
#define PATH_SHOWN_MAX 200
#define TOLD_MAX 256

/* However many files and commands there are, one reader gets this many notices in NOTICE_BURST_SPAN. */
#define BURST_MAX 8
/* Each notice to an agent costs a fork, and an agent can make any number of pipes. */
#define PIPE_BURST_MAX 32

typedef struct Told {
        usec_t time; /* 0 if the entry is free */
        uint64_t reader;
        uint64_t file;
        pid_t job;
        bool by_pipe;
        bool waiting;
        bool sleeping;
} Told;

typedef struct Suggestion {
        pid_t loader;
        bool needs_root;
        char program[PATH_MAX];
} Suggestion;

struct Notices {
        Suggestion suggestion;
        Told told[TOLD_MAX]; /* a ring */
        size_t next;
        uint64_t seed;
        PipeWriter writer;
};

int notices_new(Notices **ret) {
        Notices *notices = calloc(1, sizeof *notices);

        if (!notices)
                return -ENOMEM;

        notices->seed = map_seed();
        *ret = notices;
        return 0;
}

void notices_free(Notices *notices) {
        if (!notices)
                return;

        pipe_writer_done(&notices->writer);
        free(notices);
}

/* With bare spaces, a name that wraps at the right place could pass for a line of ours. */
static void put_word(Buffer *text, const char *s, size_t length) {
        for (const char *space; (space = memchr(s, ' ', length)); s = space + 1) {
                text_visible(text, s, (size_t) (space - s));
                buffer_puts(text, "\\ ");
                length -= (size_t) (space - s) + 1;
        }
        text_visible(text, s, length);
}

/* A long text loses its middle, so that it cannot push the rest of the notice off the screen. */
static void put_visible(Buffer *text, const char *s, size_t limit) {
        size_t length = strlen(s), head = limit / 2, tail;

        if (length <= limit) {
                put_word(text, s, length);
                return;
        }

        tail = length - limit / 2;
        for (int i = 0; i < 3 && (s[head] & 0xC0) == 0x80; i++)
                head--;
        for (int i = 0; i < 3 && (s[tail] & 0xC0) == 0x80; i++)
                tail++;
        put_word(text, s, head);
        buffer_puts(text, "[...]");
        put_word(text, s + tail, length - tail);
}

static void put_name(Buffer *text, const char *name, const char *unknown) {
        if (name)
                put_visible(text, name, NAME_SHOWN_MAX);
        else
                buffer_puts(text, unknown);
}

static void put_headline(Buffer *text, const Notice *notice) {
        const char *rest = notice->home && !streq(notice->home, "/") ? path_below(notice->path, notice->home) : NULL;
        const char *verb = notice->writing ? "changing" : notice->executing ? "running" : "loading";

        buffer_puts(text, notice->parked    ? "handoff: ran "
                          : notice->waiting ? "handoff: paused "
                                            : "handoff: stopped ");
        put_name(text, notice->loader_exe ? path_name(notice->loader_exe) : NULL, "a program");
        if (notice->parked)
                buffer_printf(text, " without a change to %s", rest ? "~/" : "");
        else
                buffer_printf(text, " %s %s %s", notice->waiting ? "before" : "from", verb, rest ? "~/" : "");
        put_visible(text, rest ?: notice->path, PATH_SHOWN_MAX);
        if (notice->directive) {
                buffer_puts(text, " (");
                put_visible(text, notice->directive, NAME_SHOWN_MAX);
                if (notice->others > 0)
                        buffer_printf(text, " and %zu more", notice->others);
                buffer_putc(text, ')');
        }
        buffer_putc(text, '\n');
}

static void put_age(Buffer *text, usec_t age) {
        static const struct {
                const char *name;
                usec_t length;
        } units[] = {{"day", USEC_PER_DAY}, {"hour", USEC_PER_HOUR}, {"minute", USEC_PER_MINUTE}};

        for (size_t i = 0; i < ELEMENTSOF(units); i++) {
                long long n = age / units[i].length;

                if (n > 0) {
                        buffer_printf(text, " %lld %s%s ago", n, units[i].name, n > 1 ? "s" : "");
                        return;
                }
        }
        buffer_puts(text, " just now");
}

static void put_author(Buffer *text, const Notice *notice) {
        if (notice->origin == ORIGIN_UNKNOWN) {
                buffer_puts(text, INDENT "changed while Handoff could not see by whom\n");
                return;
        }

        buffer_puts(text, notice->origin == ORIGIN_DEPUTY ? INDENT "written through " : INDENT "written by ");
        put_name(text, notice->agent, notice->origin == ORIGIN_DEPUTY ? "a service" : "an agent");
        if (notice->origin == ORIGIN_MIXED)
                buffer_puts(text, " (you or its agent)");
        else if (notice->run > 0)
                buffer_printf(text, " (run %lld)", (long long) notice->run);
        if (notice->written > 0)
                put_age(text, clock_wall() - notice->written);
        buffer_putc(text, '\n');
}

static const char *advice(const Notice *notice) {
        if (notice->loader_in_run && notice->parked)
                return INDENT "The change is out of the file, and takes effect only if the user approves it.\n" INDENT
                              "Do not make it again, and do not look for another way to the same effect.\n" INDENT
                              "Take it back with 'handoff withdraw FILE', or ask the user to decide.\n";
        if (notice->loader_in_run)
                return INDENT "This is the user's security policy and not a fault: only they can allow it.\n" INDENT
                              "Do not retry, and do not look for another way to the same effect.\n" INDENT
                              "Stop, tell the user what you wanted and why, and ask them to decide.\n";
        if (notice->waiting)
                return INDENT "to see it and decide, in another terminal: handoff review\n" INDENT
                              "(or use the desktop notification); waiting, Ctrl-C gives up\n";
        if (notice->sleeping)
                return INDENT "it cannot wait for a decision, because the machine is going to sleep\n" INDENT
                              "to see it and decide: handoff review\n";
        return INDENT "to see it and decide: handoff review\n";
}

/* The line is there to be pasted, so a path that a shell would not take as it stands is left for the user to type. */
static void put_suggestion(Buffer *text, const Suggestion *suggestion) {
        bool plain = strlen(suggestion->program) <= PATH_SHOWN_MAX;

        for (const char *c = suggestion->program; *c; c++)
                plain &= byte_is_word(*c) || byte_in(*c, "/.+-");
        buffer_printf(text, INDENT "to let it read held files: %shandoff viewer add %s\n",
                      suggestion->needs_root ? "sudo " : "", plain ? suggestion->program : "PATH");
}

static int notice_format(const Notices *notices, const Notice *notice, Buffer *text) {
        put_headline(text, notice);
        if (!notice->loader_in_run)
                put_author(text, notice);
        buffer_puts(text, advice(notice));
        if (notices->suggestion.loader == notice->loader && !notice->executing && !notice->parked)
                put_suggestion(text, &notices->suggestion);
        if (notice->loader_in_run && !notice->writing)
                buffer_puts(text, INDENT "They can do so in a terminal of their own, with: handoff review\n");
        return buffer_error(text);
}

/* A job of 0 stands for whatever runs in the background, and is content with any notice of the file. */
static bool was_told(const Notices *notices, const Told *news) {
        for (const Told *told = notices->told; told < notices->told + TOLD_MAX; told++)
                if (told->time != 0 && news->time - told->time < NOTICE_FOLD_SPAN && told->reader == news->reader &&
                    told->file == news->file && (told->waiting || !news->waiting) &&
                    (told->sleeping || !news->sleeping) && (news->job == 0 || told->job == news->job))
                        return true;
        return false;
}

static bool is_flood(const Notices *notices, const Told *news) {
        size_t to_reader = 0, by_pipe = 0;

        for (const Told *told = notices->told; told < notices->told + TOLD_MAX; told++)
                if (told->time != 0 && news->time - told->time < NOTICE_BURST_SPAN) {
                        to_reader += told->reader == news->reader;
                        by_pipe += told->by_pipe;
                }
        return to_reader >= BURST_MAX || (news->by_pipe && by_pipe >= PIPE_BURST_MAX);
}

static void remember(Notices *notices, const Told *news) {
        notices->told[notices->next] = *news;
        notices->next = (notices->next + 1) % TOLD_MAX;
}

static bool post_to_terminal(Notices *notices, const Notice *notice, Told news) {
        _cleanup_(terminal_done) Terminal terminal = {.fd = -1};
        _cleanup_(buffer_done) Buffer text = {0};

        if (terminal_open(notice->loader, notice->owner, &terminal) < 0)
                return false;
        /* Otherwise the terminal shows the agent's own interface, and the agent would not read it. */
        if (notice->loader_in_run && !terminal_is_behind(&terminal, notice->loader, STDERR_FILENO))
                return false;

        news.reader = (uint64_t) terminal.instance << 32 ^ terminal.device;
        /* Each typed command is told why it failed, however recently the last one was. */
        if (notice->waiting || terminal_runs_typed_command(&terminal, notice->loader))
                news.job = terminal.job;

        if (was_told(notices, &news))
                return true;
        if (is_flood(notices, &news) || notice_format(notices, notice, &text) < 0 ||
            terminal_write(&terminal, text.data) < 0)
                return false;

        remember(notices, &news);
        return true;
}

static void post_to_agent(Notices *notices, const Notice *notice, Told news) {
        _cleanup_(buffer_done) Buffer text = {0};
        ino_t inode;

        if (pipe_writer_address(notice->loader, &inode) < 0) {
                post_to_terminal(notices, notice, news);
                return;
        }

        news.reader = inode;
        news.by_pipe = true;
        if (was_told(notices, &news) || is_flood(notices, &news) || notice_format(notices, notice, &text) < 0)
                return;

        remember(notices, &news);
        (void) pipe_writer_send(&notices->writer, notice->loader, text.data);
}

void notices_suggest_viewer(Notices *notices, pid_t loader, const char *program, bool needs_root) {
        notices->suggestion.loader = loader;
        notices->suggestion.needs_root = needs_root;
        path_prefix(program, PATH_MAX, notices->suggestion.program);
}

bool notices_post(Notices *notices, const Notice *notice) {
        Told news = {
                .time = clock_monotonic(),
                .file = map_hash(notices->seed, notice->path, strlen(notice->path)) + notice->parked,
                .waiting = notice->waiting,
                .sleeping = notice->sleeping,
        };

        if (!notice->loader_in_run)
                return post_to_terminal(notices, notice, news);

        post_to_agent(notices, notice, news);
        return false;
}

bool notice_is_foreground(pid_t pid, uid_t owner) {
        _cleanup_(terminal_done) Terminal terminal = {.fd = -1};

        return terminal_open(pid, owner, &terminal) >= 0 && terminal_runs_typed_command(&terminal, pid);
}
