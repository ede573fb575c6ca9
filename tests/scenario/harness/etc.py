"""An /etc that a test may write to. The machine's own is never changed."""

import contextlib
import os
import shutil
from pathlib import Path
from typing import Iterator

from .box import Box
from .system import system

AGENTS_DIRECTORIES = ("claude-code", "codex", "cursor", "gemini-cli", "github-copilot", "opencode")


@contextlib.contextmanager
def private_etc(box: Box) -> Iterator[Path]:
    """Mounts a copy over /etc, in pytest's own namespace. It has no agent's machine-wide settings."""
    copy = box.aside / "etc"
    system("cp", "-a", "/etc", copy)
    for name in AGENTS_DIRECTORIES:
        if (copy / name).is_symlink():
            (copy / name).unlink()
        shutil.rmtree(copy / name, ignore_errors=True)

    system("mount", "--bind", copy, "/etc")
    try:
        assert os.path.samefile(copy, "/etc")
        yield Path("/etc")
    finally:
        system("umount", "--lazy", "/etc")
