#include "enforce/writers.h"

#include "base/timing.h"
#include "fs/mounts.h"
#include "ledger/authors.h"
#include "ledger/rechecks.h"
#include "policy/action.h"
#include "proc/process.h"

bool writers_note_loader(Writers *writers, const Waiter *waiter) {
        return loaders_add(writers->loaders, &waiter->st, waiter->request->tid) >= 0;
}

bool writers_must_wait(Writers *writers, const Waiter *waiter, const Family *family) {
        return loaders_have_open(writers->loaders, &waiter->st, family);
}

/* The open is the writer's last sign for certain: it can map the file, or hand it to another to close. */
void writers_note_writer(Writers *writers, const Attempt *attempt, const FileId *file) {
        Recheck recheck = {0};

        if (attempt->opener->origin == ORIGIN_HOST) {
                /* It may be about to copy a file and delete the original. */
                recheck.host = process_save(writers->ledger, attempt->opener);
                author_queue_work(writers->authors, clock_now(writers->clock) + STEP_BUDGET);
                copies_work(writers->copies, clock_now(writers->clock) + STEP_BUDGET);
                copies_hash_sources(writers->copies, attempt->waiter->request->tid);
        } else {
                recheck.stamp = process_stamp(writers->ledger, attempt->opener);
                author_queue_add(writers->authors,
                                 &(FileAction){.file = file,
                                               .stamp = recheck.stamp,
                                               .how = HOW_WRITTEN | (attempt->opener->checks_out ? HOW_CHECKED_OUT : 0),
                                               .name = ""});
        }
        if (!attempt->away)
                ledger_add_recheck(writers->ledger, attempt->path, &recheck, URGENCY_ON_LOAD);
}

bool writers_find_author(Writers *writers, int fd, Stamp *ret) {
        const Mounts *mounts = volumes_mounts(writers->volumes);

        for (size_t i = 0; i < mounts->count; i++) {
                Author author;
                FileId file;

                if (mounts->items[i].backend == BACKEND_FANOTIFY &&
                    volumes_identify(writers->volumes, mounts->items[i].point, fd, &file) == 0 &&
                    author_queue_find(writers->authors, &file, &author)) {
                        *ret = author.stamp;
                        return true;
                }
        }
        return false;
}
