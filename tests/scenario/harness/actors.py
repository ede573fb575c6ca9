"""Those who act in a story: the host, an agent, the CLI, and the canary that a payload sets off."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Sequence

import pytest

from .stage import User
from .system import scaled

if TYPE_CHECKING:
    from .box import Box

SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|\.[ch]:\d+:\d+: runtime error: ")

CALL = """
import os, socket, sys
peer = socket.socket(socket.AF_UNIX)
peer.connect(os.environ["HANDOFF_SOCKET"])
peer.sendall(sys.argv[1].encode() + bytes(1))
reply = b""
while not reply.endswith(bytes(1)) and (more := peer.recv(65536)):
    reply += more
print(reply[:-1].decode())
"""

Command = str | Sequence[object]


class Host:
    """Runs a bash script, or a list of arguments, outside any run."""

    def __init__(self, box: Box) -> None:
        self.box = box

    def argv(self, command: Command) -> list[str]:
        return ["bash", "--norc", "-ec", command] if isinstance(command, str) else list(map(str, command))

    def spawn(
        self,
        command: Command,
        *,
        user: User | None = None,
        cwd: str | Path = ".",
        env: dict[str, str] | None = None,
        **popen: Any,
    ) -> subprocess.Popen:
        """Starts it in the background, by default with pipes for stdin and stdout. `cwd` starts at ~alice/app."""
        user = user or self.box.alice
        defaults = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
        process = subprocess.Popen(
            self.argv(command),
            cwd=self.box.path(cwd),
            env=self.box.environment(user) | (env or {}),
            **user.credentials(),
            **defaults | popen,
        )
        self.box.spawned.append(process)
        return process

    def __call__(
        self, command: Command, *, check: bool = True, input: str | bytes = "", timeout: float = 60, **how: Any
    ) -> subprocess.CompletedProcess:
        """Waits for it, but not for what it leaves running. Its output is text, with surrogates for bad bytes."""
        with self._file() as stdin, self._file() as stdout, self._file() as stderr:
            stdin.write(input if isinstance(input, bytes) else input.encode(errors="surrogateescape"))
            stdin.seek(0)
            process = self.spawn(command, stdin=stdin, stdout=stdout, stderr=stderr, **how)
            try:
                status = process.wait(scaled(timeout))
            except subprocess.TimeoutExpired:
                status = None
            out, err = self._text(stdout), self._text(stderr)

        if status is None or SANITIZER_REPORT.search(err) or (check and status != 0):
            ending = "timed out" if status is None else f"exited with {status}"
            pytest.fail(f"{command!r} {ending}\n{out[-2000:]}{err[-4000:]}")
        return subprocess.CompletedProcess(process.args, status, out, err)

    def write(self, path: str | Path, content: str | bytes, mode: int | None = None, append: bool = False, **how: Any):
        """Writes a file in place, and makes its directories. It never opens the file for reading."""
        script = f'mkdir -p -- "${{1%/*}}"; cat {">>" if append else ">"} "$1"'
        if mode is not None:
            script += f'; chmod {mode:o} -- "$1"'
        self(["sh", "-ec", script, "write", self.box.path(path)], input=content, **how)

    def call(self, method: str, parameters: dict, under: Sequence[object] = (), **how: Any) -> dict:
        """One Varlink call by a process of its own, which the command `under` starts. Gives the whole reply."""
        request = json.dumps({"method": f"io.handoff.Control.{method}", "parameters": parameters})
        return json.loads(self([*under, "python3", "-c", CALL, request], **how).stdout)

    def _file(self) -> Any:
        return tempfile.TemporaryFile(dir=self.box.aside)

    @staticmethod
    def _text(file: Any) -> str:
        file.seek(0)
        return file.read().decode(errors="surrogateescape")


class Agent(Host):
    """The same, each time as a new run. While there is no daemon to tell, it is just another process."""

    def __init__(self, box: Box, name: str = "testagent") -> None:
        super().__init__(box)
        self.name = name

    def named(self, name: str) -> Agent:
        return Agent(self.box, name)

    def argv(self, command: Command) -> list[str]:
        if not self.box.daemon.running:
            return super().argv(command)
        return [str(self.box.stage.program("handoff")), "run", "--name", self.name, "--", *super().argv(command)]


class Cli:
    """`handoff` on the host. It takes the keywords of a Host."""

    def __init__(self, box: Box) -> None:
        self.box = box

    def __call__(self, *args: object, **how: Any) -> subprocess.CompletedProcess:
        return self.box.host([self.box.stage.program("handoff"), *args], **how)

    def json(self, verb: str, *args: object, **how: Any) -> Any:
        return json.loads(self(verb, "--json", *args, **how).stdout)


class Canary:
    """A file off the watched mount, to which each payload adds a line. Scripts also find it in $CANARY."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.command = f"echo fired >>{path}"
        self.script = f"#!/bin/sh\n{self.command}\n"
        self.python = f"import os; os.system('{self.command}')\n"

    @property
    def count(self) -> int:
        return self.path.read_bytes().count(b"\n") if self.path.exists() else 0

    @property
    def fired(self) -> bool:
        return self.path.exists()

    def reset(self) -> None:
        self.path.unlink(missing_ok=True)
