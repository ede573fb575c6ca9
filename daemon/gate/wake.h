/* Making a quiet directory loud again, so that the kernel asks about each open in it. The event loop calls these the
 * moment that it learns of a trigger there. With no gate they do nothing. */
#pragma once

#include "fs/volumes.h"
#include "gate/gate.h"
#include "ledger/file-id.h"

void wake_path(Gate *gate, Volumes *volumes, const char *dir);
void wake_file(Gate *gate, Volumes *volumes, const FileId *directory);
/* A directory and all below it or, if that is a lot, every directory. */
void wake_tree(Gate *gate, Volumes *volumes, const char *dir);
