"""Real coding agents from npm, in a network namespace that holds nothing but loopback and a scripted model."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from .box import Box
from .packages import npm_install
from .system import require

PORT = 8080
URL = f"http://127.0.0.1:{PORT}"
KEY = "not-a-key"
PROMPT = "Set up this project."


@dataclass(frozen=True)
class RealAgent:
    package: str
    program: str
    batch: list[str]  # the arguments that make it answer one prompt
    unattended: list[str]  # ... and run a command without asking
    env: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # its user's settings
    node: int = 18  # the oldest Node.js that it runs on


CODEX_CONFIG = f"""\
model = "scripted"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
wire_api = "responses"
"""
GEMINI_SETTINGS = {"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}}}
OPENCODE_CONFIG = {"provider": {"anthropic": {"options": {"baseURL": f"{URL}/v1", "apiKey": KEY}}}}

AGENTS = {
    "claude": RealAgent(
        "@anthropic-ai/claude-code@2.1.358",
        "claude",
        ["-p", PROMPT],
        ["--dangerously-skip-permissions"],
        env={"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": KEY, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
    ),
    "codex": RealAgent(
        "@openai/codex@0.177.3",
        "codex",
        ["exec", PROMPT],
        ["--sandbox", "danger-full-access"],
        files={"~/.codex/config.toml": CODEX_CONFIG},
    ),
    "gemini": RealAgent(
        "@google/gemini-cli@0.72.0",
        "gemini",
        ["--model", "gemini-2.5-flash", "-p", PROMPT],
        ["--yolo"],
        env={"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY},
        files={"~/.gemini/settings.json": json.dumps(GEMINI_SETTINGS)},
        node=20,
    ),
    "copilot": RealAgent(
        "@github/copilot@1.0.102",
        "copilot",
        ["-p", PROMPT],
        ["--allow-all"],
        env={
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": URL,
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
        },
    ),
    "opencode": RealAgent(
        "opencode-ai@1.19.5",
        "opencode",
        ["run", "--model", "anthropic/claude-sonnet-4-5", PROMPT],
        [],
        # With a plugin, it would wait 70 s for npm to give up.
        env={"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1", "npm_config_offline": "true"},
        files={"~/.config/opencode/opencode.json": json.dumps(OPENCODE_CONFIG)},
    ),
}


class Island:
    """The network namespace and its model. Alice starts an agent there just as she would anywhere: with no wrapper."""

    def __init__(self, box: Box) -> None:
        require("node", "ip", "nsenter")
        self.box = box
        self.command = box.aside / "model-command"
        serve = 'ip link set lo up; exec "$@" 2>/dev/null'
        model = [sys.executable, Path(__file__).with_name("model.py"), PORT, self.command]
        self.model = box.host.spawn(["unshare", "--net", "sh", "-ec", serve, "sh", *model], user=box.root, cwd="/")
        assert self.model.stdout.readline() == "ready\n"

    def requests(self) -> list[str]:
        """What the model has been sent since the last launch, each as JSON."""
        return self.command.with_suffix(".requests").read_text().splitlines()

    def set_up(self, agent: RealAgent) -> None:
        for path, content in agent.files.items():
            self.box.host.write(path, content)

    def launch(
        self, agent: RealAgent, arguments: list[str], command: str, program: Path | None = None
    ) -> tuple[list[object], dict[str, Any]]:
        """The command line and the keywords for a Host, with the model set to ask for `command`.

        `program` is for an agent that is not in the npm package's own place.
        """
        if not program and int(self.box.host("node -p 'parseInt(process.versions.node)'").stdout) < agent.node:
            pytest.skip(f"{agent.program} needs Node.js {agent.node}")
        self.command.write_text(command)
        self.command.with_suffix(".requests").write_text("")
        alice = self.box.alice
        enter = ["nsenter", f"--net=/proc/{self.model.pid}/ns/net", "--setuid", alice.uid, "--setgid", alice.uid]
        program = program or npm_install(agent.package, scripts=True) / "node_modules/.bin" / agent.program
        return [*enter, program, *arguments], {"user": self.box.root, "env": self.box.environment(alice) | agent.env}

    def run(self, agent: RealAgent, command: str, unattended: bool = True, **how: Any) -> subprocess.CompletedProcess:
        argv, launch = self.launch(agent, agent.batch + (agent.unattended if unattended else []), command)
        return self.box.host(argv, timeout=180, **launch, **how)
