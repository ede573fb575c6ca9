/* How the command words, folds and wraps what it prints, and reads what it is given. */
#include <locale.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/path.h"
#include "common/date.h"
#include "common/format.h"
#include "common/user-path.h"
#include "ui/padding.h"
#include "ui/wrap.h"
#include "unit.h"

static usec_t at(const char *time) {
        usec_t wall;

        ck_assert_int_eq(clock_parse(time, &wall), 0);
        return wall;
}

START_TEST(home_is_a_tilde) {
        setenv("HOME", "/home/dev/", true);
        ck_assert_str_eq(FORMAT_PATH("/home/dev/app"), "~/app");
        ck_assert_str_eq(FORMAT_PATH("/home/dev"), "~");
        ck_assert_str_eq(FORMAT_PATH("/home/devil/app"), "/home/devil/app");
        setenv("HOME", "/", true);
        ck_assert_str_eq(FORMAT_PATH("/etc"), "/etc");
        unsetenv("HOME");
        ck_assert_str_eq(FORMAT_PATH("/etc"), "/etc");
}
END_TEST

START_TEST(times_are_relative) {
        static const char *const cases[][2] = {
                {"2026-12-25T11:59:58Z", "just now"},     {"2026-12-25T11:59:30Z", "30 seconds ago"},
                {"2026-12-25T11:59:00Z", "1 minute ago"}, {"2026-12-25T11:56:00Z", "4 minutes ago"},
                {"2026-12-25T12:59:59Z", "in 1 hour"},    {"2026-12-24T10:00:00Z", "26 hours ago"},
                {"2026-12-20T12:00:00Z", "5 days ago"},   {"noon", "at an unknown time"},
        };
        char text[FORMAT_MAX];

        for (size_t i = 0; i < ELEMENTSOF(cases); i++)
                ck_assert_str_eq(format_ago(cases[i][0], at("2026-12-25T12:00:00Z"), text), cases[i][1]);
        ck_assert_str_eq(FORMAT_SIZE(1), "1 byte");
        ck_assert_str_eq(FORMAT_SIZE(3 << 19), "1.5 MiB");
}
END_TEST

START_TEST(words_are_quoted) {
        static const char *const cases[][2] = {
                {"a/b-c.d", "a/b-c.d"}, {"", "''"},           {"~/my app", "~/'my app'"}, {"$(id)", "'$(id)'"},
                {"it's", "'it'\\''s'"}, {"a\\", "'a'\\\\''"}, {"~root", "'~root'"},       {"=ls", "'=ls'"},
        };

        for (size_t i = 0; i < ELEMENTSOF(cases); i++) {
                _cleanup_(buffer_done) Buffer word = {0};

                ck_assert_int_eq(format_word(&word, cases[i][0]), 0);
                ck_assert_str_eq(word.data, cases[i][1]);
        }
}
END_TEST

START_TEST(moments_are_read) {
        static const char *const good[][2] = {
                {"15m", "2026-12-25T11:45:00Z"},
                {"2 hours ago", "2026-12-25T10:00:00Z"},
                {"today", "2026-12-24T22:00:00Z"},
                {"yesterday", "2026-12-23T22:00:00Z"},
                {"10:30", "2026-12-25T08:30:00Z"},
                {"2026-12-01", "2026-11-30T22:00:00Z"},
                {"2026-12-01 10:02:11", "2026-12-01T08:02:11Z"},
                {"2026-12-01T10:02:11Z", "2026-12-01T10:02:11Z"},
                {"2026-12-01T00:02:11+05:30", "2026-11-30T18:32:11Z"},
        };
        static const char *const bad[] = {"", "soon", " ago", "-5m", "2026-02-30", "25:00", "10:30 sharp"};
        usec_t now = at("2026-12-25T12:00:00Z"), when;

        setenv("TZ", "EET-2", true);
        tzset();
        for (size_t i = 0; i < ELEMENTSOF(good); i++) {
                ck_assert_msg(date_parse(good[i][0], now, &when) == 0, "%s", good[i][0]);
                ck_assert_msg(when == at(good[i][1]), "%s", good[i][0]);
        }
        for (size_t i = 0; i < ELEMENTSOF(bad); i++)
                ck_assert_msg(date_parse(bad[i], now, &when) < 0, "%s", bad[i]);
}
END_TEST

static void expect_wrapped(const char *line, size_t width, size_t hang, const char *expected) {
        _cleanup_(buffer_done) Buffer rows = {0};

        wrap_line(&rows, line, width, hang);
        ck_assert_str_eq(buffer_string(&rows), expected);
}

START_TEST(lines_wrap_under_their_label) {
        ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
        expect_wrapped("a: one two three", 10, 3, "a: one two\n   three");
        expect_wrapped("a: 0123456789abcdef", 10, 3, "a: 0123456\n   789abcd\n   ef");
        expect_wrapped("\033[1mabcde\033[0m fg", 8, 0, "\033[1mabcde\033[0m fg");
        expect_wrapped("日本語", 5, 0, "日本\n語");
        expect_wrapped("no limit at all", 0, 0, "no limit at all");
        expect_wrapped("abc", 1, 9, "a\nb\nc");
}
END_TEST

START_TEST(wrapping_loses_nothing_and_keeps_the_margin) {
        unsigned seed = 1;

        for (int round = 0; round < 2000; round++) {
                _cleanup_(buffer_done) Buffer line = {0}, rows = {0};
                size_t width = 4 + (size_t) rand_r(&seed) % 40, letters = 0;

                for (int n = rand_r(&seed) % 200; n > 0; n--) {
                        bool letter = rand_r(&seed) % 5 < 1 + round % 4;

                        buffer_putc(&line, letter ? 'x' : ' ');
                        letters += letter;
                }
                wrap_line(&rows, buffer_string(&line), width, 1 + (size_t) rand_r(&seed) % 30);

                for (const char *row = buffer_string(&rows); *row; row += *row == '\n') {
                        ck_assert(strcspn(row, "\n") <= width && (row == rows.data || *row == ' '));
                        for (; *row && *row != '\n'; row++)
                                letters -= *row == 'x';
                }
                ck_assert_uint_eq(letters, 0);
        }
}
END_TEST

static void expect_piece(Span *text, const char *shown, size_t blanks, size_t repeats) {
        TextPiece piece = padding_next_piece(text);

        ck_assert(shown ? span_equal(piece.text, (Span){shown, strlen(shown)}) : padding_is_blank(piece.text));
        ck_assert_uint_eq(piece.blanks, blanks);
        ck_assert_uint_eq(piece.repeats, repeats);
}

START_TEST(padding_of_any_kind_is_one_piece) {
        _cleanup_(buffer_done) Buffer padded = {0};
        Span text;

        buffer_puts(&padded, "a  b");
        for (int i = 0; i < 2500; i++)
                buffer_puts(&padded, " \t\n\u3000");
        buffer_puts(&padded, "\xff!");
        for (int i = 0; i < 1000; i++)
                buffer_puts(&padded, "é;");
        buffer_puts(&padded, "è");
        text = span_of_buffer(&padded);

        expect_piece(&text, "a  b", 0, 0);
        expect_piece(&text, NULL, 10000, 0);
        expect_piece(&text, "\xff!", 0, 0);
        expect_piece(&text, "é;", 0, 1000);
        expect_piece(&text, "è", 0, 0);
        ck_assert_uint_eq(text.size, 0);
}
END_TEST

static void expect_resolved(const char *top, const char *given, const char *below) {
        char path[PATH_MAX];

        ck_assert_int_eq(user_path_resolve(given, path), 0);
        ck_assert_pstr_eq(path_below(path, top), below);
}

START_TEST(only_the_parent_is_resolved) {
        char name[] = "/tmp/handoff-place-XXXXXX", top[PATH_MAX], path[PATH_MAX], huge[2 * PATH_MAX] = "";

        ck_assert(mkdtemp(name) && realpath(name, top) && chdir(top) == 0);
        ck_assert(mkdir("a", 0700) == 0 && mkdir("a/b", 0700) == 0 && symlink("a/b", "link") == 0);

        expect_resolved(top, "link", "link");
        expect_resolved(top, "link/", "a/b");
        expect_resolved(top, "./link//file", "a/b/file");
        expect_resolved(top, "link/../file", "a/file");
        expect_resolved(top, "link/gone/file", "a/b/gone/file");
        expect_resolved(top, ".", "");
        expect_resolved("/", "/..", "");
        ck_assert_int_eq(user_path_resolve("", path), -EINVAL);
        ck_assert_int_eq(user_path_resolve(memset(huge, 'x', sizeof huge - 1), path), -ENAMETOOLONG);

        ck_assert(unlink("link") == 0 && rmdir("a/b") == 0 && rmdir("a") == 0 && rmdir(top) == 0);
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_test(tests, home_is_a_tilde);
        tcase_add_test(tests, times_are_relative);
        tcase_add_test(tests, words_are_quoted);
        tcase_add_test(tests, moments_are_read);
        tcase_add_test(tests, lines_wrap_under_their_label);
        tcase_add_test(tests, wrapping_loses_nothing_and_keeps_the_margin);
        tcase_add_test(tests, padding_of_any_kind_is_one_piece);
        tcase_add_test(tests, only_the_parent_is_resolved);
}
