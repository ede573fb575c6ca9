#include "ui/shares.h"

#include "client/client.h"
#include "common/format.h"
#include "ui/show.h"

#define FILES_SHOWN 50
#define PERCENT 100

void shares_show(Output *out, const json_t *shares) {
        const json_t *files = reply_get(shares, "files");
        long long total = (long long) json_array_size(files), listed = 0;
        json_t *item;
        size_t i;

        output_line(out, "Authors of %s%s:", reply_flag(shares, "partial") ? "the first " : "",
                    FORMAT_COUNT(total, "file"));
        json_array_foreach(reply_get(shares, "shares"), i, item) {
                output_printf(out, "  %3lld%%  ", (reply_number(item, "files") * PERCENT + total / 2) / (total ?: 1));
                output_hang(out);
                if (reply_is(item, "origin", "agent"))
                        output_printf(out, "%s", reply_text(item, "agent") ?: "an agent");
                else
                        show_author(out, item);
                output_line(out, ": %s, %s", FORMAT_COUNT(reply_number(item, "files"), "file"),
                            FORMAT_SIZE(reply_number(item, "bytes")));
        }

        json_array_foreach(files, i, item) {
                if (reply_is(item, "origin", "host") || ++listed > FILES_SHOWN)
                        continue;
                if (listed == 1)
                        output_newline(out);
                output_printf(out, "  ");
                output_hang(out);
                output_printf(out, "%s: ", FORMAT_PATH(reply_text(item, "path")));
                show_author(out, item);
                output_newline(out);
        }
        if (listed > FILES_SHOWN)
                output_line(out, "  and %lld more, which --json lists", listed - FILES_SHOWN);
}
