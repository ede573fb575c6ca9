"""An agent, the host and an editor take turns at one file, in a seeded order. Then it is rejected and restored.

Each piece of text has a name of its own, so the test knows whose it is without asking the daemon.
HANDOFF_TEST_SEED and HANDOFF_TEST_ROUNDS give other stories, and more of them.
"""

import json
import os
import random
from collections import Counter
from dataclasses import dataclass
from typing import Callable

import pytest

from harness.stories import Session, StandIn

SEED = os.environ.get("HANDOFF_TEST_SEED", "1")
ROUNDS = int(os.environ.get("HANDOFF_TEST_ROUNDS", "12"))


@dataclass
class Piece:
    name: str
    author: str
    runs: bool
    addition: "Piece | None" = None  # what someone else later typed into it

    def __str__(self):
        return self.name + (f"-{self.addition.name}" if self.addition else "")


@dataclass
class Syntax:
    path: str  # of round number {}
    render: Callable[[list[Piece]], str]
    separable: bool = True  # whether two writers' directives can stand side by side


def lines(runs, harmless, head=""):
    """In the two patterns, @ is a piece's text and % is a key or a section of its own."""

    def one(piece):
        return (runs if piece.runs else harmless).replace("@", str(piece)).replace("%", piece.name.upper()) + "\n"

    return lambda pieces: head + "".join(map(one, pieces))


def tasks(indent):
    def render(pieces):
        found = [{"label": p.name, "command": str(p), "runOptions": {"runOn": "folderOpen"}} for p in pieces if p.runs]
        return json.dumps({"tasks": found} | {p.name: str(p) for p in pieces if not p.runs}, indent=indent)

    return render


SYNTAXES = {
    "desktop": Syntax("~/.config/autostart/{}.desktop", lines("Exec=@", "X-@=1", "[Desktop Entry]\n")),
    "env": Syntax("~/.config/environment.d/{}.conf", lines("PATH=/@", "# @")),
    "frontmatter": Syntax(
        "{}/.claude/agents/a.md", lines("  %: {command: @}", "  @: 1", "---\nmcpServers:\n"), separable=False
    ),
    "gitconfig": Syntax("~/.gitconfig", lines("\t% = !@", '[x "@"]\n\ty = 1\n[alias]', "[alias]\n")),
    "jsonc": Syntax("{}/.vscode/tasks.json", tasks(2)),
    "jsonc-in-one-line": Syntax("{}/.vscode/tasks.json", tasks(None)),
    "line": Syntax("{}/.git", lambda pieces: "gitdir: /srv/" + "/".join(map(str, pieces)) + "\n", separable=False),
    "lines": Syntax("~/.ssh/authorized_keys", lines("ssh-ed25519 @", "# @")),
    "npmrc": Syntax("{}/.npmrc", lines("%:tokenHelper=@", "@=1")),
    "pipconf": Syntax("{}/pip.conf", lines("[%]\nindex-url = https://@.example", "[@]\ntimeout = 1")),
    "pth": Syntax("~/lib/site-packages/{}.pth", lines("import @", "# @")),
    "pyvenv": Syntax("{}/pyvenv.cfg", lines("home = /srv/@", "@ = 1")),
    "settings": Syntax("~/.config/frob/{}.conf", lines("set %-command @", "set @ 1")),
    "shell": Syntax("{}/.envrc", lines("@ --now", "# @"), separable=False),
    "sshconfig": Syntax("~/.ssh/config", lines("Host %\n  ProxyCommand @", "Host @\n  Port 22")),
    "start": Syntax("~/lib/site-packages/{}.start", lines("@:main", "# @")),
    "systemd": Syntax("~/.config/systemd/user/{}.service", lines("ExecStartPre=@", "X-@=1", "[Service]\n")),
    "toml": Syntax("{}/.cargo/config.toml", lines('alias.% = "run @"', "profile.@.debug = 1")),
    "yaml": Syntax("{}/.yarnrc.yml", lines("%TokenHelper: @", "@: 1")),
}


class Story:
    def __init__(self, box, writers, syntax, rng, number):
        self.box, self.writers, self.syntax, self.rng = box, writers, syntax, rng
        self.path = box.path(syntax.path.format(f"round{number}"))
        self.names = (f"r{number}n{i}x" for i in range(100))
        self.pieces, self.log, self.tangled = [], [], False

    def piece(self, author, runs):
        return Piece(author + next(self.names), author, runs)

    def save(self, author):
        self.text = self.syntax.render(self.pieces)
        self.log.append(f"{author}:\n{self.text}")
        quoted = "$'" + self.text.replace("\n", "\\n") + "'"
        if author != "mixed" and self.rng.random() < 0.3:
            self.writers[author](f"printf %s {quoted} >~/saving; mv ~/saving {self.path}")
        else:
            self.writers[author](f"printf %s {quoted} >{self.path}")
        self.state()

    def state(self):
        return self.box.daemon.call("Why", path=str(self.path))["file"]["state"]

    def edit(self, author, runs):
        own = [piece for piece in self.pieces if piece.author == author and not piece.runs and not piece.addition]
        agents = [piece for piece in self.pieces if piece.author == "agent" and not piece.addition]
        dice = 1 if runs else self.rng.random()
        if dice < 0.15 and own and len(self.pieces) > 1:
            self.pieces.remove(self.rng.choice(own))
        elif dice < 0.3 and agents and author != "agent":
            self.rng.choice(agents).addition = self.piece(author, False)
            self.tangled = True
        else:
            piece = self.piece(author, runs or self.rng.random() < 0.6)
            self.pieces.insert(self.rng.randint(0, len(self.pieces)), piece)
        self.save(author)

    def play(self):
        self.writers["host"](f"mkdir -p {self.path.parent}")
        if self.rng.random() < 0.7:
            self.edit("host", True)
        turns = [(self.rng.choice(list(self.writers)), False) for _ in range(self.rng.randint(1, 5))]
        turns.insert(self.rng.randint(0, len(turns)), ("agent", True))
        for turn in turns:
            self.edit(*turn)

    def read(self):
        return self.box.read(self.path) if self.path.exists() else ""

    def missing(self, text, *authors):
        pieces = self.pieces + [piece.addition for piece in self.pieces if piece.addition]
        return [piece.name for piece in pieces if piece.author in authors and piece.name not in text]

    def reject(self, *flags):
        """Gives the new text, or None if it was refused."""
        done = self.box.handoff("reject", "--yes", *flags, self.path, check=False)
        text = self.read()
        self.log.append(f"reject --yes {' '.join(flags)}:\n{done.stdout}{done.stderr}{text}")
        if done.returncode != 0:
            assert text == self.text
            return None

        assert not self.missing(text, "host")
        assert not self.missing(text, "mixed") or (flags and "may be your own work" in done.stdout)
        assert self.path.exists() or "removed" in done.stdout
        assert not [p for p in self.pieces if p.author == "agent" and p.runs and not p.addition and p.name in text]
        if any(p.author != "host" and p.runs and p.name in text for p in self.pieces):
            assert self.state() in ("held", "flagged"), "what an editor saved has become trusted"

        self.box.handoff("restore", self.path)
        assert self.read() == self.text and self.state() in ("held", "flagged")
        return text

    def check(self):
        if self.reject() is not None:
            self.reject()  # what was restored is known no worse than before
            return "agent's part"
        assert self.tangled or not self.syntax.separable, "the agent's part could be told, and was not taken out"
        return "refused" if self.reject("--force") is None else "asked"

    def clear(self):
        self.box.handoff("approve", "--yes", self.path)
        self.writers["host"](f"rm {self.path}")
        self.box.daemon.call("Pending")


@pytest.mark.parametrize("name", SYNTAXES)
def test_reject_loses_only_the_agents_and_restore_undoes_it(box, daemon, name):
    box.repo()
    daemon.start()
    writers = {"host": Session(box.host), "agent": Session(box.agent), "mixed": Session(StandIn(box, "code"))}
    outcomes = Counter()
    for number in range(ROUNDS):
        story = Story(box, writers, SYNTAXES[name], random.Random(f"{SEED} {name} {number}"), number)
        try:
            story.play()
            outcomes[story.check()] += 1
        except (AssertionError, pytest.fail.Exception):
            print(f"seed {SEED}, round {number}", *story.log, sep="\n")
            raise
        story.clear()
    print(name, dict(outcomes))
    assert outcomes["agent's part"] + outcomes["asked"] > 0
