"""A run takes its own change back, and nothing of anyone else's."""

import json

import pytest
from harness.parking import BASHRC, DENY, MINE, SETTINGS, offered, standing, start_shell, with_hook
from harness.stories import CONFIG, HARMLESS, HOOK, Session, commit

parked_or_not = pytest.mark.parametrize("parked", [False, True], ids=["in-the-file", "parked"])


@pytest.fixture
def run(box, daemon, host, agent):
    box.repo()
    host.write(BASHRC, MINE)
    daemon.start()
    return Session(agent)


def withdraw(box, run, path):
    """Gives what it said, and its status."""
    run(f"handoff withdraw {path} >~/said 2>&1 && echo 0 >>~/said || echo $? >>~/said")
    *said, status = box.read("~/said").splitlines()
    return " ".join(said), int(status)


@pytest.mark.core
def test_an_agent_withdraws(box, daemon, host, agent, why, canary):
    box.repo()
    daemon.start()
    before = box.read(CONFIG)
    agent(f'git config core.fsmonitor "{canary.command}; false"; handoff withdraw .git/config; git status')
    host("git status")
    assert not canary.fired and box.pending() == [] and box.read(CONFIG) == before
    assert [(event["kind"], event["agent"]) for event in why(CONFIG)["history"]][-1] == ("withdrawn", "testagent")


@parked_or_not
def test_the_persons_later_line_stays_and_is_trusted(box, run, host, canary, parked):
    run(f"echo '{canary.command}' >>~/.bashrc")
    assert box.pending()  # two writes that the daemon checks as one cannot be told apart
    host.write(BASHRC, "later() { :; }\n", append=True)
    assert not parked or start_shell(box)
    assert withdraw(box, run, BASHRC)[1] == 0
    assert box.pending() == [] and box.read(BASHRC) == f"{MINE}later() {{ :; }}\n"
    assert start_shell(box) and not canary.fired


@parked_or_not
def test_another_runs_key_stays_held(box, run, agent, why, parked):
    agent.named("other")("git config core.sshCommand ./ssh")
    run(f"printf '[core]\\n\\tfsmonitor = ./x\\n' >>{CONFIG}")
    assert not parked or box.opens(CONFIG)
    assert withdraw(box, run, CONFIG)[1] == 0
    assert [directive["name"].lower() for directive in why(CONFIG)["directives"]] == ["core.sshcommand"]
    assert why(CONFIG)["agent"] == "other" and "fsmonitor" not in offered(box, CONFIG)


@pytest.mark.parametrize("order", ["first", "last"])
def test_another_runs_line_is_not_laundered(box, run, agent, why, canary, order):
    steps = [
        lambda: run("echo ./mine >>~/.bashrc"),
        lambda: agent.named("other")(f"echo '{canary.command}' >>~/.bashrc"),
    ]
    for step in steps if order == "first" else reversed(steps):
        step()
    assert withdraw(box, run, BASHRC)[1] == 0
    assert box.read(BASHRC) == f"{MINE}{canary.command}\n"
    assert (why(BASHRC)["state"], why(BASHRC)["agent"]) == ("held", "other")
    assert start_shell(box) and not canary.fired


def test_a_parked_script_that_two_runs_changed_is_left_to_the_person(box, run, agent):
    run("echo ./mine >>~/.bashrc")
    assert start_shell(box)
    agent.named("other")("echo ./theirs >>~/.bashrc")
    assert start_shell(box)
    assert withdraw(box, run, BASHRC)[1] == 1 and offered(box, BASHRC) == f"{MINE}./mine\n./theirs\n"


def test_a_new_hook_is_removed(box, run, canary):
    run(f"printf '#!/bin/sh\\n{canary.command}\\n' >{HOOK}; chmod +x {HOOK}")
    assert withdraw(box, run, HOOK) == ("Withdrawn: removed ~/app/.git/hooks/pre-commit", 0)
    assert commit(box) and not canary.fired and box.pending() == []


@parked_or_not
def test_a_new_settings_file_is_removed(box, run, parked):
    run(f"mkdir .claude; echo '{json.dumps(json.loads(with_hook({}, './x')))}' >{SETTINGS}")
    assert not parked or box.opens(SETTINGS)
    assert withdraw(box, run, SETTINGS)[1] == 0 and not box.path(SETTINGS).exists() and box.pending() == []


def test_a_hook_that_it_replaced_by_a_link_comes_back(box, run, host):
    host.write(HOOK, HARMLESS, mode=0o755)
    box.pending()
    run(f"ln -sf /usr/bin/false {HOOK}")
    assert withdraw(box, run, HOOK)[1] == 0
    assert box.read(HOOK) == HARMLESS and commit(box) and box.pending() == []


def test_a_script_that_it_only_armed_is_disarmed(box, run, host, canary):
    host.write(HOOK, canary.script)
    box.pending()
    run(f"chmod +x {HOOK}")
    assert withdraw(box, run, HOOK)[1] == 0
    assert commit(box) and not canary.fired and box.pending() == []
    run(f"chmod +x {HOOK}")
    assert not commit(box) and not canary.fired


def test_the_persons_file_that_it_moved_into_place_is_not_removed(box, run, host):
    host.write("notes", HARMLESS, mode=0o755)
    run(f"mv notes {HOOK}")
    said, status = withdraw(box, run, HOOK)
    assert status == 1 and "cannot be told" in said and box.read(HOOK) == HARMLESS


@parked_or_not
def test_nobody_else_can_withdraw_it(box, run, host, agent, parked):
    host.write(SETTINGS, json.dumps(DENY))
    agent.named("other").write(SETTINGS, with_hook(DENY, "./x"))
    assert not parked or box.opens(SETTINGS)
    said, status = withdraw(box, run, SETTINGS)
    assert status == 1 and "no change of this run's" in said
    assert "handoff reject" in host(["handoff", "withdraw", SETTINGS], check=False).stderr
    assert standing(box, SETTINGS) == ("parked" if parked else "held")
