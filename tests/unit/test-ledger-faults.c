/* The ledger under every failure of one allocation or write, and under a crash at every write. */
#include <sys/wait.h>

#include "faults.h"
#include "state.h"

static bool is_gone(const FileId *file, void *userdata) {
        return false;
}

static int note_event(const Event *event, void *userdata) {
        return strlen(event->kind) > 0 ? 0 : -EINVAL;
}

/* One decision: a slot, its bytes and its approval, which must all be kept or all be lost. */
static int decide(Ledger *ledger, const char *path) {
        int64_t run = add_run(ledger, ALICE);
        Stamp stamp = add_writer(ledger, run);
        Slot slot = slot_at(path, ACTION_RECORD, stamp);

        slot.marks = (Marks){&(Mark){.standing = STANDING_APPROVED, .present = true, .stamp = stamp}, 1};
        ledger_save_slot(ledger, &slot);
        ledger_save_version(ledger, slot.id, ROLE_TRUSTED, &slot.version, &(Buffer){(char *) path, strlen(path)});
        ledger_replace_pointers(ledger, slot.id, &(Pointers){&(Pointer){.target = "/x", .stamp = stamp}, 1});
        add_approval(ledger, slot.id, path, ALICE);
        ledger_add_event(ledger, &(Event){.kind = "approved", .path = path}, 0);
        ledger_add_member(ledger, &(MemberRow){42, 1, run});
        return ledger_commit(ledger, true);
}

/* With no error, all that is read must be right. */
static bool is_decided(Ledger *ledger, const char *path) {
        _cleanup_(slot_list_done) SlotList list = {0};
        _cleanup_(slot_done) Slot slot = {0};
        _cleanup_(process_row_done) ProcessRow process = {0};
        _cleanup_(run_row_done) RunRow run = {0};
        _cleanup_(pointers_done) Pointers pointers = {0};
        _cleanup_(buffer_done) Buffer data = {0};
        _cleanup_(strv_freep) char **paths = NULL;
        _cleanup_free_ MemberRow *members = NULL;
        size_t n_members = ledger_members(ledger, 0, &members);
        Version version;

        ledger_slots_at(ledger, path, &list);
        if (list.count == 0 || !ledger_slot(ledger, list.ids[0], &slot))
                return false;

        ledger_process(ledger, slot.writer, &process);
        ledger_run(ledger, ALICE, process.run, &run);
        ledger_pointers_of(ledger, slot.id, &pointers);
        ledger_version(ledger, slot.id, ROLE_TRUSTED, &version, &data, NULL);
        ledger_drop_approvals_of(ledger, ALICE, &slot.version.digest, &paths);
        ledger_each_event_at(ledger, UID_ALL, path, 5, note_event, NULL);
        if (query_one(ledger, "SELECT count(*) FROM approval WHERE slot = ?", as_int(slot.id)) != 1 &&
            !ledger_error(ledger))
                abort();
        if (ledger_error(ledger))
                return false;

        /* Check's own assertions allocate. */
        if (!streq(slot.path, path) || !marks_approved(&slot.marks) || strv_length(process.argv) != 3 ||
            strv_length(run.argv) != 2 || pointers.count != 1 || !streq(buffer_string(&data), path) ||
            !strv_contains(paths, path) || n_members != 1)
                abort();
        return true;
}

/* A daemon's life. Returns whether its decision was acknowledged. */
static bool live(State *state) {
        Retention retention = {.before = 1, .exists = is_gone};
        bool acknowledged;

        if (ledger_open(state->dir, &state->ledger) < 0)
                return false;

        acknowledged = decide(state->ledger, "/app/second") == 0;
        if (acknowledged && !is_decided(state->ledger, "/app/second") && !ledger_error(state->ledger))
                abort();
        ledger_checkpoint(ledger_path(state->ledger));
        while (ledger_retain(state->ledger, &retention))
                ;
        ledger_commit(state->ledger, false);
        return acknowledged;
}

static State state_with_past(bool with_past) {
        State state = state_empty();

        if (with_past)
                ck_assert_int_eq(decide(state_reopen(&state), "/app/first"), 0);
        ledger_free(TAKE_PTR(state.ledger));
        return state;
}

static void assert_nothing_lost(State *state, bool with_past, bool acknowledged, unsigned n) {
        Ledger *ledger = state_reopen(state);

        ck_assert_msg(!ledger_trouble(ledger), "fault %u: %s", n, ledger_trouble(ledger));
        ck_assert_msg(state_files(state, "ledger.db.corrupt", false) == 0, "fault %u passed for corruption", n);
        assert_sound(ledger);
        ck_assert_msg(is_decided(ledger, "/app/first") == with_past, "fault %u lost an old decision", n);
        ck_assert_msg(is_decided(ledger, "/app/second") || !acknowledged, "fault %u lost a decision", n);
        ck_assert_int_eq(ledger_error(ledger), 0);
}

static const struct {
        Fault fault;
        bool lasting, with_past;
        unsigned stride; /* SQLite allocates thousands of times. `./dev stress` fails each of them. */
} plans[] = {
        {FAULT_ALLOCATION, false, true, 1},
        {FAULT_ALLOCATION, true, true, 1},
        {FAULT_SQLITE_ALLOCATION, false, true, 29},
        {FAULT_SQLITE_ALLOCATION, true, true, 101},
        {FAULT_SQLITE_ALLOCATION, false, false, 103},
        {FAULT_DISK_FULL, false, true, 1},
        {FAULT_DISK_FULL, true, true, 1},
        {FAULT_DISK_FULL, true, false, 1},
        {FAULT_DISK_ERROR, false, true, 1},
        {FAULT_DISK_ERROR, true, true, 1},
        {FAULT_DISK_ERROR, false, false, 1},
};

START_TEST(the_nth_fails) {
        unsigned n = 0;

        for (bool struck = true; struck; n += getenv("HANDOFF_STRESS") ? 1 : plans[_i].stride) {
                _cleanup_(state_done) State state = state_with_past(plans[_i].with_past);
                bool acknowledged;

                faults_arm(plans[_i].fault, n, plans[_i].lasting);
                acknowledged = live(&state);
                struck = faults_disarm();
                ck_assert(acknowledged || struck);

                /* It goes on without a restart. */
                if (state.ledger) {
                        if (ledger_error(state.ledger))
                                ck_assert_int_eq(ledger_recover(state.ledger), 0);
                        ck_assert(decide(state.ledger, "/app/third") == 0 || ledger_trouble(state.ledger));
                        ck_assert_msg(is_decided(state.ledger, "/app/third"), "after fault %u", n);
                }
                assert_nothing_lost(&state, plans[_i].with_past, acknowledged, n);
        }
        ck_assert_uint_gt(n, 20);
}

START_TEST(it_crashes_at_the_nth_write) {
        unsigned n = 0;

        for (int status = 1; status != 0; n++) {
                _cleanup_(state_done) State state = state_with_past(_i);
                pid_t child = fork();
                char witness[PATH_MAX];

                path_join(state.dir, "acknowledged", witness);
                if (child == 0) {
                        faults_arm(FAULT_CRASH, n, false);
                        if (ledger_open(state.dir, &state.ledger) < 0 || decide(state.ledger, "/app/second") < 0)
                                _exit(EXIT_FAILURE);
                        close(creat(witness, 0600));
                        ledger_free(state.ledger);
                        _exit(EXIT_SUCCESS);
                }

                ck_assert_int_eq(waitpid(child, &status, 0), child);
                ck_assert(status == 0 || WEXITSTATUS(status) == FAULT_CRASH_STATUS);
                assert_nothing_lost(&state, _i, access(witness, F_OK) == 0, n);
        }
        ck_assert_uint_gt(n, 20);
}

START_TEST(a_disk_that_fails_twice_is_left_for_memory) {
        _cleanup_(state_done) State state = state_with_past(true);
        Ledger *ledger = state_reopen(&state);

        faults_arm(FAULT_DISK_ERROR, 0, true);
        for (int i = 0; i < 2; i++) {
                ck_assert_int_eq(decide(ledger, "/app/lost"), -EIO);
                ck_assert_int_eq(ledger_recover(ledger), 0);
        }
        ck_assert(strstr(ledger_trouble(ledger), "nothing is saved"));
        ck_assert_int_eq(decide(ledger, "/app/second"), -EROFS);
        ck_assert(is_decided(ledger, "/app/first") && is_decided(ledger, "/app/second"));
        ck_assert(!is_decided(ledger, "/app/lost"));

        /* Memory has its limit too. Then all is a gap. */
        for (int64_t i = 0; i < 2 * (LEDGER_MEMORY_MAX >> 20) && !ledger_error(ledger); i++)
                query_run(ledger, "INSERT INTO version (slot, data) VALUES (?, zeroblob(1 << 20))", as_int(100 + i));
        ck_assert_int_eq(ledger_error(ledger), -ENOSPC);
        ck_assert_int_eq(ledger_recover(ledger), 0);
        ck_assert(!is_decided(ledger, "/app/first") && ledger_replaces_another(ledger));
        ck_assert_int_eq(ledger_watermark(ledger), ledger_installed(ledger));
        faults_disarm();
        assert_nothing_lost(&state, true, false, 0);
}

START_TEST(a_start_on_a_full_disk_keeps_the_file_and_mends_itself) {
        _cleanup_(state_done) State state = state_with_past(true);

        faults_arm(FAULT_DISK_FULL, 0, true);
        ck_assert(ledger_trouble(state_reopen(&state)) && is_decided(state.ledger, "/app/first"));
        faults_disarm();
        ck_assert_int_eq(decide(state.ledger, "/app/second"), 0);
        ck_assert(!ledger_trouble(state.ledger));
        assert_nothing_lost(&state, true, true, 0);
}

void unit_add(TCase *tests) {
        faults_install();
        tcase_set_timeout(tests, 600);
        tcase_add_loop_test(tests, the_nth_fails, 0, ELEMENTSOF(plans));
        tcase_add_loop_test(tests, it_crashes_at_the_nth_write, 0, 2);
        tcase_add_test(tests, a_disk_that_fails_twice_is_left_for_memory);
        tcase_add_test(tests, a_start_on_a_full_disk_keeps_the_file_and_mends_itself);
}
