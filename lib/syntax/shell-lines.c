#include "syntax/shell-lines.h"

#include "base/cleanup.h"

#define DEPTH_MAX 32
#define HEREDOCS_MAX 4
#define END (-1)
#define BLANKS " \t"
#define WORD_ENDS BLANKS "\n;&|()<>"

typedef struct Heredoc {
        Span delimiter;
        bool quoted, indented;
} Heredoc;

/* Each function that takes a Lexer and returns a bool says whether it is still sure of its place. */
typedef struct Lexer {
        Span rest;
        const char *closers[DEPTH_MAX]; /* of the compound commands that are open */
        size_t depth;
        unsigned nesting; /* of quotes and parentheses */
        Heredoc heredocs[HEREDOCS_MAX];
        size_t n_heredocs;
        Span comment;    /* that ended the line of code */
        bool at_command; /* a keyword would be one here */
        bool unfinished; /* the next command belongs to what came before, as after "&&" */
        bool in_test;    /* between "[[" and "]]" */
} Lexer;

static bool skip_expansion(Lexer *lexer);
static bool skip_word(Lexer *lexer);

static int peek(const Lexer *lexer) {
        return lexer->rest.size > 0 ? (unsigned char) lexer->rest.data[0] : END;
}

static Span take(Lexer *lexer, size_t size) {
        Span taken = {lexer->rest.data, size < lexer->rest.size ? size : lexer->rest.size};

        lexer->rest = span_from(lexer->rest, taken.size);
        return taken;
}

static Span take_until(Lexer *lexer, const char *set) {
        return take(lexer, span_find(lexer->rest, set));
}

static Span take_name(Lexer *lexer) {
        size_t size = 0;

        while (size < lexer->rest.size && byte_is_word(lexer->rest.data[size]))
                size++;
        return take(lexer, size);
}

static bool accept_text(Lexer *lexer, const char *text) {
        return span_accept(&lexer->rest, text);
}

static bool skip_blanks(Lexer *lexer) {
        size_t before = lexer->rest.size;

        while (byte_in(peek(lexer), BLANKS))
                take(lexer, 1);
        return lexer->rest.size < before;
}

static bool has_any(Span text, const char *set) {
        return span_find(text, set) < text.size;
}

static bool has_text(Span span, const char *text) {
        return memmem(span.data, span.size, text, strlen(text));
}

static bool ends_in_backslash(Span text) {
        return text.size > 0 && text.data[text.size - 1] == '\\';
}

/* In $'...' a backslash hides a quote, but only in the shells that have that form. */
static bool skip_single_quoted(Lexer *lexer, const char *refused) {
        Span text = take_until(lexer, "'");

        return accept_text(lexer, "'") && !ends_in_backslash(text) && !has_any(text, refused);
}

/* Up to and over `closer`, in a place where only backslashes and expansions are special. */
static bool skip_quoted(Lexer *lexer, int closer) {
        while (peek(lexer) != closer) {
                if (peek(lexer) == END)
                        return false;
                if (closer == '`' || !byte_in(peek(lexer), "$`"))
                        take(lexer, peek(lexer) == '\\' ? 2 : 1);
                else if (!skip_expansion(lexer))
                        return false;
        }
        take(lexer, 1);
        return true;
}

/* Shells differ over single quotes and further braces in "${...}". */
static bool skip_braces(Lexer *lexer) {
        bool sure = !byte_in(peek(lexer), BLANKS "|");

        while (sure && !accept_text(lexer, "}"))
                if (peek(lexer) == END || byte_in(peek(lexer), "\n{"))
                        sure = false;
                else if (accept_text(lexer, "'"))
                        sure = skip_single_quoted(lexer, "\n\"$`\\{}");
                else if (accept_text(lexer, "\""))
                        sure = skip_quoted(lexer, '"');
                else if (byte_in(peek(lexer), "$`"))
                        sure = skip_expansion(lexer);
                else
                        take(lexer, peek(lexer) == '\\' ? 2 : 1);
        return sure;
}

/* In arithmetic and in patterns "#" starts no comment. That matters only if the rest of the line has syntax in it. */
static bool skip_possible_comment(Lexer *lexer) {
        return !has_any(take_until(lexer, "\n"), "'\"`\\(){}[]<");
}

/* They may hold commands, arithmetic, an array or a pattern. All of those end at the same ")", unless there is a
 * "case" or a here-document. */
static bool skip_parentheses(Lexer *lexer) {
        bool sure = ++lexer->nesting < DEPTH_MAX;

        while (sure && !accept_text(lexer, ")")) {
                Span word = {lexer->rest.data, 0};

                if (skip_blanks(lexer) || accept_text(lexer, "\\\n") || accept_text(lexer, "<<<"))
                        continue;

                if (peek(lexer) == END || accept_text(lexer, "<<") || (peek(lexer) == '\n' && lexer->n_heredocs > 0))
                        sure = false;
                else if (accept_text(lexer, "("))
                        sure = skip_parentheses(lexer);
                else if (peek(lexer) == '#')
                        sure = skip_possible_comment(lexer);
                else if (byte_in(peek(lexer), WORD_ENDS))
                        take(lexer, 1);
                else
                        sure = skip_word(lexer) &&
                               !span_is((Span){word.data, (size_t) (lexer->rest.data - word.data)}, "case");
        }
        lexer->nesting--;
        return sure;
}

/* At a "$" or a backquote. */
static bool skip_expansion(Lexer *lexer) {
        bool sure = ++lexer->nesting < DEPTH_MAX;

        if (sure && accept_text(lexer, "`"))
                sure = skip_quoted(lexer, '`');
        else if (sure && accept_text(lexer, "$("))
                sure = skip_parentheses(lexer);
        else if (sure && accept_text(lexer, "${"))
                sure = skip_braces(lexer);
        else if (accept_text(lexer, "$[") || accept_text(lexer, "$\\\n"))
                sure = false;
        else if (!accept_text(lexer, "$$"))
                take(lexer, 1);
        lexer->nesting--;
        return sure;
}

/* bash reads "name[" on to its "]", over blanks and lines. A continued line could hide a keyword. */
static bool skip_word(Lexer *lexer) {
        bool subscript = take_name(lexer).size > 0 && peek(lexer) == '[', sure = true;
        size_t open = 0;

        while (sure && peek(lexer) != END && !byte_in(peek(lexer), WORD_ENDS))
                if (accept_text(lexer, "\\\n"))
                        sure = byte_in(peek(lexer), BLANKS);
                else if (accept_text(lexer, "'"))
                        sure = skip_single_quoted(lexer, "");
                else if (accept_text(lexer, "\""))
                        sure = skip_quoted(lexer, '"');
                else if (byte_in(peek(lexer), "$`"))
                        sure = skip_expansion(lexer);
                else {
                        open = open + (peek(lexer) == '[') - (open > 0 && peek(lexer) == ']');
                        take(lexer, peek(lexer) == '\\' ? 2 : 1);
                }
        return sure && !(subscript && open > 0);
}

/* After "<<". */
static bool read_delimiter(Lexer *lexer) {
        Heredoc heredoc = {.indented = accept_text(lexer, "-")};
        const char *quote;

        skip_blanks(lexer);
        quote = accept_text(lexer, "'") ? "'" : accept_text(lexer, "\"") ? "\"" : "";
        heredoc.quoted = *quote || accept_text(lexer, "\\");
        heredoc.delimiter = take_name(lexer);
        if (heredoc.delimiter.size == 0 || !accept_text(lexer, quote) || !byte_in(peek(lexer), WORD_ENDS) ||
            peek(lexer) == '(' || lexer->n_heredocs == HEREDOCS_MAX)
                return false;

        lexer->heredocs[lexer->n_heredocs++] = heredoc;
        return true;
}

/* Shells differ over a delimiter that comes within a continued line or an expansion, so neither may pass a line's end.
 */
static bool skip_heredoc(Lexer *lexer, const Heredoc *heredoc) {
        while (peek(lexer) != END) {
                Lexer line = {.rest = take(lexer, span_find(lexer->rest, "\n") + 1)};

                while (heredoc->indented && accept_text(&line, "\t"))
                        continue;
                if (line.rest.size == heredoc->delimiter.size + 1 &&
                    memcmp(line.rest.data, heredoc->delimiter.data, heredoc->delimiter.size) == 0)
                        return true;
                if (!heredoc->quoted && !skip_quoted(&line, '\n'))
                        return false;
        }
        return false;
}

static bool is_one_of(Span word, const char *const *words) {
        for (; *words; words++)
                if (span_is(word, *words))
                        return true;
        return false;
}

#define IS_ONE_OF(word, ...) is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

static bool is_within(const Lexer *lexer, const char *closer) {
        return lexer->depth > 0 && streq(lexer->closers[lexer->depth - 1], closer);
}

static bool open_compound(Lexer *lexer, const char *closer) {
        if (lexer->depth == DEPTH_MAX)
                return false;

        lexer->closers[lexer->depth++] = closer;
        return true;
}

/* A word in a command's first place. A keyword that is really a pattern of a "case" is followed by ")" or "|". */
static bool follow_keyword(Lexer *lexer, Span word) {
        skip_blanks(lexer);
        if (IS_ONE_OF(word, "fi", "done", "esac", "}")) {
                if (lexer->depth == 0 || !span_is(word, lexer->closers[--lexer->depth]))
                        return false;
                return peek(lexer) != ')' && !(span_is(word, "esac") && peek(lexer) == '|');
        }

        lexer->in_test = span_is(word, "[[");
        lexer->at_command = IS_ONE_OF(word, "if", "then", "elif", "else", "while", "until", "do", "{", "!", "time");
        lexer->unfinished = lexer->at_command;
        if (span_is(word, "function")) {
                lexer->at_command = lexer->unfinished = true;
                return peek(lexer) == '{' || skip_word(lexer);
        }

        if (IS_ONE_OF(word, "if", "case", "{"))
                return open_compound(lexer, span_is(word, "if") ? "fi" : span_is(word, "case") ? "esac" : "}");
        if (IS_ONE_OF(word, "while", "until", "for", "select"))
                return open_compound(lexer, "done");
        if (IS_ONE_OF(word, "then", "elif", "else", "do"))
                return is_within(lexer, span_is(word, "do") ? "done" : "fi");
        return !IS_ONE_OF(word, "coproc", "repeat", "foreach");
}

static bool read_word(Lexer *lexer) {
        Span word = {lexer->rest.data, 0};
        bool first = lexer->at_command;

        if (!skip_word(lexer))
                return false;

        word.size = (size_t) (lexer->rest.data - word.data);
        lexer->at_command = lexer->unfinished = false;
        if (lexer->in_test) {
                lexer->in_test = !span_is(word, "]]");
                return true;
        }

        /* After "function a b", "time -p" or zsh's short forms, these open something that would go uncounted. */
        return first ? follow_keyword(lexer, word) : !IS_ONE_OF(word, "{", "[[");
}

/* After "(". What follows may be a function's body, or the commands of a case. */
static bool read_parentheses(Lexer *lexer) {
        skip_blanks(lexer);
        lexer->at_command = !lexer->in_test;
        lexer->unfinished = peek(lexer) == ')';

        /* In "a=(b)#c" the word goes on, and in "(a)#c" it does not. */
        return skip_parentheses(lexer) && peek(lexer) != '#';
}

static bool read_token(Lexer *lexer) {
        if (skip_blanks(lexer) || accept_text(lexer, "\\\n"))
                return true;
        if (peek(lexer) == '#' && lexer->in_test)
                return false;
        if (peek(lexer) == '#') {
                lexer->comment = take_until(lexer, "\n");
                return true;
        }
        if (accept_text(lexer, "("))
                return read_parentheses(lexer);
        if (!byte_in(peek(lexer), WORD_ENDS))
                return read_word(lexer);

        if (byte_in(peek(lexer), "<>")) {
                lexer->at_command = false;
                if (!accept_text(lexer, "<<<") && accept_text(lexer, "<<"))
                        return !lexer->in_test && read_delimiter(lexer);
                if (!accept_text(lexer, ">&") && !accept_text(lexer, "<&") && !accept_text(lexer, ">|") &&
                    byte_in(peek(lexer), "<>"))
                        take(lexer, 1);
                return !accept_text(lexer, "\\\n");
        }

        lexer->at_command = true;
        lexer->unfinished = accept_text(lexer, "&&") || accept_text(lexer, "|&") || accept_text(lexer, "|");
        if (lexer->unfinished)
                return true;
        if (accept_text(lexer, ")"))
                return is_within(lexer, "esac");

        take(lexer, 1);
        return !accept_text(lexer, "\\\n");
}

/* Up to the next line at which a command can start. */
static bool skip_code(Lexer *lexer) {
        while (peek(lexer) != END && (peek(lexer) != '\n' || lexer->in_test))
                if (peek(lexer) == '\n' && lexer->n_heredocs == 0)
                        take(lexer, 1);
                else if (peek(lexer) == '\n' || !read_token(lexer))
                        return false;

        take(lexer, 1);
        for (size_t i = 0; i < lexer->n_heredocs; i++)
                if (!skip_heredoc(lexer, &lexer->heredocs[i]))
                        return false;

        lexer->n_heredocs = 0;
        lexer->at_command = true;
        return true;
}

/* A control character could make a reviewer see another line than the shell does. Other readers of a script act on
 * "#!" and on a final backslash. In a file with CRLF, the CR is part of a comment, but a blank line is a command. */
static bool is_comment(Span line) {
        if (line.size > 1 && line.data[line.size - 1] == '\r')
                line.size--;
        for (size_t i = 0; i < line.size; i++)
                if (((unsigned char) line.data[i] < ' ' && line.data[i] != '\t') || line.data[i] == 0x7F)
                        return false;
        return line.size == 0 || (!ends_in_backslash(line) && span_accept(&line, "#") && !span_accept(&line, "!"));
}

static bool read_assignment(Span text, ShellLine *line) {
        Lexer lexer = {.rest = text};
        const char *quote;

        if (accept_text(&lexer, "export "))
                skip_blanks(&lexer);
        line->name = take_name(&lexer);
        if (line->name.size == 0 || byte_is_digit(line->name.data[0]) || !accept_text(&lexer, "="))
                return false;

        quote = accept_text(&lexer, "'") ? "'" : accept_text(&lexer, "\"") ? "\"" : "";
        line->value = take_until(&lexer, *quote ? quote : WORD_ENDS);
        if (has_any(line->value, "'\"`\\({[") || !accept_text(&lexer, quote))
                return false;
        return peek(&lexer) == END || (skip_blanks(&lexer) && is_comment(lexer.rest));
}

static ShellLineKind classify(const Lexer *lexer, Span text, ShellLine *line) {
        if (is_comment(text))
                return SHELL_LINE_COMMENT;

        /* Anywhere else it would take a command's place, or give a condition or a function another result. */
        return lexer->depth == 0 && !lexer->unfinished && read_assignment(text, line) ? SHELL_LINE_ASSIGNMENT
                                                                                      : SHELL_LINE_CODE;
}

/* Without the comment and its blanks, the line must not become a continued one, nor the end of one. */
static Span find_last_comment(Span code, Span comment) {
        size_t start = comment.size > 0 && is_comment(comment) ? (size_t) (comment.data - code.data) : 0, end = start;

        while (start > 0 && byte_in(code.data[start - 1], BLANKS))
                start--;
        if (start == end || start == 0 || byte_in(code.data[start - 1], "\\\n"))
                return (Span){code.data, 0};
        return (Span){code.data + start, end - start + comment.size};
}

static bool has_one_of(Span text, const char *const *texts) {
        for (; *texts; texts++)
                if (has_text(text, *texts))
                        return true;
        return false;
}

int shell_lines_read(Span script, ShellLineHandler handler, void *userdata) {
        static const char *const own_name[] = {"$0", "${0}", "${0:", "BASH_SOURCE", "ZSH_ARGZERO", NULL};
        static const char *const status[] = {"$?", "${?", "PIPESTATUS", "$status", "pipestatus", NULL};
        Lexer lexer = {.rest = script, .at_command = true};
        bool sure = !memchr(script.data, 0, script.size);
        int r = 0;

        while (r >= 0 && peek(&lexer) != END) {
                ShellLine line = {.text = lexer.rest};
                Span first = {lexer.rest.data, span_find(lexer.rest, "\n")};

                line.kind = sure ? classify(&lexer, span_trim(first, BLANKS), &line) : SHELL_LINE_CODE;
                lexer.comment = line.comment = (Span){first.data, 0};
                if (line.kind != SHELL_LINE_CODE)
                        take(&lexer, first.size + 1);
                else if (sure && skip_code(&lexer))
                        line.comment = find_last_comment(line.text, lexer.comment);
                else
                        take(&lexer, lexer.rest.size);

                line.text.size -= lexer.rest.size;
                line.names_script = line.kind != SHELL_LINE_COMMENT && has_one_of(line.text, own_name);
                line.reads_status = line.kind != SHELL_LINE_COMMENT && has_one_of(line.text, status);
                r = handler(&line, userdata);
        }
        return r;
}
