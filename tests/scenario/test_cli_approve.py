"""Saying yes: approve, revoke, trust and pause."""

import pytest

from harness.stories import HOOK
from harness.terminal import Terminal

OTHER = ".git/hooks/post-commit"


@pytest.fixture(autouse=True)
def planted(box, daemon, agent, canary):
    box.repo()
    daemon.start()
    agent.write(HOOK, canary.script, mode=0o755)
    assert not box.loads(HOOK)


def test_with_no_terminal_it_takes_yes(box, host, handoff, canary):
    for verb in ("approve", "reject"):
        done = handoff(verb, HOOK, input="y\n", check=False)
        assert done.returncode == 1 and "add --yes" in done.stderr
    assert box.pending_paths() == {HOOK}

    shown = handoff("approve", "--yes", HOOK).stdout
    assert canary.command in shown and shown.endswith(f"Approved ~/app/{HOOK}\n")
    host("git commit --allow-empty -m x")
    assert canary.fired
    assert "approved already" in handoff("approve", "--yes", HOOK).stdout
    assert "nothing is pending" in handoff("approve", "--yes", "README", check=False).stderr


@pytest.mark.parametrize("path", [HOOK, "group"])
def test_an_item_is_shown_and_approved_whole(box, agent, handoff, pending, path):
    agent.write(OTHER, "#!/bin/sh\necho the other one\n", mode=0o755)
    (item,) = pending()
    shown = handoff("approve", "--yes", item.get(path, path)).stdout
    assert "echo fired" in shown and "echo the other one" in shown and "Approved 2 files" in shown
    assert box.loads(HOOK) and box.loads(OTHER)


def test_a_digest_names_one_version_of_one_file(box, agent, handoff, why):
    agent.write(OTHER, "#!/bin/sh\ntrue\n", mode=0o755)
    old = why(HOOK)["sha256"]
    agent.write(HOOK, "true\n", append=True)
    done = handoff("approve", "--yes", "--digest", old, HOOK, check=False)
    assert done.returncode == 1 and "has changed" in done.stderr

    handoff("approve", "--yes", "--digest", why(HOOK)["sha256"], HOOK)
    assert box.pending_paths() == {OTHER}


def test_the_question_defaults_to_no_and_binds_what_was_shown(box, agent):
    terminal = Terminal(box)
    terminal.type(f"handoff approve {HOOK}; echo first=$?")
    terminal.expect(r"\[y/N\]$")
    terminal.type("")
    terminal.expect("Not approved.\nfirst=1")

    terminal.type(f"handoff approve {HOOK}; echo second=$?")
    terminal.expect(r"\[y/N\]$")
    agent.write(HOOK, "echo slipped in\n", append=True)
    terminal.type("y")
    terminal.expect("changed.*second=1")
    assert not box.loads(HOOK)

    terminal.type(f"clear; handoff approve {HOOK}; echo third=$?")
    terminal.expect(r"slipped in.*\[y/N\]$")
    terminal.type("y")
    terminal.expect("third=0")
    assert box.loads(HOOK)


def test_an_agent_decides_nothing(box, agent):
    for line in (f"approve --yes {HOOK}", f"reject --yes {HOOK}", "trust . --for 1h", "pause 1h"):
        assert agent(f"handoff {line}", check=False).returncode == 1, line
    assert box.pending_paths() == {HOOK} and not box.loads(HOOK)


def test_revoke(box, handoff, why):
    assert "Nothing has been approved" in handoff("approvals").stdout
    handoff("approve", "--yes", HOOK)
    (approval,) = handoff.json("approvals")["approvals"]
    assert (approval["path"], approval["sha256"]) == (str(box.path(HOOK)), why(HOOK)["sha256"])
    assert f"~/app/{HOOK}\n" in handoff("approvals").stdout

    refusal = box.daemon.call("Revoke", path=approval["path"], sha256="a" * 64)
    assert refusal == {"error": "org.varlink.service.InvalidParameter", "parameter": "sha256"} and box.loads(HOOK)

    assert handoff("revoke", HOOK).stdout == f"Revoked 1 approval for ~/app/{HOOK}\n"
    assert not box.loads(HOOK) and handoff.json("approvals")["approvals"] == []
    assert handoff("revoke", HOOK, check=False).returncode == 1


def test_everywhere(box, agent, handoff, why, canary):
    digest = why(HOOK)["sha256"]
    handoff("approve", "--yes", HOOK)
    handoff("approve", "--yes", "--everywhere", HOOK)
    assert f"everywhere: {digest}" in handoff("approvals").stdout

    box.repo("~/second")
    agent.write(f"~/second/{HOOK}", canary.script, mode=0o755)
    assert box.loads(f"~/second/{HOOK}")

    handoff("revoke", "--digest", digest)
    box.repo("~/third")
    agent.write(f"~/third/{HOOK}", canary.script, mode=0o755)
    assert not box.loads(f"~/third/{HOOK}")


def test_trust(box, agent, handoff, why):
    agent.write("~/.profile", "true\n")
    assert "(in 2 hours), what would be held in ~/app loads" in handoff("trust", ".", "--for", "2h").stdout
    assert box.loads(HOOK) and why(HOOK)["state"] == "flagged" and not box.loads("~/.profile")
    assert [trust["path"] for trust in handoff.json("approvals")["trusts"]] == [str(box.project)]
    assert "would be held" in handoff("pending").stdout

    handoff("trust", ".", "--for", "0")
    assert not box.loads(HOOK)
    assert "Not a directory" in handoff("trust", "README", "--for", "1h", check=False).stderr


def test_trust_in_a_directory_that_is_gone_can_be_ended(box, host, handoff):
    host("mkdir ~/gone; ln -s ~ home")
    handoff("trust", "../gone", "--for", "1h")
    host("rmdir ~/gone")
    assert handoff("trust", "home/gone", "--for", "0").stdout == "~/gone is no longer trusted.\n"
    assert handoff.json("approvals")["trusts"] == []
    assert "No such file" in handoff("trust", "../gone", "--for", "1h", check=False).stderr


def test_pause_is_for_root(box, handoff):
    assert handoff("pause", "1h", check=False).returncode == 1
    assert not box.loads(HOOK)

    assert "(in 1 hour)" in handoff("pause", "1h", user=box.root).stdout
    assert box.loads(HOOK) and "paused" in handoff("status").stdout
    handoff("resume", user=box.root)
    assert not box.loads(HOOK)
