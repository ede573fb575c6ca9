/* The hook itself, which an agent runs after each tool call. It logs nothing and cannot fail: when it has nothing to
 * say, or cannot find out in time, it prints nothing. */
#pragma once

#include "base/json.h"

/* Reads the agent's message on stdin, and prints the catalog's reply for `agent`. */
void tell_agent(const char *socket, const json_t *agent, const char *event);
