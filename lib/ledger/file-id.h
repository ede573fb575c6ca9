/* A file's identity: its filesystem and its handle. It follows renames and hard links, and is never reused. */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#define FILE_ID_HEADER 5

/* The bytes are the ledger's key: four for the filesystem, one for the handle's type, then the handle. */
typedef struct FileId {
        uint8_t size; /* 0 for no file */
        uint8_t bytes[FILE_ID_HEADER + MAX_HANDLE_SZ];
} FileId;

typedef union Handle {
        struct file_handle handle;
        char storage[sizeof(struct file_handle) + MAX_HANDLE_SZ];
} Handle;

void file_id_from_handle(uint32_t filesystem, const struct file_handle *handle, FileId *ret);
/* For a filesystem that the inotify back end covers, where only the inode number is to be had. */
void file_id_from_stat(const struct stat *st, FileId *ret);
/* False for an identity that was not made from a handle. */
bool file_id_to_handle(const FileId *id, Handle *ret);
uint32_t file_id_filesystem(const FileId *id);
bool file_id_equal(const FileId *a, const FileId *b);
