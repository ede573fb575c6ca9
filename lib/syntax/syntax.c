#include "syntax/syntax.h"

#include "syntax/env.h"
#include "syntax/front-matter.h"
#include "syntax/gitconfig.h"
#include "syntax/ini.h"
#include "syntax/jsonc.h"
#include "syntax/line.h"
#include "syntax/npmrc.h"
#include "syntax/python.h"
#include "syntax/settings.h"
#include "syntax/shell.h"
#include "syntax/sshconfig.h"
#include "syntax/toml.h"
#include "syntax/unit.h"
#include "syntax/yaml-entries.h"

static const struct {
        const char *name;
        SyntaxReader read;
} readers[] = {
        {"desktop", desktop_read},     {"env", env_read},         {"frontmatter", front_matter_read},
        {"gitconfig", gitconfig_read}, {"ini", ini_read},         {"jsonc", jsonc_read},
        {"line", line_read},           {"lines", lines_read},     {"npmrc", npmrc_read},
        {"pipconf", pipconf_read},     {"pth", pth_read},         {"pyvenv", pyvenv_read},
        {"settings", settings_read},   {"shell", shell_read},     {"sshconfig", sshconfig_read},
        {"start", start_read},         {"systemd", systemd_read}, {"toml", toml_read},
        {"yaml", yaml_entries_read},
};

SyntaxReader syntax_find(const char *name) {
        for (size_t i = 0; i < ELEMENTSOF(readers); i++)
                if (streq(readers[i].name, name))
                        return readers[i].read;
        return NULL;
}

const char *syntax_name(size_t index) {
        return index < ELEMENTSOF(readers) ? readers[index].name : NULL;
}
