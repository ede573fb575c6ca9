handoffd(8)

# NAME

handoffd - hold files planted by coding agents until their user approves

# SYNOPSIS

*handoffd* [_option_]...

# DESCRIPTION

*handoffd* records which coding agent wrote each file under the watched
directories. When a program opens a file that would make it execute something
that an agent wrote, such as a git hook, that change is held until the file's user
approves it with *handoff*(1). Where it can be, the change is parked: a helper with
the owner's rights takes it out of the file, and the program reads the rest.
Otherwise the open is denied.

It stays in the foreground, and is normally started by _handoff.service_. Holding
needs root and Linux 6.1 or later. Without root, or on a filesystem that fanotify
cannot watch, it falls back on inotify, which flags such files and cannot stop
them. *handoff status* says which applies to each directory.

A watchdog process, _handoffd-guard_, kills the daemon if it stops answering the
kernel for 2 seconds, or stops checking files for 30. The kernel then allows every
open until the daemon is back. Files that changed in that time are held for review
if they would execute something, and *handoff log* lists each file that was held
meanwhile as _missed_.

# OPTIONS

*--watch* _dir_
	Watch _dir_ instead of the policy's list, which by default has every home and
	temporary directory. May be repeated. Every open on the filesystem that holds
	_dir_ may have to wait for the daemon.

*--policy* _file_
	Lay _file_ over the built-in policy and the drop-ins. May be repeated. It, and
	each directory above it, must belong to root or to the daemon's user, and nobody
	else may be able to change it.

*--mode* *enforce*|*flag*
	With *flag*, nothing is held, and alerts say what would have been.

*--backend* *auto*|*fanotify*|*inotify*
	How to watch. The default, *auto*, uses fanotify wherever it can.

*--state-dir* _dir_
	Keep the ledger in _dir_, which is made if need be.

*--socket* _path_
	Listen for *handoff*(1) at _path_.

*--helper*
	Do nothing but start a helper for each connection to the socket that systemd
	passes. This is _handoff-helper.service_.

*--connector*
	Do nothing but subscribe to process events, and pass that socket over the
	connection that systemd passes. This is _handoff-connector@.service_.

*--help*, *--version*
	Print the options or the version, and exit.

# SIGNALS

*SIGHUP*
	Read the policy again. If it has a mistake, the daemon reports the file and line
	and keeps the last good one.

*SIGTERM*, *SIGINT*
	Deny the opens that wait for a user's decision, answer the other waiting opens
	as usual, and exit. Under systemd, leave the queues of file and process events
	in the unit's descriptor store, so that what is written during a restart keeps
	its author. *systemctl stop* discards them.

# ALERTS

Alerts go to the journal, or to standard error, one line each, where there is none.
Each kind has a fixed *MESSAGE_ID*, and its name in *HANDOFF_KIND*:

	journalctl -x HANDOFF_KIND=denied

_fleet.md_ in the manual lists the kinds and their fields.

# ENVIRONMENT

*HANDOFF_CONNECTOR_SOCKET*
	Ask for process events at this socket, as the unit does because it has no
	network. If it is not set, the daemon subscribes to them itself.

*HANDOFF_HELPER_SOCKET*
	Ask for helpers at this socket, as the unit does because homes are read-only to
	it. If it is not set, the daemon starts them itself.

*SYSTEMD_LOG_TARGET*
	If *console*, alerts go to standard error although there is a journal.

*NOTIFY_SOCKET*, *WATCHDOG_USEC*
	As in *sd_notify*(3). systemd's watchdog is fed only while opens are being
	answered.

*LISTEN_FDS*, *LISTEN_FDNAMES*, *LISTEN_PID*
	As in *sd_listen_fds*(3): what the last daemon stored. Every descriptor is
	removed from the store at the start.

# FILES

_/etc/handoff/policy.d/\*.yaml_
	Drop-ins, which are laid over the built-in policy in the order of their names.

_/var/lib/handoff_
	The default state directory, which holds the ledger. A ledger from an earlier
	release is converted at the first start, and that release cannot open it again.

_/run/handoff/control_
	The default socket.

# SWITCHING IT OFF

No hold outlasts the daemon, and neither of these needs it to work:

	systemctl disable --now handoff.service

or, for one boot, *systemd.mask=handoff.service* on the kernel's command line.

# SEE ALSO

*handoff*(1), *handoff-policy*(5), *fanotify*(7), *journalctl*(1)
