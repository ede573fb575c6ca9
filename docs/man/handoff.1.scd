handoff(1)

# NAME

handoff - see what coding agents wrote, and decide what may run

# SYNOPSIS

*handoff* [*--socket* _path_] _command_ [_option_]... [_argument_]...

# DESCRIPTION

A coding agent can write a file that one of your own tools later runs: a git
hook, a key in a git configuration, a Python start-up file, an editor task.
*handoffd*(8) records who wrote each file, and holds such a change until you
approve it. *handoff* shows what is pending and takes your decision.

A _run_ is an agent's process and all that descends from it. A _directive_ is one
executing thing in a file. A file is _clear_, _flagged_ (it loads and raises an
alert), _held_ (it does not load) or _approved_. Related files, such as those of
a venv, are one _item_ of review. A _duration_ is like 90s, 30m, 1h30m, 2d or 1w.

You see only your own files and runs; root sees all. Whatever an agent chose is
printed with control and bidirectional characters made visible.

# OPTIONS

*--socket* _path_
	The daemon's socket, before or after the command. The default is
	*HANDOFF_SOCKET*, or else _/run/handoff/control_, which in toolbox and
	distrobox is found under _/run/host_.

*--json*
	Print JSON. Fields may be added in later releases, and none is taken away.

*-y*, *--yes*
	Do not ask. Without it, *approve*, *reject* and *undo* need a terminal.

*-h*, *--help*
	Show the commands, or one command's options. So does *handoff help* [_command_].

*--version*
	Show the version.

# COMMANDS

## Deciding

A process in a run cannot decide. Neither can an editor with a built-in agent,
another user except root, or a container, apart from a shell that you opened in it.

*review* [*--under* _dir_] [*--run* _run_]
	Go through what is pending: first what a command is waiting for, then this
	project's items, then the most dangerous. Press *a* to approve,
	*r* to reject, *s* to skip, *v* to view all of a long change, or *q* to quit.
	A change that did not fit on the screen is shown in full before it can be
	approved. Flags come last, on one screen, and *h* hides them, which trusts
	nothing. Without a terminal it only shows each item.

	Here and in *pending*, *approve* and *reject*, *--under* takes only the files
	in or below _dir_, and *--run* only those that one run left. In the last two
	they take the place of _path_.

*approve* [*--yes*] [*--digest* _sha256_] [*--everywhere*] [*--under* _dir_] [*--run* _run_] [_path_]...
	Show the change to each _path_ and to the files that it works together with,
	and approve exactly what was shown. An item's directory, such as a clone's,
	takes that whole item. With *--digest*, approve only
	that file, and only if it has that digest. With *--everywhere*, trust the
	content at any path of its family.

*reject* [*--yes*] [*--force*] [*--discard-edits*] [*--under* _dir_] [*--run* _run_] [_path_]...
	Take the agent's change out of a file, or out of all the files of an item
	whose directory is given. Your own edits stay, unless *--discard-edits* is
	given. It warns before it takes out what may be yours, such as an editor's
	save, or changes a tracked file of which it has no earlier version. With
	*--yes* it does those only if *--force* or *--discard-edits* is given too.
	It follows no symbolic link, and root acts with the rights of the file's
	owner. A special file, or one too large to keep, is moved to
	_.handoff-rejected_ in the same directory.

*restore* _path_...
	Bring back a file as it was just before it was last rejected. It is pending
	again.

*withdraw* _path_...
	For an agent, inside its run: take back that run's pending change, whether it
	is in the file or parked. What anyone else wrote stays.

*revoke* _path_... | *--digest* _sha256_
	Take back the approvals of a path, or of some content. An approval of the
	same content everywhere goes too.

*trust* _directory_ *--for* _duration_
	Turn the holds below a directory into flags for up to 30 days. 0 ends it.

*viewer* [*--json*] [list|add _path_|remove _path_]
	Let a program that you installed, such as *restic* or *borg*, read held files
	for as long as it has the same path and content. Its name must be among the
	policy's *viewers*. The list says which ones have changed since.

## Looking

*status* [*--json*] [*--prompt*]
	Show the daemon's health, what it covers and what is pending. With
	*--prompt*, print only how many are held or flagged, or nothing if the daemon
	does not answer at once.

*pending* [*--json*] [*--under* _dir_] [*--run* _run_] [*--all*]
	List what is held or flagged. *--all* adds the flags that you have hidden.

*why* [*--json*] [_path_ | *--commit* _rev_]
	Show who wrote a file, the attribution rule that says so, its state and its
	history. With no _path_, explain the last time that one of your tools was
	stopped. _attribution.md_ in the manual lists the rules. For a directory, or
	for the files that a commit changed, give each author's share.

*diff* [*--json*] [*--run* _run_ [*--stat*]] [_path_]
	Show an item's pending directives, and then its change against the last
	trusted version, in which they are marked with "!". With *--run*, show all
	that a run changed, or what it changed at or below _path_: its pending
	triggers, its project's files, and a list of what its checkpoints do not
	cover. *--stat* gives a line for each file.

*approvals* [*--json*]
	List approvals and trusted directories.

*runs* [*--json*] [*--here*] [*--since* _when_]
	List the runs, each with its conversation's id if the agent's hook gave one.
	*--here* lists those in this project, and *--since* those that were going
	then or later. Wherever a _run_ is named, *last* is the latest in this project.

*files* [*--json*] [*--net*] _run_
	List the files that a run created, wrote, renamed, linked, changed the mode
	of or deleted. With *--net*, only those that it left changed.

*log* [*--json*] [*--follow*] [*--since* _when_] [*--run* _run_] [*--path* _path_]
	List what was planted, stopped, loaded and decided, the oldest first. A file is
	_missed_ if it was held while the daemon was down, and so may have loaded. _when_
	is a duration, "today", "yesterday", a local time such as "10:30" or
	"2026-12-25 10:30", or an RFC 3339 time. *--path* takes in what lies below a
	directory. *--follow* (*-f*) keeps printing new events, and makes *--json*
	print one object a line.

*scan* [*--json*] [*--sarif*] [*--all*] [*--policy* _file_] _directory_
	List what a tree, such as a fresh clone, would run. It needs neither root
	nor the daemon, and exits 1 if it finds any or cannot read the whole tree.
	*--sarif* prints SARIF 2.1.0. *--all* also lists stock files, and settings
	inside installed packages. *--policy* lays a file over the machine's policy.

## Running an agent

*run* [*--name* _name_] [*--sandbox*] [--] _command_ [_argument_]...
	Run a command as an agent, and then say on stderr what the run left.
	Well-known agents are recognised without this. Inside a run, it joins that
	run. With no daemon, the command is not started. With *--sandbox* it runs
	under *bwrap*(1): only the working directory and the agent's own state are
	writable, and the rest of the home directory and privileged sockets are out
	of sight.

*undo* [*--yes*] _run_ [_path_]...
	Take back what a run changed in its project, and reject its other pending
	changes, after showing that and asking. Later edits stay. A file that is in
	conflict, or that someone else wrote during the run, is left alone, and the
	status is 1. Branches are left. An undo is a run, and can be undone.

## Being told

*shell-hook* [*--seen* _state_] bash|zsh|fish
	Print a hook that writes one line before your prompt for each new hold. See
	*EXAMPLES*. The hook itself uses *--seen*.

*notify* [*--terminal* _program_]
	Show a desktop notification for each hold, whose button opens *review* in a
	terminal. The user service _handoff-notify.service_ runs this.

*extension* install [_vsix_] | remove
	Put Handoff's extension into each VS Code, fork or remote server of yours that is
	found, or take it out. It runs those editors' own commands. The exit status is 1 if
	one of them fails, or if none is found. *doctor* shows which have it.

*agent-hooks* install|remove [_agent_]...
	Set up or take out the machine-wide hooks by which an agent learns, after a
	tool call, that its change is held. The agents are claude, codex, gemini,
	copilot, cursor and opencode; the default is all. Your own settings in the
	same files stay as they are. A file that cannot be merged is left alone, and
	the exit status is 1. For root. *doctor* shows the hooks.

*agent-hooks* tell _agent_ [_event_]
	What those hooks run. It always exits 0.

## Administering

*doctor* [*--json*]
	Check the machine, and say how to mend what is wrong. Exits 1 on an error;
	warnings alone give 0. It warns of an agent in *PATH* that is much newer than the
	version which the policy was checked against.

*check-policy* [*--json*] [_file_]...
	Validate the machine's policy, with each _file_ laid over it. It needs
	neither root nor the daemon. In the JSON, _checked_ has the tools' versions that
	each family was checked against.

*pause* _duration_
	Turn every hold into a flag for up to 30 days, and raise an alert. For root.

*resume*
	End a pause. For root.

*sleep-hook* *pre*|*post*
	From *pre* until *post*, stop a command at a held file instead of letting
	it wait for a decision. *pre* returns once no command waits. For root:
	handoff-sleep.service runs it around each suspend.

# EXIT STATUS

0 if done, 1 if refused or failed, and 2 for wrong usage. *run* exits with its
command's status: 128 plus the number of a fatal signal, 127 if the command was
not found, and 126 if it could not be started.

# ENVIRONMENT

*HANDOFF_SOCKET*
	The daemon's socket.

*HANDOFF_RUN*
	Set by *run*, for its command, to the run's number. Unsetting it does not
	take a process out of its run.

*NO_COLOR*
	If not empty, no colour is used.

*PAGER*
	What *diff --run* shows its output with, on a terminal. The default is less.

# FILES

_~/.local/state/handoff/checkpoints_
	Your projects as they were at the start and end of each run.

# EXAMPLES

Find out why git has just failed, and decide:

```
handoff why
handoff review
```

Be told of new holds, in _~/.bashrc_ and in _config.fish_:

```
eval "$(handoff shell-hook bash)"
handoff shell-hook fish | source
```

See what agents got this machine to run today:

```
handoff log --since today
```

# SEE ALSO

*handoffd*(8), *handoff-policy*(5)
