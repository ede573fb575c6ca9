/* The one message for memory that ran out. */
#pragma once

#include "base/log.h"

/* Logs that memory ran out, and gives -ENOMEM. */
static inline int oom_log(void) {
        log_line("out of memory");
        return -ENOMEM;
}
