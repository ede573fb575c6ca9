/* The reader of a pack's index, on each form that git accepts and on what an agent may put in its place. */
#include <endian.h>
#include <sys/mman.h>

#include "base/cleanup.h"
#include "base/io.h"
#include "fs/pack-index.h"
#include "unit.h"

#define COUNT 600
#define PREFIX 12

typedef struct Form {
        bool second;
        size_t name_size;
} Form;

static const Form forms[] = {{true, 20}, {true, 32}, {false, 20}, {false, 32}};

/* Three names start with each of the first 200 bytes, and no name has an odd last byte. */
static const uint8_t *name_of(unsigned number, size_t size, uint8_t name[static 32]) {
        memset(name, 0xAA, 32);
        name[0] = (uint8_t) (number / 3);
        name[1] = (uint8_t) (number % 3);
        name[size - 1] = 2;
        return name;
}

static void put_number(Buffer *buffer, uint32_t number) {
        buffer_append(buffer, &(uint32_t){htobe32(number)}, 4);
}

static int make_index(const Form *form) {
        _cleanup_(buffer_done) Buffer bytes = {0};
        int fd = memfd_create("index", MFD_CLOEXEC);
        uint8_t name[32];

        if (form->second) {
                put_number(&bytes, 0xFF744F63);
                put_number(&bytes, 2);
        }
        for (uint32_t first = 0; first < 256; first++)
                put_number(&bytes, 3 * (first + 1) < COUNT ? 3 * (first + 1) : COUNT);
        for (unsigned i = 0; i < COUNT; i++) {
                if (!form->second)
                        put_number(&bytes, i);
                buffer_append(&bytes, name_of(i, form->name_size, name), form->name_size);
        }

        ck_assert_int_ge(io_write(fd, bytes.data, bytes.size), 0);
        ck_assert_int_eq(ftruncate(fd, (off_t) (bytes.size + (form->second ? 8 * COUNT : 0) + 2 * form->name_size)), 0);
        return fd;
}

START_TEST(each_name_is_found_and_listed_once) {
        const Form *form = &forms[_i];
        _cleanup_close_ int fd = make_index(form);
        _cleanup_(buffer_done) Buffer names = {0};
        uint8_t name[32];
        PackIndex index;

        ck_assert_int_eq(pack_index_open(fd, &index), 0);
        for (unsigned first = 0; first < 256; first++)
                ck_assert_int_eq(pack_index_list(&index, (uint8_t) first, PREFIX, 3, &names), 0);
        ck_assert_uint_eq(names.size, (size_t) COUNT * PREFIX);

        for (unsigned i = 0; i < COUNT; i++) {
                ck_assert(pack_index_has(&index, name_of(i, form->name_size, name), form->name_size));
                ck_assert_mem_eq(names.data + (size_t) i * PREFIX, name, PREFIX);
                name[form->name_size - 1]++;
                ck_assert(!pack_index_has(&index, name, form->name_size));
        }
}

START_TEST(a_bad_index_is_an_error_and_not_an_empty_list) {
        _cleanup_close_ int fd = make_index(&forms[0]);
        _cleanup_(buffer_done) Buffer names = {0};
        PackIndex index;

        ck_assert_int_eq(pack_index_open(fd, &index), 0);
        ck_assert_int_eq(pack_index_list(&index, 0, PREFIX, 2, &names), -E2BIG);

        ck_assert_int_eq(pwrite(fd, &(uint32_t){UINT32_MAX}, 4, 8), 4);
        ck_assert_int_eq(pack_index_list(&index, 0, PREFIX, 8192, &names), -E2BIG);
        ck_assert_int_eq(pack_index_list(&index, 1, PREFIX, 8192, &names), -EBADMSG);

        ck_assert_int_eq(ftruncate(fd, 2000), 0);
        ck_assert_int_eq(pack_index_list(&index, 100, PREFIX, 8192, &names), -EBADMSG);
        ck_assert_int_eq(ftruncate(fd, 1000), 0);
        ck_assert_int_eq(pack_index_open(fd, &index), -EBADMSG);
        ck_assert_uint_eq(names.size, 0);
}

void unit_add(TCase *tests) {
        tcase_add_loop_test(tests, each_name_is_found_and_listed_once, 0, ELEMENTSOF(forms));
        tcase_add_test(tests, a_bad_index_is_an_error_and_not_an_empty_list);
}
