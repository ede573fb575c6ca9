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
        free(repository->git_dir);
        strv_free(repository->roots);
        *repository = (Repository){0};
}

typedef struct Finder {
        RepositoryOpener open;
        void *userdata;
} Finder;

int repository_open_plainly(const char *path, bool follow, char ret_real[static PATH_MAX], void *userdata) {
        _cleanup_close_ int fd = io_open(AT_FDCWD, path, O_PATH | (follow ? 0 : O_NOFOLLOW), 0);
        int r = fd < 0 ? fd : io_path(fd, ret_real);

        return r < 0 ? r : take_fd(&fd);
}

static int open_entry(const Finder *finder, const char *dir, const char *name, bool follow,
                      char ret_real[static PATH_MAX]) {
        char path[PATH_MAX];
        int r = path_join(name[0] == '/' ? "" : dir, name, path);

        return r < 0 ? r : finder->open(path, follow, ret_real, finder->userdata);
}

static bool has_entry(const Finder *finder, const char *dir, const char *name) {
        char real[PATH_MAX];
        _cleanup_close_ int fd = open_entry(finder, dir, name, false, real);

        return fd >= 0;
}

/* Returns the mode of what the name leads to, or 0. */
static mode_t resolve(const Finder *finder, const char *dir, const char *name, char ret[static PATH_MAX]) {
        _cleanup_close_ int fd = open_entry(finder, dir, name, true, ret);
        struct stat st;

        return fd >= 0 && fstat(fd, &st) == 0 ? st.st_mode : 0;
}

static int read_entry(const Finder *finder, const char *dir, const char *name, size_t limit, Buffer *text) {
        char real[PATH_MAX];
        _cleanup_close_ int fd = open_entry(finder, dir, name, true, real);

        return fd < 0 ? fd : io_read_place(fd, limit, text);
}

static bool is_git_dir(const Finder *finder, const char *dir) {
        return has_entry(finder, dir, "HEAD") &&
               (has_entry(finder, dir, "commondir") ||
                (has_entry(finder, dir, "objects") && has_entry(finder, dir, "refs")));
}

/* Where the one-line file `name` points. */
static bool read_pointer(const Finder *finder, const char *dir, const char *name, const char *prefix,
                         char ret[static PATH_MAX]) {
        _cleanup_(buffer_done) Buffer text = {0};

        if (read_entry(finder, dir, name, PATH_MAX, &text) < 0)
                return false;

        while (text.size > 0 && (text.data[text.size - 1] == '\n' || text.data[text.size - 1] == '\r'))
                buffer_truncate(&text, text.size - 1);
        return text.size > strlen(prefix) && startswith(text.data, prefix) &&
               resolve(finder, dir, text.data + strlen(prefix), ret);
}

/* The git directory of a working tree's top. */
static bool git_dir_of(const Finder *finder, const char *root, char ret[static PATH_MAX]) {
        if (!has_entry(finder, root, ".git"))
                return false;
        return read_pointer(finder, root, ".git", "gitdir: ", ret) || S_ISDIR(resolve(finder, root, ".git", ret));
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
static bool configured_root(const Finder *finder, Repository *repository, char ret[static PATH_MAX]) {
        static const char key[] = "\n\tworktree = ";
        _cleanup_(buffer_done) Buffer text = {0};
        const char *git_dir = repository->common_dir;
        char path[PATH_MAX], *value;
        int r = read_entry(finder, git_dir, "config", CONFIG_SIZE_MAX, &text);

        repository->more_roots |= r == -EFBIG;
        if (r < 0)
                return false;

        value = text.data ? strstr(text.data, key) : NULL;
        if (!value)
                return false;

        value += strlen(key);
        value[strcspn(value, "\n")] = 0;
        return resolve(finder, git_dir, value, ret) && git_dir_of(finder, ret, path) && streq(path, git_dir);
}

static int add_main_root(const Finder *finder, Repository *repository) {
        char root[PATH_MAX];

        if (streq(path_name(repository->common_dir), ".git"))
                return add_root(repository, path_parent(repository->common_dir, root));
        return configured_root(finder, repository, root) ? add_root(repository, root) : 0;
}

static int add_linked_roots(const Finder *finder, Repository *repository) {
        _cleanup_(closedirp) DIR *listing = NULL;
        char worktrees[PATH_MAX], dir[PATH_MAX], path[PATH_MAX];
        _cleanup_close_ int fd = open_entry(finder, repository->common_dir, "worktrees", true, worktrees);
        char link[IO_LINK_MAX];
        const struct dirent *entry;
        int r = 0;

        if (fd < 0 || !(listing = opendir(io_link(fd, link))))
                return 0;

        for (unsigned n = 0; r >= 0 && n <= WORKTREES_LOOKED_AT_MAX && (entry = readdir(listing)); n++)
                if (n == WORKTREES_LOOKED_AT_MAX)
                        repository->more_roots = true;
                else if (!streq(entry->d_name, "..") && path_join(worktrees, entry->d_name, dir) >= 0 &&
                         read_pointer(finder, dir, "gitdir", "", path))
                        r = add_root(repository, path_parent(path, path));
        return r;
}

static int describe_repository(const Finder *finder, const char *git_dir, const char *root, Repository *ret) {
        _cleanup_(repository_done) Repository repository = {0};
        char common[PATH_MAX];
        int r;

        repository.common_dir = strdup(read_pointer(finder, git_dir, "commondir", "", common) ? common : git_dir);
        repository.git_dir = strdup(git_dir);
        r = !repository.common_dir || !repository.git_dir ? -ENOMEM : root ? add_root(&repository, root) : 0;
        if (r >= 0)
                r = add_main_root(finder, &repository);
        if (r < 0)
                return r;

        *ret = repository;
        repository = (Repository){0};
        return 0;
}

int repository_find_near(const char *path, RepositoryOpener open, void *userdata, Repository *ret) {
        const Finder *finder = &(Finder){open, userdata};
        char dir[PATH_MAX], git_dir[PATH_MAX];

        if (path[0] != '/' || strlen(path) >= PATH_MAX)
                return -ENOENT;

        if (S_ISDIR(resolve(finder, path, "", dir)))
                path_prefix(path, strlen(path), dir);
        else
                path_parent(path, dir);

        for (;; path_parent(dir, dir)) {
                if (git_dir_of(finder, dir, git_dir))
                        return describe_repository(finder, git_dir, dir, ret);
                /* By its name too, because git init writes the config before the objects. */
                if ((streq(path_name(dir), ".git") || is_git_dir(finder, dir)) && resolve(finder, dir, "", git_dir))
                        return describe_repository(finder, git_dir, NULL, ret);
                if (streq(dir, "/"))
                        return -ENOENT;
        }
}

int repository_add_linked_roots(Repository *repository, RepositoryOpener open, void *userdata) {
        return add_linked_roots(&(Finder){open, userdata}, repository);
}

int repository_find(const char *path, RepositoryOpener open, void *userdata, Repository *ret) {
        return repository_find_near(path, open, userdata, ret) ?: repository_add_linked_roots(ret, open, userdata);
}
