/* SQLite before 3.51.3 loses commits if one connection starts the log over just after another, which is about to
 * checkpoint, has read its header. The real SQLite runs here, and two of its calls to the system time the writer. */
#include "state.h"

static sqlite3_vfs hooked_vfs;
static sqlite3_io_methods hooked_methods;
static const sqlite3_io_methods *real_methods;
static int (*real_open)(sqlite3_vfs *, const char *, sqlite3_file *, int, int *);

#define CHECKPOINT_LOCK 1

static Ledger *writer;
static enum {
        IDLE,
        AWAIT_LOCK,
        AWAIT_HEADER,
        RACED
} stage;
static int64_t rows;

static void commit_rows(int count) {
        while (count-- > 0)
                query_run(writer, "INSERT INTO version (slot, data) VALUES (?, randomblob(3000))", as_int(++rows));
        ck_assert_int_eq(ledger_commit(writer, false), 0);
}

/* The checkpoint finds a log that is new to it, and that has been copied as far as it can be. */
static int on_lock(sqlite3_file *file, int offset, int n, int flags) {
        if (stage == AWAIT_LOCK && offset == CHECKPOINT_LOCK && flags == (SQLITE_SHM_LOCK | SQLITE_SHM_EXCLUSIVE)) {
                stage = IDLE;
                commit_rows(20);
                sqlite3_wal_checkpoint_v2(writer->db, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
                stage = AWAIT_HEADER;
        }
        return real_methods->xShmLock(file, offset, n, flags);
}

/* SQLite calls this once it has read a header that has changed. */
static int on_unfetch(sqlite3_file *file, sqlite3_int64 offset, void *page) {
        if (stage == AWAIT_HEADER) {
                stage = RACED;
                commit_rows(5);
        }
        return real_methods->xUnfetch(file, offset, page);
}

static int on_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *ret_flags) {
        int r = real_open(vfs, name, file, flags, ret_flags);

        if (r == SQLITE_OK && (flags & SQLITE_OPEN_MAIN_DB)) {
                real_methods = file->pMethods;
                hooked_methods = *real_methods;
                hooked_methods.xShmLock = on_lock;
                hooked_methods.xUnfetch = on_unfetch;
                file->pMethods = &hooked_methods;
        }
        return r;
}

static void hook_later_connections(void) {
        sqlite3_vfs *real = sqlite3_vfs_find(LEDGER_VFS);

        hooked_vfs = *real;
        real_open = real->xOpen;
        hooked_vfs.xOpen = on_open;
        sqlite3_vfs_unregister(real);
        sqlite3_vfs_register(&hooked_vfs, 0);
}

/* Once with a log that waits to be copied, and once with one that does not. */
START_TEST(a_commit_during_a_checkpoint_is_kept) {
        STATE(state, ledger);

        writer = ledger;
        commit_rows(20);
        if (_i)
                ledger_checkpoint(ledger_path(ledger));

        hook_later_connections();
        stage = AWAIT_LOCK;
        ledger_checkpoint(ledger_path(ledger));
        ck_assert_int_eq(stage, RACED);

        commit_rows(200);
        ledger_checkpoint(ledger_path(ledger));
        commit_rows(1);
        ck_assert_int_lt(ledger->log_pages, 20);

        ledger = state_reopen(&state);
        assert_sound(ledger);
        ck_assert_int_eq(ROWS(ledger, "version"), rows);
}

void unit_add(TCase *tests) {
        tcase_add_loop_test(tests, a_commit_during_a_checkpoint_is_kept, 0, 2);
}
