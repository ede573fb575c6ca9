/* Diffs, and what `reject` makes of a file. */
#include <stdio.h>

#include "revert/git-index.h"
#include "revert/merge.h"
#include "revert/revert.h"
#include "ui/diff-rows.h"
#include "unit.h"

#define REMOVALS_MAX 8

typedef struct Story {
        const char *syntax;
        const char *trusted, *planted, *current; /* NULL for absent */
        const char *result;                      /* likewise, or `conflict` */
        bool referrer;
} Story;

static const char conflict[] = "(conflict)";

static Span text(const char *s) {
        return (Span){s, strlen(s)};
}

static FullVersion file(const char *s) {
        return s ? (FullVersion){.type = VERSION_FILE, .kept = true, .data = {(char *) s, strlen(s)}}
                 : (FullVersion){0};
}

/* In these stories, an entry is pending if its value starts with "evil". */
static int add_cut(const Entry *entry, void *userdata) {
        Revert *revert = userdata;

        if (startswith(entry->value, "evil") && revert->n_removals < REMOVALS_MAX)
                revert->removals[revert->n_removals++] = (Removal){entry->offset, entry->length};
        return 0;
}

static void play(const Story *story) {
        FullVersion trusted = file(story->trusted), planted = file(story->planted), current = file(story->current);
        RevertEdit edits[] = {{story->planted ? &planted : &current, true}, {&current, false}};
        size_t n_edits = story->planted ? 2 : !story->referrer;
        Revert revert = {&trusted, &current, edits, n_edits, (Removal[REMOVALS_MAX]){{0}}, .referrer = story->referrer};
        _cleanup_(version_done) FullVersion result = {0};
        SyntaxError error;
        int r;

        if (story->syntax) {
                revert.reader = syntax_find(story->syntax);
                ck_assert_int_eq(revert.reader(story->current, strlen(story->current), add_cut, &revert, &error), 0);
        }

        r = revert_plan(&revert, &result);
        ck_assert_int_eq(r, story->result == conflict ? -ENOTUNIQ : 0);
        if (r == 0)
                ck_assert_pstr_eq(result.type == VERSION_ABSENT ? NULL : buffer_string(&result.data), story->result);
}

static const Story scripts[] = {
        {NULL, "a\n", NULL, "a\nevil\n", "a\n"},
        {NULL, NULL, NULL, "evil\n", NULL},
        {NULL, "a\n", "a\nevil\n", "a\nevil\nmine\n", "a\nmine\n"},
        {NULL, "a", "a\nevil", "a\nevil\nmine", "a\nmine"},
        {NULL, "a\nb\nc\n", "a\nevil\nc\n", "mine\nevil\nc\n", "mine\nb\nc\n"},
        {NULL, "a\ncheck\nc\n", "a\nc\n", "a\nc\nmine\n", "a\ncheck\nc\nmine\n"},
        {NULL, "a\n", "a\nevil\nworse\n", "a\nworse\n", "a\n"},
        {NULL, NULL, "evil\n", "evil\n", NULL},
        {NULL, "a\n", "a\nevil\n", "a\nevil --quiet\n", conflict},
        {NULL, "a\n", "a\nevil\n", "a\r\nevil\r\n", conflict},
        {NULL, "a\nb\nc\n", "a\nb\nc\nevil\n", "  evil\na\nb\nc\n", conflict},
};

START_TEST(scripts_keep_the_users_lines) {
        play(&scripts[_i]);
}
END_TEST

static const Story keys[] = {
        /* The user's key stands under the agent's header, which therefore stays. */
        {"gitconfig", "[core]\n\ta = 1\n", "[core]\n\ta = 1\n[alias]\n\tx = evil\n",
         "[core]\n\ta = 1\n[alias]\n\tx = evil\n\tco = checkout\n", "[core]\n\ta = 1\n[alias]\n\tco = checkout\n"},
        {"gitconfig", "[core]\n\tpager = less\n", "[core]\n\tpager = evil\n", "[core]\n\tpager = evil\n\tb = 2\n",
         "[core]\n\tpager = less\n\tb = 2\n"},
        {"gitconfig", "[a]\n", "[a]\nb = evil\n", "[a]\nb = evil --quiet\n", conflict},
        /* A trusted value that is still there is not doubled. */
        {"gitconfig", "[c]\nh = a\n", "[c]\nh = a\nh = evil\n", "[c]\nh = a\nh = evil\nb = 2\n", "[c]\nh = a\nb = 2\n"},
        {"gitconfig", "[a]\nb = 1\n", "[a]\nb = 1\n[c] d = evil\n", "[a]\nb = 1\n[c] d = evil\ne = 2\n",
         "[a]\nb = 1\n[c]\ne = 2\n"},
        {"gitconfig", "[a]\nb = evil\nc = 1\n", NULL, "[a]\nb = evil\nc = 1\n", "[a]\nc = 1\n", .referrer = true},
        {"jsonc", "{\"a\": 1}", "{\"a\": 1, \"p\": \"evil\"}", "{\"a\": 1, \"p\": \"evil\", \"b\": 2}",
         "{\"a\": 1,  \"b\": 2}"},
        {"jsonc", "{\"p\": \"sh\"}", "{\"p\": \"evil\"}", "{\"p\": \"evil\", \"b\": 2}", "{\"p\": \"sh\", \"b\": 2}"},
        {"jsonc", "{}", "{\"p\": \"evil\", \"q\": \"evil\"}", "{\"b\": 2, \"p\": \"evil\", \"q\": \"evil\"}",
         "{\"b\": 2}"},
        /* Harmless entries stay, unless the same edit removed some of the user's. */
        {"gitconfig", "[a]\nb = 1\n", NULL, "[a]\nb = 2\nc = evil\nd = 3\n", "[a]\nb = 2\nd = 3\n"},
        {"gitconfig", "[a]\nb = 1\n", NULL, "[a]\nc = evil\nd = 3\n", "[a]\nb = 1\n"},
        {"jsonc", "{\"no\": [1]}", NULL, "{\"no\": [2], \"p\": \"evil\"}", "{\"no\": [1]}"},
        {"gitconfig", NULL, NULL, "[a]\nb = 1\nc = evil\n", NULL},
        {"gitconfig", NULL, NULL, "[a]\nb = 1\nc = evil\nd = 3\n", "[a]\nb = 1\nd = 3\n"},
        /* The user's comment would go with the agent's line. */
        {"gitconfig", "[a]\n", "[a]\nb = evil\n", "[a]\nb = evil # ask Bob\n", conflict},
        /* Merging leaves no empty shell of the agent's. */
        {"jsonc", "{\n\"a\": 1,\n\"z\": 1\n}\n", "{\n\"s\": {\n  \"c\": \"evil\"\n},\n\"a\": 1,\n\"z\": 1\n}\n",
         "{\n\"s\": {\n  \"c\": \"evil\"\n},\n\"a\": 1,\n\"z\": 2\n}\n", "{\n\"a\": 1,\n\"z\": 2\n}\n"},
};

START_TEST(keys_keep_the_users_entries) {
        play(&keys[_i]);
}
END_TEST

static int refuse(Span made, void *calls) {
        ++*(int *) calls;
        return false;
}

START_TEST(what_fails_the_check_is_not_written) {
        FullVersion trusted = file("a\n"), planted = file("a\nevil\n"), current = file("a\nevil\nmine\n"), result;
        int calls = 0;
        RevertEdit edits[] = {{&planted, true}, {&current, false}};
        Revert revert = {&trusted, &current, edits, 2, &(Removal){2, 5}, 1, .check = refuse, .userdata = &calls};

        ck_assert_int_eq(revert_plan(&revert, &result), -ENOTUNIQ);
        ck_assert_int_eq(calls, 2);
}
END_TEST

START_TEST(removals_outside_the_text_are_refused) {
        _cleanup_(buffer_done) Buffer result = {0};
        Removal bad[] = {{0, 0}, {2, 2}, {9, 1}, {1, SIZE_MAX}};

        for (size_t i = 0; i < ELEMENTSOF(bad); i++)
                ck_assert_int_eq(entries_remove(NULL, text(""), text("abc"), &bad[i], 1, &result), -ENOTUNIQ);
}
END_TEST

START_TEST(an_agents_mode_goes_and_the_users_edit_stays) {
        FullVersion trusted = file("a\n"), planted = file("a\n"), current = file("a\nmine\n");
        _cleanup_(version_done) FullVersion result = {0};
        RevertEdit edits[] = {{&planted, true}, {&current, false}};

        planted.executable = current.executable = true;
        ck_assert_int_eq(revert_plan(&(Revert){&trusted, &current, edits, 2}, &result), 0);
        ck_assert(!result.executable);
        ck_assert_str_eq(result.data.data, "a\nmine\n");
}
END_TEST

/* Each line is unique, so who made it, and what should be left, is beyond doubt. */
START_TEST(random_additions_are_told_apart) {
        unsigned seed = 7;

        for (int round = 0; round < 500; round++) {
                _cleanup_(buffer_done) Buffer trusted = {0}, planted = {0}, current = {0}, expected = {0}, result = {0};

                for (int n = rand_r(&seed) % 30; n > 0; n--) {
                        int author = rand_r(&seed) % 3;
                        bool original = author == 0, agents = author == 1;

                        if (original)
                                buffer_printf(&trusted, "%d\n", n);
                        if (original || agents)
                                buffer_printf(&planted, "%d\n", n);
                        if (!agents)
                                buffer_printf(&expected, "%d\n", n);
                        buffer_printf(&current, "%d\n", n);
                }
                ck_assert_int_eq(merge_undo(span_of_buffer(&trusted), span_of_buffer(&planted),
                                            span_of_buffer(&current), &result),
                                 0);
                ck_assert_str_eq(buffer_string(&result), buffer_string(&expected));
        }
}
END_TEST

/* An agent can write the index. Under a sanitizer, this also shows that no read goes past its end. */
START_TEST(a_damaged_index_never_says_untracked) {
        char index[12 + 64 + 20] = "DIRC\0\0\0\2\0\0\0\1";

        index[12 + 61] = 1;
        index[12 + 62] = 'a';
        for (char version = 2; version <= 3; version++) {
                index[7] = version;
                ck_assert_int_eq(git_index_tracks_name((Span){index, sizeof index}, "a"), TRACKING_YES);
                ck_assert_int_eq(git_index_tracks_name((Span){index, sizeof index}, "b"), TRACKING_NO);
        }

        for (char version = 1; version <= 5; version++)
                for (size_t size = 1; size < sizeof index; size++) {
                        _cleanup_free_ char *part = malloc(size);

                        index[7] = version;
                        ck_assert_ptr_nonnull(part);
                        memcpy(part, index, size);
                        ck_assert_int_eq(git_index_tracks_name((Span){part, size}, "b"), TRACKING_UNKNOWN);
                }
}
END_TEST

START_TEST(rows_hold_both_texts) {
        unsigned seed = 3;

        for (int round = 0; round < 500; round++) {
                _cleanup_(buffer_done) Buffer before = {0}, after = {0}, old = {0}, new = {0};
                _cleanup_(diff_rows_done) DiffRows rows = {0};

                for (int n = rand_r(&seed) % 60; n > 0; n--)
                        buffer_append(rand_r(&seed) % 2 ? &before : &after, &"a\nb\n\0\n\r\n"[rand_r(&seed) % 4 * 2],
                                      2);
                ck_assert_int_eq(diff_rows_build(span_of_buffer(&before), span_of_buffer(&after), SIZE_MAX, &rows), 0);

                for (size_t i = 0; i < rows.count; i++) {
                        if (rows.items[i].sign != '+')
                                buffer_append(&old, rows.items[i].text.data, rows.items[i].text.size);
                        if (rows.items[i].sign != '-')
                                buffer_append(&new, rows.items[i].text.data, rows.items[i].text.size);
                }
                ck_assert(span_equal(span_of_buffer(&old), span_of_buffer(&before)) &&
                          span_equal(span_of_buffer(&new), span_of_buffer(&after)));
        }
}
END_TEST

START_TEST(rows_keep_only_near_context) {
        _cleanup_(diff_rows_done) DiffRows rows = {0};
        _cleanup_(buffer_done) Buffer seen = {0};

        ck_assert_int_eq(diff_rows_build(text("a\nb\nc\nd\ne\nf\ng\nh\n"), text("a\nb\nX\nd\ne\nf\ng\nh\nY"), 1, &rows),
                         0);
        for (const DiffRow *row = rows.items; row < rows.items + rows.count; row++)
                buffer_printf(&seen, "%s%c%c%zu", row->after_gap ? "|" : "", row->sign, row->text.data[0], row->after);
        ck_assert_str_eq(seen.data, "| b2-c3+X3 d4| h8+Y9");
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_loop_test(tests, scripts_keep_the_users_lines, 0, ELEMENTSOF(scripts));
        tcase_add_loop_test(tests, keys_keep_the_users_entries, 0, ELEMENTSOF(keys));
        tcase_add_test(tests, what_fails_the_check_is_not_written);
        tcase_add_test(tests, removals_outside_the_text_are_refused);
        tcase_add_test(tests, an_agents_mode_goes_and_the_users_edit_stays);
        tcase_add_test(tests, random_additions_are_told_apart);
        tcase_add_test(tests, a_damaged_index_never_says_untracked);
        tcase_add_test(tests, rows_hold_both_texts);
        tcase_add_test(tests, rows_keep_only_near_context);
}
