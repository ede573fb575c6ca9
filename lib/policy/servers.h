/* What a client asks of tmux or of a service manager, by its command line. Text alone is looked at. */
#pragma once

#include "policy/programs.h"

bool server_is_asked_to_start(const Program *server, char *const *argv);
/* Whether a client that had asked for this unit would have its name, as it stands, on the command line. */
bool server_unit_is_named(const Program *server, const char *unit);
bool server_names_unit(const Program *server, char *const *argv, const char *unit);
