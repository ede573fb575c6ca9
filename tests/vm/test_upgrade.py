"""From the first release's package to this one, with apt, as the manual says."""

import json
from pathlib import Path

from machine import HOME, Project, check_main_job, run, status, user, wait_until_ready

DROP_IN = Path("/etc/handoff/policy.d/50-site.yaml")
POLICY = """retention: {age: 30d}
agents:
  frobber: {executables: [frobber]}
families:
  frob: {why: frob runs this, paths: [.frob/start], action: hold}
"""
LISTS = ("runs", "log", "approvals", "pending")


def listed(command):
    return json.loads(user(f"handoff {command} --json").stdout)


def keeps(new, old):
    """A later release may have more fields, and more in a list."""
    if isinstance(old, dict):
        return all(name in new and keeps(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return all(any(keeps(candidate, item) for candidate in new) for item in old)
    return new == old


def frob_fires(project):
    return user("sh .frob/start", cwd=project.path, check=False).stdout == "fired\n"


def plant_frob(project):
    user("mkdir .frob; ../frobber -c 'echo echo fired >.frob/start; sleep 1; true'", cwd=project.path)


def test_the_ledger_the_approvals_and_the_policy_are_whole():
    before = Project(HOME / "before").plant(runner="")
    user("cp /bin/bash frobber")
    plant_frob(before)
    assert before.commit_fires() and frob_fires(before), "the payloads do not fire even with no daemon"

    run("apt-get install --yes ./first.deb", timeout=600)
    DROP_IN.write_text(POLICY)
    run("systemctl restart handoff")
    wait_until_ready()
    held, approved = Project(HOME / "held").plant(), Project(HOME / "approved").plant()
    plant_frob(held)
    approved.approve()
    assert approved.commit_fires() and not held.commit_fires() and not frob_fires(held)
    daemon, old = status(), {command: listed(command) for command in LISTS}
    assert daemon["ledger"]["format"] == 1 and all(old.values())

    run("apt-get install --yes ./handoff.deb", timeout=600)
    wait_until_ready(other_than=daemon["pid"])
    now = status()
    newest = max(int(fixture.name.split("-")[1]) for fixture in Path("tests/fixtures").iterdir())
    assert (now["ledger"]["format"], now["problems"]) == (newest, [])
    for command in ("runs", "log", "approvals"):
        assert keeps(listed(command), old[command]), f"{command}: {old[command]} became {listed(command)}"
    assert {file["path"] for file in listed("pending")} == {file["path"] for file in old["pending"]}

    assert before.commit_fires() and frob_fires(before) and approved.commit_fires()
    assert not held.commit_fires() and not frob_fires(held)
    assert (held.why()["agent"], held.why(".frob/start")["agent"]) == ("codex", "frobber")
    held.approve()
    assert held.commit_fires()

    assert DROP_IN.read_text() == POLICY
    later = check_main_job(HOME / "later")
    plant_frob(later)
    assert not frob_fires(later) and later.why(".frob/start")["agent"] == "frobber"
    assert "ancestry in /proc" not in run("journalctl -b -u handoff").stdout
