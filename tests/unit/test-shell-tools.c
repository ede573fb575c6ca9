/* What the shell reader knows about other programs comes from the policy, and an overlay can add to it. */
#include "inspection.h"
#include "policy/shell-rules.h"
#include "syntax/shell.h"

/* clang-format off */
static const struct {
        const char *overlay, *script, *before, *after;
} additions[] = {
        {"+shells: yash", "yash -c ./a; sh b", "source:cwd:b", "run:cwd:a source:cwd:b"},
        {"+wrappers: {names: flock, with_value: [-w, --timeout], operands: 1}", "flock --timeout 5 /lock ./a; env ./b",
         "run:cwd:b", "run:cwd:a run:cwd:b"},
        {"+wrappers: {names: yarn, verbs: dlx}", "yarn dlx ./a; yarn ./b", "run:cwd:b", "run:cwd:a run:cwd:b"},
        {"+interpreters: {versioned: tclsh, verbs: go, with_value: -l, no_script: -x}",
         "tclsh8.6 go -l lib/a b.tcl; tclsh -x c.tcl; tclshell d.tcl; python3.11 e.py", "run:cwd:e.py",
         "run:cwd:lib/a run:cwd:b.tcl run:cwd:e.py"},
        {"+functions: {names: load_vars, does: read, default: vars}", "load_vars; load_vars a; source_up b", "",
         "read:cwd:vars read:cwd:a"},
        {"+loaders: {names: frob, verbs: up, files: [a, b], as: script}", "frob up; frob down; frob up d", "",
         "script#:cwd:a script#:cwd:b script#:cwd:d script#:cwd:d/a script#:cwd:d/b"},
        {"+outputs: {names: hg, with: root, prints: root}", "$(hg root)/a; $(hg id)/b", "", "run:root:a"},
        {"variables: {FROB_TOP: <root>, FROB_HOME: ~/.frob}", "$FROB_TOP/a; . $FROB_HOME/b; $userHome/c", "run:home:c",
         "run:root:a source:home:.frob/b run:home:c"},
        /* The builtins are the shell's, whatever the policy says. */
        {"wrappers: []", "env ./a; exec -a x command time ./b", "run:cwd:a run:cwd:b", "run:cwd:b"},
};

static const struct {
        const char *overlay, *message;
} mistakes[] = {
        {"wrappers: [{verbs: run}]", "needs \"names\""},
        {"interpreters: [{verbs: run}]", "needs \"names\""},
        {"wrappers: [{names: x, operands: many}]", "a number from 0 to 9"},
        {"functions: [{names: x, does: run}]", "source or read"},
        {"outputs: [{names: x, prints: all}]", "path, parent, root, names or files"},
        {"loaders: [{names: x, files: y}]", "needs \"files\", and \"as\""},
        {"loaders: [{names: x, files: y, as: z}]", "unknown family \"z\""},
        {"variables: {X: /opt}", "starts at ~ or <root>"},
        {"variables: {X: ~bob}", "starts at ~ or <root>"},
};
/* clang-format on */

static int list_path(const Entry *entry, void *userdata) {
        Buffer *text = userdata;

        if (entry->depth != 2 || startswith(entry->key[0].name, "package-script"))
                return 0;
        return buffer_printf(text, "%s%s:%s:%s", text->size ? " " : "", entry->key[0].name, entry->key[1].name,
                             entry->value);
}

static void check_paths(const char *overlay, const char *script, const char *expected) {
        _cleanup_(policy_freep) Policy *policy = policy_with(overlay);
        _cleanup_(buffer_done) Buffer text = {0};

        ck_assert_int_eq(shell_read_with(policy_shell_tools(policy), script, strlen(script), list_path, &text, NULL),
                         0);
        ck_assert_str_eq(buffer_string(&text), expected);
}

START_TEST(an_overlay_teaches_the_reader) {
        _cleanup_(buffer_done) Buffer overlay = {0};

        buffer_printf(&overlay, "shell:\n  %s\n", additions[_i].overlay);
        check_paths("", additions[_i].script, additions[_i].before);
        check_paths(overlay.data, additions[_i].script, additions[_i].after);
}
END_TEST

START_TEST(a_mistake_is_named) {
        _cleanup_(buffer_done) Buffer overlay = {0};
        _cleanup_free_ char *error = NULL;
        Policy *policy = NULL;

        buffer_printf(&overlay, "shell:\n  %s\n", mistakes[_i].overlay);
        ck_assert_int_eq(policy_parse(&(PolicySource){(char *) "p", overlay.data, overlay.size}, 1, &policy, &error),
                         -EINVAL);
        ck_assert_msg(startswith(error, "p:2: ") && strstr(error, mistakes[_i].message), "%s", error);
}
END_TEST

START_TEST(inspection_uses_the_overlay) {
        _cleanup_(policy_freep) Policy *policy =
                policy_with("shell: {+wrappers: {names: chronic}}\n"
                            "families: {t: {why: w, paths: t, syntax: shell, rules: {keys: run.cwd, why: w}}}");
        _cleanup_free_ char *script = summarise(inspect_text(policy, "+script", "a.sh", "chronic ./b"), true);
        _cleanup_free_ char *keyed = summarise(inspect_text(policy, "t", "t", "chronic ./b"), false);

        ck_assert_msg(strstr(script, ">script:b"), "%s", script);
        ck_assert_str_eq(keyed, "hold run.cwd");
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_loop_test(tests, an_overlay_teaches_the_reader, 0, ELEMENTSOF(additions));
        tcase_add_loop_test(tests, a_mistake_is_named, 0, ELEMENTSOF(mistakes));
        tcase_add_test(tests, inspection_uses_the_overlay);
}
