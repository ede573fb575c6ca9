/* The pin: the one file that the helper is rewriting. Meanwhile nobody else's open of it is answered, and it is not
 * checked. The rewriter sets it, and only the event loop reads it. */
#pragma once

#include <sys/stat.h>

#include "ledger/file-id.h"

typedef struct Pin {
        bool set;
        FileId file;
        dev_t device;
        ino_t inode;
        bool writing; /* the helper may be at work */
        pid_t helper; /* 0 until it has said, and once its last event has been read */
} Pin;

static inline bool pin_holds(const Pin *pin, const struct stat *st) {
        return pin->set && pin->device == st->st_dev && pin->inode == st->st_ino;
}
