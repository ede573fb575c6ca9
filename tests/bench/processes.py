"""What /proc says of a listener and of the machine."""

import contextlib
import os
import re
import time
from pathlib import Path
from typing import Iterable

from harness.system import stat_fields

PARENT, CHILDREN_USER_TIME, CHILDREN_SYSTEM_TIME = 1, 13, 14


def family(pid: int) -> list[int]:
    """A process, then all its descendants."""
    parents = {int(name): stat_fields(int(name))[PARENT : PARENT + 1] for name in os.listdir("/proc") if name.isdigit()}
    members = [pid]
    for member in members:
        members += [child for child, parent in parents.items() if parent == [b"%d" % member]]
    return members


def cpu_seconds(pids: Iterable[int]) -> float:
    """Of all their threads, and of the children that they have reaped."""
    total = 0.0
    for pid in pids:
        with contextlib.suppress(OSError, IndexError):
            fields = stat_fields(pid)
            total += (int(fields[CHILDREN_USER_TIME]) + int(fields[CHILDREN_SYSTEM_TIME])) / os.sysconf("SC_CLK_TCK")
            total += time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid(3) gives
    return total


def number_in(path: Path, name: str) -> int:
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        if found := re.search(rf"^{name}:?\s+(\d+)", path.read_text(), re.MULTILINE):
            return int(found[1])
    return 0


def memory_mib(pid: int, field: str) -> float:
    """This field of the process's status, and what its helpers have beyond the files that all of them map."""
    own = number_in(Path(f"/proc/{pid}/status"), field)
    return (own + sum(number_in(Path(f"/proc/{helper}/status"), "RssAnon") for helper in family(pid)[1:])) / 1024


def sleeps(pids: Iterable[int]) -> dict[Path, int]:
    """How often each thread has gone to sleep, which is how often it woke."""
    threads = (status for pid in pids for status in Path(f"/proc/{pid}/task").glob("*/status"))
    return {status: number_in(status, "voluntary_ctxt_switches") for status in threads}


def filesystem_marks(pid: int) -> set[str]:
    """Each of its fanotify marks on a filesystem or a mount, after the flags of the group."""
    marks = set()
    for path in Path(f"/proc/{pid}/fdinfo").glob("*"):
        with contextlib.suppress(OSError):
            lines = [line for line in path.read_text().splitlines() if line.startswith("fanotify ")]
            marks |= {f"{lines[0]} {line}" for line in lines if line.split()[1].startswith(("sdev:", "mnt_id:"))}
    return marks


def forks() -> int:
    return number_in(Path("/proc/stat"), "processes")


def busy_processors() -> float:
    """How many processors' worth of work others do while we sleep."""

    def ticks() -> tuple[int, int]:
        counts = list(map(int, Path("/proc/stat").read_text().split()[1:9]))
        return sum(counts), counts[3] + counts[4]

    total, idle = ticks()
    time.sleep(0.3)
    later_total, later_idle = ticks()
    return (os.cpu_count() or 1) * (1 - (later_idle - idle) / max(1, later_total - total))
