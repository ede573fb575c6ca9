/* Where alerts go: the journal's socket or else stderr, behind a bounded queue. No call here waits for either.
 * sd_journal_send() would, and journald may itself be waiting for the gate. */
#pragma once

#include "base/cleanup.h"
#include "report/alert-entry.h"

#define ALERT_JOURNAL_SOCKET "/run/systemd/journal/socket"
#define ALERT_QUEUE_MAX ((size_t) 1024 * 1024)

typedef struct AlertSink AlertSink;

/* `journal` is the path of its socket, or NULL for stderr only. */
int alert_sink_new(const char *journal, AlertSink **ret);
void alert_sink_free(AlertSink *sink);
DEFINE_CLEANUP(AlertSink *, alert_sink_free)

/* Sends or queues it. -ENOBUFS if the queue is full. */
int alert_sink_put(AlertSink *sink, const AlertEntry *entry);
/* Sends as much of the queue as is taken at once. Returns whether it is empty. */
bool alert_sink_flush(AlertSink *sink);
