#include "inspect/refer.h"

#include <ctype.h>

#include "base/path.h"
#include "base/strv.h"
#include "inspect/describe.h"
#include "policy/glob.h"
#include "policy/match.h"
#include "policy/shell-rules.h"
#include "syntax/shell.h"

typedef struct Target {
        const Family *family;
        bool directory;
        char *const *expected;
        const char *picked; /* the family's name with a key after it, or NULL */
} Target;

typedef struct ShellScan {
        Referrer *referrer;
        Directive *directive;
        const char *cwd;
} ShellScan;

static int absolute(const char *dir, const char *path, char ret[static PATH_MAX]) {
        while (startswith(path, "./"))
                path += 2;
        return path[0] == '/' ? path_join("", path, ret) : path_join(dir, path, ret);
}

/* Takes "." and ".." out as text, which is right only where no link is in the way. */
static char *simplify(const char *path, char ret[static PATH_MAX]) {
        size_t length = 0;

        for (size_t n; *(path += strspn(path, "/")); path += n) {
                n = strcspn(path, "/");
                if (n == 2 && startswith(path, ".."))
                        while (length > 0 && ret[--length] != '/')
                                ;
                else if (n != 1 || *path != '.') {
                        ret[length++] = '/';
                        memcpy(ret + length, path, n);
                        length += n;
                }
        }
        ret[length] = 0;
        return ret;
}

bool refers_to_root(const Subject *subject, const char *value) {
        char dir[PATH_MAX], path[PATH_MAX];
        const char *rest = value;

        while (startswith(rest, "../"))
                rest += 3;
        if (strstr(rest, "..") && !streq(rest, ".."))
                return false;
        return absolute(path_parent(subject->path, dir), value, path) >= 0 &&
               strv_contains(subject->roots, simplify(path, dir));
}

static int expand_expected(const char *home, char *const *globs, char ***ret) {
        _cleanup_free_ char *prefix = glob_escape(home ?: "");
        int r = prefix ? 0 : -ENOMEM;

        for (; r >= 0 && globs && *globs; globs++) {
                char glob[PATH_MAX];

                if (!startswith(*globs, "~/"))
                        r = strv_add(ret, *globs);
                else if (home && path_join(prefix, *globs + 2, glob) >= 0)
                        r = strv_add(ret, glob);
        }
        return r;
}

static bool has_reference(const Directive *directive, const char *path, const Target *target) {
        for (size_t i = 0; i < directive->n_references; i++) {
                const Reference *reference = &directive->references[i];

                if (streq(reference->path, path) && streq(reference->family, target->picked ?: target->family->name) &&
                    reference->directory == target->directory)
                        return true;
        }
        return false;
}

/* Anyone can add working trees, so they must neither make a trusted file opaque nor hide what it points at. */
static void crowd_out(Referrer *referrer, Directive *directive) {
        Action action = directive->action > ACTION_RECORD ? directive->action : referrer->subject->family->action;

        referrer->crowded = action > referrer->crowded ? action : referrer->crowded;
        directive->followed = false;
}

static int add(Referrer *referrer, Directive *directive, const char *dir, const char *name, const Target *target) {
        _cleanup_(strv_freep) char **expected = NULL;
        char path[PATH_MAX], plain[PATH_MAX];
        int r;

        if (absolute(dir, streq(name, ".") ? "" : name, path) < 0 || path[0] != '/' ||
            family_excepts(target->family, simplify(path, plain))) {
                directive->followed = false;
                return 0;
        }
        if (has_reference(directive, path, target))
                return 0;
        if (referrer->count >= REFERENCES_MAX && strv_length(referrer->subject->roots) > 1) {
                crowd_out(referrer, directive);
                return 0;
        }
        if (referrer->count >= REFERENCES_MAX)
                return -E2BIG;

        r = expand_expected(referrer->subject->home, target->expected, &expected);
        if (r < 0)
                return r;

        referrer->count++;
        return directive_add_reference(directive, path, target->picked ?: target->family->name, target->directory,
                                       expected);
}

/* A file for the whole home acts in every repository, and so does one whose working trees are not all known. */
static bool knows_roots(const Subject *subject) {
        return strv_length(subject->roots) > 0 && !subject->more_roots &&
               !(subject->home && streq(subject->base, subject->home));
}

/* Git and a script's $0 go by the name that the file was opened under, and other loaders by where it really is. */
static int add_beside(Referrer *referrer, Directive *directive, const char *name, const Target *target) {
        const Subject *subject = referrer->subject;
        char dir[PATH_MAX];
        int r = add(referrer, directive, path_parent(subject->path, dir), name, target);

        STRV_FOREACH(link, subject->links)
                if (r >= 0)
                        r = add(referrer, directive, path_parent(*link, dir), name, target);
        return r;
}

static int add_from(Referrer *referrer, Directive *directive, From from, const char *name, const Target *target) {
        const Subject *subject = referrer->subject;
        bool in_roots = from == FROM_ROOT || from == FROM_ROOTS;
        int r = 0;

        if (name[0] == '/' || from == FROM_FILE)
                return add_beside(referrer, directive, name, target);
        if (in_roots && subject->more_roots && (from == FROM_ROOTS || strv_length(subject->roots) == 0))
                crowd_out(referrer, directive);
        if (in_roots && !knows_roots(subject))
                directive->followed = false;
        if (!in_roots || strv_length(subject->roots) == 0)
                return add(referrer, directive, subject->base, name, target);

        for (size_t i = 0; r >= 0 && subject->roots[i] && (i == 0 || from == FROM_ROOTS); i++)
                r = add(referrer, directive, subject->roots[i], name, target);
        return r;
}

/* "311", for a file below lib/python3.11. */
static void put_python_version(Buffer *text, const char *path) {
        const char *last = NULL;

        for (const char *p = path; (p = strstr(p, "/python")); p++)
                if (isdigit((unsigned char) p[strlen("/python")]))
                        last = p + strlen("/python");

        for (; last && *last && *last != '/'; last++)
                if (*last != '.')
                        buffer_putc(text, *last);
}

static void fill_template(Buffer *text, const Subject *subject, const char *template, const char *value) {
        for (const char *rest; *template; template = rest)
                if ((rest = startswith(template, "$value")))
                        buffer_puts(text, value);
                else if ((rest = startswith(template, "$package")))
                        buffer_append(text, value, strcspn(value, "."));
                else if ((rest = startswith(template, "$module")))
                        for (const char *p = value; *p; p++)
                                buffer_putc(text, (char) (*p == '.' ? '/' : *p));
                else if ((rest = startswith(template, "$python")))
                        put_python_version(text, subject->path);
                else {
                        buffer_putc(text, *template);
                        rest = template + 1;
                }
}

/* A glob for names becomes its whole directory. False if there is one further up. */
static bool widen_glob(Buffer *path, Target *target) {
        if (!glob_is_literal(path_name(path->data))) {
                target->directory = true;
                buffer_truncate(path, (size_t) (path_name(path->data) - path->data));
        }
        return glob_is_literal(path->data);
}

static int add_template(Referrer *referrer, Directive *directive, const Referral *referral, const char *template,
                        const char *value) {
        const Subject *subject = referrer->subject;
        Target target = {policy_family(subject->family->rules->policy, referral->as->text), endswith(template, "/"),
                         referral->expected};
        _cleanup_(buffer_done) Buffer path = {0};
        const char *rest;

        fill_template(&path, subject, template, value);
        if (buffer_reserve(&path, 0) < 0)
                return -ENOMEM;
        if (referral->globs && !widen_glob(&path, &target))
                directive->followed = false;
        while (path.size > 1 && path.data[path.size - 1] == '/')
                buffer_truncate(&path, path.size - 1);

        if (!referral->tilde || path.data[0] != '~')
                return add_from(referrer, directive, referral->from, path.data, &target);

        rest = path.data + 1;
        if (subject->home && (!*rest || *rest == '/'))
                return add(referrer, directive, subject->home, rest + strspn(rest, "/"), &target);

        directive->followed = false;
        return 0;
}

int refer_by_template(Referrer *referrer, Directive *directive, const Referral *referral, const char *value) {
        int r = 0;

        /* Loaders fill such holes in with what we cannot know. */
        if (!*value || strstr(value, "${") || strstr(value, "%(")) {
                directive->followed = false;
                return 0;
        }

        for (char **template = referral->to; r >= 0 && *template; template ++)
                r = add_template(referrer, directive, referral, *template, value);
        return r;
}

/* Where the family's loader starts commands, or where the file says that it does. */
static int add_from_cwd(const ShellScan *scan, const char *cwd, const char *name, const Target *target) {
        const Subject *subject = scan->referrer->subject;
        From from = subject->family->rules->cwd;
        char path[PATH_MAX];
        int r;

        if (path_join(cwd ?: "", name, path) < 0)
                return 0;

        r = add_from(scan->referrer, scan->directive, from, path, target);
        /* A script that a project's task runs starts in that project, which need not be a repository's top. */
        if (r >= 0 && from == FROM_ROOTS && !strstr(subject->base, "/.git"))
                r = add_from(scan->referrer, scan->directive, FROM_BASE, path, target);
        return r;
}

static int add_script(const ShellScan *scan, const char *start, const char *name, const Target *target) {
        const Subject *subject = scan->referrer->subject;

        if (streq(start, "home"))
                return subject->home ? add(scan->referrer, scan->directive, subject->home, name, target) : 0;
        if (streq(start, "script") || name[0] == '/')
                return add_from(scan->referrer, scan->directive, FROM_FILE, name, target);
        return add_from_cwd(scan, streq(start, "cwd") ? scan->cwd : NULL, name, target);
}

/* A task that is only flagged holds nothing, and a loader's files have no milder family. */
static Target find_target(const Family *from, Action action, const char *verb) {
        const char *pick;
        Target target = {0};

        if (streq(verb, "read"))
                target.family = family_for_variables(from, action);
        else if (!strchr(verb, '#'))
                target.family = family_for_scripts(from, action);
        else if (action > ACTION_FLAG) {
                target.family = policy_referred_family(from->rules->policy, verb, &pick);
                target.picked = *pick ? verb : NULL;
        }
        return target;
}

static int on_shell_entry(const Entry *entry, void *userdata) {
        const ShellScan *scan = userdata;
        char path[PATH_MAX];
        Target target;

        if (entry->depth != 2 || entry->value_size == 0 || entry->value_size >= PATH_MAX)
                return 0;

        target = find_target(scan->referrer->subject->family, scan->directive->action, entry->key[0].name);
        target.directory = strchr(path_name(entry->value), '*');
        path_prefix(entry->value, target.directory ? path_parent_length(entry->value) : entry->value_size, path);

        if (!target.family || !path[0] || strchr(path, '*'))
                return 0;
        if (endswith(path, "/") && path[1])
                path[strlen(path) - 1] = 0;
        return add_script(scan, entry->key[1].name, path, &target);
}

int refer_to_scripts(Referrer *referrer, Directive *directive, const char *code, size_t size, const char *cwd) {
        const ShellTools *tools = policy_shell_tools(referrer->subject->family->rules->policy);
        bool followed = directive->followed;
        SyntaxError error;
        int r;

        r = shell_read_with(tools, code, size, on_shell_entry, &(ShellScan){referrer, directive, cwd}, &error);
        directive->followed = followed && r != -EBADMSG;
        if (r == -EBADMSG)
                referrer->shortfall = error.cause;
        return r == -EBADMSG ? 0 : r;
}

int refer_to_program(const Subject *subject, Directive *directive, const char *path) {
        Target target = {.family = family_for_scripts(subject->family, directive->action)};

        return target.family ? add(&(Referrer){.subject = subject}, directive, "/", path, &target) : 0;
}

int refer_note_shortfall(Referrer *referrer, Directive *directive) {
        _cleanup_(buffer_done) Buffer why = {0};
        const char *cause = TAKE_PTR(referrer->shortfall);

        if (!cause)
                return 0;
        if (buffer_printf(&why, "%s; not all that it loads is guarded (%s)", directive->why, cause) < 0)
                return -ENOMEM;

        free(directive->why);
        directive->why = display_copy(why.data, why.size, DIRECTIVE_VALUE_MAX);
        return directive->why ? 0 : -ENOMEM;
}

int refer_add_unguarded(const Referrer *referrer, Directives *directives) {
        static const char value[] = "the repository has too many working trees to guard what this file loads in each";
        Directive *directive;

        if (referrer->crowded <= ACTION_RECORD)
                return 0;

        directive = directives_add(directives);
        if (!directive)
                return -ENOMEM;

        *directive = (Directive){
                .id = digest_of(value, sizeof value),
                .name = strdup("unguarded files"),
                .value = strdup(value),
                .why = strdup(
                        "an agent could change one unseen; see git worktree list, and remove those that you do not need"),
                .line = 1,
                .action = referrer->crowded,
                .unguarded = true,
        };
        return directive->name && directive->value && directive->why ? 0 : -ENOMEM;
}

int refer_to_target(const Subject *subject, Directive *directive, const char *target, const char *family,
                    char *const *expected) {
        _cleanup_(strv_freep) char **globs = NULL;
        char dir[PATH_MAX], path[PATH_MAX];
        int r = expand_expected(subject->home, expected, &globs);

        if (r < 0 || absolute(path_parent(subject->path, dir), target, path) < 0)
                return r;

        directive->followed = true;
        return directive_add_reference(directive, path, family, false, globs);
}
