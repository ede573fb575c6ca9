#include "checkpoint/pack.h"

#include <fcntl.h>
#include <sodium/utils.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/digest.h"
#include "base/io.h"
#include "base/path.h"

#define BATCH_SIZE (1 << 20)
/* Below this, zlib's tables take more time than the bytes are worth. Most folders are, and each is read every time. */
#define COMPRESSED_MIN 1024

/* It is stored as it is. */
typedef struct Record {
        ObjectId id;
        uint32_t size;
        uint64_t offset, length;
} Record;

_Static_assert(sizeof(Record) == 40, "a Record is stored, and has no padding");

/* With a second name, an agent could have its bytes added to a trigger as the host's. The name that was opened has to
 * be there still, or the one that is left would be that other. */
static int open_file(int dir, const char *name, int flags) {
        _cleanup_close_ int fd = openat(dir, name, flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0600);
        char path[PATH_MAX];
        struct stat st;

        if (fd < 0)
                return errno == ELOOP || errno == EISDIR ? -EBADMSG : negative_errno();
        if (fstat(fd, &st) < 0 || !S_ISREG(st.st_mode) || st.st_nlink != 1 || io_path(fd, path) < 0 ||
            !streq(path_name(path), name))
                return -EBADMSG;
        return take_fd(&fd);
}

/* Reads what has been added since the last time. Part of a record is left: the next writer replaces it. */
static int read_index(Pack *pack) {
        Buffer *records = &pack->records;
        size_t at = records->size;
        int r = lseek(pack->index, (off_t) at, SEEK_SET) < 0 ? negative_errno()
                                                             : io_read(pack->index, PACK_INDEX_MAX - at, records);

        for (; r >= 0 && at + sizeof(Record) <= records->size; at += sizeof(Record))
                r = map_put(&pack->places, records->data + at, sizeof(ObjectId), (void *) (at + sizeof(Record)));
        buffer_truncate(records, at);
        return r == -EFBIG ? -EBADMSG : r;
}

int pack_open(Pack *pack, int dir, int flags) {
        pack->objects = open_file(dir, PACK_OBJECTS, flags);
        pack->index = pack->objects < 0 ? pack->objects : open_file(dir, PACK_INDEX, flags);
        return pack->index < 0 ? pack->index : read_index(pack);
}

void pack_close(Pack *pack) {
        closep(&pack->objects);
        closep(&pack->index);
        buffer_done(&pack->records);
        map_done(&pack->places);
        map_done(&pack->added);
        buffer_done(&pack->unwritten);
        buffer_done(&pack->unwritten_records);
        *pack = PACK_INIT;
}

static ObjectId id_of(const Buffer *data) {
        Digest digest = digest_of(buffer_string(data), data->size);
        ObjectId id;

        memcpy(&id, &digest, sizeof id);
        return id;
}

static int read_indexed(Pack *pack, const ObjectId *id, Buffer *ret) {
        size_t end = (size_t) map_get(&pack->places, id, sizeof *id);
        _cleanup_free_ Bytef *packed = NULL;
        ObjectId found;
        Record record;
        uLongf size;

        if (end == 0)
                return -EBADMSG;
        memcpy(&record, pack->records.data + end - sizeof record, sizeof record);
        if (record.size > OBJECT_SIZE_MAX || record.length > compressBound(record.size))
                return -EBADMSG;

        buffer_truncate(ret, 0);
        packed = malloc(record.length + 1);
        if (!packed || buffer_reserve(ret, record.size + 1) < 0)
                return -ENOMEM;
        size = record.size;
        if (pread(pack->objects, packed, record.length, (off_t) record.offset) != (ssize_t) record.length ||
            uncompress((Bytef *) ret->data, &size, packed, record.length) != Z_OK)
                size = 0;

        ret->size = size;
        ret->data[size] = 0;
        found = id_of(ret);
        return memcmp(&found, id, sizeof found) == 0 ? 0 : -EBADMSG;
}

int pack_read(Pack *pack, const ObjectId *id, Buffer *ret) {
        return (map_get(&pack->places, id, sizeof *id) ? 0 : read_index(pack)) ?: read_indexed(pack, id, ret);
}

static int write_at(int fd, off_t offset, const Buffer *data) {
        return lseek(fd, offset, SEEK_SET) < 0 ? negative_errno() : io_write(fd, data->data, data->size);
}

/* The objects go first, so a kill leaves no record without its bytes. The caller has the lock. */
static int append(Pack *pack) {
        Buffer *records = &pack->unwritten_records;
        struct stat objects, index;
        int r;

        if (fstat(pack->objects, &objects) < 0 || fstat(pack->index, &index) < 0)
                return negative_errno();

        r = write_at(pack->objects, objects.st_size, &pack->unwritten);
        if (r < 0)
                return ftruncate(pack->objects, objects.st_size) < 0 ? negative_errno() : r;

        for (size_t i = 0; i < records->size / sizeof(Record); i++)
                ((Record *) records->data)[i].offset += (uint64_t) objects.st_size;
        return write_at(pack->index, index.st_size - index.st_size % (off_t) sizeof(Record), records);
}

static int write_batch(Pack *pack) {
        int r = flock(pack->objects, LOCK_EX) < 0 ? negative_errno() : append(pack);

        (void) flock(pack->objects, LOCK_UN);
        buffer_truncate(&pack->unwritten, 0);
        buffer_truncate(&pack->unwritten_records, 0);
        return r;
}

static int add_to_batch(Pack *pack, const Buffer *data, const ObjectId *id) {
        Buffer *batch = &pack->unwritten;
        uLongf length = compressBound(data->size);
        Record record = {*id, (uint32_t) data->size, batch->size};

        if (buffer_reserve(batch, length) < 0 ||
            compress2((Bytef *) batch->data + batch->size, &length, (const Bytef *) buffer_string(data), data->size,
                      data->size < COMPRESSED_MIN ? Z_NO_COMPRESSION : Z_BEST_SPEED) != Z_OK)
                return -ENOMEM;

        batch->size += length;
        record.length = length;
        return buffer_append(&pack->unwritten_records, &record, sizeof record)
                       ?: batch->size < BATCH_SIZE ? 0
                                                   : write_batch(pack);
}

int pack_write(Pack *pack, const Buffer *data, ObjectId *ret) {
        _cleanup_(buffer_done) Buffer there = {0};

        if (data->failed || data->size > OBJECT_SIZE_MAX)
                return data->failed ? -ENOMEM : -EFBIG;

        *ret = id_of(data);
        if (map_get(&pack->added, ret, sizeof *ret))
                return 0;
        /* A record alone proves nothing: it may be forged, or its bytes lost in a power cut. */
        return (read_indexed(pack, ret, &there) == 0 ? 0 : add_to_batch(pack, data, ret))
                       ?: map_put(&pack->added, ret, sizeof *ret, pack);
}

int pack_flush(Pack *pack, bool durable) {
        int r = pack->unwritten_records.size > 0 ? write_batch(pack) : 0;

        if (r >= 0 &&
            (futimens(pack->index, NULL) < 0 || (durable && (fsync(pack->objects) < 0 || fsync(pack->index) < 0))))
                return negative_errno();
        return r;
}

void object_id_format(const ObjectId *id, char ret[static OBJECT_TEXT_MAX]) {
        sodium_bin2hex(ret, OBJECT_TEXT_MAX, id->bytes, sizeof id->bytes);
}

int object_id_parse(const char *text, ObjectId *ret) {
        return text && strlen(text) == OBJECT_TEXT_MAX - 1 &&
                               sodium_hex2bin(ret->bytes, sizeof ret->bytes, text, strlen(text), NULL, NULL, NULL) == 0
                       ? 0
                       : -EBADMSG;
}
