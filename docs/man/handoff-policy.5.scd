handoff-policy(5)

# NAME

handoff-policy - what Handoff watches, holds and takes for an agent

# SYNOPSIS

_/etc/handoff/policy.d/\*.yaml_

# DESCRIPTION

The default policy is compiled into *handoffd*(8) and *handoff*(1). There is a copy
to read in _/usr/share/handoff/policy_; editing it changes nothing. The _.yaml_ and
_.yml_ files in _/etc/handoff/policy.d_ are laid over it in the order of their
names, and then those given with *--policy*.

An overlay changes only what it names. Maps merge key by key, and a list or a
value replaces the old one. A key that starts with *+* puts its entries in front
of the old list instead. A key with nothing after it changes nothing, and an
unknown key is an error.

```
+watch: [/srv/work]
families:
  js-config: {action: hold}
  ci-workflow: {action: record}
```

Check a file with *handoff check-policy* _file_, and apply it with *systemctl reload
handoff*.

In a glob, *\**, *?*, *[a-z]* and *{a,b}* mean what they do in a shell. In a path, *\*\**
is any number of directories, and one that does not start with */* or *~/* matches
in any directory. YAML wants quotes around a glob that starts with *\**, *{* or *!*,
and around one with braces inside *[ ]*.

# SETTINGS

*watch*
	The directories to guard. *~* stands for every home. By default that,
	_/tmp_, _/var/tmp_ and _/dev/shm_.

*homes*
	Globs for home directories: by default _/home/\*_, _/var/home/\*_ and _/root_.
	The homes of the user database's people always count too.

*mode*
	*enforce*, the default, or *flag*, which turns every hold into a flag.

*strict*
	With *true*, every open under a watched directory waits for the daemon, which
	is slower and leaves no moment in which a new file is unknown. By default
	*false*.

*approval*
	*user*, the default, lets a file's user approve it. *admin* leaves that to root.

*ask*
	With *true*, the default, a command typed in the foreground waits for the
	user's decision when it meets a held file. With *false* it fails at once.

*park*
	With *true*, the default, a held change is taken out of its file when a program
	loads that, and the program reads the rest. With *false* the file is denied.

*checkpoints*
	With *true*, the default, a run's project is saved at its start and end, for
	*handoff diff --run* and *handoff undo*.

*checkpoint_limits*
	*age* (14d) and *size* (4G) of each user's store of those, and *file_size*
	(16M), past which a file is not saved.

*retention*
	*age* (90d) and *size* (1G), past which old records are dropped.

*installed*
	Directories of other people's packages, in which the families that are about
	a project's own files do not look.

*dormant*
	*paths* are directories in which a trigger is checked only when something loads
	it, and *except* are those inside them where that does not apply.

*project_markers*
	Names that make the directory which holds them a project's top, by default
	_.git_. Every open in such a directory is checked, so a file that arrives there
	is never unknown for a moment.

*command_directories*
	Where the system's commands are: by default _bin_ and _sbin_ in _/_, _/usr_ and
	_/usr/local_. A file with the name of one of them shadows it, which some
	families treat more strictly.

*commands*
	Globs for names that count as a system command's even where none is installed:
	by default _git-lfs_ and the pagers, editors and credential helpers that an agent
	may pick without a review. Outside the directories that a family names, only
	plain names count here, and no globs.

*module_directories*, *modules*
	The same for Python's modules: globs for directories, and names. All four are
	listed when the policy is loaded.

*sockets*
	Privileged sockets, to which a run's connection raises an alert. They may
	start with *~* or *$R*, the user's runtime directory, and hold *$UID*. *[]* turns
	this off.

*refuse_sockets*
	With *true* such a connection is also refused, where the kernel has the BPF LSM.

*sandbox*
	Paths that *handoff run --sandbox* lets an agent *write* or *read*, and those to
	*hide* from it.

# PROGRAMS

*agents*, *editors* and *deputies* are maps from a name to a program. An editor saves
files for both the person and a built-in agent. A deputy writes on request, as a
container engine does.

*executables*
	Paths of the program, with links resolved. Nix's _.NAME-wrapped_ counts as _NAME_,
	here and in *scripts*.

*scripts*
	Paths of its script, where one of the *interpreters* runs it.

*command_lines*
	For an editor that one of the *interpreters* runs, such as a shared Electron: globs
	for the executable's path and all the arguments, joined by spaces.

*markers*
	For an agent: environment variables that only its commands have.

*state*
	For an agent: its own files, which the sandbox leaves writable. One that ends
	in */* is made if it is missing.

*checked*, *stale_from*
	For an agent: the version that its entry was checked against, and
	the first version of which *handoff doctor* warns.

*descendants*
	For a deputy: with *true*, all that it starts is a deputy too.

*units*
	For a service manager: globs for the units whose processes are deputies.

*clients*, *sockets*
	For a deputy that starts containers: globs for the names of the programs that
	ask it to, and for the names of its sockets. A shell that the person asks for
	through such a client is no deputy.

*starts*, *unit_options*
	For a deputy with *clients* that starts windows or units instead: globs for the
	words with which a client asks for a process, and for its options that name the
	unit. What a run asks for is in that run.

*launchers* holds globs for the names of programs that do not become an agent by
starting a child with a marker.

*container_words* says how to read those clients' command lines, with lists of globs:
the verbs that *run* one new container, *exec* one process in a container or *start*
any number; the *groups* that may stand before a verb; and the words that ask for a
*terminal* or to *detach*.

*extension_hosts* tells the process in which an editor runs its extensions, by its
*command_lines*. All that it starts is mixed, except the *tools* that it starts itself
with one of the *markers* in their environment.

Five top-level lists hold globs for an executable's name: *interpreters*;
*checkout_tools*, which write out files that others made; *copy_tools* and
*installers*, whose work is reviewed as one item; and *viewers*, which may
read a held file if root owns the executable.

*shell* says what the programs in a script do with their arguments, so that the
files which it runs are guarded too. It has the lists *shells*, *wrappers*,
*interpreters*, *functions*, *loaders* and *outputs*, and the map *variables*. Their
keys are in _policy.md_ in the manual.

```
shell:
  +wrappers: [{names: flock, with_value: -w, operands: 1}]
```

*plain* lists the *variables*, each with globs for *names* and *values*, that an agent
may set without a review, in a shell script and where a rule has *is: plain*.
*first_lines* are the *#!* lines of the scripts to which that applies.

```
plain:
  +variables: [{names: TEAM, values: [red, blue]}]
```

# FAMILIES

*families* is a map from a name to a kind of file. *handoff why* names a file's
family, and *handoff check-policy --json* lists them all.

*action*
	The strongest thing done about an agent's change, by default *hold*. No rule
	of the family goes beyond it.

	- *record* keeps the author and raises nothing.
	- *skip* denies the open with no alert, for a cache that the tool can do without.
	- *flag* lets it load, and alerts.
	- *ask* makes the tool wait for the user wherever one can be told.
	- *hold* parks the change, or else denies the open.
	- *protect* is a hold, and a run cannot open the existing file for writing.

*mixed*
	The strongest action for what an editor wrote. By default the same.

*own_run*
	With *true*, the run that wrote the file may load it.

*viewers*, *loaders*
	Names of programs that are viewers of this family too, and of those that
	are not.

*approvers*
	A map from a program to the first arguments with which its user approves the
	file that it opens, such as *{direnv: [allow]}*.

*never_park*
	Globs for the names of directives that a loader must not go on without. A file
	in which one is pending is denied, and not parked.

*stops_agent*
	With *true*, an agent that is denied the file is ended, because it would go on
	without the limits that the file sets.

*any_mode*
	With *true*, the loader takes the file whether or not it is executable, so
	making it executable needs no review.

*holds_anchor*
	With *true*, while the file is held so is its venv's _pyvenv.cfg_, or its git
	directory's _HEAD_.

*group*
	Families with the same group are one item of review in a venv or repository.

*danger*
	From 0 to 9, by default 5. *handoff review* shows the highest first.

The keys that say where a family's files are and what executes in them, and
*shapes*, are in _policy.md_ in the manual. *stock* is in _stock.md_.

# SEE ALSO

*handoff*(1), *handoffd*(8)
