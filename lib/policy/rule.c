#include "policy/rule.h"

#include <stddef.h>

int field_from(Loading *loading, const Node *node, void *target) {
        int r = field_choice(loading, node, (const char *const[]){"file", "base", "root", "roots", NULL});

        if (r < 0)
                return r;

        *(From *) target = (From) r;
        return 0;
}

static int add_referral(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"to", field_globs, offsetof(Referral, to)},
                {"as", field_node, offsetof(Referral, as)},
                {"from", field_from, offsetof(Referral, from)},
                {"tilde", field_bool, offsetof(Referral, tilde)},
                {"globs", field_bool, offsetof(Referral, globs)},
                {"expected", field_globs, offsetof(Referral, expected)},
                {"text", field_list, offsetof(Referral, text)},
                {"words", field_globs, offsetof(Referral, words)},
                {0},
        };
        Referrals *referrals = target;
        Referral *referral = arena_push(loading->arena, &referrals->items, &referrals->count, sizeof *referral);
        int r = referral ? fields_read(loading, node, fields, referral) : -ENOMEM;

        if (r >= 0 && (!referral->to || !referral->as))
                return loading_fail(loading, node, "a reference needs \"to\", a path, and \"as\", a family");
        return r;
}

int field_referrals(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_referral, target);
}

static int add_kind(Loading *loading, const Node *node, void *target) {
        int r = field_choice(loading, node, (const char *const[]){"boolean", "number", "text", "root", "plain", NULL});

        if (r < 0)
                return r;

        *(unsigned *) target |= 1U << r;
        return 0;
}

static int field_kinds(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_kind, target);
}

static int add_condition(Loading *loading, const Node *key, const Node *value, void *target) {
        Rule *rule = target;
        Condition *condition = arena_push(loading->arena, &rule->when, &rule->n_when, sizeof *condition);
        int r = condition ? field_keys(loading, key, &condition->keys) : -ENOMEM;

        return r < 0 ? r : field_globs(loading, value, &condition->values);
}

static int field_conditions(Loading *loading, const Node *node, void *target) {
        return field_each_member(loading, node, add_condition, target);
}

static int field_command(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"command", field_keys, offsetof(CommandKeys, command)},
                {"args", field_keys, offsetof(CommandKeys, args)},
                {"cwd", field_keys, offsetof(CommandKeys, cwd)},
                {0},
        };
        CommandKeys *keys = target;

        return node->type == NODE_MAP ? fields_read(loading, node, fields, keys)
                                      : field_keys(loading, node, &keys->command);
}

static int add_rule(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"files", field_globs, offsetof(Rule, files)},
                {"keys", field_keys, offsetof(Rule, keys)},
                {"values", field_globs, offsetof(Rule, values)},
                {"words", field_globs, offsetof(Rule, words)},
                {"is", field_kinds, offsetof(Rule, is)},
                {"when", field_conditions, 0},
                {"action", field_action, offsetof(Rule, action)},
                {"why", field_text, offsetof(Rule, why)},
                {"last_wins", field_bool, offsetof(Rule, last_wins)},
                {"any_case", field_bool, offsetof(Rule, any_case)},
                {"named_by", field_keys, offsetof(Rule, named_by)},
                {"with", field_keys, offsetof(Rule, with)},
                {"depends", field_keys, offsetof(Rule, depends)},
                {"strip", field_list, offsetof(Rule, strip)},
                {"runs", field_command, offsetof(Rule, runs)},
                {"refers", field_referrals, offsetof(Rule, refers)},
                {"followed", field_bool, offsetof(Rule, followed)},
                {"if_program", field_bool, offsetof(Rule, if_program)},
                {"new_host", field_bool, offsetof(Rule, new_host)},
                {"even_empty", field_bool, offsetof(Rule, even_empty)},
                {0},
        };
        Rules *rules = target;
        Rule *rule = arena_push(loading->arena, &rules->items, &rules->count, sizeof *rule);
        int r;

        if (!rule)
                return -ENOMEM;

        rule->action = ACTION_PROTECT;
        r = fields_read(loading, node, fields, rule);
        if (r < 0)
                return r;
        if (rule->keys.count == 0 || !rule->why)
                return loading_fail(loading, node, "a rule needs \"keys\" and \"why\"");
        if (rule->followed && rule->refers.count == 0)
                return loading_fail(loading, node, "a rule that is \"followed\" needs \"refers\"");
        if (rule->depends.count > 0 && rule->named_by.count == 0)
                return loading_fail(loading, node, "a rule with \"depends\" needs \"named_by\"");
        return 0;
}

int field_rules(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_rule, target);
}
