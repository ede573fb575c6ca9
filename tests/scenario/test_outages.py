"""Stopping and dying: a stop fails none of the user's work, and what could load with no daemon is reported."""

import signal

import pytest
from harness import wait_for
from harness.gauges import sized
from harness.stories import CONFIG, HARMLESS, HOOK, Session, commit, frozen, hear, plant, tell, verdict
from harness.system import stat_fields
from harness.terminal import Terminal

pytestmark = pytest.mark.hostile

BUSY_GIT = """
echo ready
until test -e ../done; do
    git status --short >/dev/null && git log -1 >/dev/null && : <.git/config || echo failed
done
"""


def is_stopped_at_the_gate(process):
    return stat_fields(process.pid)[:1] == [b"D"]


def missed(box):
    return [event for event in box.handoff.json("log") if event["kind"] == "missed"]


def problems(box):
    return " ".join(box.daemon.call("Status")["problems"])


def paused_commit(box):
    terminal = Terminal(box)
    terminal.type("git commit --allow-empty -m work")
    terminal.expect("paused git")
    return terminal


@pytest.mark.stress
def test_clean_stops_fail_none_of_the_users_commands_and_let_no_waiting_load_through(box, daemon, host, canary):
    box.repo()
    box.repo("held")
    daemon.start(policy="")
    plant(box, f"held/{HOOK}")
    terminal = Terminal(box)
    terminal.type("cd held")
    loops = [host.spawn(BUSY_GIT), host.spawn("echo ready; until test -e ../done; do : <.git/config; done")]
    for loop in loops:
        hear(loop, "ready")

    for number in range(sized(20, 200)):
        terminal.type(f"clear; echo try {number}; git commit --allow-empty -m work; echo round {number} gave $?")
        terminal.expect(f"try {number}.*paused git")
        daemon.stop()
        terminal.expect(f"round {number} gave 1")
        daemon.restart()

    host("touch ../done")
    assert [(loop.stdout.read(), loop.wait()) for loop in loops] == [("", 0), ("", 0)]
    assert not canary.fired
    daemon.stop()
    assert commit(box, cwd="held") and canary.fired


def test_opens_that_wait_at_a_stop_are_each_decided(box, daemon, host):
    box.repo()
    daemon.start()
    plant(box)
    box.pending()
    openers = [host.spawn(f"echo ready; read; : <{path}") for path in (HOOK, CONFIG) * 20]
    for opener in openers:
        hear(opener, "ready")

    with frozen(box, thaw=False):
        for opener in openers:
            tell(opener)
        wait_for(lambda: all(map(is_stopped_at_the_gate, openers)), "the opens to wait")
        daemon.signal(signal.SIGTERM)
    assert daemon.wait() == 0
    assert [opener.wait() for opener in openers] == [1, 0] * 20


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=lambda number: number.name)
def test_a_load_that_a_death_let_through_is_reported(box, daemon, handoff, alerts, canary, number):
    box.repo()
    daemon.start()
    plant(box)
    paused_commit(box)
    daemon.signal(number)
    daemon.wait()
    wait_for(lambda: canary.fired, "the hook to run")

    daemon.restart()
    assert [event["path"] for event in missed(box)] == [str(box.path(HOOK))]
    for command in (["log"], ["why", HOOK], ["status"]):
        assert "may have been loaded" in " ".join(handoff(*command).stdout.split())
    assert alerts("HANDOFF_KIND=trouble", "may have been loaded")

    # If it died before its next commit, the hook is now of unknown origin.
    handoff("reject", "--yes", "--force", HOOK)
    assert not problems(box)


def test_a_stop_is_logged_for_what_was_held_or_planted_in_it_and_is_no_problem(box, daemon, host):
    for name in ("before", "during", "after", "own"):
        box.repo(name)
    host.write(f"own/{HOOK}", HARMLESS, mode=0o755)
    daemon.start()
    plant(box, f"before/{HOOK}")
    box.pending()
    daemon.stop()
    plant(box, f"during/{HOOK}")
    daemon.restart()
    plant(box, f"after/{HOOK}")

    assert [event["path"] for event in missed(box)] == [str(box.path(f"{x}/{HOOK}")) for x in ("before", "during")]
    assert not problems(box)


def test_a_death_with_nothing_held_is_no_problem(box, daemon):
    box.repo()
    daemon.start()
    daemon.kill()
    daemon.restart()
    assert not missed(box) and not problems(box)


def test_a_deleted_ledger_is_a_problem(box, daemon):
    daemon.start()
    for path in daemon.state.glob("ledger.db*"):
        path.unlink()
    assert "has been deleted" in problems(box)
    daemon.restart()
    assert "was missing" in problems(box)


@pytest.mark.parametrize("path", [HOOK, "notes"])
def test_why_names_no_writer_from_before_a_gap(box, daemon, host, why, path):
    box.repo()
    daemon.start()
    plant(box, path)
    host.write(path, "# mine\n", append=True)
    assert why(path)["writer"]
    daemon.stop()
    host.write(path, "#!/bin/sh\nother\n")
    daemon.restart()
    assert (why(path)["origin"], why(path)["writer"], why(path)["agent"]) == ("unknown", None, None)


def test_the_users_write_before_a_gap_does_not_explain_a_change_in_it(box, daemon, host, canary):
    box.repo()
    host.write(HOOK, HARMLESS, mode=0o755)
    daemon.start()
    editor = Session(host)
    editor(f"exec 3>>{HOOK}")
    box.pending()
    daemon.stop()
    editor.end()
    plant(box)
    assert commit(box) and canary.fired
    canary.reset()

    daemon.restart()
    assert not commit(box) and not canary.fired
    assert verdict(box, HOOK) == ("unknown", "held")
