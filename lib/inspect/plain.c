#include "inspect/plain.h"

#include "base/path.h"
#include "base/strv.h"
#include "policy/family.h"
#include "policy/glob.h"
#include "policy/plain-rules.h"
#include "policy/shell-rules.h"
#include "syntax/shell-lines.h"

/* Each value is looked for in all of the code, so these two bound the work. Further values count as code. */
#define SCRIPT_MAX ((size_t) 256 << 10)
#define VALUES_MAX 128

typedef struct Value {
        Span text, name;
        size_t offset; /* in the code */
        bool matters;
} Value;

typedef struct Script {
        const Policy *policy;
        Buffer code;
        Value values[VALUES_MAX];
        size_t n_values;
        bool reads_itself;
} Script;

/* To find a file beside itself is the one known use that a script has for its own name. With any other, it may run its
 * comments, count its lines, or hand itself to another language. */
static bool finds_directory(const Policy *policy, Span line) {
        const ShellTools *tools = policy_shell_tools(policy);

        for (size_t i = 0; i < tools->n_outputs && span_find(line, "\n") + 1 >= line.size; i++)
                STRV_FOREACH(name, tools->outputs[i].names)
                        if (tools->outputs[i].prints == SHELL_PRINTS_PARENT &&
                            memmem(line.data, line.size, *name, strlen(*name)))
                                return true;
        return false;
}

static int on_line(const ShellLine *line, void *userdata) {
        size_t before = (size_t) (line->comment.data - line->text.data);
        Span after = span_from(line->text, before + line->comment.size);
        Script *script = userdata;

        if (line->kind == SHELL_LINE_COMMENT)
                return 0;
        if (line->kind == SHELL_LINE_ASSIGNMENT && script->n_values < VALUES_MAX &&
            policy_is_plain_variable(script->policy, line->name, line->value)) {
                script->values[script->n_values++] = (Value){line->text, line->name, script->code.size};
                return 0;
        }

        /* An assignment succeeds, and so hides from this line how the command before it ended. */
        for (size_t i = script->n_values;
             line->reads_status && i > 0 && script->values[i - 1].offset == script->code.size; i--)
                script->values[i - 1].matters = true;

        script->reads_itself |= line->names_script && !finds_directory(script->policy, line->text);
        buffer_append(&script->code, line->text.data, before);
        return buffer_append(&script->code, after.data, after.size);
}

static bool has_plain_name(const Subject *subject) {
        char **names = subject->family->rules->plain;

        STRV_FOREACH(link, subject->links)
                if (!globs_match(names, path_name(*link), false))
                        return false;
        return globs_match(names, path_name(subject->path), false);
}

/* The code's last line is the same with or without its newline, unless it is continued. */
static void put_code(Buffer *text, Span first, const Script *script) {
        Span code = span_of_buffer(&script->code);

        if (code.size > 1 && code.data[code.size - 1] == '\n' && code.data[code.size - 2] != '\\')
                code.size--;

        buffer_printf(text, "%zu %zu ", first.size, code.size);
        buffer_append(text, first.data, first.size);
        buffer_append(text, code.data, code.size);

        for (const Value *value = script->values; value < script->values + script->n_values; value++)
                if (value->matters || memmem(code.data, code.size, value->name.data, value->name.size)) {
                        buffer_printf(text, "%zu %zu ", value->offset, value->text.size);
                        buffer_append(text, value->text.data, value->text.size);
                }
}

int plain_find_code(const Subject *subject, Directive *directive) {
        const FamilyRules *rules = subject->family->rules;
        _cleanup_(buffer_done) Buffer text = {0};
        Span all = {subject->data, subject->size}, first = {subject->data, 0};
        Script script = {.policy = rules->policy};
        int r;

        if (!rules->plain || all.size > SCRIPT_MAX)
                return 0;
        if (all.size >= 2 && memcmp(all.data, "#!", 2) == 0)
                first.size = span_find(all, "\n");
        if (first.size > 0 ? !policy_is_plain_shell(rules->policy, first) : !has_plain_name(subject))
                return 0;

        r = shell_lines_read(span_from(all, first.size), on_line, &script);
        put_code(&text, first, &script);
        if (r >= 0 && script.code.size == 0)
                r = PLAIN_NO_CODE;
        buffer_done(&script.code);
        if (r != 0 || script.reads_itself)
                return r;

        /* A comment can decide which other files are guarded, by naming a tool. Then it is not plain. */
        for (size_t i = 0; i < directive->n_references; i++)
                buffer_printf(&text, "%c%s %s", 0, directive->references[i].family, directive->references[i].path);

        directive->code = digest_of(text.data, text.size);
        return buffer_error(&text);
}
