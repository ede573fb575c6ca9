#include "ui/order.h"

#include <sys/stat.h>

#include "base/path.h"
#include "client/content.h"
#include "client/item.h"
#include "common/oom.h"
#include "revert/git-index.h"

enum {
        RANK_WAITED_FOR,
        RANK_EARLY,
        RANK_USUAL,
        RANK_FLAG,
        RANK_COUNT,
};

typedef unsigned (*Ranker)(json_t *element, void *userdata);

static int sort_by_rank(json_t *array, Ranker ranker, void *userdata) {
        _cleanup_json_ json_t *ranks = json_array();
        int r = 0;

        for (unsigned rank = 0; rank < RANK_COUNT; rank++)
                r |= json_array_append_new(ranks, json_array());
        for (size_t i = 0; i < json_array_size(array); i++)
                r |= json_array_append(json_array_get(ranks, ranker(json_array_get(array, i), userdata)),
                                       json_array_get(array, i));

        r |= json_array_clear(array);
        for (unsigned rank = 0; rank < RANK_COUNT; rank++)
                r |= json_array_extend(array, json_array_get(ranks, rank));
        return r < 0 ? oom_log() : 0;
}

/* The top of the repository that we are in, or else the working directory. "" if there is none. */
static void find_project(char ret[static PATH_MAX]) {
        char dir[PATH_MAX], git[PATH_MAX];
        struct stat st;

        if (!getcwd(ret, PATH_MAX))
                ret[0] = 0;
        for (path_prefix(ret, PATH_MAX, dir); dir[0] && dir[1]; path_parent(dir, dir))
                if (path_join(dir, ".git", git) >= 0 && lstat(git, &st) == 0) {
                        path_prefix(dir, PATH_MAX, ret);
                        return;
                }
}

static unsigned rank_item(json_t *item, void *userdata) {
        const char *project = userdata;
        unsigned rank = RANK_USUAL;

        for (size_t i = 0; i < item_count(item); i++) {
                _cleanup_free_ char *path = NULL;

                if (reply_flag(item_file(item, i), "waiting"))
                        return RANK_WAITED_FOR;
                if (*project && json_to_text(reply_get(item_file(item, i), "path"), &path) >= 0 &&
                    path_below(path, project))
                        rank = RANK_EARLY;
        }
        return rank;
}

int order_items(json_t *items) {
        char project[PATH_MAX];

        find_project(project);
        return sort_by_rank(items, rank_item, project);
}

/* In doubt it is not, and so comes early. */
static bool is_in_git(Client *client, const json_t *file) {
        _cleanup_(content_done) Content content = {0};

        return content_fetch(client, file, &content) >= 0 && content.current.kept &&
               git_index_has_file(content.path, version_text(&content.current)) == TRACKING_YES;
}

static unsigned rank_member(json_t *file, void *client) {
        if (reply_flag(file, "waiting"))
                return RANK_WAITED_FOR;
        if (file_is_flag(file))
                return RANK_FLAG;
        if (file_is_of_gap(file))
                return is_in_git(client, file) ? RANK_USUAL : RANK_EARLY;
        return file_is_installed_command(file) ? RANK_USUAL : RANK_EARLY;
}

int order_members(Client *client, json_t *item) {
        return reply_get(item, "members") ? sort_by_rank(reply_get(item, "members"), rank_member, client) : 0;
}
