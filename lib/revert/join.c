#include "revert/join.h"

#include "base/json.h"
#include "revert/entries.h"
#include "revert/lines.h"

/* One way to merge texts. */
typedef struct Way {
        int (*compare)(Span before, Span after, Comparison *ret);
        /* For when both add in one place. */
        bool file_first;
        const char *between;
} Way;

/* Pieces of the base, from `start` to `end`, and what one side has in their place. */
typedef struct Hunk {
        size_t start, end;
        const Line *pieces;
        size_t count;
} Hunk;

typedef struct Side {
        Comparison comparison; /* from the base */
        size_t next;           /* of its own pieces */
        Hunk hunk;             /* the next one; its `start` is SIZE_MAX past the last */
} Side;

static void side_done(Side *side) {
        comparison_done(&side->comparison);
}

static void side_advance(Side *side) {
        const Lines *base = &side->comparison.before, *own = &side->comparison.after;
        size_t at = side->hunk.end, first;

        for (; at < base->count && base->items[at].match == side->next; at++)
                side->next++;

        side->hunk = (Hunk){at, at};
        while (side->hunk.end < base->count && base->items[side->hunk.end].match == LINE_NONE)
                side->hunk.end++;
        for (first = side->next; side->next < own->count && own->items[side->next].match == LINE_NONE;)
                side->next++;

        side->hunk.count = side->next - first;
        side->hunk.pieces = side->hunk.count > 0 ? &own->items[first] : NULL;
        if (side->hunk.end == at && side->hunk.count == 0)
                side->hunk.start = SIZE_MAX;
}

static void add_piece(const Way *way, Buffer *result, Span piece) {
        if (way->compare == lines_compare && result->size > 0 && result->data[result->size - 1] != '\n')
                buffer_putc(result, '\n');
        buffer_append(result, piece.data, piece.size);
}

static void add_hunk(const Way *way, Buffer *result, const Hunk *hunk) {
        for (size_t i = 0; i < hunk->count; i++)
                add_piece(way, result, hunk->pieces[i].text);
}

/* Whether it has all of the other's pieces, in their order. */
static bool hunk_covers(const Hunk *hunk, const Hunk *other) {
        size_t found = 0;

        for (size_t i = 0; i < hunk->count && found < other->count; i++)
                found += span_equal(span_trim(hunk->pieces[i].text, " \t\r\n"),
                                    span_trim(other->pieces[found].text, " \t\r\n"));
        return found == other->count && (other->count > 0 || hunk->count == 0);
}

/* Both sides have changed the same pieces of the base, or added in the same place. */
static int add_both(const Way *way, Buffer *result, const Hunk *parked, const Hunk *file) {
        if (hunk_covers(file, parked))
                add_hunk(way, result, file);
        else if (parked->start == parked->end && hunk_covers(parked, file))
                add_hunk(way, result, parked);
        else if (parked->start == parked->end) {
                add_hunk(way, result, way->file_first ? file : parked);
                buffer_puts(result, way->between);
                add_hunk(way, result, way->file_first ? parked : file);
        } else
                return -ENOTUNIQ;
        return 0;
}

static int merge_sides(const Way *way, Side *parked, Side *file, Buffer *result) {
        const Lines *base = &file->comparison.before;

        side_advance(parked);
        side_advance(file);
        for (size_t at = 0;;) {
                const Hunk *p = &parked->hunk, *f = &file->hunk;
                Side *first = p->start < f->start || (p->start == f->start && p->end < f->end) ? parked : file;
                bool both = p->start == f->start && p->end == f->end;

                if (first->hunk.start < at)
                        return -ENOTUNIQ;
                /* What neither changed is spelled as the file has it. */
                for (; at < first->hunk.start && at < base->count; at++)
                        add_piece(way, result, file->comparison.after.items[base->items[at].match].text);
                if (first->hunk.start == SIZE_MAX)
                        return buffer_reserve(result, 0);

                if (!both)
                        add_hunk(way, result, &first->hunk);
                else if (add_both(way, result, p, f) < 0)
                        return -ENOTUNIQ;

                at = first->hunk.end;
                side_advance(first);
                if (both)
                        side_advance(parked);
        }
}

static int merge_text(const Join *join, const Way *way, Buffer *result) {
        _cleanup_(side_done) Side parked = {0}, file = {0};
        Span trimmed = span_trim(join->file, " \t\r\n");
        const char *tail = trimmed.data + trimmed.size;
        int r = way->compare(join->base, join->parked, &parked.comparison)
                        ?: way->compare(join->base, join->file, &file.comparison)
                           ?: merge_sides(way, &parked, &file, result);

        if (r < 0 || way->compare == lines_compare)
                return r;
        return buffer_append(result, tail, (size_t) (join->file.data + join->file.size - tail));
}

static bool is_same(const json_t *a, const json_t *b) {
        return a == b || json_equal(a, b);
}

static bool array_has(const json_t *array, const json_t *value) {
        for (size_t i = 0; i < json_array_size(array); i++)
                if (json_equal(json_array_get(array, i), value))
                        return true;
        return false;
}

/* Puts the change into `file`, a container of the same type as `parked`. The parser has bounded the depth. */
static int merge_values(const json_t *base, json_t *parked, json_t *file) {
        const char *key;
        json_t *value;
        size_t i;

        if (json_typeof(parked) != json_typeof(file) || !(json_is_array(file) || json_is_object(file)))
                return -ENOTUNIQ;

        for (i = json_array_size(file); i-- > 0;)
                if (array_has(base, json_array_get(file, i)) && !array_has(parked, json_array_get(file, i)))
                        json_array_remove(file, i);
        json_array_foreach(parked, i, value)
                if (!array_has(base, value) && !array_has(file, value) && json_array_append(file, value) < 0)
                        return -ENOMEM;

        json_object_foreach((json_t *) base, key, value)
                if (!json_object_get(parked, key) && json_equal(json_object_get(file, key), value))
                        json_object_del(file, key);
        json_object_foreach(parked, key, value) {
                json_t *was = json_object_get(base, key), *now = json_object_get(file, key);
                int r = 0;

                if (is_same(now, was))
                        r = json_object_set(file, key, value) < 0 ? -ENOMEM : 0;
                else if (!is_same(value, was) && !is_same(value, now))
                        r = now ? merge_values(was, value, now) : -ENOTUNIQ;
                if (r < 0)
                        return r;
        }
        return 0;
}

/* For when both have added one key, with different things under it. The layout is lost, so this comes last. */
static int merge_json(const Join *join, Buffer *result) {
        _cleanup_json_ json_t *base = json_loadb(join->base.data, join->base.size, 0, NULL),
                              *parked = json_loadb(join->parked.data, join->parked.size, 0, NULL),
                              *file = json_loadb(join->file.data, join->file.size, JSON_REJECT_DUPLICATES, NULL);
        _cleanup_free_ char *text = NULL;
        int r = parked && file ? merge_values(base, parked, file) : -ENOTUNIQ;

        if (r < 0)
                return r;

        text = json_dumps(file, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        return text ? buffer_printf(result, "%s\n", text) : -ENOMEM;
}

static int try_each_way(const Join *join, Buffer *result) {
        static const Way ways[] = {
                {lines_compare, false, ""},
                {lines_compare, true, ""},
                {tokens_compare, false, ""},
                {tokens_compare, false, ","},
        };

        for (size_t i = 0; i <= (join->reader ? ELEMENTSOF(ways) : 0); i++) {
                int r;

                buffer_truncate(result, 0);
                r = i < ELEMENTSOF(ways) ? merge_text(join, &ways[i], result) : merge_json(join, result);
                if (r >= 0)
                        r = entries_are_joined(join->reader, join->base, join->parked, join->file,
                                               span_of_buffer(result));
                if (r > 0 || (r < 0 && r != -ENOTUNIQ))
                        return r < 0 ? r : 0;
        }
        return -ENOTUNIQ;
}

int join_texts(const Join *given, Buffer *result) {
        _cleanup_(buffer_done) Buffer yielded = {0};
        Join join = *given;
        int r = entries_yield(join.reader, join.base, join.parked, join.file, &yielded);

        if (r == -EBADMSG)
                join.reader = NULL;
        else if (r < 0)
                return r;
        else if (r > 0 && !join.file_wins)
                return -ENOTUNIQ;
        else if (r > 0)
                join.parked = span_of_buffer(&yielded);
        return try_each_way(&join, result);
}
