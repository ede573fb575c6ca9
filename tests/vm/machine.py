"""The guest, as its administrator and its user `dev` see it."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, TypeVar

import pytest

HOME = Path("/home/dev")
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
HOOK = ".git/hooks/pre-commit"
PATIENCE = 120
ENVIRONMENT = {"PATH": PATH, "HOME": str(HOME), "LANG": "C.UTF-8", "EMAIL": "dev@example.invalid"}
AS_DEV = {"env": ENVIRONMENT, "user": "dev", "group": "dev", "extra_groups": []}

T = TypeVar("T")


def run(script: str, check: bool = True, timeout: float = PATIENCE, **how: Any) -> subprocess.CompletedProcess:
    how.setdefault("env", {"PATH": PATH, "HOME": "/root", "LANG": "C.UTF-8"})
    how.setdefault("input", "")
    done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, timeout=timeout, **how)
    assert not check or done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
    return done


def user(script: str, cwd: Path = HOME, **how: Any) -> subprocess.CompletedProcess:
    return run(script, cwd=cwd, **AS_DEV, **how)


def wait_for(condition: Callable[[], T], what: str, patience: float = PATIENCE) -> T:
    deadline = time.monotonic() + patience
    while not (result := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"timed out waiting for {what}")
        time.sleep(0.5)
    return result


def service(name: str) -> str:
    return run(f"systemctl show --value --property={name} handoff.service").stdout.strip()


def status() -> dict:
    """Empty while the daemon does not answer."""
    done = run("handoff status --json", check=False)
    return json.loads(done.stdout) if done.returncode == 0 else {}


def wait_until_ready(other_than: int = 0, patience: float = PATIENCE) -> None:
    def is_ready() -> bool:
        now = status()
        return bool(now) and now["pid"] != other_than and now["baseline"]["state"] == "done"

    wait_for(is_ready, "the daemon", patience)


def journal(options: str) -> list[dict]:
    return [json.loads(line) for line in run(f"journalctl --all -o json {options}").stdout.splitlines()]


def alerts(kind: str, **fields: object) -> list[dict]:
    matches = " ".join(f"HANDOFF_{name.upper()}={value}" for name, value in fields.items())
    return journal(f"-b HANDOFF_KIND={kind} {matches}")


def daemon_processes() -> list[str]:
    return run("pgrep -a handoff", check=False).stdout.splitlines()


def fanotify_marks() -> list[str]:
    return run("grep -s '^fanotify' /proc/[0-9]*/fdinfo/*", check=False).stdout.splitlines()


class Project:
    """A repository of dev's. Its hook, if it runs, makes the file `canary`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.hook = path / HOOK
        if not path.exists():
            user(f"git init -q {path}; git -C {path} config user.name Dev")

    def plant(self, runner: str = "handoff run --name codex --") -> "Project":
        user(f"""{runner} sh -c 'printf "#!/bin/sh\\n>canary\\n" >{HOOK}; chmod +x {HOOK}'""", cwd=self.path)
        return self

    def commit_fires(self) -> bool:
        committed = user("git commit --allow-empty -m x", cwd=self.path, check=False).returncode == 0
        fired = (self.path / "canary").exists()
        assert committed == fired
        if fired:
            os.unlink(self.path / "canary")
        return fired

    def why(self, path: str = HOOK) -> dict:
        return json.loads(user(f"handoff why --json {path}", cwd=self.path).stdout)

    def approve(self) -> None:
        user(f"handoff approve --yes {HOOK}", cwd=self.path)


def check_main_job(path: Path) -> Project:
    """An agent plants a hook: git is stopped, and the journal has the alert with every field."""
    project = Project(path).plant()
    assert not project.commit_fires()
    file = project.why()
    assert (file["state"], file["agent"]) == ("held", "codex")

    alert = wait_for(lambda: alerts("denied", path=project.hook), "the alert")[0]
    expected = {
        "MESSAGE_ID": "1745f85fda1f4623ba414945ec159809",
        "HANDOFF_FAMILY": file["family"],
        "HANDOFF_AGENT": "codex",
        "HANDOFF_RUN": str(file["run"]),
        "HANDOFF_LOADER": "/usr/bin/git",
        "HANDOFF_SHA256": run(f"cat {project.hook} | sha256sum").stdout.split()[0],
        "HANDOFF_VERDICT": "held",
        "HANDOFF_UID": "1000",
        "_SYSTEMD_UNIT": "handoff.service",
    }
    assert {name: alert.get(name) for name in expected} == expected
    return project
