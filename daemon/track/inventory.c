#include "track/inventory.h"

#include <stdio.h>

#include "base/cleanup.h"
#include "base/digest.h"
#include "base/io.h"
#include "base/path.h"
#include "fs/listing.h"
#include "fs/pack-index.h"
#include "ledger/authors.h"

#define HEX "0123456789abcdef"
/* In one bucket of one pack, which makes two million in all. */
#define BUCKET_NAMES_MAX 8192
/* Git repacks by itself at 6,700 loose objects, or 50 packs of up to four files. */
#define ENTRIES_MAX 16384
/* Listing loose objects holds up the loop, so a flood gets only this many at a time. */
#define LISTINGS_MAX 2

typedef struct LooseObject {
        uint8_t name[OBJECT_PREFIX];
        FileId file;
        usec_t born;
} LooseObject;

/* One pack, or the loose objects of one repository. */
typedef struct InventoryJob {
        int64_t repository;
        Arrival arrival;
        usec_t queued;
        bool saved[OBJECT_BUCKETS];
        size_t n_saved;
        bool incomplete;

        int fd; /* of the index, or -1 */
        FileId file, directory;
        char name[NAME_MAX + 1];

        LooseObject *loose;
        size_t n_loose;
} Job;

static int64_t file_key(const FileId *file) {
        Digest digest = digest_of(file->bytes, file->size);

        return digest_short(&digest);
}

int64_t repository_key(Volumes *volumes, const char *git_dir) {
        FileId file;

        return volumes_stat(volumes, git_dir, NULL, &file) < 0 ? 0 : file_key(&file);
}

usec_t file_birth(int fd) {
        const struct statx_timestamp *time;
        struct statx sx;

        if (statx(fd, "", AT_EMPTY_PATH, STATX_BTIME | STATX_CTIME, &sx) < 0)
                return 0;

        time = sx.stx_mask & STATX_BTIME ? &sx.stx_btime : &sx.stx_ctime;
        return clock_from_timespec(&(struct timespec){time->tv_sec, time->tv_nsec});
}

bool loose_object_name(const char *path, uint8_t ret[static OBJECT_PREFIX]) {
        const char *name = path_name(path);
        size_t length = strlen(name);

        if ((length != 38 && length != 62) || strspn(name, HEX) != length || name - path < 4 || name[-4] != '/' ||
            strspn(name - 3, HEX) != 2)
                return false;

        for (size_t i = 0; i < OBJECT_PREFIX; i++) {
                const char *digits = i == 0 ? name - 3 : name + 2 * (i - 1);

                ret[i] = (uint8_t) strtoul((char[]){digits[0], digits[1], 0}, NULL, 16);
        }
        return true;
}

bool inventory_find_bringer(Inventory *inventory, const FileId *file, const FileId *directory, const char *name,
                            Stamp *ret) {
        const unsigned harmless = HOW_CHMOD | HOW_DELETED;
        Author author;
        Touch touch;

        if (!author_queue_find(inventory->authors, file, &author) || !(author.how & ~harmless))
                return false;

        /* A local clone gives the host's files a second name, and leaves the first as it was. Only a run has a list
         * of names that can tell the two apart. */
        if (!(author.how & (HOW_WRITTEN | HOW_RENAMED)) && author.stamp.origin == ORIGIN_AGENT &&
            !author_queue_has(inventory->authors, file) &&
            !(ledger_last_touch(inventory->ledger, directory, name, &touch) && (touch.how & ~harmless)))
                return false;

        *ret = author.stamp;
        return true;
}

void inventory_add_object(Inventory *inventory, int64_t repository, const uint8_t name[static OBJECT_PREFIX],
                          const Arrival *arrival) {
        Digest whole = {0};
        Arrival first;

        /* A repack sets unreachable objects loose again. */
        inventory_settle(inventory, name);
        if (repository && ledger_arrival(inventory->ledger, repository, name, &first) &&
            (!arrival->made || !stamp_is_suspect(&first.stamp)))
                return;
        if (!arrival->made && ledger_add_arrivals(inventory->ledger, repository, name, OBJECT_PREFIX, arrival))
                return;

        memcpy(whole.bytes, name, OBJECT_PREFIX);
        ledger_add_object(inventory->ledger, digest_short(&whole), &arrival->stamp);
}

static void job_free(Job *job) {
        closep(&job->fd);
        free(job->loose);
        free(job);
}

static Job *add_job(Inventory *inventory, int64_t repository) {
        Job *job = inventory->count < INVENTORY_JOBS_MAX ? calloc(1, sizeof *job) : NULL;

        if (!job)
                return NULL;

        *job = (Job){.repository = repository, .queued = clock_date(inventory->clock), .fd = -1};
        return inventory->jobs[inventory->count++] = job;
}

static Job *add_pack_job(Inventory *inventory, int64_t repository, const FileId *index) {
        _cleanup_close_ int place = volumes_open_file(inventory->volumes, index), fd = -1;
        struct stat st;
        Job *job;

        if (place < 0 || fstat(place, &st) < 0 || !S_ISREG(st.st_mode))
                return NULL;

        fd = io_reopen(place, O_RDONLY | O_NONBLOCK | O_NOATIME);
        job = fd < 0 ? NULL : add_job(inventory, repository);
        if (job) {
                job->fd = take_fd(&fd);
                job->file = *index;
        }
        return job;
}

void inventory_add_pack(Inventory *inventory, int64_t repository, const FileId *index, const Arrival *arrival) {
        Job *job = add_pack_job(inventory, repository, index);

        /* Until all of its names are saved, which a full queue or a restart can prevent, it may hold anything. */
        ledger_add_source(inventory->ledger, repository, SOURCE_OPAQUE, file_key(index));
        if (job)
                job->arrival = *arrival;
}

static void add_host_packs(Inventory *inventory, int64_t repository, const char *dir) {
        _cleanup_close_ int fd = volumes_open(inventory->volumes, dir, O_RDONLY | O_DIRECTORY);
        Listing listing = {.fd = fd};
        const struct dirent64 *entry;
        FileId directory, file;

        if (fd < 0 || volumes_identify(inventory->volumes, dir, fd, &directory) < 0)
                return;

        for (size_t i = 0; i < ENTRIES_MAX && inventory->count < INVENTORY_JOBS_MAX && (entry = listing_next(&listing));
             i++) {
                char path[PATH_MAX];
                Job *job;

                if (!endswith(entry->d_name, ".idx") || path_join(dir, entry->d_name, path) < 0 ||
                    volumes_stat(inventory->volumes, path, NULL, &file) < 0 ||
                    !(job = add_pack_job(inventory, repository, &file)))
                        continue;

                job->arrival.stamp.time = file_birth(job->fd) ?: job->queued;
                job->directory = directory;
                snprintf(job->name, sizeof job->name, "%s", entry->d_name);
        }
}

static void list_loose(Inventory *inventory, Job *job, const char *dir, size_t *entries) {
        _cleanup_close_ int fd = volumes_open(inventory->volumes, dir, O_RDONLY | O_DIRECTORY);
        Listing listing = {.fd = fd};
        const struct dirent64 *entry;

        while (fd >= 0 && ++*entries < ENTRIES_MAX && (entry = listing_next(&listing))) {
                _cleanup_close_ int place = -1;
                LooseObject object, *item;
                char path[PATH_MAX];

                if (path_join(dir, entry->d_name, path) < 0 || !loose_object_name(path, object.name))
                        continue;

                place = volumes_open(inventory->volumes, path, O_PATH | O_NOFOLLOW);
                if (place >= 0 && (object.born = file_birth(place)) &&
                    volumes_identify(inventory->volumes, path, place, &object.file) == 0 &&
                    (item = array_push(&job->loose, &job->n_loose, sizeof *item)))
                        *item = object;
        }
}

/* What this misses counts as the run's once it is in the run's pack. */
void inventory_add_hosts(Inventory *inventory, int64_t repository, const char *git_dir) {
        size_t listings = 0, entries = 0;
        char path[PATH_MAX], name[16];
        Job *job;

        for (size_t i = 0; i < inventory->count; i++)
                if (inventory->jobs[i]->fd < 0 &&
                    (inventory->jobs[i]->repository == repository || ++listings == LISTINGS_MAX))
                        return;

        if (path_join(git_dir, "objects/pack", path) == 0)
                add_host_packs(inventory, repository, path);

        job = add_job(inventory, repository);
        if (!job)
                return;

        for (unsigned bucket = 0; bucket < OBJECT_BUCKETS; bucket++) {
                snprintf(name, sizeof name, "objects/%02x", bucket);
                if (path_join(git_dir, name, path) == 0)
                        list_loose(inventory, job, path, &entries);
        }
        job->queued = clock_date(inventory->clock);
}

static int compare_names(const void *a, const void *b) {
        return memcmp(a, b, OBJECT_PREFIX);
}

/* Returns when the newest of them was made. One that a run linked here has been saved as the run's already. */
static usec_t job_list_loose(Inventory *inventory, const Job *job, uint8_t bucket, Buffer *names) {
        usec_t newest = 0;
        Author author;

        for (size_t i = 0; i < job->n_loose; i++) {
                const LooseObject *object = &job->loose[i];

                if (object->name[0] != bucket || (author_queue_find(inventory->authors, &object->file, &author) &&
                                                  (author.how & (HOW_CONTENT | HOW_RENAMED))))
                        continue;

                buffer_append(names, object->name, OBJECT_PREFIX);
                newest = object->born > newest ? object->born : newest;
        }
        return newest;
}

static int job_list_pack(Inventory *inventory, const Job *job, uint8_t bucket, Buffer *names) {
        bool hosts = !stamp_is_suspect(&job->arrival.stamp);
        PackIndex index;
        Stamp bringer;
        int r;

        if (hosts && inventory_find_bringer(inventory, &job->file, &job->directory, job->name, &bringer))
                return 0;
        r = pack_index_open(job->fd, &index);
        return r < 0 ? r : pack_index_list(&index, bucket, OBJECT_PREFIX, BUCKET_NAMES_MAX, names);
}

static bool job_save_names(Inventory *inventory, const Job *job, uint8_t bucket) {
        _cleanup_(buffer_done) Buffer names = {0}, known = {0};
        Arrival arrival = job->arrival;
        size_t size = 0, n_known;

        if (job->fd < 0)
                arrival.stamp.time = job_list_loose(inventory, job, bucket, &names);
        else if (job_list_pack(inventory, job, bucket, &names) < 0)
                return false;
        if (names.size == 0)
                return true;

        ledger_arrived_names(inventory->ledger, job->repository, bucket, &known);
        n_known = known.size / OBJECT_PREFIX;
        if (n_known > 0)
                qsort(known.data, n_known, OBJECT_PREFIX, compare_names);

        for (const char *name = names.data; name < names.data + names.size; name += OBJECT_PREFIX)
                if (n_known == 0 || !bsearch(name, known.data, n_known, OBJECT_PREFIX, compare_names)) {
                        memmove(names.data + size, name, OBJECT_PREFIX);
                        size += OBJECT_PREFIX;
                }
        return size == 0 || ledger_add_arrivals(inventory->ledger, job->repository, names.data, size, &arrival);
}

/* False if it is too soon: a file counts as the host's only once every event from before its listing is saved. */
static bool job_save(Inventory *inventory, Job *job, uint8_t bucket) {
        if (job->saved[bucket])
                return true;
        if (!stamp_is_suspect(&job->arrival.stamp) && author_queue_saved_until(inventory->authors) <= job->queued)
                return false;

        job->incomplete |= !job_save_names(inventory, job, bucket);
        job->saved[bucket] = true;
        if (++job->n_saved == OBJECT_BUCKETS && !job->incomplete && stamp_is_suspect(&job->arrival.stamp))
                ledger_drop_source(inventory->ledger, job->repository, SOURCE_OPAQUE, file_key(&job->file));
        return true;
}

void inventory_settle(Inventory *inventory, const uint8_t name[static OBJECT_PREFIX]) {
        for (size_t i = 0; i < inventory->count && job_save(inventory, inventory->jobs[i], name[0]); i++)
                ;
}

bool inventory_work(Inventory *inventory, usec_t until) {
        while (inventory->count > 0) {
                Job *job = inventory->jobs[0];

                for (unsigned bucket = 0; bucket < OBJECT_BUCKETS; bucket++)
                        if (!job->saved[bucket] &&
                            (!job_save(inventory, job, (uint8_t) bucket) || clock_now(inventory->clock) >= until))
                                return true;

                job_free(job);
                memmove(inventory->jobs, inventory->jobs + 1, --inventory->count * sizeof(Job *));
        }
        return false;
}

void inventory_clear(Inventory *inventory) {
        while (inventory->count > 0)
                job_free(inventory->jobs[--inventory->count]);
}
