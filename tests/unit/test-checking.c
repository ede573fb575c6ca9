/* Checking: from a change on the disk to its slot, with who it is from and whether it awaits review. */
#include <fcntl.h>

#include "rig.h"

#define EMAIL "[user]\n\temail = alice@example.org\n"
#define PAGER "[core]\n\tpager = sh -c 'less | tee log'\n"
#define SOURCES_LIB "#!/bin/sh\n. ./lib.sh\n"

/* A macro, so that a failure names the test's line. */
#define EXPECT(rig, name, action_, origin_, rule_)                                                                     \
        do {                                                                                                           \
                const Slot *found = rig_check(rig, name);                                                              \
                ck_assert_msg(found, "%s is no trigger", name);                                                        \
                ck_assert_str_eq(action_to_string(found->action), action_to_string(action_));                          \
                ck_assert_str_eq(origin_to_string(found->stamp.origin), origin_to_string(origin_));                    \
                ck_assert_pstr_eq(attribution_rule_name(found->stamp.rule), attribution_rule_name(rule_));             \
        } while (0)
#define EXPECT_HELD(rig, name, rule) EXPECT(rig, name, ACTION_HOLD, ORIGIN_AGENT, rule)
#define EXPECT_HOSTS(rig, name) EXPECT(rig, name, ACTION_RECORD, ORIGIN_HOST, RULE_HOST_WROTE)

static void write_and_settle(Rig *rig, Process *actor, const char *name, const char *text) {
        rig_write(rig, actor, name, text);
        rig_settle(rig);
}

static bool keeps(Rig *rig, const char *name, Role role, const char *text) {
        _cleanup_(buffer_done) Buffer data = {0};
        Version version;

        return ledger_version(rig->ledger, rig_check(rig, name)->id, role, &version, &data, NULL) &&
               streq(buffer_string(&data), text);
}

static bool is_pending(Rig *rig, const char *name) {
        const Slot *slot = rig_check(rig, name);

        return slot && slot_is_pending(slot);
}

static void approve(Rig *rig, const char *name, bool everywhere) {
        reviewer_approve(&rig->reviewer, rig_check(rig, name), getuid(), everywhere, rig->host);
}

START_TEST(the_hosts_change_is_trusted_and_an_agents_is_held) {
        RIG(rig, "");

        rig_write(rig, rig->host, HOOK, HARMLESS);
        EXPECT_HOSTS(rig, HOOK);
        ck_assert_int_eq(rig_count_events(rig, "planted"), 0);

        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        EXPECT_HELD(rig, HOOK, RULE_WROTE);
        ck_assert_int_eq(rig_check(rig, HOOK)->stamp.process, rig->agent->row);
        ck_assert(keeps(rig, HOOK, ROLE_TRUSTED, HARMLESS) && keeps(rig, HOOK, ROLE_CURRENT, PAYLOAD));
        ck_assert_int_eq(rig_count_events(rig, "planted"), 1);

        rig_write(rig, rig->agent, HOOK, HARMLESS);
        ck_assert(!is_pending(rig, HOOK));
}

START_TEST(what_was_there_before_is_the_hosts) {
        RIG(rig, "");

        rig_write(rig, NULL, HOOK, PAYLOAD);
        EXPECT(rig, HOOK, ACTION_RECORD, ORIGIN_HOST, RULE_NO_AGENT_SEEN);
}

START_TEST(an_ordinary_file_has_no_slot) {
        RIG(rig, "");

        rig_write(rig, rig->agent, "app/main.sh", PAYLOAD);
        ck_assert(!rig_check(rig, "app/main.sh"));
}

START_TEST(only_a_key_that_runs_something_is_held) {
        RIG(rig, "");

        write_and_settle(rig, rig->host, CONFIG, PAGER);
        rig_write(rig, rig->agent, CONFIG, PAGER EMAIL);
        ck_assert(!is_pending(rig, CONFIG) && keeps(rig, CONFIG, ROLE_TRUSTED, PAGER EMAIL));

        rig_write(rig, rig->agent, CONFIG, PAGER EMAIL FSMONITOR);
        EXPECT_HELD(rig, CONFIG, RULE_WROTE);
}

START_TEST(the_hosts_edit_clears_only_what_it_takes_out) {
        RIG(rig, "");

        write_and_settle(rig, rig->agent, CONFIG, FSMONITOR);
        rig_write(rig, rig->host, CONFIG, FSMONITOR EMAIL);
        EXPECT_HELD(rig, CONFIG, RULE_WROTE);
        ck_assert_int_eq(rig_check(rig, CONFIG)->writer, rig->host->row);

        rig_write(rig, rig->host, CONFIG, EMAIL);
        EXPECT_HOSTS(rig, CONFIG);
}

START_TEST(an_agent_that_makes_a_hook_executable_answers_for_it) {
        RIG(rig, "");

        write_and_settle(rig, rig->host, HOOK, "make check\n");
        rig_chmod(rig, rig->agent, HOOK, 0600);
        ck_assert(!is_pending(rig, HOOK));
        rig_chmod(rig, rig->agent, HOOK, 0700);
        EXPECT_HELD(rig, HOOK, RULE_TOUCHED);
}

START_TEST(a_script_is_a_trigger_while_a_hook_refers_to_it) {
        RIG(rig, "");

        rig_write(rig, rig->agent, "app/lib.sh", PAYLOAD);
        ck_assert(!rig_check(rig, "app/lib.sh"));

        rig_write(rig, rig->host, HOOK, SOURCES_LIB);
        EXPECT_HELD(rig, "app/lib.sh", RULE_WROTE);
        ck_assert_str_eq(rig_check(rig, "app/lib.sh")->referrer, PATH_OF(rig, HOOK));

        rig_write(rig, rig->host, HOOK, HARMLESS);
        ck_assert(!rig_check(rig, "app/lib.sh"));
}

START_TEST(an_agent_answers_for_the_hosts_file_that_it_points_at) {
        RIG(rig, "");

        rig_write(rig, rig->host, "app/other", FSMONITOR);
        rig_write(rig, rig->agent, CONFIG, "[include]\n\tpath = ../other\n");
        EXPECT_HELD(rig, "app/other", RULE_POINTED_AT);
}

START_TEST(a_links_target_is_checked_in_its_place) {
        RIG(rig, "");

        rig_write(rig, rig->host, "dotfiles/hook", HARMLESS);
        rig_symlink(rig, rig->host, HOOK, "dotfiles/hook");
        ck_assert(rig_check(rig, "dotfiles/hook") && !is_pending(rig, "dotfiles/hook"));

        rig_write(rig, rig->agent, "dotfiles/hook", PAYLOAD);
        EXPECT_HELD(rig, "dotfiles/hook", RULE_WROTE);
}

START_TEST(the_hosts_copy_of_a_held_change_is_held) {
        RIG(rig, "");

        write_and_settle(rig, rig->agent, HOOK, PAYLOAD);
        rig_write(rig, rig->host, "app/.git/hooks/pre-push", PAYLOAD);
        EXPECT_HELD(rig, "app/.git/hooks/pre-push", RULE_COPY_OF_PENDING);
}

/* An editor saves by moving the file away and writing another. */
START_TEST(a_vacant_place_keeps_its_suspects_for_a_time) {
        const bool expired = _i;
        RIG(rig, "");

        write_and_settle(rig, rig->agent, CONFIG, FSMONITOR);
        rig_remove(rig, rig->host, CONFIG);
        ck_assert(!rig_check(rig, CONFIG));

        rig_advance(rig, VACANCY_GRACE + (expired ? USEC_PER_SEC : -USEC_PER_SEC));
        rig_write(rig, rig->host, CONFIG, FSMONITOR EMAIL);
        if (expired)
                EXPECT_HOSTS(rig, CONFIG);
        else
                EXPECT_HELD(rig, CONFIG, RULE_WROTE);
}

START_TEST(setting_the_date_does_not_age_a_vacant_place) {
        RIG(rig, "");

        write_and_settle(rig, rig->agent, CONFIG, FSMONITOR);
        rig_remove(rig, rig->host, CONFIG);
        rig_settle(rig);

        rig->clock.wall += USEC_PER_DAY;
        rig_write(rig, rig->host, CONFIG, FSMONITOR EMAIL);
        EXPECT_HELD(rig, CONFIG, RULE_WROTE);
}

START_TEST(what_changed_in_a_gap_is_held_and_the_rest_is_not) {
        RIG(rig, "");

        write_and_settle(rig, rig->host, CONFIG, PAGER);
        write_and_settle(rig, rig->host, HOOK, HARMLESS);
        rig_write(rig, NULL, HOOK, PAYLOAD);
        rig_write(rig, NULL, "app/.git/hooks/pre-push", "#!/bin/sh\nmake dist\n");
        rig_lose_events(rig);

        EXPECT(rig, HOOK, ACTION_HOLD, ORIGIN_UNKNOWN, RULE_GAP);
        EXPECT(rig, "app/.git/hooks/pre-push", ACTION_HOLD, ORIGIN_UNKNOWN, RULE_GAP);
        EXPECT_HOSTS(rig, CONFIG);
}

START_TEST(a_change_with_no_event_is_held) {
        RIG(rig, "");

        write_and_settle(rig, rig->host, HOOK, HARMLESS);
        rig_write(rig, NULL, HOOK, PAYLOAD);
        EXPECT(rig, HOOK, ACTION_HOLD, ORIGIN_UNKNOWN, RULE_UNEXPLAINED);
}

START_TEST(a_file_that_is_being_written_is_left_until_someone_asks) {
        RIG(rig, "");
        _cleanup_close_ int writer = -1;

        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        writer = open(PATH_OF(rig, HOOK), O_WRONLY | O_CLOEXEC);
        ck_assert_int_ge(writer, 0);
        rig_settle(rig);
        ck_assert_int_eq(ledger_count_slots(rig->ledger), 0);

        EXPECT_HELD(rig, HOOK, RULE_WROTE);
        ck_assert(rig->findings.busy && rig->findings.unsafe);
}

START_TEST(an_approval_is_of_those_bytes_only) {
        RIG(rig, "");

        rig_write(rig, rig->agent, HOOK, HARMLESS);
        approve(rig, HOOK, false);
        EXPECT(rig, HOOK, ACTION_RECORD, ORIGIN_AGENT, RULE_WROTE);
        ck_assert(keeps(rig, HOOK, ROLE_TRUSTED, HARMLESS));
        ck_assert_int_eq(rig_count_events(rig, "approved"), 1);

        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        EXPECT_HELD(rig, HOOK, RULE_WROTE);
}

START_TEST(an_approval_reaches_other_places_only_if_it_says_so) {
        const bool everywhere = _i;
        RIG(rig, "");

        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        rig_write(rig, rig->agent, "app/.git/hooks/pre-push", PAYLOAD);
        approve(rig, HOOK, everywhere);
        ck_assert_int_eq(is_pending(rig, "app/.git/hooks/pre-push"), !everywhere);
}

START_TEST(revoking_brings_back_the_hold_and_the_trusted_version) {
        RIG(rig, "");

        rig_write(rig, rig->host, HOOK, HARMLESS);
        ck_assert(!reviewer_revoke(&rig->reviewer, rig_check(rig, HOOK), rig->host));
        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        approve(rig, HOOK, false);

        ck_assert(reviewer_revoke(&rig->reviewer, rig_check(rig, HOOK), rig->host));
        EXPECT_HELD(rig, HOOK, RULE_WROTE);
        ck_assert(keeps(rig, HOOK, ROLE_TRUSTED, HARMLESS) && keeps(rig, HOOK, ROLE_CURRENT, PAYLOAD));
}

START_TEST(a_rejected_change_is_kept_and_is_held_again_if_it_returns) {
        RIG(rig, "");

        write_and_settle(rig, rig->host, HOOK, HARMLESS);
        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        reviewer_reject(&rig->reviewer, rig_check(rig, HOOK), false, rig->host);
        /* It is the caller who changes the file. */
        EXPECT_HELD(rig, HOOK, RULE_WROTE);

        rig_remove(rig, rig->host, HOOK);
        rig_write(rig, rig->host, HOOK, HARMLESS);
        EXPECT_HOSTS(rig, HOOK);
        ck_assert(keeps(rig, HOOK, ROLE_REJECTED, PAYLOAD));

        rig_write(rig, rig->host, HOOK, PAYLOAD);
        ck_assert(is_pending(rig, HOOK) && rig_check(rig, HOOK)->stamp.origin == ORIGIN_AGENT);
}

void unit_add(TCase *tests) {
        tcase_add_test(tests, the_hosts_change_is_trusted_and_an_agents_is_held);
        tcase_add_test(tests, what_was_there_before_is_the_hosts);
        tcase_add_test(tests, an_ordinary_file_has_no_slot);
        tcase_add_test(tests, only_a_key_that_runs_something_is_held);
        tcase_add_test(tests, the_hosts_edit_clears_only_what_it_takes_out);
        tcase_add_test(tests, an_agent_that_makes_a_hook_executable_answers_for_it);
        tcase_add_test(tests, a_script_is_a_trigger_while_a_hook_refers_to_it);
        tcase_add_test(tests, an_agent_answers_for_the_hosts_file_that_it_points_at);
        tcase_add_test(tests, a_links_target_is_checked_in_its_place);
        tcase_add_test(tests, the_hosts_copy_of_a_held_change_is_held);
        tcase_add_loop_test(tests, a_vacant_place_keeps_its_suspects_for_a_time, 0, 2);
        tcase_add_test(tests, setting_the_date_does_not_age_a_vacant_place);
        tcase_add_test(tests, what_changed_in_a_gap_is_held_and_the_rest_is_not);
        tcase_add_test(tests, a_change_with_no_event_is_held);
        tcase_add_test(tests, a_file_that_is_being_written_is_left_until_someone_asks);
        tcase_add_test(tests, an_approval_is_of_those_bytes_only);
        tcase_add_loop_test(tests, an_approval_reaches_other_places_only_if_it_says_so, 0, 2);
        tcase_add_test(tests, revoking_brings_back_the_hold_and_the_trusted_version);
        tcase_add_test(tests, a_rejected_change_is_kept_and_is_held_again_if_it_returns);
}
