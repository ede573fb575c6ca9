"""A private handoffd, which can only watch what its test mounted and cannot outlive it."""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any, Sequence

import pytest

from .actors import SANITIZER_REPORT
from .service_manager import ServiceManager
from .stage import CHECKOUT, User
from .system import scaled, wait_for

if TYPE_CHECKING:
    from .box import Box

# A wrapper that does what daemon/priority.c can under the unit's LimitNICE=, which a container may not allow.
SERVICE_PRIORITY = ["nice", "-n", "-8", "sh", "-c", '{ echo -8 >/proc/self/autogroup; } 2>&-; exec "$@"', "sh"]


class Daemon:
    def __init__(self, box: Box) -> None:
        self.box = box
        self.directory = box.aside / "daemon"
        self.state = self.directory / "state"
        self.socket = self.directory / "control"
        self.policy = self.directory / "policy.yaml"
        self.log = self.directory / "stderr"
        self.process: subprocess.Popen | None = None
        self.manager: ServiceManager | None = None
        self._timer: threading.Timer | None = None
        self._options: dict[str, Any] = {}

    @property
    def running(self) -> bool:
        """Whether the test has started it and not yet seen it end."""
        return self.process is not None

    @property
    def pid(self) -> int:
        return self.process.pid

    def supervise(self) -> ServiceManager:
        """From now on it has a descriptor store, and each stop and start is a `systemctl restart`."""
        self.directory.mkdir(exist_ok=True)
        self.manager = ServiceManager(self.directory / "notify")
        return self.manager

    def start(
        self,
        policy: str | None = None,
        *,
        args: Sequence[object] = (),
        watch: Sequence[Path] = (),
        user: User | None = None,
        wrapper: Sequence[object] = (),
        env: dict[str, str] | None = None,
        lifetime: float = 180,
        wait: bool = True,
        scanned: bool = True,
    ) -> None:
        """Starts it on the scratch mount, with the YAML overlay `policy`, and waits until its baseline is done.

        As root it has the unit's capabilities and no others. `wrapper` is a command that execs it, and has all of
        root's. After `lifetime` seconds it is killed, which fails the test.
        """
        assert not self.running
        self._options = dict(args=args, watch=watch, user=user, wrapper=wrapper, env=env, lifetime=lifetime)
        user = user or self.box.root
        self.directory.mkdir(exist_ok=True)
        os.chown(self.directory, user.uid, user.uid)
        if policy is not None:
            self.policy.write_text(policy)

        argv = ["setpriv", "--pdeathsig", "KILL", *map(str, wrapper)]
        if user.uid == 0:
            argv.append(str(CHECKOUT / "tools/as-service"))
        argv += self._argv(watch or [self.box.scratch], args)
        passed: list[int] = []
        if self.manager:
            argv, passed = self.manager.command(argv)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                argv,
                cwd="/",
                env=self.box.environment(user) | {"SYSTEMD_LOG_TARGET": "console"} | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                pass_fds=passed,
                **user.credentials(),
            )
        self._timer = threading.Timer(scaled(lifetime), self.process.kill)
        self._timer.daemon = True
        self._timer.start()
        if wait:
            wait_for(lambda: self._is_ready(scanned), "handoffd to start", timeout=60)
        if self.manager:
            self.manager.receive()

    def _argv(self, watch: Sequence[Path], args: Sequence[object]) -> list[str]:
        argv = [self.box.stage.program("handoffd"), "--state-dir", self.state, "--socket", self.socket]
        argv += ["--policy", self.box.stage.policy]
        if self.policy.exists():
            argv += ["--policy", self.policy]
        for directory in watch:
            if not self.box.may_watch(directory):
                pytest.fail(f"refusing to watch {directory}: it is not on a filesystem that this test mounted")
            argv += ["--watch", directory]
        if any(str(arg).startswith(("--w", "-w")) for arg in args):
            pytest.fail("give the directories to watch as watch=, so that they are checked")
        return list(map(str, [*argv, *args]))

    def _is_ready(self, scanned: bool = True) -> bool:
        if self.process.poll() is not None:
            pytest.fail(f"handoffd exited with {self.wait()} as it started:\n{self.output()[-4000:]}")
        try:
            return self.call("Status")["baseline"]["state"] == "done" or not scanned
        except (FileNotFoundError, ConnectionError):
            return False

    def call(self, method: str, **parameters: Any) -> dict:
        """One Varlink call, as root. An error comes back as {"error": NAME, ...}."""
        with socket.socket(socket.AF_UNIX) as peer:
            peer.settimeout(scaled(60))
            peer.connect(str(self.socket))
            request = {"method": f"io.handoff.Control.{method}", "parameters": parameters}
            peer.sendall(json.dumps(request).encode() + b"\0")
            data = b""
            while not data.endswith(b"\0"):
                if not (more := peer.recv(1 << 16)):
                    raise ConnectionResetError("handoffd hung up")
                data += more
        reply = json.loads(data[:-1])
        return reply.get("parameters", {}) | ({"error": reply["error"]} if "error" in reply else {})

    def signal(self, number: int) -> None:
        self.process.send_signal(number)

    def wait(self, timeout: float = 30) -> int:
        """For an exit that the test expects. Returns the status."""
        status = self.process.wait(scaled(timeout))
        self._timer.cancel()
        self.process = None
        return status

    def stop(self) -> None:
        self.signal(signal.SIGTERM)
        status = self.wait()
        assert status == 0, f"handoffd exited with {status}:\n{self.output()[-4000:]}"

    def kill(self) -> None:
        self.signal(signal.SIGKILL)
        self.wait()

    def restart(self, policy: str | None = None, scanned: bool = True) -> None:
        """Starts it again as before, with the same state. It may have been stopped or killed already."""
        if self.running:
            self.stop()
        self.start(policy, scanned=scanned, **self._options)

    def reload(self, policy: str) -> None:
        """Replaces the overlay that it was started with. wait_for() the effect."""
        assert self.policy.exists(), "start it with a policy, if only an empty one"
        self.policy.write_text(policy)
        self.signal(signal.SIGHUP)

    def output(self) -> str:
        """Its stderr, over all its starts in this test."""
        return self.log.read_text(errors="replace") if self.log.exists() else ""

    def close(self) -> list[str]:
        """Ends it, and returns what went wrong with it."""
        problems = []
        if self.running and self.process.poll() is not None:
            problems.append(f"handoffd exited unexpectedly with {self.wait()}")
        elif self.running:
            self.signal(signal.SIGCONT)
            self.signal(signal.SIGTERM)
            try:
                if status := self.wait():
                    problems.append(f"handoffd exited with {status} on SIGTERM")
            except subprocess.TimeoutExpired:
                self.kill()
                problems.append("handoffd did not stop on SIGTERM")
        if self.manager:
            self.manager.close()
        if SANITIZER_REPORT.search(self.output()):
            problems.append("a sanitizer reported on handoffd")
        return problems + [self.output()[-8000:]] if problems else []
