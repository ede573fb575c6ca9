/* The versions of the agents in PATH. None is started to find out: doctor may be root, and the user can replace them.
 */
#include <ctype.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>

#include "base/io.h"
#include "base/path.h"
#include "base/strv.h"
#include "common/search-path.h"
#include "doctor/doctor.h"
#include "policy/glob.h"
#include "policy/programs.h"

#define MANIFEST_SIZE_MAX ((size_t) 1 << 20)
#define VERSION_MAX 64

/* The digits and dots that `text` starts with, if there is a dot among them. */
static bool take_version(const char *text, char ret[static VERSION_MAX]) {
        size_t n = text ? strspn(text, "0123456789.") : 0;

        while (n > 0 && text[n - 1] == '.')
                n--;
        if (n == 0 || n >= VERSION_MAX || !isdigit((unsigned char) *text) || !memchr(text, '.', n))
                return false;

        *(char *) mempcpy(ret, text, n) = 0;
        return true;
}

static bool version_from_npm(const char *program, char ret[static VERSION_MAX]) {
        char dir[PATH_MAX], path[PATH_MAX];

        for (path_parent(program, dir); strstr(dir, "/node_modules/"); path_parent(dir, dir)) {
                _cleanup_(buffer_done) Buffer text = {0};
                _cleanup_json_ json_t *json = NULL;

                if (path_join(dir, "package.json", path) < 0 ||
                    io_read_file(AT_FDCWD, path, MANIFEST_SIZE_MAX, &text) < 0)
                        continue;

                json = json_loadb(buffer_string(&text), text.size, 0, NULL);
                if (take_version(json_string_value(json_object_get(json, "version")), ret))
                        return true;
        }
        return false;
}

/* conda and pip each keep a record called NAME-VERSION beside bin. */
static bool version_from_environment(const char *program, char ret[static VERSION_MAX]) {
        _cleanup_free_ char *dir = NULL, *name = glob_escape(path_name(program));
        _cleanup_(buffer_done) Buffer pattern = {0};
        char parent[PATH_MAX];
        glob_t records;
        bool found;

        dir = glob_escape(path_parent(program, parent));
        if (!dir || !name ||
            buffer_printf(&pattern, "%s/../{conda-meta,lib/python*/site-packages}/%s{,_*}-[0-9]*", dir, name) < 0 ||
            glob(pattern.data, GLOB_BRACE, NULL, &records) != 0)
                return false;

        found = take_version(strchr(path_name(records.gl_pathv[0]) + strlen(path_name(program)), '-') + 1, ret);
        globfree(&records);
        return found;
}

/* An agent's own installer keeps each version under its number. */
static bool version_from_path(const char *program, char ret[static VERSION_MAX]) {
        const char *rest = strstr(program, "/versions/") ?: strstr(program, "/releases/");

        return rest && take_version(strchr(rest + 1, '/') + 1, ret);
}

static void check_agent(Doctor *doctor, const Program *agent, const char *program) {
        char version[VERSION_MAX];

        if (!version_from_npm(program, version) && !version_from_environment(program, version) &&
            !version_from_path(program, version))
                doctor_report(doctor, "agents", SEVERITY_SKIPPED, "compare that with what its --version says",
                              "%s: %s does not show its version; the policy was checked against %s", agent->name,
                              program, agent->checked);
        else if (agent->stale_from && strverscmp(version, agent->stale_from) >= 0)
                doctor_report(doctor, "agents", SEVERITY_WARNING, "upgrade Handoff",
                              "%s: %s is much newer than %s, which the policy was checked against, and may run files "
                              "that are not guarded",
                              agent->name, version, agent->checked);
        else
                doctor_report(doctor, "agents", SEVERITY_OK, NULL, "%s: %s; the policy was checked against %s",
                              agent->name, version, agent->checked);
}

static void check_directory(Doctor *doctor, const Policy *policy, const char *dir, char ***seen) {
        _cleanup_(closedirp) DIR *listing = opendir(dir);
        const struct dirent *entry;

        while (listing && (entry = readdir(listing))) {
                char path[PATH_MAX], program[PATH_MAX];
                const Program *agent;

                if (entry->d_type == DT_DIR || path_join(dir, entry->d_name, path) < 0 || !realpath(path, program))
                        continue;

                agent = policy_program(policy, program, program);
                if (!agent || !agent->checked || strv_contains(*seen, agent->name))
                        continue;

                doctor->out_of_memory |= strv_add(seen, agent->name) < 0;
                check_agent(doctor, agent, program);
        }
}

void doctor_check_agents(Doctor *doctor, const Policy *policy) {
        _cleanup_(strv_freep) char **dirs = NULL, **seen = NULL;

        doctor->out_of_memory |= search_path_list(&dirs) < 0;
        STRV_FOREACH(dir, dirs)
                check_directory(doctor, policy, *dir, &seen);
}
