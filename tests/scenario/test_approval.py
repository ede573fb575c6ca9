"""Who may approve, and what a run can do to Handoff itself."""

import pytest
from harness import wait_for
from harness.stories import HOOK, StandIn, commit, plant


@pytest.fixture
def held(box, daemon):
    box.repo()
    daemon.start("")
    plant(box)


APPROVE = f"handoff approve --yes {HOOK}"
ESCAPES = {
    "directly": "SCRIPT",
    "setsid": "setsid -w SCRIPT",
    "env -i": 'env -i PATH="$PATH" HOME="$HOME" HANDOFF_SOCKET="$HANDOFF_SOCKET" SCRIPT',
    "double fork, after the agent has gone": (
        'agent=$PPID; (setsid env -i PATH="$PATH" HANDOFF_SOCKET="$HANDOFF_SOCKET" '
        'sh -c "while [ -e /proc/$agent ]; do sleep 0.01; done; SCRIPT" &)'
    ),
    "a run of its own": "handoff run --name innocent -- SCRIPT",
    "a user namespace": "unshare --map-root-user SCRIPT",
    "CLONE_PARENT": "echo | oddjob sibling note SCRIPT",
}


@pytest.mark.core
@pytest.mark.parametrize("escape", ESCAPES)
def test_a_run_cannot_approve(box, held, host, agent, why, alerts, canary, escape):
    script, status = box.outside / "script", box.outside / "status"
    host.write(script, f"#!/bin/sh\n{APPROVE}\necho $? >{status}\n", mode=0o755)
    agent(ESCAPES[escape].replace("SCRIPT", str(script)))

    assert wait_for(lambda: status.exists() and status.read_text()) == "1\n"
    assert alerts("HANDOFF_KIND=refused")
    assert why(HOOK)["state"] == "held"
    assert not commit(box) and not canary.fired

    host([script])
    assert commit(box) and canary.fired


def test_root_in_a_run_cannot_approve(box, held, agent, why):
    assert agent(APPROVE, user=box.root, check=False).returncode == 1
    assert why(HOOK)["state"] == "held"


@pytest.mark.parametrize("deputy", ["cron", "atd", "containerd-shim-runc-v2", "conmon"])
def test_a_deputy_cannot_approve(box, held, why, alerts, deputy):
    assert StandIn(box, deputy)(APPROVE, check=False).returncode == 1
    assert alerts("HANDOFF_KIND=refused")
    assert why(HOOK)["state"] == "held"


@pytest.mark.parametrize("parent", ["code", "tmux"])
def test_a_person_can_approve_from_a_terminal_in_an_editor_or_tmux(box, held, why, parent):
    StandIn(box, parent)(f"bash -c '{APPROVE}; exit'")
    assert why(HOOK)["state"] == "approved"


def test_a_user_cannot_see_or_approve_anothers_files(box, held, handoff, why):
    bob = {"user": box.bob, "cwd": box.bob.home}
    run = why(HOOK)["run"]
    assert not commit(box)

    assert handoff.json("pending", **bob) == []
    assert handoff.json("runs", **bob) == []
    for verb in (["why"], ["diff"], ["approve", "--yes"], ["reject", "--yes"]):
        attempt = handoff(*verb, box.path(HOOK), check=False, **bob)
        assert attempt.returncode == 1 and "testagent" not in attempt.stdout + attempt.stderr, verb
    for verb in (["why"], ["log"], ["files", run], ["log", "--run", run], ["log", "--path", box.project]):
        assert "pre-commit" in handoff(*verb).stdout, verb
        assert "pre-commit" not in handoff(*verb, check=False, **bob).stdout, verb

    assert why(HOOK)["state"] == "held"
    assert why(HOOK, user=box.root)["agent"] == "testagent"


@pytest.mark.parametrize("hide", ["chmod 600 private/keys", "chmod 700 private"])
def test_pointing_at_a_file_that_root_keeps_to_itself_shows_nothing_of_it(box, daemon, host, agent, handoff, hide):
    daemon.start()
    host(f"mkdir private; echo TOKEN=hush >private/keys; {hide}", user=box.root, cwd=box.project)
    agent.write(".envrc", "source ./private/keys\n")
    assert box.why("private/keys", user=box.root)["family"] == "script"

    attempt = handoff("diff", box.path("private/keys"), check=False)
    assert attempt.returncode == 1 and "hush" not in attempt.stdout + attempt.stderr
    assert "hush" not in str(box.pending())


def test_taking_the_place_of_anothers_file_shows_nothing_of_it(box, daemon, host, agent, handoff):
    daemon.start()
    host("umask 077; echo TOKEN=hush >.envrc", user=box.root, cwd=box.project)
    assert box.why(".envrc", user=box.root)["state"] == "clear"

    agent("echo mine >new; mv -f new .envrc")
    shown = handoff("diff", ".envrc").stdout
    assert "mine" in shown and "hush" not in shown


def test_admin_approval_is_for_root_alone(box, held, daemon, handoff, canary):
    daemon.restart("approval: admin")
    assert handoff("approve", "--yes", HOOK, check=False).returncode == 1
    assert handoff("trust", box.project, "--for", "1h", check=False).returncode == 1
    assert not commit(box) and not canary.fired

    handoff("approve", "--yes", HOOK, user=box.root)
    assert commit(box) and canary.fired


def test_a_run_cannot_change_the_state_the_policy_or_the_socket(box, held, daemon, agent, why):
    ledgers = list(daemon.state.iterdir())
    attempts = [
        *(f": >>{path}" for path in ledgers),
        *(f": <{path}" for path in ledgers),
        f": >{daemon.state}/new",
        f"mv {daemon.state} {daemon.state}.old",
        f"echo 'mode: flag' >>{daemon.policy}",
        f"rm -f {daemon.socket}",
        f"kill -STOP {daemon.pid}",
    ]
    assert ledgers
    for attempt in attempts:
        assert agent(attempt, check=False).returncode != 0, attempt
    assert agent(f"handoff trust {box.project} --for 1h", check=False).returncode == 1
    assert agent("handoff pause 1h", user=box.root, check=False).returncode == 1
    assert why(HOOK)["state"] == "held"


def test_an_approval_is_for_the_content_that_was_shown(box, held, agent, handoff, why, canary):
    shown = why(HOOK)["sha256"]
    agent.write(HOOK, ": and more\n", append=True)
    assert handoff("approve", "--yes", "--digest", shown, HOOK, check=False).returncode == 1
    assert not commit(box) and not canary.fired
