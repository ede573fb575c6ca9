#include "track/connections.h"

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
}

void connections_drain(Connections *connections) {
        SocketReports reports = sockets_take_reports(connections->sockets);

        /* As for the feed: a process's fork is queued before anything that it does. */
        if (reports.count > 0)
                lineage_drain(connections->lineage);
        for (size_t i = 0; i < reports.count; i++)
                log_report(connections, &reports.items[i]);
        free(reports.items);
}
