#include "common/globs.h"

#include <glob.h>

#include "base/buffer.h"
#include "base/strv.h"

static int spell(const char *pattern, const char *home, bool for_glob, Buffer *text) {
        if (streq(pattern, "~") || startswith(pattern, "~/")) {
                for (pattern++; *home; home++) {
                        if (for_glob && strchr("\\*?[", *home))
                                buffer_putc(text, '\\');
                        buffer_putc(text, *home);
                }
        } else if (streq(pattern, "$R") || startswith(pattern, "$R/")) {
                buffer_printf(text, "/run/user/%u", getuid());
                pattern += strlen("$R");
        }

        for (const char *uid; (uid = strstr(pattern, "$UID")); pattern = uid + strlen("$UID"))
                buffer_printf(text, "%.*s%u", (int) (uid - pattern), pattern, getuid());
        return buffer_puts(text, pattern);
}

int globs_expand(const char *pattern, const char *home, char **ret) {
        _cleanup_(buffer_done) Buffer text = {0};

        spell(pattern, home, false, &text);
        *ret = buffer_take(&text);
        return *ret ? 0 : -ENOMEM;
}

int globs_find(const char *pattern, const char *home, char ***paths) {
        _cleanup_(buffer_done) Buffer text = {0};
        _cleanup_(globfree) glob_t found = {0};
        int r = spell(pattern, home, true, &text);

        if (r < 0)
                return r;

        while (text.size > 1 && text.data[text.size - 1] == '/')
                buffer_truncate(&text, text.size - 1);
        if (glob(buffer_string(&text), 0, NULL, &found) == GLOB_NOSPACE)
                return -ENOMEM;

        for (size_t i = 0; r >= 0 && i < found.gl_pathc; i++)
                r = strv_add(paths, found.gl_pathv[i]);
        return r;
}
