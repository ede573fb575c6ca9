#include "inspect/reach.h"

#include "policy/glob.h"

typedef struct Step {
        Arena *arena;
        Reach reach;
        bool complete;
        int error;
} Step;

static void add_rest(Step *step, char **parts, size_t count) {
        Pattern *rest;

        /* Any key below may yet match a "**". */
        if (count == 0 || part_is_elastic(parts[0])) {
                step->complete = true;
                return;
        }

        rest = arena_push(step->arena, &step->reach.rests, &step->reach.count, sizeof *rest);
        if (rest)
                *rest = (Pattern){.parts = parts, .count = count};
        else
                step->error = -ENOMEM;
}

static void add_patterns(Step *step, const Patterns *patterns) {
        for (size_t i = 0; i < patterns->count; i++)
                add_rest(step, patterns->items[i].parts, patterns->items[i].count);
}

static int finish(Step *step, const FamilyRules *rules, const Reach **ret) {
        Reach *reach;

        /* A rule's `with` is looked for from every table above its key. */
        for (size_t i = 0; !step->complete && i < rules->rules.count; i++)
                add_patterns(step, &rules->rules.items[i].with);

        *ret = NULL;
        if (step->error < 0 || step->complete)
                return step->error ?: 1;

        reach = arena_alloc(step->arena, 1, sizeof *reach);
        if (!reach)
                return -ENOMEM;

        *reach = step->reach;
        *ret = reach;
        return 1;
}

int reach_top(Arena *arena, const FamilyRules *rules, const Reach **ret) {
        Step step = {.arena = arena};

        for (size_t i = 0; i < rules->rules.count; i++)
                add_patterns(&step, &rules->rules.items[i].keys);
        return finish(&step, rules, ret);
}

int reach_member(Arena *arena, const FamilyRules *rules, const Reach *reach, const char *name, size_t length,
                 const Reach **ret) {
        Step step = {.arena = arena, .complete = !reach};

        for (size_t i = 0; !step.complete && i < reach->count; i++)
                if (glob_match(reach->rests[i].parts[0], name, length, rules->ignore_case))
                        add_rest(&step, reach->rests[i].parts + 1, reach->rests[i].count - 1);

        return step.complete || step.reach.count > 0 || step.error < 0 ? finish(&step, rules, ret) : 0;
}
