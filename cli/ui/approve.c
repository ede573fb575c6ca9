#include "ui/approve.h"

#include "client/item.h"
#include "common/format.h"
#include "common/oom.h"
#include "protocol/varlink.h"

/* What one call can take. Escapes can make a path six times as long. */
#define BATCH_FILES 1024
#define BATCH_BYTES (VARLINK_CALL_MAX / 8)

/* Gives arrays of paths and digests. */
static int make_batches(const json_t *files, json_t **ret) {
        _cleanup_json_ json_t *batches = json_array();
        json_t *batch = NULL, *file;
        size_t bytes = 0, i;

        json_array_foreach(files, i, file) {
                if (!batch || json_array_size(batch) == BATCH_FILES || bytes > BATCH_BYTES) {
                        bytes = 0;
                        if (json_array_append_new(batches, batch = json_array()) < 0)
                                return oom_log();
                }

                bytes += json_string_length(reply_get(file, "path"));
                if (json_array_append_new(batch, json_pack("{sOss}", "path", reply_get(file, "path"), "sha256",
                                                           reply_text(file, "sha256") ?: "")) < 0)
                        return oom_log();
        }

        *ret = TAKE_PTR(batches);
        return 0;
}

static int approve_batches(Client *client, const json_t *batches, bool everywhere, bool check_only) {
        int r = 0;

        for (size_t i = 0; r >= 0 && i < json_array_size(batches); i++)
                r = client_call(client, "Approve",
                                json_pack("{sOsbsb}", "files", json_array_get(batches, i), "everywhere", everywhere,
                                          "check_only", check_only),
                                NULL);
        return r;
}

int approve_hide(Client *client, const json_t *files) {
        _cleanup_json_ json_t *batches = NULL;
        int r = make_batches(files, &batches), hidden = 0;

        for (size_t i = 0; r >= 0 && i < json_array_size(batches); i++) {
                _cleanup_json_ json_t *reply = NULL;

                r = client_call(client, "Hide", json_pack("{sO}", "files", json_array_get(batches, i)), &reply);
                hidden += (int) reply_number(reply, "hidden");
        }
        return r < 0 ? r : hidden;
}

int approve_item(Output *out, Client *client, json_t *item, bool everywhere) {
        _cleanup_json_ json_t *files = json_array(), *batches = NULL;
        size_t count = item_count(item);
        int r;

        r = item_append_files(item, files) ?: make_batches(files, &batches) ?: output_flush(out);
        if (r >= 0 && json_array_size(batches) > 1)
                r = approve_batches(client, batches, everywhere, true);
        if (r >= 0)
                r = approve_batches(client, batches, everywhere, false);
        if (r < 0)
                return r;

        output_styled(out, STYLE_GREEN, "Approved ");
        output_hang(out);
        if (item_is_several(item))
                output_printf(out, "%s in ", FORMAT_COUNT((long long) count, "file"));
        output_line(out, "%s%s", FORMAT_PATH(item_path(item)),
                    everywhere ? ", and the same content anywhere else" : "");
        return output_flush(out);
}
