#include "syntax/syntax.h"

#include "syntax/gitconfig.h"
#include "syntax/jsonc.h"

static const struct {
        const char *name;
        SyntaxReader read;
} readers[] = {
        {"gitconfig", gitconfig_read},
        {"jsonc", jsonc_read},
};

SyntaxReader syntax_find(const char *name) {
        for (size_t i = 0; i < ELEMENTSOF(readers); i++)
                if (streq(readers[i].name, name))
                        return readers[i].read;
        return NULL;
}
