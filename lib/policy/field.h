/* Reading a policy's maps into structures, by tables. Every mistake is reported with its place. */
#pragma once

#include "policy/node.h"

typedef int (*FieldReader)(Loading *loading, const Node *node, void *target);

typedef struct Field {
        const char *key;
        FieldReader read; /* NULL for a key that is somebody else's */
        size_t offset;
} Field;

/* The table ends with a zeroed entry. A key that it lacks is an error. */
int fields_read(Loading *loading, const Node *map, const Field *fields, void *object);

/* Calls `read` for each element of a list, and of the lists in it. Anything else is a list of one. */
int field_each(Loading *loading, const Node *node, FieldReader read, void *target);
/* Calls `read` for each member of a map. */
typedef int (*MemberReader)(Loading *loading, const Node *key, const Node *value, void *target);
int field_each_member(Loading *loading, const Node *node, MemberReader read, void *target);
/* Calls `read` for each expansion of each glob in a list. */
int field_each_glob(Loading *loading, const Node *node, FieldReader read, void *target);

/* The index of the node's text in a NULL-terminated list of words. */
int field_choice(Loading *loading, const Node *node, const char *const *words);

int field_node(Loading *loading, const Node *node, void *target);   /* const Node *, to be read later */
int field_text(Loading *loading, const Node *node, void *target);   /* char * */
int field_bool(Loading *loading, const Node *node, void *target);   /* bool */
int field_digit(Loading *loading, const Node *node, void *target);  /* unsigned, from 0 to 9 */
int field_action(Loading *loading, const Node *node, void *target); /* Action */
int field_list(Loading *loading, const Node *node, void *target);   /* char ** */
int field_globs(Loading *loading, const Node *node, void *target);  /* char **, with braces expanded */
