/* What the readers share: a cursor, the key of the entry being read, and the limits on both. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "syntax/span.h"
#include "syntax/syntax.h"

#define READING_END (-1)

typedef struct Line {
        Span text; /* without its end */
        unsigned number;
        size_t start, end; /* with it */
} Line;

typedef struct Reading {
        const char *data;
        size_t size;
        size_t position;
        unsigned line;
        bool transcoded; /* `data` is `converted`, so an offset in it says nothing about the file */
        Buffer converted;

        KeyPart key[SYNTAX_DEPTH_MAX];
        size_t depth;
        char names[SYNTAX_KEY_MAX];
        size_t names_size;
        Buffer value;

        EntryHandler handler;
        void *userdata;
        SyntaxError *error;
} Reading;

/* Runs `parse` on a new Reading. Every SyntaxReader is one call of this. */
int reading_run(int (*parse)(Reading *reading), const char *data, size_t size, EntryHandler handler, void *userdata,
                SyntaxError *ret_error);
/* The same for a syntax whose files may have SYNTAX_SIZE_MAX. */
int reading_run_large(int (*parse)(Reading *reading), const char *data, size_t size, EntryHandler handler,
                      void *userdata, SyntaxError *ret_error);

/* Returns -EBADMSG. */
static inline int reading_fail(Reading *reading, const char *cause) {
        *reading->error = (SyntaxError){.line = reading->line, .cause = cause};
        return -EBADMSG;
}

static inline int reading_peek_at(const Reading *reading, size_t ahead) {
        return ahead < reading->size - reading->position ? (unsigned char) reading->data[reading->position + ahead]
                                                         : READING_END;
}

static inline int reading_peek(const Reading *reading) {
        return reading_peek_at(reading, 0);
}

static inline int reading_next(Reading *reading) {
        int c = reading_peek(reading);

        reading->position += c != READING_END;
        reading->line += c == '\n';
        return c;
}

/* Steps over `text` if that comes next. */
bool reading_accept(Reading *reading, const char *text);
/* Steps over any of these bytes, and says over how many. */
size_t reading_skip(Reading *reading, const char *set);
bool reading_skip_bom(Reading *reading);
/* Reads exactly so many hexadecimal digits. */
bool reading_hex(Reading *reading, unsigned digits, uint32_t *ret);
/* Takes the next line, which ends in CRLF or in any byte of `ends`. False at the end of the input. */
bool reading_line(Reading *reading, const char *ends, Line *ret);
/* Passes each line after the byte order mark to `read_line`. */
int reading_lines(Reading *reading, const char *ends, int (*read_line)(Reading *reading, const Line *line));
/* Fails for a NUL or a CR inside the line, where loaders of one file disagree on whether that ends it. */
int reading_check_line(Reading *reading, const Line *line);
/* Goes on in a UTF-8 copy if the input starts with UTF-16's byte order mark. */
int reading_transcode(Reading *reading);

/* A NUL in a name is stored as the bytes C0 80, so that it neither ends the name nor equals anything else. */
int reading_push(Reading *reading, const char *name, size_t size);
int reading_push_lower(Reading *reading, const char *name, size_t size);
int reading_push_index(Reading *reading, size_t index);
/* Shortens the key to `depth` parts. */
void reading_pop_to(Reading *reading, size_t depth);

/* Reports `value` under the current key, and empties it. The entry's bytes are those from `start` to `end`. */
int reading_emit(Reading *reading, EntryType type, unsigned line, size_t start, size_t end);
/* Reports a line as a string under the current key and one more part. A `value` with no data is null. */
int reading_emit_line(Reading *reading, Span name, Span value, const Line *line);
