"""No command waits for a decision while the machine goes to sleep. tests/vm/test_service.py really suspends one."""

import os

import pytest
from harness import wait_for
from harness.stories import HOOK, commit, plant
from harness.terminal import Terminal

COMMIT = "git commit --allow-empty -m second"
WHY = "it cannot wait for a decision, because the machine is going to sleep"


@pytest.fixture
def waiting(box, daemon):
    """A terminal in which a commit waits at a planted hook."""
    box.rehearse(lambda: (box.repo(), plant(box), commit(box)))
    box.repo()
    daemon.start()
    plant(box)
    terminal = Terminal(box)
    terminal.type(COMMIT)
    terminal.expect("Ctrl-C gives up")
    return terminal


def opens_in_hand(box):
    """The daemon has a descriptor for each open that it has not answered."""
    hook, directory = os.path.relpath(box.path(HOOK), box.scratch), f"/proc/{box.daemon.pid}/fd"
    return sum(os.path.realpath(f"{directory}/{fd}").endswith(hook) for fd in os.listdir(directory))


@pytest.mark.core
def test_a_wait_ends_before_sleep_and_the_file_stays_held(box, waiting, handoff, why, canary):
    wait_for(lambda: opens_in_hand(box), "the open")
    handoff("sleep-hook", "pre", user=box.root)
    assert opens_in_hand(box) == 0

    screen = waiting.expect_prompt()
    assert "handoff: stopped git from running" in screen and WHY in screen
    assert not canary.fired and why(HOOK)["state"] == "held"


def test_no_command_waits_until_it_wakes(box, waiting, handoff, canary):
    handoff("sleep-hook", "pre", user=box.root)
    terminal = Terminal(box)
    terminal.type(f"{COMMIT}; echo ended $?")
    screen = terminal.expect("(?m)^ended 1")
    assert WHY in screen and "paused" not in screen and not canary.fired

    handoff("sleep-hook", "post", user=box.root)
    terminal.type(COMMIT)
    terminal.expect("Ctrl-C gives up")
    handoff("approve", "--yes", HOOK)
    terminal.expect(r"(?m)^\[main \w+\] second")


def test_only_root_outside_a_run_may_say_so(box, waiting, host, agent, handoff):
    assert "only root" in host("handoff sleep-hook pre", check=False).stderr
    assert "may not" in agent("handoff sleep-hook pre", user=box.root, check=False).stderr
    handoff("approve", "--yes", HOOK)
    waiting.expect(r"(?m)^\[main \w+\] second")
