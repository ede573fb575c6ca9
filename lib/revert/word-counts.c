#include "revert/word-counts.h"

#include <ctype.h>

#include "syntax/span.h"

#define SEPARATORS " \t\r\n,:=\"'{}[]"
/* Each reads the whole text. Past this many, a word is not forgotten. */
#define SEARCHES_MAX 256

typedef struct Count {
        long added, seen;
} Count;

void word_counts_done(WordCounts *words) {
        map_clear(&words->counts, free);
}

static bool is_in_word(char c) {
        return byte_is_word(c) || !isascii(c);
}

/* Any other byte that is no separator is a word by itself. */
static bool next_word(Span *text, Span *ret) {
        size_t start = 0, end;

        while (start < text->size && byte_in(text->data[start], SEPARATORS))
                start++;
        for (end = start; end < text->size && is_in_word(text->data[end]);)
                end++;
        end += end == start && end < text->size;

        *ret = (Span){text->data + start, end - start};
        *text = (Span){text->data + end, text->size - end};
        return ret->size > 0;
}

int word_counts_add_edit(WordCounts *words, Span before, Span after) {
        Count *count;
        Span word;

        while (next_word(&after, &word)) {
                count = map_get(&words->counts, word.data, word.size);
                if (!count) {
                        count = calloc(1, sizeof *count);
                        if (!count || map_put(&words->counts, word.data, word.size, count) < 0) {
                                free(count);
                                return -ENOMEM;
                        }
                }
                count->added++;
        }

        while (next_word(&before, &word))
                if ((count = map_get(&words->counts, word.data, word.size)) && count->added > 0)
                        count->added--;
        return 0;
}

static void count_seen(WordCounts *words, Span text) {
        Count *count;
        Span word;

        MAP_FOREACH(node, &words->counts)
                ((Count *) node->value)->seen = 0;
        while (words->counts.count > 0 && next_word(&text, &word))
                if ((count = map_get(&words->counts, word.data, word.size)))
                        count->seen++;
}

void word_counts_forget_removed(WordCounts *words, Span after) {
        unsigned searches = 0;

        count_seen(words, after);
        MAP_FOREACH(node, &words->counts) {
                Count *count = node->value;

                if (count->seen >= count->added)
                        continue;
                if (count->seen > 0 ||
                    (searches++ < SEARCHES_MAX && !memmem(after.data, after.size, node->key, node->key_size)))
                        count->added = count->seen;
        }
}

bool word_counts_are_in(WordCounts *words, Span text) {
        count_seen(words, text);
        MAP_FOREACH(node, &words->counts) {
                const Count *count = node->value;

                if (count->seen < count->added)
                        return false;
        }
        return true;
}
