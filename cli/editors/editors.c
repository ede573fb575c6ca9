#include "editors/editors.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/strv.h"
#include "common/oom.h"
#include "common/search-path.h"
#include "hooks/catalog.h"

extern const unsigned char editors_source[];

static bool find_in_home(const char *pattern, char ret[static PATH_MAX]) {
        time_t newest = 0;
        glob_t found = {0};

        ret[0] = 0;
        glob(pattern, GLOB_TILDE | GLOB_BRACE, NULL, &found);
        for (size_t i = 0; i < found.gl_pathc; i++) {
                struct stat st;

                if (stat(found.gl_pathv[i], &st) == 0 && st.st_ctime >= newest) {
                        newest = st.st_ctime;
                        path_prefix(found.gl_pathv[i], PATH_MAX, ret);
                }
        }
        globfree(&found);
        return ret[0];
}

static bool is_excluded(const json_t *globs, const char *path) {
        for (size_t i = 0; i < json_array_size(globs); i++)
                if (fnmatch(json_string_value(json_array_get(globs, i)), path, 0) == 0)
                        return true;
        return false;
}

static bool find_in_path(char *const *dirs, const char *name, const json_t *not_in, char ret[static PATH_MAX]) {
        STRV_FOREACH(dir, dirs)
                if (path_join(*dir, name, ret) == 0 && access(ret, X_OK) == 0 && !is_excluded(not_in, ret))
                        return true;
        return false;
}

/* The directory of an extension that was removed stays for a while, so only the editor's list can say. */
static json_t *find_version(const json_t *places, const char *command) {
        for (size_t i = 0; i < json_array_size(places); i++) {
                const char *place = json_string_value(json_array_get(places, i)), *id;
                char start[PATH_MAX], path[2 * PATH_MAX];
                _cleanup_json_ json_t *list = NULL;
                json_t *version;

                snprintf(path, sizeof path, "%s/%s/extensions.json",
                         *place == '~' ? getenv("HOME") ?: "" : path_parent(command, start), place + (*place == '~'));
                list = json_load_file(path, 0, NULL);
                for (size_t j = 0; j < json_array_size(list); j++)
                        if (json_unpack(json_array_get(list, j), "{s:{s:s}, s:o}", "identifier", "id", &id, "version",
                                        &version) == 0 &&
                            streq(id, EXTENSION_ID))
                                return json_incref(version);
        }
        return NULL;
}

int editors_find(json_t **ret) {
        _cleanup_json_ json_t *catalog = NULL, *found = json_array();
        _cleanup_(strv_freep) char **dirs = NULL;
        int r = catalog_read(editors_source, &catalog);
        const char *name;
        json_t *editor;

        if (r < 0)
                return r;
        if (search_path_list(&dirs) < 0)
                return oom_log();

        json_object_foreach(json_object_get(catalog, "editors"), name, editor) {
                const char *wanted = json_string_value(json_object_get(editor, "command"));
                char command[PATH_MAX];

                if ((*wanted == '~' ? find_in_home(wanted, command)
                                    : find_in_path(dirs, wanted, json_object_get(catalog, "not_in"), command)) &&
                    json_array_append_new(found,
                                          json_pack("{s:s, s:o, s:o?}", "name", name, "command",
                                                    json_from_text(command), "version",
                                                    find_version(json_object_get(editor, "extensions"), command))) < 0)
                        return oom_log();
        }

        *ret = TAKE_PTR(found);
        return 0;
}
