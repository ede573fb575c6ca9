#include "syntax/toml-scalar.h"

#include "base/text.h"

#define DIGITS "0123456789"

static int read_escape(Reading *reading, bool multiline) {
        static const char written[] = "btnfre\"\\", meant[] = "\b\t\n\f\r\x1B\"\\";
        int c = reading_peek(reading);
        uint32_t code;

        if (byte_in(c, written))
                return buffer_putc(&reading->value, meant[strchr(written, reading_next(reading)) - written]);

        if (byte_in(c, "xuU")) {
                reading_next(reading);
                if (!reading_hex(reading,
                                 c == 'x'   ? 2
                                 : c == 'u' ? 4
                                            : 8,
                                 &code) ||
                    code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
                        return reading_fail(reading, "an escape that names no character");
                return text_encode(&reading->value, code);
        }

        reading_skip(reading, " \t");
        if (!multiline || !toml_accept_newline(reading))
                return reading_fail(reading, "an unknown escape");
        while (reading_skip(reading, " \t") > 0 || toml_accept_newline(reading))
                continue;
        return 0;
}

/* `quote` is the delimiter, of one or three bytes, and has been read. */
static int read_string(Reading *reading, const char *quote) {
        bool multiline = quote[1] != 0;
        int r = 0;

        if (multiline)
                toml_accept_newline(reading);

        while (r >= 0 && !reading_accept(reading, quote)) {
                if (multiline && toml_accept_newline(reading))
                        r = buffer_putc(&reading->value, '\n');
                else if (quote[0] == '"' && reading_accept(reading, "\\"))
                        r = read_escape(reading, multiline);
                else if (toml_is_text(reading_peek(reading)))
                        r = buffer_putc(&reading->value, (char) reading_next(reading));
                else
                        r = reading_fail(reading, "a string with a control character or no closing quote");
        }

        /* Of up to five quotes, the last three close the string. */
        for (int i = 0; i < 2 && r >= 0 && multiline && reading_peek(reading) == quote[0]; i++)
                r = buffer_putc(&reading->value, (char) reading_next(reading));
        return r;
}

int toml_read_name(Reading *reading) {
        if (reading_accept(reading, "\""))
                return read_string(reading, "\"");
        if (reading_accept(reading, "'"))
                return read_string(reading, "'");

        while (byte_is_word(reading_peek(reading)) || reading_peek(reading) == '-')
                if (buffer_putc(&reading->value, (char) reading_next(reading)) < 0)
                        return -ENOMEM;
        return reading->value.size > 0 ? 0 : reading_fail(reading, "a key was expected");
}

/* A number of exactly `digits` digits from `low` to `high`, or -1. */
static int read_field(Reading *reading, unsigned digits, int low, int high) {
        int value = 0;

        while (digits-- > 0) {
                if (!byte_is_digit(reading_peek(reading)))
                        return -1;
                value = value * 10 + reading_next(reading) - '0';
        }
        return value >= low && value <= high ? value : -1;
}

static bool skip_hour_and_minute(Reading *reading) {
        return read_field(reading, 2, 0, 23) >= 0 && reading_accept(reading, ":") && read_field(reading, 2, 0, 59) >= 0;
}

static bool skip_time(Reading *reading) {
        if (!skip_hour_and_minute(reading))
                return false;
        if (!reading_accept(reading, ":"))
                return true;
        /* 60 is a leap second. */
        if (read_field(reading, 2, 0, 60) < 0)
                return false;
        return !reading_accept(reading, ".") || reading_skip(reading, DIGITS) > 0;
}

static int days_in(int year, int month) {
        if (month == 2)
                return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
        return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

static bool skip_date(Reading *reading) {
        int year = read_field(reading, 4, 1, 9999), month;

        if (year < 0 || !reading_accept(reading, "-"))
                return false;
        month = read_field(reading, 2, 1, 12);
        if (month < 0 || !reading_accept(reading, "-") || read_field(reading, 2, 1, days_in(year, month)) < 0)
                return false;
        if (!byte_in(reading_peek(reading), "Tt ") || !byte_is_digit(reading_peek_at(reading, 1)))
                return true;

        reading_next(reading);
        if (!skip_time(reading))
                return false;
        if (reading_accept(reading, "+") || reading_accept(reading, "-"))
                return skip_hour_and_minute(reading);
        if (byte_in(reading_peek(reading), "Zz"))
                reading_next(reading);
        return true;
}

static bool skip_digits(Reading *reading, const char *digits) {
        do {
                if (reading_skip(reading, digits) == 0)
                        return false;
        } while (reading_accept(reading, "_"));
        return true;
}

static void skip_sign(Reading *reading) {
        if (byte_in(reading_peek(reading), "+-"))
                reading_next(reading);
}

static bool skip_number(Reading *reading) {
        if (reading_accept(reading, "0x"))
                return skip_digits(reading, DIGITS "abcdefABCDEF");
        if (reading_accept(reading, "0o"))
                return skip_digits(reading, "01234567");
        if (reading_accept(reading, "0b"))
                return skip_digits(reading, "01");

        skip_sign(reading);
        if (reading_accept(reading, "inf") || reading_accept(reading, "nan"))
                return true;
        if (!reading_accept(reading, "0") && !skip_digits(reading, DIGITS))
                return false;
        if (reading_accept(reading, ".") && !skip_digits(reading, DIGITS))
                return false;
        if (!reading_accept(reading, "e") && !reading_accept(reading, "E"))
                return true;
        skip_sign(reading);
        return skip_digits(reading, DIGITS);
}

static bool skip_number_or_date(Reading *reading) {
        size_t n = 0;

        while (n < 4 && byte_is_digit(reading_peek_at(reading, n)))
                n++;
        if (n == 4 && reading_peek_at(reading, n) == '-')
                return skip_date(reading);
        if (n == 2 && reading_peek_at(reading, n) == ':')
                return skip_time(reading);
        return skip_number(reading);
}

int toml_read_scalar(Reading *reading, EntryType *ret_type) {
        static const char *const quotes[] = {"\"\"\"", "'''", "\"", "'"};
        size_t start = reading->position;

        for (size_t i = 0; i < ELEMENTSOF(quotes); i++)
                if (reading_accept(reading, quotes[i])) {
                        *ret_type = ENTRY_STRING;
                        return read_string(reading, quotes[i]);
                }

        if (reading_accept(reading, "true") || reading_accept(reading, "false"))
                *ret_type = ENTRY_BOOLEAN;
        else if (skip_number_or_date(reading))
                *ret_type = ENTRY_NUMBER;
        else
                return reading_fail(reading, "a value was expected");
        return buffer_append(&reading->value, reading->data + start, reading->position - start);
}
