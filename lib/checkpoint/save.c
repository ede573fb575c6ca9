#include "checkpoint/save.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <pthread.h>

#include "base/io.h"
#include "base/libgit2.h"
#include "base/timing.h"
#include "checkpoint/folder.h"

#define ENTRIES_MAX 500000
#define DEPTH_MAX 100
#define IGNORE_FILE ".gitignore"

typedef struct Saver {
        Store *store;
        const SaveRequest *request;
        pthread_t loader; /* has the next two until it is joined */
        Git git;
        int git_error;
        bool loading;
        git_repository *repository;
        git_index *index; /* read at its first use */
        bool index_tried;
        struct stat store_top;
        Buffer path, data, branches; /* the first is relative to the project */
        size_t entries;
        int64_t bytes;
} Saver;

static void saver_done(Saver *saver) {
        if (saver->loading)
                pthread_join(saver->loader, NULL);
        if (saver->repository) {
                saver->git.index_free(saver->index);
                saver->git.repository_free(saver->repository);
        }
        buffer_done(&saver->path);
        buffer_done(&saver->data);
        buffer_done(&saver->branches);
}

static int add_branch(const char *name, void *userdata) {
        Saver *saver = userdata;
        const Git *git = &saver->git;
        char text[GIT_OID_HEXSZ + 1];
        git_oid id;

        if (git->reference_name_to_id(&id, saver->repository, name) < 0)
                return 0;
        return buffer_printf(&saver->branches, "%s %s\n", name + strlen("refs/heads/"),
                             git->oid_tostr(text, sizeof text, &id));
}

/* A repository that cannot be opened is a plain directory, in which .gitignore still counts. */
static int open_repository(Saver *saver) {
        const Git *git = &saver->git;
        const char *project = saver->request->project;
        git_odb *empty = NULL;

        if (git->repository_open_ext(&saver->repository, project, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) == 0)
                (void) git->reference_foreach_glob(saver->repository, "refs/heads/*", add_branch, saver);
        else if (git->odb_new(&empty) == 0)
                (void) git->repository_wrap_odb(&saver->repository, empty);
        git->odb_free(empty);
        if (!saver->repository)
                return -ENOMEM;
        /* Whatever core.worktree says. */
        return git->repository_set_workdir(saver->repository, project, false) < 0 ? -ENOENT : 0;
}

/* Loading libgit2 takes half as long as going through 5,000 files that have not changed, so the two are done at once.
 * This thread opens nothing of the project's: only the first one's opens are known to be no loads. */
static void *load_git(void *saver) {
        ((Saver *) saver)->git_error = libgit2_load(&((Saver *) saver)->git);
        return NULL;
}

static int await_repository(Saver *saver) {
        if (saver->loading) {
                pthread_join(saver->loader, NULL);
                saver->loading = false;
                saver->git_error = saver->git_error ?: open_repository(saver);
        }
        return saver->git_error;
}

/* The path of a directory ends in a slash. */
static bool is_ignored(Saver *saver, bool directory) {
        const Git *git = &saver->git;
        int ignored = false;

        if (git->ignore_path_is_ignored(&ignored, saver->repository, saver->path.data) < 0 || !ignored)
                return false;

        if (!saver->index_tried)
                (void) git->repository_index(&saver->index, saver->repository);
        saver->index_tried = true;
        return !saver->index ||
               (directory ? git->index_find_prefix : git->index_find)(NULL, saver->index, saver->path.data) < 0;
}

/* A ctime is coarse, so a write in the same tick as the last one would leave it as it is. */
static void await_next_tick(const struct stat *st) {
        struct timespec now, tick;

        clock_gettime(CLOCK_REALTIME_COARSE, &now);
        clock_getres(CLOCK_REALTIME_COARSE, &tick);
        if (llabs(clock_from_timespec(&st->st_ctim) - clock_from_timespec(&now)) < GAP_SLACK &&
            clock_from_timespec(&st->st_ctim) >= clock_from_timespec(&now))
                nanosleep(&tick, NULL);
}

/* Whoever has it open has not been seen to write yet, since only the close is reported. */
static bool has_writer(int fd) {
        if (fcntl(fd, F_SETLEASE, F_RDLCK) < 0)
                return errno == EAGAIN;
        (void) fcntl(fd, F_SETLEASE, F_UNLCK);
        return false;
}

static Omission read_content(Saver *saver, int dir, const char *name, Entry *entry) {
        _cleanup_close_ int place = io_open(dir, name, O_PATH | O_NOFOLLOW, RESOLVE_NO_XDEV), fd = -1;
        char target[PATH_MAX];
        struct statx birth;
        struct stat st;
        ssize_t n;

        buffer_truncate(&saver->data, 0);
        if (place < 0 || fstat(place, &st) < 0 || !entry_is_current(entry, &st))
                return place == -EXDEV ? OMITTED_SPECIAL : OMITTED_BUSY;

        await_next_tick(&st);
        if (S_ISLNK(st.st_mode)) {
                n = readlinkat(place, "", target, sizeof target);
                if (n < 0 || buffer_append(&saver->data, target, (size_t) n) < 0)
                        return OMITTED_UNREADABLE;
        } else {
                fd = io_reopen(place, O_RDONLY | O_NONBLOCK | (st.st_uid == geteuid() ? O_NOATIME : 0));
                if (fd < 0)
                        return OMITTED_UNREADABLE;
                if ((saver->request->occasion != OCCASION_START && has_writer(fd)) ||
                    io_read(fd, (size_t) st.st_size, &saver->data) < 0)
                        return OMITTED_BUSY;
        }

        entry->old = statx(place, "", AT_EMPTY_PATH, STATX_BTIME, &birth) == 0 && (birth.stx_mask & STATX_BTIME) &&
                     birth.stx_btime.tv_sec * USEC_PER_SEC + birth.stx_btime.tv_nsec / 1000 < saver->request->started;
        return fstat(place, &st) == 0 && entry_is_current(entry, &st) ? OMITTED_NOT : OMITTED_BUSY;
}

/* This and the next two return an Omission, or a negative errno. */
static int save_file(Saver *saver, int dir, const char *name, const struct stat *st, const Entry *earlier, Entry *ret) {
        const SaveRequest *request = saver->request;

        if (st->st_size > request->limits.file_size || st->st_size > OBJECT_SIZE_MAX)
                return OMITTED_LARGE;
        if (request->occasion != OCCASION_END && clock_from_timespec(&st->st_ctim) >= request->started)
                return OMITTED_BUSY;

        /* A quarter of the store leaves a volume room to grow. What the run has added gets as much again. */
        saver->bytes += st->st_size;
        if (entry_is_current(earlier, st)) {
                *ret = *earlier;
                return OMITTED_NOT;
        }
        if (saver->bytes > request->limits.size / (request->occasion == OCCASION_START ? 4 : 2))
                return OMITTED_FULL;

        ret->inode = st->st_ino;
        ret->size = st->st_size;
        ret->changed = st->st_ctim.tv_sec * 1000000000 + st->st_ctim.tv_nsec;
        return (int) read_content(saver, dir, name, ret) ?: pack_write(&saver->store->pack, &saver->data, &ret->id);
}

static int save_directory(Saver *saver, int dir, const Entry *earlier, bool new_rules, unsigned depth, Entry *ret);

static int save_entry(Saver *saver, int dir, const char *name, const struct stat *st, const Entry *earlier,
                      bool new_rules, unsigned depth, Entry *ret) {
        _cleanup_close_ int fd = -1;

        /* Or a file that the run only stopped ignoring would pass for one that it made, and the reverse. */
        if (earlier->omitted && saver->request->occasion == OCCASION_END)
                return earlier->omitted;
        if (streq(name, ".git"))
                return OMITTED_GIT;
        if (!earlier->mode || earlier->omitted || new_rules) {
                int r = await_repository(saver);

                if (r < 0 || is_ignored(saver, S_ISDIR(st->st_mode)))
                        return r ?: OMITTED_IGNORED;
        }

        if (S_ISREG(st->st_mode) || S_ISLNK(st->st_mode))
                return save_file(saver, dir, name, st, earlier, ret);
        if (!S_ISDIR(st->st_mode) || depth > DEPTH_MAX || saver->path.size > PATH_MAX / 2 ||
            (st->st_dev == saver->store_top.st_dev && st->st_ino == saver->store_top.st_ino))
                return OMITTED_SPECIAL;

        fd = io_open(dir, name, O_RDONLY | O_DIRECTORY, RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV);
        if (fd < 0)
                return fd == -EXDEV ? OMITTED_SPECIAL : OMITTED_UNREADABLE;
        return save_directory(saver, fd, earlier, new_rules, depth + 1, ret);
}

typedef struct Names {
        struct dirent **items;
        int count;
} Names;

static void names_done(Names *names) {
        while (names->count > 0)
                free(names->items[--names->count]);
        free(names->items);
}

static int is_child(const struct dirent *entry) {
        return !streq(entry->d_name, ".") && !streq(entry->d_name, "..");
}

static int by_name(const struct dirent **a, const struct dirent **b) {
        return strcmp((*a)->d_name, (*b)->d_name);
}

static bool has_new_rules(int dir, const Names *names, const Folder *earlier) {
        Entry rules = folder_find(earlier, IGNORE_FILE);
        struct stat st;

        for (int i = 0; i < names->count; i++)
                if (streq(names->items[i]->d_name, IGNORE_FILE))
                        return fstatat(dir, IGNORE_FILE, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
                               !entry_is_current(&rules, &st);
        return false;
}

static int save_directory(Saver *saver, int dir, const Entry *earlier, bool new_rules, unsigned depth, Entry *ret) {
        _cleanup_(folder_done) Folder known = {0};
        _cleanup_(buffer_done) Buffer stored = {0};
        _cleanup_(names_done) Names names = {0};
        size_t length = saver->path.size;
        int r = folder_read(saver->store, earlier, &known);

        if (r < 0 && saver->request->occasion == OCCASION_END)
                return r;
        names.count = scandirat(dir, ".", &names.items, is_child, by_name);
        if (names.count < 0)
                return OMITTED_UNREADABLE;
        new_rules |= saver->request->occasion == OCCASION_START && has_new_rules(dir, &names, &known);

        for (int i = 0; i < names.count; i++) {
                const char *name = names.items[i]->d_name;
                Entry was = folder_find(&known, name), entry = {0};
                struct stat st = {.st_mode = S_IFREG};

                if (++saver->entries > ENTRIES_MAX)
                        return -E2BIG;
                r = fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT) < 0 ? OMITTED_UNREADABLE : 0;
                if (r && errno == ENOENT)
                        continue;

                entry.mode = (uint16_t) st.st_mode;
                buffer_puts(&saver->path, name);
                r = r ?: buffer_puts(&saver->path, S_ISDIR(st.st_mode) ? "/" : "")
                         ?: save_entry(saver, dir, name, &st, &was, new_rules, depth, &entry);
                buffer_truncate(&saver->path, length);
                if (r < 0)
                        return r;
                folder_put(&stored, name, r ? &(Entry){.mode = st.st_mode & S_IFMT, .omitted = (uint8_t) r} : &entry);
        }

        if (stored.size == 0 || stored.size != known.stored.size ||
            memcmp(stored.data, known.stored.data, stored.size) != 0)
                return pack_write(&saver->store->pack, &stored, &ret->id);
        ret->id = earlier->id;
        return 0;
}

int save_project(Store *store, const SaveRequest *request, char ret_id[static OBJECT_TEXT_MAX]) {
        _cleanup_(saver_done) Saver saver = {store, request};
        _cleanup_close_ int dir = io_open(AT_FDCWD, request->project, O_RDONLY | O_DIRECTORY, RESOLVE_NO_SYMLINKS);
        _cleanup_(buffer_done) Buffer parts = {0};
        Entry earlier = {0}, files = {.mode = S_IFDIR}, branches = {.mode = S_IFREG};
        bool gone = dir == -ENOENT && request->occasion != OCCASION_START;
        struct stat st = {0};
        ObjectId id;
        int r = folder_read_part(store, request->earlier, CHECKPOINT_FILES, &earlier);

        if (r < 0 && request->occasion == OCCASION_END)
                return r;
        if ((dir < 0 && !gone) || fstat(store->top, &saver.store_top) < 0)
                return dir < 0 ? dir : negative_errno();

        r = gone ? 0 : -pthread_create(&saver.loader, NULL, load_git, &saver);
        if (r < 0)
                return r;
        saver.loading = !gone;

        r = (gone ? pack_write(&store->pack, &parts, &files.id) : save_directory(&saver, dir, &earlier, false, 0, &files))
                    ?: await_repository(&saver) ?: pack_write(&store->pack, &saver.branches, &branches.id);
        if (r != 0)
                return r < 0 ? r : -EACCES;

        if (fstat(dir, &st) == 0)
                files.mode = (uint16_t) st.st_mode;
        folder_put(&parts, CHECKPOINT_BRANCHES, &branches);
        folder_put(&parts, CHECKPOINT_FILES, &files);
        r = pack_write(&store->pack, &parts, &id);
        if (r < 0)
                return r;

        object_id_format(&id, ret_id);
        /* An undo is about to replace what only this will then have. */
        return pack_flush(&store->pack, request->occasion == OCCASION_UNDO);
}
