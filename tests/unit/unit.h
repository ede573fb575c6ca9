/* Each test-NAME.c defines unit_add(), and main.c runs what that adds. */
#pragma once

#include <check.h>

void unit_add(TCase *tests);
