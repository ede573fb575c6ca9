#include "unit.h"
#include "verdict/marks.h"
#include "verdict/verdict.h"

/* Starts with nothing known, and learns from `truth` only what the verdict asks for. */
static Verdict decide(Facts truth) {
        Facts facts = {truth.action, truth.protected, truth.in_run, truth.ask};

        for (int round = 0; round < 7; round++)
                switch (verdict_decide(&facts)) {
                case VERDICT_NEED_ACCESS:
                        facts.access = truth.access;
                        break;
                case VERDICT_NEED_RELAXED:
                        facts.relaxed = truth.relaxed;
                        break;
                case VERDICT_NEED_OWN:
                        facts.own = truth.own;
                        break;
                case VERDICT_NEED_VIEWER:
                        facts.viewer = truth.viewer;
                        break;
                case VERDICT_NEED_FOREGROUND:
                        facts.foreground = truth.foreground;
                        break;
                case VERDICT_NEED_REACHABLE:
                        facts.reachable = truth.reachable;
                        break;
                default:
                        return verdict_decide(&facts);
                }
        ck_abort_msg("it asks for a fact that it has");
        return VERDICT_HOLD;
}

static Fact fact(unsigned bits, unsigned bit) {
        return bits >> bit & 1 ? FACT_YES : FACT_NO;
}

static void assert_promises(Facts f) {
        Verdict v = decide(f);
        bool passes = v == VERDICT_ALLOW || v == VERDICT_FLAG || v == VERDICT_WOULD_HOLD;
        bool protects = f.protected && f.in_run && access_may_write(f.access);
        bool views = f.viewer == FACT_YES && (f.access == ACCESS_READ || f.access == ACCESS_UPDATE);
        bool loads = f.access != ACCESS_WRITE && !views && !(f.in_run && f.own == FACT_YES);
        bool stops = f.action == ACTION_SKIP || f.action >= ACTION_ASK;

        ck_assert_int_eq(v, verdict_decide(&f));
        ck_assert_int_eq(passes, f.relaxed == FACT_YES || !(protects || (loads && stops)));
        ck_assert_int_eq(v == VERDICT_PROTECT, protects && f.relaxed == FACT_NO);
        ck_assert_int_eq(v == VERDICT_ALLOW || v == VERDICT_SKIP, !protects && (!loads || f.action <= ACTION_SKIP));
        if (v == VERDICT_ASK || v == VERDICT_HOLD)
                ck_assert_int_eq(v == VERDICT_ASK,
                                 !f.in_run && (f.action == ACTION_ASK ? f.reachable == FACT_YES
                                                                      : f.ask && f.foreground == FACT_YES));
}

START_TEST(every_combination_of_facts_keeps_the_promises) {
        for (Action action = ACTION_RECORD; action <= ACTION_PROTECT; action++)
                for (Access access = ACCESS_WRITE; access <= ACCESS_OTHER; access++)
                        for (unsigned b = 0; b < 256; b++)
                                assert_promises((Facts){action, b & 1, b & 2, b & 4, access, fact(b, 3), fact(b, 4),
                                                        fact(b, 5), fact(b, 6), fact(b, 7)});
}

static const Transition by_host = {0}, by_agent = {.stamp = {ORIGIN_AGENT, 7, 100}};

/* A letter is a directive's name, and the digit after it its value. 's' is a script, and 'k' is stock. */
static void change(Marks *marks, const char *content, Transition transition) {
        Directive items[8] = {0};
        char names[8][2] = {0};
        size_t n = 0;
        Marks next;

        for (const char *p = content; *p; p += 2, n++) {
                names[n][0] = *p;
                items[n] = (Directive){digest_of(p, 2), names[n], .action = ACTION_HOLD, .whole = *p == 's',
                                       .stock = *p == 'k'};
        }
        ck_assert_int_eq(marks_advance(marks, &(Directives){items, n}, &transition, &next), 0);
        marks_done(marks);
        *marks = next;
}

/* Steps are the host's (h), the agent's (a), the agent's moving it into place (m), making it
 * executable (x) and taking that back (n), the host's while it is still
 * writing (w), an approval (+) and its revocation (-). */
static const struct {
        const char *steps[5];
        bool pending;
} stories[] = {
        {{"hx1"}, false},
        {{"ax1"}, true},
        {{"ak1"}, false},
        {{"hx1", "ax1"}, false},
        {{"hx1", "ax2"}, true},
        {{"hx1", "ax2", "ax1"}, false},
        {{"hx1", "a", "ax1"}, false},
        {{"hx1y1", "hy1", "ax1y1"}, true},
        {{"ax1", "hx1y1"}, true},
        {{"ax1", "hx2"}, true},
        {{"ax1", "hy1"}, false},
        {{"ax1", "w", "hx2"}, true},
        {{"as1", "hs2"}, true},
        {{"as1", "h", "hs2"}, false},
        {{"hs1", "as2", "hs1"}, false},
        {{"hs1", "ms1"}, true},
        {{"hs1", "xs1"}, true},
        {{"hs1", "xs1", "ns1"}, false},
        {{"hs1", "xs1", "ns1", "xs1"}, true},
        {{"hs1", "xs1", "ns2"}, true},
        {{"hs1", "ms1", "xs1", "ns1"}, true},
        {{"hs1", "xs1", "ms1", "ns1"}, true},
        {{"as1", "xs1", "ns1"}, true},
        {{"hs1", "xs1", "+", "-", "ns1"}, true},
        {{"ax1x1", "+"}, false},
        {{"ax1", "+", "ax2"}, true},
        {{"ax1", "+", "hx2"}, false},
        {{"ax1", "+", "-"}, true},
        {{"as1", "+", "as2", "+", "as1"}, true},
};

START_TEST(what_is_pending_after) {
        _cleanup_(marks_done) Marks marks = {0};

        for (size_t i = 0; i < ELEMENTSOF(stories[_i].steps) && stories[_i].steps[i]; i++) {
                const char *step = stories[_i].steps[i];
                Transition transition = strchr("amxn", *step) ? by_agent : by_host;

                transition.placed = *step == 'm';
                transition.armed = *step == 'x';
                transition.inert = *step == 'n';
                transition.unsettled = *step == 'w';
                if (*step == '+')
                        marks_approve(&marks);
                else if (*step == '-')
                        ck_assert_uint_eq(marks_revoke(&marks), 1);
                else
                        change(&marks, step + 1, transition);
        }
        ck_assert_int_eq(marks_worst(&marks) != NULL, stories[_i].pending);
        ck_assert(!stories[_i].pending || marks_worst(&marks)->stamp.process == by_agent.stamp.process);
}

/* Steps are the host's (h), the agent's (a) and a `mixed` editor's (e). The origin is that of the last directive. */
static const struct {
        const char *steps[3];
        Origin origin;
} saves[] = {
        {{"as1", "es2"}, ORIGIN_AGENT},          {{"as1", "es2", "es3"}, ORIGIN_AGENT},
        {{"ax1", "ex2"}, ORIGIN_AGENT},          {{"ax1", "es1"}, ORIGIN_AGENT},
        {{"ax1", "ex1y1"}, ORIGIN_MIXED},        {{"ax1", "ey1"}, ORIGIN_MIXED},
        {{"hs1", "es2"}, ORIGIN_MIXED},          {{"es1", "as2"}, ORIGIN_AGENT},
        {{"es1", "hs2"}, ORIGIN_MIXED},          {{"ex1", "ax1y1", "es1"}, ORIGIN_AGENT},
        {{"ex1", "ax1y1", "hs1"}, ORIGIN_AGENT},
};

START_TEST(an_editors_save_does_not_lower_an_agents_directive) {
        static const Transition by_editor = {.stamp = {ORIGIN_MIXED, 8, 200}};
        _cleanup_(marks_done) Marks marks = {0};
        const Mark *last = NULL;

        for (size_t i = 0; i < ELEMENTSOF(saves[_i].steps) && saves[_i].steps[i]; i++) {
                const char *step = saves[_i].steps[i];
                Digest id = digest_of(step + strlen(step) - 2, 2);

                change(&marks, step + 1, *step == 'a' ? by_agent : *step == 'e' ? by_editor : by_host);
                last = marks_find(&marks, &id);
        }
        ck_assert(last && mark_is_pending(last));
        ck_assert_int_eq(last->stamp.origin, saves[_i].origin);
}

static bool is_tainted(const Directive *directive, Stamp *ret, void *userdata) {
        *ret = by_agent.stamp;
        return true;
}

START_TEST(what_is_known_of_content_elsewhere_counts) {
        _cleanup_(marks_done) Marks copied = {0}, approved = {0}, familiar = {0};

        change(&copied, "s1", (Transition){.tainted = is_tainted});
        change(&approved, "s1", (Transition){by_agent.stamp, .approved = true});
        change(&familiar, "s1", (Transition){by_agent.stamp, .familiar = true});
        ck_assert(marks_worst(&copied) && marks_approved(&approved) && !marks_worst(&familiar));

        marks_vacate(&copied, false);
        ck_assert(copied.count == 1 && !marks_worst(&copied) && !marks_lost_trusted(&copied));
        marks_vacate(&copied, true);
        marks_vacate(&familiar, true);
        ck_assert(copied.count == 0 && marks_lost_trusted(&familiar));
}

START_TEST(marks_are_stored_whole_and_checked) {
        _cleanup_(marks_done) Marks marks = {0}, back = {0};
        _cleanup_(buffer_done) Buffer packed = {0}, again = {0};

        change(&marks, "x1y1", by_host);
        change(&marks, "x1s1", by_agent);
        ck_assert(marks_pack(&marks, &packed) == 0 && marks_unpack(packed.data, packed.size, &back) == 0);
        ck_assert(marks_pack(&back, &again) == 0 && back.count == 3 && marks_worst(&back)->stamp.time == 100);
        ck_assert_mem_eq(packed.data, again.data, packed.size);

        ck_assert_int_eq(marks_unpack(packed.data, packed.size - 1, &back), -EBADMSG);
        packed.data[packed.size - 1] = 99;
        ck_assert_int_eq(marks_unpack(packed.data, packed.size, &back), -EBADMSG);
}

void unit_add(TCase *tests) {
        tcase_add_test(tests, every_combination_of_facts_keeps_the_promises);
        tcase_add_loop_test(tests, an_editors_save_does_not_lower_an_agents_directive, 0, ELEMENTSOF(saves));
        tcase_add_loop_test(tests, what_is_pending_after, 0, ELEMENTSOF(stories));
        tcase_add_test(tests, what_is_known_of_content_elsewhere_counts);
        tcase_add_test(tests, marks_are_stored_whole_and_checked);
}
