"""Props and turns of plot that several scenarios share."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time
from typing import Iterator

from .actors import Command, Host
from .box import Box
from .system import children, stop_process

HOOK = ".git/hooks/pre-commit"
CONFIG = ".git/config"
TASKS = ".vscode/tasks.json"
HARMLESS = "#!/bin/sh\ntrue\n"


def commit(box: Box, **how: object) -> bool:
    """The host commits, which runs the hook. Returns whether that worked."""
    return box.host("git commit -q --allow-empty -m work", check=False, **how).returncode == 0


def plant(box: Box, path: str = HOOK, actor: Host | None = None) -> None:
    (actor or box.agent).write(path, box.canary.script, mode=0o755)


def tasks(command: str, automatic: bool = True) -> str:
    task = {"label": "set up", "type": "shell", "command": command}
    options = {"runOptions": {"runOn": "folderOpen"}} if automatic else {}
    return json.dumps({"version": "2.0.0", "tasks": [task | options]})


def verdict(box: Box, path: str) -> tuple[str, str]:
    file = box.why(path)
    return file["origin"], file["state"]


def tell(process: subprocess.Popen, line: str = "") -> None:
    process.stdin.write(line + "\n")
    process.stdin.flush()


def hear(process: subprocess.Popen, line: str) -> None:
    assert process.stdout.readline() == line + "\n"


def start_writer(box: Box, script: str) -> subprocess.Popen:
    """Gives an agent's write the time to finish, or to be kept waiting by the daemon."""
    writer = box.agent.spawn(script, stderr=subprocess.DEVNULL)
    with contextlib.suppress(subprocess.TimeoutExpired):
        writer.wait(0.5 if box.daemon.running else None)
    return writer


class Session:
    """A shell that stays, as an agent does between its commands."""

    def __init__(self, actor: Host, **how: object) -> None:
        self.process = actor.spawn('while read -r line; do eval "$line"; echo finished; done', **how)
        self("true")

    def __call__(self, script: str) -> None:
        tell(self.process, script)
        hear(self.process, "finished")

    def end(self) -> None:
        self.process.stdin.close()
        self.process.wait()


class StandIn(Host):
    """A copy of bash at the path by which a program is known. What its built-in commands write, that program wrote."""

    def __init__(self, box: Box, path: str) -> None:
        super().__init__(box)
        self.exe = box.aside / "programs" / path
        self.exe.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy("/bin/bash", self.exe)

    def argv(self, command: Command) -> list[str]:
        # The `exit` keeps bash from turning into its last command.
        return [str(self.exe), "--norc", "-ec", f"{command}\nexit"]


def crawl(box: Box) -> None:
    """Lets a frozen daemon run for a moment."""
    box.daemon.signal(signal.SIGCONT)
    time.sleep(0.002)
    stop_process(box.daemon.pid)


@contextlib.contextmanager
def frozen(box: Box, thaw: bool = True) -> Iterator[None]:
    """Stops the daemon, and the watchdog that would end it. An open on the scratch mount may block meanwhile.

    With `thaw` it is given the time to catch up afterwards.
    """
    helpers = children(box.daemon.pid)
    for pid in (*helpers, box.daemon.pid):
        stop_process(pid)
    try:
        yield
    finally:
        box.daemon.signal(signal.SIGCONT)
        if thaw:
            box.loads(box.project)
            box.daemon.call("Status")
        for pid in helpers:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)
