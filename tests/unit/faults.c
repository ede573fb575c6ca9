#include "faults.h"

#include <errno.h>
#include <jansson.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

static struct {
        Fault fault;
        unsigned left;
        bool lasting, struck;
} plan;

void faults_arm(Fault fault, unsigned n, bool lasting) {
        plan = (__typeof__(plan)){fault, n, lasting, false};
}

bool faults_disarm(void) {
        plan.fault = FAULT_NONE;
        return plan.struck;
}

static bool strikes(Fault fault) {
        if (plan.fault != fault || (plan.struck && !plan.lasting))
                return false;
        if (plan.left > 0) {
                plan.left--;
                return false;
        }

        errno = fault == FAULT_ALLOCATION ? ENOMEM : EIO;
        return plan.struck = true;
}

/* The linker's --wrap sends our own calls here. */
#define WRAP(name, parameters, ...)                                                                                    \
        void *__real_##name parameters;                                                                                \
        void *__wrap_##name parameters {                                                                               \
                return strikes(FAULT_ALLOCATION) ? NULL : __real_##name(__VA_ARGS__);                                  \
        }

WRAP(malloc, (size_t size), size)
WRAP(calloc, (size_t count, size_t size), count, size)
WRAP(realloc, (void *p, size_t size), p, size)
WRAP(reallocarray, (void *p, size_t count, size_t size), p, count, size)
WRAP(strdup, (const char *s), s)
WRAP(strndup, (const char *s, size_t size), s, size)

static sqlite3_mem_methods real_memory;
static sqlite3_vfs *real_vfs;
static const sqlite3_io_methods *real_io;

static void *memory_allocate(int size) {
        return strikes(FAULT_SQLITE_ALLOCATION) ? NULL : real_memory.xMalloc(size);
}

static void *memory_resize(void *p, int size) {
        return strikes(FAULT_SQLITE_ALLOCATION) ? NULL : real_memory.xRealloc(p, size);
}

static bool disk_fails(void) {
        if (strikes(FAULT_CRASH))
                _exit(FAULT_CRASH_STATUS);
        return strikes(FAULT_DISK_ERROR);
}

static int file_write(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset) {
        if (plan.fault == FAULT_CRASH && plan.left == 0)
                real_io->xWrite(file, data, size / 2, offset);
        if (disk_fails())
                return SQLITE_IOERR_WRITE;
        return strikes(FAULT_DISK_FULL) ? SQLITE_FULL : real_io->xWrite(file, data, size, offset);
}

static int file_truncate(sqlite3_file *file, sqlite3_int64 size) {
        return disk_fails() ? SQLITE_IOERR_TRUNCATE : real_io->xTruncate(file, size);
}

/* No power is lost in a test, so it need not wait for the disk. */
static int file_sync(sqlite3_file *file, int flags) {
        return disk_fails() ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int vfs_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *ret_flags) {
        static sqlite3_io_methods methods[2]; /* a database's differ from a log's in their locks alone */
        sqlite3_io_methods *shim = &methods[!(flags & SQLITE_OPEN_MAIN_DB)];
        int code = real_vfs->xOpen(real_vfs, name, file, flags, ret_flags);

        if (code != SQLITE_OK)
                return code;

        real_io = file->pMethods;
        *shim = *real_io;
        shim->xWrite = file_write;
        shim->xTruncate = file_truncate;
        shim->xSync = file_sync;
        file->pMethods = shim;
        return SQLITE_OK;
}

void faults_install(void) {
        static sqlite3_vfs vfs;
        sqlite3_mem_methods memory;

        if (real_vfs)
                return;

        json_set_alloc_funcs(__wrap_malloc, free);
        sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real_memory);
        memory = real_memory;
        memory.xMalloc = memory_allocate;
        memory.xRealloc = memory_resize;
        sqlite3_config(SQLITE_CONFIG_MALLOC, &memory);

        /* At the head of the list, it is found in place of the one whose name it has. */
        real_vfs = sqlite3_vfs_find("unix-excl");
        vfs = *real_vfs;
        vfs.xOpen = vfs_open;
        sqlite3_vfs_register(&vfs, true);
}
