#include "undo/undo-triggers.h"

#include "client/item.h"
#include "client/pending.h"
#include "common/oom.h"
#include "reject/reject.h"
#include "ui/selection.h"
#include "undo/undo-plan.h"

int undo_triggers_find(Client *client, const RunChanges *changes, char *const *paths, json_t **ret) {
        _cleanup_json_ json_t *selection = json_pack("{sIsb}", "run", changes->run, "hidden", true), *items = NULL,
                              *files = json_array();
        int r = selection && files ? pending_collect(client, selection, &items) : oom_log();

        for (size_t i = 0; r >= 0 && i < json_array_size(items); i++) {
                (void) selection_drop_shared(selection, json_array_get(items, i));
                r = item_append_files(json_array_get(items, i), files);
        }
        for (size_t i = json_array_size(files); r >= 0 && i-- > 0;) {
                const json_t *file = json_array_get(files, i);
                _cleanup_free_ char *path = NULL;

                if (json_to_text(reply_get(file, "path"), &path) < 0)
                        return oom_log();
                if (!undo_is_asked_for(paths, path) || (run_changes_find(changes, path) && !reply_flag(file, "parked")))
                        json_array_remove(files, i);
        }

        *ret = TAKE_PTR(files);
        return r;
}

int undo_triggers_reject(Output *out, Client *client, json_t *files) {
        _cleanup_(rejection_done) Rejection rejection = {out, client, .agreed = LOSS_FILE};
        bool left = false;
        json_t *shown;
        size_t i;

        json_array_foreach(files, i, shown) {
                _cleanup_json_ json_t *now = NULL;
                int r = output_flush(out) ?: item_recheck(client, reply_get(shown, "path"), &now);

                if (r < 0)
                        return r;
                /* One file can be pending for the sake of another, which has gone by now. */
                if (!file_is_pending_itself(now) || !json_equal(reply_get(now, "run"), reply_get(shown, "run")))
                        continue;
                json_object_del(now, "members");
                left |= reject_item(&rejection, now) < 0;
        }
        return left;
}
