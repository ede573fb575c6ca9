/* One checkpoint's files, to be looked up by path. */
#pragma once

#include "base/map.h"
#include "checkpoint/folder.h"

typedef struct SavedTree {
        Store *store;
        Entry top;
        Map folders; /* those read so far, by their ids */
} SavedTree;

int saved_tree_open(Store *store, const char *id, SavedTree *ret);
void saved_tree_done(SavedTree *tree);
/* Gives the entry at a relative path or, if one on the way is no saved directory, that one. Returns the length of
 * its path. */
int saved_tree_find(SavedTree *tree, const char *path, Entry *ret);
