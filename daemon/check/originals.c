#include "check/originals.h"

#include <fcntl.h>
#include <nettle/sha1.h>

#include "base/io.h"
#include "base/timing.h"
#include "fs/owner.h"
#include "ledger/objects.h"

int originals_find(Tracer *tracer, uid_t owner, const Content *content, Stamp *ret) {
        Snapshot snapshot = {.file = content->file, .version = {.digest = content->digest, .size = content->size}};
        Arrival arrival;
        Author author;
        int r;

        if (content->size < ORIGINAL_SIZE_MIN || content->size > ORIGINAL_SIZE_MAX)
                return false;

        r = copies_find_original(tracer->copies, owner, &snapshot, false, &author);
        if (r < 0)
                return r;
        if (r > 0 && !(author.how & HOW_CHECKED_OUT) && author.stamp.time < content->time) {
                *ret = author.stamp;
                ret->rule = RULE_COPY_OF_FILE;
                return true;
        }

        inventory_settle(tracer->inventory, content->blob.bytes);
        if (ledger_arrival_anywhere(tracer->ledger, owner, content->blob.bytes, &arrival) && arrival.made)
                *ret = arrival.stamp;
        else if (!ledger_object(tracer->ledger, owner, digest_short(&content->blob), ret))
                return false;
        ret->rule = RULE_COPY_OF_OBJECT;
        return ret->time < content->time;
}

int originals_find_of_file(Tracer *tracer, const char *path, Stamp *ret) {
        Volumes *volumes = tracer->copies->volumes;
        _cleanup_close_ int place = volumes_open(volumes, path, O_PATH | O_NOFOLLOW), fd = -1;
        _cleanup_(buffer_done) Buffer data = {0};
        Content content = {0};
        struct stat st;

        if (place < 0 || fstat(place, &st) < 0 || !S_ISREG(st.st_mode) || st.st_size > ORIGINAL_SIZE_MAX ||
            volumes_identify(volumes, path, place, &content.file) < 0)
                return false;
        fd = io_reopen(place, O_RDONLY | O_NONBLOCK | O_NOATIME);
        if (fd < 0 || io_read(fd, ORIGINAL_SIZE_MAX, &data) < 0)
                return false;

        content.size = (int64_t) data.size;
        content.digest = digest_of(buffer_string(&data), data.size);
        content.blob = digest_of_blob(buffer_string(&data), data.size, SHA1_DIGEST_SIZE);
        content.time = clock_from_timespec(&st.st_ctim) + GAP_SLACK;
        return originals_find(tracer, owner_of_file(volumes, path, &st), &content, ret);
}
