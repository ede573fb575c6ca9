/* A pack: objects that are named by a hash of their bytes, in two files that only grow. `objects` has the bytes, one
 * zlib stream after another, and `index` says where each is. Several processes may add to it at once.
 *
 * Git's own formats take a file for each object, or two for each checkpoint and then a repack. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"

#define PACK_OBJECTS "objects"
#define PACK_INDEX "index"
#define PACK_INDEX_MAX (256 << 20)
#define OBJECT_SIZE_MAX (1 << 30)
#define OBJECT_ID_SIZE 20
#define OBJECT_TEXT_MAX (2 * OBJECT_ID_SIZE + 1)

/* The start of a SHA-256 digest. */
typedef struct ObjectId {
        uint8_t bytes[OBJECT_ID_SIZE];
} ObjectId;

typedef struct Pack {
        int objects, index; /* the two files, or -1 */
        Buffer records;     /* the index, as far as it has been read */
        Map places;         /* from an id to the end of its last record there */

        Map added; /* the ids that this process has written, or found whole */
        Buffer unwritten, unwritten_records;
} Pack;

#define PACK_INIT ((Pack){.objects = -1, .index = -1})

/* `flags` is O_RDONLY or O_RDWR, and may have O_CREAT. -EBADMSG if a file is not a regular one with one name. */
int pack_open(Pack *pack, int dir, int flags);
void pack_close(Pack *pack);

/* The object can be read after the next pack_flush(). */
int pack_write(Pack *pack, const Buffer *data, ObjectId *ret);
/* Also sets the time of the index. */
int pack_flush(Pack *pack, bool durable);
/* Replaces what `ret` holds. -EBADMSG if the object is gone, or is not what its id says. */
int pack_read(Pack *pack, const ObjectId *id, Buffer *ret);

void object_id_format(const ObjectId *id, char ret[static OBJECT_TEXT_MAX]);
/* -EBADMSG, also for NULL. */
int object_id_parse(const char *text, ObjectId *ret);
