"""Waiting, and keeping track of the processes that a test started."""

import contextlib
import ctypes
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path
from typing import Callable, TypeVar

import pytest

GUEST = os.environ.get("HANDOFF_TEST_GUEST") == "1"
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin:/usr/local/bin"

T = TypeVar("T")


def scaled(seconds: float) -> float:
    """A timeout, stretched for an emulated machine."""
    return seconds * (10 if GUEST else 1)


def wait_for(condition: Callable[[], T], what: str = "the condition", timeout: float = 20) -> T:
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + scaled(timeout)
    pause = 0.002
    while not (result := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"timed out waiting for {what}")
        time.sleep(pause)
        pause = min(2 * pause, 0.1)
    return result


def require(*programs: str) -> None:
    """Skips the test unless these are installed where an ordinary user finds them."""
    for program in programs:
        if not shutil.which(program, path=SYSTEM_PATH):
            pytest.skip(f"{program} is not installed")


def libc_call(name: str, *args: int) -> int:
    if (result := getattr(ctypes.CDLL(None, use_errno=True), name)(*map(ctypes.c_ulong, args))) < 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return result


def system(*argv: object) -> None:
    """Runs a set-up command as root."""
    done = subprocess.run(list(map(str, argv)), env={"PATH": SYSTEM_PATH}, capture_output=True, text=True)
    if done.returncode != 0:
        raise OSError(f"{argv[0]}: {done.stderr.strip()}")


def stat_fields(pid: int) -> list[bytes]:
    """/proc/PID/stat from the state on, or nothing for a process that is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return []


def is_alive(pid: int) -> bool:
    """False for a zombie too: pytest adopts orphans, and reaps them only after the test."""
    return stat_fields(pid)[:1] not in ([], [b"Z"])


def stop_process(pid: int) -> None:
    """Sends SIGSTOP, and waits until each of its threads has stopped."""

    def states() -> list[list[bytes]]:
        return [stat_fields(int(tid))[:1] for tid in os.listdir(f"/proc/{pid}/task")]

    os.kill(pid, signal.SIGSTOP)
    wait_for(lambda: all(state in ([], [b"T"]) for state in states()), "a process to stop")


def children(parent: int | None = None) -> set[int]:
    """By default our own."""
    pids = (int(name) for name in os.listdir("/proc") if name.isdigit())
    return {pid for pid in pids if stat_fields(pid)[1:2] == [b"%d" % (parent or os.getpid())]}


def kill_children(spare: set[int]) -> None:
    """Ends every descendant: those of a killed child become our own. A child's pid cannot be reused until reaped."""
    while doomed := children() - spare:
        for pid in doomed:
            os.kill(pid, signal.SIGKILL)
        for pid in doomed:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(pid, 0)
