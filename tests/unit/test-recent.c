/* The record of what runs have just done at triggers' places. */
#include <stdio.h>

#include "base/timing.h"
#include "track/recent.h"
#include "unit.h"

static const Stamp planter = {ORIGIN_AGENT, 1}, flooder = {ORIGIN_AGENT, 2};

static void flood(Recent *recent, unsigned count) {
        char path[32];

        for (unsigned i = 0; i < count; i++) {
                snprintf(path, sizeof path, "/many/%u/.envrc", i);
                recent_add(recent, path, &flooder);
        }
}

START_TEST(a_trace_outlasts_many_others_and_ends_with_the_deadline) {
        Clock clock = {.monotonic = USEC_PER_HOUR};
        Recent *recent;
        Stamp found;

        ck_assert_int_eq(recent_new(&clock, &recent), 0);
        recent_add(recent, "/app/.git/hooks", &planter);
        flood(recent, 10000);
        clock.monotonic += GATE_DEADLINE_LONG - 1;
        ck_assert(recent_find(recent, "/app/.git/hooks/pre-commit", &found) && found.process == planter.process);
        ck_assert(!recent_find(recent, "/app/.git/config", &found));

        clock.monotonic++;
        ck_assert(!recent_find(recent, "/app/.git/hooks/pre-commit", &found));
        recent_free(recent);
}

START_TEST(a_trace_for_which_there_is_no_room_is_still_found) {
        Clock clock = {.monotonic = USEC_PER_HOUR};
        Recent *recent;
        Stamp found;

        ck_assert_int_eq(recent_new(&clock, &recent), 0);
        flood(recent, 100000);
        recent_add(recent, "/app/.envrc", &planter);
        flood(recent, 100000);
        ck_assert(recent_find(recent, "/app/.envrc", &found) && stamp_is_suspect(&found));

        clock.monotonic += GATE_DEADLINE_LONG;
        ck_assert(!recent_find(recent, "/app/.envrc", &found));
        recent_free(recent);
}

void unit_add(TCase *tests) {
        tcase_add_test(tests, a_trace_outlasts_many_others_and_ends_with_the_deadline);
        tcase_add_test(tests, a_trace_for_which_there_is_no_room_is_still_found);
}
