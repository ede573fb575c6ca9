"""What can stand between the work and the disk: nothing, the floor, Handoff and its peers."""

import contextlib
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

import processes
from harness import scaled, wait_for
from harness.daemon import SERVICE_PRIORITY
from harness.system import system
from lab import Failure, Lab, require_guest

LIFETIME = 900


class Listener:
    """No daemon. The others build on it."""

    settle_seconds = 0.12  # longer than the daemon puts off a commit

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.pid: int | None = None

    def start(self) -> None:
        pass

    def stop(self) -> None:
        pass

    def counters(self) -> dict[str, int]:
        return {}

    def cpu_at_rest(self) -> float:
        """Waits until it has done what it put off, and returns the CPU time that it has used so far."""
        if self.pid is None:
            return 0
        pids = processes.family(self.pid)
        used = processes.cpu_seconds(pids)
        deadline = time.monotonic() + scaled(5)
        while time.monotonic() < deadline:
            time.sleep(self.settle_seconds)
            before, used = used, processes.cpu_seconds(pids)
            if used - before < self.settle_seconds / 20:
                break
        return used


class Program(Listener):
    """One that is a child of ours, and dies with us."""

    def launch(self, *argv: object) -> None:
        self.log = self.lab.aside / "listener.log"
        with self.log.open("w") as log:
            command = ["setpriv", "--pdeathsig", "KILL", *argv]
            self.process = self.lab.host.spawn(command, user=self.lab.root, cwd="/", stdout=log, stderr=log)
        self.pid = self.process.pid

    def check_alive(self) -> None:
        if self.process.poll() is not None:
            raise Failure(f"{type(self).__name__} exited with {self.process.returncode}:\n{self.log.read_text()}")

    def wait_for_marks(self, count: int) -> None:
        def has_marks() -> bool:
            self.check_alive()
            return len(processes.filesystem_marks(self.process.pid)) == count

        wait_for(has_marks, f"{type(self).__name__} to have {count} marks")

    def stop(self) -> None:
        self.check_alive()
        self.process.terminate()
        self.process.wait(scaled(20))


class Floor(Program):
    # The top of a project, and where the work has triggers.
    LOUD = [
        "*/repository",
        "*/.git",
        "*/.git/hooks",
        "*/worktrees/repository[0-9]",
        "*/.venv",
        "*/.venv/bin",
        "*/site-packages",
        "*/.bin",
    ]
    # Each leaves out a part of the design.
    VARIANTS = {
        "no-attributes": "with no events for attributes",
        "no-creations": "with one event for a new file",
        "no-gate": "with no gate",
        "quiet-files": "with quiet files",
    }
    settle_seconds = 0.02

    def __init__(self, lab: Lab, variant: str = "floor") -> None:
        super().__init__(lab)
        self.variant = variant

    def start(self) -> None:
        if not self.lab.may_watch(self.lab.scratch):
            raise Failure(f"refusing to watch {self.lab.scratch}: it is not a scratch mount")
        self.launch("floor", int(scaled(LIFETIME)), self.lab.scratch, self.variant, *self.LOUD)
        self.wait_for_marks(1 if self.variant == "no-gate" else 2)


class Handoff(Listener):
    def __init__(self, lab: Lab, ledger: Path | None = None) -> None:
        super().__init__(lab)
        self.ledger = ledger

    def start(self) -> None:
        """With a new ledger, since an old one would take the other listeners' turns for a gap."""
        daemon = self.lab.daemon
        shutil.rmtree(daemon.state, ignore_errors=True)
        if self.ledger:
            system("cp", "--archive", "--reflink=auto", self.ledger, daemon.state)
            system("sync", daemon.state / "ledger.db")
        daemon.start("sockets: []\n", args=["--backend", "fanotify"], wrapper=SERVICE_PRIORITY, lifetime=LIFETIME)
        self.pid = daemon.pid
        self.gaps = daemon.call("Status")["gaps"]

    def stop(self) -> None:
        status = self.lab.daemon.call("Status")
        self.lab.daemon.stop()
        if status["problems"] or status["gaps"] > self.gaps:
            raise Failure(f"handoffd did not do its whole job: {status}\n{self.lab.daemon.output()[-2000:]}")

    def counters(self) -> dict[str, int]:
        return self.lab.daemon.call("Status")["counters"]


class Fapolicyd(Program):
    """At its cheapest: one rule that allows everything, and no database of packages."""

    def start(self) -> None:
        require_guest()
        settings = f"s/^trust .*/trust = file/; s/^watch_fs .*/watch_fs = {self.lab.filesystem}/"
        system("sed", "-i", settings, "/etc/fapolicyd/fapolicyd.conf")
        Path("/etc/fapolicyd/compiled.rules").write_text("allow perm=any all : all\n")
        system("install", "-d", "-o", "fapolicyd", "-g", "fapolicyd", "/run/fapolicyd", "/var/lib/fapolicyd")
        # --debug-deny keeps it in the foreground, and logs only denials.
        self.launch("fapolicyd", "--permissive", "--debug-deny")
        self.wait_for_marks(1)


class Auditd(Program):
    LOGS = Path("/var/log/audit")

    @staticmethod
    def prepare_machine() -> None:
        """Keeps journald from storing each record a second time, and auditing from slowing the other listeners."""
        require_guest()
        system("systemctl", "mask", "--now", "systemd-journald-audit.socket")
        system("systemctl", "restart", "systemd-journald.service")
        system("auditctl", "-a", "never,task")

    def start(self) -> None:
        def is_registered() -> bool:
            self.check_alive()
            return f"pid {self.pid}\n" in subprocess.check_output(["auditctl", "-s"], text=True)

        require_guest()
        for log in self.LOGS.glob("audit.log*"):
            log.unlink()
        self.launch("auditd", "-n")
        wait_for(is_registered, "auditd to start")
        system("auditctl", "-D")
        system("auditctl", "-b", "8192")  # as Debian's own rules do
        system("auditctl", "-w", self.lab.scratch, "-p", "wa", "-k", "bench")
        self.lab.host("touch ~/audited")
        wait_for(lambda: b"/audited" in (self.LOGS / "audit.log").read_bytes(), "auditd to log a write")

    def stop(self) -> None:
        system("auditctl", "-D")
        system("auditctl", "-a", "never,task")
        super().stop()


LISTENERS: dict[str, Callable[[Lab], Listener]] = {
    "none": Listener,
    "floor": Floor,
    "handoff": Handoff,
    "fapolicyd": Fapolicyd,
    "auditd": Auditd,
    **{variant: partial(Floor, variant=variant) for variant in Floor.VARIANTS},
}


@contextlib.contextmanager
def running(listener: Listener) -> Iterator[Listener]:
    """After a failure it is left to the lab, which ends every process."""
    listener.start()
    yield listener
    listener.stop()
