"""One test's workstation: a scratch filesystem with two homes, and a daemon to guard it."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any, Callable

import pytest

from .actors import SANITIZER_REPORT, Agent, Canary, Cli, Host
from .daemon import Daemon
from .packages import npm_registry
from .stage import Stage, User
from .system import SYSTEM_PATH, children, kill_children, require, system

SANITIZERS = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")
COVERAGE = ("GCOV_PREFIX", "GCOV_PREFIX_STRIP", "GCOV_ERROR_FILE", "LLVM_PROFILE_FILE")


class Box:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.alice, self.bob, self.root = stage.alice, stage.bob, stage.root
        self.scratch = stage.scratch  # watched
        self.home = self.alice.home
        self.project = self.home / "app"
        self.tmp = self.scratch / "tmp"  # $TMPDIR
        self.aside = stage.aside  # another filesystem, not watched
        self.outside = self.aside / "outside"  # a directory on that, which anyone can write to
        self.reports = self.aside / "reports"

        self.host = Host(self)
        self.agent = Agent(self)
        self.handoff = Cli(self)
        self.daemon = Daemon(self)
        self.canary = Canary(self.outside / "canary")

        self.spawned: list[subprocess.Popen] = []
        self.mounts: list[Path] = []
        self._older_children = children()

    def open(self, filesystem: str) -> None:
        system("mount", "-t", "tmpfs", "-o", "mode=755", "aside", self.aside)
        self.root.home.mkdir()
        for directory in (self.outside, self.reports):
            directory.mkdir()
            directory.chmod(0o777)
        self.mount(self.scratch, filesystem)
        self._furnish()

    def close(self) -> list[str]:
        """Leaves no process and no mount, and returns the reasons to fail the test."""
        problems = self.daemon.close()
        for process in self.spawned:
            process.kill()
            process.wait()
        kill_children(self._older_children)
        reports = (path.read_text(errors="replace") for path in self.reports.glob("*"))
        problems += [report[:8000] for report in reports if SANITIZER_REPORT.search(report)]
        for directory in (*reversed(self.mounts), self.aside):
            if os.path.ismount(directory):
                system("umount", "--lazy", directory)
        return problems

    def mount(self, directory: Path, kind: str = "tmpfs", megabytes: int = 512) -> Path:
        """Mounts a new filesystem, which the daemon may be told to watch. All but a tmpfs are loop mounts."""
        assert directory.resolve().is_relative_to(self.stage.top)
        directory.mkdir(parents=True, exist_ok=True)
        if kind == "tmpfs":
            system("mount", "-t", "tmpfs", "-o", "mode=755,nr_inodes=0", "scratch", directory)
        else:
            require(f"mkfs.{kind}")
            image = self.aside / f"image{len(self.mounts)}"
            system("truncate", f"--size={megabytes}M", image)
            system(f"mkfs.{kind}", "-q", image)
            try:
                system("mount", "-t", kind, "-o", "loop", image, directory)
            except OSError as error:
                pytest.skip(f"this kernel cannot loop-mount {kind}: {error}")
        self.mounts.append(directory)
        return directory

    def may_watch(self, directory: Path) -> bool:
        """Whether a mark for this directory would fall on a filesystem that mount() made."""
        directory = Path(directory).resolve()
        existing = next(path for path in (directory, *directory.parents) if path.exists())
        forbidden = {os.stat(path).st_dev for path in ("/", "/tmp", __file__, self.stage.top, self.aside)}
        return any(map(directory.is_relative_to, self.mounts)) and existing.stat().st_dev not in forbidden

    def _furnish(self) -> None:
        self.tmp.mkdir()
        self.tmp.chmod(0o1777)
        for user, directory in ((self.alice, self.home), (self.alice, self.project), (self.bob, self.bob.home)):
            directory.mkdir(parents=True)
            os.chown(directory, user.uid, user.uid)

    def rehearse(self, story: Callable[[], object]) -> None:
        """Shows that the story sets off the canary when there is no daemon, then undoes all that it did."""
        assert not self.daemon.running
        older = children()
        story()
        assert self.canary.fired, "the payload does not fire even with no daemon, so this test proves nothing"
        kill_children(older)
        for directory in (self.scratch, self.outside):
            system("find", directory, "-xdev", "-mindepth", "1", "-delete")
        self._furnish()

    def environment(self, user: User) -> dict[str, str]:
        """Nothing of pytest's own is passed on, because that may be running inside a coding agent."""
        log_path = f"log_path={self.reports}/report"
        return {
            "PATH": f"{self.stage.bin}:{SYSTEM_PATH}",
            "HOME": str(user.home),
            "USER": user.name,
            "LOGNAME": user.name,
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            # TSan makes a file there as each program starts, which would count as that program's write.
            "TMPDIR": str(self.outside if self.stage.has_tsan else self.tmp),
            "GIT_CONFIG_SYSTEM": str(self.stage.gitconfig),
            "HANDOFF_SOCKET": str(self.daemon.socket),
            "CANARY": str(self.canary.path),
            **{name: f"{os.environ.get(name, '')}:{log_path}".lstrip(":") for name in SANITIZERS},
            **{name: os.environ[name] for name in COVERAGE if name in os.environ},
        }

    def npm_offline(self, installed: Path) -> dict[str, str]:
        """The env= with which alice's npm installs, with no network, what npm_install() put in `installed`."""
        cache = self.aside / f"npm-{installed.name}"
        if not cache.exists():
            shutil.copytree(installed / "cache", cache)
            system("chown", "-R", f"{self.alice.uid}:{self.alice.uid}", cache)
        settings = {"cache": str(cache), "registry": npm_registry(), "offline": "true", "audit": "false"}
        return {f"npm_config_{name}": value for name, value in settings.items()}

    def path(self, path: str | Path) -> Path:
        """A relative path starts at ~alice/app, and "~/" is her home."""
        return self.home / str(path)[2:] if str(path).startswith("~/") else self.project / path

    def repo(self, path: str | Path = ".") -> Path:
        """The host makes a git repository with one commit."""
        self.host(["git", "init", "-q", self.path(path)])
        self.host("echo hello >README; git add README; git commit -qm first", cwd=path)
        return self.path(path)

    def read(self, path: str | Path) -> str:
        """A file's text, held or not: cat is a viewer."""
        return self.host(["cat", self.path(path)], user=self.root).stdout

    def opens(self, path: str | Path, **how: Any) -> bool:
        """Whether a host program that is no viewer can open the file. It stands in for a loader that we lack."""
        self.path(path).lstat()
        return self.host(["sh", "-c", ': <"$1"', "load", self.path(path)], check=False, **how).returncode == 0

    def loads(self, path: str | Path, **how: Any) -> bool:
        """Whether such a program gets the file whole: it is not denied, and nothing is parked for it."""

        def version() -> tuple[int, int] | None:
            with contextlib.suppress(OSError):
                status = self.path(path).stat()
                return status.st_size, status.st_mtime_ns

        before = version()
        return self.opens(path, **how) and (version() == before or not self.why(path, **how)["parked"])

    def why(self, path: str | Path | None = None, **how: Any) -> dict:
        return self.handoff.json("why", *([self.path(path)] if path else []), **how)

    def pending(self, **how: Any) -> list[dict]:
        return self.handoff.json("pending", **how)

    def pending_paths(self, **how: Any) -> set[str]:
        """Every pending file, not just one for each item of review, in the form that path() takes."""
        paths = (file["path"] for item in self.pending(**how) for file in item.get("members") or [item])
        return {path.removeprefix(f"{self.project}/").replace(f"{self.home}/", "~/", 1) for path in paths}

    def alerts(self, *words: object) -> list[str]:
        """The alerts so far that hold all these words. A query goes first, so earlier writes have been checked."""
        if self.daemon.running:
            self.daemon.call("Status")
        lines = (line for line in self.daemon.output().splitlines() if "HANDOFF_" in line)
        return [line for line in lines if all(str(word) in line for word in words)]
