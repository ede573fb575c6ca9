#include "copies.h"

#include <stdio.h>

#include "base/io.h"
#include "ledger/gaps.h"
#include "procfs.h"
#include "scribe.h"
#include "volumes.h"

#define AHEAD_MAX 256
#define SOURCE_FDS_MAX 8
#define BLAME_BUDGET (2 * USEC_PER_MSEC)

typedef struct Candidate {
        FileId file;
        int64_t size;
} Candidate;

struct Copies {
        Candidate ahead[AHEAD_MAX];
        size_t next, count;
};

int copies_new(Copies **ret) {
        *ret = calloc(1, sizeof **ret);
        return *ret ? 0 : -ENOMEM;
}

void copies_free(Copies *copies) {
        free(copies);
}

void copies_note(Manager *manager, const FileId *file, int64_t size) {
        Copies *copies = manager->copies;

        if (size > COPIES_AHEAD_SIZE_MAX)
                return;

        copies->ahead[copies->next] = (Candidate){*file, size};
        copies->next = (copies->next + 1) % AHEAD_MAX;
        copies->count += copies->count < AHEAD_MAX;
}

bool copies_have_work(const Copies *copies) {
        return copies->count > 0;
}

/* False if it is gone, or has grown. In the second case that write makes it a candidate of its new size. */
static bool candidate_hash(Manager *manager, const Candidate *candidate) {
        _cleanup_close_ int place = volumes_open_file(manager->volumes, &candidate->file), fd = -1;
        _cleanup_(buffer_done) Buffer content = {0};
        Digest digest;

        /* Only a regular file ever has a size in the ledger, so this open has no effect. */
        if (place >= 0)
                fd = io_reopen(place, O_RDONLY | O_NONBLOCK | O_NOATIME);
        if (fd < 0 || io_read(fd, (size_t) candidate->size, &content) < 0)
                return false;

        digest = digest_of(content.data, content.size);
        ledger_set_author_digest(manager->ledger, &candidate->file, (int64_t) content.size, digest_short(&digest));
        return true;
}

bool copies_work(Manager *manager, usec_t until) {
        Copies *copies = manager->copies;

        while (copies->count > 0 && clock_monotonic() < until) {
                const Candidate *candidate;
                Author author;

                copies->count--;
                copies->next = (copies->next + AHEAD_MAX - 1) % AHEAD_MAX;
                candidate = &copies->ahead[copies->next];
                if (scribe_author(manager, &candidate->file, &author) && !author.editor)
                        candidate_hash(manager, candidate);
        }
        return copies->count > 0;
}

void copies_hash_sources(Manager *manager, pid_t tid) {
        for (int number = 0; number < SOURCE_FDS_MAX; number++) {
                _cleanup_close_ int fd = -1;
                char name[16], path[PATH_MAX];
                Candidate candidate;
                Author author;
                struct stat st;

                snprintf(name, sizeof name, "fd/%d", number);
                if (procfs_link(tid, name, path) == 0 &&
                    mounts_backend(volumes_mounts(manager->volumes), path) == BACKEND_FANOTIFY)
                        fd = volumes_open(manager->volumes, path, O_PATH);
                if (fd >= 0 && fstat(fd, &st) == 0 && S_ISREG(st.st_mode) && st.st_size > 0 &&
                    st.st_size <= COPIES_AHEAD_SIZE_MAX &&
                    volumes_identify(manager->volumes, path, fd, "", &candidate.file) == 0 &&
                    scribe_author(manager, &candidate.file, &author) && !author.editor)
                        candidate_hash(manager, &candidate);
        }
}

int copies_blame(Manager *manager, uid_t owner, const Snapshot *snapshot, Stamp *ret) {
        usec_t until = clock_monotonic() + BLAME_BUDGET;
        Candidate candidate = {.size = snapshot->version.size};

        if (scribe_work(manager, until) && scribe_written(manager) < snapshot_changed(snapshot) + GAP_SLACK)
                return -EAGAIN;

        for (;;) {
                if (ledger_author_by_digest(manager->ledger, owner, candidate.size,
                                            digest_short(&snapshot->version.digest), ret))
                        return 1;
                if (!ledger_next_unhashed(manager->ledger, candidate.size, &candidate.file))
                        return 0;

                /* The host's edit in place is no copy of itself. */
                if (file_id_equal(&candidate.file, &snapshot->file) || !candidate_hash(manager, &candidate))
                        ledger_lose_author_digest(manager->ledger, &candidate.file);
                if (clock_monotonic() >= until)
                        return -EAGAIN;
        }
}
