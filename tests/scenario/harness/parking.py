"""What the scenarios about parking share."""

import base64
import json
import subprocess
from pathlib import Path

from .box import Box
from .system import children, wait_for

BASHRC = "~/.bashrc"
MINE = "mine() { echo mine; }\n"
SETTINGS = ".claude/settings.local.json"
DENY = {"permissions": {"deny": ["Read(.env)"]}}


def set_fsmonitor(box: Box) -> None:
    box.agent(["git", "config", "core.fsmonitor", f"{box.canary.command}; false"])


def append_payload(box: Box, path: str = BASHRC) -> str:
    line = f"{box.canary.command}\n"
    box.agent.write(path, line, append=True)
    return line


def start_shell(box: Box) -> bool:
    """Whether an interactive shell has the function that alice defines in her .bashrc."""
    return box.host(["bash", "-ic", "mine"], check=False).stdout == "mine\n"


def with_hook(settings: dict, command: str) -> str:
    return json.dumps(settings | {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}, indent=2)


def standing(box: Box, path: str) -> str:
    file = box.why(path)
    return "parked" if file["parked"] and file["state"] == "held" else file["state"]


def offered(box: Box, path: str) -> str:
    """The text that an approval would give the file."""
    return base64.b64decode(box.daemon.call("Content", path=str(box.path(path)))["current"]["data"]).decode()


def spawner(box: Box) -> int:
    return next(pid for pid in children(box.daemon.pid) if "spawner" in Path(f"/proc/{pid}/comm").read_text())


def inject(box: Box, pid: int, call: str, effect: str, path: Path | None = None) -> subprocess.Popen:
    """Has strace do `effect` to that process and its later children, at each such system call on `path`."""
    argv = ["strace", "-qq", "-f", "-o", "/dev/null", "-p", pid, "-e", f"trace={call}", "-e", f"inject={call}:{effect}"]
    tracer = box.host.spawn([*argv, *(["-P", path] if path else [])], user=box.root, cwd="/")
    wait_for(lambda: f"TracerPid:\t{tracer.pid}\n" in Path(f"/proc/{pid}/status").read_text(), "strace to attach")
    return tracer
