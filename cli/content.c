#include "content.h"

#include <stdio.h>

#include "base/log.h"
#include "format.h"

int version_from_json(const json_t *json, Version *ret) {
        *ret = (Version){0};
        if (!json || reply_is(json, "type", "missing"))
                return 0;

        ret->type = reply_is(json, "type", "file")   ? VERSION_FILE
                    : reply_is(json, "type", "link") ? VERSION_LINK
                                                     : VERSION_SPECIAL;
        ret->executable = reply_flag(json, "executable");
        ret->size = reply_number(json, "size");
        ret->kept = reply_get(json, "data");
        snprintf(ret->sha256, sizeof ret->sha256, "%s", reply_text(json, "sha256") ?: "");
        return ret->kept ? json_to_base64(reply_get(json, "data"), &ret->data) : 0;
}

int content_fetch(Client *client, const json_t *file, Content *ret) {
        const char *sha256 = reply_text(file, "sha256");
        json_t *path = reply_get(file, "path");
        int r;

        *ret = (Content){0};
        r = client_call(client, "Content", json_pack("{sO}", "path", path), &ret->reply);
        if (r < 0)
                return r;

        ret->file = reply_get(ret->reply, "file");
        ret->undo = reply_get(ret->reply, "undo");
        if (sha256 && !reply_is(ret->file, "sha256", sha256)) {
                log_line("%s has just changed", FORMAT_PATH(json_string_value(path)));
                return -ESTALE;
        }

        r = json_to_text(reply_get(ret->file, "path"), &ret->path);
        if (r >= 0)
                r = version_from_json(reply_get(ret->reply, "current"), &ret->current);
        if (r >= 0)
                r = version_from_json(reply_get(ret->reply, "trusted"), &ret->trusted);
        if (r >= 0)
                r = version_from_json(reply_get(ret->reply, "planted"), &ret->planted);
        return r < 0 ? log_errno(r, "cannot read the daemon's reply") : 0;
}

void content_done(Content *content) {
        json_decref(content->reply);
        free(content->path);
        version_done(&content->current);
        version_done(&content->trusted);
        version_done(&content->planted);
        *content = (Content){0};
}
