#include "verdict/marks.h"

#include <endian.h>

/* Absent marks are kept up to this count in all. */
#define MARKS_MAX (2 * (size_t) DIRECTIVES_MAX)

/* The stored form, little-endian. A mark that has a code is followed by that digest. */
typedef struct __attribute__((packed)) PackedMark {
        Digest id;
        uint64_t name, process, time;
        uint8_t standing, action, flags, present, origin;
} PackedMark;

enum {
        PACKED_WHOLE = 1 << 0,
        PACKED_CODE = 1 << 1,
        PACKED_ARMED = 1 << 2,
};

void marks_done(Marks *marks) {
        free(marks->items);
        *marks = (Marks){0};
}

Mark *marks_find(const Marks *marks, const Digest *id) {
        for (size_t i = 0; marks->items && i < marks->count; i++)
                if (digest_equal(&marks->items[i].id, id))
                        return &marks->items[i];
        return NULL;
}

static int marks_add(Marks *marks, const Mark *mark) {
        Mark *item = array_push(&marks->items, &marks->count, sizeof *item);

        if (!item)
                return -ENOMEM;

        *item = *mark;
        return 0;
}

int marks_put(Marks *marks, const Mark *mark) {
        Mark *known = marks_find(marks, &mark->id);

        if (known)
                *known = *mark;
        return known ? 0 : marks_add(marks, mark);
}

/* The mark of a script that differs only in plain lines, or not at all. */
static const Mark *find_same_code(const Marks *marks, const Digest *code) {
        for (size_t i = 0; marks->items && i < marks->count && digest_is_set(code); i++)
                if (digest_equal(&marks->items[i].code, code))
                        return &marks->items[i];
        return NULL;
}

static bool has_directive(const Directives *directives, const Digest *id) {
        for (size_t i = 0; i < directives->count; i++)
                if (digest_equal(&directives->items[i].id, id))
                        return true;
        return false;
}

/* The pending directive that a new one is an edit of: it has left the file, and either has the same name or
 * stands for the whole file, as the new one may. This is what keeps a host edit from clearing it, and an editor's
 * from lowering it. Of several, a `mixed` one comes last, since a family may be milder with it. */
static const Mark *find_earlier_form(const Marks *old, const Directives *directives, const Mark *mark) {
        const Mark *mixed = NULL;

        for (size_t i = 0; old->items && i < old->count; i++) {
                const Mark *m = &old->items[i];

                if (m->standing == STANDING_SUSPECT && m->action > ACTION_SKIP &&
                    (m->whole || mark->whole || m->name == mark->name) && !has_directive(directives, &m->id)) {
                        if (m->stamp.origin != ORIGIN_MIXED)
                                return m;
                        mixed = mixed ?: m;
                }
        }
        return mixed;
}

static bool has_name(const Marks *marks, int64_t name) {
        for (size_t i = 0; marks->items && i < marks->count; i++)
                if (marks->items[i].name == name)
                        return true;
        return false;
}

static void mark_weigh(Mark *mark, const Marks *old, const Directives *directives, const Directive *directive,
                       const Transition *transition) {
        const Mark *known = marks_find(old, &directive->id), *earlier;
        bool host = !stamp_is_suspect(&transition->stamp), editor = transition->stamp.origin == ORIGIN_MIXED;
        bool rearmed = transition->armed || transition->placed;

        mark->armed = known && !transition->placed &&
                      (known->standing == STANDING_SUSPECT ? known->armed
                                                           : transition->armed && known->standing == STANDING_TRUSTED);
        if (mark->armed && transition->inert)
                mark->standing = STANDING_TRUSTED;
        else if (known && (known->standing == STANDING_SUSPECT || !rearmed)) {
                mark->standing = known->standing;
                mark->stamp = known->stamp;
        } else if (transition->familiar || (directive->replacing && !has_name(old, mark->name)))
                mark->standing = STANDING_TRUSTED;
        else if ((host || editor) && (earlier = find_earlier_form(old, directives, mark)) &&
                 (host || earlier->stamp.origin != ORIGIN_MIXED))
                mark->stamp = earlier->stamp;
        else if (host && !(transition->tainted && transition->tainted(directive, &mark->stamp, transition->userdata)))
                mark->standing = STANDING_TRUSTED;

        if (mark->standing == STANDING_SUSPECT && !known && !rearmed &&
            (earlier = find_same_code(old, &directive->code)) && earlier->standing != STANDING_SUSPECT) {
                mark->standing = earlier->standing;
                mark->stamp = earlier->stamp;
        }
        if (mark->standing == STANDING_SUSPECT && (directive->stock || transition->approved))
                mark->standing = directive->stock ? STANDING_TRUSTED : STANDING_APPROVED;
        if (mark->standing == STANDING_TRUSTED && directive->replacing)
                mark->action = ACTION_RECORD;
}

/* Trust outlasts an agent's removal of a directive, so that putting it back raises nothing. The host's own
 * removal ends it. A script's mark gives way to one of the same code, so that each code has one standing. */
static int keep_absent(const Marks *old, const Transition *transition, Marks *marks) {
        bool final = !stamp_is_suspect(&transition->stamp) && !transition->unsettled && marks->count > 0 &&
                     !marks_worst(marks);

        for (size_t i = 0; old->items && i < old->count && marks->count < MARKS_MAX; i++) {
                Mark mark = old->items[i];
                bool keep = mark.standing == STANDING_SUSPECT ? transition->unsettled : !final;

                mark.present = false;
                if (keep && !marks_find(marks, &mark.id) && !find_same_code(marks, &mark.code) &&
                    marks_add(marks, &mark) < 0)
                        return -ENOMEM;
        }
        return 0;
}

int marks_advance(const Marks *old, const Directives *directives, const Transition *transition, Marks *ret) {
        _cleanup_(marks_done) Marks marks = {0};
        int r;

        for (size_t i = 0; i < directives->count; i++) {
                const Directive *directive = &directives->items[i];
                const char *name = directive->name ?: "";
                Digest name_digest = digest_of(name, strlen(name));
                Mark *twin = marks_find(&marks, &directive->id);
                Mark mark = {
                        .id = directive->id,
                        .code = directive->code,
                        .name = digest_short(&name_digest),
                        .standing = STANDING_SUSPECT,
                        .action = directive->action,
                        .whole = directive->whole,
                        .present = true,
                        .stamp = transition->stamp,
                };

                if (twin) {
                        twin->action = twin->action > mark.action ? twin->action : mark.action;
                        continue;
                }

                mark_weigh(&mark, old, directives, directive, transition);
                r = marks_add(&marks, &mark);
                if (r < 0)
                        return r;
        }

        r = keep_absent(old, transition, &marks);
        if (r < 0)
                return r;

        *ret = marks;
        marks = (Marks){0};
        return 0;
}

const Mark *marks_worst(const Marks *marks) {
        const Mark *worst = NULL;

        for (size_t i = 0; i < marks->count; i++) {
                const Mark *mark = &marks->items[i];

                if (mark_is_pending(mark) && (!worst || mark->action > worst->action ||
                                              (mark->action == worst->action && mark->stamp.time > worst->stamp.time)))
                        worst = mark;
        }
        return worst;
}

const Mark *marks_approved(const Marks *marks) {
        for (size_t i = 0; i < marks->count; i++)
                if (marks->items[i].present && marks->items[i].standing == STANDING_APPROVED)
                        return &marks->items[i];
        return NULL;
}

bool marks_have_suspect(const Marks *marks, bool whole) {
        for (size_t i = 0; i < marks->count; i++) {
                const Mark *mark = &marks->items[i];

                if (mark->present && mark->standing == STANDING_SUSPECT && (mark->whole || !whole))
                        return true;
        }
        return false;
}

bool marks_have_accepted(const Marks *marks) {
        for (size_t i = 0; i < marks->count; i++)
                if (marks->items[i].present && marks->items[i].standing != STANDING_SUSPECT)
                        return true;
        return false;
}

bool marks_all_trusted(const Marks *marks) {
        for (size_t i = 0; i < marks->count; i++)
                if (marks->items[i].standing != STANDING_TRUSTED)
                        return false;
        return true;
}

bool marks_run_something(const Marks *marks) {
        for (size_t i = 0; i < marks->count; i++) {
                const Mark *mark = &marks->items[i];

                if (mark->present && (mark->action > ACTION_RECORD || mark->standing == STANDING_SUSPECT))
                        return true;
        }
        return false;
}

bool marks_lost_trusted(const Marks *marks) {
        for (size_t i = 0; i < marks->count; i++) {
                const Mark *mark = &marks->items[i];

                if (!mark->present && mark->standing != STANDING_SUSPECT && mark->action > ACTION_RECORD)
                        return true;
        }
        return false;
}

void marks_approve(Marks *marks) {
        size_t kept = 0;

        for (size_t i = 0; i < marks->count; i++) {
                Mark *mark = &marks->items[i];

                if (mark_is_pending(mark))
                        mark->standing = STANDING_APPROVED;
                if (mark->present)
                        marks->items[kept++] = *mark;
        }
        marks->count = kept;
}

size_t marks_revoke(Marks *marks) {
        size_t count = 0;

        for (size_t i = 0; i < marks->count; i++)
                if (marks->items[i].standing == STANDING_APPROVED) {
                        marks->items[i].standing = STANDING_SUSPECT;
                        marks->items[i].armed = false;
                        count++;
                }
        return count;
}

void marks_vacate(Marks *marks, bool forget) {
        size_t kept = 0;

        for (size_t i = 0; i < marks->count; i++) {
                marks->items[i].present = false;
                if (!forget || marks->items[i].standing != STANDING_SUSPECT)
                        marks->items[kept++] = marks->items[i];
        }
        marks->count = kept;
}

int marks_pack(const Marks *marks, Buffer *buffer) {
        for (size_t i = 0; i < marks->count; i++) {
                const Mark *mark = &marks->items[i];
                PackedMark packed = {
                        .id = mark->id,
                        .name = htole64((uint64_t) mark->name),
                        .process = htole64((uint64_t) mark->stamp.process),
                        .time = htole64((uint64_t) mark->stamp.time),
                        .standing = (uint8_t) mark->standing,
                        .action = (uint8_t) mark->action,
                        .flags = (mark->whole ? PACKED_WHOLE : 0) | (digest_is_set(&mark->code) ? PACKED_CODE : 0) |
                                 (mark->armed ? PACKED_ARMED : 0),
                        .present = mark->present,
                        .origin = (uint8_t) mark->stamp.origin,
                };

                buffer_append(buffer, &packed, sizeof packed);
                if (packed.flags & PACKED_CODE)
                        buffer_append(buffer, &mark->code, sizeof mark->code);
        }
        return buffer_error(buffer);
}

/* Returns how many bytes it took. */
static int unpack_mark(const char *data, size_t size, Mark *ret) {
        const PackedMark *p = (const PackedMark *) data;
        size_t code_size = size >= sizeof *p && (p->flags & PACKED_CODE) ? sizeof ret->code : 0;

        if (size < sizeof *p + code_size || p->standing > STANDING_SUSPECT || p->action > ACTION_PROTECT ||
            p->origin > ORIGIN_AGENT)
                return -EBADMSG;

        *ret = (Mark){
                .id = p->id,
                .name = (int64_t) le64toh(p->name),
                .standing = (Standing) p->standing,
                .action = (Action) p->action,
                .whole = p->flags & PACKED_WHOLE,
                .armed = p->flags & PACKED_ARMED,
                .present = p->present,
                .stamp = {(Origin) p->origin, (int64_t) le64toh(p->process), (usec_t) le64toh(p->time)},
        };
        memcpy(&ret->code, data + sizeof *p, code_size);
        return (int) (sizeof *p + code_size);
}

int marks_unpack(const void *data, size_t size, Marks *ret) {
        _cleanup_(marks_done) Marks marks = {0};

        for (size_t offset = 0; offset < size;) {
                Mark mark;
                int r = unpack_mark((const char *) data + offset, size - offset, &mark);

                if (r < 0)
                        return r;
                if (marks_add(&marks, &mark) < 0)
                        return -ENOMEM;
                offset += (size_t) r;
        }

        *ret = marks;
        marks = (Marks){0};
        return 0;
}
