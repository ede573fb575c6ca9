#include "policy/match.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/strv.h"
#include "policy/family.h"
#include "policy/glob.h"
#include "policy/internal.h"

/* How far above the start of a pattern `within` looks: enough for local/lib/python3.11/site-packages. */
#define WITHIN_LEVELS 4

typedef struct Matching {
        const Policy *policy;
        const char *path;
        MatchProbe probe;
        void *userdata;
        Match *matches;
        size_t ranks[MATCHES_MAX];
        size_t count;
        bool overflowed;
        bool inert; /* the file is known not to be executable */
        bool link;
        size_t base;
} Matching;

mode_t match_probe_stat(const char *path, void *userdata) {
        struct stat st;

        return stat(path, &st) == 0 || lstat(path, &st) == 0 ? st.st_mode & MATCH_PROBE_BITS : 0;
}

/* The length of the parent of the directory that ends at `end`, where 0 stands for "/". */
static size_t parent_of(const char *path, size_t end) {
        const char *slash = memrchr(path, '/', end);

        return slash ? (size_t) (slash - path) : 0;
}

/* The length of the path's start that is this home, or 0. */
static size_t home_length(const Pattern *home, const char *path, size_t length) {
        size_t end = 0;

        for (size_t i = 0; i < home->count; i++) {
                size_t start = end + 1;

                if (start >= length)
                        return 0;
                end = (size_t) (strchrnul(path + start, '/') - path);
                if (!glob_match(home->parts[i], path + start, end - start, false))
                        return 0;
        }
        return end;
}

static bool is_home(const Policy *policy, const char *path, size_t length) {
        for (size_t i = 0; length > 0 && i < policy->homes.count; i++)
                if (home_length(&policy->homes.items[i], path, length) == length)
                        return true;
        return false;
}

size_t policy_home_length(const Policy *policy, const char *path) {
        size_t longest = 0, length = strlen(path);

        for (size_t i = 0; i < policy->homes.count; i++) {
                size_t n = home_length(&policy->homes.items[i], path, length);

                longest = n > longest ? n : longest;
        }
        return longest;
}

static bool has_shape_by_name(const ShapeRules *shape, const char *path, size_t length) {
        size_t start = parent_of(path, length) + 1;

        STRV_FOREACH(name, shape->names)
                if (start + strlen(*name) == length && memcmp(path + start, *name, length - start) == 0)
                        return true;
        return false;
}

static bool is_shape_name(const Policy *policy, const char *path) {
        for (size_t i = 0; i < policy->n_shapes; i++)
                if (strv_contains(policy->shapes[i].names, path_name(path)))
                        return true;
        return false;
}

static bool contains_all(const Matching *matching, size_t length, char *const *names) {
        char path[PATH_MAX];

        /* A name that does not fit counts as there: a loader that works with relative paths would find it. */
        STRV_FOREACH(name, names)
                if (path_join(path_prefix(matching->path, length ?: 1, path), *name, path) >= 0 &&
                    matching->probe(path, matching->userdata) == 0)
                        return false;
        return true;
}

static bool contains_any(const Matching *matching, size_t length, char *const *names) {
        STRV_FOREACH(name, names)
                if (contains_all(matching, length, (char *[]){*name, NULL}))
                        return true;
        return false;
}

static bool has_shape(const Matching *matching, const ShapeRules *shape, size_t length) {
        if (has_shape_by_name(shape, matching->path, length))
                return true;

        for (size_t i = 0; i < shape->n_contents; i++)
                if (contains_all(matching, length, shape->contents[i]))
                        return true;
        return false;
}

static bool starts_right(const Pattern *pattern, const void *value, size_t start, void *userdata) {
        const Matching *matching = userdata;

        return pattern->start != START_HOME || is_home(matching->policy, matching->path, start);
}

static bool starts_below_base(const Pattern *pattern, const void *value, size_t start, void *userdata) {
        const Matching *matching = userdata;

        return pattern->start == START_ANYWHERE ? start >= matching->base
                                                : starts_right(pattern, value, start, userdata);
}

static bool excepts_below(const Family *family, const char *path, size_t base) {
        const FamilyRules *rules = family->rules;

        if (rules->except.count > 0 &&
            patterns_search(&rules->except, path, starts_below_base, &(Matching){rules->policy, path, .base = base}))
                return true;
        return rules->project_only && index_search(&rules->policy->installed, path, NULL, NULL);
}

/* The words by which the shape rule tells state from configuration say nothing about a file that is pointed at. */
bool family_excepts(const Family *family, const char *path) {
        return family->general != GENERAL_SHAPE && excepts_below(family, path, 0);
}

/* All that can be told from the text. */
static bool applies(Matching *matching, const Pattern *pattern, const Place *place, size_t start) {
        return starts_right(pattern, place, start, matching) && !family_excepts(place->family, matching->path);
}

static void find_within(const Matching *matching, Match *match) {
        const Shape *within = match->family->rules->within;
        size_t length = match->base_length;

        for (unsigned i = 0; within && length > 1 && i < WITHIN_LEVELS; i++, length = parent_of(matching->path, length))
                if (has_shape(matching, policy_shape(matching->policy, within->name), length)) {
                        match->shape = within;
                        match->shape_length = length;
                        return;
                }
}

static bool comes_before(const Match *a, size_t a_rank, const Match *b, size_t b_rank) {
        return a->family->action != b->family->action ? a->family->action > b->family->action : a_rank < b_rank;
}

static void remove_match(Matching *matching, size_t i) {
        for (matching->count--; i < matching->count; i++) {
                matching->matches[i] = matching->matches[i + 1];
                matching->ranks[i] = matching->ranks[i + 1];
        }
}

/* Keeps the first pattern of each family, and the strongest families if there are too many. */
static void add_match(Matching *matching, const Match *match, size_t rank) {
        size_t i;

        for (i = 0; i < matching->count; i++)
                if (matching->matches[i].family == match->family) {
                        if (matching->ranks[i] <= rank)
                                return;
                        remove_match(matching, i);
                        break;
                }

        matching->overflowed |= matching->count == MATCHES_MAX;
        for (i = matching->count; i > 0 && comes_before(match, rank, &matching->matches[i - 1], matching->ranks[i - 1]);
             i--)
                if (i < MATCHES_MAX) {
                        matching->matches[i] = matching->matches[i - 1];
                        matching->ranks[i] = matching->ranks[i - 1];
                }
        if (i < MATCHES_MAX) {
                matching->matches[i] = *match;
                matching->ranks[i] = rank;
        }
        matching->count += matching->count < MATCHES_MAX;
}

static bool on_match(const Pattern *pattern, const void *value, size_t start, void *userdata) {
        Matching *matching = userdata;
        const Place *place = value;
        Match match = {.family = place->family, .base_length = start ?: 1};

        if (!applies(matching, pattern, place, start))
                return false;

        if (place->shape) {
                if (!has_shape(matching, place->shape, start))
                        return false;
                match.shape = &place->shape->shape;
                match.shape_length = match.base_length;
                match.by_shape = !has_shape_by_name(place->shape, matching->path, start);
        } else
                find_within(matching, &match);

        if (match.shape || !patterns_search(&place->family->rules->only_within, matching->path, starts_right,
                                            &(Matching){matching->policy, matching->path}))
                add_match(matching, &match, place->rank);
        return false;
}

/* The name is the part that the pattern's first glob matched. A module's ends at its first dot. */
static bool has_system_name(const Matching *matching, const Pattern *pattern, General general, size_t start) {
        const char *name = matching->path + start + 1;
        size_t i = 0;

        for (; i < pattern->count && glob_is_literal(pattern->parts[i]); i++)
                name += strlen(pattern->parts[i]) + 1;
        if (i == pattern->count)
                return false;
        if (general == GENERAL_MODULE)
                return map_get(&matching->policy->modules, name, strcspn(name, "./"));
        return !matching->inert && map_get(&matching->policy->commands, name, strcspn(name, "/"));
}

/* All that can be told from the text, for a file or a directory on its way. A project may itself lie in a directory
 * called "tmp" or "state", so the shape rule's exceptions count only below it. */
static bool applies_generally(Matching *matching, const Pattern *pattern, const Place *place, size_t start) {
        const Family *family = place->family;

        if (family->action == ACTION_RECORD || !starts_right(pattern, place, start, matching))
                return false;
        if (family->general == GENERAL_HELPER)
                return !matching->inert && !matching->link && !excepts_below(family, matching->path, start);
        if (family_shadows(family))
                return has_system_name(matching, pattern, family->general, start) &&
                       !excepts_below(family, matching->path, 0);
        return !(family->rules->at_top && is_home(matching->policy, matching->path, start)) &&
               !excepts_below(family, matching->path, start);
}

static bool on_general_candidate(const Pattern *pattern, const void *value, size_t start, void *userdata) {
        Matching *matching = userdata;
        const Place *place = value;

        return starts_right(pattern, place, start, matching) &&
               (!place->by_name || family_takes_name(place->family, path_name(matching->path))) &&
               applies_generally(matching, pattern, place, start);
}

static bool on_general_match(const Pattern *pattern, const void *value, size_t start, void *userdata) {
        Matching *matching = userdata;
        const Place *place = value;
        const FamilyRules *rules = place->family->rules;
        char *const *tops = matching->policy->settings.project_markers;
        Match match = {.family = place->family, .base_length = start ?: 1};

        if (!on_general_candidate(pattern, place, start, matching) ||
            (rules->at_top && !contains_any(matching, start, tops)))
                return false;

        if (place->family->general == GENERAL_COMMAND || place->family->general == GENERAL_HELPER) {
                mode_t mode = matching->probe(matching->path, matching->userdata);

                if (S_ISDIR(mode) || !(mode & 0111))
                        return false;
        }

        /* Hooks run at a project's top, where an agent could add the marker too. */
        match.in_package =
                contains_any(matching, start, rules->package_markers) && !contains_any(matching, start, tops);
        add_match(matching, &match, place->rank);
        return false;
}

size_t policy_match(const Policy *policy, const char *path, MatchProbe probe, void *userdata,
                    Match ret[static MATCHES_MAX]) {
        Matching matching = {policy, path, probe, userdata, ret};

        /* ".git" is a trigger as a file, and no more than a place as a directory. */
        if (is_shape_name(policy, path) && S_ISDIR(probe(path, userdata)))
                return 0;

        index_search(&policy->files, path, on_match, &matching);
        if (matching.count == 0)
                index_search(&policy->general_files, path, on_general_match, &matching);

        /* The last place stands for every family from there on. To one for scripts, any change counts. */
        if (matching.overflowed) {
                const Family *last = ret[MATCHES_MAX - 1].family;

                ret[MATCHES_MAX - 1].family = family_for_scripts(last, last->action) ?: last;
        }
        return matching.count;
}

static bool is_anchor(const ShapeRules *shape, const char *name) {
        return shape->shape.anchor && shape->shape.anchor[0] == name[0] && streq(shape->shape.anchor, name);
}

const Shape *policy_match_anchor(const Policy *policy, const char *path, MatchProbe probe, void *userdata) {
        const Matching matching = {policy, path, probe, userdata};

        for (size_t i = 0; i < policy->n_shapes; i++)
                if (is_anchor(&policy->shapes[i], path_name(path)) &&
                    has_shape(&matching, &policy->shapes[i], parent_of(path, strlen(path))))
                        return &policy->shapes[i].shape;
        return NULL;
}

bool policy_is_environment(const Policy *policy, const char *dir, MatchProbe probe, void *userdata) {
        const Matching matching = {policy, dir, probe, userdata};

        for (size_t i = 0; i < policy->n_shapes; i++)
                if (policy->shapes[i].shape.environment && has_shape(&matching, &policy->shapes[i], strlen(dir)))
                        return true;
        return false;
}

static bool on_candidate(const Pattern *pattern, const void *value, size_t start, void *userdata) {
        Matching *matching = userdata;
        const Place *place = value;

        return place->family->action > ACTION_RECORD && applies(matching, pattern, place, start);
}

bool policy_may_name(const Policy *policy, const char *path) {
        return index_search(&policy->files, path, on_candidate, &(Matching){policy, path});
}

bool policy_may_match(const Policy *policy, const char *path) {
        const char *name = path_name(path);

        for (size_t i = 0; i < policy->n_shapes; i++)
                if (is_anchor(&policy->shapes[i], name))
                        return true;
        return policy_may_name(policy, path);
}

bool policy_may_match_general(const Policy *policy, const char *path, bool executable) {
        return index_search(&policy->general_files, path, on_general_candidate,
                            &(Matching){policy, path, .inert = !executable});
}

bool policy_is_marker(const Policy *policy, const char *name) {
        for (size_t i = 0; i < policy->n_shapes; i++)
                if (strv_contains(policy->shapes[i].shape.markers, name))
                        return true;
        return strv_contains(policy->settings.project_markers, name);
}

bool policy_names_directory(const Policy *policy, const char *dir) {
        size_t length = strlen(dir);

        return is_shape_name(policy, dir) || is_home(policy, dir, length) ||
               index_search(&policy->directories, dir, on_candidate, &(Matching){policy, dir});
}

static bool on_general_directory(const Pattern *pattern, const void *value, size_t start, void *userdata) {
        Matching *matching = userdata;
        size_t globs = 0;

        for (size_t i = 0; matching->link && i < pattern->count; i++)
                globs += !glob_is_literal(pattern->parts[i]);
        return globs <= 1 && applies_generally(matching, pattern, value, start);
}

bool policy_names_general_directory(const Policy *policy, const char *dir, bool link) {
        return index_search(&policy->general_directories, dir, on_general_directory,
                            &(Matching){policy, dir, .link = link});
}

bool policy_is_dormant(const Policy *policy, const char *path) {
        return index_search(&policy->dormant, path, NULL, NULL) && !index_search(&policy->awake, path, NULL, NULL);
}

bool family_takes_name(const Family *family, const char *name) {
        return !family->rules->names || globs_match(family->rules->names, name, false);
}
