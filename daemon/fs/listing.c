#include "fs/listing.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/cleanup.h"

const struct dirent64 *listing_next(Listing *listing) {
        for (;;) {
                const struct dirent64 *entry;

                if (listing->offset >= listing->size) {
                        ssize_t n = getdents64(listing->fd, listing->buffer, sizeof listing->buffer);

                        if (n <= 0) {
                                listing->failed = n < 0;
                                return NULL;
                        }
                        listing->offset = 0;
                        listing->size = (size_t) n;
                }

                entry = (const struct dirent64 *) (listing->buffer + listing->offset);
                listing->offset += entry->d_reclen;
                if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
                        return entry;
        }
}

unsigned listing_type(const Listing *listing, const struct dirent64 *entry) {
        struct stat st;

        if (entry->d_type != DT_UNKNOWN)
                return entry->d_type;
        return fstatat(listing->fd, entry->d_name, &st, AT_SYMLINK_NOFOLLOW) < 0 ? DT_UNKNOWN : IFTODT(st.st_mode);
}

void listing_barrier(int fd) {
        struct dirent64 entry;

        (void) lseek(fd, 0, SEEK_END);
        (void) !getdents64(fd, &entry, 1);
}
