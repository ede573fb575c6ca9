/* "shell": what a script or a command line sources and runs, as far as that can be told without running it.
 *
 * A bare command name that is no builtin is {"command"}. A path is {VERB, BASE}, and the value is relative to BASE:
 *
 *   VERB  "source"       read as shell: ". x", "sh x", direnv's source_env
 *         "run"          executed, or given to another interpreter: "./x", "python x.py"
 *         "read"         read for its variables: direnv's dotenv
 *         "interpreter"  named by "#!"
 *         "FAMILY#KEY"   found by a loader, which runs that key of it or, with none, all: "npm run lint"
 *   BASE  "absolute"     the value starts with "/"
 *         "cwd"          where the script was started
 *         "script"       the directory of the script itself
 *         "home"
 *         "root"         the top of the project, as git, an editor or an agent gives it
 *
 * Variables, arrays, "cd" and the words of a "for" are followed in the file's order, whatever conditions stand around
 * them. Wrappers such as env and npx are looked through. Globs stay in the value. A path that depends on anything
 * else is left out, and so is a repeat. Of a script in another language only the "#!" line is read.
 *
 * No syntax is an error: a script is checked whole, and these entries only add the files that it leads to. A script
 * that runs into a limit is read to its end as well as may be, and then gives -EBADMSG. */
#pragma once

#include "syntax/shell-tools.h"
#include "syntax/syntax.h"

int shell_read_with(const ShellTools *tools, const char *data, size_t size, EntryHandler handler, void *userdata,
                    SyntaxError *ret_error);
/* Knows the shell's own grammar and builtins, and no other program. */
int shell_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
