#include "hooks/setup.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/path.h"
#include "client/client.h"
#include "hooks/catalog.h"
#include "hooks/edit.h"
#include "hooks/switches.h"
#include "hooks/system-file.h"
#include "syntax/span.h"

#define MARKER "agent-hooks tell"

/* One of an agent's files, as it is and as it would be without our text. */
typedef struct Place {
        const EditFormat *format;
        const char *empty;
        Edit edit;
        Buffer text;
        SystemFile file;
        Buffer rest;
        HookState state;
} Place;

static void place_done(Place *place) {
        buffer_done(&place->text);
        system_file_done(&place->file);
        buffer_done(&place->rest);
}

_printf_(3, 4) static int fail(Setup *setup, int error, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        vsnprintf(setup->problem, sizeof setup->problem, format, ap);
        va_end(ap);
        return error;
}

static int fail_at(Setup *setup, const Place *place, int error) {
        return fail(setup, error, "%s: %s", setup->path,
                    error == -EBADMSG   ? place->edit.problem
                    : error == -ENOLINK ? "it is a link to nothing"
                    : error == -EBADFD  ? "it is not a regular file"
                                        : strerror(-error));
}

int setup_init(const char *socket, Setup *ret) {
        *ret = (Setup){.socket = socket};
        if (!realpath("/proc/self/exe", ret->program))
                return fail(ret, negative_errno(), "cannot tell where this program is: %m");
        return 0;
}

/* Such a path needs no quoting in a shell command, in JSON, in TOML or in JavaScript. */
static bool is_plain(const char *path) {
        for (const char *c = path; *c; c++)
                if (!byte_is_word(*c) && !byte_in(*c, "/.+-"))
                        return false;
        return path_is_tidy(path);
}

int setup_check_program(Setup *setup) {
        if (!is_plain(setup->program) || !is_plain(setup->socket))
                return fail(setup, -EINVAL,
                            "%s cannot go into a hook: it must be absolute, and of A-Z a-z 0-9 / . _ + -",
                            is_plain(setup->program) ? setup->socket : setup->program);
        if (!system_path_is_roots(setup->program))
                return fail(setup, -EPERM,
                            "every user's agent would run %s, which not only root can change; install "
                            "Handoff first",
                            setup->program);
        return 0;
}

static int place_read(Setup *setup, const char *name, const json_t *entry, Place *place) {
        _cleanup_(buffer_done) Buffer tell = {0};
        bool current = false;
        int r;

        setup->path = reply_text(entry, "path");
        place->format = reply_is(entry, "format", "json")   ? &edit_json
                        : reply_is(entry, "format", "toml") ? &edit_toml
                                                            : &edit_whole;
        place->empty = reply_text(entry, "empty") ?: "";
        place->edit.marker = reply_text(entry, "marker") ?: MARKER;
        for (size_t i = 0; i < EDIT_KEYS_MAX - 1; i++)
                place->edit.at[i] = json_string_value(json_array_get(reply_get(entry, "at"), i));

        r = buffer_printf(&tell, "%s --socket %s " MARKER " %s", setup->program, setup->socket, name);
        if (r >= 0)
                r = catalog_fill(reply_text(entry, "text"),
                                 (const char *[]){"@TELL@", tell.data, "@PROGRAM@", setup->program, "@SOCKET@",
                                                  setup->socket, NULL},
                                 &place->text);
        place->edit.text = place->text.data;

        if (r >= 0)
                r = system_file_read(setup->path, &place->file);
        if (r >= 0)
                r = place->file.exists
                            ? buffer_append(&place->rest, buffer_string(&place->file.content), place->file.content.size)
                            : buffer_puts(&place->rest, place->empty);
        if (r >= 0)
                r = place->format->remove(&place->edit, &place->rest, &current);
        if (r < 0)
                return fail_at(setup, place, r);

        place->state = r == 0 ? HOOK_MISSING : r == 1 && current ? HOOK_PRESENT : HOOK_STALE;
        return 0;
}

static int place_write(Setup *setup, const Place *place) {
        const SystemFile *file = &place->file;
        int r;

        /* Root writes into no user's tree, where the path could be made to lead elsewhere meanwhile. */
        if (!system_path_is_roots(file->path))
                return fail(setup, -EPERM, "%s: not only root can change it, or a directory above it", file->path);
        if (file->exists && file->st.st_nlink > 1)
                return fail(setup, -EMLINK, "%s: it has a second name, which would not get the change", file->path);

        r = !file->linked && streq(buffer_string(&place->rest), place->empty) ? system_file_delete(file)
                                                                              : system_file_replace(file, &place->rest);
        return r < 0 ? fail_at(setup, place, r) : 1;
}

static int install_file(Setup *setup, const char *name, const json_t *entry) {
        _cleanup_(place_done) Place place = {0};
        int r = place_read(setup, name, entry, &place);

        if (r < 0 || place.state == HOOK_PRESENT)
                return r;

        r = place.format->add(&place.edit, &place.rest);
        return r < 0 ? fail_at(setup, &place, r) : place_write(setup, &place);
}

static int remove_file(Setup *setup, const char *name, const json_t *entry) {
        _cleanup_(place_done) Place place = {0};
        int r = place_read(setup, name, entry, &place);

        if (r == -ENOLINK || r == -EBADFD)
                return 0;
        return r < 0 || place.state == HOOK_MISSING ? r : place_write(setup, &place);
}

int setup_install(Setup *setup, const char *name, const json_t *agent) {
        const json_t *files = reply_get(agent, "files");
        int r = 0, changed = 0;

        for (size_t i = 0; r >= 0 && i < json_array_size(files); i++)
                changed |= r = install_file(setup, name, json_array_get(files, i));
        return r < 0 ? r : changed;
}

/* In reverse, so that no setting is left that names a file which is gone. */
int setup_remove(Setup *setup, const char *name, const json_t *agent) {
        const json_t *files = reply_get(agent, "files");
        int r = 0, changed = 0;

        for (size_t i = json_array_size(files); r >= 0 && i > 0; i--)
                changed |= r = remove_file(setup, name, json_array_get(files, i - 1));
        return r < 0 ? r : changed;
}

static int examine_file(Setup *setup, const char *name, const json_t *entry) {
        _cleanup_(place_done) Place place = {0};
        int r = place_read(setup, name, entry, &place);

        if (r < 0)
                return r == -EACCES ? HOOK_UNREADABLE : r;
        if (place.state == HOOK_PRESENT && geteuid() == 0 && !(place.file.st.st_mode & (S_IRGRP | S_IROTH)))
                return fail(setup, HOOK_UNREADABLE, "%s: only root can read it", setup->path);
        if (place.state == HOOK_PRESENT)
                return HOOK_PRESENT;

        r = place.format->add(&place.edit, &place.rest);
        return r < 0 ? fail_at(setup, &place, r) : (int) place.state;
}

int setup_examine(Setup *setup, const char *name, const json_t *agent) {
        const json_t *files = reply_get(agent, "files");
        int r = HOOK_PRESENT;

        for (size_t i = 0; r == HOOK_PRESENT && i < json_array_size(files); i++)
                r = examine_file(setup, name, json_array_get(files, i));
        if (r != HOOK_PRESENT)
                return r;

        r = switches_find(reply_get(agent, "switches"), setup->problem, sizeof setup->problem);
        return r < 0 ? fail(setup, r, "%s", strerror(-r)) : r ? HOOK_OVERRIDDEN : HOOK_PRESENT;
}
