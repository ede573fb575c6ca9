#include "ui/output.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "base/io.h"
#include "base/log.h"
#include "base/text.h"
#include "ui/wrap.h"

#define FLUSH_SIZE ((size_t) 32 << 10)

static bool wants_color(void) {
        return !*(getenv("NO_COLOR") ?: "") && !streq(getenv("TERM") ?: "dumb", "dumb");
}

void output_open(Output *out, int fd) {
        struct winsize size;

        *out = (Output){.fd = fd};
        if (ioctl(fd, TIOCGWINSZ, &size) < 0)
                return;

        out->color = wants_color();
        out->width = size.ws_col ?: 80;
        out->height = size.ws_row ?: 24;
        /* For wcwidth(). What we print is UTF-8 whatever the user's locale. */
        (void) setlocale(LC_CTYPE, "C.UTF-8");
}

int output_flush(Output *out) {
        if (out->error == 0) {
                out->error = out->line.failed || out->ready.failed
                                     ? -ENOMEM
                                     : io_write(out->fd, out->ready.data, out->ready.size);
                if (out->error < 0)
                        log_with_errno(out->error, "cannot write the output");
        }
        buffer_truncate(&out->ready, 0);
        return out->error;
}

void output_close(Output *out) {
        (void) output_flush(out);
        buffer_done(&out->line);
        buffer_done(&out->ready);
}

void output_bytes(Output *out, Style style, const char *data, size_t size) {
        static const char *const codes[] = {
                [STYLE_BOLD] = "1",    [STYLE_DIM] = "2",   [STYLE_RED] = "31",     [STYLE_GREEN] = "32",
                [STYLE_YELLOW] = "33", [STYLE_CYAN] = "36", [STYLE_ALARM] = "1;31",
        };
        bool styled = out->color && style != STYLE_PLAIN && size > 0;

        if (styled)
                buffer_printf(&out->line, "\033[%sm", codes[style]);
        text_visible(&out->line, data, size);
        if (styled)
                buffer_puts(&out->line, "\033[0m");
}

_printf_(3, 0) static void output_format(Output *out, Style style, const char *format, va_list ap) {
        _cleanup_(buffer_done) Buffer bytes = {0};
        _cleanup_json_ json_t *value = NULL;
        _cleanup_free_ char *text = NULL;

        if (vasprintf(&text, format, ap) < 0) {
                text = NULL;
                out->line.failed = true;
                return;
        }

        /* Text from a reply has stand-ins for bytes that are not UTF-8. Other text may have the bytes themselves. */
        value = json_string(text);
        if (json_to_bytes(value, &bytes) < 0)
                output_bytes(out, style, text, strlen(text));
        else
                output_bytes(out, style, bytes.data, bytes.size);
}

void output_printf(Output *out, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        output_format(out, STYLE_PLAIN, format, ap);
        va_end(ap);
}

void output_styled(Output *out, Style style, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        output_format(out, style, format, ap);
        va_end(ap);
}

void output_line(Output *out, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        output_format(out, STYLE_PLAIN, format, ap);
        va_end(ap);
        output_newline(out);
}

void output_pad(Output *out, size_t column) {
        for (size_t n = wrap_columns(buffer_string(&out->line)); n < column; n++)
                buffer_putc(&out->line, ' ');
}

void output_hang(Output *out) {
        out->hang = wrap_columns(buffer_string(&out->line));
}

static void end_line(Output *out) {
        out->rows += wrap_line(&out->ready, buffer_string(&out->line), out->width, out->hang);
        buffer_truncate(&out->line, 0);
        out->hang = 0;
}

void output_newline(Output *out) {
        end_line(out);
        buffer_putc(&out->ready, '\n');
        if (out->ready.size > FLUSH_SIZE)
                (void) output_flush(out);
}

bool output_fits(const Output *out, const char *text) {
        return out->width == 0 || wrap_columns(buffer_string(&out->line)) + wrap_columns(text) <= out->width;
}

void output_newline_unwrapped(Output *out) {
        size_t width = out->width, columns = wrap_columns(buffer_string(&out->line));

        out->width = 0;
        output_newline(out);
        out->width = width;
        out->rows += width > 0 && columns > 0 ? (columns - 1) / width : 0;
}

int output_prompt(Output *out) {
        end_line(out);
        return output_flush(out);
}

int output_json(const json_t *value) {
        _cleanup_(output_close) Output out = {.fd = STDOUT_FILENO};

        if (json_format(value, isatty(out.fd) ? JSON_INDENT(2) : 0, &out.ready) < 0)
                out.ready.failed = true;
        buffer_putc(&out.ready, '\n');
        return output_flush(&out);
}
