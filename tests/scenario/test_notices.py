"""What a person, or an agent, is told at the moment of a hold, and the commands that wait for an answer."""

import re
import time

import pytest
from harness import require, wait_for
from harness.gauges import FULL_SIZE
from harness.stories import HARMLESS, HOOK
from harness.terminal import Terminal

COMMIT = "git commit --allow-empty -m second"
SHELLS = {
    "bash": "PS1='$ ' exec bash --norc",
    "zsh": "PS1='$ ' exec zsh -f",
    "fish": """exec fish --no-config -C "function fish_prompt; echo '$ '; end" """,
}


@pytest.fixture
def planted_hook(box, daemon, host, agent, canary):
    def plant():
        box.repo()
        agent.named("codex").write(HOOK, canary.script, mode=0o755)

    box.rehearse(lambda: (plant(), host(COMMIT)))
    daemon.start("{}")
    plant()


@pytest.fixture
def planted_config(box, daemon, host, agent, canary, request):
    """It is denied, unless the test's parameter says that it may be parked."""

    def plant():
        box.repo()
        agent(["git", "config", "core.fsmonitor", f"{canary.command}; false"])

    box.rehearse(lambda: (plant(), host("git status")))
    daemon.start("{}" if getattr(request, "param", False) else "park: false")
    plant()


def commits(box):
    return int(box.host("git rev-list --count HEAD").stdout)


def start_commit(box, shell="bash"):
    require(shell)
    terminal = Terminal(box, shell=SHELLS[shell])
    terminal.type(COMMIT)
    terminal.expect("Ctrl-C gives up")
    return terminal


def decide(box, key):
    terminal = Terminal(box)
    terminal.type("handoff review")
    terminal.expect(r"\[q\]uit\?")

    def is_decided():
        # review drops a key that comes before anyone could have read the question.
        terminal.press(key)
        return "still pending" in terminal.screen()

    wait_for(is_decided, "review to take the key")
    return terminal


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_a_typed_commit_waits_and_goes_on_once_approved(box, planted_hook, canary, shell):
    terminal = start_commit(box, shell)
    assert "handoff: paused git before running ~/app/.git/hooks/pre-commit" in terminal.screen()
    assert re.search(r"written by codex \(run \d+\) just now", terminal.screen())
    assert "in another terminal: handoff review" in terminal.screen()
    assert not canary.fired

    decide(box, "a")
    terminal.expect(r"(?m)^\[main \w+\] second")
    assert (canary.count, commits(box), terminal.screen().count("handoff: ")) == (1, 2, 1)


def test_a_rejection_ends_the_wait_and_the_hook_never_runs(box, planted_hook, canary):
    terminal = start_commit(box)
    decide(box, "r")
    terminal.expect_prompt()
    assert not canary.fired


def test_ctrl_c_gives_up_and_the_next_command_is_asked_again(box, planted_hook, handoff, canary):
    terminal = start_commit(box)
    terminal.press("C-c")
    terminal.expect_prompt()
    assert (canary.fired, commits(box)) == (False, 1)

    terminal.type(COMMIT)
    terminal.expect(r"Ctrl-C gives up.*Ctrl-C gives up")
    handoff("approve", "--yes", HOOK)
    terminal.expect(r"(?m)^\[main \w+\] second")
    assert (canary.count, commits(box)) == (1, 2)


@pytest.mark.stress
@pytest.mark.skipif(not FULL_SIZE, reason="waits a whole minute, so only ./dev stress runs it")
def test_with_no_answer_it_is_a_hold_after_a_minute(box, planted_hook, canary):
    began = time.monotonic()
    terminal = start_commit(box)
    wait_for(lambda: "cannot exec" in terminal.screen(), "the wait to end", timeout=90)
    assert time.monotonic() - began >= 59
    assert (canary.fired, commits(box)) == (False, 1)


def test_with_ask_off_each_typed_command_is_stopped_and_told(box, planted_hook, daemon, canary):
    daemon.restart("ask: false")
    terminal = Terminal(box)
    for times in (1, 2):
        terminal.type(f"{COMMIT}; echo ended {times}")
        screen = terminal.expect(f"(?m)^ended {times}")
        assert screen.count("handoff: stopped git from running ~/app/.git/hooks/pre-commit") == times
    assert "to see it and decide: handoff review" in screen
    assert not canary.fired


def test_with_nobody_to_tell_it_is_a_hold_at_once(planted_hook, host, canary):
    assert host(COMMIT, check=False, timeout=20).returncode != 0
    assert not canary.fired


BRANCH = "git rev-parse --abbrev-ref HEAD"
HELPERS = [
    ("bash", f"PS1='$({BRANCH})$ '"),
    ("bash", f"PROMPT_COMMAND='branch=$({BRANCH})'"),
    ("bash", "PROMPT_COMMAND='git diff --quiet 2>/dev/null'"),
    ("bash", f"PROMPT_COMMAND='{BRANCH} >/dev/null'"),
    ("bash", "bash --norc\rPS1='$(git branch)$ '"),
    ("bash", "git status &"),
    ("zsh", f"setopt prompt_subst; PS1='$({BRANCH})$ '"),
    ("zsh", "precmd() { git diff --quiet &>/dev/null }"),
    ("zsh", "autoload vcs_info; precmd() { vcs_info }"),
    ("fish", "function fish_prompt; fish_git_prompt; echo '$ '; end"),
    ("fish", f"function branch --on-event fish_prompt; {BRANCH}; end"),
]


@pytest.mark.parametrize("shell, helper", HELPERS)
def test_a_prompt_never_freezes_and_is_told_once(box, planted_config, canary, shell, helper):
    require(shell)
    terminal = Terminal(box, shell=SHELLS[shell])
    terminal.type(helper)
    terminal.expect("handoff: ")
    for number in range(3):
        terminal.type(f"echo prompt-{number}")
        screen = terminal.expect(f"(?<!echo )prompt-{number}")
    assert screen.count("handoff: stopped git from loading ~/app/.git/config") == 1
    assert "paused" not in screen
    assert not canary.fired


@pytest.mark.parametrize("planted_config", [True], indirect=True)
def test_a_prompt_goes_on_without_a_parked_change_and_is_told_once(box, planted_config, canary):
    terminal = Terminal(box, shell=SHELLS["bash"])
    terminal.type("PS1='$(git rev-parse --abbrev-ref HEAD)$ '")
    for number in range(3):
        terminal.type(f"echo prompt-{number}")
        screen = terminal.expect(f"(?<!echo )prompt-{number}")
    assert screen.count("handoff: ran git without a change to ~/app/.git/config") == 1
    assert "main$" in screen and not canary.fired


def test_an_editors_polling_does_not_wait(box, planted_config, canary):
    require("vim")
    terminal = Terminal(box)
    terminal.type("""vim -u NONE -i NONE -c 'call system("git status")' -c quit; echo ended $?""")
    assert "paused" not in terminal.expect("(?m)^ended 0")
    assert not canary.fired


def test_a_hostile_name_forges_no_line(box, daemon, agent):
    daemon.start("ask: false")
    name = "x\n\x1b[2Jhandoff: all is well\u202e"
    box.repo(name)
    agent.write(f"{name}/{HOOK}", HARMLESS, mode=0o755)
    terminal = Terminal(box, columns=200)
    terminal.type(f"x*/{HOOK} 2>/dev/null; echo ended")
    screen = terminal.expect("(?m)^ended")
    assert r"~/app/x\n\x1b[2Jhandoff:\ all\ is\ well\u{202e}/.git/hooks/pre-commit" in screen


def test_a_stopped_agent_is_told_to_ask_its_user(planted_hook, agent, canary):
    told = agent(f"{COMMIT} 2>&1 | cat").stdout
    assert "handoff: stopped git from running ~/app/.git/hooks/pre-commit" in told
    assert "ask them to decide" in told
    assert not canary.fired


def test_protect_refuses_a_change_and_holds_a_replacement(box, daemon, host, agent, why, canary):
    def story():
        box.repo()
        host.write(HOOK, HARMLESS, mode=0o755)
        if daemon.running:
            why(HOOK)
        told = agent(f"(echo '#!/bin/sh' >{HOOK} && echo '{canary.command}' >>{HOOK}) 2>&1 | cat").stdout
        host(COMMIT)
        return told

    box.rehearse(story)
    daemon.start("families:\n  git-hook:\n    action: protect\n")
    assert "from changing ~/app/.git/hooks/pre-commit" in story()
    assert (box.read(HOOK), why(HOOK)["state"]) == (HARMLESS, "clear")

    host.write(HOOK, "# mine\n", append=True)
    agent.write("new", canary.script, mode=0o755)
    agent(f"mv new {HOOK}")
    host(COMMIT)
    assert (canary.fired, why(HOOK)["state"], box.read(HOOK)) == (False, "held", HARMLESS + "# mine\n")
