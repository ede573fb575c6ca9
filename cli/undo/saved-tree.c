#include "undo/saved-tree.h"

#include "base/path.h"

int saved_tree_open(Store *store, const char *id, SavedTree *ret) {
        *ret = (SavedTree){store};
        return folder_read_part(store, id, CHECKPOINT_FILES, &ret->top);
}

static void folder_free(void *folder) {
        folder_done(folder);
        free(folder);
}

void saved_tree_done(SavedTree *tree) {
        map_clear(&tree->folders, folder_free);
}

static int saved_tree_list(SavedTree *tree, const Entry *dir, const Folder **ret) {
        Folder *folder = map_get(&tree->folders, &dir->id, sizeof dir->id);
        int r;

        if (!folder) {
                folder = calloc(1, sizeof *folder);
                if (!folder)
                        return -ENOMEM;
                r = folder_read(tree->store, dir, folder) ?: map_put(&tree->folders, &dir->id, sizeof dir->id, folder);
                if (r < 0) {
                        folder_free(folder);
                        return r;
                }
        }
        *ret = folder;
        return 0;
}

int saved_tree_find(SavedTree *tree, const char *path, Entry *ret) {
        const char *end = path;
        char part[PATH_MAX];

        for (*ret = tree->top; *end && S_ISDIR(ret->mode) && !ret->omitted;) {
                const char *name = end + (end > path);
                const Folder *folder = NULL;
                int r = saved_tree_list(tree, ret, &folder);

                if (r < 0)
                        return r;
                end = strchrnul(name, '/');
                *ret = folder_find(folder, path_prefix(name, (size_t) (end - name), part));
        }
        return (int) (end - path);
}
