/* An event of the daemon's log, as one line. */
#pragma once

#include "ui/output.h"

void event_show(Output *out, const json_t *event);
/* As a sentence in the history of its file. */
void event_tell(Output *out, const json_t *event);
