#include "check/twins.h"

#include "base/cleanup.h"
#include "base/path.h"
#include "base/strv.h"
#include "fs/route.h"
#include "inspect/repository.h"
#include "ledger/runs.h"
#include "ledger/slots.h"
#include "policy/match.h"
#include "policy/programs.h"

/* A command such as rsync writes from several processes, which have the same arguments. */
static bool is_same_command(const ProcessRow *a, const ProcessRow *b) {
        size_t count = strv_length(a->argv);

        if (count == 0 || count != strv_length(b->argv) || !a->exe || !b->exe || !streq(a->exe, b->exe))
                return false;
        for (size_t i = 0; i < count; i++)
                if (!streq(a->argv[i], b->argv[i]))
                        return false;
        return true;
}

typedef enum Maker {
        MAKER_OTHER,
        MAKER_SAME_RUN,
        MAKER_SAME_COMMAND,
} Maker;

/* Who made this directory, compared with who wrote the file. */
static Maker find_maker(Twins *twins, const char *dir, int64_t writer) {
        _cleanup_(process_row_done) ProcessRow a = {0}, b = {0};
        struct stat st;
        Author author;

        if (!author_queue_find_at(twins->authors, dir, &st, &author) || !S_ISDIR(st.st_mode) ||
            !(author.how & HOW_CREATED))
                return MAKER_OTHER;
        if (author.stamp.process == writer)
                return MAKER_SAME_COMMAND;
        if (!ledger_process(twins->ledger, writer, &a) || !ledger_process(twins->ledger, author.stamp.process, &b) ||
            a.run != b.run)
                return MAKER_OTHER;
        return is_same_command(&a, &b) ? MAKER_SAME_COMMAND : MAKER_SAME_RUN;
}

/* One trusted hook, put into some other project, would run that project's code. So the command that wrote the file
 * must have made the top of the tree too or, after a mkdir, its git directory. */
static bool is_new_tree(Twins *twins, const char *top, int64_t writer) {
        Maker maker = find_maker(twins, top, writer);
        char git_dir[PATH_MAX];

        return maker == MAKER_SAME_COMMAND || (maker == MAKER_SAME_RUN && path_join(top, ".git", git_dir) == 0 &&
                                               find_maker(twins, git_dir, writer) == MAKER_SAME_COMMAND);
}

/* Whether it is a venv or a bare repository. A project's git directory is nothing without its working tree. */
static bool stands_alone(Twins *twins, const char *dir) {
        const Shape *shape;

        for (size_t i = 0; !strstr(dir, "/.git/") && (shape = policy_shape_at(twins->policy->now, i)); i++)
                STRV_FOREACH(marker, shape->markers) {
                        char path[PATH_MAX];

                        if (path_join(dir, *marker, path) == 0 && route_probe(path, twins->volumes))
                                return !streq(path_name(dir), ".git");
                }
        return false;
}

/* The top of the copy: where the file lies in it as the twin does in its environment, or else in its project. Only the
 * twin's surroundings are asked, since the copy may be under way. */
static bool find_top(Twins *twins, const SlotCheck *slot_check, const Slot *twin, char ret[static PATH_MAX]) {
        _cleanup_(repository_done) Repository repository = {0};
        const Claim *claim = slot_check->claim;
        const char *path = slot_check->check->path, *rest = NULL;
        size_t length = strlen(path), twin_length = strlen(twin->path);

        if (twin->group && stands_alone(twins, twin->group))
                rest = path_below(twin->path, twin->group);
        if (!rest && repository_find(twin->path, route_open, twins->volumes, &repository) == 0 && repository.roots)
                rest = path_below(twin->path, repository.roots[0]);
        if (!rest && claim->base)
                rest = path_below(path, claim->base);

        if (!rest || !*rest || strlen(rest) + 1 >= length || strlen(rest) >= twin_length)
                return false;

        /* From the slash on. */
        length -= strlen(rest) + 1;
        path_prefix(path, length, ret);
        return !streq(path_name(ret), ".git") && streq(path + length, twin->path + twin_length - strlen(rest) - 1);
}

/* Whether the same bytes lead to another file here than in the original, and one that is not part of the copy. */
static bool climbs_out(const Directive *directive, const char *top) {
        for (size_t i = 0; i < directive->n_references; i++) {
                const char *p = path_below(directive->references[i].path, top);

                for (int depth = 0; p && *p; p += strspn(p, "/")) {
                        size_t length = strcspn(p, "/");

                        if (strspn(p, ".") != length || length > 2)
                                depth++;
                        else if (length == 2 && --depth < 0)
                                return true;
                        p += length;
                }
        }
        return false;
}

static void lend(const Slot *twin, const char *top, const Directives *directives, Marks *marks) {
        for (const Directive *directive = directives->items; directive < directives->items + directives->count;
             directive++) {
                const Mark *original = marks_find(&twin->marks, &directive->id);
                Mark *mark = marks_find(marks, &directive->id);

                if (mark->standing != STANDING_SUSPECT || !original || !original->present ||
                    original->standing == STANDING_SUSPECT || climbs_out(directive, top))
                        continue;

                mark->standing = original->standing;
                mark->stamp = original->stamp;
                if (directive->replacing)
                        mark->action = ACTION_RECORD;
        }
}

/* A clone is the run's fetch, whatever it holds. */
static bool may_be_copy(Twins *twins, const Check *check) {
        _cleanup_(process_row_done) ProcessRow writer = {0};
        const Author *author = &check->author;

        return check->authored && author->stamp.origin == ORIGIN_AGENT && (author->how & HOW_CREATED) &&
               !(author->how & HOW_CHECKED_OUT) && !author->editor &&
               ledger_process(twins->ledger, author->stamp.process, &writer) &&
               !policy_is_checkout_tool(twins->policy->now, writer.exe);
}

void twins_lend_trust(Twins *twins, SlotCheck *slot_check, const Directives *directives, Marks *marks) {
        const Check *check = slot_check->check;
        const Version *version = &check->snapshot.version;
        _cleanup_(slot_list_done) SlotList like = {0};
        int64_t writer = check->author.stamp.process;
        char top[PATH_MAX];

        /* What was weighed before stays as it is: it may since have been moved into place, or revoked. */
        if (!marks_have_suspect(marks, false) || !may_be_copy(twins, check) ||
            (slot_check->known && !slot_check->changed && check->author.stamp.time < slot_check->slot->accounted))
                return;

        /* A copy brings its directories. The search below is slow, and delays the guarding of a link's target. */
        if (find_maker(twins, path_parent(check->path, top), writer) == MAKER_OTHER)
                return;

        ledger_slots_like(twins->ledger, path_name(check->path), slot_check->slot->family, check->owner,
                          &version->digest, &like);
        for (size_t i = 0; i < like.count; i++) {
                _cleanup_(slot_done) Slot twin = {0};

                if (like.ids[i] != slot_check->slot->id && ledger_slot(twins->ledger, like.ids[i], &twin) &&
                    twin.version.type == version->type &&
                    (twin.version.executable || !version->executable || slot_check->claim->family->any_mode) &&
                    find_top(twins, slot_check, &twin, top) && is_new_tree(twins, top, writer)) {
                        slot_check->has_twin = true;
                        lend(&twin, top, directives, marks);
                }
        }
}
