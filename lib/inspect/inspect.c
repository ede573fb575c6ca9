/* Picks the inspector for a file, and makes the directives that stand for a whole one. */
#include "inspect/inspect.h"

#include <ctype.h>
#include <elf.h>

#include "base/path.h"
#include "base/strv.h"
#include "inspect/describe.h"
#include "inspect/keyed.h"
#include "inspect/mention.h"
#include "inspect/plain.h"
#include "inspect/refer.h"
#include "inspect/stock.h"
#include "policy/glob.h"
#include "policy/programs.h"

#define SUMMARY_MAX 400

static Action whole_action(const Subject *subject) {
        const FamilyRules *rules = subject->family->rules;
        const Program *program;

        if (!rules)
                return subject->family->action;
        if (subject->compiled && rules->if_compiled < subject->family->action)
                return rules->if_compiled;
        if (!subject->shadows)
                return rules->unless_shadowing;

        /* An agent that updates itself replaces its own launcher. */
        program = policy_program(rules->policy, subject->path, subject->path);
        return program && program->origin == ORIGIN_AGENT ? rules->unless_shadowing : subject->family->action;
}

static int add_whole(Directives *list, const char *path, const Digest *id, Action action, const char *value,
                     const char *why) {
        Directive *directive = directives_add(list);

        if (!directive)
                return -ENOMEM;

        *directive = (Directive){
                .id = *id,
                .name = display_copy(path_name(path), strlen(path_name(path)), NAME_MAX),
                .value = display_copy(value, strlen(value), DIRECTIVE_VALUE_MAX),
                .why = display_copy(why, strlen(why), DIRECTIVE_VALUE_MAX),
                .line = 1,
                .action = action,
                .whole = true,
        };
        return directive->name && directive->value && directive->why ? 0 : -ENOMEM;
}

static int hand_over(int r, Directives *list, Directives *ret) {
        if (r < 0) {
                directives_done(list);
                return r;
        }

        *ret = *list;
        return 0;
}

/* The script's first lines of code, without comments and blank space. Returns the first one's number. */
static unsigned summarise(const Subject *subject, Buffer *text) {
        const char *end = subject->data + subject->size;
        unsigned first = 0, number = 1;

        for (const char *line = subject->data, *stop; line < end && text->size <= SUMMARY_MAX;
             line = stop + 1, number++) {
                stop = memchr(line, '\n', (size_t) (end - line)) ?: end - 1;
                while (line <= stop && isspace((unsigned char) *line))
                        line++;
                if (line > stop || *line == '#')
                        continue;

                buffer_puts(text, first ? "; " : "");
                first = first ?: number;
                for (; line <= stop && text->size <= SUMMARY_MAX && !text->failed; line++)
                        if (!isspace((unsigned char) *line))
                                buffer_putc(text, *line);
                        else if (line < stop && !isspace((unsigned char) line[1]))
                                buffer_putc(text, ' ');
        }
        return first ?: 1;
}

static bool is_binary(const Subject *subject) {
        size_t head = subject->size < 128 ? subject->size : 128;
        const char *newline = memchr(subject->data, '\n', head);

        return memchr(subject->data, 0, newline ? (size_t) (newline - subject->data) : head);
}

/* After a "#!", the shell reader sees for itself what language it is. */
static bool is_shell(const Subject *subject) {
        char **names = subject->family->rules->shell;

        if (!names || is_binary(subject))
                return false;
        return (subject->size > 2 && memcmp(subject->data, "#!", 2) == 0) ||
               globs_match(names, path_name(subject->path), false);
}

/* The id covers the whole script, so past a limit it loses only further references, and says so. */
static int follow_script(const Subject *subject, Directives *list) {
        Directive *directive = &list->items[0];
        const Referrals *referrals = &subject->family->rules->mentions;
        Referrer referrer = {.subject = subject};
        int r = 0;

        for (size_t i = 0; r >= 0 && directive->action > ACTION_FLAG && i < referrals->count; i++)
                r = mention_follow(&referrer, directive, &referrals->items[i]);
        if (r >= 0 && is_shell(subject))
                r = refer_to_scripts(&referrer, directive, subject->data, subject->size, NULL);
        if (r == -E2BIG)
                referrer.shortfall = REFERENCES_TOO_MANY;
        else if (r < 0)
                return r;
        return refer_note_shortfall(&referrer, directive) ?: refer_add_unguarded(&referrer, list);
}

static int inspect_script(const Subject *subject, Directives *list) {
        _cleanup_(buffer_done) Buffer text = {0};
        _cleanup_free_ char *summary = NULL;
        Digest id = digest_of(subject->data, subject->size);
        Action action = whole_action(subject);
        const FamilyRules *rules = subject->family->rules;
        char **needed = rules->containing;
        unsigned line = 1;
        int r;

        if (subject->size >= SELFMAG && memcmp(subject->data, ELFMAG, SELFMAG) == 0 && action > rules->if_compiled)
                action = rules->if_compiled;
        if (action == ACTION_RECORD || (needed && !mention_is_in((Span){subject->data, subject->size}, needed)))
                return 0;

        if (is_binary(subject))
                buffer_puts(&text, "a binary file");
        else
                line = summarise(subject, &text);
        if (text.size == 0)
                buffer_append(&text, subject->data, subject->size < SUMMARY_MAX ? subject->size : SUMMARY_MAX);

        summary = text.failed ? NULL : display_copy(text.data, text.size, SUMMARY_MAX);
        r = summary ? add_whole(list, subject->path, &id, action, summary, subject->family->why) : -ENOMEM;
        if (r < 0)
                return r;

        list->items[0].line = line;
        r = follow_script(subject, list);
        if (r >= 0)
                r = plain_find_code(subject, &list->items[0]);
        if (r == PLAIN_NO_CODE)
                directives_done(list);
        return r < 0 ? r : 0;
}

static int inspect_keyed(const Subject *subject, SyntaxReader reader, Directives *list) {
        char **needed = subject->family->rules->containing;
        SyntaxError error = {0};
        Digest id;
        int r = keyed_inspect(subject, reader, list, &error);

        if (r != -EBADMSG)
                return r;

        directives_done(list);
        if (needed && !mention_is_in((Span){subject->data, subject->size}, needed))
                return 0;

        id = digest_of(subject->data, subject->size);
        r = inspect_opaque(subject, &id, error.cause ?: "it cannot be read", list);
        if (r >= 0)
                list->items[0].line = error.line ?: 1;
        return r;
}

static bool is_blank(const Subject *subject) {
        for (size_t i = 0; i < subject->size; i++)
                if (subject->data[i] != '\n' && subject->data[i] != ' ')
                        return false;
        return true;
}

static int mark_stock(const Stock *stock, const Subject *subject, Directives *list) {
        char program[PATH_MAX];
        const StockRule *rule = stock_find(stock, subject, program);

        if (!rule || (rule->beside && strv_length(subject->roots) == 0))
                return 0;

        for (Directive *directive = list->items; directive < list->items + list->count; directive++) {
                STRV_FOREACH(name, rule->beside) {
                        char path[PATH_MAX];

                        if (path_join(subject->roots[0], *name, path) < 0)
                                return 0;
                        if (strv_add(&directive->beside, path) < 0)
                                return -ENOMEM;
                }

                /* The shell reader may have missed it, as behind a variable that is set twice. */
                if (program[0] && refer_to_program(subject, directive, program) < 0)
                        return -ENOMEM;

                /* It is trusted for being exactly what the tool writes, so no other text inherits that. */
                directive->code = (Digest){0};
                directive->stock = true;
        }
        return 0;
}

int inspect(const Stock *stock, const Subject *subject, Directives *ret) {
        const ByName *syntax = by_name(&subject->family->rules->syntaxes, path_name(subject->path));
        Directives list = {0};
        int r = 0;

        if (subject->family->action > ACTION_RECORD && !is_blank(subject))
                r = syntax && syntax->reader ? inspect_keyed(subject, syntax->reader, &list)
                                             : inspect_script(subject, &list);

        if (r >= 0 && list.count > 0 && stock)
                r = mark_stock(stock, subject, &list);
        return hand_over(r, &list, ret);
}

static bool is_picked(char *const *prefixes, char *const *picks, const char *name) {
        STRV_FOREACH(prefix, prefixes) {
                const char *key = startswith(name, *prefix);

                STRV_FOREACH(pick, picks)
                        if (key && (streq(*pick, key) || glob_match(*pick, key, strlen(key), false)))
                                return true;
        }
        return false;
}

void inspect_keep_picked(const Family *family, char *const *picks, Directives *directives) {
        char **prefixes = family->rules ? family->rules->picks : NULL;

        for (size_t i = 0; prefixes && picks && i < directives->count; i++) {
                Directive *directive = &directives->items[i];

                if (!directive->whole && !directive->unguarded && !is_picked(prefixes, picks, directive->name)) {
                        directive->action = ACTION_RECORD;
                        directive_drop_references(directive);
                }
        }
}

int inspect_opaque(const Subject *subject, const Digest *digest, const char *cause, Directives *ret) {
        _cleanup_(buffer_done) Buffer value = {0};
        Directives list = {0};
        int r = buffer_printf(&value, DIRECTIVE_OPAQUE "%s", cause);

        if (r >= 0)
                r = add_whole(&list, subject->path, digest, whole_action(subject), value.data, subject->family->why);
        return hand_over(r, &list, ret);
}

static int add_link(Directives *list, const char *path, const char *target, Action action, const char *why) {
        _cleanup_(buffer_done) Buffer value = {0};
        Digest id;

        if (buffer_printf(&value, "a link to %s", target) < 0)
                return -ENOMEM;

        /* With its NUL, so that no text file has the same id. */
        id = digest_of(value.data, value.size + 1);
        return add_whole(list, path, &id, action, value.data, why);
}

/* The loader goes by the link's name. If the family would take the target for something else, it has to be a script. */
static bool depends_on_name(const Subject *subject, const char *target) {
        const FamilyRules *rules = subject->family->rules;
        const char *name = path_name(subject->path), *other = path_name(target);
        const ByName *syntax = by_name(&rules->syntaxes, other);

        if (rules->unless_shadowing < subject->family->action)
                return true;
        if (!syntax || streq(name, other))
                return false;

        for (size_t i = 0; i < rules->rules.count; i++)
                if (globs_match(rules->rules.items[i].files, name, false) !=
                    globs_match(rules->rules.items[i].files, other, false))
                        return true;
        return syntax != by_name(&rules->syntaxes, name);
}

int inspect_link(const Subject *subject, const char *target, Directives *ret) {
        const Family *family = subject->family;
        const ByName *expected = by_name(&family->rules->links, path_name(subject->path));
        Action action = whole_action(subject);
        Directives list = {0};
        int r;

        /* Installers fill these directories with links into packages, whose directories would all become loud. */
        if (family->general == GENERAL_HELPER)
                return hand_over(0, &list, ret);

        r = add_link(&list, subject->path, target, action, family->why);
        if (depends_on_name(subject, target))
                family = family_for_scripts(family, action);
        if (r >= 0 && family)
                r = refer_to_target(subject, &list.items[0], target, family->name, expected ? expected->values : NULL);
        return hand_over(r, &list, ret);
}

int inspect_directory_link(const char *path, const char *target, Directives *ret) {
        Directives list = {0};
        int r = add_link(&list, path, target, ACTION_HOLD, "tools load files through this link to a directory");

        if (r >= 0)
                r = refer_to_target(&(Subject){.path = path}, &list.items[0], target, NULL, NULL);
        return hand_over(r, &list, ret);
}
