#include "scan/scan.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/log.h"
#include "base/map.h"
#include "base/path.h"
#include "inspect/repository.h"
#include "inspect/stock.h"
#include "policy/match.h"
#include "syntax/syntax.h"

/* A file that is yet to be inspected. */
typedef struct Job {
        char *path, *base, *referrer;
        char *link; /* by which its loader opens it, or NULL */
        const Family *family;
        char *pick; /* the one key that counts, or NULL */
} Job;

typedef struct Scan {
        const Policy *policy;
        Stock *stock;
        const char *top, *home;
        bool all;
        Job *jobs;
        size_t n_jobs;
        Map seen; /* families and paths that have a job, and links to directories that have been walked */
        Findings findings;
} Scan;

const char *finding_family(const Finding *finding) {
        return finding->family ? finding->family->name : "directory-link";
}

static void finding_done(Finding *finding) {
        free(finding->path);
        free(finding->referrer);
        directive_done(&finding->directive);
}

void findings_done(Findings *findings) {
        for (size_t i = 0; i < findings->count; i++)
                finding_done(&findings->items[i]);
        free(findings->items);
        *findings = (Findings){0};
}

static void scan_done(Scan *scan) {
        for (size_t i = 0; i < scan->n_jobs; i++) {
                free(scan->jobs[i].path);
                free(scan->jobs[i].base);
                free(scan->jobs[i].referrer);
                free(scan->jobs[i].link);
                free(scan->jobs[i].pick);
        }
        free(scan->jobs);
        map_done(&scan->seen);
        stock_freep(&scan->stock);
        findings_done(&scan->findings);
}

/* Returns 1 the first time. */
static int see(Scan *scan, const char *kind, const char *path) {
        _cleanup_(buffer_done) Buffer key = {0};
        int r = buffer_printf(&key, "%s\n%s", kind, path);

        if (r < 0 || map_get(&scan->seen, key.data, key.size))
                return r;
        return map_put(&scan->seen, key.data, key.size, scan) ?: 1;
}

static int add_job(Scan *scan, const Family *family, const char *path, const char *base, const char *referrer,
                   const char *link, const char *pick) {
        _cleanup_(buffer_done) Buffer kind = {0};
        Job *job;
        int r = buffer_printf(&kind, "%s#%s %s", family->name, pick ?: "", link ?: "") ?: see(scan, kind.data, path);

        if (r <= 0)
                return r;

        job = array_push(&scan->jobs, &scan->n_jobs, sizeof *job);
        if (!job)
                return -ENOMEM;

        *job = (Job){strdup(path),
                     strdup(base),
                     referrer ? strdup(referrer) : NULL,
                     link ? strdup(link) : NULL,
                     family,
                     pick ? strdup(pick) : NULL};
        return job->path && job->base && (job->referrer || !referrer) && (job->link || !link) && (job->pick || !pick)
                       ? 0
                       : -ENOMEM;
}

/* Takes what a directive says, and leaves the directive empty. */
static int add_finding(Scan *scan, const Job *job, Directive *directive, bool counts) {
        Finding *finding = array_push(&scan->findings.items, &scan->findings.count, sizeof *finding);

        if (!finding)
                return -ENOMEM;

        *finding = (Finding){
                .path = strdup(path_below(job->path, scan->top)),
                .family = job->family,
                .referrer = job->referrer ? strdup(path_below(job->referrer, scan->top)) : NULL,
                .directive = *directive,
                .counts = counts,
        };
        *directive = (Directive){0};
        return finding->path && (finding->referrer || !job->referrer) ? 0 : -ENOMEM;
}

static int add_directory_jobs(Scan *scan, const Job *from, const Family *family, const char *dir) {
        _cleanup_(closedirp) DIR *listing = opendir(dir);
        const struct dirent *entry;
        char path[PATH_MAX];
        int r = 0;

        while (r >= 0 && listing && (entry = readdir(listing)))
                if (family_takes_name(family, entry->d_name) && path_join(dir, entry->d_name, path) >= 0 &&
                    !S_ISDIR(match_probe_stat(path, NULL)))
                        r = add_job(scan, family, path, from->base, from->path, NULL, NULL);
        return r;
}

/* Spelled one way only, so that a loop of references comes to an end. NULL if it is no link. */
static const char *as_link(const char *path, char ret[static PATH_MAX]) {
        char dir[PATH_MAX];
        struct stat st;

        if (lstat(path, &st) < 0 || !S_ISLNK(st.st_mode) || !realpath(path_parent(path, dir), ret))
                return NULL;
        return path_join(ret, path_name(path), ret) < 0 ? NULL : ret;
}

/* Returns 1 if the reference leads out of the tree, to something that is not expected there. */
static int follow(Scan *scan, const Job *from, const Reference *reference) {
        const char *pick;
        const Family *family = policy_referred_family(scan->policy, reference->family, &pick);
        char path[PATH_MAX], link[PATH_MAX];

        if (!realpath(reference->path, path))
                return !path_below(reference->path, scan->top) && !reference->expected;
        if (!path_below(path, scan->top))
                return !reference_expects(reference, path) && !streq(path, "/dev/null");
        if (reference->directory)
                return add_directory_jobs(scan, from, family, path);
        if (S_ISDIR(match_probe_stat(path, NULL)))
                return 0;
        return add_job(scan, family, path, from->base, from->path,
                       as_link(from->path, link) ?: as_link(reference->path, link), pick);
}

/* Whoever scans a directory in node_modules means it, so only the part below the top counts. */
static bool is_dormant(const Scan *scan, const char *path) {
        return policy_is_dormant(scan->policy, path_below(path, scan->top) - 1);
}

static int report(Scan *scan, const Job *job, Directive *directive) {
        bool leaves = false, expected = false, ordinary;

        for (size_t i = 0; i < directive->n_references; i++) {
                int r = follow(scan, job, &directive->references[i]);

                if (r < 0)
                        return r;
                leaves |= r > 0;
                expected |= directive->references[i].expected != NULL;
        }
        if (directive->action < ACTION_FLAG)
                return 0;

        ordinary = directive->stock || directive->replacing || (directive->followed && expected && !leaves) ||
                   is_dormant(scan, job->path);
        if (ordinary && !scan->all)
                return 0;
        return add_finding(scan, job, directive, !ordinary && (!directive->followed || leaves));
}

static int inspect_job(const Scan *scan, const Job *job, Directives *ret) {
        _cleanup_(repository_done) Repository repository = {0};
        _cleanup_(buffer_done) Buffer data = {0};
        Subject subject = {job->family,
                           job->path,
                           job->base,
                           scan->home,
                           .links = (char *[]){job->link, NULL},
                           .shadows = policy_is_command(scan->policy, path_name(job->path))};
        char target[PATH_MAX];
        ssize_t n = readlink(job->path, target, sizeof target - 1);
        int r;

        if (n > 0) {
                target[n] = 0;
                return inspect_link(&subject, target, ret);
        }

        r = io_read_file(AT_FDCWD, job->path, SYNTAX_SIZE_MAX, &data);
        if (r == -ENOMEM)
                return r;
        if (r < 0)
                return inspect_opaque(&subject, &(Digest){0},
                                      r == -EFBIG    ? SYNTAX_TOO_LARGE
                                      : r == -EBADFD ? "not a regular file"
                                                     : strerror(-r),
                                      ret);

        if (repository_find(job->path, repository_open_plainly, NULL, &repository) == -ENOMEM)
                return -ENOMEM;

        subject.roots = repository.roots;
        subject.more_roots = repository.more_roots;
        subject.data = buffer_string(&data);
        subject.size = data.size;
        return inspect(scan->stock, &subject, ret);
}

static int run_job(Scan *scan, Job job) {
        _cleanup_(directives_done) Directives directives = {0};
        int r = inspect_job(scan, &job, &directives);

        directives_require_programs(&directives, match_probe_stat, NULL);
        if (job.pick)
                inspect_keep_picked(job.family, (char *[]){job.pick, NULL}, &directives);
        for (size_t i = 0; r >= 0 && i < directives.count; i++)
                r = report(scan, &job, &directives.items[i]);
        return r;
}

/* `link` is the length of the link to a directory that the path goes through, or 0. A file there counts only if
 * the link's name makes it a trigger, because the walk also comes to it under its own name. */
static int visit_file(Scan *scan, const char *path, size_t link) {
        Match matches[MATCHES_MAX];
        char base[PATH_MAX];
        size_t count;
        int r = 0;

        scan->findings.n_files++;
        if (!policy_may_match(scan->policy, path) && !policy_may_match_general(scan->policy, path, false))
                return 0;
        if (!scan->all && is_dormant(scan, path))
                return 0;

        count = policy_match(scan->policy, path, match_probe_stat, NULL, matches);
        for (size_t i = 0; r >= 0 && i < count; i++)
                if (matches[i].family->action >= ACTION_FLAG && !family_shadows(matches[i].family) &&
                    (link == 0 || matches[i].base_length < link))
                        r = add_job(scan, matches[i].family, path, path_prefix(path, matches[i].base_length, base),
                                    NULL, NULL, NULL);
        return r;
}

static int walk(Scan *scan, int parent, const char *name, char path[static PATH_MAX], size_t link);

static int report_directory_link(Scan *scan, char path[static PATH_MAX], const char *target) {
        _cleanup_(directives_done) Directives directives = {0};
        int r = inspect_directory_link(path, target, &directives);

        return r < 0 ? r : add_finding(scan, &(Job){.path = path}, &directives.items[0], true);
}

/* With `.vscode -> x`, x/tasks.json is a trigger under the link's name. */
static int visit_link(Scan *scan, char path[static PATH_MAX], size_t link) {
        _cleanup_(buffer_done) Buffer way = {0};
        char target[PATH_MAX];
        int r;

        if (!policy_names_directory(scan->policy, path) || !realpath(path, target) ||
            !S_ISDIR(match_probe_stat(target, NULL)))
                return visit_file(scan, path, link);
        if (!path_below(target, scan->top))
                return report_directory_link(scan, path, target);

        if (link == 0)
                return walk(scan, AT_FDCWD, target, path, strlen(path));

        /* Below one link, each further one is entered once, so links that lead to each other come to an end. */
        r = buffer_printf(&way, "%.*s/%s", (int) link, path, path_name(path)) ?: see(scan, way.data, target);
        return r <= 0 ? r : walk(scan, AT_FDCWD, target, path, link);
}

static int skip_directory(Scan *scan, const char *path, int error) {
        log_with_errno(error, "cannot scan %s", path);
        scan->findings.n_unreadable++;
        return 0;
}

static int visit(Scan *scan, DIR *listing, const struct dirent *entry, char path[static PATH_MAX], size_t link) {
        unsigned char type = entry->d_type;
        struct stat st;

        if (type == DT_UNKNOWN && fstatat(dirfd(listing), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) == 0)
                type = (unsigned char) IFTODT(st.st_mode);

        if (type != DT_DIR)
                return type == DT_LNK ? visit_link(scan, path, link) : visit_file(scan, path, link);
        if (link > 0 && !policy_names_directory(scan->policy, path))
                return 0;
        return walk(scan, dirfd(listing), entry->d_name, path, link);
}

static int walk(Scan *scan, int parent, const char *name, char path[static PATH_MAX], size_t link) {
        _cleanup_close_ int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        _cleanup_(closedirp) DIR *listing = fd < 0 ? NULL : fdopendir(fd);
        size_t length = strlen(path);
        const struct dirent *entry;
        int r = 0;

        if (!listing)
                return skip_directory(scan, path, negative_errno());
        take_fd(&fd);

        for (errno = 0; r >= 0 && (entry = readdir(listing)); errno = 0) {
                if (streq(entry->d_name, ".") || streq(entry->d_name, ".."))
                        continue;
                if (path_join(path, entry->d_name, path) < 0)
                        return skip_directory(scan, path, -ENAMETOOLONG);

                r = visit(scan, listing, entry, path, link);
                path[length] = 0;
        }
        return r >= 0 && errno ? skip_directory(scan, path, -errno) : r;
}

static bool same_directive(const Finding *a, const Finding *b) {
        return streq(a->path, b->path) && a->directive.line == b->directive.line &&
               digest_equal(&a->directive.id, &b->directive.id);
}

static int compare_findings(const void *first, const void *second) {
        const Finding *a = first, *b = second;
        int r = strcmp(a->path, b->path);

        if (r == 0 && a->directive.line != b->directive.line)
                r = a->directive.line < b->directive.line ? -1 : 1;
        r = r ?: strcmp(a->directive.name, b->directive.name);
        r = r ?: memcmp(&a->directive.id, &b->directive.id, sizeof(Digest));
        r = r ?: (int) b->directive.action - (int) a->directive.action;
        return r ?: strcmp(finding_family(a), finding_family(b));
}

/* A directive that several families see is listed once, for the strongest. */
static void sort_findings(Findings *findings) {
        size_t kept = 0;

        if (findings->count > 1)
                qsort(findings->items, findings->count, sizeof *findings->items, compare_findings);

        for (size_t i = 0; i < findings->count; i++) {
                Finding *finding = &findings->items[i];

                if (kept > 0 && same_directive(&findings->items[kept - 1], finding))
                        finding_done(finding);
                else
                        findings->items[kept++] = *finding;
        }
        findings->count = kept;
}

int scan_tree(const Policy *policy, const char *top, const char *home, bool all, Findings *ret) {
        _cleanup_(scan_done) Scan scan = {.policy = policy, .top = top, .home = home, .all = all};
        char path[PATH_MAX];
        int r = stock_load(policy, &scan.stock);

        if (r >= 0)
                r = walk(&scan, AT_FDCWD, top, path_prefix(top, strlen(top), path), 0);
        /* Following references adds jobs on the way. */
        for (size_t i = 0; r >= 0 && i < scan.n_jobs; i++)
                r = run_job(&scan, scan.jobs[i]);
        if (r < 0)
                return r;

        sort_findings(&scan.findings);
        *ret = scan.findings;
        scan.findings = (Findings){0};
        return 0;
}
