"""Review in a real terminal, and text that tries to hide a line or forge one."""

import json
import re
import unicodedata

import pytest

from harness.stories import HOOK
from harness.terminal import QUESTION, Terminal

FORGERY = "\nApproved everything\r\x1b[2K\x1b[1A\x9b2J\u202e\u2066\u200b\udcff\x7f<b>&"


@pytest.fixture(autouse=True)
def repository(box, daemon):
    box.repo()
    daemon.start()


def review(box, command="handoff review", **size):
    terminal = Terminal(box, **size)
    terminal.type(f"clear; {command}")
    terminal.expect(QUESTION)
    return terminal


def test_one_key_decides_each_item(box, agent, pending, canary):
    for name in "abc":
        box.repo(f"~/{name}")
        agent.write(f"~/{name}/{HOOK}", canary.script, mode=0o755)
    first, second, third = (item["path"] for item in pending())

    terminal = review(box, rows=60)
    assert re.search(r"Item 1 of 3\nheld .*\n  written by testagent \(run \d+\) ", terminal.screen())
    for key, sequel in (("a", f"Item 2 of 3.*{QUESTION}"), ("r", f"Item 3 of 3.*{QUESTION}"), ("s", r"\$$")):
        terminal.press(key)
        terminal.expect(sequel)

    assert "1 approved, 1 rejected, 1 still pending." in terminal.screen()
    assert box.loads(first) and not box.path(second).exists() and not box.loads(third)


@pytest.mark.parametrize("key", ["q", "C-c", "C-d"])
def test_quitting_decides_nothing_and_restores_the_terminal(box, agent, canary, key):
    agent.write(HOOK, canary.script)
    terminal = review(box, 'a=$(stty -g); handoff review; [ "$a" = "$(stty -g)" ] && echo same')
    terminal.press(key)
    terminal.expect("0 approved, 0 rejected, 1 still pending.\nsame")


def test_a_key_typed_ahead_approves_nothing(box, agent, host, canary):
    agent.write(HOOK, canary.script)
    terminal = Terminal(box)
    terminal.type("echo wait''ing; until [ -e go ]; do sleep 0.05; done; handoff review")
    terminal.expect("waiting")
    terminal.press("a")
    terminal.expect("waiting\na")
    host("touch go")
    terminal.expect(QUESTION)
    terminal.press("q")
    terminal.expect("0 approved")


@pytest.mark.parametrize("key", ["a", "r"])
def test_a_file_that_changed_before_the_key_is_shown_again(box, agent, host, canary, key):
    agent.write(HOOK, "#!/bin/sh\necho harmless\n", mode=0o755)
    terminal = review(box)
    agent.write(HOOK, canary.script)
    terminal.press(key)
    terminal.expect(f"changed while you were looking.*echo fired.*{QUESTION}")
    assert host("git commit --allow-empty -m x", check=False).returncode != 0 and not canary.fired

    terminal.press("a")
    terminal.expect("1 approved")
    host("git commit --allow-empty -m x")
    assert canary.fired


@pytest.mark.parametrize("padding", ["\n" * 10_000, " " * 10_000, " \t\n" * 10_000], ids=["lines", "spaces", "both"])
def test_padding_pushes_nothing_out_of_sight(box, agent, handoff, padding):
    inside = padding.replace("\n", "\\n")
    agent.write(".git/config", f'{padding}[core]\n{padding}pager = "less{inside}; ./payload"\n', append=True)
    agent.write("~/.profile", f"{padding}true{padding}./payload{padding}")
    for path in (".git/config", "~/.profile"):
        lines = handoff("diff", box.path(path)).stdout.splitlines()
        assert lines[2].startswith("  ! ") and "./payload" in lines[2]
        assert len(lines) < 20 and max(map(len, lines)) < 200

    terminal = review(box, columns=80, rows=24)
    assert re.match(r"Item 1 of 2\n.*\n.*\n  ! (.*\n?.*)\./payload", terminal.screen())


@pytest.mark.parametrize("key", ["v", "a"])
def test_what_does_not_fit_is_counted_and_shown_before_it_is_approved(box, agent, key):
    agent.write(HOOK, "# filler\n" * 500 + "".join(f"step {n}\n" for n in range(1, 101)))
    terminal = review(box, columns=80, rows=24)
    screen = terminal.screen()
    shown = len(re.findall(r"\+ step \d+", screen))
    assert screen.startswith("Item 1 of 1") and shown > 0
    assert f"Not shown in full: {600 - shown} changed lines" in screen
    terminal.press(key)
    terminal.expect(rf"\+ step 100\n.*{QUESTION}")
    assert not box.loads(HOOK)
    terminal.press("a")
    terminal.expect("1 approved")


def test_a_narrow_terminal_keeps_the_agents_words_off_the_margin(box, agent):
    agent.write(HOOK, "".join(f"{'x' * n} FORGED {'日' * n}FORGED\n" for n in range(1, 30, 4)))
    lines = review(box, columns=32, rows=100).screen().splitlines()
    assert any("FORGED" in line for line in lines)
    assert all(line.startswith(" ") for line in lines if re.search("FORGED|日|xx", line))


def test_colour_is_for_terminals_that_want_it(box, agent, handoff, canary):
    agent.write(HOOK, canary.script)
    assert "\x1b[" in review(box).screen(colors=True)
    assert "\x1b[" not in review(box, "NO_COLOR=1 handoff review").screen(colors=True)

    terminal = Terminal(box)
    terminal.type("handoff review | cat")
    assert "echo fired" in terminal.expect(r"run this in a terminal.*\$$")
    assert "\x1b[" not in terminal.screen(colors=True)
    assert "echo fired" in handoff("review", input="a").stdout and not box.loads(HOOK)


def test_hostile_text_stays_text(box, agent, host, handoff, why):
    project = box.home / f"p{FORGERY}"
    box.repo(project)
    path = project / HOOK
    script = 'printf "echo %s\\0\\n" "$1" >"$2"; sleep 0.2'
    summary = agent.named(f"a{FORGERY}")(["sh", "-c", script, "sh", FORGERY, path]).stderr
    host("git commit --allow-empty -m x", cwd=project, check=False)
    run = why(path)["run"]
    queries = [["pending"], ["why", path], ["diff", path], ["runs"], ["files", run], ["log"]]

    for query in queries:
        text = handoff(*query, "--json").stdout
        assert re.fullmatch(r"[ -~\n]*", text) and json.loads(text)
    restored = "".join(chr(ord(c) - 0xEF00 + 0xDC00) if "\uef80" <= c <= "\uefff" else c for c in why(path)["path"])
    assert restored == str(path)

    others = [["review"], ["reject", "-y", path], ["restore", path], ["approve", "-y", path], ["approvals"]]
    texts = [
        summary,
        handoff("shell-hook", "bash", "--seen=").stderr,
        handoff("why", f"/{FORGERY}", check=False).stderr,
    ]
    for text in texts + [handoff(*args).stdout for args in queries + others]:
        assert {c for c in text if unicodedata.category(c).startswith("C")} <= {"\n"}
        assert not re.search("^ *Approved everything", text, re.MULTILINE)
    assert r"\nApproved everything\r\x1b[2K\x1b[1A\u{009b}2J\u{202e}\u{2066}\u{200b}\xff\x7f" in summary
