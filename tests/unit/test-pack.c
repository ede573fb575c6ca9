/* The checkpoints' pack, with two writers, after a kill or a power cut, and in an agent's hands. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "checkpoint/pack.h"
#include "unit.h"

static char top[64];
static int dir;

static void setup(void) {
        snprintf(top, sizeof top, "/dev/shm/handoff-pack-XXXXXX");
        ck_assert(mkdtemp(top));
        dir = open(top, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static void teardown(void) {
        unlinkat(dir, PACK_OBJECTS, 0);
        unlinkat(dir, PACK_INDEX, 0);
        close(dir);
        ck_assert_int_eq(rmdir(top), 0);
}

static Pack opened(void) {
        Pack pack = PACK_INIT;

        ck_assert_int_eq(pack_open(&pack, dir, O_RDWR | O_CREAT), 0);
        return pack;
}

/* The same for the same size, and only partly compressible. */
static Buffer sample(size_t size) {
        unsigned seed = (unsigned) size;
        Buffer data = {0};

        ck_assert_int_eq(buffer_reserve(&data, size), 0);
        while (data.size < size)
                data.data[data.size++] = (char) (rand_r(&seed) % 100);
        data.data[size] = 0;
        return data;
}

static ObjectId add(Pack *pack, size_t size) {
        _cleanup_(buffer_done) Buffer data = sample(size);
        ObjectId id;

        ck_assert_int_eq(pack_write(pack, &data, &id), 0);
        return id;
}

static ObjectId add_alone(size_t size) {
        _cleanup_(pack_close) Pack pack = opened();
        ObjectId id = add(&pack, size);

        ck_assert_int_eq(pack_flush(&pack, false), 0);
        return id;
}

/* Other bytes than the right ones fail the test. */
static bool has(Pack *pack, const ObjectId *id, size_t size) {
        _cleanup_(buffer_done) Buffer wanted = sample(size), found = {0};
        int r = pack_read(pack, id, &found);

        if (r == -EBADMSG)
                return false;
        ck_assert_int_eq(r, 0);
        ck_assert_uint_eq(found.size, size);
        ck_assert_mem_eq(buffer_string(&found), buffer_string(&wanted), size + 1);
        return true;
}

static bool has_alone(const ObjectId *id, size_t size) {
        _cleanup_(pack_close) Pack pack = opened();

        return has(&pack, id, size);
}

static off_t size_of(const char *name) {
        struct stat st;

        ck_assert_int_eq(fstatat(dir, name, &st, 0), 0);
        return st.st_size;
}

START_TEST(two_writers_lose_nothing_and_an_earlier_reader_sees_it) {
        static const size_t sizes[] = {0, 1, 1023, 1024, 3 << 19, 5000, 5 << 18, 7};
        _cleanup_(pack_close) Pack reader = opened(), one = opened(), other = opened();
        ObjectId ids[ELEMENTSOF(sizes)];

        for (size_t i = 0; i < ELEMENTSOF(sizes); i++)
                ids[i] = add(i % 3 ? &one : &other, sizes[i]);
        ck_assert_int_eq(pack_flush(&one, true) ?: pack_flush(&other, false), 0);
        for (size_t i = 0; i < ELEMENTSOF(sizes); i++)
                ck_assert(has(&reader, &ids[i], sizes[i]));
}

START_TEST(the_same_bytes_are_kept_once) {
        _cleanup_(pack_close) Pack pack = opened();

        add(&pack, 9000);
        add(&pack, 9000);
        ck_assert_int_eq(pack_flush(&pack, false), 0);
        add_alone(9000);
        ck_assert_int_lt(size_of(PACK_OBJECTS), 9000);
}

static const char *const files[] = {PACK_OBJECTS, PACK_INDEX};

START_TEST(a_file_that_was_cut_anywhere_takes_the_object_again) {
        ObjectId first = add_alone(10);
        off_t start = size_of(files[_i]);
        ObjectId second = add_alone(20);
        _cleanup_close_ int fd = openat(dir, files[_i], O_WRONLY | O_CLOEXEC);

        for (off_t end = size_of(files[_i]); end-- > start;) {
                ck_assert_int_eq(ftruncate(fd, end), 0);
                ck_assert(!has_alone(&second, 20));
                add_alone(20);
                ck_assert(has_alone(&first, 10) && has_alone(&second, 20));
        }
}

START_TEST(no_changed_byte_gives_other_content) {
        ObjectId small = add_alone(10), large = add_alone(1100);
        _cleanup_close_ int fd = openat(dir, files[_i], O_RDWR | O_CLOEXEC);
        off_t noticed = 0, size = size_of(files[_i]);

        for (off_t at = 0; at < size; at++) {
                uint8_t byte;

                ck_assert(pread(fd, &byte, 1, at) == 1 && pwrite(fd, &(uint8_t){byte ^ 0x81}, 1, at) == 1);
                noticed += !has_alone(&small, 10) || !has_alone(&large, 1100);
                ck_assert_int_eq(pwrite(fd, &byte, 1, at), 1);
        }
        ck_assert_int_gt(noticed, size * 9 / 10);
}

START_TEST(a_link_or_a_fifo_is_refused) {
        _cleanup_(pack_close) Pack pack = PACK_INIT;
        const char *name = files[_i % 2];

        close(openat(dir, "victim", O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
        ck_assert_int_eq(_i < 2   ? linkat(dir, "victim", dir, name, 0)
                         : _i < 4 ? symlinkat("victim", dir, name)
                                  : mkfifoat(dir, name, 0600),
                         0);
        ck_assert_int_eq(pack_open(&pack, dir, O_RDWR | O_CREAT), -EBADMSG);
        unlinkat(dir, "victim", 0);
}

void unit_add(TCase *tests) {
        tcase_add_checked_fixture(tests, setup, teardown);
        tcase_add_test(tests, two_writers_lose_nothing_and_an_earlier_reader_sees_it);
        tcase_add_test(tests, the_same_bytes_are_kept_once);
        tcase_add_loop_test(tests, a_file_that_was_cut_anywhere_takes_the_object_again, 0, 2);
        tcase_add_loop_test(tests, no_changed_byte_gives_other_content, 0, 2);
        tcase_add_loop_test(tests, a_link_or_a_fifo_is_refused, 0, 6);
}
