/* Finding the ledger a place to work in: its file, a new one, or memory. */
#include <inttypes.h>
#include <stdio.h>

#include "base/io.h"
#include "base/path.h"
#include "ledger/elapsed.h"
#include "ledger/large-versions.h"
#include "ledger/query.h"
#include "ledger/usage.h"

#define INSTALLED_PREFIX "installed-"

static void finalize(void *statement) {
        sqlite3_finalize(statement);
}

static void ledger_close(Ledger *ledger) {
        usage_free(TAKE_PTR(ledger->usage));
        map_clear(&ledger->statements, finalize);
        sqlite3_close(TAKE_PTR(ledger->db));
        ledger->committed_changes = 0;
        ledger->failure = 0;
}

static bool is_corrupt(int code) {
        return code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
}

static bool ledger_write_installed(const Ledger *ledger, int dir_fd) {
        _cleanup_close_ int fd = -1;
        char name[64];

        snprintf(name, sizeof name, INSTALLED_PREFIX "%" PRId64, ledger->installed);
        fd = openat(dir_fd, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        if (fd >= 0)
                fsync(dir_fd);
        return fd >= 0;
}

/* The date is the name of a file, which can be made even where there is no room for content. */
static int ledger_read_installed(Ledger *ledger) {
        _cleanup_(closedirp) DIR *dir = opendir(ledger->dir);
        struct statx st;

        if (!dir || statx(dirfd(dir), "", AT_EMPTY_PATH, STATX_BTIME | STATX_MTIME, &st) < 0)
                return negative_errno();

        for (struct dirent *entry; (entry = readdir(dir));)
                if (startswith(entry->d_name, INSTALLED_PREFIX))
                        ledger->installed = strtoll(entry->d_name + strlen(INSTALLED_PREFIX), NULL, 10);
        if (ledger->installed > 0)
                return 0;

        ledger->installed = clock_wall();
        ledger->first = access(ledger->path, F_OK) < 0 && ledger_write_installed(ledger, dirfd(dir));
        if (ledger->first)
                return 0;

        /* The date is lost, or cannot be kept. Taking the present for it would trust all that was planted since an
         * earlier start, and none was earlier than the directory. */
        if (!(st.stx_mask & STATX_BTIME))
                st.stx_btime = st.stx_mtime;
        ledger->installed = st.stx_btime.tv_sec * USEC_PER_SEC + st.stx_btime.tv_nsec / 1000;
        ledger_write_installed(ledger, dirfd(dir));
        return 0;
}

static int on_commit(void *userdata, sqlite3 *db, const char *name, int pages) {
        Ledger *ledger = userdata;

        if (pages < ledger->log_pages)
                ledger->log_pages_seen = 0;
        ledger->log_pages = pages;
        return SQLITE_OK;
}

static int ledger_format(Ledger *ledger) {
        int64_t format = query_one(ledger, "PRAGMA user_version");

        ledger_exec(ledger, "COMMIT");
        if (format < 0)
                ledger_check(ledger, SQLITE_CORRUPT);
        return (int) format;
}

static void raise_to(int64_t *value, int64_t least) {
        if (*value < least)
                *value = least;
}

/* Ids come from memory and only rise, so that one whose row was rolled back is never given to another. */
static void ledger_read_counters(Ledger *ledger) {
        raise_to(&ledger->last_process, query_one(ledger, "SELECT max(id) FROM process"));
        raise_to(&ledger->last_run, query_one(ledger, "SELECT max(id) FROM run"));
        raise_to(&ledger->last_event, query_one(ledger, "SELECT max(id) FROM event"));
        raise_to(&ledger->now, ledger_number(ledger, "clock"));
        ledger->first_valid_process = ledger->last_process + 1;
}

/* Drops what was not committed. From now on changes gather in one transaction, until the disk takes them. */
static void ledger_strand(Ledger *ledger) {
        int failure = ledger->failure;

        usage_free(TAKE_PTR(ledger->usage));
        ledger->failure = 0;
        if (ledger_in_transaction(ledger))
                ledger_exec(ledger, "ROLLBACK");
        ledger->committed_changes = sqlite3_total_changes64(ledger->db);
        ledger->first_valid_process = ledger->last_process + 1;
        ledger->stranded = true;
        ledger->retry_at = clock_monotonic() + FAULT_RETRY_INTERVAL;
        snprintf(ledger->trouble, sizeof ledger->trouble,
                 "the ledger %s cannot be written (%s); holds go on, and changes wait in memory", ledger->path,
                 sqlite3_errstr(failure));
}

static int ledger_connect(Ledger *ledger, const char *path) {
        int format;

        ledger_close(ledger);
        if (!ledger_check(ledger, sqlite3_open_v2(path, &ledger->db,
                                                  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                                                  LEDGER_VFS)))
                return 0;

        /* Until we know that the file is ours and sound, even closing it must change nothing. */
        sqlite3_db_config(ledger->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        sqlite3_busy_timeout(ledger->db, 1000);
        format = ledger_format(ledger);
        if (format > LEDGER_FORMAT)
                return -EPROTONOSUPPORT;

        if (format == 0)
                ledger_exec(ledger, "PRAGMA auto_vacuum = INCREMENTAL");
        ledger_exec(ledger, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                            "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -8192; PRAGMA cache_spill = OFF;"
                            "PRAGMA journal_size_limit = 8388608; PRAGMA secure_delete = FAST");
        sqlite3_wal_hook(ledger->db, on_commit, ledger);
        if (!ledger->failure)
                schema_migrate(ledger, format);
        ledger_read_counters(ledger);
        if (ledger->failure)
                return 0;

        if (format == 0 && (ledger->opened || !ledger->first))
                ledger_set_number(ledger, "lost", 1);
        ledger_save_clock(ledger, true);
        ledger_exec(ledger, "COMMIT");
        ledger->committed_changes = sqlite3_total_changes64(ledger->db);

        /* It can be read, whatever its size, and what changes can wait for room. */
        if (ledger->failure == SQLITE_FULL && format == LEDGER_FORMAT)
                ledger_strand(ledger);
        return 0;
}

static void ledger_set_aside(Ledger *ledger) {
        static const char *const suffixes[] = {"", "-wal", LARGE_VERSIONS_SUFFIX};
        const char *cause = sqlite3_errstr(ledger->failure);
        usec_t now = ledger_now(ledger);

        ledger_close(ledger);
        for (size_t i = 0; i < ELEMENTSOF(suffixes); i++) {
                char from[PATH_MAX], to[PATH_MAX];

                snprintf(from, sizeof from, "%s%s", ledger->path, suffixes[i]);
                snprintf(to, sizeof to, "%s.corrupt-%" PRId64 "%s", ledger->path, now, suffixes[i]);
                (void) renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
        }
        snprintf(ledger->trouble, sizeof ledger->trouble,
                 "the ledger was corrupt (%s) and is set aside as %s.corrupt-%" PRId64
                 "; what has changed since installation needs a new review",
                 cause, ledger->path, now);
}

/* With no locks and a private index, SQLite reads the write-ahead log without writing anything. Where there is no
 * log it would make one, unless it is told that the file cannot change. */
static int ledger_open_reader(const Ledger *ledger, sqlite3 **ret) {
        _cleanup_(buffer_done) Buffer uri = {0};
        char log[PATH_MAX + sizeof "-wal"];

        snprintf(log, sizeof log, "%s-wal", ledger->path);
        buffer_puts(&uri, "file:");
        for (const char *p = ledger->path; *p; p++)
                buffer_printf(&uri, "%%%02x", (unsigned char) *p);
        if (buffer_printf(&uri, "?immutable=%d", access(log, F_OK) < 0) < 0)
                return SQLITE_NOMEM;

        return sqlite3_open_v2(uri.data, ret, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, "unix-none")
                       ?: sqlite3_exec(*ret, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
}

/* Copies the file, if it can be read and is small enough, into the database in memory. */
static void ledger_copy_in(Ledger *ledger) {
        sqlite3 *source = NULL;
        sqlite3_backup *backup;
        struct stat st;

        if (stat(ledger->path, &st) < 0 || st.st_size == 0 || st.st_size > LEDGER_MEMORY_MAX / 2)
                return;

        if (ledger_open_reader(ledger, &source) == SQLITE_OK &&
            (backup = sqlite3_backup_init(ledger->db, "main", source, "main"))) {
                sqlite3_backup_step(backup, -1);
                sqlite3_backup_finish(backup);
        }
        sqlite3_close(source);
}

static int ledger_move_to_memory(Ledger *ledger, bool copy) {
        if (!ledger->in_memory)
                snprintf(ledger->trouble, sizeof ledger->trouble,
                         "the ledger %s cannot be written (%s); holds go on, but nothing is saved until that is "
                         "mended and handoffd is restarted",
                         ledger->path, sqlite3_errstr(ledger->failure));
        ledger->in_memory = true;
        ledger->stranded = false;

        ledger_connect(ledger, ":memory:");
        if (copy && !ledger->failure) {
                int format;

                ledger_copy_in(ledger);
                format = ledger_format(ledger);
                if (format > LEDGER_FORMAT)
                        return -EPROTONOSUPPORT;
                schema_migrate(ledger, format);
                ledger_read_counters(ledger);
                if (ledger->failure)
                        ledger_connect(ledger, ":memory:");
        }
        ledger_exec(ledger, "PRAGMA max_page_count = 12288"); /* LEDGER_MEMORY_MAX */
        return ledger_error(ledger);
}

static int ledger_start(Ledger *ledger) {
        int r = ledger_connect(ledger, ledger->path);

        if (r == 0 && is_corrupt(ledger->failure)) {
                ledger_set_aside(ledger);
                r = ledger_connect(ledger, ledger->path);
        }
        if (r < 0 || !ledger->failure || ledger->failure == SQLITE_NOMEM)
                return r < 0 ? r : ledger_error(ledger);

        return ledger_move_to_memory(ledger, true);
}

int ledger_open(const char *dir, Ledger **ret) {
        _cleanup_(ledger_freep) Ledger *ledger = calloc(1, sizeof *ledger);
        char path[PATH_MAX];
        int r = path_join(dir, "ledger.db", path);

        if (r < 0)
                return r;
        if (!ledger || !(ledger->dir = strdup(dir)) || !(ledger->path = strdup(path)))
                return -ENOMEM;

        r = ledger_read_installed(ledger);
        /* An empty file is an empty database. With it, a first start that fails does not pass for a deletion. */
        if (ledger->first)
                (void) mknod(path, S_IFREG | 0600, 0);
        else if (access(path, F_OK) < 0)
                snprintf(
                        ledger->trouble, sizeof ledger->trouble,
                        "the ledger %s was missing, so a new one has begun; what has changed since installation needs a new review",
                        ledger->path);
        if (r >= 0)
                r = ledger_start(ledger);
        if (r < 0)
                return r;

        ledger->opened = true;
        *ret = TAKE_PTR(ledger);
        return 0;
}

void ledger_free(Ledger *ledger) {
        if (!ledger)
                return;

        if (ledger->db && !ledger->failure && ledger->first_valid_process > 0)
                sqlite3_db_config(ledger->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
        ledger_close(ledger);
        free(ledger->dir);
        free(ledger->path);
        free(ledger);
}

int ledger_recover(Ledger *ledger) {
        int failure = ledger->failure;

        ledger->revision++;
        if (ledger->in_memory)
                return ledger_move_to_memory(ledger, false);
        if (is_corrupt(failure)) {
                ledger_set_aside(ledger);
                return ledger_start(ledger);
        }
        /* There was room, and it failed again: this disk is not coming back. */
        if (ledger->stranded && failure != SQLITE_FULL && failure != SQLITE_NOMEM)
                return ledger_move_to_memory(ledger, true);

        ledger_strand(ledger);
        return ledger_error(ledger);
}
