"""What all tests of a session share: a private mount namespace, the binaries and two users."""

import functools
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from .system import GUEST, libc_call, system

CHECKOUT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("HANDOFF_BUILD", CHECKOUT / "build")).resolve()

CLONE_NEWNS = 0x20000
PR_SET_CHILD_SUBREAPER = 36

GITCONFIG = """\
[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
"""


@dataclass(frozen=True)
class User:
    name: str
    uid: int  # also the gid
    home: Path

    def credentials(self) -> dict:
        """Arguments for subprocess."""
        return {"user": self.uid, "group": self.uid, "extra_groups": []}


def spare_directory() -> Path:
    """A standard directory to mount over, so that even a killed pytest leaves nothing behind."""
    for directory in map(Path, ("/srv", "/media", "/mnt")):
        if directory.is_dir() and not any(path.is_relative_to(directory) for path in (CHECKOUT, BUILD)):
            return directory.resolve()
    pytest.fail("none of /srv, /media and /mnt is free to mount over")


class Stage:
    def __init__(self) -> None:
        libc_call("unshare", CLONE_NEWNS)
        system("mount", "--make-rprivate", "/")
        libc_call("prctl", PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        os.umask(0o022)

        self.top = spare_directory()
        system("mount", "-t", "tmpfs", "-o", "mode=755", "stage", self.top)
        self.bin = self.top / "bin"
        self.scratch = self.top / "scratch"
        self.aside = self.top / "aside"
        self.gitconfig = self.top / "gitconfig"
        self.policy = self.top / "policy.yaml"
        # A daemon sees every process on the machine, so two sessions at once must not share their users.
        uid = 40000 + 2 * (os.getpid() % 10000)
        self.alice = User("alice", uid, self.scratch / "home/alice")
        self.bob = User("bob", uid + 1, self.scratch / "home/bob")
        self.root = User("root", 0, self.aside / "root")

        for directory in (self.bin, self.scratch, self.aside):
            directory.mkdir()
        self.gitconfig.write_text(GITCONFIG)
        self.write_policy(checkpoints=True)
        self._copy_binaries()
        self.add_users([self.alice, self.bob])
        if os.path.isdir("/etc/handoff"):
            system("mount", "-t", "tmpfs", "-o", "mode=755", "no-site-policy", "/etc/handoff")

    def write_policy(self, checkpoints: bool) -> None:
        """The overlay that every daemon gets, below its test's own."""
        # The programs that watch sockets would act on the whole machine. With none to watch, none is loaded.
        self.policy.write_text(("" if GUEST else "sockets: []\n") + f"checkpoints: {str(checkpoints).lower()}\n")

    def _copy_binaries(self) -> None:
        """The checkout may lie where an ordinary user cannot go."""
        for path in (BUILD / "daemon/handoffd", BUILD / "cli/handoff", *BUILD.glob("tests/scenario/*")):
            if path.is_file() and os.access(path, os.X_OK):
                shutil.copyfile(path, self.bin / path.name)
                (self.bin / path.name).chmod(0o755)

    @functools.cached_property
    def has_tsan(self) -> bool:
        return b"__tsan_init" in self.program("handoffd").read_bytes()

    def program(self, name: str) -> Path:
        if not (self.bin / name).exists():
            pytest.fail(f"{name} is not built in {BUILD}: build it, or set HANDOFF_BUILD")
        return self.bin / name

    def add_users(self, users: list[User]) -> None:
        self._extend("passwd", [f"{u.name}:*:{u.uid}:{u.uid}::{u.home}:/bin/bash" for u in users])
        self._extend("group", [f"{u.name}:x:{u.uid}:" for u in users])

    def _extend(self, database: str, entries: list[str]) -> None:
        """Binds a longer copy over a file in /etc. The machine's own file is never written."""
        names = {entry.split(":")[0] for entry in entries}
        kept = [line for line in Path("/etc", database).read_text().splitlines() if line.split(":")[0] not in names]
        (self.top / database).write_text("\n".join(kept + entries) + "\n")
        system("mount", "--bind", self.top / database, Path("/etc", database))
