#include "fd-store.h"

#include <stdio.h>
#include <systemd/sd-daemon.h>

#include "base/cleanup.h"
#include "base/strv.h"

static const char *const names[STORED_COUNT] = {
        [STORED_BACKLOG] = "backlog",
        [STORED_CONNECTOR] = "connector",
        [STORED_STATE] = "state",
};

bool fd_store_exists(void) {
        return getenv("NOTIFY_SOCKET");
}

int fd_store_put(const int fds[static STORED_COUNT]) {
        int r = 0;

        for (size_t i = 0; r >= 0 && i < STORED_COUNT; i++) {
                char message[64];

                /* Otherwise the connector would be closed for the error by which it reports an overflow. */
                snprintf(message, sizeof message, "FDSTORE=1\nFDPOLL=0\nFDNAME=%s", names[i]);
                r = sd_pid_notify_with_fds(0, false, message, &fds[i], 1);
        }
        return r < 0 ? r : 0;
}

void fd_store_take(int ret[static STORED_COUNT]) {
        _cleanup_(strv_freep) char **passed = NULL;
        int count = sd_listen_fds_with_names(true, &passed);

        for (size_t kind = 0; kind < STORED_COUNT; kind++)
                ret[kind] = -1;

        for (int i = 0; i < count; i++) {
                _cleanup_close_ int fd = SD_LISTEN_FDS_START + i;

                (void) sd_notifyf(false, "FDSTOREREMOVE=1\nFDNAME=%s", passed[i]);
                for (size_t kind = 0; kind < STORED_COUNT; kind++)
                        if (ret[kind] < 0 && streq(passed[i], names[kind]))
                                ret[kind] = take_fd(&fd);
        }
}
