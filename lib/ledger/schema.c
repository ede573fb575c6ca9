/* The ledger's format. A released step is never edited: a change is a new step at the end, and a higher
 * LEDGER_FORMAT. Times are microseconds of wall time, and (origin, process, time) is always a Stamp. */
#include <stdio.h>

#include "ledger/query.h"

static const char *const steps[LEDGER_FORMAT] = {
        "CREATE TABLE number (name TEXT PRIMARY KEY, value INT NOT NULL) WITHOUT ROWID;"
        "CREATE TABLE gap (start INT NOT NULL, end INT NOT NULL);"
        "CREATE INDEX gap_end ON gap (end);"

        /* runs.c */
        "CREATE TABLE run (id INTEGER PRIMARY KEY, agent TEXT NOT NULL, uid INT, pid INT, argv BLOB, cgroup TEXT,"
        "  started INT, ended INT, files INT NOT NULL DEFAULT 0);"
        "CREATE TABLE member (pid INTEGER PRIMARY KEY, start_time INT, run INT);"
        "CREATE TABLE process (id INTEGER PRIMARY KEY, name TEXT, run INT, uid INT, pid INT, exe TEXT, argv BLOB);"

        /* authors.c */
        "CREATE TABLE author (file BLOB PRIMARY KEY, origin INT, process INT, time INT, how INT, size INT,"
        "  digest INT, editor INT) WITHOUT ROWID;"
        "CREATE INDEX author_size ON author (size, digest) WHERE size > 0;"
        "CREATE TABLE directory (id INTEGER PRIMARY KEY, file BLOB UNIQUE, parent INT, name TEXT);"
        "CREATE TABLE touch (run INT, directory INT, name TEXT, how INT, process INT, time INT,"
        "  PRIMARY KEY (run, directory, name)) WITHOUT ROWID;"
        "CREATE TABLE object (id INTEGER PRIMARY KEY, origin INT, process INT, time INT);"

        /* slots.c */
        "CREATE TABLE slot (id INTEGER PRIMARY KEY, directory BLOB, name TEXT NOT NULL, family TEXT NOT NULL,"
        "  path TEXT NOT NULL, judged_path TEXT, uid INT, file BLOB, inode INT, linked INT, type INT, digest BLOB, size INT,"
        "  executable INT, changed INT, epoch INT, accounted INT, gone INT, orphan INT, action INT, danger INT,"
        "  origin INT, process INT, time INT, writer INT, item TEXT, blocks TEXT, referrer TEXT, repository INT,"
        "  pointers INT, marks BLOB, directives TEXT, UNIQUE (directory, name, family));"
        "CREATE INDEX slot_path ON slot (path);"
        "CREATE INDEX slot_file ON slot (file);"
        "CREATE INDEX slot_digest ON slot (digest);"
        "CREATE INDEX slot_blocks ON slot (blocks) WHERE blocks IS NOT NULL;"
        "CREATE INDEX slot_pending ON slot (danger DESC, item, path, uid, action) WHERE action > 1;"
        "CREATE INDEX slot_item ON slot (item) WHERE action > 1;"
        "CREATE TABLE version (slot INT, role INT, type INT, digest BLOB, size INT, executable INT, time INT,"
        "  data BLOB, PRIMARY KEY (slot, role));"

        /* pointers.c */
        "CREATE TABLE pointer (slot INT, kind INT, target TEXT NOT NULL, family TEXT, base TEXT, context TEXT,"
        "  depth INT, linked INT, directive BLOB, origin INT, process INT, time INT);"
        "CREATE INDEX pointer_slot ON pointer (slot);"
        "CREATE INDEX pointer_target ON pointer (target, kind);"

        /* rechecks.c */
        "CREATE TABLE doubt (path TEXT PRIMARY KEY, origin INT, process INT, time INT, host INT, urgency INT,"
        "  queued INT) WITHOUT ROWID;"
        "CREATE INDEX doubt_queue ON doubt (urgency DESC, queued) WHERE urgency > 0;"
        "CREATE TABLE errand (path TEXT, background INT, deep INT, PRIMARY KEY (background, path)) WITHOUT ROWID;"

        /* decisions.c */
        "CREATE TABLE approval (slot INT, family TEXT, digest BLOB, uid INT, time INT,"
        "  PRIMARY KEY (slot, digest, family, uid)) WITHOUT ROWID;"
        "CREATE TABLE familiar (digest BLOB, name TEXT, uid INT, repository INT,"
        "  PRIMARY KEY (digest, name, uid, repository)) WITHOUT ROWID;"
        "CREATE TABLE taint (scope INT, key INT, origin INT, process INT, time INT,"
        "  PRIMARY KEY (scope, key)) WITHOUT ROWID;"
        "CREATE TABLE trust (path TEXT, uid INT, until INT, PRIMARY KEY (uid, path)) WITHOUT ROWID;"

        /* events.c */
        "CREATE TABLE event (id INTEGER PRIMARY KEY, time INT, kind TEXT NOT NULL, uid INT, path TEXT, family TEXT,"
        "  origin INT, process INT, loader INT, digest BLOB, count INT, detail TEXT, fold INT, last INT);"
        "CREATE INDEX event_path ON event (path);"
        "CREATE INDEX event_fold ON event (fold, time);"
        "CREATE INDEX event_kind ON event (kind, uid, last);",

        /* Format 2: the names of the rules of attribution that decided, for the slot and then for each of its marks. */
        "ALTER TABLE slot ADD COLUMN rules TEXT;",

        /* Format 3. runs.c: the agent's own id for the conversation. */
        "ALTER TABLE run ADD COLUMN conversation TEXT;"

        /* items.c. The column `item` is a slot's group. */
        "ALTER TABLE slot ADD COLUMN cause INT NOT NULL DEFAULT 0;"
        "ALTER TABLE slot ADD COLUMN cause_key TEXT;"
        "ALTER TABLE slot ADD COLUMN hidden INT NOT NULL DEFAULT 0;"
        "ALTER TABLE slot ADD COLUMN other_runs TEXT;"
        "CREATE INDEX slot_cause ON slot (ifnull(cause_key, item)) WHERE action > 1;"

        /* objects.c */
        "CREATE TABLE arrival (id INTEGER PRIMARY KEY, bucket INT, repository INT, origin INT, process INT, time INT,"
        "  made INT, noted INT, names BLOB NOT NULL);"
        "CREATE INDEX arrival_bucket ON arrival (bucket, repository);"
        "CREATE TABLE source (repository INT, kind INT, key INT, time INT, UNIQUE (repository, kind, key));"

        /* viewers.c */
        "CREATE TABLE viewer (uid INT, path TEXT, digest BLOB NOT NULL, time INT, PRIMARY KEY (uid, path)) WITHOUT ROWID;"

        /* checkpoints.c */
        "CREATE TABLE checkpoint (run INTEGER PRIMARY KEY, project TEXT NOT NULL, volume TEXT, start_id TEXT, end_id TEXT,"
        "  saved INT, problem TEXT, undoes INT, open INT);"
        "CREATE INDEX checkpoint_project ON checkpoint (project);"
        "CREATE TABLE other_write (run INT, path TEXT, time INT, PRIMARY KEY (run, path)) WITHOUT ROWID;"

        /* parked.c */
        "ALTER TABLE slot ADD COLUMN parked_from INT NOT NULL DEFAULT 0;"
        "ALTER TABLE slot ADD COLUMN joining INT NOT NULL DEFAULT 0;"
        "CREATE INDEX slot_parked ON slot (parked_from, joining) WHERE parked_from > 0;"
        "ALTER TABLE version ADD COLUMN process INT;"
        "ALTER TABLE event ADD COLUMN parked INT;",
};

void schema_migrate(Ledger *ledger, int format) {
        char stamp[64];

        if (format >= LEDGER_FORMAT)
                return;

        /* One transaction, so that a crash leaves the old format whole. */
        snprintf(stamp, sizeof stamp, "PRAGMA user_version = %d; COMMIT", LEDGER_FORMAT);
        ledger_exec(ledger, "BEGIN IMMEDIATE");
        for (int i = format; i < LEDGER_FORMAT; i++)
                ledger_exec(ledger, steps[i]);
        ledger_exec(ledger, stamp);
}
