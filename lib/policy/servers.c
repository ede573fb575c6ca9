#include "policy/servers.h"

#include "base/strv.h"
#include "policy/glob.h"

/* With no arguments, tmux starts a session. */
bool server_is_asked_to_start(const Program *server, char *const *argv) {
        STRV_FOREACH(word, argv + 1)
                if (globs_match(server->starts, *word, false))
                        return true;
        return !argv[1];
}

/* systemd escapes odd characters with a backslash, makes "/" a "-", and puts "_" before a controller's name. */
bool server_unit_is_named(const Program *server, const char *unit) {
        return !globs_match(server->units, unit, false) && unit[0] != '_' && !strchr(unit, '\\');
}

static bool is_name_of(const char *name, const char *unit) {
        for (; *name; name++, unit++)
                if (*name != *unit && (*name != '/' || *unit != '-'))
                        return false;
        return !*unit || streq(unit, ".service");
}

/* The name is the option's next word, or the rest of its own, as in "--unit=NAME" and "-uNAME". */
bool server_names_unit(const Program *server, char *const *argv, const char *unit) {
        STRV_FOREACH(word, argv + 1) {
                if (!globs_match(server->unit_options, *word, false))
                        continue;
                if (word[1] && is_name_of(word[1], unit))
                        return true;
                for (const char *rest = *word + 1; *rest; rest++)
                        if (strchr("=u", *rest) && is_name_of(rest + 1, unit))
                                return true;
        }
        return false;
}
