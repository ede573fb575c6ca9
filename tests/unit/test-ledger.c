#include "base/io.h"
#include "ledger/items.h"
#include "ledger/objects.h"
#include "state.h"

/* Names are an agent's to choose. */
#define HOSTILE "/app/'); DROP TABLE slot; --%_\xff\n"

static void read_ledger(const State *state, Buffer *ret) {
        char path[PATH_MAX];

        path_join(state->dir, "ledger.db", path);
        ck_assert_int_eq(io_read_file(AT_FDCWD, path, SIZE_MAX, ret), 0);
}

START_TEST(only_what_is_committed_is_kept) {
        STATE(state, ledger);
        usec_t installed = ledger_installed(ledger), future = ledger->now += USEC_PER_DAY;

        ck_assert(ledger_is_first(ledger) && !ledger_replaces_another(ledger));
        ledger_set_number(ledger, "kept", 1);
        ck_assert_int_eq(ledger_uncommitted(ledger), 1);
        ck_assert_int_eq(ledger_commit(ledger, true), 0);
        ledger_set_number(ledger, "dropped", 1);

        ledger = state_reopen(&state);
        ck_assert(ledger_number(ledger, "kept") && !ledger_number(ledger, "dropped"));
        ck_assert(!ledger_is_first(ledger) && !ledger_replaces_another(ledger));
        ck_assert_int_eq(ledger_installed(ledger), installed);
        ck_assert_int_gt(ledger_now(ledger), future);
}

START_TEST(a_lost_date_is_not_taken_to_be_now) {
        STATE(state, ledger);
        usec_t installed = ledger_installed(ledger);

        ck_assert_int_eq(state_files(&state, "installed-", true), 1);
        ck_assert_int_le(ledger_installed(state_reopen(&state)), installed);
        ck_assert(!ledger_is_first(state.ledger));
}

START_TEST(a_newer_format_is_left_as_it_is) {
        STATE(state, ledger);
        _cleanup_(buffer_done) Buffer before = {0}, after = {0};

        sqlite3_exec(ledger->db, "PRAGMA user_version = 1000", NULL, NULL, NULL);
        ledger_free(TAKE_PTR(state.ledger));
        read_ledger(&state, &before);
        ck_assert_int_eq(ledger_open(state.dir, &state.ledger), -EPROTONOSUPPORT);
        read_ledger(&state, &after);
        ck_assert(before.size == after.size && memcmp(before.data, after.data, before.size) == 0);
}

START_TEST(a_row_that_makes_no_sense_is_corruption) {
        STATE(state, ledger);
        _cleanup_(slot_done) Slot slot = {0};
        int64_t id = add_slot(ledger, slot_at("/a", ACTION_HOLD, add_writer(ledger, 0)));

        query_run(ledger, "UPDATE slot SET marks = x'00'");
        ck_assert(!ledger_slot(ledger, id, &slot));
        ck_assert_int_eq(ledger_commit(ledger, true), -EIO);
        ck_assert_int_eq(ledger_recover(ledger), 0);
        ck_assert(strstr(ledger_trouble(ledger), "set aside") && ledger_replaces_another(ledger));
        ck_assert_uint_ge(state_files(&state, "ledger.db.corrupt-", false), 1);
        ck_assert(!ledger_process_is_kept(ledger, 1) && add_writer(ledger, 0).process > 1);
}

START_TEST(the_log_does_not_grow_without_end) {
        STATE(state, ledger);
        unsigned wanted = 0;

        for (int i = 0; i < 100; i++) {
                query_run(ledger, "REPLACE INTO version (slot, role, data) VALUES (1, 1, randomblob(1 << 20))");
                ck_assert_int_eq(ledger_commit(ledger, false), 0);
                wanted += ledger_wants_checkpoint(ledger);
                ck_assert_int_le(ledger->log_pages, 17000);
        }
        ck_assert(wanted > 10 && wanted < 50);
}

START_TEST(a_crowd_of_harmless_rows_hides_no_held_one) {
        STATE(state, ledger);
        _cleanup_(slot_list_done) SlotList blockers = {0};
        _cleanup_(strv_freep) char **paths = NULL;
        FileId file = file_numbered(7);
        int64_t held = 0;

        for (int i = 0; i <= 5000; i++) {
                char path[32];
                Slot slot;

                snprintf(path, sizeof path, "/p/%04d", i);
                slot = slot_at(path, i == 5000 ? ACTION_HOLD : ACTION_RECORD, (Stamp){0});
                slot.file = file;
                slot.blocks = "/p/HEAD";
                held = add_slot(ledger, slot);
        }
        ledger_slot_paths_of_file(ledger, &file, &paths);
        ledger_slots_blocking(ledger, "/p/HEAD", &blockers);
        ck_assert_str_eq(paths[0], "/p/5000");
        ck_assert_int_eq(blockers.ids[0], held);
}

START_TEST(a_handle_survives_being_a_key) {
        static const struct {
                int type;
                unsigned size;
        } kinds[] = {{1, 8}, {1, 12}, {0x81, 12}, {0x4D, 20}, {2, 4}, {9, MAX_HANDLE_SZ}};
        Handle in = {.handle = {kinds[_i].size, kinds[_i].type}}, out;
        FileId file, plain = file_numbered(5);

        for (size_t i = 0; i < kinds[_i].size; i++)
                in.storage[sizeof in.handle + i] = (char) (i + 1);
        file_id_from_handle(77, &in.handle, &file);
        ck_assert(file_id_to_handle(&file, &out) && file_id_filesystem(&file) == 77);
        ck_assert_mem_eq(&in, &out, sizeof in.handle + kinds[_i].size);
        ck_assert(!file_id_to_handle(&plain, &out) && !file_id_equal(&file, &plain));
}

START_TEST(the_writer_stays_named_when_another_moves_the_file) {
        STATE(state, ledger);
        Stamp writer = add_writer(ledger, 1), mover = add_writer(ledger, 2);
        FileId file = file_numbered(1), next;
        Author author;

        ck_assert(!ledger_author(ledger, &file, &author));
        ledger_add_author(ledger, &file, &(Author){writer, HOW_CREATED}, 10);
        ledger_set_editor(ledger, &file, 9);
        ledger_add_author(ledger, &file, &(Author){mover, HOW_RENAMED}, -1);
        ck_assert(ledger_author(ledger, &file, &author) && author.stamp.process == writer.process);
        ck_assert(author.editor == 9 && author.how == (HOW_CREATED | HOW_RENAMED) && author.stamp.time == mover.time);

        ck_assert(ledger_next_unhashed(ledger, 10, &next) && file_id_equal(&next, &file));
        ledger_set_author_digest(ledger, &file, 10, 1234);
        ledger_lose_author_digest(ledger, &file);
        ck_assert(ledger_author_by_digest(ledger, 0, &(FileId){0}, 10, 1234, NULL, &author) &&
                  !ledger_next_unhashed(ledger, 10, &next));
        ck_assert(!ledger_author_by_digest(ledger, 0, &file, 10, 1234, NULL, &author));

        ledger_add_author(ledger, &file, &(Author){mover, HOW_WRITTEN}, 10);
        ck_assert(ledger_author(ledger, &file, &author) && author.stamp.process == mover.process && !author.editor);
        ck_assert(!ledger_author_by_digest(ledger, 0, &(FileId){0}, 10, 1234, NULL, &author));
}

START_TEST(a_runs_list_has_each_name_once) {
        STATE(state, ledger);
        int64_t run = add_run(ledger, ALICE);
        FileId file = file_numbered(1), found;
        int64_t dir = ledger_add_directory(ledger, &file, NULL);
        _cleanup_(run_row_done) RunRow row = {0};
        Touch touch = {.run = run};
        char path[PATH_MAX];

        ledger_add_touch(ledger, &(Touch){run, dir, "b", HOW_CREATED});
        ledger_add_touch(ledger, &(Touch){run, dir, "a", HOW_CREATED});
        ledger_add_touch(ledger, &(Touch){run, dir, "a", HOW_DELETED});
        ck_assert(ledger_next_touch(ledger, &touch) && streq(touch.name, "a") &&
                  touch.how == (HOW_CREATED | HOW_DELETED));
        ck_assert(ledger_next_touch(ledger, &touch) && !ledger_next_touch(ledger, &touch));
        ck_assert(ledger_last_touch(ledger, &file, "b", &touch) && !ledger_last_touch(ledger, &file, "c", &touch));
        ck_assert(!ledger_run(ledger, BOB, run, &row) && ledger_next_run(ledger, ALICE, 0, &row) && row.files == 2);

        ck_assert(ledger_directory_file(ledger, dir, &found) && !ledger_directory_file(ledger, dir + 1, &found));
        ck_assert(!ledger_directory_path(ledger, dir, path));
        ledger_name_directory(ledger, &file, dir, "its own parent");
        ck_assert(!ledger_directory_path(ledger, dir, path));
        ck_assert_int_eq(ledger_add_directory(ledger, &file, HOSTILE), dir);
        ck_assert(ledger_directory_path(ledger, dir, path) && streq(path, HOSTILE));
}

START_TEST(a_new_boot_ends_every_run) {
        STATE(state, ledger);
        _cleanup_free_ MemberRow *none = NULL, *same = NULL, *next = NULL;

        ledger_members(ledger, 1, &none);
        ledger_add_member(ledger, &(MemberRow){42, 7, add_run(ledger, ALICE)});
        ledger_remove_member(ledger, &(MemberRow){42, 8}); /* a later owner of the pid */
        add_run(ledger, ALICE);
        ck_assert(ledger_members(ledger, 1, &same) == 1 && ROWS(ledger, "run WHERE ended IS NULL") == 1);
        ck_assert(ledger_members(ledger, 2, &next) == 0 && ROWS(ledger, "run WHERE ended IS NULL") == 0);
}

START_TEST(a_rename_moves_what_is_below_and_nothing_beside) {
        STATE(state, ledger);
        _cleanup_(slot_list_done) SlotList moved = {0}, beside = {0};
        char path[PATH_MAX];
        ScanJob job;

        add_slot(ledger, slot_at(HOSTILE "/hook", ACTION_HOLD, (Stamp){0}));
        add_slot(ledger, slot_at(HOSTILE "0/hook", ACTION_HOLD, (Stamp){0}));
        add_slot(ledger, slot_at(HOSTILE ".x/hook", ACTION_HOLD, (Stamp){0}));
        ledger_add_scan_job(ledger, HOSTILE "/dir", true, true);
        ledger_move_below(ledger, HOSTILE, "/n\xc3\xa9");

        ledger_slots_at(ledger, "/n\xc3\xa9/hook", &moved);
        ledger_slots_at(ledger, HOSTILE "0/hook", &beside);
        ck_assert(moved.count == 1 && beside.count == 1 && ROWS(ledger, "doubt") == 1);
        ck_assert(ledger_next_recheck_below(ledger, "/", path) && streq(path, "/n\xc3\xa9/hook"));
        ck_assert(!ledger_has_scan_job(ledger, false) && ledger_take_scan_job(ledger, true, &job));
        ck_assert(streq(job.path, "/n\xc3\xa9/dir") && job.deep && !ledger_has_scan_job(ledger, true));
}

START_TEST(pending_items_are_ranked_and_private) {
        STATE(state, ledger);
        _cleanup_(slot_list_done) SlotList alice = {0}, bob = {0}, of_run = {0};
        Slot flagged = slot_at("/a", ACTION_FLAG, (Stamp){0}), twin = slot_at("/c", ACTION_FLAG, (Stamp){0});
        int64_t held = add_slot(ledger, slot_at("/b", ACTION_HOLD, add_writer(ledger, 5))), n_held, n_flagged;

        flagged.danger = 9;
        twin.group = "/b";
        add_slot(ledger, flagged);
        add_slot(ledger, twin);
        add_slot(ledger, slot_at("/d", ACTION_SKIP, (Stamp){0}));
        ledger_pending_items(ledger, &(ItemFilter){ALICE}, NULL, &alice);
        ledger_pending_items(ledger, &(ItemFilter){BOB}, NULL, &bob);
        ledger_pending_items(ledger, &(ItemFilter){UID_ALL, 5}, NULL, &of_run);
        ledger_count_pending(ledger, ALICE, NULL, NULL, &n_held, &n_flagged);
        ck_assert(alice.count == 2 && alice.ids[0] == held && bob.count == 0 && of_run.count == 1);
        ck_assert(n_held == 1 && n_flagged == 1);
}

START_TEST(rechecks_come_by_urgency_and_then_in_turn) {
        STATE(state, ledger);
        char path[PATH_MAX];
        Recheck recheck;

        ledger_add_recheck(ledger, "/b", &(Recheck){{ORIGIN_AGENT, 3, 1}}, URGENCY_CHANGE);
        ledger_add_recheck(ledger, "/a", NULL, URGENCY_CHANGE);
        ledger_add_recheck(ledger, "/b", &(Recheck){.host = 4}, URGENCY_ON_LOAD);
        ck_assert(ledger_find_recheck(ledger, "/b", &recheck) && recheck.stamp.process == 3 && recheck.host == 4);
        ck_assert(ledger_next_recheck(ledger, URGENCY_CHANGE, path) && streq(path, "/b"));
        ledger_defer_recheck(ledger, "/b");
        ck_assert(ledger_next_recheck(ledger, URGENCY_CHANGE, path) && streq(path, "/a"));
        ck_assert(!ledger_next_recheck(ledger, URGENCY_LINK, path));
        ledger_suspend_recheck(ledger, "/a");
        ledger_drop_recheck(ledger, "/b");
        ck_assert(!ledger_next_recheck(ledger, URGENCY_BACKGROUND, path) &&
                  ledger_find_recheck(ledger, "/a", &recheck));
}

static int count_approval(const Approval *approval, void *count) {
        return ++*(int *) count;
}

START_TEST(a_decision_is_its_users_or_roots) {
        STATE(state, ledger);
        _cleanup_(strv_freep) char **paths = NULL;
        Digest own = digest_named("own"), roots = digest_named("root's");
        int alice = 0, bob = 0;

        add_approval(ledger, SLOT_EVERYWHERE, "own", ALICE);
        add_approval(ledger, SLOT_EVERYWHERE, "root's", 0);
        add_approval(ledger, 5, "replaced", ALICE);
        add_approval(ledger, 5, "replacement", ALICE);
        ck_assert(ledger_approved_everywhere(ledger, "git-hook", &own, ALICE));
        ck_assert(!ledger_approved_everywhere(ledger, "git-hook", &own, BOB));
        ck_assert(!ledger_approved_everywhere(ledger, "envrc", &own, ALICE));
        ck_assert(ledger_approved_everywhere(ledger, "git-hook", &roots, BOB));
        ledger_each_approval(ledger, ALICE, count_approval, &alice);
        ledger_each_approval(ledger, BOB, count_approval, &bob);
        ck_assert(alice == 2 && bob == 0 && ledger_drop_approvals_of(ledger, BOB, &own, &paths) == 0);

        ledger_set_trust(ledger, "/app", ALICE, 100);
        ck_assert(ledger_is_trusted(ledger, "/app/x", ALICE, 99) && !ledger_is_trusted(ledger, "/app/x", ALICE, 100));
        ck_assert(!ledger_is_trusted(ledger, "/apple", ALICE, 99) && !ledger_is_trusted(ledger, "/app/x", BOB, 99));
}

static int sum_event(const Event *event, void *sum) {
        *(int64_t *) sum += event->count;
        return 0;
}

static int64_t count_events(Ledger *ledger, EventFilter filter) {
        int64_t sum = 0;

        while (filter.after < ledger_last_event(ledger))
                ck_assert_int_eq(ledger_each_event(ledger, &filter, 2, sum_event, &sum), 0);
        return sum;
}

START_TEST(events_are_folded_and_filtered) {
        STATE(state, ledger);
        _cleanup_free_ char *path = NULL;
        int64_t process = add_writer(ledger, 5).process;

        ledger_add_event(ledger, &(Event){.kind = "denied", .uid = ALICE, .path = "/app/a", .process = process}, 7);
        ledger_add_event(ledger, &(Event){.kind = "denied", .uid = ALICE, .path = "/apple"}, 8);
        ledger_add_event(ledger, &(Event){.kind = "gap", .uid = UID_EVERYONE}, 0);
        ck_assert(ledger_fold_event(ledger, 7, 0) && !ledger_fold_event(ledger, 8, ledger_now(ledger)));

        ck_assert_int_eq(count_events(ledger, (EventFilter){.uid = ALICE}), 4);
        ck_assert_int_eq(count_events(ledger, (EventFilter){.uid = BOB}), 1);
        ck_assert_int_eq(count_events(ledger, (EventFilter){.path = "/app"}), 2);
        ck_assert_int_eq(count_events(ledger, (EventFilter){.run = 5}), 2);
        ck_assert(ledger_latest_event(ledger, ALICE, "denied", &path) == 1 && streq(path, "/app/a"));
        ck_assert_int_eq(ledger_latest_event(ledger, BOB, "denied", NULL), 0);
}

static int count_step(void *steps) {
        ++*(unsigned *) steps;
        return 0;
}

START_TEST(arrivals_are_found_by_repository_until_their_bucket_is_full) {
        STATE(state, ledger);
        uint8_t names[1024][OBJECT_PREFIX] = {{7, 1}, {7, 2}}, other[OBJECT_PREFIX] = {7, 3};
        Arrival fetched = {add_writer(ledger, 1)}, made = {add_writer(ledger, 2), true}, found;
        unsigned rows = 0;

        ck_assert(ledger_add_arrivals(ledger, 1, names, 2 * (size_t) OBJECT_PREFIX, &fetched));
        ck_assert(ledger_add_arrivals(ledger, 2, names[1], OBJECT_PREFIX, &made));
        ck_assert(ledger_add_arrivals(ledger, 3, other, OBJECT_PREFIX, &(Arrival){0}));
        ck_assert(ledger_arrival(ledger, 1, names[1], &found) && found.stamp.process == fetched.stamp.process);
        ck_assert(!ledger_arrival(ledger, 2, names[0], &found) && !ledger_arrival(ledger, 1, other, &found));
        ck_assert(ledger_arrival_anywhere(ledger, 0, names[0], &found) && !found.made);
        ck_assert(ledger_arrival_anywhere(ledger, 0, names[1], &found) && found.made);
        ck_assert(!ledger_arrival_anywhere(ledger, 0, other, &found));

        while (rows < 100 && ledger_add_arrivals(ledger, 4, names, sizeof names, &fetched))
                rows++;
        ck_assert_uint_eq(rows, 21);
        ck_assert(ledger_add_arrivals(ledger, 4, names[2], OBJECT_PREFIX, &fetched));
}

/* What is asked for each open or event must not read what a flood has left. */
START_TEST(no_lookup_grows_with_a_flood) {
        STATE(state, ledger);
        _cleanup_(slot_list_done) SlotList list = {0};
        _cleanup_(pointers_done) Pointers pointers = {0};
        _cleanup_(slot_done) Slot slot = {0};
        _cleanup_(strv_freep) char **paths = NULL;
        FileId file = file_numbered(1);
        char path[PATH_MAX];
        unsigned steps = 0;
        ScanJob job;

        for (int i = 2; i < 3000; i++) {
                FileId other = file_numbered((ino_t) i);

                snprintf(path, sizeof path, "/flood/%d", i);
                Stamp stamp = add_writer(ledger, 1);
                ledger_replace_pointers(ledger, add_slot(ledger, slot_at(path, ACTION_HOLD, stamp)),
                                        &(Pointers){&(Pointer){.target = path}, 1});
                ledger_add_recheck(ledger, path, NULL, URGENCY_CHANGE);
                ledger_add_scan_job(ledger, path, true, true);
                ledger_add_author(ledger, &other, &(Author){stamp, HOW_CREATED}, 10);
                ledger_add_event(ledger, &(Event){.kind = "planted", .path = path}, i);
        }

        sqlite3_progress_handler(ledger->db, 1, count_step, &steps);
        ck_assert(!ledger_next_recheck(ledger, URGENCY_LINK, path) &&
                  ledger_next_recheck(ledger, URGENCY_CHANGE, path));
        ck_assert(!ledger_next_recheck_below(ledger, "/app", path) && !ledger_take_scan_job(ledger, false, &job));
        ck_assert(!ledger_find_slot(ledger, &file, "/app/a", "git-hook", &slot) && !ledger_fold_event(ledger, 1, 0));
        ck_assert(!ledger_author_by_digest(ledger, 0, &(FileId){0}, 10, 1, NULL, &(Author){0}) &&
                  ledger_next_unhashed(ledger, 10, &file));
        ck_assert(!ledger_recheck_referrers(ledger, "/app"));
        ledger_slots_at(ledger, "/app/a", &list);
        ledger_slots_blocking(ledger, "/app/a", &list);
        ledger_slots_in_item(ledger, &(ItemFilter){ALICE}, "/app/a", &list);
        ledger_slot_paths_of_file(ledger, &file, &paths);
        ledger_pointers_to(ledger, "/app/a", POINTER_FILE, SIZE_MAX, &pointers);
        ledger_move_below(ledger, "/app", "/other");
        ledger_recheck_slots_below(ledger, "/app");
        sqlite3_progress_handler(ledger->db, 0, NULL, NULL);
        ck_assert_int_eq(ledger_error(ledger), 0);
        ck_assert_uint_lt(steps, 3000);
}

void unit_add(TCase *tests) {
        tcase_add_test(tests, only_what_is_committed_is_kept);
        tcase_add_test(tests, a_lost_date_is_not_taken_to_be_now);
        tcase_add_test(tests, a_newer_format_is_left_as_it_is);
        tcase_add_test(tests, a_row_that_makes_no_sense_is_corruption);
        tcase_add_test(tests, the_log_does_not_grow_without_end);
        tcase_add_test(tests, a_crowd_of_harmless_rows_hides_no_held_one);
        tcase_add_loop_test(tests, a_handle_survives_being_a_key, 0, 6);
        tcase_add_test(tests, the_writer_stays_named_when_another_moves_the_file);
        tcase_add_test(tests, a_runs_list_has_each_name_once);
        tcase_add_test(tests, a_new_boot_ends_every_run);
        tcase_add_test(tests, a_rename_moves_what_is_below_and_nothing_beside);
        tcase_add_test(tests, pending_items_are_ranked_and_private);
        tcase_add_test(tests, rechecks_come_by_urgency_and_then_in_turn);
        tcase_add_test(tests, a_decision_is_its_users_or_roots);
        tcase_add_test(tests, events_are_folded_and_filtered);
        tcase_add_test(tests, arrivals_are_found_by_repository_until_their_bucket_is_full);
        tcase_add_test(tests, no_lookup_grows_with_a_flood);
}
