/* The planner's own side. It works out one file's new text from versions that an agent wrote, so it is as confined as
 * the inspector's worker. A version is as on the control socket, and a text is base64.
 *
 * The request has {policy, family, path}, and one or both of these:
 *
 *   trusted, edits: [{version, unwanted}], directives, removal_only, needs_file
 *           take those directives out of the last edit's version. The answer has `remainder`, a version.
 *   parked: {base, planted, file, file_wins}
 *           join that change to `file`, or else to the last edit's version. The answer has `joined`, a text.
 *
 * An answer lacks what could not be worked out. With {indexed: {name, modified}} comes the descriptor of git's index,
 * and the answer says whether that has the last edit's version: {indexed}. */
#pragma once

/* Is the planner, in a process that has just been forked. */
_Noreturn void planner_process_main(int socket, int lifeline);
