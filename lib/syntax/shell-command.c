#include "base/path.h"
#include "base/strv.h"
#include "syntax/shell-state.h"

#define CHOICES_MAX 8 /* groups of alternatives in one path */

static bool is_shell(const Shell *shell, const char *name) {
        return strv_contains(shell->tools->shells, name);
}

static bool is_version_of(char *const *names, const char *name) {
        STRV_FOREACH(stem, names) {
                const char *version = startswith(name, *stem);

                if (version && version[strspn(version, "0123456789.")] == 0)
                        return true;
        }
        return false;
}

static const ShellInterpreter *find_interpreter(const ShellTools *tools, const char *name) {
        for (size_t i = 0; i < tools->n_interpreters; i++) {
                const ShellInterpreter *interpreter = &tools->interpreters[i];

                if (strv_contains(interpreter->names, name) || is_version_of(interpreter->versioned, name))
                        return interpreter;
        }
        return NULL;
}

static bool is_builtin(const char *name) {
        return WORD_IN(name, ":", "[", "alias", "break", "builtin", "command", "continue", "echo", "exec", "exit",
                       "false", "function", "getopts", "hash", "kill", "let", "printf", "pwd", "read", "return", "set",
                       "shift", "shopt", "test", "time", "trap", "true", "type", "ulimit", "umask", "unalias", "unset",
                       "wait");
}

static void report(Shell *shell, const char *verb, const char *base, const char *value) {
        _cleanup_(buffer_done) Buffer key = {0};
        Reading *reading = shell->reading;

        if (shell->error < 0 || *value == 0 || strpbrk(value, MARKS "\n"))
                return;

        shell_check(shell, buffer_printf(&key, "%s %s %s", verb, base ?: "", value));
        if (shell->error < 0 || map_get(&shell->reported, key.data, key.size))
                return;
        shell_check(shell, map_put(&shell->reported, key.data, key.size, shell));

        if (base)
                shell_check(shell, reading_push(reading, verb, strlen(verb)));
        shell_check(shell,
                    reading_emit_line(reading, span_of(base ?: verb), span_of(value), &(Line){.number = shell->line}));
        reading_pop_to(reading, 0);
}

static void resolve(Shell *shell, const char *path, Buffer *resolved) {
        const char *cwd = shell_get(shell, span_of("PWD")) ?: MARK_CWD;

        if (*path == '/' || byte_in(*path, MARKS)) {
                buffer_puts(resolved, path);
                return;
        }

        while (startswith(path, "./"))
                path += 1 + strspn(path + 1, "/");
        buffer_puts(resolved, shell_spend(shell, strlen(cwd)) ? cwd : MARK_UNKNOWN);
        if (*path && !streq(path, "."))
                buffer_printf(resolved, "/%s", path);
}

static void report_resolved(Shell *shell, const char *verb, const char *path) {
        static const char marks[] = MARK_SCRIPT MARK_HOME MARK_ROOT MARK_CWD;
        static const char *const bases[] = {"script", "home", "root", "cwd"};

        if (*path == '/')
                report(shell, verb, "absolute", path);
        else if (byte_in(*path, marks) && path[1] == '/')
                report(shell, verb, bases[strchr(marks, *path) - marks], path + 1 + strspn(path + 1, "/"));
}

/* The first of `marks`, or the end, that lies in no group which starts at `p` or after it. */
static const char *find_mark(const char *p, const char *marks) {
        for (size_t depth = 0; *p && (depth > 0 || !byte_in(*p, marks)); p++)
                depth = depth + (*p == MARK_OPEN[0]) - (*p == MARK_CLOSE[0] && depth > 0);
        return p;
}

/* Reports each of the paths that a word can stand for. The outermost group goes first, or a list of lists would be gone
 * through once for each combination of their members. */
static void report_choices(Shell *shell, const char *verb, const char *path, unsigned level) {
        const char *open = strstr(path, MARK_OPEN), *close = open ? find_mark(open + 1, MARK_CLOSE) : "";
        _cleanup_(buffer_done) Buffer text = {0};

        if (!*close) {
                resolve(shell, path, &text);
                shell_check(shell, buffer_error(&text));
                report_resolved(shell, verb, buffer_string(&text));
                return;
        }

        for (const char *p = open; p < close &&
                                   shell_limit(shell, level < CHOICES_MAX, "a path that more than 8 loops make up") &&
                                   shell_spend(shell, strlen(path) + 64);) {
                const char *start = p + 1;

                p = find_mark(start, MARK_OR MARK_CLOSE);
                buffer_truncate(&text, 0);
                shell_check(shell, buffer_printf(&text, "%.*s%.*s%s", (int) (open - path), path, (int) (p - start),
                                                 start, close + 1));
                report_choices(shell, verb, buffer_string(&text), level + 1);
        }
}

static void report_path(Shell *shell, const char *verb, const char *path) {
        if (path && *path)
                report_choices(shell, verb, path, 0);
}

static void report_program(Shell *shell, const char *word) {
        if (strpbrk(word, "/" MARK_OPEN))
                report_path(shell, "run", word);
        else if (!is_builtin(word))
                report(shell, "command", NULL, word);
}

static size_t assignment_length(const char *word) {
        size_t n = 0;

        while (byte_is_word(word[n]))
                n++;
        return word[n] == '=' ? n : 0;
}

static char **assign(Shell *shell, char **words) {
        for (size_t n; *words && (n = assignment_length(*words)) > 0; words++)
                shell_set(shell, (Span){*words, n}, *words + n + 1);
        return words;
}

static char **skip_options(char **words, char *const *with_value) {
        while (*words && (**words == '-' || assignment_length(*words) > 0)) {
                const char *option = *words++;

                if (streq(option, "--"))
                        break;
                if (*words && strv_contains(with_value, option))
                        words++;
        }
        return words;
}

/* The command that a wrapper runs, or NULL if it is none. */
static char **unwrap(const Shell *shell, char **words) {
        const char *name = path_name(words[0]);

        if (streq(name, "command") && words[1] && WORD_IN(words[1], "-v", "-V"))
                return NULL;
        if (WORD_IN(name, "builtin", "command", "time"))
                return skip_options(words + 1, NULL);
        if (streq(name, "exec"))
                return skip_options(words + 1, (char *[]){(char[]){"-a"}, NULL});

        for (size_t n = 0; n < shell->tools->n_wrappers; n++) {
                const ShellWrapper *w = &shell->tools->wrappers[n];

                if (!strv_contains(w->names, name) || (w->verbs && !(words[1] && strv_contains(w->verbs, words[1]))))
                        continue;

                words = skip_options(words + (w->verbs ? 2 : 1), w->with_value);
                for (unsigned i = 0; i < w->operands && *words; i++)
                        words++;
                return words;
        }
        return NULL;
}

static void follow_shell(Shell *shell, char **arguments) {
        bool is_text = false;

        for (; *arguments && byte_in(**arguments, "-+"); arguments++) {
                if ((*arguments)[1] == '-')
                        continue;
                if (strpbrk(*arguments, "ns"))
                        return; /* only checks the syntax, or reads standard input */
                is_text = is_text || strchr(*arguments, 'c');
                if (strpbrk(*arguments, "oO") && arguments[1])
                        arguments++;
        }

        if (is_text && *arguments)
                shell_read_text(shell, *arguments);
        else
                report_path(shell, "source", *arguments);
}

static void follow_interpreter(Shell *shell, const ShellInterpreter *interpreter, char **arguments) {
        for (; *arguments && !strv_contains(interpreter->no_script, *arguments); arguments++) {
                if (strv_contains(interpreter->with_value, *arguments) && arguments[1]) {
                        if (strchr(*++arguments, '/'))
                                report_path(shell, "run", *arguments);
                } else if (**arguments != '-' && !strv_contains(interpreter->verbs, *arguments)) {
                        if (strpbrk(*arguments, "./"))
                                report_path(shell, "run", *arguments);
                        return;
                }
        }
}

static void change_directory(Shell *shell, const char *path) {
        _cleanup_(buffer_done) Buffer resolved = {0};

        if (streq(path, "-"))
                path = shell_get(shell, span_of("OLDPWD")) ?: ".";
        resolve(shell, path, &resolved);
        shell_check(shell, buffer_error(&resolved));

        /* Staying put is the best guess at a directory that cannot be told. */
        if (shell->error < 0 || !shell_spend(shell, resolved.size) || strpbrk(resolved.data, MARK_UNKNOWN MARK_OPEN))
                return;
        shell_set(shell, span_of("OLDPWD"), shell_get(shell, span_of("PWD")) ?: MARK_CWD);
        shell_set(shell, span_of("PWD"), resolved.data);
}

static void follow_loop(Shell *shell, char **words) {
        _cleanup_(buffer_done) Buffer choices = {0};

        if (!words[1])
                return;

        for (char **word = words[2] ? words + 3 : words + 2; *word; word++)
                shell_add_choice(&choices, *word);
        shell_check(shell, buffer_puts(&choices, choices.size == 0 ? MARK_UNKNOWN : MARK_CLOSE));
        shell_set(shell, span_of(words[1]), buffer_string(&choices));
}

static bool follow_function(Shell *shell, const char *name, const char *operand) {
        for (size_t i = 0; i < shell->tools->n_functions; i++) {
                const ShellFunction *function = &shell->tools->functions[i];

                if (!strv_contains(function->names, name))
                        continue;
                if (!operand || !function->only_default)
                        report_path(shell, function->reads ? "read" : "source", operand ?: function->default_file);
                return true;
        }
        return false;
}

/* Follows a builtin or a function that loads a file. Returns false for any other command. */
static bool follow_builtin(Shell *shell, char **words) {
        const char *name = words[0], *operand = words[1] && streq(words[1], "--") ? words[2] : words[1];

        if (WORD_IN(name, ".", "source"))
                report_path(shell, "source", operand);
        else if (WORD_IN(name, "cd", "pushd"))
                change_directory(shell, operand && streq(operand, "-") ? "-" : *skip_options(words + 1, NULL) ?: MARK_HOME);
        else if (streq(name, "popd"))
                change_directory(shell, "-");
        else if (streq(name, "eval"))
                shell_read_text(shell, operand ?: "");
        else if (streq(name, "for"))
                follow_loop(shell, words);
        else if (WORD_IN(name, "export", "local", "readonly", "declare", "typeset"))
                assign(shell, words + 1 + (words[1] && words[1][0] == '-'));
        else
                return follow_function(shell, name, operand);
        return true;
}

/* What a loader was asked to do. */
typedef struct Load {
        const char *directory;
        char **operands; /* from the first on, with options among the rest */
} Load;

static const char *attached_value(char *const *options, const char *word) {
        STRV_FOREACH(option, options) {
                const char *rest = startswith(word, *option);

                if (rest && *rest == '=')
                        return rest + 1;
        }
        return NULL;
}

/* False if the verb is missing. */
static bool read_load(const ShellLoader *loader, char **arguments, Load *ret) {
        bool verb = strv_length(loader->verbs) == 0;

        *ret = (Load){.directory = "."};
        for (; *arguments && !streq(*arguments, "--"); arguments++)
                if (!verb && strv_contains(loader->verbs, *arguments))
                        verb = true;
                else if (arguments[1] && strv_contains(loader->directory, *arguments))
                        ret->directory = *++arguments;
                else if (**arguments == '-')
                        ret->directory = attached_value(loader->directory, *arguments) ?: ret->directory;
                else if (!verb)
                        return false;
                else if (!ret->operands)
                        ret->operands = arguments;
        return verb;
}

static void report_load(Shell *shell, const ShellLoader *loader, const char *pick, Span directory, const char *file) {
        _cleanup_(buffer_done) Buffer verb = {0}, path = {0};

        if (strpbrk(pick, MARKS) || strlen(loader->family) + strlen(pick) >= NAME_MAX)
                return;

        shell_check(shell, buffer_printf(&verb, "%s#%s", loader->family, pick));
        shell_check(shell,
                    buffer_printf(&path, "%.*s%s%s", (int) directory.size, directory.data, *file ? "/" : "", file));
        if (shell_spend(shell, path.size))
                report_path(shell, buffer_string(&verb), buffer_string(&path));
}

static void follow_load(Shell *shell, const ShellLoader *loader, const Load *load) {
        Span directory = span_of(load->directory);

        /* After a "#" comes a part of the file, as in "use flake .#dev". */
        if (loader->takes == SHELL_TAKES_PATH && load->operands) {
                directory = (Span){*load->operands, strcspn(*load->operands, "#")};
                directory = directory.size > 0 ? directory : span_of(".");
                report_load(shell, loader, "", directory, "");
        }

        STRV_FOREACH(file, loader->files) {
                if (loader->takes == SHELL_TAKES_PATH)
                        report_load(shell, loader, "", directory, *file);
                else
                        STRV_FOREACH(operand, load->operands)
                                if (**operand != '-' &&
                                    (operand == load->operands || loader->takes == SHELL_TAKES_KEYS))
                                        report_load(shell, loader, *operand, directory, *file);
        }
}

static void follow_loader(Shell *shell, char **words) {
        for (size_t i = 0; i < shell->tools->n_loaders; i++) {
                const ShellLoader *loader = &shell->tools->loaders[i];
                Load load;

                if (strv_contains(loader->names, path_name(words[0])) && read_load(loader, words + 1, &load)) {
                        follow_load(shell, loader, &load);
                        return;
                }
        }
}

static const ShellOutput *find_output(const ShellTools *tools, const char *name, char **words) {
        for (size_t i = 0; i < tools->n_outputs; i++) {
                bool fits = strv_contains(tools->outputs[i].names, name);

                STRV_FOREACH(word, tools->outputs[i].with)
                        fits = fits && strv_contains(words, *word);
                if (fits)
                        return &tools->outputs[i];
        }
        return NULL;
}

/* Leaves `output` empty where it cannot be told. */
static void predict_output(Shell *shell, char **words, Buffer *output) {
        const char *name = path_name(words[0]), *operand = *skip_options(words + 1, NULL);
        const ShellOutput *known = find_output(shell->tools, name, words);

        /* These end a line such as `cd "$dir" && pwd || exit`, and print nothing. */
        if (WORD_IN(name, "exit", "return", "true", ":"))
                return;

        buffer_truncate(output, 0);
        if (streq(name, "pwd"))
                resolve(shell, ".", output);
        else if (known && known->prints == SHELL_PRINTS_ROOT)
                buffer_puts(output, MARK_ROOT);
        else if (known && operand && known->prints == SHELL_PRINTS_PARENT)
                shell_dirname(operand, output);
        else if (known && operand && known->prints == SHELL_PRINTS_PATH)
                resolve(shell, operand, output);
        else if (known && operand && shell->in_loop && strchr(operand, '*'))
                buffer_puts(output, operand);
        else if (known && operand && shell->in_loop && known->prints == SHELL_PRINTS_NAMES)
                buffer_puts(output, "*");
        else if (known && operand && shell->in_loop)
                buffer_printf(output, "%s/*", operand);
}

void shell_command(Shell *shell, char **words, Buffer *output) {
        const ShellInterpreter *interpreter;
        char **inner;

        for (words = assign(shell, words); *words; words = inner) {
                if (follow_builtin(shell, words))
                        return;

                report_program(shell, words[0]);
                follow_loader(shell, words);
                inner = unwrap(shell, words);
                if (inner)
                        continue;

                if (is_shell(shell, path_name(words[0])))
                        follow_shell(shell, words + 1);
                else if ((interpreter = find_interpreter(shell->tools, path_name(words[0]))))
                        follow_interpreter(shell, interpreter, words + 1);
                predict_output(shell, words, output);
                return;
        }
}

bool shell_interpreter(Shell *shell, char **words) {
        char **inner = unwrap(shell, words);

        report_path(shell, "interpreter", words[0]);
        if (inner && *inner) {
                words = inner;
                report_program(shell, words[0]);
        }
        return is_shell(shell, path_name(words[0]));
}
