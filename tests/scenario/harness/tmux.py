"""Terminals as a person has them: a private tmux server of alice's, with a real shell in each window."""

import re
import shlex

from .box import Box
from .system import require, wait_for

PROMPT = "$ "
SHELLS = {
    "bash": ["env", f"PS1={PROMPT}", "bash", "--norc"],
    "zsh": ["env", f"PS1={PROMPT}", "zsh", "-f"],
    "fish": ["fish", "--no-config", "-C", f"function fish_prompt; echo '{PROMPT}'; end"],
}


class Window:
    def __init__(self, box: Box, shell: str = "bash", columns: int = 100) -> None:
        require("tmux", shell)
        self.box = box
        size = ["-x", columns, "-y", 50]
        self.name = self._tmux("new-session", "-dP", *size, "exec " + shlex.join(SHELLS[shell])).strip()
        self.wait_for_prompt()

    def _tmux(self, *args: object) -> str:
        return self.box.host(["tmux", "-f", "/dev/null", "-S", self.box.outside / "tmux", *args]).stdout

    @property
    def text(self) -> str:
        lines = self._tmux("capture-pane", "-pJ", "-S", "-", "-t", self.name).splitlines()
        return "\n".join(line.rstrip() for line in lines).rstrip()

    def press(self, *keys: str) -> None:
        self._tmux("send-keys", "-t", self.name, *keys)

    def type(self, line: str) -> None:
        self.press("-l", line + "\r")

    def wait_for(self, pattern: str, timeout: float = 20) -> str:
        """Until the regular expression is on the screen, which it returns."""
        try:
            return wait_for(lambda: re.search(pattern, self.text, re.MULTILINE), repr(pattern), timeout).string
        except BaseException:
            print(self.text)
            raise

    def wait_for_prompt(self, timeout: float = 20) -> str:
        return self.wait_for(r"^.{0,20}\$\Z", timeout)
