#include "client/shares.h"

#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/libgit2.h"
#include "base/log.h"
#include "client/item.h"
#include "common/oom.h"

#define FILES_MAX 20000

DEFINE_CLEANUP(FTS *, fts_close)

/* Takes the reference to `path`. */
static int add_file(json_t *files, json_t *path, long long size, const json_t *author) {
        return json_array_append_new(files,
                                     json_pack("{so sI sO? sO? sO? sO?}", "path", path, "size", size, "origin",
                                               reply_get(author, "origin"), "agent", reply_get(author, "agent"), "run",
                                               reply_get(author, "run"), "rule", reply_get(author, "rule"))) < 0
                       ? oom_log()
                       : 0;
}

static bool same_author(const json_t *a, const json_t *b) {
        return reply_is(a, "origin", reply_text(b, "origin") ?: "") &&
               reply_is(a, "agent", reply_text(b, "agent") ?: "");
}

static void add_number(json_t *object, const char *key, long long more) {
        json_integer_set(reply_get(object, key), reply_number(object, key) + more);
}

static int add_to_shares(json_t *shares, const json_t *file) {
        _cleanup_json_ json_t *share = NULL;
        size_t i = 0;

        while (i < json_array_size(shares) && !same_author(json_array_get(shares, i), file))
                i++;
        share = json_incref(json_array_get(shares, i))
                        ?: json_pack("{sO? sO? si si}", "origin", reply_get(file, "origin"), "agent",
                                     reply_get(file, "agent"), "files", 0, "bytes", 0);
        add_number(share, "files", 1);
        add_number(share, "bytes", reply_number(file, "size"));

        json_array_remove(shares, i);
        while (i > 0 && reply_number(json_array_get(shares, i - 1), "files") < reply_number(share, "files"))
                i--;
        return json_array_insert(shares, i, share) < 0 ? oom_log() : 0;
}

static int summarise(json_t *files, bool partial, json_t **ret) {
        _cleanup_json_ json_t *shares = json_array();

        for (size_t i = 0; i < json_array_size(files); i++)
                if (add_to_shares(shares, json_array_get(files, i)) < 0)
                        return -ENOMEM;
        *ret = json_pack("{sOsOsb}", "shares", shares, "files", files, "partial", partial);
        return *ret ? 0 : oom_log();
}

static int by_name(const FTSENT **a, const FTSENT **b) {
        return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* One that has just gone, or is another user's, is passed over. */
static int ask_about_file(Client *client, const FTSENT *entry, json_t *files) {
        _cleanup_json_ json_t *file = NULL, *path = json_from_text(entry->fts_path);
        int r = path ? item_recheck(client, path, &file) : oom_log();

        return r < 0 || !file ? r : add_file(files, json_incref(path), entry->fts_statp->st_size, file);
}

int shares_of_directory(Client *client, const char *path, json_t **ret) {
        _cleanup_(fts_closep) FTS *walk =
                fts_open((char *[]){(char *) path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, by_name);
        _cleanup_json_ json_t *files = json_array();
        FTSENT *entry = NULL;
        int r = walk ? 0 : log_errno(negative_errno(), "cannot read %s", path);

        while (r >= 0 && (entry = fts_read(walk)) && json_array_size(files) < FILES_MAX)
                if (entry->fts_level > 0 && streq(entry->fts_name, ".git"))
                        fts_set(walk, entry, FTS_SKIP);
                else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
                        r = ask_about_file(client, entry, files);
        return r ?: summarise(files, entry, ret);
}

typedef struct Commit {
        Git git;
        git_repository *repository;
        git_object *named, *commit;
        git_commit *parent;
        git_tree *before, *after;
        git_diff *diff;
} Commit;

static void commit_done(Commit *c) {
        void *objects[] = {c->named, c->commit, c->parent, c->before, c->after};

        if (!c->repository)
                return;
        c->git.diff_free(c->diff);
        for (size_t i = 0; i < ELEMENTSOF(objects); i++)
                c->git.object_free(objects[i]);
        c->git.repository_free(c->repository);
}

/* Against its first parent. */
static bool commit_compare(Commit *c, const char *revision) {
        const Git *git = &c->git;

        return git->repository_open_ext(&c->repository, ".", 0, NULL) == 0 &&
               git->revparse_single(&c->named, c->repository, revision) == 0 &&
               git->object_peel(&c->commit, c->named, GIT_OBJECT_COMMIT) == 0 &&
               git->commit_tree(&c->after, (git_commit *) c->commit) == 0 &&
               (git->commit_parent(&c->parent, (git_commit *) c->commit, 0) < 0 ||
                git->commit_tree(&c->before, c->parent) == 0) &&
               git->diff_tree_to_tree(&c->diff, c->repository, c->before, c->after, NULL) == 0;
}

static int ask_about_blob(Client *client, const Commit *c, const git_diff_file *file, json_t *files) {
        const Git *git = &c->git;
        _cleanup_json_ json_t *author = NULL;
        char name[GIT_OID_HEXSZ + 1], path[PATH_MAX];
        git_blob *blob = NULL;
        long long size;
        Digest digest;

        if (git->blob_lookup(&blob, c->repository, &file->id) < 0) {
                log_line("cannot read %s: %s", file->path, libgit2_error(git));
                return -EBADMSG;
        }
        size = (long long) git->blob_rawsize(blob);
        digest = digest_of(git->blob_rawcontent(blob), (size_t) size);
        git->object_free((git_object *) blob);

        snprintf(path, sizeof path, "%s%s", git->repository_workdir(c->repository) ?: "", file->path);
        return client_call(client, "Author",
                           json_pack("{sI so ss sI}", "size", size, "sha256", json_from_digest(&digest), "blob",
                                     git->oid_tostr(name, sizeof name, &file->id), "committed",
                                     (json_int_t) git->commit_time((git_commit *) c->commit)),
                           &author)
                       ?: add_file(files, json_from_text(path), size, author);
}

int shares_of_commit(Client *client, const char *revision, json_t **ret) {
        _cleanup_(commit_done) Commit c = {0};
        _cleanup_json_ json_t *files = json_array();
        char name[GIT_OID_HEXSZ + 1];
        int r = libgit2_load(&c.git);

        if (r < 0)
                return r;
        if (!commit_compare(&c, revision)) {
                log_line("cannot read the commit %s: %s", revision, libgit2_error(&c.git));
                return -ENOENT;
        }

        for (size_t i = 0; r >= 0 && i < c.git.diff_num_deltas(c.diff); i++) {
                const git_diff_delta *delta = c.git.diff_get_delta(c.diff, i);

                if (delta->status != GIT_DELTA_DELETED && delta->new_file.mode != GIT_FILEMODE_COMMIT)
                        r = ask_about_blob(client, &c, &delta->new_file, files);
        }
        r = r ?: summarise(files, false, ret);
        if (r >= 0 &&
            json_object_set_new(*ret, "commit",
                                json_string(c.git.oid_tostr(name, sizeof name, c.git.object_id(c.commit)))) < 0)
                return oom_log();
        return r;
}
