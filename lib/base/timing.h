/* Every span of time that the daemon goes by, with the reason for its value and what happens if it is too short.
 * Before you add one, ask whether the order of events, a file's identity or a counter could decide instead. */
#pragma once

#include "base/clock.h"

/*
 * Those on which a verdict rests. Too short, they let something through.
 */

/* A ctime comes from a clock that ticks 100 times a second at the least, so it can be this far behind. Too short: a
 * change at the start of a gap is taken to be from before it. */
#define GAP_SLACK (20 * USEC_PER_MSEC)
/* After a run touches a trigger's place, an open of any file may be one that found its file there. The kernel does not
 * say when a lookup began, and this is far longer than one takes. Too short: such an open passes for ordinary. */
#define RECENT_SPAN (100 * USEC_PER_MSEC)
/* A thread that we let through, and that has been running ever since, has its descriptor by then. Too short: a run can
 * write to a script that a shell is about to read. */
#define OPENING_SPAN (250 * USEC_PER_MSEC)
/* An ordinary-looking open waits this long for the feed, which is about what a person notices, and is then allowed.
 * Too short: under load, a file that has only just become a trigger gets through. `strict: true` does not use it. */
#define GATE_ORDINARY_DEADLINE (50 * USEC_PER_MSEC)
/* Editors save by moving a file away and writing another, within seconds. Too short: such a save clears what was
 * pending. Too long: the user's new file at that path inherits it. */
#define VACANCY_GRACE USEC_PER_MINUTE
/* The host's git is taken to be merging a pending script if it writes new content under that name this soon: a working
 * day. Too short: a merge clears the agent's lines. */
#define MERGE_MEMORY USEC_PER_DAY
/* With inotify, a file in a new directory is the live run's if it is no younger than this, which is ample to list
 * one. Too short: it passes for the host's. */
#define INOTIFY_SUSPECT_SPAN USEC_PER_SEC
/* A run's process is saved once it is this old, which spares the ledger the many that die young. One that is younger
 * at a restart and then orphaned is of unknown origin. */
#define MEMBER_AGE USEC_PER_SEC
/* A run that is known only by its marker waits this long, about a person's longest pause, for its next command. Too
 * short: one conversation becomes several runs. */
#define SPAWNED_RUN_LINGER (10 * USEC_PER_MINUTE)
/* A run's client of tmux or of a service manager waits this long for its first process. One that stays longer is
 * talking to another server. Too long: it gets the person's next window. */
#define REQUEST_SPAN (5 * USEC_PER_SEC)
/* ... and this long for each further one, or for a process that is forked or execs after the client's exit. */
#define REQUEST_LINGER USEC_PER_SEC
/* Without a connector, /proc is searched for new agents at most this often, since a search takes milliseconds. */
#define PROC_SCAN_INTERVAL (200 * USEC_PER_MSEC)
/* The wall clock has jumped if it gains this much on the monotonic one. Too short: slewing counts as a jump. */
#define JUMP_MIN USEC_PER_SEC
/* The author of a file that is gone is kept this long. Too short: a copy that was made of it is not traced. */
#define RETENTION_GRACE USEC_PER_HOUR

/*
 * Deadlines. Too short, they deny or give up where waiting would have worked.
 */

/* An undecided trigger is denied after this long, so that nothing seems to hang. */
#define GATE_DEADLINE (2 * USEC_PER_SEC)
/* The same while the worker starts, or a large file has it or the hasher, which may take 3 s over the largest. Too
 * short: the user's own open is denied for a cold disk or the size of that file. No open can need older history. */
#define GATE_DEADLINE_LONG (GATE_DEADLINE + 3 * USEC_PER_SEC)
/* We give up on a live writer just before the gate would, so that we can say why. */
#define WRITER_PATIENCE (GATE_DEADLINE - GATE_DEADLINE / 20)
/* An editor saves within this long of saying that the save was typed. Too short: the save is held. */
#define TYPED_SAVE_SPAN (10 * USEC_PER_SEC)
/* A typed command waits this long for its user: enough to open another terminal and read a change. */
#define VERDICT_ASK_SPAN USEC_PER_MINUTE
/* One file's inspection, which takes milliseconds. It leaves the gate's deadline room for a second worker. */
#define WORKER_TIMEOUT (GATE_DEADLINE / 2)
/* The planner's or the helper's one job, which takes milliseconds and one wait for the disk. Too short: a load is
 * denied where its change could have been parked. */
#define JOB_TIMEOUT (2 * USEC_PER_SEC)
/* For the first checkpoint of a large project on a slow disk. No open waits for it. */
#define CHECKPOINT_TIMEOUT (5 * USEC_PER_MINUTE)
/* We give up on parking just before the gate would, so that we can say why. */
#define PARKING_PATIENCE (GATE_DEADLINE_LONG - GATE_DEADLINE / 20)
/* A file is rewritten under a viewer that still has it open after this long, since a pager keeps it for minutes. Too
 * short: a backup has part of each version. */
#define VIEWER_PATIENCE (GATE_DEADLINE / 4)

/* A worker's start, which reads the system's Python files from a disk that may be cold. */
#define WORKER_START_TIMEOUT (20 * USEC_PER_SEC)
/* The start of the unit that subscribes to process events. It leaves room within the daemon's own TimeoutStartSec=. */
#define CONNECTOR_SERVICE_TIMEOUT (20 * USEC_PER_SEC)
/* A call that an agent or a server can hold up for ever, and that otherwise takes microseconds or one round trip. The
 * event loop stands still meanwhile, so several must fit in the gate's deadline. Too short: a process has no recorded
 * arguments, an agent's notice is lost, or a filesystem is left out until it next answers. */
#define FOREIGN_CALL_TIMEOUT (400 * USEC_PER_MSEC)
/* A query waits this long for earlier changes to be checked, and then answers from what is known. A decision, or
 * `status`, waits the shorter time. A query waits for the full scan only in that scan's first moments. */
#define QUERY_PATIENCE (8 * USEC_PER_SEC)
#define QUERY_PATIENCE_SHORT USEC_PER_SEC
#define QUERY_PATIENCE_FOR_SCAN (3 * USEC_PER_SEC)
/* At a stop, for deciding the opens that are queued. By then each has met its deadline. */
#define STOP_GATE_BUDGET (GATE_DEADLINE_LONG + GATE_DEADLINE)
/* Then for saving authors. Both fit in the unit's TimeoutStopSec=. What is left over becomes a gap. */
#define STOP_SAVE_BUDGET (10 * USEC_PER_SEC)
/* The feed may be this far behind before every directory is made loud, and this far before its queue is thrown away
 * and the time is a gap. The kernel's memory pays for the second. */
#define FEED_LAG_LOUD (100 * USEC_PER_MSEC)
#define FEED_LAG_MAX (5 * USEC_PER_SEC)
/* The longest pause, or trust in a project, so that none is forgotten for good. */
#define RELAXED_MAX (30 * USEC_PER_DAY)

/* The watchdog kills a daemon whose gate, or event loop, stands still this long. Every open on the machine waits for
 * the first. A slow disk can hold up the second. Too short: a daemon that would have recovered is killed. */
#define WATCHDOG_GATE_LIMIT (2 * USEC_PER_SEC)
#define WATCHDOG_LOOP_LIMIT (30 * USEC_PER_SEC)
/* An idle gate sleeps this long, and a busy one reports this often. Together they are under that limit. */
#define WATCHDOG_IDLE_INTERVAL (WATCHDOG_GATE_LIMIT * 5 / 8)
#define WATCHDOG_REARM_INTERVAL (WATCHDOG_GATE_LIMIT / 4)
/* The watchdog must itself see the gate stand still for this long, or a suspend would pass for a stall. */
#define WATCHDOG_GRACE (WATCHDOG_GATE_LIMIT / 5)

/*
 * Pacing. No verdict depends on these: too short costs processor time, and too long costs someone a wait.
 */

/* One kind of work in one turn of the event loop, which is the longest that a new open waits for it. */
#define SLICE (USEC_PER_MSEC / 2)
/* One step of work that an open or a call waits for, before the others have their turn. */
#define STEP_BUDGET (2 * USEC_PER_MSEC)
/* The scan of a git directory or venv that is about to be used, while the full scan has not come to it. */
#define SCAN_NOW_BUDGET (20 * USEC_PER_MSEC)
/* Waking for each event is costly, so after one the next ones gather this long. It is the larger part of the time in
 * which a trigger can lie in a directory that is still quiet. */
#define BATCH_INTERVAL USEC_PER_MSEC
/* Work that nobody waits for takes a slice this often, which is a fifth of a processor. */
#define BACKGROUND_INTERVAL (4 * SLICE)
/* The machine is taken to have paused once no event has come for this long. */
#define IDLE_AFTER (20 * USEC_PER_MSEC)
/* An undecided open is tried again after an eighth of its wait so far, within these bounds. */
#define OPEN_RETRY_MIN (USEC_PER_MSEC / 5)
#define OPEN_RETRY_MAX (20 * USEC_PER_MSEC)
/* How often a waiting command is looked at for a Ctrl-C. */
#define ASKING_INTERVAL (100 * USEC_PER_MSEC)
/* A directory that had to stay loud is considered again this much later at the soonest. */
#define QUIET_RETRY_INTERVAL USEC_PER_SEC
/* A remote filesystem's answer stands this long, so that a burst of lookups costs one more round trip. */
#define SERVER_CREDIT (20 * USEC_PER_MSEC)
/* A large file's bytes are kept this long for the check that asked, and this long once it has had them. */
#define HASHER_FIRST_USE_WAIT (50 * USEC_PER_MSEC)
#define HASHER_IDLE_WAIT (500 * USEC_PER_MSEC)
/* A plan, or the failure of a rewrite, is kept this long for those who ask again. */
#define MEMO_SPAN (2 * USEC_PER_SEC)

/* Changes gather this long in a transaction. A crash makes a gap of that much. */
#define COMMIT_INTERVAL (100 * USEC_PER_MSEC)
/* During a burst of files, their authors wait this long to be saved, so that most bursts end first. It adds to that
 * gap. */
#define AUTHOR_DELAY (300 * USEC_PER_MSEC)
/* With nothing else to save, the watermark is saved this often, and only while events come. */
#define WATERMARK_INTERVAL (10 * USEC_PER_SEC)
/* Retention runs once the start is over, and then a few times a day. */
#define RETENTION_DELAY USEC_PER_MINUTE
#define RETENTION_INTERVAL (6 * USEC_PER_HOUR)
/* A full disk, an unreadable mount table or a failed worker is tried again after this long. For the worker it doubles
 * up to the second, since an agent may have found a file that always fails. */
#define FAULT_RETRY_INTERVAL (2 * USEC_PER_SEC)
#define PARSER_RETRY_MAX USEC_PER_HOUR
/* How late a timer may fire, so that it can share a wake-up. */
#define TIMER_ACCURACY (10 * USEC_PER_MSEC)

/*
 * Repeats. Too short, they nag.
 */

/* Events that are alike are one with a count, so that a polling editor does not fill the log. */
#define EVENT_FOLD_SPAN (10 * USEC_PER_MINUTE)
/* A prompt's helper meets the same hold at every prompt, and is told once in this time. */
#define NOTICE_FOLD_SPAN USEC_PER_MINUTE
/* One terminal gets a screenful of notices at most in this time. */
#define NOTICE_BURST_SPAN (5 * USEC_PER_SEC)
/* An alert's repeats are reported after a window, which doubles for as long as they go on. One that has not come for
 * ALERT_FORGET_AFTER is new again. */
#define ALERT_WINDOW_MIN (2 * USEC_PER_SEC)
#define ALERT_WINDOW_MAX (5 * USEC_PER_MINUTE)
#define ALERT_FORGET_AFTER USEC_PER_MINUTE
/* Each kind earns one more alert this often, which keeps all of them under journald's default rate limit. */
#define ALERT_REFILL_INTERVAL (200 * USEC_PER_MSEC)
/* A journal that takes nothing is tried again this often, and waited for this long at a stop. */
#define ALERT_RETRY_INTERVAL (250 * USEC_PER_MSEC)
