/* `handoff run --sandbox`: a command under bubblewrap, which sees the system, its project and its own state. */
#pragma once

/* Replaces this process, as execvp() would. `agent` names the policy's entry whose state is writable; if there is
 * none, the command is looked up. Returns only on failure, which it has logged: -ENOENT if there is no such command. */
int sandbox_exec(const char *agent, const char *socket_path, char *const *argv);
