#include "report/alert-sink.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/buffer.h"
#include "base/io.h"

struct AlertSink {
        struct sockaddr_un journal;
        int journal_fd;   /* -1 for stderr only */
        int console_fd;   /* our own non-blocking description of stderr's pipe or terminal, or -1 */
        Buffer datagrams; /* each ends in a NUL */
        Buffer lines;
};

/* O_NONBLOCK on stderr itself would be set for the shell that shares it too. */
static int reopen_console(void) {
        struct stat st;

        if (fstat(STDERR_FILENO, &st) < 0 || !(S_ISFIFO(st.st_mode) || S_ISCHR(st.st_mode)))
                return -1;
        return io_reopen(STDERR_FILENO, O_WRONLY | O_NONBLOCK | O_NOCTTY);
}

int alert_sink_new(const char *journal, AlertSink **ret) {
        _cleanup_(alert_sink_freep) AlertSink *sink = malloc(sizeof *sink);

        if (!sink)
                return -ENOMEM;
        *sink = (AlertSink){.journal.sun_family = AF_UNIX, .journal_fd = -1, .console_fd = reopen_console()};

        if (journal) {
                snprintf(sink->journal.sun_path, sizeof sink->journal.sun_path, "%s", journal);
                sink->journal_fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
                if (sink->journal_fd < 0)
                        return negative_errno();
        }

        *ret = TAKE_PTR(sink);
        return 0;
}

void alert_sink_free(AlertSink *sink) {
        closep(&sink->journal_fd);
        closep(&sink->console_fd);
        buffer_done(&sink->datagrams);
        buffer_done(&sink->lines);
        free(sink);
}

static int journal_send(const AlertSink *sink, const char *datagram) {
        const struct sockaddr *to = (const struct sockaddr *) &sink->journal;

        if (sendto(sink->journal_fd, datagram, strlen(datagram), MSG_NOSIGNAL, to, sizeof sink->journal) < 0)
                return negative_errno();
        return 0;
}

static ssize_t console_write(const AlertSink *sink, const char *data, size_t size) {
        struct pollfd console = {.fd = STDERR_FILENO, .events = POLLOUT};
        ssize_t n;

        if (sink->console_fd >= 0)
                return write(sink->console_fd, data, size);

        n = send(STDERR_FILENO, data, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (n >= 0 || errno != ENOTSOCK)
                return n;

        /* A file, or another user's pipe, which has room for PIPE_BUF bytes when it polls as writable. */
        if (poll(&console, 1, 0) <= 0)
                return 0;
        return write(STDERR_FILENO, data, size < PIPE_BUF ? size : PIPE_BUF);
}

/* An outage of the journal keeps the queue for its return. */
static void flush_datagrams(AlertSink *sink) {
        size_t sent = 0;

        while (sent < sink->datagrams.size) {
                int r = journal_send(sink, sink->datagrams.data + sent);

                if (r < 0 && r != -EMSGSIZE)
                        break;
                sent += strlen(sink->datagrams.data + sent) + 1;
        }
        if (sent > 0)
                buffer_consume(&sink->datagrams, sent);
}

/* A line at a time, so that a pipe keeps each in one piece beside other writers' lines. */
static void flush_lines(AlertSink *sink) {
        size_t sent = 0;

        while (sent < sink->lines.size) {
                const char *line = sink->lines.data + sent;
                ssize_t n = console_write(sink, line, strcspn(line, "\n") + 1);

                if (n == 0 || (n < 0 && (errno == EAGAIN || errno == EINTR)))
                        break;
                sent = n < 0 ? sink->lines.size : sent + (size_t) n;
        }
        if (sent > 0)
                buffer_consume(&sink->lines, sent);
}

bool alert_sink_flush(AlertSink *sink) {
        flush_datagrams(sink);
        flush_lines(sink);
        return sink->datagrams.size == 0 && sink->lines.size == 0;
}

static int enqueue(Buffer *queue, const char *data, size_t size) {
        int r;

        if (queue->size + size >= ALERT_QUEUE_MAX)
                return -ENOBUFS;

        r = buffer_append(queue, data, size);
        queue->failed = false;
        return r;
}

static int put_journal(AlertSink *sink, const AlertEntry *entry) {
        _cleanup_(buffer_done) Buffer text = {0};
        int r;

        r = alert_entry_for_journal(entry, &text);
        if (r < 0)
                return r;

        flush_datagrams(sink);
        r = sink->datagrams.size > 0 ? -EAGAIN : journal_send(sink, text.data);
        return r == -EAGAIN ? enqueue(&sink->datagrams, text.data, text.size + 1) : r;
}

static int put_console(AlertSink *sink, const AlertEntry *entry) {
        _cleanup_(buffer_done) Buffer text = {0};
        int r;

        r = alert_entry_for_console(entry, &text);
        if (r < 0)
                return r;

        r = enqueue(&sink->lines, text.data, text.size);
        flush_lines(sink);
        return r;
}

int alert_sink_put(AlertSink *sink, const AlertEntry *entry) {
        int r = sink->journal_fd >= 0 ? put_journal(sink, entry) : -ENOENT;

        return r >= 0 || r == -ENOBUFS ? r : put_console(sink, entry);
}
