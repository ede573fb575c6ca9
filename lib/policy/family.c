#include <stddef.h>

#include "base/buffer.h"
#include "base/path.h"
#include "policy/glob.h"
#include "policy/internal.h"
#include "syntax/span.h"

#define DANGER_DEFAULT 5
#define SCRIPTS_DEFAULT "script"

/* Both halves of a family, for one table to fill. */
typedef struct Draft {
        Family family;
        FamilyRules rules;
} Draft;

const ByName *by_name(const ByNames *map, const char *name) {
        for (size_t i = 0; i < map->count; i++)
                if (globs_match(map->items[i].names, name, false))
                        return &map->items[i];
        return NULL;
}

static int add_by_name(Loading *loading, const Node *key, const Node *value, void *target) {
        ByNames *map = target;
        ByName *item = arena_push(loading->arena, &map->items, &map->count, sizeof *item);
        int r = item ? field_globs(loading, key, &item->names) : -ENOMEM;

        return r < 0 ? r : field_globs(loading, value, &item->values);
}

static int field_by_name(Loading *loading, const Node *node, void *target) {
        return field_each_member(loading, node, add_by_name, target);
}

static int add_syntax(Loading *loading, const Node *key, const Node *value, void *target) {
        _cleanup_(buffer_done) Buffer known = {0};
        ByNames *map = target;
        char *name;
        int r = field_text(loading, value, &name);

        if (r >= 0)
                r = add_by_name(loading, key, value, map);
        if (r < 0)
                return r;

        map->items[map->count - 1].reader = syntax_find(name);
        if (map->items[map->count - 1].reader || streq(name, "script"))
                return 0;

        for (size_t i = 0; syntax_name(i); i++)
                buffer_printf(&known, "%s, ", syntax_name(i));
        return loading_fail(loading, value, "unknown syntax \"%s\"; there are %sand script", name,
                            buffer_string(&known));
}

static int field_syntax(Loading *loading, const Node *node, void *target) {
        char any[] = "*";
        Node key = {.type = NODE_TEXT, .text = any};

        return node->type == NODE_MAP ? field_each_member(loading, node, add_syntax, target)
                                      : add_syntax(loading, &key, node, target);
}

static int field_general(Loading *loading, const Node *node, void *target) {
        int r = field_choice(loading, node,
                             (const char *const[]){"none", "shape", "command", "module", "helper", NULL});

        if (r >= 0)
                *(General *) target = (General) r;
        return r < 0 ? r : 0;
}

static const Field family_fields[] = {
        {"why", field_text, offsetof(Draft, family.why)},
        {"checked", field_list, offsetof(Draft, family.checked)},
        {"paths", field_node, offsetof(Draft, rules.paths)},
        {"except", field_home_paths, offsetof(Draft, rules.except)},
        {"project_only", field_bool, offsetof(Draft, rules.project_only)},
        {"general", field_general, offsetof(Draft, family.general)},
        {"at_top", field_bool, offsetof(Draft, rules.at_top)},
        {"package_markers", field_list, offsetof(Draft, rules.package_markers)},
        {"names", field_globs, offsetof(Draft, rules.names)},
        {"within", field_node, offsetof(Draft, rules.within_name)},
        {"only_within", field_home_paths, offsetof(Draft, rules.only_within)},
        {"action", field_action, offsetof(Draft, family.action)},
        {"mixed", field_action, offsetof(Draft, family.mixed)},
        {"unless_shadowing", field_action, offsetof(Draft, rules.unless_shadowing)},
        {"if_compiled", field_action, offsetof(Draft, rules.if_compiled)},
        {"nested", field_bool, offsetof(Draft, family.nested)},
        {"picks", field_list, offsetof(Draft, rules.picks)},
        {"own_run", field_bool, offsetof(Draft, family.own_run)},
        {"any_mode", field_bool, offsetof(Draft, family.any_mode)},
        {"holds_anchor", field_bool, offsetof(Draft, family.holds_anchor)},
        {"stops_agent", field_bool, offsetof(Draft, family.stops_agent)},
        {"never_park", field_globs, offsetof(Draft, family.never_park)},
        {"group", field_text, offsetof(Draft, family.group)},
        {"danger", field_digit, offsetof(Draft, family.danger)},
        {"viewers", field_globs, offsetof(Draft, rules.viewers)},
        {"loaders", field_globs, offsetof(Draft, rules.loaders)},
        {"approvers", field_by_name, offsetof(Draft, rules.approvers)},
        {"syntax", field_syntax, offsetof(Draft, rules.syntaxes)},
        {"rules", field_rules, offsetof(Draft, rules.rules)},
        {"ignore_case", field_bool, offsetof(Draft, rules.ignore_case)},
        {"flat", field_bool, offsetof(Draft, rules.flat)},
        {"split_keys", field_bool, offsetof(Draft, rules.split_keys)},
        {"containing", field_list, offsetof(Draft, rules.containing)},
        {"shell", field_globs, offsetof(Draft, rules.shell)},
        {"plain", field_globs, offsetof(Draft, rules.plain)},
        {"cwd", field_from, offsetof(Draft, rules.cwd)},
        {"scripts", field_node, offsetof(Draft, rules.scripts)},
        {"milder", field_node, offsetof(Draft, rules.milder)},
        {"variables", field_node, offsetof(Draft, rules.variables)},
        {"mentions", field_referrals, offsetof(Draft, rules.mentions)},
        {"links", field_by_name, offsetof(Draft, rules.links)},
        {0},
};

/* So that an overlay which changes only a family's action changes all that the family does. */
static void cap_actions(Family *family) {
        FamilyRules *rules = family->rules;

        if (family->mixed > family->action)
                family->mixed = family->action;
        if (rules->unless_shadowing > family->action)
                rules->unless_shadowing = family->action;
        if (rules->if_compiled > family->action)
                rules->if_compiled = family->action;
        for (size_t i = 0; i < rules->rules.count; i++)
                if (rules->rules.items[i].action > family->action)
                        rules->rules.items[i].action = family->action;
}

static int add_family(Loading *loading, const Node *key, const Node *value, void *target) {
        Policy *policy = target;
        Draft *draft = arena_alloc(loading->arena, 1, sizeof *draft);
        Family *family = arena_push(loading->arena, &policy->families, &policy->n_families, sizeof *family);
        int r;

        if (!draft || !family)
                return -ENOMEM;

        draft->family = (Family){.name = key->text,
                                 .action = ACTION_HOLD,
                                 .mixed = ACTION_PROTECT,
                                 .danger = DANGER_DEFAULT,
                                 .rules = &draft->rules};
        draft->rules = (FamilyRules){
                .policy = policy, .cwd = FROM_BASE, .unless_shadowing = ACTION_PROTECT, .if_compiled = ACTION_PROTECT};
        r = fields_read(loading, value, family_fields, draft);
        if (r < 0)
                return r;
        if (!draft->family.why)
                return loading_fail(loading, key, "there is no family \"%s\" to change, and a new one needs \"why\"",
                                    key->text);
        if (strchr(key->text, '#'))
                return loading_fail(loading, key, "a family's name may not hold \"#\"");
        if ((draft->rules.syntaxes.count > 0) != (draft->rules.rules.count > 0))
                return loading_fail(loading, key, "family \"%s\" needs both \"syntax\" and \"rules\", or neither",
                                    key->text);

        *family = draft->family;
        cap_actions(family);
        return 0;
}

static int check_family_name(Loading *loading, const Policy *policy, const Node *node) {
        char *name;
        int r = node ? field_text(loading, node, &name) : 0;

        if (node && r >= 0 && !policy_family(policy, name))
                return loading_fail(loading, node, "unknown family \"%s\"", name);
        return r;
}

static int check_referrals(Loading *loading, const Policy *policy, const Referrals *referrals) {
        int r = 0;

        for (size_t i = 0; r >= 0 && i < referrals->count; i++)
                r = check_family_name(loading, policy, referrals->items[i].as);
        return r;
}

static int check_names(Loading *loading, FamilyRules *rules) {
        int r = check_family_name(loading, rules->policy, rules->scripts);

        if (r >= 0)
                r = check_family_name(loading, rules->policy, rules->milder);
        if (r >= 0)
                r = check_family_name(loading, rules->policy, rules->variables);
        if (r >= 0)
                r = check_referrals(loading, rules->policy, &rules->mentions);
        for (size_t i = 0; r >= 0 && i < rules->rules.count; i++)
                r = check_referrals(loading, rules->policy, &rules->rules.items[i].refers);
        return r;
}

static int find_shape(Loading *loading, const Policy *policy, const Node *where, const char *name,
                      const ShapeRules **ret) {
        *ret = name ? policy_shape(policy, name) : NULL;
        return *ret ? 0 : loading_fail(loading, where, "unknown shape \"%s\"", name ?: "");
}

typedef struct Indexing {
        Policy *policy;
        const Family *family;
} Indexing;

/* Each directory on a pattern's way to a file is a pattern too. */
static int index_directories(Policy *policy, const Pattern *pattern, const Place *place) {
        Index *index = place->family->general ? &policy->general_directories : &policy->directories;
        Pattern prefix = *pattern;
        int r = 0;

        while (r >= 0 && --prefix.count > 0)
                r = index_add(index, &policy->arena, &prefix, place);
        return r;
}

static int index_path(Loading *loading, const Node *node, const Indexing *indexing, bool with_directories,
                      bool by_name) {
        Policy *policy = indexing->policy;
        Index *index = indexing->family->general ? &policy->general_files : &policy->files;
        Place *place = arena_alloc(loading->arena, 1, sizeof *place);
        Pattern pattern;
        int r = place ? pattern_parse_path(loading, node, &pattern) : -ENOMEM;

        if (r < 0)
                return r;

        *place = (Place){.family = indexing->family, .rank = policy->n_places++, .by_name = by_name};
        if (pattern.shape_name)
                r = find_shape(loading, policy, node, pattern.shape_name, &place->shape);
        if (r >= 0 && with_directories && place->family->action > ACTION_SKIP)
                r = index_directories(policy, &pattern, place);
        return r < 0 ? r : index_add(index, loading->arena, &pattern, place);
}

/* A pattern that ends in a slash stands for the family's `names` in that directory. A general family has too many
 * places and names to index each pair. */
static int index_glob(Loading *loading, const Node *node, void *target) {
        const Indexing *indexing = target;
        char **names = indexing->family->rules->names, any[] = "*", *only_any[] = {any, NULL};
        int r = 0;

        if (!endswith(node->text, "/"))
                return index_path(loading, node, indexing, true, false);
        if (!names)
                return loading_fail(loading, node,
                                    "\"%s\" needs \"*\" or \"**\" after it, or the family needs \"names\"", node->text);

        if (indexing->family->general)
                names = only_any;
        for (char **name = names; r >= 0 && *name; name++) {
                _cleanup_(buffer_done) Buffer text = {0};
                Node file = *node;

                r = buffer_printf(&text, "%s%s", node->text, *name);
                file.text = text.data;
                if (r >= 0)
                        r = index_path(loading, &file, indexing, name == names, names == only_any);
        }
        return r;
}

static int link_family(Loading *loading, Policy *policy, const Family *family) {
        FamilyRules *rules = family->rules;
        const ShapeRules *within;
        int r = check_names(loading, rules);

        if (r >= 0 && rules->within_name) {
                r = find_shape(loading, policy, rules->within_name, rules->within_name->text, &within);
                rules->within = r < 0 ? NULL : &within->shape;
        }
        if (r < 0 || !rules->paths)
                return r;
        return field_each_glob(loading, rules->paths, index_glob, &(Indexing){policy, family});
}

int field_families(Loading *loading, const Node *node, void *target) {
        Policy *policy = target;
        int r = field_each_member(loading, node, add_family, policy);

        for (size_t i = 0; r >= 0 && i < policy->n_families; i++)
                r = link_family(loading, policy, &policy->families[i]);
        return r;
}

const Family *policy_families(const Policy *policy, size_t *ret_count) {
        *ret_count = policy->n_families;
        return policy->families;
}

static const Family *find_family(const Policy *policy, Span name) {
        for (size_t i = 0; i < policy->n_families; i++)
                if (span_is(name, policy->families[i].name))
                        return &policy->families[i];
        return NULL;
}

const Family *policy_family(const Policy *policy, const char *name) {
        return find_family(policy, (Span){name, strlen(name)});
}

const Family *policy_referred_family(const Policy *policy, const char *reference, const char **ret_pick) {
        Span name = {reference, strcspn(reference, "#")};

        *ret_pick = reference[name.size] ? reference + name.size + 1 : NULL;
        return find_family(policy, name);
}

const char *family_syntax(const Family *family, const char *path) {
        const ByName *syntax = by_name(&family->rules->syntaxes, path_name(path));

        return syntax && syntax->reader ? syntax->values[0] : NULL;
}

const Family *family_for_scripts(const Family *family, Action action) {
        const FamilyRules *rules = family->rules;
        const Family *scripts = policy_family(rules->policy, rules->scripts ? rules->scripts->text : SCRIPTS_DEFAULT);

        if (!scripts || action < ACTION_FLAG)
                return NULL;
        if (action == ACTION_FLAG && scripts->rules->milder)
                return policy_family(rules->policy, scripts->rules->milder->text);
        return scripts;
}

const Family *family_for_variables(const Family *family, Action action) {
        const Family *scripts = family_for_scripts(family, action);

        if (scripts && action > ACTION_FLAG && scripts->rules->variables)
                return policy_family(family->rules->policy, scripts->rules->variables->text);

        /* The project's own programs read such a file too, and a hold of all of it would stop them. */
        return family_for_scripts(family, action > ACTION_FLAG ? ACTION_FLAG : action);
}

static bool refer_from_roots(const Referrals *referrals) {
        for (size_t i = 0; i < referrals->count; i++)
                if (referrals->items[i].from == FROM_ROOTS)
                        return true;
        return false;
}

bool family_acts_in_every_root(const Family *family) {
        const FamilyRules *rules = family->rules;

        for (size_t i = 0; rules && i < rules->rules.count; i++)
                if (refer_from_roots(&rules->rules.items[i].refers))
                        return true;
        return rules && (rules->cwd == FROM_ROOTS || refer_from_roots(&rules->mentions));
}
