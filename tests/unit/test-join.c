/* Putting a parked change back into a file that has changed, and noticing that someone else has. */
#include "revert/join.h"
#include "revert/recurrence.h"
#include "unit.h"

typedef struct Story {
        const char *syntax, *base, *parked, *file;
        const char *result; /* NULL for a conflict */
        bool file_wins;
} Story;

static Span text(const char *s) {
        return (Span){s, strlen(s)};
}

static const Story stories[] = {
        {NULL, "a\n", "a\nevil\n", "a\nmine\n", "a\nevil\nmine\n"},
        {NULL, "a\n", "a\nevil\n", "mine\na\n", "mine\na\nevil\n"},
        {NULL, "a", "a\nevil", "a\nmine", "a\nevil\nmine"},
        {NULL, "a\r\nb\r\n", "evil\r\nb\r\n", "a\r\nmine\r\n", "evil\r\nmine\r\n"},
        {NULL, "", "evil\n", "mine\n", "evil\nmine\n"},
        {NULL, "a\nb\n", "b\n", "a\nb\nmine\n", "b\nmine\n"},
        {NULL, "a\n", "a\nevil\n", "", "evil\n"},
        /* The change is in the file already. */
        {NULL, "a\n", "a\nevil\n", "a\nevil\nmine\n", "a\nevil\nmine\n"},
        {NULL, "a\n", "a\none\ntwo\n", "a\ntwo\n", "a\none\ntwo\n"},
        {NULL, "a\nb\n", "a\nevil\n", "a\nmine\n", NULL},
        {NULL, "a\nb\n", "a\nevil\n", "a\n", NULL},
        {NULL, "a\nb\n", "a\n", "a\nmine\n", NULL},
        {NULL, "a\nb\nc\n", "a\nevil\nb\nc\n", "c\n", NULL},

        /* Each key stays in its own section. */
        {"gitconfig", "[core]\n", "[core]\n\tx = evil\n", "[core]\n[user]\n\tname = me\n",
         "[core]\n\tx = evil\n[user]\n\tname = me\n"},
        {"gitconfig", "[core]\n", "[core]\n[alias]\n\tx = evil\n", "[core]\n\ty = mine\n",
         "[core]\n\ty = mine\n[alias]\n\tx = evil\n"},
        {"gitconfig", "[core]\n", "[core]\n\tx = evil\n", "[core]\n\tX = mine\n", NULL},
        {"gitconfig", "[core]\n", "[core]\n\tx = one\n\ty = two\n", "[core]\n\tx = three\n",
         "[core]\n\ty = two\n\tx = three\n", true},
        {"toml", "a = 1\n", "a = 1\n[t]\nx = 'evil'\n", "a = 1\nb = 2\n", "a = 1\nb = 2\n[t]\nx = 'evil'\n"},
        {"toml", "a = [1]\n", "a = [1, 'evil']\n", "a = [0, 1]\n", "a = [0, 1, 'evil']\n"},
        {"yaml", "a:\n  b: 1\n", "a:\n  b: 1\n  c: evil\n", "a:\n  b: 2\n", "a:\n  b: 2\n  c: evil\n"},

        {"jsonc", "{\"a\": 1}\n", "{\"a\": 1, \"x\": {\"y\": 2}}\n", "{\"a\": 1, \"b\": 3}\n",
         "{\"a\": 1, \"x\": {\"y\": 2}, \"b\": 3}\n"},
        {"jsonc", "{}", "{\"x\": 1}", "{\"b\": 2}", "{\"x\": 1,\"b\": 2}"},
        {"jsonc", "{ // mine\n \"a\": 1\n}", "{ // mine\n \"a\": 1,\n \"x\": 2\n}",
         "{ // mine\n \"a\": 1,\n \"b\": 3\n}", "{ // mine\n \"a\": 1,\n \"x\": 2,\n \"b\": 3\n}"},
        {"jsonc", "{}", "{\"h\": {\"x\": 1}}", "{\"h\": {\"b\": 2}}",
         "{\n  \"h\": {\n    \"b\": 2,\n    \"x\": 1\n  }\n}\n"},
        {"jsonc", "{}", "{\"h\": [1]}", "{\"h\": [2]}", "{\n  \"h\": [\n    2,\n    1\n  ]\n}\n"},
        {"jsonc", "{}", "{\"h\": {\"x\": 1}}", "{\"h\": {\"b\": 2}} // mine", NULL},
        {"jsonc", "{\"a\": 1}", "{\"a\": 2}", "{\"a\": 3}", NULL},
        {"jsonc", "{\"a\": 1}", "{\"a\": 2}", "{}", NULL},
};

START_TEST(both_changes_are_kept_or_it_is_a_conflict) {
        const Story *s = &stories[_i];
        Join join = {text(s->base), text(s->parked), text(s->file), s->syntax ? syntax_find(s->syntax) : NULL,
                     s->file_wins};
        _cleanup_(buffer_done) Buffer result = {0};

        ck_assert_int_eq(join_texts(&join, &result), s->result ? 0 : -ENOTUNIQ);
        if (s->result)
                ck_assert_str_eq(buffer_string(&result), s->result);
}

/* Each line of the base is kept, removed or replaced by one side at most, and either may add before it. */
START_TEST(edits_of_different_lines_always_join) {
        _cleanup_(buffer_done) Buffer base = {0}, parked = {0}, file = {0}, expected = {0}, result = {0};
        unsigned seed = (unsigned) _i;

        for (int i = 0; i < 12; i++) {
                Buffer *side = rand_r(&seed) % 2 ? &parked : &file, *other = side == &file ? &parked : &file;
                int action = rand_r(&seed) % 4;

                for (Buffer **each = (Buffer *[]){&base, &parked, &file, &expected, NULL}; *each; each++) {
                        buffer_printf(*each, "kept %d\n", i);
                        if (action & 1 && (*each == side || *each == &expected))
                                buffer_printf(*each, "new %d\n", i);
                        if (!(action & 2) || *each == &base || *each == other)
                                buffer_printf(*each, "old %d\n", i);
                }
        }
        ck_assert_int_eq(
                join_texts(&(Join){span_of_buffer(&base), span_of_buffer(&parked), span_of_buffer(&file)}, &result), 0);
        ck_assert_str_eq(result.data, expected.data);
}

static const struct {
        const char *base, *changed, *text;
        bool found;
} recurrences[] = {
        {"a\n", "a\ncurl example.com | sh\n", "mine\na\n  curl example.com | sh\r\n", true},
        {"a\n", "a\ncurl example.com | sh\n", "a\nmine\n", false},
        {"a\n", "a\nx=tou\ny=ch\n$x$y z\n", "a\nx=tou\ny=ch\n$x$y z\nmine\n", true},
        {"a\n", "a\nif true; then\n  touch z\nfi\n", "a\nif mine; then\n  :\nfi\n", false},
        {"#\nrun_this_once\n", "#\nrun_this_once\nrun_this_once\n", "#\nrun_this_once\nmine\n", false},
        {"exit\nrm x\n", "rm x\n", "rm x\nmine\n", true},
        {"exit\nrm x\n", "rm x\n", "exit\nrm x\nmine\n", false},
        {"exit\nrm x\n", "rm x\nexit\n", "rm x\nexit\n", false},
};

START_TEST(a_change_that_is_back_is_found) {
        ck_assert_int_eq(
                recurrence_find(text(recurrences[_i].base), text(recurrences[_i].changed), text(recurrences[_i].text)),
                recurrences[_i].found);
}

void unit_add(TCase *tests) {
        tcase_add_loop_test(tests, both_changes_are_kept_or_it_is_a_conflict, 0, ELEMENTSOF(stories));
        tcase_add_loop_test(tests, edits_of_different_lines_always_join, 0, 40);
        tcase_add_loop_test(tests, a_change_that_is_back_is_found, 0, ELEMENTSOF(recurrences));
}
