#include "track/connections.h"

#include <stdio.h>

#include "proc/process.h"
#include "proc/sockets-rules.h"

static void log_report(Connections *connections, const SocketReport *report) {
        Process *process = lineage_writer(connections->lineage, (pid_t) report->pid);
        const SocketName *name = &report->name;
        char path[SOCKET_NAME_MAX + 1] = "";

        /* A server that an agent started, such as its own tmux, gives it nothing new. */
        if (!report->refused && (!process->run || (report->server > 0 &&
                                                   lineage_writer(connections->lineage, (pid_t) report->server)->run)))
                return;

        if (name->start <= name->end && name->end <= SOCKET_NAME_MAX)
                memcpy(path, name->bytes + name->start, name->end - name->start);
        audit_connected(connections->audit, process, path, report->refused);
        if (!report->refused)
                lineage_note_connection(connections->lineage, process->pid, (pid_t) report->server, path);
}

/* Repeats of an alert are folded into the last, so each one gives both totals. */
static void report_losses(Connections *connections, const SocketLosses *more) {
        SocketLosses *lost = &connections->lost;
        char unseen[128] = "", unrefused[160] = "", text[320];

        if (more->reports == 0 && more->members == 0)
                return;

        lost->reports += more->reports;
        lost->members += more->members;
        if (lost->reports > 0)
                snprintf(unseen, sizeof unseen, "%llu connections to privileged sockets came too fast and went unseen",
                         (unsigned long long) lost->reports);
        if (lost->members > 0)
                snprintf(unrefused, sizeof unrefused,
                         "the kernel had no room to follow a run's process (%llu tries), so its connections to "
                         "privileged sockets cannot be refused",
                         (unsigned long long) lost->members);
        snprintf(text, sizeof text, "%s%s%s", unseen, *unseen && *unrefused ? "; " : "", unrefused);
        audit_trouble(connections->audit, NULL, 0, text);
}

void connections_drain(Connections *connections) {
        SocketReports reports = sockets_take_reports(connections->sockets);

        /* As for the feed: a process's fork is queued before anything that it does. */
        if (reports.count > 0)
                lineage_drain(connections->lineage);
        for (size_t i = 0; i < reports.count; i++)
                log_report(connections, &reports.items[i]);
        free(reports.items);
        report_losses(connections, &reports.lost);
}
