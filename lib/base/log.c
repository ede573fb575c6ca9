#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/io.h"
#include "base/text.h"

_printf_(2, 0) static void log_write(int error, const char *format, va_list ap) {
        _cleanup_(buffer_done) Buffer line = {0};
        char message[2 * PATH_MAX];

        vsnprintf(message, sizeof message, format, ap);
        buffer_printf(&line, "%s: ", program_invocation_short_name);
        text_visible(&line, message, strlen(message));
        if (error < 0)
                buffer_printf(&line, ": %s", strerrordesc_np(-error) ?: "Unknown error");

        if (buffer_putc(&line, '\n') < 0)
                dprintf(STDERR_FILENO, "%s: out of memory\n", program_invocation_short_name);
        else
                (void) io_write(STDERR_FILENO, line.data, line.size);
}

void log_line(const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        log_write(0, format, ap);
        va_end(ap);
}

void log_with_errno(int error, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        log_write(error, format, ap);
        va_end(ap);
}
