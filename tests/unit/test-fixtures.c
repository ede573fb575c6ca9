/* The ledger and the policy of every released format open whole. tests/fixtures/format-N is never edited. */
#include "base/io.h"
#include "inspection.h"
#include "state.h"

#define HOOK APP "/.git/hooks/pre-commit"
#define CONFIG APP "/.git/config"
#define HOOK_TEXT "#!/bin/sh\nmake check\n"
#define CONFIG_TEXT "[core]\n\tfsmonitor = ./watch.sh\n"
#define WHEN ((usec_t) 1790000000000000)

static void read_fixture(int format, const char *name, Buffer *ret) {
        char path[PATH_MAX];

        snprintf(path, sizeof path, FIXTURES "/format-%d/%s", format, name);
        ck_assert_msg(io_read_file(AT_FDCWD, path, SIZE_MAX, ret) == 0, "%s is missing: see docs/ledger.md", path);
}

static int64_t add_trigger(Ledger *ledger, const char *family, const char *path, const char *text, bool approved) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        _cleanup_(directives_done) Directives directives = inspect_text(policy, family, path_below(path, APP), text);
        _cleanup_json_ json_t *json = directives_to_json(&directives);
        _cleanup_free_ char *described = json_dumps(json, JSON_COMPACT);
        _cleanup_(marks_done) Marks marks = {0};
        Slot slot = slot_at(path, approved ? ACTION_RECORD : ACTION_HOLD, (Stamp){ORIGIN_AGENT, 1, WHEN, RULE_WROTE});

        marks_advance(&(Marks){0}, &directives, &(Transition){slot.stamp, approved}, &marks);
        slot.family = (char *) family;
        slot.checked_path = slot.path;
        slot.version = (Version){FILE_REGULAR, digest_named(text), (int64_t) strlen(text), approved};
        slot.marks = marks;
        slot.directives = described;
        ledger_save_slot(ledger, &slot);
        ledger_save_version(ledger, slot.id, approved ? ROLE_TRUSTED : ROLE_CURRENT, &slot.version,
                            &(Buffer){(char *) text, strlen(text)});
        return slot.id;
}

/* A row in every table. */
static void fill(Ledger *ledger) {
        int64_t run = add_run(ledger, ALICE);
        Stamp stamp = add_writer(ledger, run);
        FileId file = file_numbered(1), dir = file_numbered(2);
        Digest hook = digest_named(HOOK_TEXT);

        ledger_add_member(ledger, &(MemberRow){42, 7, run});
        ledger_add_author(ledger, &file, &(Author){stamp, HOW_CONTENT}, 10);
        ledger_add_touch(ledger,
                         &(Touch){run, ledger_add_directory(ledger, &dir, APP), "\xff", HOW_CONTENT, 1, 0, WHEN});
        ledger_add_object(ledger, -5, &stamp);
        add_approval(ledger, add_trigger(ledger, "git-hook", HOOK, HOOK_TEXT, true), HOOK_TEXT, ALICE);
        add_approval(ledger, SLOT_EVERYWHERE, HOOK_TEXT, ALICE);
        ledger_replace_pointers(
                ledger, add_trigger(ledger, "git-config", CONFIG, CONFIG_TEXT, false),
                &(Pointers){&(Pointer){.target = APP "/watch.sh", .family = "script", .stamp = stamp}, 1});
        ledger_add_familiar(ledger, &hook, "pre-commit", ALICE, 3);
        ledger_add_taint(ledger, 3, 4, &stamp);
        ledger_set_trust(ledger, HOME "/toy", ALICE, WHEN);
        ledger_add_recheck(ledger, APP "/.envrc", &(Recheck){stamp}, URGENCY_CHANGE);
        ledger_add_scan_job(ledger, APP, true, true);
        ledger_add_event(ledger, &(Event){.kind = "denied", .uid = ALICE, .path = CONFIG, .process = 1}, 9);
        query_run(ledger, "INSERT INTO gap VALUES (?1, ?1 + 1000)", as_int(WHEN));
        ledger_set_watermark(ledger, WHEN);
        ck_assert_int_eq(ledger_commit(ledger, true), 0);
}

static void assert_trigger(Ledger *ledger, const char *path, const char *text, bool approved) {
        _cleanup_(slot_list_done) SlotList list = {0};
        _cleanup_(directives_done) Directives directives = {0};
        _cleanup_(buffer_done) Buffer data = {0};
        _cleanup_(slot_done) Slot slot = {0};
        _cleanup_json_ json_t *json = NULL;
        Digest digest = digest_named(text);
        Version version;

        ledger_slots_at(ledger, path, &list);
        ck_assert(list.count == 1 && ledger_slot(ledger, list.ids[0], &slot));
        ck_assert(slot.uid == ALICE && slot.stamp.origin == ORIGIN_AGENT && slot.stamp.time == WHEN);
        ck_assert(slot_is_pending(&slot) != approved && !marks_worst(&slot.marks) == approved);
        ck_assert(!!marks_approved(&slot.marks) == approved && digest_equal(&slot.version.digest, &digest));
        ck_assert(ledger_version(ledger, slot.id, approved ? ROLE_TRUSTED : ROLE_CURRENT, &version, &data, NULL));
        ck_assert_str_eq(data.data, text);

        json = json_loads(slot.directives, 0, NULL);
        ck_assert(directives_from_json(json, &directives) == 0 && marks_find(&slot.marks, &directives.items[0].id));
}

static void assert_history(Ledger *ledger) {
        _cleanup_(process_row_done) ProcessRow process = {0};
        _cleanup_(run_row_done) RunRow run = {0};
        _cleanup_free_ MemberRow *members = NULL;
        FileId file = file_numbered(1);
        Touch touch = {.run = 1};
        char path[PATH_MAX];
        Author author;

        ck_assert(ledger_author(ledger, &file, &author) && author.stamp.origin == ORIGIN_AGENT &&
                  author.how == HOW_CONTENT);
        ck_assert(ledger_process(ledger, author.stamp.process, &process) && streq(process.argv[2], "true"));
        ck_assert(ledger_run(ledger, ALICE, process.run, &run) && streq(run.agent, "codex") && run.files == 1);
        ck_assert(ledger_members(ledger, 0, &members) == 1 && members[0].pid == 42);
        ck_assert(ledger_next_touch(ledger, &touch) && streq(touch.name, "\xff"));
        ck_assert(ledger_directory_path(ledger, touch.directory, path) && streq(path, APP));
        ck_assert(ledger_latest_event(ledger, ALICE, "denied", NULL) == 1 && add_run(ledger, ALICE) == 2);
        ck_assert(ledger_in_gap(ledger, WHEN + 1) && ledger_watermark(ledger) == WHEN);
}

static void assert_whole(Ledger *ledger) {
        _cleanup_(pointers_done) Pointers pointers = {0};
        Digest hook = digest_named(HOOK_TEXT);
        Stamp stamp;
        Recheck recheck;

        assert_trigger(ledger, HOOK, HOOK_TEXT, true);
        assert_trigger(ledger, CONFIG, CONFIG_TEXT, false);
        assert_history(ledger);
        ledger_pointers_to(ledger, APP "/watch.sh", POINTER_FILE, SIZE_MAX, &pointers);
        ck_assert(pointers.count == 1 && streq(pointers.items[0].family, "script"));
        ck_assert(ROWS(ledger, "approval") == 2 && ledger_approved_everywhere(ledger, "git-hook", &hook, ALICE));
        ck_assert(ledger_is_familiar(ledger, &hook, "pre-commit", ALICE, 3));
        ck_assert(ledger_taint(ledger, 3, 4, &stamp) && ledger_object(ledger, 0, -5, &stamp));
        ck_assert(ledger_is_trusted(ledger, HOME "/toy/x", ALICE, WHEN - 1));
        ck_assert(ledger_find_recheck(ledger, APP "/.envrc", &recheck) && ledger_has_scan_job(ledger, true));
        ck_assert(ledger_commit(ledger, true) == 0 && !ledger_trouble(ledger));
        assert_sound(ledger);
}

/* Format 1 kept no rule. */
static void assert_rules(Ledger *ledger, int format) {
        AttributionRule rule = format < 2 ? RULE_NONE : RULE_WROTE;
        _cleanup_(slot_done) Slot slot = {0};

        ck_assert(ledger_slot(ledger, 1, &slot) && slot.stamp.rule == rule && slot.marks.items[0].stamp.rule == rule);
}

static char *schema_of(Ledger *ledger) {
        QUERY(q, ledger, "SELECT group_concat(sql, ';') FROM (SELECT sql FROM sqlite_schema ORDER BY name)");

        return query_next(&q) ? query_strdup(&q) : NULL;
}

/* With HANDOFF_NEW_FIXTURE=DIR, it leaves there the ledger of the present format. */
START_TEST(a_new_ledger_is_whole) {
        STATE(state, ledger);

        fill(ledger);
        if (getenv("HANDOFF_NEW_FIXTURE")) {
                char *sql = sqlite3_mprintf("VACUUM INTO '%q/ledger.db'", getenv("HANDOFF_NEW_FIXTURE"));

                ck_assert_int_eq(sqlite3_exec(ledger->db, sql, NULL, NULL, NULL), SQLITE_OK);
                sqlite3_free(sql);
        }
        assert_whole(state_reopen(&state));
}

START_TEST(an_old_ledger_opens_whole) {
        STATE(fresh, new);
        _cleanup_(state_done) State state = state_empty();
        _cleanup_(buffer_done) Buffer bytes = {0};
        _cleanup_free_ char *expected = schema_of(new), *schema = NULL;
        _cleanup_close_ int fd = -1;
        char path[PATH_MAX];

        read_fixture(_i, "ledger.db", &bytes);
        path_join(state.dir, "ledger.db", path);
        fd = creat(path, 0600);
        ck_assert_int_eq(io_write(fd, bytes.data, bytes.size), 0);

        schema = schema_of(state_reopen(&state));
        ck_assert_msg(streq(schema, expected), "a released step of the schema was edited: add a new step");
        assert_whole(state.ledger);
        assert_rules(state.ledger, _i);
}

START_TEST(an_old_policy_opens_whole) {
        _cleanup_(policy_freep) Policy *policy = NULL;
        _cleanup_(buffer_done) Buffer text = {0};
        _cleanup_free_ char *found = NULL;
        const Settings *settings;
        const Family *hook;

        read_fixture(_i, "policy.yaml", &text);
        policy = policy_with(text.data);
        settings = policy_settings(policy);
        ck_assert(settings->flag_only && settings->strict && settings->admin_only && !settings->ask);
        ck_assert(settings->retention_age == 30 * USEC_PER_DAY && settings->retention_size == 256 << 20);
        ck_assert(strv_contains(settings->watch, "/srv/work") && strv_contains(settings->sandbox_hide, "~/secrets"));
        ck_assert(settings->refuse_sockets && strv_length(settings->sockets) == 2);

        hook = policy_family(policy, "frob-hook");
        ck_assert(hook->action == ACTION_PROTECT && hook->mixed == ACTION_FLAG && hook->own_run && hook->danger == 8);
        ck_assert(policy_family(policy, "git-hook")->action == ACTION_ASK);
        found = summarise(inspect_text(policy, "frob", ".frob/config.toml",
                                       "colour = true\npager = 'more'\ninclude = 'more.toml'\non_start.a = './a.sh'\n"),
                          true);
        ck_assert_str_eq(found, "flag pager; follow include >frob:.frob/more.toml; hold on_start.a >frob-hook:a.sh");
}

void unit_add(TCase *tests) {
        tcase_add_test(tests, a_new_ledger_is_whole);
        tcase_add_loop_test(tests, an_old_ledger_opens_whole, 1, LEDGER_FORMAT + 1);
        tcase_add_loop_test(tests, an_old_policy_opens_whole, 1, LEDGER_FORMAT + 1);
}
