/* The reader that FUZZ_SYNTAX names keeps the promises of syntax.h, and a cut leaves a file that can be read. */
#include "base/buffer.h"
#include "fuzz.h"
#include "policy/shell-rules.h"
#include "syntax/shell.h"

typedef struct Tally {
        size_t size;
        size_t count;
        size_t offset, length; /* of one entry, which the file's size picks */
} Tally;

static int check_entry(const Entry *entry, void *userdata) {
        Tally *tally = userdata;
        size_t key_size = 0;

        require(entry->depth <= SYNTAX_DEPTH_MAX);
        for (size_t i = 0; i < entry->depth; i++)
                key_size += strlen(entry->key[i].name);
        require(key_size <= SYNTAX_KEY_MAX);
        require(entry->value[entry->value_size] == 0);
        require(entry->line >= 1);
        require(entry->length <= tally->size && entry->offset <= tally->size - entry->length);

        if (entry->length > 0 && tally->size % ++tally->count == 0) {
                tally->offset = entry->offset;
                tally->length = entry->length;
        }
        return 0;
}

/* In the other syntaxes, what a line means can depend on the line before it. */
static bool cuts_cleanly(const char *name) {
        return streq(name, "gitconfig") || streq(name, "jsonc") || streq(name, "toml");
}

static int read_shell(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        static Policy *policy;

        require(policy || policy_parse(NULL, 0, &policy, NULL) == 0);
        return shell_read_with(policy_shell_tools(policy), data, size, handler, userdata, ret_error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        const char *name = getenv("FUZZ_SYNTAX");
        SyntaxReader read = syntax_find(name ?: "");
        _cleanup_(buffer_done) Buffer rest = {0};
        Tally tally = {.size = size};
        SyntaxError error = {0};
        int r;

        require(name && read);
        if (read == shell_read)
                read = read_shell;
        r = read((const char *) data, size, check_entry, &tally, &error);
        require(r == 0 || (r == -EBADMSG && error.cause));
        if (r < 0 || tally.length == 0 || !cuts_cleanly(name))
                return 0;

        buffer_append(&rest, data, tally.offset);
        buffer_append(&rest, data + tally.offset + tally.length, size - tally.offset - tally.length);
        require(read(rest.data, rest.size, check_entry, &(Tally){.size = rest.size}, &error) == 0);
        return 0;
}
