#include "sandbox/needs.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/path.h"

#define LINKS_MAX 16
#define INTERPRETERS_MAX 4
#define SHEBANG_MAX 256
/* ~/.nvm/versions/node/v20 is one program's. ~/.cargo and ~/.local/share hold credentials too. */
#define PACKAGE_DEPTH_MIN 3

static bool is_program(const char *path) {
        struct stat st;

        return stat(path, &st) == 0 && S_ISREG(st.st_mode) && access(path, X_OK) == 0;
}

static bool has_entry(const char *dir, const char *name) {
        char path[PATH_MAX];

        return path_join(dir, name, path) >= 0 && access(path, F_OK) == 0;
}

/* `name` as seen from `dir`. `ret` may be `dir`. */
static int locate(const char *dir, const char *name, char ret[static PATH_MAX]) {
        return name[0] == '/' ? path_join("/", name + 1, ret) : path_join(dir, name, ret);
}

/* Resolves all but the last component. */
static int resolve_parent(const char *path, char ret[static PATH_MAX]) {
        char parent[PATH_MAX], real[PATH_MAX];

        if (!realpath(path_parent(path, parent), real))
                return negative_errno();
        return path_join(real, path_name(path), ret);
}

int needs_find_program(const char *name, char ret[static PATH_MAX]) {
        const char *rest = strchr(name, '/') ? "" : getenv("PATH") ?: "/usr/bin:/bin";
        char cwd[PATH_MAX], entry[PATH_MAX], dir[PATH_MAX], found[PATH_MAX];

        if (!getcwd(cwd, sizeof cwd))
                return negative_errno();

        for (;;) {
                size_t length = strcspn(rest, ":");

                if (length < PATH_MAX && locate(cwd, path_prefix(rest, length, entry), dir) >= 0 &&
                    locate(dir, name, found) >= 0 && is_program(found))
                        /* A plain path is kept as it is, because PATH will lead the same way in the sandbox. */
                        return strstr(found, "/./") || strstr(found, "/../") || strstr(found, "//")
                                       ? resolve_parent(found, ret)
                                       : locate("/", found, ret);
                if (!rest[length])
                        return -ENOENT;
                rest += length + 1;
        }
}

static bool is_package_in_home(const char *dir, const char *home) {
        const char *rest = path_below(dir, home);
        int depth = 1;

        if (!rest || rest[0] != '.')
                return false;
        for (; *rest; rest++)
                depth += *rest == '/';
        return depth >= PACKAGE_DEPTH_MIN;
}

/* The directory that was installed together with this file, or NULL. */
static const char *package_of(const char *file, const char *home, char ret[static PATH_MAX]) {
        const char *modules = strstr(file, "/node_modules/");
        char dir[PATH_MAX];

        path_parent(file, dir);
        if (modules)
                path_prefix(file, (size_t) (modules - file) + strlen("/node_modules"), ret);
        else if (streq(path_name(dir), "bin"))
                path_parent(dir, ret);
        else
                path_parent(file, ret);

        if (path_below(home, ret))
                return NULL;
        return modules || has_entry(ret, "pyvenv.cfg") || is_package_in_home(ret, home) ? ret : NULL;
}

static void add_with_links(View *view, const char *program, const char *home) {
        char path[PATH_MAX], here[PATH_MAX], package[PATH_MAX], target[PATH_MAX];

        locate("/", program, path);
        for (int i = 0; i < LINKS_MAX && resolve_parent(path, here) >= 0; i++) {
                ssize_t n = readlink(here, target, sizeof target - 1);

                view_add(view, package_of(here, home, package), ACCESS_NEEDED);
                view_add(view, here, n < 0 ? ACCESS_NEEDED : ACCESS_LINK);
                if (!strstr(path, "/../"))
                        view_add(view, path, ACCESS_LINK);
                if (n < 0)
                        return;

                target[n] = 0;
                if (locate(path_parent(here, path), target, path) < 0)
                        return;
        }
}

static int find_interpreter(const char *script, char ret[static PATH_MAX]) {
        _cleanup_close_ int fd = open(script, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        char line[SHEBANG_MAX + 1] = "", *rest = NULL;
        const char *word;

        if (fd < 0 || read(fd, line, SHEBANG_MAX) < 2 || !startswith(line, "#!"))
                return -ENOEXEC;

        line[strcspn(line, "\n")] = 0;
        word = strtok_r(line + 2, " \t", &rest);
        if (word && streq(path_name(word), "env"))
                do
                        word = strtok_r(NULL, " \t", &rest);
                while (word && (word[0] == '-' || strchr(word, '=')));
        return word ? needs_find_program(word, ret) : -ENOEXEC;
}

void needs_add_program(View *view, const char *program, const char *home) {
        char path[PATH_MAX];

        locate("/", program, path);
        for (int i = 0; i < INTERPRETERS_MAX; i++) {
                add_with_links(view, path, home);
                if (find_interpreter(path, path) < 0)
                        return;
        }
}

/* Where a one-line file such as ".git" or "commondir" points, after `prefix`, with links resolved. */
static int read_pointer(const char *dir, const char *name, const char *prefix, char ret[static PATH_MAX]) {
        _cleanup_(buffer_done) Buffer text = {0};
        char path[PATH_MAX];
        int r;

        r = path_join(dir, name, path) ?: io_read_file(AT_FDCWD, path, PATH_MAX, &text);
        if (r < 0)
                return r;

        buffer_truncate(&text, strcspn(buffer_string(&text), "\r\n"));
        if (!startswith(buffer_string(&text), prefix) || locate(dir, buffer_string(&text) + strlen(prefix), path) < 0)
                return -EINVAL;
        return realpath(path, ret) ? 0 : negative_errno();
}

/* A linked worktree's repository has to point back at it, which an agent that was confined to the worktree
 * cannot have arranged. */
static bool find_common_dir(const char *git_dir, const char *dot_git, char ret[static PATH_MAX]) {
        char back[PATH_MAX], worktrees[PATH_MAX];

        path_parent(path_parent(git_dir, worktrees), ret);
        return streq(path_name(worktrees), "worktrees") && has_entry(ret, "HEAD") && has_entry(ret, "objects") &&
               read_pointer(git_dir, "gitdir", "", back) >= 0 && streq(back, dot_git);
}

static bool is_submodule_of_a_parent(const char *git_dir, const char *root) {
        const char *modules = strstr(git_dir, "/.git/modules/");
        char parent[PATH_MAX];

        return modules && path_below(root, path_prefix(git_dir, (size_t) (modules - git_dir), parent));
}

static void add_git_dir(View *view, const char *root, const char *dot_git, mode_t mode) {
        char git_dir[PATH_MAX], common[PATH_MAX];

        if (S_ISDIR(mode))
                view_add(view, dot_git, ACCESS_WRITE);
        if (!S_ISREG(mode) || read_pointer(root, ".git", "gitdir: ", git_dir) < 0)
                return;

        if (find_common_dir(git_dir, dot_git, common))
                view_add(view, common, ACCESS_WRITE);
        else if (is_submodule_of_a_parent(git_dir, root))
                view_add(view, git_dir, ACCESS_WRITE);
}

void needs_add_repository(View *view, const char *cwd, const char *home) {
        char root[PATH_MAX], dot_git[PATH_MAX];
        struct stat st;

        /* A repository of dotfiles is not the project of whatever lies in the home. */
        for (locate("/", cwd, root); !path_below(home, root); root[path_parent_length(root)] = 0)
                if (path_join(root, ".git", dot_git) >= 0 && lstat(dot_git, &st) == 0) {
                        if (st.st_uid != getuid())
                                return;
                        /* Without the rest of the tree, git would take it for deleted. */
                        view_add(view, root, ACCESS_NEEDED);
                        if (!S_ISDIR(st.st_mode) || !streq(root, cwd))
                                add_git_dir(view, root, dot_git, st.st_mode);
                        return;
                }
}
