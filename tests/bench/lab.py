"""Where a row is measured: the scenarios' scratch workstation, with a larger disk and a stopwatch."""

import contextlib
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

from harness import GUEST, Box, Stage
from harness.actors import Host
from harness.stage import BUILD
from harness.system import system

CACHE = Path(os.environ.get("HANDOFF_BENCH_CACHE", "/var/cache/handoff-bench"))
PROGRAMS = ("stopwatch", "floor", "fill-ledger")


class Failure(Exception):
    """A measurement that would not mean what it says."""


class Skipped(Exception):
    """A row that cannot be measured here, and why."""


@dataclass(frozen=True)
class Plan:
    rounds: int
    scale: float
    listeners: Sequence[str]
    verbose: bool
    installed: bool = False

    def sized(self, count: int, least: int = 1) -> int:
        return max(least, round(count * self.scale))


def require_guest() -> None:
    if not (GUEST and Path("/srv/job/.job").exists()):
        raise Failure("this changes the whole machine, and runs only in the guest: ./dev bench --peers or --installed")


class Lab(Box):
    # fapolicyd chooses what to watch by the type of filesystem, and the guest's root is ext4.
    filesystem = "xfs" if GUEST else "ext4"

    def __init__(self, stage: Stage, plan: Plan, disk: Path) -> None:
        super().__init__(stage)
        self.plan = plan
        self.daemon.state = disk / "state"

    def mount(self, directory: Path, kind: str = "tmpfs", megabytes: int = 2048) -> Path:
        return super().mount(directory, kind, megabytes)

    def stopwatch(self, count: int, *what: object, actor: Host | None = None, cwd: str = ".") -> list[float]:
        """The seconds that each of `count` takes. `what` is "run" and a command, or "open" and a file."""
        done = (actor or self.host)(["stopwatch", count, *what], cwd=cwd, timeout=120)
        return [int(line) / 1e9 for line in done.stdout.split()]

    def flush(self) -> None:
        """So that one sample does not pay for writing back another's files."""
        system("sync", "--file-system", self.scratch)


def make_stage() -> Stage:
    """Moves this process into a mount namespace of its own."""
    stage = Stage()
    for name in PROGRAMS:
        shutil.copy(BUILD / "tests/bench" / name, stage.bin)
    CACHE.mkdir(parents=True, exist_ok=True)
    return stage


@contextlib.contextmanager
def new_lab(stage: Stage, plan: Plan) -> Iterator[Lab]:
    # The ledger is on a real disk, where a flush takes time.
    with tempfile.TemporaryDirectory(dir=CACHE, prefix="scratch-") as disk:
        lab = Lab(stage, plan, Path(disk))
        try:
            lab.open(lab.filesystem)
            yield lab
        finally:
            problems = lab.close()
        if problems:
            raise Failure("\n".join(problems))
