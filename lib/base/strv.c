#include "base/strv.h"

void strv_free(char **strv) {
        STRV_FOREACH(s, strv)
                free(*s);
        free(strv);
}

size_t strv_length(char *const *strv) {
        size_t n = 0;

        STRV_FOREACH(s, strv)
                n++;
        return n;
}

bool strv_contains(char *const *strv, const char *s) {
        STRV_FOREACH(item, strv)
                if (streq(*item, s))
                        return true;
        return false;
}

int strv_add_length(char ***strv, const char *s, size_t length) {
        _cleanup_free_ char *copy = strndup(s, length);
        size_t n = strv_length(*strv);
        char **grown = copy ? reallocarray(*strv, n + 2, sizeof *grown) : NULL;

        if (!grown)
                return -ENOMEM;

        grown[n] = TAKE_PTR(copy);
        grown[n + 1] = NULL;
        *strv = grown;
        return 0;
}

int strv_add(char ***strv, const char *s) {
        return strv_add_length(strv, s, strlen(s));
}

int strv_copy(char *const *strv, char ***ret) {
        _cleanup_(strv_freep) char **copy = NULL;

        STRV_FOREACH(s, strv)
                if (strv_add(&copy, *s) < 0)
                        return -ENOMEM;

        *ret = TAKE_PTR(copy);
        return 0;
}

int strv_from_nulstr(const char *data, size_t size, char ***ret) {
        _cleanup_(strv_freep) char **strv = NULL;

        for (size_t i = 0; i < size; i += strnlen(data + i, size - i) + 1)
                if (strv_add_length(&strv, data + i, size - i) < 0)
                        return -ENOMEM;

        *ret = TAKE_PTR(strv);
        return 0;
}
