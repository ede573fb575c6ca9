"""What the scenarios of faults measure: the daemon's size, and the state of its ledger."""

import contextlib
import os
import re
import shutil
import sqlite3
import tempfile
from pathlib import Path
from typing import Iterator

from .box import Box
from .system import children

FULL_SIZE = os.environ.get("HANDOFF_STRESS") == "1"


def sized(quick: int, full: int) -> int:
    return full if FULL_SIZE else quick


def is_sanitized(box: Box) -> bool:
    """A sanitizer keeps freed memory and a shadow of the rest, so the daemon's size then says nothing."""
    return re.search(rb"__[at]san_init", box.stage.program("handoffd").read_bytes()) is not None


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
