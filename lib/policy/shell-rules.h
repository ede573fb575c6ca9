/* The policy's `shell` key: what the shell reader knows about other programs. */
#pragma once

#include "policy/field.h"
#include "syntax/shell-tools.h"

const ShellTools *policy_shell_tools(const Policy *policy);

int field_shell(Loading *loading, const Node *node, void *target); /* Policy, whose families have been read */
