/* An event of the daemon's log, as one line. */
#pragma once

#include "ui/output.h"

void event_show(Output *out, const json_t *event, bool with_path);
