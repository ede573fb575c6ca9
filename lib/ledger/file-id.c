#include "ledger/file-id.h"

#include <string.h>

#define TYPE_INO32_GEN 1
#define TYPE_STAT 0xFE

static void reverse(uint8_t *bytes, size_t size) {
        for (size_t i = 0; i < size / 2; i++) {
                uint8_t byte = bytes[i];

                bytes[i] = bytes[size - 1 - i];
                bytes[size - 1 - i] = byte;
        }
}

/* Puts the inode number first, with its high byte leading, so that files made together lie together in the
 * ledger's B-tree. Doing it twice undoes it. */
static void reorder(uint8_t type, uint8_t *bytes, size_t size) {
        if (type == TYPE_INO32_GEN)
                reverse(bytes, size == 8 ? 4 : size); /* ext4 starts with the number, and tmpfs ends with it */
        else if (size >= 8)
                reverse(bytes, 8);
}

void file_id_from_handle(uint32_t filesystem, const struct file_handle *handle, FileId *ret) {
        size_t size = handle->handle_bytes < MAX_HANDLE_SZ ? handle->handle_bytes : MAX_HANDLE_SZ;

        ret->size = (uint8_t) (FILE_ID_HEADER + size);
        memcpy(ret->bytes, &filesystem, sizeof filesystem);
        ret->bytes[FILE_ID_HEADER - 1] = (uint8_t) handle->handle_type;
        memcpy(ret->bytes + FILE_ID_HEADER, handle->f_handle, size);
        reorder((uint8_t) handle->handle_type, ret->bytes + FILE_ID_HEADER, size);
}

void file_id_from_stat(const struct stat *st, FileId *ret) {
        Handle h = {.handle = {.handle_type = TYPE_STAT, .handle_bytes = sizeof(uint64_t)}};
        uint64_t number = st->st_ino;

        memcpy(h.storage + sizeof h.handle, &number, sizeof number);
        file_id_from_handle((uint32_t) (st->st_dev ^ st->st_dev >> 32), &h.handle, ret);
}

bool file_id_to_handle(const FileId *id, Handle *ret) {
        uint8_t *bytes = (uint8_t *) ret->storage + sizeof ret->handle;

        if (id->size <= FILE_ID_HEADER || id->bytes[FILE_ID_HEADER - 1] == TYPE_STAT)
                return false;

        ret->handle.handle_type = id->bytes[FILE_ID_HEADER - 1];
        ret->handle.handle_bytes = id->size - (unsigned) FILE_ID_HEADER;
        memcpy(bytes, id->bytes + FILE_ID_HEADER, ret->handle.handle_bytes);
        reorder(id->bytes[FILE_ID_HEADER - 1], bytes, ret->handle.handle_bytes);
        return true;
}

uint32_t file_id_filesystem(const FileId *id) {
        uint32_t filesystem;

        memcpy(&filesystem, id->bytes, sizeof filesystem);
        return filesystem;
}

bool file_id_equal(const FileId *a, const FileId *b) {
        return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}
