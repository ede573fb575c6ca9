"""A project's files as values that can be compared, and the runs that change them."""

from __future__ import annotations

import os
import stat
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .actors import Host
    from .box import Box

Tree = dict[str, tuple[int, bytes]]


def tree_of(top: Path) -> Tree:
    """Each path's mode, with its bytes or target. It leaves out .git, and must not meet a held file."""
    tree = {}
    for path in top.rglob("*"):
        if ".git" not in path.parts:
            mode = path.lstat().st_mode
            link = os.fsencode(os.readlink(path)) if stat.S_ISLNK(mode) else b""
            tree[str(path.relative_to(top))] = (mode, path.read_bytes() if stat.S_ISREG(mode) else link)
    return tree


def store_of(box: Box) -> Path:
    return box.home / ".local/state/handoff/checkpoints"


def newest_run(box: Box) -> int:
    return box.handoff.json("runs")[-1]["id"]


class Shell:
    """A shell that stays, so that others can act between its commands."""

    def __init__(self, actor: Host) -> None:
        self.process = actor.spawn(["bash", "--norc"])
        self.run = int(self('echo "${HANDOFF_RUN:-0}"'))

    def __call__(self, command: str) -> str:
        """Gives its last line of output. It may fail."""
        self.process.stdin.write(f'echo "$({{ {command}; }} 2>/dev/null | tail -n1)"\n')
        self.process.stdin.flush()
        return self.process.stdout.readline().strip()

    def end(self) -> None:
        self.process.communicate(timeout=60)
