#include "inspect/repository.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/path.h"
#include "base/strv.h"

#define CONFIG_SIZE_MAX ((size_t) 1 << 20)
#define WORKTREES_LOOKED_AT_MAX 512

void repository_done(Repository *repository) {
        free(repository->common_dir);
        strv_free(repository->roots);
        *repository = (Repository){0};
}

static bool has_entry(const char *dir, const char *name) {
        char path[PATH_MAX];
        struct stat st;

        return path_join(dir, name, path) >= 0 && lstat(path, &st) == 0;
}

static bool is_git_dir(const char *dir) {
        return has_entry(dir, "HEAD") &&
               (has_entry(dir, "commondir") || (has_entry(dir, "objects") && has_entry(dir, "refs")));
}

static bool resolve(const char *dir, const char *name, char ret[static PATH_MAX]) {
        char path[PATH_MAX];

        return path_join(name[0] == '/' ? "" : dir, name, path) >= 0 && realpath(path, ret);
}

/* Where the one-line file `name` points. */
static bool read_pointer(const char *dir, const char *name, const char *prefix, char ret[static PATH_MAX]) {
        _cleanup_(buffer_done) Buffer text = {0};
        char path[PATH_MAX];

        if (path_join(dir, name, path) < 0 || io_read_file(AT_FDCWD, path, PATH_MAX, &text) < 0)
                return false;

        while (text.size > 0 && (text.data[text.size - 1] == '\n' || text.data[text.size - 1] == '\r'))
                buffer_truncate(&text, text.size - 1);
        return text.size > strlen(prefix) && startswith(text.data, prefix) &&
               resolve(dir, text.data + strlen(prefix), ret);
}

/* The git directory of a working tree's top. */
static bool git_dir_of(const char *root, char ret[static PATH_MAX]) {
        struct stat st;

        if (!has_entry(root, ".git"))
                return false;
        return read_pointer(root, ".git", "gitdir: ", ret) ||
               (resolve(root, ".git", ret) && stat(ret, &st) == 0 && S_ISDIR(st.st_mode));
}

static int add_root(Repository *repository, const char *root) {
        if (strv_contains(repository->roots, root))
                return 0;
        if (strv_length(repository->roots) < ROOTS_MAX)
                return strv_add(&repository->roots, root);

        repository->more_roots = true;
        return 0;
}

/* A submodule's working tree, as git writes it down. This runs with privileges, so it uses no parser: the line is
 * only a hint, and counts if that working tree points back here. */
static bool configured_root(Repository *repository, char ret[static PATH_MAX]) {
        static const char key[] = "\n\tworktree = ";
        _cleanup_(buffer_done) Buffer text = {0};
        const char *git_dir = repository->common_dir;
        char path[PATH_MAX], *value;
        int r = path_join(git_dir, "config", path) ?: io_read_file(AT_FDCWD, path, CONFIG_SIZE_MAX, &text);

        repository->more_roots |= r == -EFBIG;
        if (r < 0)
                return false;

        value = text.data ? strstr(text.data, key) : NULL;
        if (!value)
                return false;

        value += strlen(key);
        value[strcspn(value, "\n")] = 0;
        return resolve(git_dir, value, ret) && git_dir_of(ret, path) && streq(path, git_dir);
}

static int add_main_root(Repository *repository) {
        char root[PATH_MAX];

        if (streq(path_name(repository->common_dir), ".git"))
                return add_root(repository, path_parent(repository->common_dir, root));
        return configured_root(repository, root) ? add_root(repository, root) : 0;
}

static int add_linked_roots(Repository *repository) {
        _cleanup_(closedirp) DIR *listing = NULL;
        char worktrees[PATH_MAX], dir[PATH_MAX], path[PATH_MAX];
        const struct dirent *entry;
        int r = 0;

        if (path_join(repository->common_dir, "worktrees", worktrees) < 0 || !(listing = opendir(worktrees)))
                return 0;

        for (unsigned n = 0; r >= 0 && n <= WORKTREES_LOOKED_AT_MAX && (entry = readdir(listing)); n++)
                if (n == WORKTREES_LOOKED_AT_MAX)
                        repository->more_roots = true;
                else if (!streq(entry->d_name, "..") && path_join(worktrees, entry->d_name, dir) >= 0 &&
                         read_pointer(dir, "gitdir", "", path))
                        r = add_root(repository, path_parent(path, path));
        return r;
}

static int describe_repository(const char *git_dir, const char *root, Repository *ret) {
        _cleanup_(repository_done) Repository repository = {0};
        char common[PATH_MAX];
        int r;

        repository.common_dir = strdup(read_pointer(git_dir, "commondir", "", common) ? common : git_dir);
        r = !repository.common_dir ? -ENOMEM : root ? add_root(&repository, root) : 0;
        if (r >= 0)
                r = add_main_root(&repository);
        if (r >= 0)
                r = add_linked_roots(&repository);
        if (r < 0)
                return r;

        *ret = repository;
        repository = (Repository){0};
        return 0;
}

int repository_find(const char *path, Repository *ret) {
        char dir[PATH_MAX], git_dir[PATH_MAX];
        struct stat st;

        if (path[0] != '/' || strlen(path) >= PATH_MAX)
                return -ENOENT;

        if (stat(path, &st) == 0 && S_ISDIR(st.st_mode))
                path_prefix(path, strlen(path), dir);
        else
                path_parent(path, dir);

        for (;; path_parent(dir, dir)) {
                if (git_dir_of(dir, git_dir))
                        return describe_repository(git_dir, dir, ret);
                /* By its name too, because git init writes the config before the objects. */
                if ((streq(path_name(dir), ".git") || is_git_dir(dir)) && realpath(dir, git_dir))
                        return describe_repository(git_dir, NULL, ret);
                if (streq(dir, "/"))
                        return -ENOENT;
        }
}
