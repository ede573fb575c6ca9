/* Gathers a policy's sources, and owns what is made from them. */
#include "policy/policy.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/command.h"
#include "base/digest.h"
#include "base/io.h"
#include "base/path.h"
#include "policy/glob.h"
#include "policy/internal.h"

typedef struct Sources {
        PolicySource *items;
        size_t count;
} Sources;

void policy_free(Policy *policy) {
        if (!policy)
                return;

        map_done(&policy->commands);
        map_done(&policy->modules);
        arena_done(&policy->arena);
        free(policy);
}

static int add_source(Policy *policy, const char *name, const char *text, size_t size) {
        PolicySource *source = arena_push(&policy->arena, &policy->sources, &policy->n_sources, sizeof *source);
        Digest chain[2] = {digest_of(&policy->fingerprint, sizeof policy->fingerprint), digest_of(text, size)}, sum;

        if (!source)
                return -ENOMEM;

        sum = digest_of(chain, sizeof chain);
        policy->fingerprint = digest_short(&sum);
        *source = (PolicySource){arena_copy(&policy->arena, name, strlen(name)),
                                 arena_copy(&policy->arena, text ?: "", size), size};
        return source->name && source->text ? 0 : -ENOMEM;
}

static int build(Loading *loading, Policy *policy, const PolicySource *overlays, size_t n_overlays) {
        const Node *tree = NULL;
        int r = 0;

        for (const BuiltinSource *source = builtin_sources; r >= 0 && source->name; source++)
                r = add_source(policy, source->name, (const char *) source->text, source->size);
        policy->n_builtin = policy->n_sources;
        for (size_t i = 0; r >= 0 && i < n_overlays; i++)
                r = add_source(policy, overlays[i].name, overlays[i].text, overlays[i].size);

        for (size_t i = 0; r >= 0 && i < policy->n_sources; i++)
                r = node_overlay(loading, &policy->sources[i], &tree);
        return r < 0 ? r : policy_read(loading, tree, policy);
}

/* Leaves a message that is more exact. */
static int describe(int error, const char *what, const char *cause, char **ret_error) {
        if (ret_error && !*ret_error && asprintf(ret_error, "%s: %s", what, cause ?: strerror(-error)) < 0)
                *ret_error = NULL;
        return error;
}

int policy_parse(const PolicySource *overlays, size_t n_overlays, Policy **ret, char **ret_error) {
        _cleanup_(policy_freep) Policy *policy = calloc(1, sizeof *policy);
        Loading loading = {.arena = policy ? &policy->arena : NULL};
        int r = policy ? build(&loading, policy, overlays, n_overlays) : -ENOMEM;

        if (ret_error)
                *ret_error = TAKE_PTR(loading.error);
        free(loading.error);
        if (r < 0)
                return describe(r, "policy", NULL, ret_error);

        *ret = TAKE_PTR(policy);
        return 0;
}

static void sources_done(Sources *sources) {
        for (size_t i = 0; i < sources->count; i++) {
                free(sources->items[i].name);
                free(sources->items[i].text);
        }
        free(sources->items);
}

static int read_source(Sources *sources, const char *path, char **ret_error) {
        _cleanup_(buffer_done) Buffer text = {0};
        PolicySource *source;
        int r = io_read_file(AT_FDCWD, path, POLICY_SIZE_MAX, &text);

        if (r < 0)
                return describe(r, path,
                                r == -EFBIG    ? "larger than 1 MiB"
                                : r == -EBADFD ? "not a regular file"
                                               : NULL,
                                ret_error);

        source = array_push(&sources->items, &sources->count, sizeof *source);
        if (!source)
                return -ENOMEM;

        source->size = text.size;
        source->text = buffer_take(&text);
        source->name = strdup(path);
        return source->text && source->name ? 0 : -ENOMEM;
}

static int is_drop_in(const struct dirent *entry) {
        return entry->d_name[0] != '.' && (endswith(entry->d_name, ".yaml") || endswith(entry->d_name, ".yml"));
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
        return strcmp((*a)->d_name, (*b)->d_name);
}

static int read_drop_ins(Sources *sources, const char *dir, char **ret_error) {
        _cleanup_free_ struct dirent **entries = NULL;
        int r = 0, n = scandir(dir, &entries, is_drop_in, compare_names);

        if (n < 0)
                return errno == ENOENT ? 0 : describe(negative_errno(), dir, NULL, ret_error);

        for (int i = 0; i < n; i++) {
                char path[PATH_MAX];

                if (r >= 0)
                        r = path_join(dir, entries[i]->d_name, path);
                if (r >= 0)
                        r = read_source(sources, path, ret_error);
                free(entries[i]);
        }
        return r;
}

int policy_load(const char *drop_in_dir, char *const *files, Policy **ret, char **ret_error) {
        _cleanup_(sources_done) Sources sources = {0};
        _cleanup_(policy_freep) Policy *policy = NULL;
        int r;

        if (ret_error)
                *ret_error = NULL;

        r = drop_in_dir ? read_drop_ins(&sources, drop_in_dir, ret_error) : 0;
        for (; r >= 0 && files && *files; files++)
                r = read_source(&sources, *files, ret_error);
        if (r >= 0)
                r = policy_parse(sources.items, sources.count, &policy, ret_error);
        if (r >= 0)
                r = policy_add_user_homes(policy);
        if (r < 0)
                return describe(r, "policy", NULL, ret_error);

        *ret = TAKE_PTR(policy);
        return 0;
}

const PolicySource *policy_overlays(const Policy *policy, size_t *ret_count) {
        *ret_count = policy->n_sources - policy->n_builtin;
        return policy->sources + policy->n_builtin;
}

int64_t policy_fingerprint(const Policy *policy) {
        return policy->fingerprint;
}

bool policy_is_command(const Policy *policy, const char *name) {
        return globs_match(policy->settings.commands, name, false) ||
               command_is_installed(policy->settings.command_directories, name);
}
