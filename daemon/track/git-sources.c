/* This runs with privileges, so it uses no parser. An address that it cannot follow is an opaque source. */
#include "track/git-sources.h"

#include <stdio.h>

#include "base/io.h"
#include "base/path.h"
#include "base/strv.h"
#include "fs/mounts.h"
#include "fs/route.h"
#include "inspect/repository.h"
#include "ledger/objects.h"
#include "track/inventory.h"

#define TEXT_MAX ((size_t) 8 << 20)
#define ADDRESSES_MAX 16

typedef struct Fetch {
        Ledger *ledger;
        Volumes *volumes;
        Repository repository;
        int64_t key;
        char **addresses;
} Fetch;

static void fetch_done(Fetch *fetch) {
        repository_done(&fetch->repository);
        strv_free(fetch->addresses);
}

/* Returns whether there is anything at the path. */
static bool add_path(Fetch *fetch, const char *path) {
        _cleanup_(repository_done) Repository source = {0};
        char real[PATH_MAX];
        _cleanup_close_ int fd = route_open(path, true, real, fetch->volumes);
        int64_t key = 0;
        struct stat st;

        if (fd < 0 || fstat(fd, &st) < 0)
                return false;

        if (S_ISDIR(st.st_mode) && repository_find(real, route_open, fetch->volumes, &source) == 0)
                key = repository_key(fetch->volumes, source.common_dir);

        if (!key)
                ledger_add_source(fetch->ledger, fetch->key, SOURCE_OPAQUE, 0);
        else if (!mounts_in_watch(volumes_mounts(fetch->volumes), source.common_dir))
                ledger_add_source(fetch->ledger, fetch->key, SOURCE_REMOTE, 0);
        else if (key != fetch->key)
                ledger_add_source(fetch->ledger, fetch->key, SOURCE_LOCAL, key);
        return true;
}

/* Git leaves a final ".git" out. */
static bool add_path_from(Fetch *fetch, const char *dir, const char *address) {
        char path[PATH_MAX], suffixed[PATH_MAX];
        bool found;

        if (path_join(*address == '/' ? "" : dir, address, path) < 0)
                return false;

        found = add_path(fetch, path);
        return (snprintf(suffixed, sizeof suffixed, "%s.git", path) < PATH_MAX && add_path(fetch, suffixed)) || found;
}

static void add_address(Fetch *fetch, const char *address) {
        char **roots = fetch->repository.roots;
        bool found;

        if (startswith(address, "file://"))
                address += strlen("file://");
        else if (address[strcspn(address, ":/")] == ':') {
                ledger_add_source(fetch->ledger, fetch->key, SOURCE_REMOTE, 0);
                return;
        }

        /* A relative path starts at the top of whichever working tree git ran in. */
        found = (*address == '/' || !roots) && add_path_from(fetch, fetch->repository.common_dir, address);
        STRV_FOREACH(root, *address == '/' ? NULL : roots)
                found |= add_path_from(fetch, *root, address);
        if (!found)
                ledger_add_source(fetch->ledger, fetch->key, SOURCE_OPAQUE, 0);
}

static void add_sources(Ledger *ledger, Volumes *volumes, const char *git_dir, const char *file,
                        const char *(*address_in)(const char *line)) {
        _cleanup_(fetch_done) Fetch fetch = {ledger, volumes};
        _cleanup_(buffer_done) Buffer text = {0};
        _cleanup_close_ int place = -1;
        char path[PATH_MAX], *rest;
        bool whole;

        if (path_join(git_dir, file, path) < 0 || repository_find(path, route_open, volumes, &fetch.repository) < 0)
                return;

        fetch.key = repository_key(volumes, fetch.repository.common_dir);
        place = volumes_open(volumes, path, O_PATH | O_NOFOLLOW);
        whole = place >= 0 && io_read_place(place, TEXT_MAX, &text) >= 0;

        rest = text.data;
        for (const char *line; whole && (line = strsep(&rest, "\n"));) {
                const char *address = address_in(line);

                if (address && !strv_contains(fetch.addresses, address))
                        whole = strv_length(fetch.addresses) < ADDRESSES_MAX &&
                                strv_add(&fetch.addresses, address) >= 0;
        }

        STRV_FOREACH(address, fetch.addresses)
                add_address(&fetch, *address);
        if (!whole)
                ledger_add_source(ledger, fetch.key, SOURCE_OPAQUE, 0);
}

/* The third field is "branch 'main' of ADDRESS" or the like, or the address alone. No ref's name has a space. */
static const char *fetched_address(const char *line) {
        const char *tab = strchr(line, '\t'), *of;

        tab = tab ? strchr(tab + 1, '\t') : NULL;
        if (!tab)
                return NULL;

        of = strstr(tab, "' of ");
        return of ? of + strlen("' of ") : tab + 1;
}

static const char *configured_address(const char *line) {
        return startswith(line, "\turl = ") ? line + strlen("\turl = ") : NULL;
}

void git_sources_add_fetch(Ledger *ledger, Volumes *volumes, const char *git_dir) {
        add_sources(ledger, volumes, git_dir, "FETCH_HEAD", fetched_address);
}

void git_sources_add_clone(Ledger *ledger, Volumes *volumes, const char *git_dir) {
        add_sources(ledger, volumes, git_dir, "config", configured_address);
}
