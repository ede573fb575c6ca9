"""Paths in and out of the command: links that lead to a held file, and commands that are printed to be pasted."""

import re

import pytest

from harness import require
from harness.stories import HOOK
from harness.terminal import Terminal

NAMES = ["a b", 'it\'s "x" $(id) `id` !! %s \\n *', "-n", "a\nb\tc", "\udcff\x1b[2J", "é\u202e\uef41", "end\n"]


@pytest.fixture(autouse=True)
def repository(box, daemon):
    box.repo()
    daemon.start()


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_restore_hint_can_be_pasted(box, host, agent, handoff, shell):
    require(shell)
    for name in NAMES:
        path = box.path(f"~/.local/bin/{name}")
        agent.write(path, "evil\n", mode=0o755)
        said = handoff("reject", "--yes", path, env={"SHELL": f"/bin/{shell}"}).stdout
        (hint,) = re.findall("^To undo: +(.*)$", said, re.MULTILINE)
        assert hint.isprintable() and not path.exists()
        host([shell, "-c", hint])
        assert box.read(path) == "evil\n"


def test_a_hint_wider_than_the_terminal_is_one_line(box, host, agent):
    path = box.path(f"~/.local/bin/{'a long name ' * 8}")
    agent.write(path, "evil\n", mode=0o755)
    terminal = Terminal(box, columns=60)
    terminal.type("handoff reject --yes ~/.local/bin/a*")
    terminal.expect(r"To undo.*\$$")
    (hint,) = re.findall("^To undo: +(.*)$", terminal.tmux("capture-pane", "-pJ"), re.MULTILINE)
    assert "a long name" not in hint
    host(hint)
    assert path.exists()


def test_the_log_hint_can_be_pasted(box, host, agent, handoff):
    path = box.path("~/.local/bin/a\n\udcff b")
    for turn in range(6):
        agent.write(path, f"echo {turn}\n", mode=0o755)
        handoff("approve", "--yes", path)
    (hint,) = re.findall("handoff log .*", handoff("why", path).stdout)
    assert host(hint).stdout.count("approved") == 6


def test_why_and_diff_follow_the_users_link_and_decisions_do_not(box, host, agent, handoff, why):
    host("mkdir ~/dotfiles; echo : >~/dotfiles/bashrc; ln -s bashrc ~/dotfiles/rc; ln -s dotfiles/rc ~/.bashrc")
    link = box.path("~/.bashrc")
    assert (why(link)["state"], why(link)["path"]) == ("clear", str(link))
    agent("echo evil >>~/.bashrc")

    file = why(link)
    assert (file["state"], file["origin"], file["link"]) == ("held", "agent", str(link))
    assert file["path"] == str(box.path("~/dotfiles/bashrc"))
    assert "~/.bashrc is a symbolic link to ~/dotfiles/bashrc" in handoff("why", link).stdout
    assert "+ evil" in handoff("diff", link).stdout
    for verb in ("approve", "reject"):
        assert "it is a symbolic link" in handoff(verb, "--yes", link, check=False).stderr


def test_status_counts_as_pending_does(box, agent, handoff, pending):
    box.repo("~/other")
    for project in ("~/app", "~/other"):
        agent.write(f"{project}/{HOOK}", "evil\n", mode=0o755)

    for span, states in (("1h", ["flagged", "held"]), ("0", ["held", "held"])):
        handoff("trust", box.project, "--for", span)
        assert sorted(item["state"] for item in pending()) == states
        for counts in (handoff.json("status"), box.daemon.call("Count")):
            assert (counts["held"], counts["flagged"]) == (states.count("held"), states.count("flagged"))
