/* Which edits of a script an agent may make unasked: its comments and plain values, and nothing that looks like them.
 */
#include "inspection.h"
#include "verdict/marks.h"

typedef struct Edit {
        const char *before, *after;
} Edit;

/* The same script, without and with a line in the middle. */
#define ADDING(head, line, tail)                                                                                       \
        { head tail, head line "\n" tail }
#define APPENDING(line) ADDING("a\n", line, "")
#define COMMENT_IN(head, tail) ADDING(head, "# $(x) `x` ' \" ; x", tail)
#define VALUE_IN(head, tail) ADDING(head, "DEBUG=1", tail)

/* clang-format off */
static const Edit plain[] = {
        COMMENT_IN("", "a\n"),
        COMMENT_IN("#!/bin/sh\n", "a\n"),
        COMMENT_IN("f() {\n  if a; then\n", "  b\n  fi\n}\n"),
        COMMENT_IN("case $a in\n  (a|b) c;;\n", "  *) d\nesac\n"),
        COMMENT_IN("a &&\n", "b\n"),
        COMMENT_IN("cat <<-'E' <<F\n\t$(\n\tE\n$(a)\nF\n", "b\n"),
        COMMENT_IN("a=\"$(b \"${c:-'d'}\" `e`)\" # it's\nf=(\n g # h\n)\n", ""),
        COMMENT_IN("a \\\n  b <<<c 2>&1 ${#d} $# e#f $((1 + 2))\n[[ a &&\n b ]]\n", ""),
        COMMENT_IN(". \"$(dirname \"$0\")/a\"\n", ""),
        COMMENT_IN("a\r\n", "b\r\n"),
        VALUE_IN("if a; then b; fi\nfor a in b; do c; done\nfunction f { a; }\n", "b\n"),
        APPENDING("\n \t\n\t# é"),
        APPENDING("export LOG_LEVEL=debug # why"),
        APPENDING("export LANG='en_US.UTF-8'\nAPI_PORT=\"80\"\nTZ=Europe/Paris"),
        APPENDING("export DATABASE_URL=postgres://localhost:5432/app"),
        APPENDING("# a\r"),
        APPENDING("export EDITOR=vim"),
        {"a b\nc\n", "a b  # it's $(x)\nc\n"},
        {"if a; then # b\n  c <<E\nE\nfi\n", "if a; then\n  c <<E # d\nE\nfi\t# e\n"},
        {"a", "a\n# b"},
        {"# a\nb\n", "b\n"},
        {"# PORT\nPORT=1\na\n", "a\nPORT=2\n"},
};

static const Edit disguised[] = {
        COMMENT_IN("a <<E\n", "E\n"),
        COMMENT_IN("a <<'E'\n", "E\n"),
        COMMENT_IN("a <<E\n E\n", "E\n"),
        COMMENT_IN("a <<E\nE\r\n", "E\n"),
        COMMENT_IN("a <<E\nb\\\nE\n", "E\n"),
        COMMENT_IN("a <<E <<F\nE\n", "F\n"),
        COMMENT_IN("a <<E\"F\"\nE\n", "EF\n"),
        COMMENT_IN("a <<E\n$(b\nE\n", ")\nE\n"),
        COMMENT_IN("a <\\\n<E\n", "E\n"),
        COMMENT_IN("a=$(b <<E\n)\n", "E\n)\n"),
        COMMENT_IN("a '\n", "'\n"),
        COMMENT_IN("a \"\n", "\"\n"),
        COMMENT_IN("a \"\\\"\n", "\"\n"),
        COMMENT_IN("a $'\\'\n", "'\n"),
        COMMENT_IN("a \"$(b \")\")\n", "\"\n"),
        COMMENT_IN("a \"$(case b in c) d \"\n", "\";; esac)\"\n"),
        COMMENT_IN("a b#\"\n", "\"\n"),
        COMMENT_IN("a=(b)#\"\n", "\"\n"),
        COMMENT_IN("a `b\n", "`\n"),
        COMMENT_IN("a ${b:-\n", "}\n"),
        COMMENT_IN("a $[\n", "]\n"),
        COMMENT_IN("a[\n", "]=1\n"),
        COMMENT_IN("((a\n", "))\n"),
        COMMENT_IN("a @(b|\n", ")\n"),
        COMMENT_IN("[[ a &&\n", "b ]]\n"),
        COMMENT_IN("a\\\n", "b\n"),
        COMMENT_IN("a \\\n", "b\n"),
        COMMENT_IN("", "#!/bin/sh\na\n"),
        COMMENT_IN("#!/usr/bin/python3\n", "a\n"),
        COMMENT_IN("#!/bin/sh\nexec perl -x \"$0\"\n", ""),
        ADDING("", "", "#!/bin/sh\na\n"),
        ADDING("", "#!/bin/sh ./x", "a\n"),
        ADDING("", "#!/bin/bash", "a\n"),
        ADDING("", "\xEF\xBB\xBF# ; x", "a\n"),
        APPENDING("\r# ; x"),
        APPENDING("\v# ; x"),
        APPENDING("\xC2\xA0# ; x"),
        APPENDING("# a\rx"),
        APPENDING("# a\\"),
        APPENDING("#! x"),
        APPENDING("\r"),
        APPENDING("export EDITOR=./vim"),
        APPENDING("export PAGER=x"),
        {"a\n", "a#;x\n"},
        {"a b\n", "a # b\n"},
        {"a\\\nb\n", "a\\ # ;x\nb\n"},
        {"a\\\nb\n", "a\\  # c\nb\n"},
        {"a \\\nb\n", "a \\\n # c\nb\n"},
        {"a \"\n\"\n", "a \" # $(x)\n\"\n"},
        {"a <<E\nb\nE\n", "a <<E\nb # $(x)\nE\n"},
        {"a <<E\nE\nb\n", "a <<E\nE # c\nb\n"},
        {"a $((1\n))\n", "a $((1 # $(x)\n))\n"},
        {"a\r\n", "a # b\r\n"},
        {"a\\", "a\\\n"},
        {"a\nb\n", "# a\nb\n"},
        {"a\nb\n", "b\n"},
        {"# lint-staged\na\n", "a\n"},

        VALUE_IN("a &&\n", "b\n"),
        VALUE_IN("a ||\n# c\n\n", "b\n"),
        VALUE_IN("a | # c\n", "b\n"),
        VALUE_IN("!\n", "b\n"),
        VALUE_IN("f()\n", "{ a; }\n"),
        VALUE_IN("function f\n", "{ a; }\n"),
        VALUE_IN("f() {\n a\n", "}\n"),
        VALUE_IN("f() { echo }\n", "}\n"),
        VALUE_IN("if a\n", "then b; fi\n"),
        VALUE_IN("i\\\nf a\n", "then b; fi\n"),
        VALUE_IN("while a\n", "do b; done\n"),
        VALUE_IN("repeat 0\n", "a\n"),
        VALUE_IN("a\n", "# c\nexit $?\n"),
        VALUE_IN("", "${DEBUG:+x}\n"),
        {"DEBUG=0\n[ $DEBUG = 0 ] || x\n", "[ $DEBUG = 0 ] || x\n"},
        {"DEBUG=0\na $DEBUG\n", "a $DEBUG\nDEBUG=0\n"},
        APPENDING("DEBUG=1 x"),
        APPENDING("DEBUG=1;x"),
        APPENDING("DEBUG=1#;x"),
        APPENDING("DEBUG='1'#;x"),
        APPENDING("DEBUG=1\r"),
        APPENDING("DEBUG=x"),
        APPENDING("DEBUG =1"),
        APPENDING("DEBUG=1 >x"),
        APPENDING("debug=1"),
        APPENDING("APP_NAME=a$(x)"),
        APPENDING("APP_NAME=\"a`x`\""),
        APPENDING("APP_NAME=a$X"),
        APPENDING("export DEBUG=1 PATH=x"),
        APPENDING("export PATH=x"),
        APPENDING("export BASH_ENV=x"),
        APPENDING("export LD_DEBUG=1"),
        APPENDING("export GIT_SSL_DEBUG=1"),
        APPENDING("PROMPT_COMMAND=x"),
        APPENDING("PS1=x"),
        APPENDING("UNHEARD_OF=1"),
        APPENDING("export LANG=../x"),
        APPENDING("export API_URL=http://localhost:1@example.org"),
};
/* clang-format on */

static void write_script(const Policy *policy, const char *family, const char *path, const char *text,
                         Transition transition, Marks *marks) {
        _cleanup_(directives_done) Directives directives = {0}, received = {0};
        _cleanup_(buffer_done) Buffer packed = {0};
        _cleanup_(marks_done) Marks next = {0};
        _cleanup_json_ json_t *json = NULL;
        Sample sample;
        Subject *subject = sample_subject(&sample, policy, family, path);

        subject->data = text;
        subject->size = strlen(text);
        ck_assert_int_eq(inspect(NULL, subject, &directives), 0);
        json = directives_to_json(&directives);
        ck_assert_int_eq(directives_from_json(json, &received), 0);
        ck_assert_int_eq(marks_advance(marks, &received, &transition, &next), 0);
        ck_assert_int_eq(marks_pack(&next, &packed), 0);
        marks_done(marks);
        ck_assert_int_eq(marks_unpack(packed.data, packed.size, marks), 0);
}

static const Transition by_host = {.stamp.origin = ORIGIN_HOST}, by_agent = {.stamp.origin = ORIGIN_AGENT};

static bool is_pending_in(const Policy *policy, const char *family, const char *path, Edit edit) {
        _cleanup_(marks_done) Marks marks = {0};

        write_script(policy, family, path, edit.before, by_host, &marks);
        write_script(policy, family, path, edit.after, by_agent, &marks);
        return marks_worst(&marks);
}

static void check_edits(const Edit *edits, size_t count, bool pending) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        _cleanup_(buffer_done) Buffer wrong = {0};

        for (size_t i = 0; i < count; i++)
                if (is_pending_in(policy, "git-hook", ".git/hooks/pre-commit", edits[i]) != pending)
                        buffer_printf(&wrong, "\n--- %zu\n%s", i, edits[i].after);
        ck_assert_msg(wrong.size == 0, "%.3500s", wrong.data);
}

START_TEST(plain_lines_raise_nothing) {
        check_edits(plain, ELEMENTSOF(plain), false);
}
END_TEST

START_TEST(lines_that_only_look_plain_are_pending) {
        check_edits(disguised, ELEMENTSOF(disguised), true);
}
END_TEST

START_TEST(only_shell_has_plain_lines) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        Edit edit = APPENDING("# b");

        ck_assert(!is_pending_in(policy, "shell-rc", "~/.zshrc", edit));
        ck_assert(!is_pending_in(policy, "+script", "a.sh", edit));
        ck_assert(is_pending_in(policy, "+script", "a", edit));
        ck_assert(is_pending_in(policy, "+script", "a.js", edit));
        ck_assert(is_pending_in(policy, "shell-rc", "~/.tmux.conf", edit));
        ck_assert(is_pending_in(policy, "shell-rc", "~/.config/fish/config.fish", edit));
        ck_assert(is_pending_in(policy, "path-shadow", "~/bin/a", (Edit){"", "#!/bin/sh\n"}));
        ck_assert(!is_pending_in(policy, "direnv", ".envrc", (Edit){"", "# a\nexport PORT=1\n"}));
}
END_TEST

START_TEST(an_overlay_adds_variables_but_no_syntax) {
        _cleanup_(policy_freep) Policy *policy = policy_with("plain: {+variables: [{names: TEAM, values: '*'}]}");

        ck_assert(!is_pending_in(policy, "direnv", ".envrc", (Edit) APPENDING("TEAM=blue")));
        ck_assert(is_pending_in(policy, "direnv", ".envrc", (Edit) APPENDING("TEAM=$X")));
}
END_TEST

/* The first release stored the digest of the whole script, and no code. */
START_TEST(a_mark_with_no_code_keeps_its_standing) {
        static const char text[] = "# a\nb\n";
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        _cleanup_(marks_done) Marks marks = {0};
        Standing standing = (Standing) _i;
        Mark old = {.id = digest_of(text, strlen(text)),
                    .standing = standing,
                    .action = ACTION_HOLD,
                    .whole = true,
                    .present = true};

        ck_assert_int_eq(marks_put(&marks, &old), 0);
        write_script(policy, "direnv", ".envrc", text, by_agent, &marks);
        ck_assert(marks.count == 1 && marks.items[0].standing == standing);
        write_script(policy, "direnv", ".envrc", "# c\nb\n", by_agent, &marks);
        ck_assert(marks.count == 1 && marks.items[0].standing == standing);
}
END_TEST

START_TEST(a_stored_code_must_be_whole) {
        Marks marks = {&(Mark){.code = digest_of("a", 1)}, 1}, back;
        _cleanup_(buffer_done) Buffer packed = {0};

        ck_assert_int_eq(marks_pack(&marks, &packed), 0);
        ck_assert_int_eq(marks_unpack(packed.data, packed.size - 1, &back), -EBADMSG);
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_test(tests, plain_lines_raise_nothing);
        tcase_add_test(tests, lines_that_only_look_plain_are_pending);
        tcase_add_test(tests, only_shell_has_plain_lines);
        tcase_add_test(tests, an_overlay_adds_variables_but_no_syntax);
        tcase_add_loop_test(tests, a_mark_with_no_code_keeps_its_standing, STANDING_TRUSTED, STANDING_SUSPECT + 1);
        tcase_add_test(tests, a_stored_code_must_be_whole);
}
