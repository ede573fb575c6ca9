#include "syntax/shell-state.h"

static void read_until(Shell *shell, const char *ends, bool quoted, Buffer *word);

const char *shell_get(const Shell *shell, Span name) {
        return map_get(&shell->variables, name.data, name.size);
}

/* A long text is no path, but a long list of choices may hold one. */
static bool fits(Shell *shell, const char *word) {
        bool is_short = strlen(word) <= SHELL_WORD_MAX;

        shell_limit(shell, is_short || !strstr(word, MARK_OPEN), "a loop over more than 32 KiB of names");
        return is_short;
}

void shell_set(Shell *shell, Span name, const char *value) {
        char *copy = strdup(fits(shell, value) ? value : MARK_UNKNOWN);
        char *old = map_get(&shell->variables, name.data, name.size);

        if (!copy || map_put(&shell->variables, name.data, name.size, copy) < 0) {
                free(copy);
                shell_check(shell, -ENOMEM);
                return;
        }
        free(old);
}

void shell_dirname(const char *path, Buffer *output) {
        const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;

        if (strstr(path, MARK_OPEN) || (strstr(name, MARK_UNKNOWN) && !streq(path, MARK_SCRIPT "/" MARK_UNKNOWN)))
                buffer_puts(output, MARK_UNKNOWN);
        else if (byte_in(*path, MARKS) && !slash)
                buffer_printf(output, "%s/..", path);
        else if (WORD_IN(name, "..", ".", "") && slash)
                buffer_printf(output, "%s/..", path);
        else if (slash)
                buffer_append(output, path, slash == path ? 1 : (size_t) (slash - path));
        else
                buffer_putc(output, '.');
}

static void add_alternative(Buffer *choices, Span word) {
        const char *open = memchr(word.data, '{', word.size), *end = word.data + word.size;
        const char *close = open ? memchr(open, '}', (size_t) (end - open)) : NULL;

        buffer_puts(choices, choices->size == 0 ? MARK_OPEN : MARK_OR);
        for (const char *p = word.data; p < end; p++)
                if (close && p >= open && p <= close && byte_in(*p, "{,}"))
                        buffer_puts(choices, *p == '{' ? MARK_OPEN : *p == ',' ? MARK_OR : MARK_CLOSE);
                else
                        buffer_putc(choices, *p);
}

/* Whether it was quoted is no longer known, so a word with spaces counts both whole and split. */
void shell_add_choice(Buffer *choices, const char *word) {
        static const char spaces[] = " \t\n";

        add_alternative(choices, span_of(word));
        if (!strpbrk(word, spaces) || strstr(word, MARK_OPEN))
                return;

        for (size_t n; *(word += strspn(word, spaces)); word += n) {
                n = strcspn(word, spaces);
                add_alternative(choices, (Span){word, n});
        }
}

static void add_literal(Buffer *word, int c) {
        if (c == 0 || byte_in(c, MARKS))
                buffer_puts(word, MARK_UNKNOWN);
        else if (c != READING_END)
                buffer_putc(word, (char) c);
}

/* Outside a loop, a whole array is a command's arguments, and most of those are not run. */
static void add_value(Shell *shell, const char *value, bool one_member, Buffer *word) {
        if (value && *value == MARK_ARRAY[0])
                value = shell->in_loop || one_member ? value + 1 : NULL;
        buffer_puts(word, value && shell_spend(shell, strlen(value)) ? value : MARK_UNKNOWN);
}

static Span read_name(Reading *reading) {
        Span name = {reading->data + reading->position, 0};

        if (byte_in(reading_peek(reading), "0123456789@*#?$!-"))
                reading_next(reading);
        else
                while (byte_is_word(reading_peek(reading)))
                        reading_next(reading);
        name.size = (size_t) (reading->data + reading->position - name.data);
        return name;
}

/* Returns whether there is one, and it picks a single member. */
static bool read_subscript(Reading *reading) {
        if (reading_accept(reading, "[@]") || reading_accept(reading, "[*]") || !reading_accept(reading, "["))
                return false;

        while (reading_peek(reading) != READING_END && reading_next(reading) != ']')
                continue;
        return true;
}

static void read_braces(Shell *shell, Buffer *word) {
        _cleanup_(buffer_done) Buffer value = {0}, operand = {0};
        Reading *reading = shell->reading;
        const char *rest, *known = shell_get(shell, read_name(reading));

        add_value(shell, known, read_subscript(reading), &value);
        shell->nesting++;
        read_until(shell, "}", false, &operand);
        shell->nesting--;
        reading_next(reading);
        shell_check(shell, buffer_error(&value) ?: buffer_error(&operand));

        rest = buffer_string(&operand);
        if (WORD_IN(rest, "%/*", ":h", ":a:h", ":A:h"))
                shell_dirname(buffer_string(&value), word);
        else if (*rest == 0 || byte_in(rest[*rest == ':'], "?") || streq(rest, "%/"))
                buffer_puts(word, buffer_string(&value));
        else if (!byte_in(rest[*rest == ':'], "-="))
                buffer_puts(word, MARK_UNKNOWN);
        else if (value.size > 0 && !streq(value.data, MARK_UNKNOWN))
                buffer_puts(word, value.data);
        else {
                rest += 1 + (*rest == ':');
                if (startswith(rest, "~/"))
                        buffer_printf(word, MARK_HOME "%s", rest + 1);
                else
                        buffer_puts(word, *rest ? rest : MARK_UNKNOWN);
        }
}

void shell_skip_parentheses(Shell *shell) {
        size_t open = 0;

        do {
                int c = reading_next(shell->reading);

                if (c == READING_END)
                        return;
                open = open + (c == '(') - (c == ')');
        } while (open > 0);
}

static void read_single_quoted(Reading *reading, bool escapes, Buffer *word) {
        int c;

        while ((c = reading_next(reading)) != READING_END && c != '\'') {
                if (escapes && c == '\\') {
                        reading_next(reading);
                        c = 0;
                }
                add_literal(word, c);
        }
}

static void read_dollar(Shell *shell, bool quoted, Buffer *word) {
        Reading *reading = shell->reading;
        Span name;

        if (!shell_may_nest(shell))
                buffer_puts(word, MARK_UNKNOWN);
        else if (reading_peek(reading) == '(' && reading_peek_at(reading, 1) == '(') {
                shell_skip_parentheses(shell);
                buffer_puts(word, MARK_UNKNOWN);
        } else if (reading_accept(reading, "("))
                shell_read_subshell(shell, ')', word);
        else if (reading_accept(reading, "{"))
                read_braces(shell, word);
        else if (!quoted && reading_accept(reading, "'"))
                read_single_quoted(reading, true, word);
        else if ((name = read_name(reading)).size > 0)
                add_value(shell, shell_get(shell, name), false, word);
        else
                buffer_putc(word, '$');
}

static void read_escape(Reading *reading, bool quoted, Buffer *word) {
        if (reading_accept(reading, "\n") || reading_accept(reading, "\r\n"))
                return;
        if (quoted && !byte_in(reading_peek(reading), "$`\"\\"))
                buffer_putc(word, '\\');
        else
                add_literal(word, reading_next(reading));
}

/* Stops before any byte of `ends`. */
static void read_until(Shell *shell, const char *ends, bool quoted, Buffer *word) {
        Reading *reading = shell->reading;

        while (reading_peek(reading) != READING_END && !byte_in(reading_peek(reading), ends)) {
                int c = reading_next(reading);

                if (c == '\\')
                        read_escape(reading, quoted, word);
                else if (c == '$')
                        read_dollar(shell, quoted, word);
                else if (c == '`' && shell_may_nest(shell))
                        shell_read_subshell(shell, '`', word);
                else if (c == '\'' && !quoted)
                        read_single_quoted(reading, false, word);
                else if (c == '"') {
                        read_until(shell, "\"", true, word);
                        reading_next(reading);
                } else
                        add_literal(word, c);
        }
}

static bool at_home(const Reading *reading) {
        int next = reading_peek_at(reading, 1);

        return reading_peek(reading) == '~' && (next == READING_END || byte_in(next, "/ \t\r\n;&|)`"));
}

void shell_read_word(Shell *shell, int closer, Buffer *word) {
        Reading *reading = shell->reading;
        size_t n = 0;

        while (byte_is_word(reading_peek_at(reading, n)))
                n++;
        if (n > 0 && reading_peek_at(reading, n) == '=') {
                buffer_append(word, reading->data + reading->position, n + 1);
                reading->position += n + 1;
        }
        if (at_home(reading)) {
                reading_next(reading);
                buffer_puts(word, MARK_HOME);
        }

        read_until(shell, closer == '`' ? " \t\r\n;&|()<>`" : " \t\r\n;&|()<>", false, word);
        if (!fits(shell, buffer_string(word))) {
                buffer_truncate(word, 0);
                buffer_puts(word, MARK_UNKNOWN);
        }
        shell_check(shell, buffer_error(word));
}
