#include "inspect/stock.h"

#include <glob.h>
#include <sys/stat.h>

#include "base/map.h"
#include "base/path.h"
#include "base/strv.h"
#include "inspect/stock-original.h"
#include "policy/glob.h"
#include "policy/stock-rules.h"

typedef struct Original {
        Template template; /* after stock_load() */
        uint64_t stamp;    /* after stock_survey() */
        char name[NAME_MAX + 1];
} Original;

/* What is installed for one rule. */
typedef struct Installed {
        const StockRule *rule;
        const char *only_name; /* of the originals to look for, or NULL */
        Original *originals;
        size_t n_originals;
} Installed;

struct Stock {
        size_t count;
        Installed items[];
};

typedef int (*OriginalVisitor)(Installed *installed, const char *path, const char *member);

/* Narrows the last component to the one name, which saves listing its directory. */
static char *make_pattern(const char *original, const char *only_name) {
        _cleanup_free_ char *name = NULL;
        const char *last = path_name(original);
        char *pattern;

        if (!only_name || strchr(original, '!') || !glob_match(last, only_name, strlen(only_name), false))
                return strndup(original, strcspn(original, "!"));

        name = glob_escape(only_name);
        return name && asprintf(&pattern, "%.*s%s", (int) (last - original), original, name) >= 0 ? pattern : NULL;
}

static int visit_glob(Installed *installed, const char *original, OriginalVisitor visit) {
        _cleanup_free_ char *pattern = make_pattern(original, installed->only_name);
        _cleanup_(globfree) glob_t found = {0};
        const char *mark = strchr(original, '!');
        int r = 0;

        if (!pattern || glob(pattern, 0, NULL, &found) == GLOB_NOSPACE)
                return -ENOMEM;
        for (size_t i = 0; r >= 0 && i < found.gl_pathc; i++)
                r = visit(installed, found.gl_pathv[i], mark ? mark + 1 : NULL);
        return r;
}

static int visit_originals(Installed *installed, OriginalVisitor visit) {
        STRV_FOREACH(original, installed->rule->originals) {
                int r = visit_glob(installed, *original, visit);

                if (r < 0)
                        return r;
        }
        return 0;
}

static int keep(Installed *installed, Original original, const char *name) {
        if (strlen(name) >= sizeof original.name)
                return 0;
        if (!array_push(&installed->originals, &installed->n_originals, sizeof original))
                return -ENOMEM;

        memcpy(original.name, name, strlen(name));
        installed->originals[installed->n_originals - 1] = original;
        return 0;
}

static int add_stamp(Installed *installed, const char *path, const char *member) {
        uint64_t facts[3];
        struct stat st;

        if (stat(path, &st) < 0)
                return 0;

        facts[0] = st.st_ino;
        facts[1] = (uint64_t) st.st_size;
        facts[2] = (uint64_t) clock_from_timespec(&st.st_ctim);
        return keep(installed, (Original){.stamp = map_hash(1, facts, sizeof facts)}, path_name(member ?: path));
}

/* Narrows the text to what stands between the rule's `from` and `to`. */
static bool cut_out(const StockRule *rule, const char **text, size_t *size) {
        const char *from, *to;

        if (!rule->from)
                return true;

        from = strstr(*text, rule->from);
        to = from ? strstr(from + strlen(rule->from), rule->to) : NULL;
        if (!to)
                return false;

        *text = from + strlen(rule->from);
        *size = (size_t) (to - *text);
        return true;
}

/* An original that cannot be used only means that its copies are not stock. */
static int add_original(Installed *installed, const char *path, const char *member) {
        _cleanup_(buffer_done) Buffer content = {0};
        const StockRule *rule = installed->rule;
        int r = original_read(path, member, &content);
        const char *text = buffer_string(&content);
        size_t size = content.size;
        Original original = {0};

        if (r < 0 || !cut_out(rule, &text, &size))
                return r == -ENOMEM ? r : 0;
        r = template_from_original(text, size, rule->placeholders, &original.template);
        if (r < 0)
                return r == -ENOMEM ? r : 0;
        return keep(installed, original, path_name(member ?: path));
}

static int stock_new(const Policy *policy, OriginalVisitor visit, Stock **ret) {
        const StockRules *rules = policy_stock(policy);
        _cleanup_(stock_freep) Stock *stock = calloc(1, sizeof *stock + rules->count * sizeof *stock->items);

        if (!stock)
                return -ENOMEM;

        stock->count = rules->count;
        for (size_t i = 0; i < rules->count; i++) {
                int r;

                stock->items[i].rule = &rules->items[i];
                r = visit_originals(&stock->items[i], visit);
                if (r < 0)
                        return r;
        }

        *ret = TAKE_PTR(stock);
        return 0;
}

int stock_load(const Policy *policy, Stock **ret) {
        return stock_new(policy, add_original, ret);
}

int stock_survey(const Policy *policy, Stock **ret) {
        return stock_new(policy, add_stamp, ret);
}

void stock_free(Stock *stock) {
        for (size_t i = 0; stock && i < stock->count; i++)
                free(stock->items[i].originals);
        free(stock);
}

static bool applies(const StockRule *rule, const Subject *subject) {
        return strv_contains(rule->families, subject->family->name) && globs_match(rule->paths, subject->path, false) &&
               (!subject->shadows || !rule->shadowing || globs_match(rule->shadowing, path_name(subject->path), false));
}

static bool stands_for(const Installed *installed, const Original *original, const char *path) {
        return !installed->rule->same_name || streq(original->name, path_name(path));
}

static bool body_matches(const Installed *installed, const Filling *filling, const char *data, size_t size) {
        const StockRule *rule = installed->rule;

        for (size_t i = 0; i < installed->n_originals; i++) {
                const Original *original = &installed->originals[i];

                if (stands_for(installed, original, filling->path) &&
                    template_matches(&original->template, filling, data, size))
                        return true;
        }
        for (size_t i = 0; i < rule->known.count; i++)
                if (template_matches(&rule->known.items[i], filling, data, size))
                        return true;
        return false;
}

static size_t size_of_lines(const Subject *subject, unsigned lines) {
        size_t size = 0;

        while (lines > 0 && size < subject->size)
                lines -= subject->data[size++] == '\n';
        return size;
}

static bool file_matches(const Installed *installed, const Subject *subject, char ret_program[static PATH_MAX]) {
        const StockRule *rule = installed->rule;
        Filling filling = {.path = subject->path,
                           .quotings = rule->quotings,
                           .refused = rule->refused,
                           .programs = rule->programs,
                           .ret_program = ret_program};

        for (size_t i = 0; i < rule->n_heads; i++) {
                size_t size = size_of_lines(subject, rule->heads[i].lines);

                if (template_matches(&rule->heads[i].template, &filling, subject->data, size))
                        return body_matches(installed, &filling, subject->data + size, subject->size - size);
        }
        return rule->n_heads == 0 && body_matches(installed, &filling, subject->data, subject->size);
}

const StockRule *stock_find(const Stock *stock, const Subject *subject, char ret_program[static PATH_MAX]) {
        ret_program[0] = 0;
        for (size_t i = 0; i < stock->count && subject->size > 0; i++)
                if (applies(stock->items[i].rule, subject) && file_matches(&stock->items[i], subject, ret_program))
                        return stock->items[i].rule;
        return NULL;
}

static uint64_t sum_stamps(const Installed *installed, const char *path) {
        uint64_t sum = 0;

        for (size_t i = 0; i < installed->n_originals; i++)
                if (stands_for(installed, &installed->originals[i], path))
                        sum += installed->originals[i].stamp;
        return sum;
}

static bool has_changed(const Installed *before, const char *path) {
        Installed now = {.rule = before->rule, .only_name = before->rule->same_name ? path_name(path) : NULL};
        bool changed = visit_originals(&now, add_stamp) >= 0 && sum_stamps(&now, path) != sum_stamps(before, path);

        free(now.originals);
        return changed;
}

bool stock_is_outdated(const Stock *stock, const Subject *subject) {
        for (size_t i = 0; i < stock->count; i++)
                if (applies(stock->items[i].rule, subject) && has_changed(&stock->items[i], subject->path))
                        return true;
        return false;
}
