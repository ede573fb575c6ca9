/* The text of an alert: its kind's MESSAGE_ID, its sentence and its fields, with all hostile text made visible. */
#pragma once

#include "base/buffer.h"
#include "report/alert.h"

typedef struct AlertEntry {
        const Alert *alert;
        uint64_t count; /* how many alerts it stands for */
        bool flood;     /* they were different ones, and `alert` is the last of them */
} AlertEntry;

/* One datagram of the journal's native protocol. */
int alert_entry_for_journal(const AlertEntry *entry, Buffer *buffer);
/* One line: `handoffd: alert: ` and NAME=value for each field, in quotes if it has a space. No value holds a quote,
 * an equals sign or a newline, so not even grep takes a part of one for a field. */
int alert_entry_for_console(const AlertEntry *entry, Buffer *buffer);
