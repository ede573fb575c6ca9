#include "base/command.h"
#include "base/path.h"
#include "base/strv.h"
#include "hearing.h"
#include "inspections.h"
#include "policy/family.h"
#include "route.h"
#include "sieve.h"
#include "volumes.h"

#define LINKS_MAX 8

static int64_t repository_key(Manager *manager, const Repository *repository) {
        _cleanup_close_ int fd = volumes_open(manager->volumes, repository->common_dir, O_PATH | O_DIRECTORY);
        Digest digest;
        FileId file;

        if (fd < 0 || volumes_identify(manager->volumes, repository->common_dir, fd, "", &file) < 0)
                return 0;

        digest = digest_of(file.bytes, file.size);
        return digest_short(&digest);
}

int matter_find_repository(Matter *matter) {
        const Claim *claim = matter->claim;
        const char *path = matter->hearing->path;
        int r = repository_find(claim->context ?: claim->spelling, route_open, matter->hearing->manager->volumes,
                                &matter->repository);

        if (r < 0)
                return r == -ENOMEM ? r : 0;

        STRV_FOREACH(root, matter->repository.roots)
                if (path_below(path, *root) && !path_below(path, matter->repository.common_dir))
                        matter->tree = matter->tree ?: repository_key(matter->hearing->manager, &matter->repository);
        return 0;
}

static bool shadows_command(const Matter *matter) {
        const Family *family = matter->claim->family;
        Version trusted;

        if (command_is_installed(path_name(matter->claim->spelling)))
                return true;

        /* Replacing a trusted command counts only in a family that lets a new one pass. */
        if (!family->rules || family->rules->unless_shadowing == family->action)
                return false;
        return ledger_version(matter->hearing->manager->ledger, matter->slot->id, ROLE_TRUSTED, &trusted, NULL, NULL) &&
               trusted.size > 0;
}

static int inspect_snapshot(const Matter *matter, Directives *ret) {
        const Snapshot *snapshot = &matter->hearing->snapshot;
        const Claim *claim = matter->claim;
        Manager *manager = matter->hearing->manager;
        const char *anchor = claim->context ?: claim->spelling;
        size_t home_length = policy_home_length(manager->policy, anchor);
        char home[PATH_MAX];
        Subject subject = {
                .family = claim->family,
                .path = claim->spelling,
                .base = claim->base,
                .home = home_length > 0 ? path_prefix(anchor, home_length, home) : NULL,
                .roots = matter->repository.roots,
                .more_roots = matter->repository.more_roots,
                .links = matter->links,
                .shadows = shadows_command(matter),
                .data = snapshot->data.data,
                .size = snapshot->data.size,
        };

        if (claim->family == &directory_link_family)
                return inspect_directory_link(snapshot->path, snapshot->data.data, ret);
        if (claim->family == &many_links_family)
                return snapshot->version.size == 0 ? 0
                                                   : inspect_opaque(&subject, &snapshot->version.digest,
                                                                    "too many links lead to its directory", ret);
        if (snapshot->version.type == FILE_LINK)
                return inspect_link(&subject, snapshot->data.data, ret);
        if (snapshot->version.type == FILE_SPECIAL)
                return inspect_opaque(&subject, &snapshot->version.digest,
                                      S_ISFIFO(snapshot->st.st_mode) ? "a FIFO" : "not a regular file", ret);
        if (!snapshot->data.data)
                return inspect_opaque(&subject, &snapshot->version.digest,
                                      snapshot->st.st_size > (off_t) SYNTAX_SIZE_MAX
                                              ? SYNTAX_TOO_LARGE
                                              : "a compiled program, or a file that could not be read",
                                      ret);
        return subject.size == 0 ? 0 : inspections_get(manager->inspections, &subject, &snapshot->version.digest, ret);
}

/* Each link repeats the file's references, and must not crowd them out. */
static size_t room_for_links(const Directives *directives) {
        size_t count = 0, copies;

        for (size_t i = 0; i < directives->count; i++)
                count += directives->items[i].n_references;

        copies = count > 0 ? REFERENCES_MAX / 2 / count : 0;
        if (copies == 0)
                return 0;

        /* One copy is the file's own. */
        return copies - 1 < LINKS_MAX ? copies - 1 : LINKS_MAX;
}

int matter_inspect(Matter *matter, Directives *ret) {
        const Hearing *hearing = matter->hearing;
        Manager *manager = hearing->manager;
        int r = inspect_snapshot(matter, ret);

        if (r != 0 || hearing->snapshot.version.type != FILE_REGULAR ||
            !sieve_has_target(manager->sieve, POINTER_FILE, hearing->path, strlen(hearing->path)))
                return r;

        ledger_links_to(manager->ledger, hearing->path, room_for_links(ret), &matter->links, &matter->excess);
        if (!matter->links)
                return r;

        directives_done(ret);
        return inspect_snapshot(matter, ret);
}

static bool loads_watched_files(const Matter *matter, const Directives *directives, bool any) {
        for (size_t i = 0; i < directives->count; i++)
                for (size_t j = 0; (any || directives->items[i].whole) && j < directives->items[i].n_references; j++)
                        if (mounts_in_watch(volumes_mounts(matter->hearing->manager->volumes),
                                            directives->items[i].references[j].path))
                                return true;
        return false;
}

int matter_add_link(const Matter *matter, Directives *directives, Marks *marks) {
        const Claim *claim = matter->claim;
        bool excess = stamp_is_suspect(&matter->excess);
        Directives link;
        Marks all = {0};
        int r;

        if (!(claim->linked || excess) || matter->hearing->snapshot.version.type != FILE_REGULAR ||
            !loads_watched_files(matter, directives, excess))
                return 0;

        link = (Directives){directives_add(directives), 1};
        if (!link.items)
                return -ENOMEM;

        link.items->id = excess ? digest_of(&matter->excess.time, sizeof(usec_t))
                                : digest_of(&claim->linker.directive, sizeof(Digest));
        link.items->action = claim->family->action;
        link.items->name = strdup("link");
        link.items->value = strdup(matter->hearing->path);
        link.items->why = strdup("a new link leads to this file, and changes which files it finds beside itself");
        if (!link.items->name || !link.items->value || !link.items->why)
                return -ENOMEM;

        r = marks_advance(&matter->slot->marks, &link,
                          &(Succession){.stamp = excess ? matter->excess : claim->linker.stamp}, &all);
        if (r >= 0)
                r = marks_put(marks, &all.items[0]);
        marks_done(&all);
        return r;
}
