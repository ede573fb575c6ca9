#include "ui/approve.h"

#include "base/log.h"
#include "client/item.h"
#include "common/format.h"
#include "common/oom.h"

int approve_item(Output *out, Client *client, json_t *item, bool everywhere) {
        _cleanup_json_ json_t *files = json_array();
        size_t count = item_count(item);
        int r;

        for (size_t i = 0; i < count; i++) {
                const json_t *file = item_file(item, i);

                if (json_array_append_new(files, json_pack("{sOss}", "path", reply_get(file, "path"), "sha256",
                                                           reply_text(file, "sha256") ?: "")) < 0)
                        return oom_log();
        }

        r = output_flush(out);
        if (r >= 0)
                r = client_call(client, "Approve", json_pack("{sOsb}", "files", files, "everywhere", everywhere), NULL);
        if (r < 0)
                return r;

        output_styled(out, STYLE_GREEN, "Approved ");
        output_hang(out);
        if (count > 1)
                output_printf(out, "%zu files in ", count);
        output_line(out, "%s%s", FORMAT_PATH(item_path(item)),
                    everywhere ? ", and the same content anywhere else" : "");
        return output_flush(out);
}
