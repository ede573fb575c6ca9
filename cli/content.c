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

/* Returns how many bytes it added. */
static int fetch_part(Client *client, json_t *path, Version *version) {
        _cleanup_(buffer_done) Buffer part = {0};
        _cleanup_json_ json_t *reply = NULL;
        int r = client_call(client, "ReadVersion",
                            json_pack("{sO, ss, sI}", "path", path, "sha256", version->sha256, "offset",
                                      (json_int_t) version->data.size),
                            &reply);

        if (r < 0 || !reply_get(reply, "data"))
                return r;

        r = json_to_base64(reply_get(reply, "data"), &part);
        if (r >= 0)
                r = buffer_append(&version->data, part.data, part.size);
        return r < 0 ? r : (int) part.size;
}

int version_fetch_large(Client *client, json_t *path, Version *version) {
        char text[DIGEST_TEXT_MAX];
        Digest digest;
        int r;

        if (version->type != VERSION_FILE || version->kept)
                return 0;

        do
                r = fetch_part(client, path, version);
        while (r > 0 && (long long) version->data.size < version->size);

        digest = digest_of(version->data.data, version->data.size);
        version->kept = streq(digest_format(&digest, text), version->sha256);
        if (!version->kept)
                buffer_done(&version->data);
        return r < 0 ? r : 0;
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
        if (r < 0)
                return log_errno(r, "cannot read the daemon's reply");

        return version_fetch_large(client, path, &ret->current) ?: version_fetch_large(client, path, &ret->trusted) ?: version_fetch_large(client, path, &ret->planted);
}

void content_done(Content *content) {
        json_decref(content->reply);
        free(content->path);
        version_done(&content->current);
        version_done(&content->trusted);
        version_done(&content->planted);
        *content = (Content){0};
}
