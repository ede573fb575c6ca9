#include "checkpoint/folder.h"

_Static_assert(sizeof(Entry) == 48, "an Entry is stored, and has no padding");

void folder_done(Folder *folder) {
        buffer_done(&folder->stored);
        free(folder->items);
        *folder = (Folder){0};
}

int folder_read(Store *store, const Entry *entry, Folder *ret) {
        const Buffer *stored = &ret->stored;
        int r = S_ISDIR(entry->mode) && !entry->omitted ? pack_read(&store->pack, &entry->id, &ret->stored) : 0;

        for (size_t at = 0; r >= 0 && at + sizeof(Entry) < stored->size;) {
                Named *item = array_push(&ret->items, &ret->count, sizeof *item);

                if (!item)
                        return -ENOMEM;
                memcpy(&item->entry, stored->data + at, sizeof(Entry));
                item->name = stored->data + at + sizeof(Entry);
                at += sizeof(Entry) + strlen(item->name) + 1;
        }
        return r;
}

int folder_read_part(Store *store, const char *id, const char *part, Entry *ret) {
        _cleanup_(folder_done) Folder folder = {0};
        Entry top = {.mode = S_IFDIR};
        int r = object_id_parse(id, &top.id) ?: folder_read(store, &top, &folder);

        *ret = folder_find(&folder, part);
        return r;
}

static int by_name(const void *name, const void *item) {
        return strcmp(name, ((const Named *) item)->name);
}

Entry folder_find(const Folder *folder, const char *name) {
        const Named *item = folder->count ? bsearch(name, folder->items, folder->count, sizeof *item, by_name) : NULL;

        return item ? item->entry : (Entry){0};
}

int folder_put(Buffer *stored, const char *name, const Entry *entry) {
        buffer_append(stored, entry, sizeof *entry);
        return buffer_append(stored, name, strlen(name) + 1);
}

bool entry_equal(const Entry *a, const Entry *b) {
        return a->mode == b->mode && a->omitted == b->omitted && memcmp(&a->id, &b->id, sizeof a->id) == 0;
}

bool entry_is_current(const Entry *entry, const struct stat *st) {
        return !entry->omitted && entry->mode == st->st_mode && entry->inode == st->st_ino &&
               entry->size == st->st_size && entry->changed == st->st_ctim.tv_sec * 1000000000 + st->st_ctim.tv_nsec;
}

const char *omission_explain(Omission omission) {
        switch (omission) {
        case OMITTED_IGNORED:
                return "git ignores it";
        case OMITTED_GIT:
                return "it is git's own";
        case OMITTED_LARGE:
                return "it is too large to save";
        case OMITTED_FULL:
                return "the project is too large to save whole";
        case OMITTED_BUSY:
                return "it was written before it could be saved";
        case OMITTED_UNREADABLE:
                return "it could not be read";
        default:
                return "it is a special file, lies too deep, or is on another filesystem";
        }
}
