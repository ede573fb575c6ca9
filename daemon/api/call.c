#include "api/call.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/json.h"
#include "base/path.h"
#include "base/timing.h"
#include "fs/mounts.h"

int call_invalid(Call *call, const char *name) {
        call->error = "org.varlink.service.InvalidParameter";
        return call_reply(call, json_pack("{s:s}", "parameter", name));
}

void call_done(Call *call) {
        json_decref(call->parameters);
        json_decref(call->reply);
        slot_list_done(&call->slots);
        *call = (Call){0};
}

int call_reply(Call *call, json_t *parameters) {
        json_decref(call->reply);
        call->reply = parameters;
        return parameters ? CALL_DONE : -ENOMEM;
}

int call_page(Call *call, json_t *parameters, bool last) {
        int r = call_reply(call, parameters);

        call->begun = true;
        return r < 0 || last || !call->more ? r : CALL_PAGE;
}

int call_fail(Call *call, const char *error, const char *format, ...) {
        char message[PATH_MAX + 512];
        va_list ap;

        va_start(ap, format);
        vsnprintf(message, sizeof message, format, ap);
        va_end(ap);

        call->error = error;
        return call_reply(call, json_pack("{s:o}", "message", json_from_text(message)));
}

int call_no_run(Call *call, int64_t run) {
        return call_fail(call, ERROR_NOT_FOUND, "you have no run %lld", (long long) run);
}

static bool is_absent(const json_t *value) {
        return !value || json_is_null(value);
}

bool call_flag(const Call *call, const char *name) {
        return json_is_true(json_object_get(call->parameters, name));
}

bool call_int(Call *call, const char *name, bool required, int64_t *value) {
        const json_t *given = json_object_get(call->parameters, name);

        if (json_is_integer(given))
                *value = json_integer_value(given);
        else if (required || !is_absent(given)) {
                call_invalid(call, name);
                return false;
        }
        return true;
}

bool call_text(Call *call, const char *name, char **ret) {
        const json_t *given = json_object_get(call->parameters, name);

        if (is_absent(given) || json_to_text(given, ret) >= 0)
                return true;

        call_invalid(call, name);
        return false;
}

bool call_path(Volumes *volumes, Call *call, const json_t *object, bool required, char ret[static PATH_MAX]) {
        const json_t *given = json_object_get(object, "path");
        _cleanup_free_ char *path = NULL;

        ret[0] = 0;
        if (is_absent(given) && !required)
                return true;
        if (json_to_text(given, &path) < 0 || !path_is_tidy(path)) {
                call_invalid(call, "path");
                return false;
        }

        mounts_canonicalize(volumes_mounts(volumes), path_prefix(path, PATH_MAX, ret));
        return true;
}

bool call_digest(Call *call, const json_t *object, bool required, Digest *ret) {
        const json_t *given = json_object_get(object, "sha256");

        *ret = (Digest){0};
        if ((is_absent(given) && !required) || digest_parse(json_string_value(given) ?: "", ret) == 0)
                return true;

        call_invalid(call, "sha256");
        return false;
}

bool call_should_retry(const Call *call, const Clock *clock, int error) {
        return error == -EAGAIN || (error == -EBUSY && clock_now(clock) < call->arrived + QUERY_PATIENCE);
}

bool call_may_see(const Call *call, uid_t owner) {
        return call->uid == 0 || call->uid == owner;
}
