/* Matching, inspection and stock content under the default policy. An input is a path below a home directory, a
 * newline, and the file. What comes out must be something that the daemon accepts from a worker. */
#include <limits.h>
#include <sys/stat.h>

#include "fuzz.h"
#include "inspect/stock.h"
#include "policy/match.h"

#define HOME "/home/user"

static mode_t probe(const char *path, void *userdata) {
        return endswith(path, "/objects") || endswith(path, "/refs") ? S_IFDIR : S_IFREG;
}

static void check(const Policy *policy, const Stock *stock, const Subject *subject) {
        _cleanup_(directives_done) Directives directives = {0}, copy = {0};
        _cleanup_json_ json_t *json = NULL;

        require(inspect(stock, subject, &directives) >= 0);
        for (size_t i = 0; i < directives.count; i++)
                require(directives.items[i].offset + directives.items[i].length <= subject->size);

        json = directives_to_json(&directives);
        require(json && directives_from_json(json, &copy) >= 0 && copy.count == directives.count);
}

static bool is_normal(const char *path) {
        return !strstr(path, "//") && !strstr(path, "/./") && !strstr(path, "/../") && !endswith(path, "/") &&
               !endswith(path, "/.") && !endswith(path, "/..");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        static Policy *policy;
        static Stock *stock;
        const char *text = (const char *) data, *newline = memchr(text, '\n', size);
        char path[PATH_MAX], base[PATH_MAX], *error;
        Match matches[MATCHES_MAX];
        size_t n_matches, n_families;
        const Family *families;
        Subject subject = {
                .path = path,
                .base = base,
                .home = HOME,
                .roots = (char *[]){(char *) HOME "/app", NULL},
                .shadows = size % 8 == 0,
        };

        if (!policy)
                require(policy_parse(NULL, 0, &policy, &error) >= 0 && policy_add_home(policy, HOME) >= 0 &&
                        stock_load(policy, &stock) >= 0);
        if (!newline)
                return 0;
        snprintf(path, sizeof path, HOME "/%.*s", (int) (newline - text), text);
        if (!is_normal(path))
                return 0;

        subject.data = newline + 1;
        subject.size = size - (size_t) (subject.data - text);
        n_matches = policy_match(policy, path, probe, NULL, matches);
        for (size_t i = 0; i < n_matches; i++) {
                snprintf(base, sizeof base, "%.*s", (int) matches[i].base_length, path);
                subject.family = matches[i].family;
                check(policy, stock, &subject);
        }

        /* A reference can give any file to any family. */
        families = policy_families(policy, &n_families);
        snprintf(base, sizeof base, HOME "/app");
        subject.family = &families[strlen(path) * 7 % n_families];
        check(policy, stock, &subject);
        return 0;
}
