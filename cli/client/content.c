#include "client/content.h"

#include <stdio.h>

#include "base/log.h"
#include "common/format.h"
#include "common/oom.h"

/* Returns how many bytes it added. */
static int fetch_part(Client *client, json_t *path, FullVersion *version) {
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

int version_fetch_large(Client *client, json_t *path, FullVersion *version) {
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
        r = client_call(client, "Content", json_pack("{sOsb}", "path", path, "alone", true), &ret->reply);
        if (r < 0)
                return r;

        ret->file = reply_get(ret->reply, "file");
        ret->undo = reply_get(ret->reply, "undo");
        ret->parked = reply_get(ret->reply, "parked");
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
        if (r >= 0)
                r = version_from_json(reply_get(ret->parked, "file"), &ret->on_disk);
        if (r < 0)
                return log_errno(r, "cannot read the daemon's reply");

        return version_fetch_large(client, path, &ret->on_disk) ?: version_fetch_large(client, path, &ret->current) ?: version_fetch_large(client, path, &ret->trusted) ?: version_fetch_large(client, path, &ret->planted);
}

Origin content_origin(const Content *content, const json_t *object) {
        const json_t *source = reply_text(object, "origin") ? object : content->file;

        for (Origin origin = ORIGIN_HOST; origin <= ORIGIN_AGENT; origin++)
                if (reply_is(source, "origin", origin_to_string(origin)))
                        return origin;
        return ORIGIN_UNKNOWN;
}

const FullVersion *content_after_edit(const Content *content, size_t index) {
        return index + 1 < content->n_edits ? &content->edits[index].version : &content->current;
}

/* `version` may be NULL. */
static int add_edit(Client *client, Content *content, Origin origin, const json_t *version) {
        ContentEdit *edit = array_push(&content->edits, &content->n_edits, sizeof *edit);
        int r;

        if (!edit)
                return oom_log();

        edit->origin = origin;
        r = version_from_json(version, &edit->version);
        if (r < 0)
                return log_errno(r, "cannot read the daemon's reply");
        return version_fetch_large(client, reply_get(content->file, "path"), &edit->version);
}

/* With no record, as after `revoke`, all that is pending counts as one edit, and the host's as one more. */
static int assume_edits(Client *client, Content *content) {
        const json_t *directives = reply_get(content->file, "directives");
        Origin origin = content_origin(content, NULL);

        if (json_array_size(directives) == 0)
                return 0;
        for (size_t i = 0; i < json_array_size(directives) && origin == ORIGIN_AGENT; i++)
                origin = content_origin(content, json_array_get(directives, i));
        if (content->planted.type == VERSION_ABSENT)
                return add_edit(client, content, origin, NULL);

        content->edits_overlap = version_equal(&content->planted, &content->current);
        return add_edit(client, content, origin, reply_get(content->reply, "planted"))
                       ?: add_edit(client, content, ORIGIN_HOST, NULL);
}

int content_fetch_edits(Client *client, Content *content) {
        const json_t *edits = reply_get(content->reply, "edits");
        size_t count = json_array_size(edits);

        for (size_t i = 0; i < count; i++) {
                const json_t *edit = json_array_get(edits, i);
                _cleanup_json_ json_t *reply = NULL;
                int r = 0;

                if (i + 1 < count)
                        r = client_call(client, "Edited",
                                        json_pack("{sOsO}", "path", reply_get(content->file, "path"), "sha256",
                                                  reply_get(edit, "sha256")),
                                        &reply);
                if (r >= 0)
                        r = add_edit(client, content, content_origin(content, edit), reply_get(reply, "version"));
                if (r < 0)
                        return r;
                content->edits[i].version.executable = reply_flag(edit, "executable");
        }
        return count > 0 ? 0 : assume_edits(client, content);
}

void content_done(Content *content) {
        for (size_t i = 0; i < content->n_edits; i++)
                version_done(&content->edits[i].version);
        free(content->edits);
        json_decref(content->reply);
        free(content->path);
        version_done(&content->current);
        version_done(&content->trusted);
        version_done(&content->planted);
        version_done(&content->on_disk);
        *content = (Content){0};
}
