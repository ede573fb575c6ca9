#include "check/copies.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/digest.h"
#include "base/io.h"
#include "base/timing.h"
#include "fs/mounts.h"
#include "ledger/authors.h"
#include "ledger/file-id.h"
#include "proc/procfs.h"

#define SOURCE_FDS_MAX 8

/* False if it is gone, or has grown. In the second case that write makes it a candidate of its new size. */
static bool hash_original(Copies *copies, const FileId *file, int64_t size) {
        _cleanup_close_ int place = volumes_open_file(copies->volumes, file), fd = -1;
        _cleanup_(buffer_done) Buffer content = {0};
        Digest digest;

        /* Only a regular file ever has a size in the ledger, so this open has no effect. */
        if (place >= 0)
                fd = io_reopen(place, O_RDONLY | O_NONBLOCK | O_NOATIME);
        if (fd < 0 || io_read(fd, (size_t) size, &content) < 0)
                return false;

        digest = digest_of(content.data, content.size);
        ledger_set_author_digest(copies->ledger, file, (int64_t) content.size, digest_short(&digest));
        return true;
}

bool copies_have_work(Copies *copies) {
        return copies->authors->n_small > 0;
}

bool copies_work(Copies *copies, usec_t until) {
        SmallFile small;
        Author author;

        while (clock_now(copies->clock) < until && author_queue_take_small(copies->authors, &small))
                if (author_queue_find(copies->authors, &small.file, &author) && !author.editor)
                        hash_original(copies, &small.file, small.size);
        return copies_have_work(copies);
}

void copies_hash_sources(Copies *copies, pid_t tid) {
        for (int number = 0; number < SOURCE_FDS_MAX; number++) {
                char name[16], path[PATH_MAX];
                FileId file;
                Author author;
                struct stat st;

                snprintf(name, sizeof name, "fd/%d", number);
                if (procfs_link(tid, name, path) == 0 &&
                    mounts_backend(volumes_mounts(copies->volumes), path) == BACKEND_FANOTIFY &&
                    volumes_stat(copies->volumes, path, &st, &file) == 0 && S_ISREG(st.st_mode) && st.st_size > 0 &&
                    st.st_size <= SMALL_FILE_MAX && author_queue_find(copies->authors, &file, &author) &&
                    !author.editor)
                        hash_original(copies, &file, st.st_size);
        }
}

int copies_find_original(Copies *copies, uid_t owner, const Snapshot *snapshot, bool except_pending, Author *ret) {
        usec_t until = clock_now(copies->clock) + STEP_BUDGET;
        int64_t size = snapshot->version.size;
        FileId file;

        if (author_queue_work(copies->authors, until) &&
            author_queue_saved_until(copies->authors) < snapshot_changed(snapshot) + GAP_SLACK)
                return -EAGAIN;

        for (;;) {
                bool found = ledger_author_by_digest(copies->ledger, owner, &snapshot->file, size,
                                                     digest_short(&snapshot->version.digest),
                                                     except_pending ? &snapshot->version.digest : NULL, ret);

                if ((found && !(ret->how & HOW_CHECKED_OUT)) || !ledger_next_unhashed(copies->ledger, size, &file))
                        return found;

                /* The host's edit in place is no copy of itself. */
                if (file_id_equal(&file, &snapshot->file) || !hash_original(copies, &file, size))
                        ledger_lose_author_digest(copies->ledger, &file);
                if (clock_now(copies->clock) >= until)
                        return -EAGAIN;
        }
}
