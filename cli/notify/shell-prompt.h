/* The line that a shell prints before its prompt for each new hold. */
#pragma once

/* Tells on stderr of the holds that `seen` does not cover, and prints on stdout the `seen` for the next call, which
 * the shell keeps in a variable. It starts empty. If the daemon is slow or absent, it gives up in silence. */
int shell_prompt_report_holds(const char *socket, const char *seen);
