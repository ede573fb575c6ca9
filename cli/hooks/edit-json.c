/* In JSON our text is an element of an array. It goes in on a line of its own, first in the innermost container that
 * exists, with the missing containers around it. So that line shows which containers are ours to take out again.
 *
 * The functions that step through the text rely on jsonc_read() having accepted it. */
#include "hooks/edit.h"
#include "syntax/jsonc.h"
#include "syntax/span.h"

/* A member of an object, or an element of an array. */
typedef struct Member {
        const char *before; /* the bracket or comma that precedes it */
        const char *start, *value, *end;
} Member;

/* Outside a string, a byte beyond ASCII is part of a byte order mark or of white space. */
static const char *skip_blank(const char *p) {
        for (;;)
                if (startswith(p, "//"))
                        p += strcspn(p, "\n");
                else if (startswith(p, "/*"))
                        p = strstr(p + 2, "*/") + 2;
                else if (byte_in(*p, " \t\n\v\f\r") || (*p & 0x80))
                        p++;
                else
                        return p;
}

static const char *skip_token(const char *p) {
        if (*p != '"')
                return p + (strspn(p, "0123456789+-.Eaeflnrstu") ?: 1);

        for (p++; *p != '"'; p++)
                p += *p == '\\';
        return p + 1;
}

static const char *skip_value(const char *p) {
        for (int depth = 0;; p = skip_blank(p)) {
                depth += byte_in(*p, "{[") - byte_in(*p, "}]");
                p = skip_token(p);
                if (depth == 0)
                        return p;
        }
}

/* Steps to the container's next member. Start from {0}. */
static bool next_member(const char *container, Member *member) {
        member->before = member->end ? skip_blank(member->end) : container;
        if (byte_in(*member->before, "}]"))
                return false;

        member->value = member->start = skip_blank(member->before + 1);
        if (byte_in(*member->start, "}]"))
                return false;

        if (*container == '{')
                member->value = skip_blank(skip_blank(skip_token(member->start)) + 1);
        member->end = skip_value(member->value);
        return true;
}

/* Of two members with one name, the agents take the last. */
static bool find_member(const char *object, const char *name, Member *ret) {
        bool found = false;

        for (Member member = {0}; next_member(object, &member);) {
                const char *rest = startswith(member.start + 1, name);

                if (rest && *rest == '"') {
                        *ret = member;
                        found = true;
                }
        }
        return found;
}

/* The way to the array, as far as it exists. */
typedef struct Way {
        Member members[EDIT_KEYS_MAX];
        size_t depth;
        const char *container; /* the innermost */
} Way;

static int find_way(Edit *edit, const Buffer *content, Way *ret) {
        int r = edit_check(edit, content, jsonc_read, "it is not valid JSON");

        if (r < 0)
                return r;

        *ret = (Way){.container = skip_blank(buffer_string(content))};
        if (*ret->container != '{')
                return edit_fail(edit, "it holds no JSON object");

        while (edit->at[ret->depth] && find_member(ret->container, edit->at[ret->depth], &ret->members[ret->depth])) {
                const char *name = edit->at[ret->depth];

                ret->container = ret->members[ret->depth++].value;
                if (*ret->container != (edit->at[ret->depth] ? '{' : '['))
                        return edit_fail(edit, "its \"%s\" is not an %s", name,
                                         edit->at[ret->depth] ? "object" : "array");
        }
        return 0;
}

/* The line that puts an element into a container at this depth, with the line break before it. */
static int format_line(const Edit *edit, const Buffer *content, size_t depth, Span element, Buffer *line) {
        size_t i = depth;

        buffer_printf(line, "%s%*s", edit_newline(content), 2 * (int) (depth + 1), "");
        for (; edit->at[i]; i++)
                buffer_printf(line, "\"%s\": %c", edit->at[i], edit->at[i + 1] ? '{' : '[');
        buffer_append(line, element.data, element.size);
        for (; i > depth; i--)
                buffer_putc(line, edit->at[i] ? '}' : ']');
        return buffer_error(line);
}

static int json_add(Edit *edit, Buffer *content) {
        _cleanup_(buffer_done) Buffer line = {0};
        size_t place;
        Way way;
        int r = find_way(edit, content, &way);

        if (r < 0)
                return r;

        format_line(edit, content, way.depth, span_of(edit->text), &line);
        if (buffer_puts(&line, next_member(way.container, &(Member){0}) ? "," : "") < 0)
                return -ENOMEM;

        place = (size_t) (way.container + 1 - content->data);
        return edit_splice(content, place, place, line.data);
}

static bool has_marker(const Edit *edit, const Member *member) {
        for (const char *p = member->value; p < member->end; p = skip_blank(skip_token(p)))
                if (memmem(p, (size_t) (skip_token(p) - p), edit->marker, strlen(edit->marker)))
                        return true;
        return false;
}

static bool find_marked(const Edit *edit, const char *container, Member *ret) {
        for (*ret = (Member){0}; byte_in(*container, "{[") && next_member(container, ret);)
                if (has_marker(edit, ret))
                        return true;
        return false;
}

/* An administrator may have put a hook of their own into our group. Then only our part of that goes. */
static Member narrow(const Edit *edit, Member ours) {
        const char *container = ours.value;

        for (Member inner; find_marked(edit, container, &inner); container = inner.value) {
                Member next = inner;

                if (*container == '[' && (inner.before != container || next_member(container, &next)))
                        ours = inner;
        }
        return ours;
}

/* Takes out the bytes from `start` to the member's end, and one comma. Comments around them stay. */
static int cut(Buffer *content, const Member *member, const char *start) {
        const char *after = skip_blank(member->end);
        size_t from = (size_t) (start - content->data), to = (size_t) (member->end - content->data);
        size_t before = (size_t) (member->before - content->data), comma = (size_t) (after - content->data);

        if (*after == ',')
                return edit_splice(content, comma, comma + 1, "") ?: edit_splice(content, from, to, "");
        if (*member->before == ',')
                return edit_splice(content, from, to, "") ?: edit_splice(content, before, before + 1, "");
        return edit_splice(content, from, to, "");
}

static int remove_element(const Edit *edit, Buffer *content, const Way *way, const Member *element) {
        Span text = {element->value, (size_t) (element->end - element->value)};
        Member ours = narrow(edit, *element);

        for (size_t depth = 0; ours.start == element->start && depth <= way->depth; depth++) {
                _cleanup_(buffer_done) Buffer line = {0};
                const Member *member = depth < way->depth ? &way->members[depth] : element;

                if (format_line(edit, content, depth, text, &line) < 0)
                        return -ENOMEM;
                if (member->before + 1 + line.size == member->end && startswith(member->before + 1, line.data))
                        return cut(content, member, member->before + 1);
        }
        return cut(content, &ours, ours.start);
}

/* Whether it is our text, in whatever layout an editor has left it. */
static bool is_current(const Edit *edit, const Member *element) {
        const char *p = element->value, *wanted = edit->text;

        for (; p < element->end && *wanted; p = skip_blank(skip_token(p)), wanted = skip_blank(skip_token(wanted)))
                if (strncmp(p, wanted, (size_t) (skip_token(p) - p)) != 0)
                        return false;
        return p >= element->end && !*wanted;
}

static int json_remove(Edit *edit, Buffer *content, bool *ret_current) {
        int count = 0;

        for (; memmem(buffer_string(content), content->size, edit->marker, strlen(edit->marker)); count++) {
                Member element;
                Way way;
                int r = find_way(edit, content, &way);

                if (r < 0)
                        return r;
                if (edit->at[way.depth] || !find_marked(edit, way.container, &element))
                        break;

                *ret_current = is_current(edit, &element);
                r = remove_element(edit, content, &way, &element);
                if (r < 0)
                        return r;
        }
        return count;
}

const EditFormat edit_json = {json_add, json_remove};
