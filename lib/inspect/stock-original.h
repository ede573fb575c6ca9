/* Reading the installed files that a tool copies its stock content from. */
#pragma once

#include "base/buffer.h"

/* Appends the file, or its `member` if that is not NULL and the file is a zip archive such as a wheel.
 * -EPERM unless root alone can have put it there. */
int original_read(const char *path, const char *member, Buffer *content);
