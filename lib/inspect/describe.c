#include "inspect/describe.h"

#include <ctype.h>
#include <nettle/sha2.h>

#define NAME_LENGTH_MAX 256
#define ELLIPSIS "…"

char *display_copy(const char *text, size_t size, size_t limit) {
        Buffer copy = {0};

        for (size_t i = 0; i < size && copy.size <= limit && !copy.failed; i++)
                if (text[i])
                        buffer_putc(&copy, text[i]);
                else
                        buffer_puts(&copy, "\\0");

        if (copy.size > limit) {
                size_t keep = limit - strlen(ELLIPSIS);

                while (keep > 0 && (copy.data[keep] & 0xC0) == 0x80)
                        keep--;
                buffer_truncate(&copy, keep);
                buffer_puts(&copy, ELLIPSIS);
        }
        return buffer_take(&copy);
}

static void hash_text(struct sha256_ctx *hash, const char *text) {
        sha256_update(hash, strlen(text) + 1, (const uint8_t *) text);
}

static void hash_value(struct sha256_ctx *hash, const Item *item) {
        uint8_t type = (uint8_t) item->type;

        sha256_update(hash, 1, &type);
        if (!item->any_case) {
                sha256_update(hash, item->size, (const uint8_t *) item->value);
                return;
        }

        for (size_t i = 0; i < item->size; i++)
                sha256_update(hash, 1, &(uint8_t){(uint8_t) tolower((unsigned char) item->value[i])});
}

static int compare_digests(const void *a, const void *b) {
        return memcmp(a, b, sizeof(Digest));
}

static int digest_item(Tree *tree, Item *item);

/* The members' order does not count. An element's index is its name, so in an array it does. */
static int hash_members(Tree *tree, struct sha256_ctx *hash, const Item *item) {
        Digest *members = NULL;
        size_t count = 0;

        for (Item *child = item->first; child; child = child->next) {
                struct sha256_ctx member;
                Digest *slot;

                if (child->rule)
                        continue;

                slot = arena_push(&tree->arena, &members, &count, sizeof *slot);
                if (!slot || digest_item(tree, child) < 0)
                        return -ENOMEM;

                sha256_init(&member);
                hash_text(&member, child->name);
                sha256_update(&member, 2, (const uint8_t[]){child->is_index, child->overridden});
                sha256_update(&member, DIGEST_SIZE, child->digest.bytes);
                *slot = digest_finish(&member);
        }

        hash_text(hash, "members");
        if (count > 0) {
                qsort(members, count, sizeof *members, compare_digests);
                sha256_update(hash, count * sizeof *members, (const uint8_t *) members);
        }
        return 0;
}

static int digest_item(Tree *tree, Item *item) {
        struct sha256_ctx hash;
        int r = 0;

        if (digest_is_set(&item->digest))
                return 0;

        sha256_init(&hash);
        if (item->value)
                hash_value(&hash, item);
        else
                r = hash_members(tree, &hash, item);
        item->digest = digest_finish(&hash);
        return r;
}

/* Indexes are left out, so that a task stays the same when another is put before it. */
static int identify(Tree *tree, const Items *parts, Digest *ret) {
        struct sha256_ctx hash;
        int r = 0;

        sha256_init(&hash);
        for (size_t i = 0; r >= 0 && i < parts->count; i++) {
                r = digest_item(tree, parts->items[i]);
                sha256_update(&hash, DIGEST_SIZE, parts->items[i]->digest.bytes);

                for (const Item *item = parts->items[i]; r >= 0 && item->parent; item = item->parent) {
                        hash_text(&hash, item->is_index ? "[" : ".");
                        hash_text(&hash, item->is_index ? "" : item->name);
                        r = tree_spend(tree, 8 + strlen(item->name) / 4);
                }
                hash_text(&hash, ";");
        }
        *ret = digest_finish(&hash);
        return r;
}

static void put_key(Buffer *text, const Item *item) {
        if (!item->parent)
                return;

        put_key(text, item->parent);
        if (!item->is_index && text->size <= NAME_LENGTH_MAX)
                buffer_printf(text, "%s%.*s", text->size > 0 ? "." : "", NAME_LENGTH_MAX, item->name);
}

static int put_name(Tree *tree, Buffer *text, const Rule *rule, Item *item) {
        Items labels = {0};
        int r = tree_select_values(tree, item, &rule->named_by, &labels);

        put_key(text, item);
        if (labels.count > 0)
                buffer_printf(text, "[%.*s]", NAME_LENGTH_MAX, labels.items[0]->value);
        return r;
}

/* Long runs of white space could push what matters out of sight. */
static void put_text(Buffer *text, const Item *item) {
        for (size_t i = 0, blanks = 0; i < item->size && text->size <= DIRECTIVE_VALUE_MAX && !text->failed; i++) {
                blanks = isspace((unsigned char) item->value[i]) ? blanks + 1 : 0;
                if (blanks <= 4)
                        buffer_putc(text, item->value[i]);
        }
}

static void put_value(Buffer *text, const Item *item, bool brackets) {
        const char *separator = "";
        bool is_array;

        if (item->value) {
                put_text(text, item);
                return;
        }

        is_array = item->first && item->first->is_index;
        buffer_puts(text, !brackets ? "" : is_array ? "[" : "{");
        for (const Item *child = item->first; child && text->size <= DIRECTIVE_VALUE_MAX; child = child->next) {
                if (child->rule)
                        continue;

                buffer_puts(text, separator);
                if (!child->is_index)
                        buffer_printf(text, "%.*s: ", NAME_LENGTH_MAX, child->name);
                put_value(text, child, true);
                separator = ", ";
        }
        buffer_puts(text, !brackets ? "" : is_array ? "]" : "}");
}

int describe(Tree *tree, const Items *parts, Directive *directive) {
        _cleanup_(buffer_done) Buffer name = {0}, value = {0};
        Item *item = parts->items[0];
        int r = put_name(tree, &name, item->rule, item);

        put_value(&value, item, false);
        for (size_t i = 1; r >= 0 && i < parts->count && value.size <= DIRECTIVE_VALUE_MAX; i++) {
                _cleanup_(buffer_done) Buffer other = {0};

                r = put_name(tree, &other, item->rule, parts->items[i]);
                r = r < 0 ? r : buffer_error(&other);
                buffer_printf(&value, "; with %s: ", buffer_string(&other));
                put_value(&value, parts->items[i], true);
        }
        if (r < 0)
                return r;

        directive->name = display_copy(name.data, name.size, NAME_LENGTH_MAX);
        directive->value = display_copy(value.data, value.size, DIRECTIVE_VALUE_MAX);
        directive->why = display_copy(item->rule->why, strlen(item->rule->why), DIRECTIVE_VALUE_MAX);
        if (name.failed || value.failed || !directive->name || !directive->value || !directive->why)
                return -ENOMEM;
        return identify(tree, parts, &directive->id);
}
