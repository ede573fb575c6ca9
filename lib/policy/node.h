/* The policy's YAML as a tree that remembers where each part was written, and the laying of one over another. */
#pragma once

#include "policy/arena.h"
#include "policy/policy.h"

#define POLICY_SIZE_MAX ((size_t) 1 << 20)

typedef enum NodeType {
        NODE_EMPTY, /* a key with nothing after it */
        NODE_TEXT,
        NODE_LIST,
        NODE_MAP,
} NodeType;

typedef struct Node Node;

typedef struct NodeItem {
        const Node *key; /* NULL in a list */
        const Node *value;
} NodeItem;

struct Node {
        NodeType type;
        const char *file;
        unsigned line;
        char *text;
        NodeItem *items;
        size_t count;
        size_t weight; /* the number of nodes in it, with aliases written out */
        unsigned height;
};

/* One load of a policy. */
typedef struct Loading {
        Arena *arena;
        char *error;
} Loading;

/* Sets the error to "FILE:LINE: message". */
void loading_report(Loading *loading, const Node *where, const char *format, ...) _printf_(3, 4);
#define loading_fail(loading, where, ...) (loading_report(loading, where, __VA_ARGS__), -EINVAL)

/* Lays each document of the source over *tree, which may be NULL. Maps merge by key, "+key" puts a list in front of
 * the one that is there, an empty value changes nothing, and everything else replaces. The source's name must
 * outlive the tree. */
int node_overlay(Loading *loading, const PolicySource *source, const Node **tree);
