#include "ui/pager.h"

#include <signal.h>

FILE *pager_start(Output *out) {
        const char *command = getenv("PAGER") ?: "command -v less >/dev/null && exec less; exec cat";
        FILE *pager;

        if (out->width == 0 || !*command || setenv("LESS", "FRX", false) < 0)
                return NULL;

        pager = popen(command, "we"); /* NOLINT(cert-env33-c): a pager is a command line of the person's own */
        if (pager) {
                out->fd = fileno(pager);
                /* Ctrl-C is the pager's. */
                signal(SIGINT, SIG_IGN);
        }
        return pager;
}

void pager_finish(FILE *pager, Output *out) {
        (void) output_flush(out);
        if (pager)
                pclose(pager);
        out->fd = STDOUT_FILENO;
}
