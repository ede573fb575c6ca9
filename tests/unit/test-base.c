#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/command.h"
#include "base/io.h"
#include "base/log.h"
#include "base/map.h"
#include "base/path.h"
#include "base/strv.h"
#include "base/text.h"
#include "protocol/varlink.h"
#include "unit.h"

START_TEST(a_buffer_remembers_a_failure) {
        _cleanup_(buffer_done) Buffer buffer = {0};

        for (int i = 0; i < 1000; i++)
                buffer_printf(&buffer, "%03d", i);
        buffer_consume(&buffer, 2991);
        buffer_truncate(&buffer, 6);
        buffer_truncate(&buffer, 7);
        ck_assert_str_eq(buffer_string(&buffer), "997998");

        ck_assert_int_eq(buffer_reserve(&buffer, SIZE_MAX), -ENOMEM);
        ck_assert_int_eq(buffer_putc(&buffer, 'x'), -ENOMEM);
        ck_assert(!buffer_take(&buffer) && !buffer_error(&buffer));
}

START_TEST(a_map_agrees_with_an_array) {
        _cleanup_(map_done) Map map = {0};
        char *model[500] = {0}, values[2];
        unsigned seed = 1;
        size_t count = 0;

        for (int i = 0; i < 20000; i++) {
                size_t key = (size_t) rand_r(&seed) % ELEMENTSOF(model);
                char *value = rand_r(&seed) % 3 ? &values[i % 2] : NULL;

                ck_assert(map_get(&map, &key, sizeof key) == model[key]);
                ck_assert(value ? map_put(&map, &key, sizeof key, value) == 0
                                : map_remove(&map, &key, sizeof key) == model[key]);
                count += (size_t) (!!value - !!model[key]);
                model[key] = value;
        }
        ck_assert_uint_eq(map.count, count);
        MAP_FOREACH(node, &map)
                map_remove(&map, node->key, node->key_size);
        ck_assert_uint_eq(map.count, 0);
}

START_TEST(durations_and_times_are_parsed) {
        static const char *const bad[] = {"", "s", "-1s", "1x", "1.5h", "1h-", "1secondss"};
        char text[CLOCK_TEXT_MAX];
        usec_t value;

        ck_assert(clock_parse_duration("90", &value) == 0 && value == 90 * USEC_PER_SEC);
        ck_assert(clock_parse_duration("1h30m", &value) == 0 && value == 90 * USEC_PER_MINUTE);
        ck_assert(clock_parse_duration("1 week 2 days", &value) == 0 && value == 9 * USEC_PER_DAY);
        ck_assert_int_eq(clock_parse_duration("99999999999999999999999w", &value), -ERANGE);
        for (size_t i = 0; i < ELEMENTSOF(bad); i++)
                ck_assert_msg(clock_parse_duration(bad[i], &value) == -EINVAL, "%s", bad[i]);

        ck_assert(clock_parse("2001-09-09T01:46:40Z", &value) == 0 && value == 1000000000 * USEC_PER_SEC);
        ck_assert_str_eq(clock_format(value + 1, text), "2001-09-09T01:46:40Z");
        ck_assert_int_eq(clock_parse("2001-09-09T01:46:40Z ", &value), -EINVAL);
}

START_TEST(a_digest_is_sha256) {
        char text[DIGEST_TEXT_MAX];
        Digest digest = digest_of("abc", 3), parsed;

        ck_assert_str_eq(digest_format(&digest, text),
                         "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
        ck_assert(digest_parse(text, &parsed) == 0 && digest_equal(&digest, &parsed));
        ck_assert(digest_parse(text + 1, &parsed) == -EINVAL && digest_short(&(Digest){0}) != 0);
        text[0] = text[1] = ' ';
        ck_assert_int_eq(digest_parse(text, &parsed), -EINVAL);
}

START_TEST(paths_are_cut_and_joined) {
        char path[PATH_MAX], name[PATH_MAX] = "";

        ck_assert_str_eq(path_parent("/a/b", path), "/a");
        ck_assert_str_eq(path_parent("/a", path), "/");
        ck_assert_str_eq(path_parent("/", path), "/");
        ck_assert(path_join(path, "a", path) == 0 && path_join(path, "", path) == 0 && streq(path, "/a"));
        ck_assert(!path_below("/ab", "/a") && streq(path_below("/a", "/a"), "") &&
                  streq(path_below("/a/b", "/"), "a/b"));

        memset(name, 'x', PATH_MAX - 4);
        ck_assert_int_eq(path_join("/a", name, path), 0);
        ck_assert_int_eq(path_join("/ab", name, path), -ENAMETOOLONG);
}

START_TEST(the_systems_commands_are_known) {
        char *dirs[] = {(char *) "/bin", (char *) "/sbin", NULL};
        char endless[2 * PATH_MAX] = "";

        memset(endless, 'x', sizeof endless - 1);
        ck_assert(command_is_installed(dirs, "sh") && command_is_installed(dirs, "ldconfig"));
        ck_assert(!command_is_installed(dirs, "no such command") && !command_is_installed(dirs, endless));
        ck_assert(!command_is_installed(dirs + 1, "sh"));
}

START_TEST(reads_have_limits) {
        _cleanup_close_ int fd = memfd_create("file", MFD_CLOEXEC);
        _cleanup_(buffer_done) Buffer content = {0};
        char link[32], path[PATH_MAX];

        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        ck_assert_int_eq(io_write(fd, "12345", 5), 0);
        ck_assert(io_read_file(AT_FDCWD, link, 5, &content) == 0 && streq(content.data, "12345"));
        ck_assert_int_eq(io_read_file(AT_FDCWD, link, 4, &content), -EFBIG);
        ck_assert_int_eq(io_read_file(AT_FDCWD, "/proc/self/stat", 4, &content), -EFBIG);
        ck_assert_int_eq(io_read_file(AT_FDCWD, "/dev/zero", 4, &content), -EBADFD);
        ck_assert_int_eq(io_read_file(AT_FDCWD, "/", 4, &content), -EISDIR);
        ck_assert_int_eq(io_read_file(fd, "below", 4, &content), -ENOTDIR);
        ck_assert_int_eq(io_open(AT_FDCWD, link, O_RDONLY, RESOLVE_NO_SYMLINKS), -ELOOP);
        ck_assert(io_path(fd, path) == 0 && strstr(path, "memfd:file"));
        ck_assert(io_path(-1, path) == -ENOENT && io_write(-1, "x", 1) == -EBADF && io_read(-1, 1, &content) == -EBADF);
}

START_TEST(every_character_is_encoded_and_no_other) {
        static const char *const bad[] = {
                "\x80", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82", "\xc3(", ""};
        _cleanup_(buffer_done) Buffer text = {0};
        uint32_t back;

        for (uint32_t c = 0; c <= 0x10FFFF; c = c == 0xD7FF ? 0xE000 : c + 1) {
                buffer_truncate(&text, 0);
                if (text_encode(&text, c) < 0 || text_decode(text.data, text.size, &back) != text.size || back != c)
                        ck_abort_msg("U+%04X", c);
        }
        for (size_t i = 0; i < ELEMENTSOF(bad); i++)
                ck_assert_uint_eq(text_decode(bad[i], strlen(bad[i]), &back), 0);
}

START_TEST(a_log_line_hides_nothing) {
        _cleanup_close_ int fd = memfd_create("log", MFD_CLOEXEC), saved = dup(STDERR_FILENO);
        _cleanup_(buffer_done) Buffer log = {0};
        char hostile[] = "a\n\x1b[2J\xff\xc3\xa9\xe2\x80?";

        *strchr(hostile, '?') = '\xae'; /* completes a right-to-left override */
        dup2(fd, STDERR_FILENO);
        log_line("%s", hostile);
        log_with_errno(-EPERM, "b");
        dup2(saved, STDERR_FILENO);
        ck_assert(lseek(fd, 0, SEEK_SET) == 0 && io_read(fd, 1000, &log) == 0);
        ck_assert_str_eq(log.data,
                         "test-base: a\\n\\x1b[2J\\xff\xc3\xa9\\u{202e}\ntest-base: b: Operation not permitted\n");
}

START_TEST(any_bytes_cross_the_socket_unchanged) {
        static const char alphabet[] = "\0a\"\\\x7f\x1b\xee\xbc\x80\xbf\xc3\xf0\x9f";
        unsigned seed = 1;

        for (int round = 0; round < 2000; round++) {
                _cleanup_(buffer_done) Buffer wire = {0}, text = {0}, data = {0};
                _cleanup_json_ json_t *sent = NULL, *received = NULL;
                size_t size = (size_t) rand_r(&seed) % 12;
                char bytes[12];

                for (size_t i = 0; i < size; i++)
                        bytes[i] = alphabet[(size_t) rand_r(&seed) % (sizeof alphabet - 1)];
                sent = json_pack("{s:o, s:o}", "text", json_from_bytes(bytes, size), "data",
                                 json_from_base64(bytes, size));
                ck_assert_int_eq(varlink_put(&wire, sent), 0);
                for (const char *p = wire.data; *p; p++)
                        ck_assert(*p >= ' ' && *p <= '~');

                ck_assert(varlink_take(&wire, VARLINK_CALL_MAX, &received) == 1 && wire.size == 0);
                ck_assert(json_to_bytes(json_object_get(received, "text"), &text) == 0 && text.size == size);
                ck_assert(json_to_base64(json_object_get(received, "data"), &data) == 0 && data.size == size);
                ck_assert(memcmp(text.data, bytes, size) == 0 && memcmp(data.data, bytes, size) == 0);
        }
}

START_TEST(json_of_the_wrong_type_is_refused) {
        _cleanup_json_ json_t *nul = json_from_bytes("a\0b", 3), *mixed = json_pack("[s, i]", "a", 1);
        _cleanup_(buffer_done) Buffer buffer = {0};
        char *text, **strv;

        ck_assert(json_to_text(nul, &text) == -EINVAL && json_to_text(mixed, &text) == -EINVAL);
        ck_assert(json_to_strv(nul, &strv) == -EINVAL && json_to_strv(mixed, &strv) == -EINVAL);
        ck_assert(json_to_base64(nul, &buffer) == -EINVAL && json_to_base64(mixed, &buffer) == -EINVAL);
        ck_assert(json_is_null(json_from_text(NULL)) && json_is_null(json_from_time(0)));
        ck_assert(json_is_null(json_from_digest(&(Digest){0})) && json_is_null(json_from_base64(NULL, 0)));
}

START_TEST(messages_are_framed) {
        static const char stream[] = "[]\0{\"a\":1,\"a\":2}\0\0{}\0{\"unfinished\"";
        static const int results[] = {-EBADMSG, -EBADMSG, -EBADMSG, 1, 0};
        _cleanup_(buffer_done) Buffer input = {0};
        _cleanup_json_ json_t *message = NULL;

        ck_assert_int_eq(varlink_take(&input, 100, &message), 0);
        buffer_append(&input, stream, sizeof stream - 1);
        for (size_t i = 0; i < ELEMENTSOF(results); i++)
                ck_assert_int_eq(varlink_take(&input, 100, &message), results[i]);
        ck_assert_int_eq(varlink_take(&input, 5, &message), -EMSGSIZE);

        for (int i = 0; i < 100000; i++)
                buffer_puts(&input, i ? "[" : ":");
        buffer_putc(&input, 0);
        ck_assert_int_eq(varlink_take(&input, VARLINK_CALL_MAX, &message), -EBADMSG);
}

void unit_add(TCase *tests) {
        tcase_add_test(tests, a_buffer_remembers_a_failure);
        tcase_add_test(tests, a_map_agrees_with_an_array);
        tcase_add_test(tests, durations_and_times_are_parsed);
        tcase_add_test(tests, a_digest_is_sha256);
        tcase_add_test(tests, paths_are_cut_and_joined);
        tcase_add_test(tests, the_systems_commands_are_known);
        tcase_add_test(tests, reads_have_limits);
        tcase_add_test(tests, every_character_is_encoded_and_no_other);
        tcase_add_test(tests, a_log_line_hides_nothing);
        tcase_add_test(tests, any_bytes_cross_the_socket_unchanged);
        tcase_add_test(tests, json_of_the_wrong_type_is_refused);
        tcase_add_test(tests, messages_are_framed);
}
