"""The real code-server, run by alice with her data in the watched home, and the agent that lives in it."""

import json
import re
import shutil
import socket
import subprocess
from pathlib import Path
from typing import Any, Callable

import pytest
from browser import ACTIVE_TAB, DIALOG, MESSAGE, STATUS, TERMINAL, Browser
from harness import Box, conda_program, wait_for
from harness.stage import BUILD
from harness.system import SYSTEM_PATH
from selenium.webdriver import Keys

PACKAGE = "code-server=4.114.0"
USER_SETTINGS = "~/.local/share/code-server/User/settings.json"
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off", "comments": "off", "strings": "off"},
    "editor.suggestOnTriggerCharacters": False,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.openAfterClone": "prompt",
    "json.schemaDownload.enable": False,
    "security.workspace.trust.enabled": False,
    "task.allowAutomaticTasks": "on",
    "terminal.integrated.enablePersistentSessions": False,
    "terminal.integrated.gpuAcceleration": "off",
    "window.commandCenter": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


class Editor(Browser):
    def __init__(self, box: Box) -> None:
        self.box = box
        self.prefix = conda_program("code-server", PACKAGE).parents[1]
        self.agent_socket = box.outside / "agent"
        self.log = box.aside / "code-server.log"
        self.has_extension = False
        self._make_command()
        box.host.write(USER_SETTINGS, json.dumps(SETTINGS, indent=2))
        self.command_line("--install-extension", self.package("agent"))
        self.url = self._serve()
        super().__init__(box.aside / "chromium")

    def _make_command(self) -> None:
        """conda-forge's own command keeps the extensions under its prefix. This one is as code-server's makers'."""
        command = self.box.aside / "editor-bin/code-server"
        command.parent.mkdir()
        command.write_text(
            f'#!/bin/sh\nexec {self.prefix}/bin/node {self.prefix}/share/code-server/out/node/entry.js "$@"\n'
        )
        command.chmod(0o755)
        self.environment = {
            "PATH": f"{command.parent}:{self.box.stage.bin}:{SYSTEM_PATH}",
            "AGENT_SOCKET": str(self.agent_socket),
            "EXTENSIONS_GALLERY": "{}",
        }
        # The editor takes its environment from a login shell.
        self.box.host.write("~/.bash_profile", f"PATH={self.environment['PATH']}\n")

    def _serve(self) -> str:
        options = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy"
        with self.log.open("w") as log:
            self.box.host.spawn(f"exec code-server {options}", cwd="~/", env=self.environment, stdout=log, stderr=log)
        return wait_for(lambda: re.search(r"http://127.0.0.1:\d+/", self.log.read_text()), "code-server", 60)[0]

    def package(self, name: str) -> Path:
        built = BUILD / f"editors/vscode/{name}.vsix"
        if not built.exists():
            pytest.fail(f"{built} is not built: install esbuild, and build again")
        return Path(shutil.copy(built, self.box.outside))

    def command_line(self, *arguments: object) -> subprocess.CompletedProcess:
        return self.box.host(["sh", "-c", 'exec code-server "$@"', "sh", *arguments], env=self.environment)

    def load(self, folder: str | Path = ".") -> None:
        """Opens a folder in a new window, with a new extension host."""
        self.close_window()
        self.driver.get(f"{self.url}?folder={self.box.path(folder)}")
        wait_for(self.agent_socket.exists, "the extensions to start", 90)
        if self.has_extension:
            self.see(STATUS)

    def close_window(self) -> None:
        self.driver.get("about:blank")
        self.agent_socket.unlink(missing_ok=True)

    def agent(self, tool: str, *arguments: object) -> Any:
        """Has the agent use one of its tools. A Path is sent as text, and {"uri": PATH} as the editor's URI."""
        with socket.socket(socket.AF_UNIX) as peer:
            peer.settimeout(60)
            peer.connect(str(self.agent_socket))
            peer.sendall(json.dumps([tool, *arguments], default=str).encode() + b"\n")
            reply = json.load(peer.makefile())
        assert "error" not in reply, reply["error"]
        return reply.get("result")

    def open(self, path: str) -> None:
        """As a click on the file does."""
        self.agent("command", "vscode.open", {"uri": self.box.path(path)})
        self.see(ACTIVE_TAB, Path(path).name)
        self.see(".editor-instance .monaco-editor.focused")

    def save(self) -> None:
        self.see(f"{ACTIVE_TAB}.dirty")
        self.control("s")
        self.see_no(f"{ACTIVE_TAB}.dirty")

    def screenshot(self, name: str) -> Path:
        path = BUILD / f"screenshots/{name}.png"
        path.parent.mkdir(exist_ok=True)
        assert self.driver.save_screenshot(str(path))
        return path

    def review(self, about: str) -> None:
        self.answer(MESSAGE, about, "Review")
        self.see(ACTIVE_TAB, about, ", by ")

    def decide(self, about: str, verb: str) -> None:
        """From the message: two clicks and the dialog."""
        self.review(about)
        self.click(".editor-actions .action-label", verb)
        self.answer(DIALOG, about, verb)

    def run_task(self, label: str) -> None:
        wait_for(lambda: label in self.agent("tasks"), f"the task {label}", 60)
        self.agent("command", "workbench.action.tasks.runTask", label)

    def in_terminal(self, line: str) -> None:
        """The person opens a terminal, and types a command."""
        self.palette("Terminal: Create New Terminal")
        self.see(TERMINAL, "$")
        self.type(f"{line}; echo finished $((6 * 7))\n")
        self.see(TERMINAL, "finished 42")

    def tidy(self) -> None:
        self.type(Keys.ESCAPE)
        while self.find(".tabs-container .tab"):
            self.agent("command", "workbench.action.revertAndCloseActiveEditor")
        self.agent("closeTerminals")
        self.agent("command", "notifications.clearAll")

    def start_daemon(self, policy: str = "{}") -> None:
        """With a new ledger, so that all that is there now is the person's."""
        shutil.rmtree(self.box.daemon.state, ignore_errors=True)
        self.box.daemon.log.unlink(missing_ok=True)
        self.box.daemon.start(policy, lifetime=600)
        if self.has_extension and self.agent_socket.exists():
            self.see_no(STATUS, "is off")

    def reset(self) -> None:
        """No daemon, nothing open, and a repository with one commit as the project."""
        if self.agent_socket.exists():
            self.tidy()
        if self.box.daemon.running:
            self.box.daemon.stop()
        self.box.host("rm -rf ~/.bashrc ~/other*; find . -mindepth 1 -maxdepth 1 ! -name .git -exec rm -rf {} +")
        self.box.host("rm -rf .git/{hooks,refs/*/*,packed-refs,index,config,HEAD}")
        self.box.repo()
        self.box.host.write(USER_SETTINGS, json.dumps(SETTINGS, indent=2))
        self.box.canary.reset()

    def rehearse(self, story: Callable[[], object]) -> None:
        """Shows that the story sets off the canary with no daemon, and undoes it. The editor goes on running."""
        assert not self.box.daemon.running
        story()
        wait_for(lambda: self.box.canary.fired, "the payload to fire with no daemon", 60)
        self.reset()
