#include "ui/ask.h"

#include <strings.h>
#include <termios.h>

#include "base/log.h"

bool ask_is_possible(void) {
        return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

int ask_require(const char *verb) {
        if (ask_is_possible())
                return 0;

        log_line("there is no terminal to ask on; to %s without being asked, add --yes", verb);
        return -ENOTTY;
}

int ask_confirm(Output *out, const char *refusal) {
        char answer[256] = "";
        ssize_t n;
        int r;

        output_printf(out, " [y/N] ");
        (void) tcflush(STDIN_FILENO, TCIFLUSH);
        r = output_prompt(out);
        if (r < 0)
                return r;

        n = read(STDIN_FILENO, answer, sizeof answer - 1);
        if (n <= 0)
                output_newline(out);
        answer[strcspn(answer, " \r\n")] = 0;
        if (strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0)
                return 0;

        output_line(out, "%s", refusal);
        return -ECANCELED;
}

static int read_key(const struct termios *mode, const char *keys) {
        for (;;) {
                unsigned char typed[256];
                ssize_t n = TEMP_FAILURE_RETRY(read(STDIN_FILENO, typed, sizeof typed));

                if (n <= 0 || typed[0] == mode->c_cc[VINTR] || typed[0] == mode->c_cc[VEOF])
                        return -ECANCELED;
                /* Several bytes at once are an arrow key or a paste, and no decision. */
                if ((n == 1 || (n == 2 && typed[1] == '\n')) && typed[0] && strchr(keys, typed[0]))
                        return typed[0];
        }
}

int ask_key(Output *out, const char *keys) {
        struct termios saved, raw;
        int r;

        if (tcgetattr(STDIN_FILENO, &saved) < 0)
                return log_errno(negative_errno(), "cannot use the terminal");

        raw = saved;
        raw.c_lflag &= ~(tcflag_t) (ICANON | ECHO | ISIG);
        raw.c_cc[VMIN] = 1;
        raw.c_cc[VTIME] = 0;
        if (tcsetattr(STDIN_FILENO, TCSAFLUSH, &raw) < 0)
                return log_errno(negative_errno(), "cannot use the terminal");

        r = output_prompt(out);
        if (r >= 0)
                r = read_key(&saved, keys);
        (void) tcsetattr(STDIN_FILENO, TCSANOW, &saved);

        output_line(out, "%c", r > 0 ? r : ' ');
        return r;
}
