#include "revert/recurrence.h"

#include "base/map.h"

/* Longer than `fi`, `done`, `else` and `return 0`, which the user's own additions share with any. */
#define TELLING_LINE_MIN 12

/* How often a line is in each text. */
enum {
        BASE,
        CHANGED,
        TEXT,
        N_TEXTS
};

static void counts_done(Map *counts) {
        map_clear(counts, free);
}

static int count_lines(Map *counts, Span text, unsigned which) {
        for (size_t at = 0, end; at < text.size; at = end + 1) {
                const char *newline = memchr(text.data + at, '\n', text.size - at);
                Span line;
                size_t *count;

                end = newline ? (size_t) (newline - text.data) : text.size;
                line = span_trim((Span){text.data + at, end - at}, " \t\r");
                count = map_get(counts, line.data, line.size);
                if (!count && which != TEXT && line.size > 0) {
                        count = calloc(N_TEXTS, sizeof *count);
                        if (!count || map_put(counts, line.data, line.size, count) < 0) {
                                free(count);
                                return -ENOMEM;
                        }
                }
                if (count)
                        count[which]++;
        }
        return 0;
}

int recurrence_find(Span base, Span changed, Span text) {
        _cleanup_(counts_done) Map counts = {0};
        size_t added = 0, added_again = 0, removed = 0, removed_again = 0;
        int r = count_lines(&counts, base, BASE) ?: count_lines(&counts, changed, CHANGED) ?: count_lines(&counts, text, TEXT);

        if (r < 0)
                return r;

        MAP_FOREACH(node, &counts) {
                const size_t *count = node->value;
                bool is_added = count[CHANGED] > count[BASE], is_removed = count[CHANGED] < count[BASE];

                if (is_added && count[TEXT] > count[BASE] && node->key_size >= TELLING_LINE_MIN)
                        return true;
                added += is_added ? node->key_size : 0;
                added_again += is_added && count[TEXT] > count[BASE] ? node->key_size : 0;
                removed += is_removed;
                removed_again += is_removed && count[TEXT] < count[BASE];
        }
        return added > 0 ? 2 * added_again >= added : removed > 0 && removed_again == removed;
}
