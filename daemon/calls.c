#include "calls.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/path.h"
#include "protocol/varlink.h"
#include "volumes.h"

static const char description[] = {
#include "interface.h"
        0};

static int call_get_info(Call *call) {
        return call_reply(call, json_pack("{s:s, s:s, s:s, s:s, s:[s, s]}", "vendor", "Handoff", "product", "handoffd",
                                          "version", HANDOFF_VERSION, "url", "man:handoffd(8)", "interfaces",
                                          "org.varlink.service", VARLINK_INTERFACE));
}

int call_invalid(Call *call, const char *name) {
        call->error = "org.varlink.service.InvalidParameter";
        return call_reply(call, json_pack("{s:s}", "parameter", name));
}

static int call_get_description(Call *call) {
        if (!streq(json_string_value(json_object_get(call->parameters, "interface")) ?: "", VARLINK_INTERFACE))
                return call_invalid(call, "interface");
        return call_reply(call, json_pack("{s:s}", "description", description));
}

const Method *calls_find(const char *name) {
        static const Method methods[] = {
                {"org.varlink.service.GetInfo", call_get_info, .freshness = FRESHNESS_NONE},
                {"org.varlink.service.GetInterfaceDescription", call_get_description, .freshness = FRESHNESS_NONE},
                {VARLINK_INTERFACE ".Status", call_status, .freshness = FRESHNESS_SOON, .retried = true},
                {VARLINK_INTERFACE ".Count", call_count, .freshness = FRESHNESS_NONE},
                {VARLINK_INTERFACE ".StartRun", call_start_run, .freshness = FRESHNESS_EVENTS, .retried = true},
                {VARLINK_INTERFACE ".Why", call_why, .freshness = FRESHNESS_ALL},
                {VARLINK_INTERFACE ".Pending", call_pending, .freshness = FRESHNESS_ALL},
                {VARLINK_INTERFACE ".Runs", call_runs, .freshness = FRESHNESS_ALL},
                {VARLINK_INTERFACE ".Files", call_files, .freshness = FRESHNESS_ALL},
                {VARLINK_INTERFACE ".Log", call_log, .freshness = FRESHNESS_ALL},
                {VARLINK_INTERFACE ".Content", call_content, .freshness = FRESHNESS_ALL},
                {VARLINK_INTERFACE ".Edited", call_edited, .freshness = FRESHNESS_EVENTS},
                {VARLINK_INTERFACE ".Approve", call_approve, .freshness = FRESHNESS_EVENTS},
                {VARLINK_INTERFACE ".Revoke", call_revoke, .freshness = FRESHNESS_ALL},
                {VARLINK_INTERFACE ".Approvals", call_approvals, .freshness = FRESHNESS_ALL},
                {VARLINK_INTERFACE ".Reject", call_reject, .freshness = FRESHNESS_EVENTS},
                {VARLINK_INTERFACE ".ReadVersion", call_read_version, .freshness = FRESHNESS_NONE},
                {VARLINK_INTERFACE ".Rejected", call_rejected, .freshness = FRESHNESS_ALL},
                {VARLINK_INTERFACE ".Trust", call_trust, .freshness = FRESHNESS_EVENTS},
                {VARLINK_INTERFACE ".Pause", call_pause, .freshness = FRESHNESS_EVENTS},
                {VARLINK_INTERFACE ".Sleep", call_sleep, .freshness = FRESHNESS_EVENTS},
                {VARLINK_INTERFACE ".Notices", call_notices, .freshness = FRESHNESS_NONE},
        };

        for (size_t i = 0; i < ELEMENTSOF(methods); i++)
                if (streq(methods[i].name, name))
                        return &methods[i];
        return NULL;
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

static bool is_absent(const json_t *value) {
        return !value || json_is_null(value);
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

bool call_path(Call *call, const json_t *object, bool required, char ret[static PATH_MAX]) {
        const json_t *given = json_object_get(object, "path");
        _cleanup_free_ char *path = NULL;

        ret[0] = 0;
        if (is_absent(given) && !required)
                return true;
        if (json_to_text(given, &path) < 0 || !path_is_tidy(path)) {
                call_invalid(call, "path");
                return false;
        }

        mounts_canonicalize(volumes_mounts(call->manager->volumes), path_prefix(path, PATH_MAX, ret));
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

bool call_may_see(const Call *call, uid_t owner) {
        return call->uid == 0 || call->uid == owner;
}

int call_examine(Call *call, const char *path, Findings *ret) {
        Manager *manager = call->manager;
        _cleanup_close_ int fd = -1;
        struct stat st = {0};
        int r;

        if (mounts_backend(volumes_mounts(manager->volumes), path) == BACKEND_NONE)
                return call_fail(call, ERROR_NOT_FOUND, "%s is not in a watched directory", path);

        /* One answer for both, so that nobody learns what another user has. */
        fd = volumes_open(manager->volumes, path, O_PATH | O_NOFOLLOW);
        if (!call_may_see(call, fd >= 0 && fstat(fd, &st) == 0 ? examine_file_owner(manager, path, &st)
                                                               : examine_owner(manager, path, 0)))
                return call_fail(call, ERROR_NOT_FOUND, "%s is not a file of yours", path);
        if (!claims_possible(manager, path) && !claims_are_known(manager, path))
                return 1;

        r = examine(manager, path, -1, ret);
        return r < 0 ? (r == -EBUSY ? -EAGAIN : r) : 1;
}
