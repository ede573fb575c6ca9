#include "ledger/objects.h"
#include "state.h"

#define MANY 1200 /* more than any one step takes */

static bool exists(const FileId *file, void *userdata) {
        return file_id_equal(file, userdata);
}

/* Several times, since a pass may by chance take a row for a used one. Only file 1 exists. */
static void retain(Ledger *ledger, usec_t before, int64_t size_max) {
        FileId file = file_numbered(1);

        for (int pass = 0; pass < 3; pass++) {
                Retention retention = {.before = before, .size_max = size_max, .exists = exists, .userdata = &file};

                while (ledger_retain(ledger, &retention))
                        ck_assert_int_eq(ledger_commit(ledger, false), 0);
                ck_assert_int_eq(ledger_error(ledger), 0);
        }
}

static void let_time_pass(Ledger *ledger, usec_t span) {
        ledger->now += span;
        ledger_set_number(ledger, "boottime", ledger_number(ledger, "boottime") - span);
}

/* All that a run can leave behind, in a repository that is then deleted. */
static void add_history(Ledger *ledger, int i) {
        int64_t run = add_run(ledger, ALICE), key = (i % 2 ? 1 : -1) * (int64_t) (i + 1);
        Stamp stamp = add_writer(ledger, run);
        FileId file = file_numbered(100 + (ino_t) i), dir = file_numbered(100000 + (ino_t) i);
        char path[64];
        Slot slot;

        snprintf(path, sizeof path, "/home/gone/%d", i);
        slot = slot_at(path, ACTION_RECORD, stamp);
        slot.gone = ledger_now(ledger);
        slot.repository = key;
        ledger_save_slot(ledger, &slot);
        ledger_save_version(ledger, slot.id, ROLE_CURRENT, &slot.version, NULL);
        ledger_add_author(ledger, &file, &(Author){stamp, HOW_CREATED}, 10);
        ledger_set_editor(ledger, &file, add_writer(ledger, 0).process);
        ledger_add_touch(ledger,
                         &(Touch){run, ledger_add_directory(ledger, &dir, path), "a", HOW_CREATED, stamp.process});
        ledger_add_object(ledger, key, &stamp);
        ledger_add_arrivals(ledger, key, (uint8_t[OBJECT_PREFIX]){(uint8_t) i}, OBJECT_PREFIX, &(Arrival){stamp});
        ledger_add_source(ledger, key, (SourceKind) (i % 3), 0);
        ledger_add_taint(ledger, i % 3 - 1, key, &stamp);
        ledger_add_familiar(ledger, &slot.version.digest, "hook", ALICE, key);
        ledger_add_recheck(ledger, path, &(Recheck){stamp}, URGENCY_ON_LOAD);
        ledger_set_trust(ledger, path, ALICE, 1);
        ledger_add_event(ledger, &(Event){.kind = "planted", .path = path, .process = stamp.process}, 0);
        ledger_end_run(ledger, run);
}

static void add_much_history(Ledger *ledger) {
        for (int i = 0; i < MANY; i++)
                add_history(ledger, i);
}

/* Of every table in the schema. */
static int64_t rows_in_largest_table(Ledger *ledger) {
        _cleanup_(strv_freep) char **counts = NULL;
        QUERY(q, ledger, "SELECT 'SELECT count(*) FROM ' || name FROM sqlite_schema WHERE type = 'table'");
        int64_t most = 0;

        query_collect(&q, &counts);
        STRV_FOREACH(sql, counts) {
                sqlite3_stmt *statement;

                ck_assert_int_eq(sqlite3_prepare_v2(ledger->db, *sql, -1, &statement, NULL), SQLITE_OK);
                ck_assert_int_eq(sqlite3_step(statement), SQLITE_ROW);
                if (sqlite3_column_int64(statement, 0) > most)
                        most = sqlite3_column_int64(statement, 0);
                sqlite3_finalize(statement);
        }
        return most;
}

START_TEST(age_empties_every_table) {
        STATE(state, ledger);
        int64_t empty = ledger_bytes(ledger), last_run;

        add_much_history(ledger);
        ck_assert_int_ge(rows_in_largest_table(ledger), MANY);
        last_run = ledger->last_run;

        retain(ledger, ledger_now(ledger), 0);
        ck_assert_int_le(rows_in_largest_table(ledger), 2);
        ck_assert_int_le(ledger_bytes(ledger), empty + 16384);
        ck_assert_int_eq(query_one(ledger, "PRAGMA freelist_count"), 0);
        assert_sound(ledger);

        ledger_commit(ledger, false);
        ck_assert_int_gt(add_run(state_reopen(&state), ALICE), last_run);
}

START_TEST(recent_history_stays) {
        STATE(state, ledger);
        usec_t before = ledger_now(ledger);

        add_much_history(ledger);
        retain(ledger, before, 1 << 30);
        ck_assert_int_eq(ROWS(ledger, "trust"), 0);
        ck_assert_int_eq(ROWS(ledger, "process WHERE argv IS NOT NULL"), 2 * (int64_t) MANY);
        ck_assert(ROWS(ledger, "run") == MANY && ROWS(ledger, "touch") == MANY && ROWS(ledger, "directory") == MANY);
        ck_assert(ROWS(ledger, "slot") == MANY && ROWS(ledger, "event") == MANY && ROWS(ledger, "doubt") == MANY);
        ck_assert(ROWS(ledger, "author") == MANY && ROWS(ledger, "object") == MANY && ROWS(ledger, "taint") == MANY);
        ck_assert(ROWS(ledger, "familiar") == MANY && ROWS(ledger, "arrival") == MANY &&
                  ROWS(ledger, "source") == MANY);
}

START_TEST(size_drops_the_oldest_history_and_no_more) {
        STATE(state, ledger);
        int64_t limit;

        for (int i = 0; i < 8 * MANY; i++)
                ledger_add_event(ledger, &(Event){.kind = "loaded", .path = "/home/alice/app/.git/config"}, 0);
        limit = ledger_bytes(ledger) / 2;

        retain(ledger, 0, limit);
        ck_assert_int_le(ledger_bytes(ledger), limit);
        ck_assert_int_gt(ROWS(ledger, "event"), 2 * (int64_t) MANY);
        ck_assert_int_eq(ROWS(ledger, "event"),
                         ledger_last_event(ledger) + 1 - query_one(ledger, "SELECT min(id) FROM event"));
}

START_TEST(size_does_not_launder_or_lose_the_only_copy) {
        STATE(state, ledger);
        Version version = {FILE_REGULAR};

        add_much_history(ledger);
        ledger_save_version(ledger, 1, ROLE_REJECTED, &version, NULL);
        ledger_save_version(ledger, 2, ROLE_TRUSTED, &version, NULL);
        retain(ledger, 0, 1);
        ck_assert_int_eq(ROWS(ledger, "author"), MANY);
        ck_assert_int_eq(ROWS(ledger, "slot"), MANY);
        ck_assert_int_eq(ROWS(ledger, "touch"), 0);

        let_time_pass(ledger, RETENTION_GRACE + USEC_PER_SEC);
        retain(ledger, 0, 1);
        ck_assert_int_eq(ROWS(ledger, "author"), 0);
        ck_assert_int_eq(ROWS(ledger, "slot"), 2);
        ck_assert_int_eq(ROWS(ledger, "object"), MANY);
        ck_assert_int_eq(ROWS(ledger, "taint"), MANY);
}

static Stamp add_finished_writer(Ledger *ledger) {
        int64_t run = add_run(ledger, ALICE);
        Stamp stamp = add_writer(ledger, run);

        ledger_end_run(ledger, run);
        return stamp;
}

static void assert_named(Ledger *ledger, Stamp stamp, bool with_arguments) {
        _cleanup_(process_row_done) ProcessRow process = {0};
        _cleanup_(run_row_done) RunRow run = {0};

        ck_assert(ledger_process(ledger, stamp.process, &process));
        ck_assert(ledger_run(ledger, UID_ALL, process.run, &run));
        ck_assert_int_eq(strv_length(process.argv), with_arguments ? 3 : 0);
}

START_TEST(what_matters_outlasts_any_limit) {
        STATE(state, ledger);
        Stamp author = add_finished_writer(ledger), held = add_finished_writer(ledger),
              earlier = add_finished_writer(ledger), pointed = add_finished_writer(ledger),
              has_recheck = add_finished_writer(ledger);
        int64_t going = add_run(ledger, ALICE), dir, parent;
        Stamp current = add_writer(ledger, going);
        Slot pending = slot_at("/app/held", ACTION_HOLD, held),
             approved = slot_at("/app/approved", ACTION_RECORD, held);
        FileId file = file_numbered(1), gone = file_numbered(2), gone_parent = file_numbered(3);
        char path[PATH_MAX];
        Author found;

        ledger_add_author(ledger, &file, &(Author){author, HOW_WRITTEN}, 1);
        pending.marks = (Marks){&(Mark){.standing = STANDING_SUSPECT, .stamp = earlier}, 1};
        pending.repository = 7777777;
        ledger_save_slot(ledger, &pending);
        ledger_save_version(ledger, pending.id, ROLE_TRUSTED, &pending.version, NULL);
        ledger_add_familiar(ledger, &pending.version.digest, "held", ALICE, pending.repository);
        ledger_replace_pointers(ledger, pending.id, &(Pointers){&(Pointer){.target = "/x", .stamp = pointed}, 1});
        ledger_add_recheck(ledger, "/app/queued", &(Recheck){has_recheck}, URGENCY_CHANGE);
        approved.gone = 1;
        add_approval(ledger, add_slot(ledger, approved), "approved", ALICE);
        add_approval(ledger, SLOT_EVERYWHERE, "anywhere", ALICE);
        ledger_set_trust(ledger, "/app", ALICE, INT64_MAX);
        ledger_add_gap(ledger, ledger_installed(ledger), ledger_now(ledger));
        parent = ledger_add_directory(ledger, &gone_parent, "/app");
        dir = ledger_add_directory(ledger, &gone, NULL);
        ledger_name_directory(ledger, &gone, parent, "build");
        ledger_add_touch(ledger, &(Touch){going, dir, "a", HOW_CREATED, current.process});
        add_much_history(ledger);

        let_time_pass(ledger, USEC_PER_DAY);
        retain(ledger, ledger_now(ledger), _i);
        ck_assert(ledger_author(ledger, &file, &found));
        assert_named(ledger, author, false);
        assert_named(ledger, earlier, false);
        assert_named(ledger, pointed, false);
        assert_named(ledger, has_recheck, false);
        assert_named(ledger, held, true);
        assert_named(ledger, current, true);
        ck_assert_int_eq(ROWS(ledger, "slot"), 2);
        ck_assert_int_eq(ROWS(ledger, "approval"), 2);
        ck_assert_int_eq(ROWS(ledger, "touch"), 1);
        ck_assert_int_eq(ledger_count_gaps(ledger), 1);
        ck_assert(ledger_has_version(ledger, pending.id, ROLE_TRUSTED));
        ck_assert(ledger_is_familiar(ledger, &pending.version.digest, "held", ALICE, 0));
        ck_assert(ledger_is_trusted(ledger, "/app/x", ALICE, ledger_now(ledger)));
        ck_assert(ledger_directory_path(ledger, dir, path));
        ck_assert_str_eq(path, "/app/build");
}

/* At each step of a pass in turn, a waiting doubt is checked, and its stamp moves to a slot. */
START_TEST(a_stamp_that_moves_during_a_pass_keeps_its_process) {
        FileId file = file_numbered(1);

        for (int moment = 0, steps = 1; moment < steps; moment++) {
                STATE(state, ledger);
                Stamp stamp = add_finished_writer(ledger), idle = add_writer(ledger, 0);
                Retention retention = {.before = INT64_MAX, .exists = exists, .userdata = &file};

                ledger_add_recheck(ledger, "/app/hook", &(Recheck){stamp}, URGENCY_CHANGE);
                add_history(ledger, 0);
                for (steps = 0; ledger_retain(ledger, &retention); steps++)
                        if (steps == moment) {
                                add_slot(ledger, slot_at("/app/hook", ACTION_RECORD, stamp));
                                ledger_drop_recheck(ledger, "/app/hook");
                        }
                assert_named(ledger, stamp, false);
                ck_assert(!ledger_process_is_kept(ledger, idle.process));
        }
}

START_TEST(a_recovery_ends_the_pass) {
        STATE(state, ledger);
        Retention retention = {.before = INT64_MAX};

        ck_assert(ledger_retain(ledger, &retention));
        ledger_check(ledger, SQLITE_FULL);
        ck_assert_int_eq(ledger_recover(ledger), 0);
        ck_assert(!ledger_retain(ledger, &retention));
}

START_TEST(gaps_are_joined_and_never_forgotten) {
        STATE(state, ledger);
        usec_t start = ledger_installed(ledger) + USEC_PER_DAY, last = start + (GAPS_MAX + 20) * USEC_PER_DAY;

        for (usec_t time = start; time < last; time += USEC_PER_DAY)
                ck_assert(ledger_add_gap(ledger, time, time + USEC_PER_SEC));
        ck_assert_int_eq(ledger_count_gaps(ledger), GAPS_MAX);
        for (usec_t time = start; time < last; time += USEC_PER_DAY)
                ck_assert(ledger_in_gap(ledger, time));
        ck_assert(!ledger_in_gap(ledger, start - USEC_PER_SEC) && !ledger_in_gap(ledger, last));

        /* Backwards, as when the clock was set back. */
        ck_assert(!ledger_add_gap(ledger, last, 0));
        ck_assert_int_eq(ledger_count_gaps(ledger), 1);
        ck_assert(ledger_in_gap(ledger, ledger_installed(ledger)) &&
                  !ledger_in_gap(ledger, ledger_installed(ledger) - 1));
}

/* While the daemon runs, and while it does not. The ledger's clock follows the wall clock forward. */
START_TEST(a_jump_of_the_clock_ages_no_evidence) {
        STATE(state, ledger);
        usec_t age = 90 * USEC_PER_DAY;

        add_history(ledger, 0);
        add_history(ledger, 1);
        ck_assert_int_eq(ledger_commit(ledger, false), 0);
        if (_i) {
                /* To the next start, a clock that is a year ahead is the same as rows that are a year old. */
                static const char *const statements[] = {
                        "UPDATE number SET value = value - ? WHERE name = 'clock'",
                        "UPDATE author SET time = time - ?",
                        "UPDATE object SET time = time - ?",
                        "UPDATE taint SET time = time - ?",
                        "UPDATE slot SET gone = gone - ?",
                        "UPDATE doubt SET queued = queued - ?",
                };

                for (size_t i = 0; i < ELEMENTSOF(statements); i++)
                        query_run(ledger, statements[i], as_int(365 * USEC_PER_DAY));
                ledger_exec(ledger, "COMMIT");
                ledger = state_reopen(&state);
        } else
                ledger->now += 365 * USEC_PER_DAY;

        retain(ledger, ledger_now(ledger) - age, 0);
        ck_assert_int_eq(ROWS(ledger, "slot"), 2);
        ck_assert_int_eq(ROWS(ledger, "author"), 2);
        ck_assert_int_eq(ROWS(ledger, "object"), 2);
        ck_assert_int_eq(ROWS(ledger, "taint"), 2);
        ck_assert_int_eq(ROWS(ledger, "doubt"), 2);
        ck_assert(_i || (ROWS(ledger, "event") == 2 && ROWS(ledger, "touch") == 2));

        /* Time that does pass counts as before. */
        retain(ledger, ledger_now(ledger), 0);
        ck_assert_int_eq(ROWS(ledger, "taint"), 0);
        ck_assert_int_eq(ROWS(ledger, "slot"), 0);
}

void unit_add(TCase *tests) {
        tcase_add_test(tests, age_empties_every_table);
        tcase_add_test(tests, recent_history_stays);
        tcase_add_loop_test(tests, a_jump_of_the_clock_ages_no_evidence, 0, 2);
        tcase_add_test(tests, size_drops_the_oldest_history_and_no_more);
        tcase_add_test(tests, size_does_not_launder_or_lose_the_only_copy);
        tcase_add_loop_test(tests, what_matters_outlasts_any_limit, 0, 2);
        tcase_add_test(tests, a_stamp_that_moves_during_a_pass_keeps_its_process);
        tcase_add_test(tests, a_recovery_ends_the_pass);
        tcase_add_test(tests, gaps_are_joined_and_never_forgotten);
}
