/* Text for a person, a line at a time.
 *
 * Everything that is formatted here is taken for hostile and made visible, newlines included, so only
 * output_newline() and output_line() can end a line. On a terminal, lines are wrapped here and not by the terminal:
 * padding could otherwise put an agent's words at the left margin, where they would pass for ours. */
#pragma once

#include "base/json.h"

typedef enum Style {
        STYLE_PLAIN,
        STYLE_BOLD,
        STYLE_DIM,
        STYLE_RED,
        STYLE_GREEN,
        STYLE_YELLOW,
        STYLE_CYAN,
        STYLE_ALARM,
} Style;

typedef struct Output {
        int fd;
        bool color;
        size_t width, height; /* 0 where it is no terminal */
        size_t rows;          /* written so far */
        Buffer line;
        size_t hang;
        Buffer ready;
        int error;
} Output;

/* Colour is for a terminal, unless NO_COLOR is set or TERM is "dumb". */
void output_open(Output *out, int fd);
/* Flushes and frees; for _cleanup_(). */
void output_close(Output *out);
/* Writes the finished lines. Returns the first error since output_open(), which it has logged. */
int output_flush(Output *out);

void output_printf(Output *out, const char *format, ...) _printf_(2, 3);
void output_styled(Output *out, Style style, const char *format, ...) _printf_(3, 4);
void output_bytes(Output *out, Style style, const char *data, size_t size);
/* Pads the line with spaces up to a column. */
void output_pad(Output *out, size_t column);
/* If this line wraps, its further rows start at the present column. */
void output_hang(Output *out);
void output_newline(Output *out);
/* Whether the line has room for this text, which must be visible as it is. */
bool output_fits(const Output *out, const char *text);
/* Ends the line, and leaves it to the terminal to wrap: for a command that is to be copied. */
void output_newline_unwrapped(Output *out);
/* output_printf() and output_newline(). */
void output_line(Output *out, const char *format, ...) _printf_(2, 3);
/* Ends the line with no newline, and flushes: for a question. */
int output_prompt(Output *out);

/* Prints a value to stdout as ASCII: indented on a terminal, else on one line. */
int output_json(const json_t *value);
