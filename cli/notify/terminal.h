/* Opening `handoff review` in a new terminal window. */
#pragma once

/* Tries `preferred` if it is not NULL, or else $TERMINAL and the usual ones. Logs a failure. */
int terminal_open_review(const char *preferred, const char *socket_path);
