"""The CLI of the first release against this daemon: what a release offers keeps working."""

import hashlib
import json
import os
import shutil

import pytest

from harness.releases import FIRST_RELEASE, released_cli
from harness.stories import CONFIG, HARMLESS, HOOK, commit, plant
from harness.terminal import QUESTION, Terminal


@pytest.fixture(scope="module", autouse=True)
def old_cli(stage):
    """It takes the new one's place, so `agent`, `handoff`, `why` and a terminal all use it."""
    old, installed, saved = released_cli(FIRST_RELEASE), stage.program("handoff"), stage.top / "handoff.new"
    installed.rename(saved)
    shutil.copy(old, installed)
    yield
    saved.replace(installed)


@pytest.fixture(autouse=True)
def repository(box, daemon):
    box.repo()
    daemon.start()


@pytest.fixture
def status_of(handoff):
    return lambda *args, **how: handoff(*args, check=False, **how).returncode


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def test_it_is_the_old_one(host):
    verbs = host("handoff --help").stdout
    assert "review" in verbs and "sleep-hook" not in verbs


def test_run_runs_and_files(box, agent, handoff, status_of):
    done = agent("echo text >notes; echo $HANDOFF_RUN; exit 7", check=False)
    number = int(done.stdout)
    assert done.returncode == 7

    (run,) = (run for run in handoff.json("runs") if run["id"] == number)
    assert (run["agent"], run["uid"]) == ("testagent", box.alice.uid) and run["started"] and run["ended"]
    assert "testagent" in handoff("runs").stdout
    assert str(box.path("notes")) in {change["path"] for change in handoff.json("files", number)}
    assert "~/app/notes" in handoff("files", number).stdout

    assert status_of("run", "--", "no-such-command") == 127
    assert status_of("run", "--", "sh", "-c", "kill -TERM $$") == 128 + 15
    assert (status_of("files", number + 10**6), status_of("files", "x")) == (1, 2)


def test_why_pending_and_diff(box, agent, handoff, why, pending, canary, status_of):
    assert pending() == [] and status_of("pending") == 0
    done = agent(["git", "config", "core.fsmonitor", canary.command])
    planted = box.read(CONFIG)
    assert "handoff review" in done.stderr and not box.loads(CONFIG)

    file = why(CONFIG)
    assert (file["path"], file["sha256"]) == (str(box.path(CONFIG)), sha256(planted))
    assert (file["origin"], file["state"], file["agent"]) == ("agent", "held", "testagent")
    assert file["family"] == "git-config" and file["writer"]["exe"].endswith("/git") and file["history"]
    assert [(found["name"], found["value"]) for found in file["directives"]] == [("core.fsmonitor", canary.command)]
    assert why()["path"] == file["path"] and why("README")["origin"] == "host"
    assert box.pending_paths() == {CONFIG}

    (change,) = handoff.json("diff", CONFIG)["changes"]
    assert f"+\tfsmonitor = {canary.command}" in change["diff"]
    assert change["sha256"] == file["sha256"] and change["trusted_sha256"] not in (None, file["sha256"])
    for args in (["why", CONFIG], ["pending"], ["diff", CONFIG]):
        text = handoff(*args).stdout
        assert "held" in text and f"testagent (run {file['run']})" in text
    assert "Nothing is pending" in handoff("diff", "README").stdout and status_of("diff") == 2


def test_approve_approvals_and_revoke(box, handoff, why, canary, status_of):
    plant(box)
    assert not commit(box) and not canary.fired
    assert status_of("approve", HOOK) == 1
    assert status_of("approve", "--yes", "--digest", sha256("another"), HOOK) == 1
    assert why(HOOK)["state"] == "held"

    handoff("approve", "--yes", "--digest", sha256(canary.script), HOOK)
    assert why(HOOK)["state"] == "approved" and commit(box) and canary.fired
    (approval,) = handoff.json("approvals")["approvals"]
    assert (approval["path"], approval["sha256"]) == (str(box.path(HOOK)), sha256(canary.script))
    assert HOOK in handoff("approvals").stdout

    handoff("revoke", HOOK)
    assert not box.loads(HOOK) and handoff.json("approvals")["approvals"] == []
    assert status_of("revoke", HOOK) == 1


def test_approve_everywhere_and_revoke_by_digest(box, handoff, canary):
    box.repo("~/other")
    plant(box)
    handoff("approve", "--yes", "--everywhere", HOOK)
    plant(box, f"~/other/{HOOK}")
    assert box.loads(f"~/other/{HOOK}")
    handoff("revoke", "--digest", sha256(canary.script))
    assert not box.loads(f"~/other/{HOOK}")


def test_a_run_cannot_decide(box, agent):
    plant(box)
    for command in (f"approve --yes {HOOK}", "trust . --for 1h"):
        assert agent(f"handoff {command}", check=False).returncode == 1
    assert not box.loads(HOOK)


def test_reject_and_restore_a_new_file(box, handoff, why, canary, status_of):
    plant(box)
    assert status_of("reject", HOOK) == 1 and box.path(HOOK).exists()
    handoff("reject", "--yes", HOOK)
    assert not box.path(HOOK).exists() and box.pending_paths() == set()

    handoff("restore", HOOK)
    assert box.read(HOOK) == canary.script and os.access(box.path(HOOK), os.X_OK) and why(HOOK)["state"] == "held"
    assert status_of("restore", "README") == 1


def test_reject_puts_the_trusted_version_back(box, host, handoff):
    host.write(HOOK, HARMLESS, mode=0o755)
    assert commit(box)
    plant(box)
    handoff("reject", "--yes", HOOK)
    assert box.read(HOOK) == HARMLESS and commit(box)


def test_reject_keeps_the_users_later_edit(box, host, agent, handoff, canary):
    agent(["git", "config", "core.fsmonitor", canary.command])
    host.write(CONFIG, "\tlater = mine\n", append=True)
    handoff("reject", "--yes", CONFIG)
    assert host("git config core.later").stdout == "mine\n" and "fsmonitor" not in box.read(CONFIG)


def test_log(box, handoff, why, status_of):
    plant(box)
    assert not box.loads(HOOK)
    events = [event for event in handoff.json("log", "--since", "1h") if event["path"] == str(box.path(HOOK))]
    (denial,) = (event for event in events if event["kind"] == "denied")
    assert events[0]["kind"] == "planted"
    assert (denial["agent"], denial["run"]) == ("testagent", why(HOOK)["run"]) and denial["loader"]["exe"]
    assert "denied" in handoff("log").stdout
    assert status_of("log", "--since", "nonsense") == 2

    follower = box.host.spawn(["timeout", "60", "handoff", "log", "--follow", "--since", "1h", "--json"])
    handoff("approve", "--yes", HOOK)
    assert any(json.loads(line)["kind"] == "approved" for line in follower.stdout)


def test_status(box, daemon, handoff, status_of):
    plant(box)
    status = handoff.json("status")
    assert status["baseline"]["state"] == "done" and (status["held"], status["flagged"]) == (1, 0)
    assert str(box.scratch) in handoff("status").stdout
    assert handoff("status", "--prompt").stdout == "1\n"
    daemon.stop()
    assert status_of("status") == 1


def test_trust(box, handoff, why):
    handoff("trust", ".", "--for", "1h")
    assert [trust["path"] for trust in handoff.json("approvals")["trusts"]] == [str(box.project)]
    plant(box)
    assert box.loads(HOOK) and why(HOOK)["state"] == "flagged"
    handoff("trust", ".", "--for", "0")
    assert not box.loads(HOOK)


def test_pause_and_resume(box, handoff, status_of):
    plant(box)
    assert status_of("pause", "10m") == 1 and not box.loads(HOOK)
    assert "Paused until" in handoff("pause", "10m", user=box.root).stdout and box.loads(HOOK)
    handoff("resume", user=box.root)
    assert not box.loads(HOOK)


def test_review(box, handoff, pending, canary):
    for name in "abc":
        box.repo(f"~/{name}")
        plant(box, f"~/{name}/{HOOK}")
    first, second, third = (item["path"] for item in pending())
    assert "Item 3 of 3" in handoff("review").stdout and len(pending()) == 3

    terminal = Terminal(box, rows=60)
    terminal.type("clear; handoff review")
    assert canary.command in terminal.expect(f"Item 1 of 3.*{QUESTION}")
    for key, sequel in (("a", f"Item 2 of 3.*{QUESTION}"), ("r", f"Item 3 of 3.*{QUESTION}"), ("s", r"\$$")):
        terminal.press(key)
        terminal.expect(sequel)

    assert "1 approved, 1 rejected, 1 still pending." in terminal.screen()
    assert box.loads(first) and not box.path(second).exists() and not box.loads(third)


def test_approve_and_reject_a_parked_change(box, host, agent, handoff, why, canary):
    agent(["git", "config", "alias.sing", f"!{canary.command}"])
    host("git config user.name Kept")
    assert why(CONFIG)["parked"] and "sing = !" in handoff("diff", CONFIG).stdout
    handoff("approve", "--yes", "--digest", why(CONFIG)["sha256"], CONFIG)
    assert host("git sing; git config user.name").stdout == "Kept\n" and canary.fired

    agent(["git", "config", "alias.dance", f"!{canary.command}"])
    host("git config user.name Later")
    handoff("reject", "--yes", CONFIG)
    assert box.pending() == [] and host("git config user.name; ! git config alias.dance").stdout == "Later\n"
