/* Connections: which of those to privileged sockets were a run's, for the audit log. The event loop calls it. */
#pragma once

#include "proc/lineage.h"
#include "proc/sockets.h"
#include "report/audit.h"

typedef struct Connections {
        Sockets *sockets;
        Lineage *lineage;
        Audit *audit;
        SocketLosses lost; /* since the daemon started */
} Connections;

/* Call it before lineage_retire(), while the lineage still knows who made them. */
void connections_drain(Connections *connections);
