/* The rules of attribution: when each decides, when it does not, and which goes before which. */
#include "base/cleanup.h"
#include "base/timing.h"
#include "unit.h"
#include "verdict/attribution.h"

#define NOW USEC_PER_DAY
#define THEN USEC_PER_HOUR
/* Each piece of evidence names a process of its own, so the verdict shows which was used. */
enum {
        NOBODY,
        HOST,
        AUTHOR,
        TOUCHER,
        MOVER,
        LEAVER,
        POINTER,
        SHAPER,
        LIVE,
        PENDING,
        FILE_,
        MADE,
        OBJECT,
        PULLED,
        FETCHED,
        DIRECTIVE,
        SCRIPT
};
#define BY(process)                                                                                                    \
        { ORIGIN_AGENT, process, THEN }
#define WROTE .author = BY(AUTHOR), .author_wrote = true, .author_is_new = true
#define ALTERED .known = true, .altered = true

typedef struct Case {
        AttributionRule rule;    /* that the case is about */
        AttributionRule instead; /* decides, since one of its conditions is missing; RULE_NONE if none is */
        int64_t process;
        Evidence evidence;
} Case;

#define DECIDES(rule, process, ...)                                                                                    \
        {                                                                                                              \
                RULE_##rule, RULE_NONE, process, {                                                                     \
                        .now = NOW, __VA_ARGS__                                                                        \
                }                                                                                                      \
        }
#define YIELDS(rule, instead, process, ...)                                                                            \
        {                                                                                                              \
                RULE_##rule, RULE_##instead, process, {                                                                \
                        .now = NOW, __VA_ARGS__                                                                        \
                }                                                                                                      \
        }

static const Case changes[] = {
        DECIDES(REWRITTEN, MOVER, .expected = true, .expected_of = BY(MOVER), ALTERED, WROTE),
        YIELDS(REWRITTEN, UNEXPLAINED, NOBODY, .expected_of = BY(MOVER), ALTERED),

        DECIDES(TYPED, TOUCHER, .typed = true, .touched = {ORIGIN_MIXED, TOUCHER, THEN}),
        DECIDES(TYPED, AUTHOR, .typed = true, .author = {ORIGIN_MIXED, AUTHOR}, .author_is_new = true),
        YIELDS(TYPED, TOUCHED, TOUCHER, .touched = {ORIGIN_MIXED, TOUCHER, THEN}),
        YIELDS(TYPED, TOUCHED, TOUCHER, .typed = true, .touched = BY(TOUCHER)),
        YIELDS(TYPED, TOUCHED, TOUCHER, .typed = true, .touched = {ORIGIN_MIXED, TOUCHER, THEN}, .moved = BY(MOVER)),
        YIELDS(TYPED, WROTE, AUTHOR, .typed = true, WROTE),

        DECIDES(WROTE, AUTHOR, WROTE),
        DECIDES(WROTE, AUTHOR, .author = BY(AUTHOR), .author_is_new = true),
        DECIDES(WROTE, AUTHOR, .author = BY(AUTHOR), .author_wrote = true, .touched = BY(TOUCHER)),
        YIELDS(WROTE, NO_AGENT_SEEN, NOBODY, .author = BY(AUTHOR), .author_wrote = true),
        YIELDS(WROTE, NO_AGENT_SEEN, NOBODY, .author_wrote = true, .author_is_new = true),
        YIELDS(WROTE, TOUCHED, TOUCHER, .author = BY(AUTHOR), .author_is_new = true, .touched = BY(TOUCHER)),
        YIELDS(WROTE, TOUCHED, TOUCHER, .author = {ORIGIN_MIXED, AUTHOR}, .author_wrote = true, .touched = BY(TOUCHER)),

        DECIDES(RUN_WAS_LIVE, TOUCHER, .by_inotify = true, .touched = BY(TOUCHER)),
        YIELDS(RUN_WAS_LIVE, TOUCHED, TOUCHER, .touched = BY(TOUCHER)),
        YIELDS(RUN_WAS_LIVE, NO_AGENT_SEEN, NOBODY, .by_inotify = true),

        DECIDES(TOUCHED, TOUCHER, .touched = BY(TOUCHER), .host = HOST),
        YIELDS(TOUCHED, HOST_WROTE, HOST, .touched = {ORIGIN_HOST, TOUCHER}, .host = HOST),

        DECIDES(MOVED_DIRECTORY, MOVER, .moved = BY(MOVER), .known = true, .host = HOST),
        YIELDS(MOVED_DIRECTORY, NO_AGENT_SEEN, NOBODY, .moved = {ORIGIN_HOST, MOVER}),

        DECIDES(DIRECTORY_IN_GAP, NOBODY, .moved_in_gap = true, .known = true),
        YIELDS(DIRECTORY_IN_GAP, NO_AGENT_SEEN, NOBODY, .known = true),

        DECIDES(JUST_LEFT, LEAVER, .away = true, .recent = BY(LEAVER)),
        YIELDS(JUST_LEFT, NO_AGENT_SEEN, NOBODY, .recent = BY(LEAVER)),
        YIELDS(JUST_LEFT, NO_AGENT_SEEN, NOBODY, .away = true),

        DECIDES(POINTED_AT, POINTER, .pointed = BY(POINTER), .ctime = THEN, .host = HOST),
        DECIDES(POINTED_AT, POINTER, .pointed = BY(POINTER), .ctime = THEN + 1, .busy = true),
        DECIDES(POINTED_AT, POINTER, .pointed = BY(POINTER), .ctime = THEN + 1, .author = BY(AUTHOR)),
        DECIDES(POINTED_AT, POINTER, .pointed = BY(POINTER), ALTERED, .replaced = true),
        YIELDS(POINTED_AT, NO_AGENT_SEEN, NOBODY, .pointed = BY(POINTER), .ctime = THEN + 1),
        YIELDS(POINTED_AT, HOST_WROTE, HOST, .pointed = BY(POINTER), .ctime = THEN + 1, .busy = true, .host = HOST),
        YIELDS(POINTED_AT, NO_AGENT_SEEN, NOBODY, .pointed = BY(POINTER), .known = true, .replaced = true),
        YIELDS(POINTED_AT, NO_AGENT_SEEN, NOBODY, .pointed = BY(POINTER), .away = true),

        DECIDES(COMPLETED_SHAPE, SHAPER, .shaped = BY(SHAPER)),
        YIELDS(COMPLETED_SHAPE, NO_AGENT_SEEN, NOBODY, .shaped = BY(SHAPER), .known = true),
        YIELDS(COMPLETED_SHAPE, HOST_WROTE, HOST, .shaped = BY(SHAPER), .host = HOST),

        DECIDES(FOUND_DURING_RUN, LIVE, .live_run = BY(LIVE)),
        YIELDS(FOUND_DURING_RUN, NO_AGENT_SEEN, NOBODY, .live_run = BY(LIVE), .known = true),
        YIELDS(FOUND_DURING_RUN, HOST_WROTE, HOST, .live_run = BY(LIVE), .host = HOST),

        DECIDES(GAP, NOBODY, .ctime_in_gap = true),
        DECIDES(GAP, NOBODY, .ctime_in_gap = true, ALTERED),
        YIELDS(GAP, UNEXPLAINED, NOBODY, ALTERED),
        YIELDS(GAP, NO_AGENT_SEEN, NOBODY, .ctime_in_gap = true, .known = true),
        YIELDS(GAP, HOST_WROTE, HOST, .ctime_in_gap = true, .host = HOST),

        DECIDES(UNEXPLAINED, NOBODY, ALTERED),
        YIELDS(UNEXPLAINED, NO_AGENT_SEEN, NOBODY, .known = true),
        YIELDS(UNEXPLAINED, NO_AGENT_SEEN, NOBODY, .altered = true),
        YIELDS(UNEXPLAINED, NO_AGENT_SEEN, NOBODY, ALTERED, .replaced = true),
        YIELDS(UNEXPLAINED, NO_AGENT_SEEN, NOBODY, ALTERED, .away = true),
        YIELDS(UNEXPLAINED, HOST_WROTE, HOST, ALTERED, .host = HOST),

        DECIDES(HOST_WROTE, HOST, .host = HOST),
        YIELDS(HOST_WROTE, NO_AGENT_SEEN, NOBODY, .host = 0),

        DECIDES(NO_AGENT_SEEN, NOBODY, .known = false),
        YIELDS(NO_AGENT_SEEN, HOST_WROTE, HOST, .host = HOST),
};

/* Each has the evidence of a rule, and that of the next ones that can apply with it. */
static const Case order[] = {
        DECIDES(WROTE, AUTHOR, WROTE, .by_inotify = true, .touched = BY(TOUCHER)),
        DECIDES(RUN_WAS_LIVE, TOUCHER, .by_inotify = true, .touched = BY(TOUCHER), .moved = BY(MOVER)),
        DECIDES(TOUCHED, TOUCHER, .touched = BY(TOUCHER), .moved = BY(MOVER)),
        DECIDES(MOVED_DIRECTORY, MOVER, .moved = BY(MOVER), .moved_in_gap = true),
        DECIDES(DIRECTORY_IN_GAP, NOBODY, .moved_in_gap = true, .away = true, .recent = BY(LEAVER)),
        DECIDES(DIRECTORY_IN_GAP, NOBODY, .moved_in_gap = true, .pointed = BY(POINTER)),
        DECIDES(JUST_LEFT, LEAVER, .away = true, .recent = BY(LEAVER), .host = HOST),
        DECIDES(POINTED_AT, POINTER, .pointed = BY(POINTER), .shaped = BY(SHAPER)),
        DECIDES(COMPLETED_SHAPE, SHAPER, .shaped = BY(SHAPER), .live_run = BY(LIVE)),
        DECIDES(FOUND_DURING_RUN, LIVE, .live_run = BY(LIVE), .ctime_in_gap = true),
        DECIDES(GAP, NOBODY, .ctime_in_gap = true, ALTERED),
};

typedef struct CopyCase {
        AttributionRule rule;
        int64_t process; /* NOBODY if a condition is missing, so that the directive is the host's */
        CopyEvidence evidence;
} CopyCase;

#define MERGING .by_checkout = true, .same_script = BY(SCRIPT)
#define CHECKING_OUT MERGING, .same_directive = BY(DIRECTIVE)
#define HAD_FIRST .by_checkout = true, .stored = THEN - GAP_SLACK - 1
#define GOT_LATER .by_checkout = true, .stored = THEN - GAP_SLACK

static const CopyCase copies[] = {
        {RULE_COPY_OF_PENDING, PENDING, {.pending = BY(PENDING), .ctime = THEN - GAP_SLACK + 1}},
        {RULE_COPY_OF_PENDING, PENDING, {.pending = BY(PENDING), .host_was_seen = true}},
        {RULE_COPY_OF_PENDING, NOBODY, {.pending = BY(PENDING), .ctime = THEN - GAP_SLACK}},
        {RULE_COPY_OF_PENDING, NOBODY, {.host_was_seen = true}},

        {RULE_COPY_OF_FILE, FILE_, {.file = BY(FILE_), .ctime = NOW}},
        {RULE_COPY_OF_FILE, NOBODY, {.file = BY(FILE_), .ctime = THEN - GAP_SLACK}},

        {RULE_COPY_OF_OBJECT, OBJECT, {.object = BY(OBJECT), .ctime = NOW}},
        {RULE_COPY_OF_OBJECT, NOBODY, {.object = BY(OBJECT), .ctime = THEN - GAP_SLACK}},
        {RULE_COPY_OF_OBJECT, OBJECT, {.object = BY(OBJECT), .ctime = NOW, GOT_LATER, .fetched_itself = true}},
        {RULE_COPY_OF_OBJECT, NOBODY, {.object = BY(OBJECT), .ctime = NOW, HAD_FIRST}},
        {RULE_COPY_OF_OBJECT, MADE, {.made = BY(MADE), .ctime = NOW, GOT_LATER, .fetched_itself = true}},
        {RULE_COPY_OF_OBJECT, MADE, {.made = BY(MADE), .host_was_seen = true, .stored = 1}},
        {RULE_COPY_OF_OBJECT, NOBODY, {.made = BY(MADE), .ctime = NOW, .stored = 1}},
        {RULE_COPY_OF_OBJECT, NOBODY, {.made = BY(MADE), .ctime = NOW, HAD_FIRST}},

        {RULE_PULLED, PULLED, {.pulled = BY(PULLED), GOT_LATER, .fetched_itself = true}},
        {RULE_PULLED, NOBODY, {.pulled = BY(PULLED), HAD_FIRST}},
        {RULE_PULLED, PULLED, {.pulled = BY(PULLED)}},
        {RULE_PULLED, NOBODY, {.pulled = BY(PULLED), .host_was_seen = true}},

        {RULE_COPY_OF_FETCHED, FETCHED, {.fetched = BY(FETCHED), .ctime = NOW, GOT_LATER}},
        {RULE_COPY_OF_FETCHED, FETCHED, {.fetched = BY(FETCHED), .host_was_seen = true, .fetched_itself = true}},
        {RULE_COPY_OF_FETCHED, NOBODY, {.fetched = BY(FETCHED), .ctime = NOW, .fetched_itself = true}},
        {RULE_COPY_OF_FETCHED, NOBODY, {.fetched = BY(FETCHED), .ctime = NOW, GOT_LATER, .fetched_itself = true}},
        {RULE_COPY_OF_FETCHED, NOBODY, {.fetched = BY(FETCHED), .ctime = NOW, HAD_FIRST}},

        /* What a run wrote is its own, whoever had the same bytes first. */
        {RULE_COPY_OF_PENDING, PENDING, {.pending = BY(PENDING), .ctime = NOW, HAD_FIRST, .fetched_itself = true}},
        {RULE_COPY_OF_FILE, FILE_, {.file = BY(FILE_), .ctime = NOW, HAD_FIRST, .fetched_itself = true}},

        {RULE_CHECKED_OUT, DIRECTIVE, {.by_checkout = true, .same_directive = BY(DIRECTIVE)}},
        {RULE_CHECKED_OUT, NOBODY, {.same_directive = BY(DIRECTIVE)}},
        {RULE_CHECKED_OUT, NOBODY, {.by_checkout = true}},

        {RULE_MERGED, SCRIPT, {MERGING, .merge_since = THEN - 1}},
        {RULE_MERGED, NOBODY, {MERGING, .merge_since = THEN}},
        {RULE_MERGED, NOBODY, {.same_script = BY(SCRIPT)}},

        /* Their order. */
        {RULE_COPY_OF_PENDING, PENDING, {.ctime = NOW, .pending = BY(PENDING), .file = BY(FILE_)}},
        {RULE_COPY_OF_FILE, FILE_, {.ctime = NOW, .file = BY(FILE_), .object = BY(OBJECT)}},
        {RULE_COPY_OF_OBJECT, OBJECT, {.ctime = NOW, .object = BY(OBJECT), CHECKING_OUT}},
        {RULE_PULLED, PULLED, {.ctime = NOW, .pulled = BY(PULLED), .fetched = BY(FETCHED), CHECKING_OUT}},
        {RULE_COPY_OF_FETCHED, FETCHED, {.ctime = NOW, .fetched = BY(FETCHED), CHECKING_OUT}},
        {RULE_CHECKED_OUT, DIRECTIVE, {CHECKING_OUT}},
};

static const struct {
        TaintReach of_copy, of_checkout;
        CopyEvidence evidence;
} reaches[] = {
        {REACH_EVERYWHERE, REACH_EVERYWHERE, {.by_checkout = true}},
        {REACH_EVERYWHERE, REACH_COPIES, {HAD_FIRST}},
        {REACH_EVERYWHERE, REACH_COPIES, {HAD_FIRST, .made = BY(MADE)}},
        {REACH_EVERYWHERE, REACH_EVERYWHERE, {GOT_LATER, .made = BY(MADE), .object = BY(OBJECT)}},
        {REACH_EVERYWHERE, REACH_EVERYWHERE, {.pending = BY(PENDING), .fetched = BY(FETCHED)}},
        {REACH_EVERYWHERE, REACH_EVERYWHERE, {.file = BY(FILE_), .fetched = BY(FETCHED)}},
        {REACH_REPOSITORY, REACH_REPOSITORY, {GOT_LATER, .object = BY(OBJECT)}},
        {REACH_REPOSITORY, REACH_EVERYWHERE, {.pulled = BY(PULLED)}},
        {REACH_REPOSITORY, REACH_EVERYWHERE, {.fetched = BY(FETCHED)}},
};

static void check_change(const Case *c) {
        AttributionRule rule = c->instead ?: c->rule;
        bool hosts = rule == RULE_HOST_WROTE || rule == RULE_NO_AGENT_SEEN || rule == RULE_TYPED;
        bool agents = c->process > HOST && !hosts;
        Origin suspect =
                c->rule == RULE_TYPED && c->evidence.touched.origin == ORIGIN_MIXED ? ORIGIN_MIXED : ORIGIN_AGENT;
        Stamp stamp = attribute_change(&c->evidence);

        ck_assert_pstr_eq(attribution_rule_name(stamp.rule), attribution_rule_name(rule));
        ck_assert_int_eq(stamp.process, c->process);
        ck_assert_int_eq(stamp.origin, agents ? suspect : hosts ? ORIGIN_HOST : ORIGIN_UNKNOWN);
        ck_assert_int_eq(stamp.time, agents ? THEN : NOW);
}

START_TEST(a_rule_of_change_decides_only_on_its_conditions) {
        check_change(&changes[_i]);
}

START_TEST(an_earlier_rule_goes_before_a_later) {
        check_change(&order[_i]);
}

START_TEST(a_rule_of_copy_decides_only_on_its_conditions) {
        const CopyCase *c = &copies[_i];
        Stamp stamp = {0};

        ck_assert_int_eq(attribute_copy(&c->evidence, &stamp), c->process != NOBODY);
        ck_assert_int_eq(stamp.rule, c->process ? c->rule : RULE_NONE);
        ck_assert_int_eq(stamp.process, c->process);
}

START_TEST(only_what_was_fetched_or_checked_out_has_a_short_reach) {
        ck_assert_int_eq(reach_of_copy(&reaches[_i].evidence), reaches[_i].of_copy);
        ck_assert_int_eq(reach_of_checkout(&reaches[_i].evidence), reaches[_i].of_checkout);
}

START_TEST(a_written_file_dates_from_when_it_was_put_in_place) {
        Stamp stamp = attribute_change(&(Evidence){WROTE, .touched = {ORIGIN_AGENT, TOUCHER, NOW}});

        ck_assert(stamp.process == AUTHOR && stamp.time == NOW);
}

START_TEST(every_rule_has_a_case_for_it_and_one_against) {
        const AttributionRule rule = _i;
        size_t decides = 0, yields = 0;

        for (const Case *c = changes; c < changes + ELEMENTSOF(changes); c++)
                if (c->rule == rule)
                        ++*(c->instead ? &yields : &decides);
        for (const CopyCase *c = copies; c < copies + ELEMENTSOF(copies); c++)
                if (c->rule == rule)
                        ++*(c->process ? &decides : &yields);
        ck_assert_msg(decides > 0 && yields > 0, "add cases for the rule %s", attribution_rule_name(rule));
}

START_TEST(every_rule_has_words_and_is_found_by_its_name) {
        const char *name = attribution_rule_name(_i);

        ck_assert(name && strspn(name, "abcdefghijklmnopqrstuvwxyz-") == strlen(name));
        ck_assert_int_eq(attribution_rule_find(name, strlen(name)), _i);
        ck_assert(attribution_rule_words(_i));
}

START_TEST(only_a_whole_name_is_found) {
        ck_assert_int_eq(attribution_rule_find("gap wrote", 3), RULE_GAP);
        ck_assert_int_eq(attribution_rule_find("copy-of", 7), RULE_NONE);
        ck_assert_int_eq(attribution_rule_find("gaps", 4), RULE_NONE);
        ck_assert_int_eq(attribution_rule_find("", 0), RULE_NONE);
        ck_assert(!attribution_rule_name(RULE_NONE) && !attribution_rule_words(RULE_NONE));
}

void unit_add(TCase *tests) {
        tcase_add_loop_test(tests, a_rule_of_change_decides_only_on_its_conditions, 0, ELEMENTSOF(changes));
        tcase_add_loop_test(tests, an_earlier_rule_goes_before_a_later, 0, ELEMENTSOF(order));
        tcase_add_loop_test(tests, a_rule_of_copy_decides_only_on_its_conditions, 0, ELEMENTSOF(copies));
        tcase_add_loop_test(tests, only_what_was_fetched_or_checked_out_has_a_short_reach, 0, ELEMENTSOF(reaches));
        tcase_add_test(tests, a_written_file_dates_from_when_it_was_put_in_place);
        tcase_add_loop_test(tests, every_rule_has_a_case_for_it_and_one_against, RULE_NONE + 1, RULE_COUNT);
        tcase_add_loop_test(tests, every_rule_has_words_and_is_found_by_its_name, RULE_NONE + 1, RULE_COUNT);
        tcase_add_test(tests, only_a_whole_name_is_found);
}
