#include "ledger/ledger.h"

#include <sys/statvfs.h>

#include "ledger/elapsed.h"
#include "ledger/large-versions.h"
#include "ledger/query.h"

#define CACHE_AT_REST (512 << 10)
#define CHECKPOINT_PAGES 1000
/* A log that is written without a pause never starts over. Past this length we stop and let it. */
#define LOG_PAGES_MAX 16000

static int ledger_cache_bytes(Ledger *ledger) {
        int used = 0, highest;

        sqlite3_db_status(ledger->db, SQLITE_DBSTATUS_CACHE_USED, &used, &highest, 0);
        return used;
}

/* A commit that fails loses its transaction, so a stranded ledger tries one only when it is likely to work. */
static bool ledger_may_retry(Ledger *ledger, bool urgent) {
        int used = ledger_cache_bytes(ledger);
        struct statvfs fs;

        if (used > LEDGER_MEMORY_MAX)
                return true;
        if (!urgent && clock_monotonic() < ledger->retry_at)
                return false;

        ledger->retry_at = clock_monotonic() + FAULT_RETRY_INTERVAL;
        return statvfs(ledger->dir, &fs) == 0 && !(fs.f_flag & ST_RDONLY) &&
               (uint64_t) fs.f_bfree * fs.f_frsize > 2 * (uint64_t) used;
}

static int ledger_sync(Ledger *ledger) {
        sqlite3_file *log = NULL;

        if (ledger->in_memory)
                return -EROFS;

        sqlite3_file_control(ledger->db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
        if (log && log->pMethods)
                ledger_check(ledger, log->pMethods->xSync(log, SQLITE_SYNC_NORMAL));
        return ledger_error(ledger) ?: ledger_sync_large_versions(ledger);
}

int ledger_commit(Ledger *ledger, bool durable) {
        bool changed = ledger_uncommitted(ledger) > 0;

        if (ledger->stranded && !ledger_may_retry(ledger, durable))
                return durable ? -ENOSPC : ledger_error(ledger);

        if (changed)
                ledger_save_clock(ledger, false);
        if (ledger_in_transaction(ledger) && !ledger_exec(ledger, "COMMIT"))
                return ledger_error(ledger);
        ledger->committed_changes = sqlite3_total_changes64(ledger->db);

        if (ledger->sweep_large_versions) {
                ledger_sweep_large_versions(ledger);
                if (ledger_in_transaction(ledger))
                        ledger_exec(ledger, "COMMIT");
        }
        if (ledger->stranded && changed) {
                ledger->stranded = false;
                ledger->trouble[0] = 0;
        }
        if (ledger->log_pages > LOG_PAGES_MAX &&
            sqlite3_wal_checkpoint_v2(ledger->db, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL) == SQLITE_OK)
                ledger->log_pages = ledger->log_pages_seen = 0;
        return durable ? ledger_sync(ledger) : ledger_error(ledger);
}

bool ledger_in_transaction(const Ledger *ledger) {
        return ledger->db && !sqlite3_get_autocommit(ledger->db);
}

int64_t ledger_uncommitted(const Ledger *ledger) {
        return ledger->db ? sqlite3_total_changes64(ledger->db) - ledger->committed_changes : 0;
}

int64_t ledger_revision(const Ledger *ledger) {
        return ledger->revision;
}

int ledger_error(const Ledger *ledger) {
        switch (ledger->failure) {
        case SQLITE_OK:
                return 0;
        case SQLITE_NOMEM:
                return -ENOMEM;
        case SQLITE_FULL:
                return -ENOSPC;
        default:
                return -EIO;
        }
}

const char *ledger_trouble(const Ledger *ledger) {
        return ledger->trouble[0] ? ledger->trouble : NULL;
}

bool ledger_is_deleted(Ledger *ledger) {
        int moved = 0;

        sqlite3_file_control(ledger->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
        return moved;
}

usec_t ledger_installed(const Ledger *ledger) {
        return ledger->installed;
}

bool ledger_is_first(const Ledger *ledger) {
        return ledger->first;
}

bool ledger_replaces_another(Ledger *ledger) {
        return ledger_number(ledger, "lost");
}

void ledger_set_clock(Ledger *ledger, const Clock *clock) {
        ledger->clock = clock;
}

usec_t ledger_now(Ledger *ledger) {
        usec_t wall = ledger->clock ? clock_date(ledger->clock) : clock_wall();

        ledger->now = wall > ledger->now ? wall : ledger->now + 1;
        return ledger->now;
}

bool ledger_shrink(Ledger *ledger) {
        return !ledger->in_memory && ledger_cache_bytes(ledger) > CACHE_AT_REST &&
               sqlite3_db_release_memory(ledger->db) == SQLITE_OK;
}

const char *ledger_path(const Ledger *ledger) {
        return ledger->path;
}

int64_t ledger_bytes(Ledger *ledger) {
        int64_t pages = query_one(ledger, "PRAGMA page_count") - query_one(ledger, "PRAGMA freelist_count");

        return pages * query_one(ledger, "PRAGMA page_size");
}

int64_t ledger_number(Ledger *ledger, const char *name) {
        return query_one(ledger, "SELECT value FROM number WHERE name = ?", as_text(name));
}

void ledger_set_number(Ledger *ledger, const char *name, int64_t value) {
        query_note(ledger, "REPLACE INTO number VALUES (?, ?)", as_text(name), as_int(value));
}

bool ledger_wants_checkpoint(Ledger *ledger) {
        if (ledger->log_pages - ledger->log_pages_seen < CHECKPOINT_PAGES)
                return false;

        ledger->log_pages_seen = ledger->log_pages;
        return true;
}

static int open_for_checkpoint(const char *path, sqlite3 **ret) {
        return sqlite3_open_v2(path, ret, SQLITE_OPEN_READWRITE, LEDGER_VFS)
                       ?: sqlite3_db_config(*ret, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

/* Before 3.51.3, a checkpoint does not notice that another connection has started the log over since it read the
 * log's header, and then marks commits as copied that are not. An open read transaction rules that out. If it uses
 * the log, no writer can start that over, and one that would like to just appends. If it does not, because all was
 * copied already, no checkpoint can copy or mark anything. */
void ledger_checkpoint(const char *path) {
        sqlite3 *reader = NULL, *db = NULL;

        /* A failure needs no report: the log stays whole, and the next commit meets the same trouble. */
        if (open_for_checkpoint(path, &reader) == SQLITE_OK && open_for_checkpoint(path, &db) == SQLITE_OK &&
            sqlite3_exec(reader, "BEGIN; SELECT 1 FROM number LIMIT 1", NULL, NULL, NULL) == SQLITE_OK)
                sqlite3_exec(db, "PRAGMA wal_checkpoint(PASSIVE)", NULL, NULL, NULL);
        sqlite3_close(db);
        sqlite3_close(reader);
}
