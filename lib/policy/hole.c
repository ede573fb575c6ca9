#include "policy/hole.h"

#include "base/path.h"
#include "base/strv.h"
#include "policy/glob.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define WORD_MAX 128

/* The text that is being measured, and how much of it has been taken. */
typedef struct Cursor {
        const char *data;
        size_t size, taken;
} Cursor;

static bool take(Cursor *cursor, const char *text, size_t length) {
        if (length > cursor->size - cursor->taken || memcmp(cursor->data + cursor->taken, text, length) != 0)
                return false;

        cursor->taken += length;
        return true;
}

static bool take_text(Cursor *cursor, const char *text) {
        return take(cursor, text, strlen(text));
}

static bool take_one_of(Cursor *cursor, const char *set) {
        if (cursor->taken == cursor->size || !cursor->data[cursor->taken] || !strchr(set, cursor->data[cursor->taken]))
                return false;

        cursor->taken++;
        return true;
}

static bool take_word(Cursor *cursor, const char *set) {
        size_t start = cursor->taken;

        while (cursor->taken - start < WORD_MAX && take_one_of(cursor, set))
                continue;
        return cursor->taken > start;
}

/* Takes a byte that means nothing to any shell. A colon would split PATH, and to PowerShell the punctuation from
 * U+2000 on holds quotes. */
static bool take_inert(Cursor *cursor, bool bare) {
        const unsigned char *p = (const unsigned char *) cursor->data + cursor->taken;
        size_t left = cursor->size - cursor->taken;

        if (left == 0 || p[0] < 0x80)
                return take_one_of(cursor, LETTERS DIGITS "_./@+,=-") || (!bare && take_one_of(cursor, " ()[]~"));
        if (left > 1 && p[0] == 0xE2 && p[1] == 0x80)
                return false;

        cursor->taken++;
        return true;
}

static bool take_dir(Cursor *cursor, const char *path, bool bare) {
        const char *name = strrchr(path, '/'), *bin = name ? memrchr(path, '/', (size_t) (name - path)) : NULL;
        Cursor dir = {.data = path, .size = bin ? (size_t) (bin - path) : 0};

        while (take_inert(&dir, bare))
                continue;
        return dir.size > 0 && dir.taken == dir.size && take(cursor, dir.data, dir.size);
}

static bool take_file(Cursor *cursor, const char *name) {
        return !name[strspn(name, LETTERS DIGITS "_-")] && take_text(cursor, name);
}

static bool take_program(Cursor *cursor, char *const *programs, bool bare) {
        char path[PATH_MAX];

        while (cursor->taken < sizeof path - 1 && take_inert(cursor, bare))
                continue;
        memcpy(path, cursor->data, cursor->taken);
        path[cursor->taken] = 0;

        /* Any other spelling could get round a glob that says no. */
        return path[0] == '/' && !strstr(path, "//") && !strstr(path, "/./") && !strstr(path, "/../") &&
               globs_match(programs, path, false);
}

static bool take_version(Cursor *cursor) {
        if (take_word(cursor, DIGITS "."))
                take_text(cursor, "t"); /* free-threaded */
        return true;
}

static bool take_libs(Cursor *cursor) {
        do {
                if (!take_text(cursor, "../lib/python") && !take_text(cursor, "../lib64/python"))
                        return false;
                if (!take_version(cursor) || !take_text(cursor, "/site-packages"))
                        return false;
        } while (take_text(cursor, ":"));
        return true;
}

/* An empty string is refused, because three quotes in a row would start another kind of string. */
static bool take_string_rest(Cursor *cursor) {
        size_t start = cursor->taken;

        while (take_inert(cursor, false) || take_one_of(cursor, "!#$%&*:;<>?^{|}"))
                continue;
        return cursor->taken > start && take_text(cursor, "'");
}

/* With no name outside its strings, it calls nothing. */
static bool take_literal(Cursor *cursor, char *const *refused) {
        size_t open = 0;

        do {
                if (take_one_of(cursor, "{["))
                        open++;
                else if (open > 0 && take_one_of(cursor, "}]"))
                        open--;
                else if (take_text(cursor, "'") ? !take_string_rest(cursor) : open == 0 || !take_one_of(cursor, ":, "))
                        return false;
        } while (open > 0);

        STRV_FOREACH(text, refused)
                if (memmem(cursor->data, cursor->taken, *text, strlen(*text)))
                        return false;
        return true;
}

static bool take_value(Cursor *cursor, HoleKind kind, const Filling *filling, bool bare) {
        switch (kind) {
        case HOLE_DIR:
                return take_dir(cursor, filling->path, bare);
        case HOLE_PROMPT:
        case HOLE_LABEL:
                while (cursor->taken < WORD_MAX && take_inert(cursor, bare))
                        continue;
                return !bare || cursor->taken > 0;
        case HOLE_NAME:
                return take_word(cursor, LETTERS DIGITS "_");
        case HOLE_MODULE:
                return take_word(cursor, LETTERS DIGITS "_.");
        case HOLE_ATTRIBUTES:
                return !take_text(cursor, ".") || take_word(cursor, LETTERS DIGITS "_.");
        case HOLE_VERSION:
                return take_version(cursor);
        case HOLE_LIBS:
                return take_libs(cursor);
        case HOLE_LITERAL:
                return take_literal(cursor, filling->refused);
        case HOLE_BIN:
                return take_text(cursor, "bin");
        case HOLE_COLON:
                return take_text(cursor, ":");
        case HOLE_FILE:
                return take_file(cursor, path_name(filling->path));
        case HOLE_PROGRAM:
                return take_program(cursor, filling->programs, bare);
        default:
                return !bare;
        }
}

bool hole_measure(HoleKind kind, const Filling *filling, bool bare, const char *data, size_t size, HoleLengths *ret) {
        Cursor cursor = {.data = data, .size = size};

        if (!take_value(&cursor, kind, filling, bare))
                return false;

        /* Fixed text can follow these that they would take too. */
        *ret = (HoleLengths){cursor.taken, cursor.taken};
        if (kind == HOLE_PROMPT || kind == HOLE_LABEL || kind == HOLE_NAME)
                ret->least = kind == HOLE_NAME || bare;
        return true;
}
