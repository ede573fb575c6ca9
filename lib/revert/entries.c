#include "revert/entries.h"

#include "base/digest.h"
#include "base/map.h"

/* What an entry's bytes may take in around the entry itself. */
#define SEPARATORS ", \t\r\n"

/* Positions in arrays are left out of both digests: they change when a neighbour goes. */
typedef struct Setting {
        Digest key, meaning;
        Removal range;
        bool empty, listed;
        struct Setting *next; /* with the same key */
} Setting;

typedef struct Document {
        Setting *settings;
        size_t count;
        Map by_meaning;
        Map members;    /* of JSON: from each key, with its positions in arrays, to where it last stood */
        size_t repeats; /* members with a name that their object had already */
} Document;

static void document_done(Document *document) {
        free(document->settings);
        map_done(&document->by_meaning);
        map_done(&document->members);
}

static int count_repeats(Document *document, const Entry *entry) {
        _cleanup_(buffer_done) Buffer key = {0};

        for (size_t i = 0; i < entry->depth; i++) {
                void *place = (void *) (entry->key[i].offset + 1), *last;

                if (buffer_append(&key, entry->key[i].name, strlen(entry->key[i].name) + 1) < 0)
                        return -ENOMEM;
                last = map_get(&document->members, key.data, key.size);
                document->repeats += last && last != place;
                if (last != place && map_put(&document->members, key.data, key.size, place) < 0)
                        return -ENOMEM;
        }
        return 0;
}

static int add_setting(const Entry *entry, void *userdata) {
        _cleanup_(buffer_done) Buffer text = {0};
        Document *document = userdata;
        Setting *setting = array_push(&document->settings, &document->count, sizeof *setting);

        if (!setting)
                return -ENOMEM;

        for (size_t i = 0; i < entry->depth; i++) {
                setting->listed |= entry->key[i].is_index;
                buffer_printf(&text, "%c%s%c", entry->key[i].is_index ? '[' : '.',
                              entry->key[i].is_index ? "" : entry->key[i].name, 0);
        }
        setting->key = digest_of(buffer_string(&text), text.size);
        buffer_putc(&text, (char) entry->type);
        buffer_append(&text, entry->value, entry->value_size);
        setting->meaning = digest_of(buffer_string(&text), text.size);
        setting->range = (Removal){entry->offset, entry->length};
        setting->empty = entry->type == ENTRY_EMPTY;
        return buffer_error(&text) ?: count_repeats(document, entry);
}

static int document_read(SyntaxReader reader, Span text, Document *document) {
        SyntaxError error;
        int r = reader && text.size > 0 ? reader(text.data, text.size, add_setting, document, &error) : 0;

        for (size_t i = 0; r >= 0 && i < document->count; i++)
                r = map_put(&document->by_meaning, &document->settings[i].meaning, sizeof(Digest),
                            &document->settings[i]);
        return r;
}

static bool document_has(const Document *document, const Setting *setting) {
        return map_get(&document->by_meaning, &setting->meaning, sizeof(Digest));
}

/* The trusted settings that the current text has lost, by key, each list in the file's order. */
static int index_lost(Document *trusted, const Document *current, Map *lost) {
        for (size_t i = trusted->count; i-- > 0;) {
                Setting *setting = &trusted->settings[i];

                if (setting->range.length == 0 || document_has(current, setting))
                        continue;
                setting->next = map_get(lost, &setting->key, sizeof(Digest));
                if (map_put(lost, &setting->key, sizeof(Digest), setting) < 0)
                        return -ENOMEM;
        }
        return 0;
}

static Span text_at(Span text, const Removal *removal) {
        return (Span){text.data + removal->offset, removal->length};
}

/* What goes in the place of what is removed. A lost setting is put back only once. */
static Span take_former(Span trusted, const Document *current, Map *lost, const Removal *removal) {
        for (size_t i = 0; i < current->count; i++) {
                const Setting *setting = &current->settings[i];
                Setting *replaced;

                if (setting->range.offset != removal->offset || setting->range.length != removal->length)
                        continue;

                replaced = map_get(lost, &setting->key, sizeof(Digest));
                if (!replaced)
                        return (Span){0};

                (void) map_put(lost, &setting->key, sizeof(Digest), replaced->next); /* allocates nothing */
                return text_at(trusted, &replaced->range);
        }
        return removal->former;
}

/* Removing the last two members of an object leaves the comma before them, which strict JSON does not allow. */
static void drop_dangling_comma(Buffer *result, Span removal, Span rest) {
        Span before = span_trim(span_of_buffer(result), " \t\r\n");
        size_t end = (size_t) (before.data - buffer_string(result)) + before.size;

        removal = span_trim(removal, " \t\r\n");
        rest = span_trim(rest, " \t\r\n");
        if (before.size > 0 && result->data[end - 1] == ',' && removal.size > 0 &&
            removal.data[removal.size - 1] != ',' && rest.size > 0 && (rest.data[0] == '}' || rest.data[0] == ']'))
                buffer_truncate(result, end - 1);
}

static void append_between(Buffer *result, const char *from, const char *to) {
        if (to > from)
                buffer_append(result, from, (size_t) (to - from));
}

static int compare_removals(const void *a, const void *b) {
        const Removal *x = a, *y = b;

        return (x->offset > y->offset) - (x->offset < y->offset);
}

static bool removals_fit(Span text, const Removal *removals, size_t n_removals) {
        for (size_t i = 0; i < n_removals; i++)
                if (removals[i].length == 0 || removals[i].offset > text.size ||
                    removals[i].length > text.size - removals[i].offset)
                        return false;
        return n_removals > 0;
}

int entries_remove(SyntaxReader reader, Span trusted, Span current, Removal *removals, size_t n_removals,
                   Buffer *result) {
        _cleanup_(document_done) Document before = {0}, now = {0};
        _cleanup_(map_done) Map lost = {0};
        const char *done = current.data, *end = current.data + current.size;
        int r;

        if (!removals_fit(current, removals, n_removals))
                return -ENOTUNIQ;
        qsort(removals, n_removals, sizeof *removals, compare_removals);

        /* A text that cannot be read has nothing to put back. */
        r = document_read(reader, trusted, &before);
        if (r >= 0)
                r = document_read(reader, current, &now);
        if (r >= 0)
                r = index_lost(&before, &now, &lost);
        if (r < 0 && r != -EBADMSG)
                return r;

        for (size_t i = 0; i < n_removals; i++) {
                Span former = span_trim(take_former(trusted, &now, &lost, &removals[i]), SEPARATORS);
                Span removal = text_at(current, &removals[i]);

                if (former.size > 0)
                        removal = span_trim(removal, SEPARATORS);
                if (removal.data + removal.size <= done)
                        continue;

                append_between(result, done, removal.data);
                done = removal.data + removal.size;
                if (former.size > 0)
                        buffer_append(result, former.data, former.size);
                else
                        drop_dangling_comma(result, removal, (Span){done, (size_t) (end - done)});
        }
        append_between(result, done, end);
        return buffer_reserve(result, 0);
}

int entries_keep_meaning(SyntaxReader reader, Span trusted, Span before, Span after, Span current, Span result) {
        _cleanup_(document_done) Document t = {0}, b = {0}, a = {0}, c = {0}, made = {0};
        int r;

        r = document_read(reader, trusted, &t);
        if (r >= 0)
                r = document_read(reader, before, &b);
        if (r >= 0)
                r = document_read(reader, after, &a);
        if (r >= 0)
                r = document_read(reader, current, &c);
        if (r >= 0)
                r = document_read(reader, result, &made);
        if (r < 0)
                return r == -EBADMSG ? false : r;

        for (const Setting *s = a.settings; s && s < a.settings + a.count; s++)
                if (!s->empty && !document_has(&b, s) && document_has(&c, s) && !document_has(&made, s))
                        return false;
        for (const Setting *s = made.settings; s && s < made.settings + made.count; s++)
                if (!s->empty && !document_has(&c, s) && !document_has(&t, s))
                        return false;
        return true;
}

int entries_compare(SyntaxReader reader, Span from, Span to, EntryBalance *ret) {
        _cleanup_(document_done) Document old = {0}, new = {0};
        _cleanup_(map_done) Map replaced = {0};
        int r = document_read(reader, from, &old);

        *ret = (EntryBalance){0};
        if (r >= 0)
                r = document_read(reader, to, &new);

        for (Setting *s = new.settings; r >= 0 && s &&s < new.settings + new.count; s++)
                if (!s->empty && !document_has(&old, s)) {
                        ret->gained++;
                        r = s->listed ? 0 : map_put(&replaced, &s->key, sizeof(Digest), s);
                }
        for (const Setting *s = old.settings; r >= 0 && s && s < old.settings + old.count; s++)
                ret->lost += !s->empty && !document_has(&new, s) && !map_remove(&replaced, &s->key, sizeof(Digest));
        return r < 0 ? r : 0;
}

/* From each key that is in no array to its setting or, if it has several, to the document. */
static int index_keys(Document *document, Map *keys) {
        for (Setting *s = document->settings; s && s < document->settings + document->count; s++)
                if (!s->listed && !s->empty &&
                    map_put(keys, &s->key, sizeof(Digest),
                            map_get(keys, &s->key, sizeof(Digest)) ? (void *) document : s) < 0)
                        return -ENOMEM;
        return 0;
}

int entries_yield(SyntaxReader reader, Span base, Span parked, Span file, Buffer *result) {
        _cleanup_(document_done) Document b = {0}, p = {0}, f = {0};
        _cleanup_(map_done) Map parked_keys = {0}, file_keys = {0};
        _cleanup_free_ Removal *removals = NULL;
        size_t count = 0;
        int r = document_read(reader, base, &b) ?: document_read(reader, parked, &p) ?: document_read(reader, file, &f);

        if (r >= 0)
                r = index_keys(&p, &parked_keys) ?: index_keys(&f, &file_keys);
        if (r < 0)
                return r;

        for (const Setting *s = p.settings; s && s < p.settings + p.count; s++) {
                const void *rival = map_get(&file_keys, &s->key, sizeof(Digest));
                Removal *removal;

                if (map_get(&parked_keys, &s->key, sizeof(Digest)) != s || !rival || rival == &f ||
                    document_has(&b, s) || document_has(&b, rival) || document_has(&f, s))
                        continue;

                removal = array_push(&removals, &count, sizeof *removal);
                if (!removal)
                        return -ENOMEM;
                *removal = s->range;
        }
        return count == 0 ? false : entries_remove(reader, base, parked, removals, count, result) ?: true;
}

/* Whether a setting of any of them belongs in the joined text. */
static bool is_joined_in(const Document *base, const Document *parked, const Document *file, const Setting *setting) {
        return document_has(base, setting) ? document_has(parked, setting) && document_has(file, setting)
                                           : document_has(parked, setting) || document_has(file, setting);
}

int entries_are_joined(SyntaxReader reader, Span base, Span parked, Span file, Span result) {
        _cleanup_(document_done) Document b = {0}, p = {0}, f = {0}, made = {0};
        const Document *all[] = {&p, &f, &made};
        int r = document_read(reader, base, &b) ?: document_read(reader, parked, &p) ?: document_read(reader, file, &f) ?: document_read(reader, result, &made);

        if (r < 0)
                return r == -EBADMSG ? false : r;

        for (size_t i = 0; i < ELEMENTSOF(all); i++)
                for (const Setting *s = all[i]->settings; s && s < all[i]->settings + all[i]->count; s++)
                        if (!s->empty && is_joined_in(&b, &p, &f, s) != document_has(&made, s))
                                return false;
        return made.repeats <= p.repeats + f.repeats;
}
