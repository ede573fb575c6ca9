#include "syntax/shell.h"

#include "base/strv.h"
#include "syntax/shell-state.h"

typedef enum Mode {
        MODE_COMMAND,
        MODE_PATTERN, /* of a case, up to ")" */
        MODE_TEST,    /* up to "]]" */
        MODE_ARRAY,   /* up to ")" */
} Mode;

/* A list of commands, and the one that is being read. */
typedef struct List {
        int closer;
        Mode mode;
        char **words;
        size_t n_words;
        unsigned line;
        Buffer output;
        Buffer array, members; /* the name and the words of the array that is being assigned */
} List;

static void list_done(List *list) {
        strv_free(list->words);
        buffer_done(&list->output);
        buffer_done(&list->array);
        buffer_done(&list->members);
}

static void drop_command(List *list) {
        strv_free(TAKE_PTR(list->words));
        list->n_words = 0;
}

static void end_command(Shell *shell, List *list) {
        if (list->words) {
                shell->line = list->line;
                shell_command(shell, list->words, &list->output);
                shell_check(shell, buffer_error(&list->output));
        }
        drop_command(list);
}

/* `assignment` is "NAME=" or "NAME+=". */
static void start_array(Shell *shell, List *list, const char *assignment) {
        Span name = {assignment, strcspn(assignment, "+=")};
        const char *old = assignment[name.size] == '+' ? shell_get(shell, name) : NULL;

        list->mode = MODE_ARRAY;
        buffer_truncate(&list->array, 0);
        buffer_truncate(&list->members, 0);
        buffer_append(&list->array, name.data, name.size);
        if (old && startswith(old, MARK_ARRAY MARK_OPEN) && shell_spend(shell, strlen(old)))
                buffer_append(&list->members, old + 1, strlen(old) - 2);
}

/* A long array is data, such as a completion script's, and no limit that the script has run into. */
static void end_array(Shell *shell, List *list) {
        _cleanup_(buffer_done) Buffer value = {0};

        if (list->members.size > 0 && list->members.size + 2 <= SHELL_WORD_MAX)
                buffer_printf(&value, MARK_ARRAY "%s" MARK_CLOSE, list->members.data);
        else
                buffer_puts(&value, MARK_UNKNOWN);
        shell_check(shell, buffer_error(&value) ?: buffer_error(&list->array) ?: buffer_error(&list->members));
        shell_set(shell, span_of_buffer(&list->array), buffer_string(&value));
}

static void add_word(Shell *shell, List *list, const char *word, unsigned line) {
        if (list->mode != MODE_COMMAND) {
                if (list->mode == MODE_ARRAY)
                        shell_add_choice(&list->members, word);
                else if (streq(word, list->mode == MODE_TEST ? "]]" : "esac"))
                        list->mode = MODE_COMMAND;
                return;
        }

        if (list->n_words == 0 &&
            WORD_IN(word, "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "{", "}", "!"))
                return;
        if (list->n_words == 0 && streq(word, "[["))
                list->mode = MODE_TEST;
        else if (list->n_words == 2 && streq(list->words[0], "function"))
                drop_command(list);
        else if (list->n_words == 2 && streq(list->words[0], "case")) {
                drop_command(list);
                list->mode = MODE_PATTERN;
        } else if (shell_limit(shell, list->n_words < SHELL_WORDS_MAX, "a command of more than 1,024 words") &&
                   strv_add(&list->words, word) < 0)
                shell_check(shell, -ENOMEM);
        else if (list->n_words++ == 0)
                list->line = line;
}

static void read_word(Shell *shell, List *list) {
        _cleanup_(buffer_done) Buffer word = {0};
        unsigned line = shell->reading->line;
        bool in_loop = shell->in_loop;

        shell->in_loop = list->mode == MODE_ARRAY || (list->words && streq(list->words[0], "for"));
        shell_read_word(shell, list->closer, &word);
        shell->in_loop = in_loop;
        if (word.size == 1 && byte_is_digit(word.data[0]) && byte_in(reading_peek(shell->reading), "<>"))
                return;
        if (word.size > 0 && endswith(word.data, "=") && reading_accept(shell->reading, "("))
                start_array(shell, list, word.data);
        else
                add_word(shell, list, buffer_string(&word), line);
}

static void read_redirection(Shell *shell, List *list) {
        _cleanup_(buffer_done) Buffer word = {0};
        Reading *reading = shell->reading;
        bool heredoc = !reading_accept(reading, "<<<") && reading_accept(reading, "<<");

        reading_skip(reading, heredoc ? "-" : "<>&|");
        reading_skip(reading, " \t");
        shell_read_word(shell, list->closer, &word);
        if (heredoc && list->mode == MODE_COMMAND &&
            shell_limit(shell, strv_length(shell->heredocs) < SHELL_WORDS_MAX, "too many here-documents"))
                shell_check(shell, strv_add(&shell->heredocs, buffer_string(&word)));
}

static void skip_heredocs(Shell *shell) {
        Line line;

        STRV_FOREACH(delimiter, shell->heredocs)
                while (reading_line(shell->reading, "\n", &line) && !span_is(span_trim(line.text, "\t"), *delimiter))
                        continue;
        strv_free(TAKE_PTR(shell->heredocs));
}

static void read_parenthesis(Shell *shell, List *list) {
        Reading *reading = shell->reading;

        if (list->mode == MODE_COMMAND && reading_peek_at(reading, 1) == '(') {
                shell_skip_parentheses(shell);
                return;
        }

        reading_next(reading);
        reading_skip(reading, " \t");
        if (list->mode != MODE_COMMAND)
                return;
        if (reading_accept(reading, ")"))
                drop_command(list); /* the name of a function */
        else if (shell_may_nest(shell))
                shell_read_subshell(shell, ')', NULL);
}

static void skip_comment(Reading *reading) {
        while (reading_peek(reading) != READING_END && reading_peek(reading) != '\n')
                reading_next(reading);
}

/* Returns false at the end of the list. */
static bool read_token(Shell *shell, List *list) {
        Reading *reading = shell->reading;
        int c = reading_peek(reading);

        if (c == READING_END || (c == list->closer && (c != ')' || list->mode == MODE_COMMAND))) {
                reading_next(reading);
                return false;
        }

        if (reading_skip(reading, " \t\r") > 0 || reading_accept(reading, "\\\n") || reading_accept(reading, "\\\r\n"))
                return true;
        if (c == '#')
                skip_comment(reading);
        else if (c == '(')
                read_parenthesis(shell, list);
        else if (byte_in(c, "<>") || reading_accept(reading, "&>"))
                read_redirection(shell, list);
        else if (reading_accept(reading, ";;") || reading_accept(reading, ";&")) {
                end_command(shell, list);
                list->mode = MODE_PATTERN;
        } else if (byte_in(c, "\n;&|)")) {
                reading_next(reading);
                end_command(shell, list);
                if (c == '\n')
                        skip_heredocs(shell);
                if (c == ')' && list->mode == MODE_ARRAY)
                        end_array(shell, list);
                if (c == ')' && list->mode != MODE_TEST)
                        list->mode = MODE_COMMAND;
        } else
                read_word(shell, list);
        return true;
}

static void read_list(Shell *shell, int closer, Buffer *output) {
        _cleanup_(list_done) List list = {.closer = closer};

        shell->nesting++;
        while (shell->error == 0 && read_token(shell, &list))
                continue;
        end_command(shell, &list);
        shell->nesting--;

        if (output)
                buffer_puts(output, list.output.size > 0 ? list.output.data : MARK_UNKNOWN);
}

void shell_read_subshell(Shell *shell, int closer, Buffer *output) {
        const char *cwd = shell_get(shell, span_of("PWD")) ?: MARK_CWD;
        _cleanup_free_ char *saved = strdup(shell_spend(shell, strlen(cwd)) ? cwd : MARK_CWD);

        read_list(shell, closer, output);
        if (saved)
                shell_set(shell, span_of("PWD"), saved);
        else
                shell_check(shell, -ENOMEM);
}

void shell_read_text(Shell *shell, const char *text) {
        Reading *reading = shell->reading;
        Span outer = {reading->data, reading->size};
        size_t position = reading->position;
        unsigned line = reading->line;

        if (!shell_may_nest(shell) || !shell_spend(shell, strlen(text)))
                return;

        reading->data = text;
        reading->size = strlen(text);
        reading->position = 0;
        reading->line = shell->line;
        shell_read_subshell(shell, READING_END, NULL);
        reading->data = outer.data;
        reading->size = outer.size;
        reading->position = position;
        reading->line = line;
}

static bool read_interpreter(Shell *shell) {
        _cleanup_(strv_freep) char **words = NULL;
        Line line;

        if (!reading_accept(shell->reading, "#!") || !reading_line(shell->reading, "\n", &line))
                return true;

        for (size_t i = 0; i < SHELL_WORDS_MAX && (line.text = span_trim(line.text, " \t")).size > 0; i++) {
                size_t n = span_find(line.text, " \t");

                if (span_find((Span){line.text.data, n}, MARKS) < n)
                        break;
                shell_check(shell, strv_add_length(&words, line.text.data, n));
                line.text = span_from(line.text, n);
        }
        return !words || shell_interpreter(shell, words);
}

static void shell_done(Shell *shell) {
        map_clear(&shell->variables, free);
        map_done(&shell->reported);
        strv_free(shell->heredocs);
}

/* A Reading carries one pointer for its caller, so this stands in for the caller's. */
typedef struct Request {
        const ShellTools *tools;
        EntryHandler handler;
        void *userdata;
} Request;

static int forward_entry(const Entry *entry, void *userdata) {
        const Request *request = userdata;

        return request->handler(entry, request->userdata);
}

static void set_tool_variable(Shell *shell, const ShellVariable *variable) {
        _cleanup_(buffer_done) Buffer value = {0};

        shell_check(shell, buffer_printf(&value, "%s%s", variable->in_home ? MARK_HOME : MARK_ROOT, variable->rest));
        shell_set(shell, span_of(variable->name), buffer_string(&value));
}

static int parse(Reading *reading) {
        static const char *const preset[][2] = {
                {"0", MARK_SCRIPT "/" MARK_UNKNOWN},
                {"BASH_SOURCE", MARK_SCRIPT "/" MARK_UNKNOWN},
                {"PWD", MARK_CWD},
                {"HOME", MARK_HOME},
        };
        const Request *request = reading->userdata;
        _cleanup_(shell_done) Shell shell = {
                .reading = reading,
                .tools = request->tools,
                .line = 1,
                .budget = SHELL_BUDGET + 2 * reading->size,
        };

        for (size_t i = 0; i < shell.tools->n_variables; i++)
                set_tool_variable(&shell, &shell.tools->variables[i]);
        for (size_t i = 0; i < ELEMENTSOF(preset); i++)
                shell_set(&shell, span_of(preset[i][0]), preset[i][1]);

        reading_skip_bom(reading);
        if (!reading_accept(reading, "\177ELF") && read_interpreter(&shell))
                read_list(&shell, READING_END, NULL);
        return shell.error == 0 && shell.shortfall ? reading_fail(reading, shell.shortfall) : shell.error;
}

int shell_read_with(const ShellTools *tools, const char *data, size_t size, EntryHandler handler, void *userdata,
                    SyntaxError *ret_error) {
        return reading_run(parse, data, size, forward_entry, &(Request){tools, handler, userdata}, ret_error);
}

int shell_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return shell_read_with(&(ShellTools){0}, data, size, handler, userdata, ret_error);
}
