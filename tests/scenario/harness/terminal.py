"""A real terminal: a private tmux with one pane, in which a user types."""

from __future__ import annotations

import itertools
import re
from typing import TYPE_CHECKING

import pytest

from .system import require, wait_for

if TYPE_CHECKING:
    from .box import Box

# The screen ends like this while `handoff review` waits for a key.
QUESTION = r"\[q\]uit\?$"


class Terminal:
    numbers = itertools.count()

    def __init__(self, box: Box, columns: int = 100, rows: int = 40, shell: str = "PS1='$ ' exec bash --norc") -> None:
        """Starts alice's `shell` in ~/app, and waits for its prompt, which must be "$"."""
        require("tmux")
        self.box = box
        self.socket = box.outside / f"tmux-{next(self.numbers)}"
        self.tmux("-u", "-f", "/dev/null", "new-session", "-d", "-x", columns, "-y", rows, shell)
        self.expect_prompt()

    def tmux(self, *args: object) -> str:
        return self.box.host(["tmux", "-S", self.socket, *args]).stdout

    def screen(self, colors: bool = False) -> str:
        """What is in sight, with no scrolling back."""
        return self.tmux("capture-pane", "-p", *(["-e"] if colors else [])).rstrip()

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)

    def type(self, line: str) -> None:
        self.tmux("send-keys", "-l", line, ";", "send-keys", "Enter")

    def expect(self, pattern: str) -> str:
        """Waits until the screen matches, and returns it."""
        try:
            return wait_for(lambda: re.search(pattern, self.screen(), re.DOTALL), repr(pattern)).string
        except pytest.fail.Exception:
            pytest.fail(f"{pattern!r} did not appear in:\n{self.screen()}")

    def expect_prompt(self) -> str:
        return self.expect(r"(^|\n)\$$")
