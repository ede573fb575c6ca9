"""What the scenarios of faults measure: the daemon's size, its fanotify groups, and the state of its ledger."""

import contextlib
import fcntl
import os
import re
import shutil
import sqlite3
import sys
import tempfile
import termios
from pathlib import Path
from typing import Iterator

from .box import Box
from .system import children, libc_call

FULL_SIZE = os.environ.get("HANDOFF_STRESS") == "1"
FAN_CLASSES = 0xC
SYS_PIDFD_GETFD = 438


def sized(quick: int, full: int) -> int:
    return full if FULL_SIZE else quick


def is_instrumented(box: Box) -> bool:
    """Built with a sanitizer or for coverage, so that the daemon's size and speed say nothing."""
    return re.search(rb"__[at]san_init|\.gcda", box.stage.program("handoffd").read_bytes()) is not None


def opens(path: Path) -> bool:
    """Whether pytest, which is a host process and no viewer, can open it. Quicker than box.loads()."""
    try:
        os.close(os.open(path, os.O_RDONLY))
    except PermissionError:
        return False
    return True


def descendants(pid: int) -> list[int]:
    return [pid, *(process for child in children(pid) for process in descendants(child))]


def mebibytes(box: Box, field: str) -> float:
    """A line of /proc/PID/status, summed over the daemon and its helper processes."""
    total = 0
    for pid in descendants(box.daemon.pid):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            total += sum(map(int, re.findall(rf"^{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text(), re.M)))
    return total / 1024


def descriptors(box: Box) -> int:
    return len(os.listdir(f"/proc/{box.daemon.pid}/fd"))


def fanotify_group(box: Box, gate: bool) -> Path:
    """The fdinfo of the daemon's gate, or of its feed. The daemon must be stopped, so that its descriptors stay."""
    for path in Path(f"/proc/{box.daemon.pid}/fdinfo").iterdir():
        flags = re.search(r"^fanotify flags:(\w+)", path.read_text(), re.M)
        if flags and bool(int(flags[1], 16) & FAN_CLASSES) == gate:
            return path
    raise LookupError("handoffd has no such fanotify group")


def quiet_inodes(box: Box) -> set[int]:
    marks = re.findall(r"^fanotify ino:(\w+) .* ignored_mask:[^0]", fanotify_group(box, gate=True).read_text(), re.M)
    return {int(inode, 16) for inode in marks}


def has_unread_events(box: Box) -> bool:
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, pidfd := os.pidfd_open(box.daemon.pid))
        number = int(fanotify_group(box, gate=False).name)
        stack.callback(os.close, feed := libc_call("syscall", SYS_PIDFD_GETFD, pidfd, number, 0))
        return int.from_bytes(fcntl.ioctl(feed, termios.FIONREAD, bytes(4)), sys.byteorder) > 0


@contextlib.contextmanager
def ledger_copy(box: Box) -> Iterator[sqlite3.Connection]:
    """Of a daemon that is not running. Opening the ledger itself would recover it in the daemon's place."""
    assert not box.daemon.running
    with tempfile.TemporaryDirectory(dir=box.aside) as directory:
        for name in ("ledger.db", "ledger.db-wal"):
            if (box.daemon.state / name).exists():
                shutil.copy(box.daemon.state / name, directory)
        with contextlib.closing(sqlite3.connect(f"{directory}/ledger.db")) as db:
            yield db


def integrity(box: Box) -> str:
    with ledger_copy(box) as db:
        return "\n".join(row[0] for row in db.execute("PRAGMA integrity_check"))
