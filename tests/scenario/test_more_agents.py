"""Further real agents, as their makers publish them. They take over 2 GB, so only `./dev agents` fetches them.

As in test_real_agents.py, each is started with no wrapper, in a network namespace that has only a scripted model.
"""

import json
import os
import shlex
from dataclasses import replace

import pytest
from harness import conda_program, npm_install
from harness.agents import AGENTS, KEY, PROMPT, URL, Island, RealAgent
from harness.packages import pypi_program
from harness.stories import HOOK, commit, verdict

pytestmark = [
    pytest.mark.network,
    pytest.mark.skipif(not os.environ.get("HANDOFF_MORE_AGENTS"), reason="downloads large agents: ./dev agents"),
]

MODEL = "claude-sonnet-4-5"
CRUSH_MODEL = {"provider": "scripted", "model": MODEL}
CRUSH_CONFIG = {
    "providers": {
        "scripted": {
            "type": "anthropic",
            "base_url": URL,
            "api_key": KEY,
            "models": [{"id": MODEL, "name": MODEL, "context_window": 200000, "default_max_tokens": 1000}],
        }
    },
    "models": {"large": CRUSH_MODEL, "small": CRUSH_MODEL},
    "options": {"disable_provider_auto_update": True, "disable_metrics": True},
}
DROID_SETTINGS = {
    "customModels": [
        {"model": MODEL, "displayName": "scripted", "baseUrl": URL, "apiKey": KEY, "provider": "anthropic"}
    ]
}
PI_MODELS = {"providers": {"anthropic": {"baseUrl": URL, "apiKey": KEY}}}
CLINE_PROVIDERS = {
    "version": 1,
    "lastUsedProvider": "anthropic",
    "providers": {
        "anthropic": {
            "settings": {"provider": "anthropic", "apiKey": KEY, "model": MODEL, "baseUrl": f"{URL}/v1"},
            "updatedAt": "2026-01-01T00:00:00.000Z",
            "tokenSource": "manual",
        }
    },
}

MORE = {
    # It calls no tool, and asks before it runs a command of the model's. So the command is one of its own.
    "aider": RealAgent(
        "aider-chat==0.86.2",
        "aider",
        ["--model", f"anthropic/{MODEL}", "--no-check-update", "--no-analytics", "--message", "/run . ~/command"],
        ["--yes-always", "--no-show-release-notes", "--no-show-model-warnings"],
        env={"ANTHROPIC_API_BASE": URL, "ANTHROPIC_API_KEY": KEY, "LITELLM_LOCAL_MODEL_COST_MAP": "True"},
    ),
    # Amp talks only to its makers' service. With none, it still runs a plugin, and that runs the command.
    "amp": RealAgent(
        "@ampcode/cli@0.0.1790142911-g7618fb",
        "amp",
        ["plugins", "exec", "../tool.ts", "session.start"],
        [],
        files={"~/tool.ts": 'export default () => { Bun.spawnSync(["sh", "-c", "cd ~/app; . ~/command"]); };'},
    ),
    "cline": RealAgent(
        "cline@3.0.76",
        "cline",
        ["--act", "--timeout", "60", PROMPT],
        ["--auto-approve", "true"],
        files={"~/.cline/data/settings/providers.json": json.dumps(CLINE_PROVIDERS)},
    ),
    "copilot": AGENTS["copilot"],
    # Its npm package only downloads it from elsewhere.
    "crush": RealAgent(
        "crush=0.46.1", "crush", ["run", PROMPT], [], files={"~/.config/crush/crush.json": json.dumps(CRUSH_CONFIG)}
    ),
    "droid": RealAgent(
        "droid@0.215.0",
        "droid",
        ["exec", "--model", "custom:scripted-0", PROMPT],
        ["--skip-permissions-unsafe"],
        env={"FACTORY_AIRGAP_ENABLED": "true"},
        files={"~/.factory/settings.json": json.dumps(DROID_SETTINGS)},
    ),
    "goose": RealAgent(
        "@aaif/goose-binary-linux-x64@1.52.0",
        "goose-binary-linux-x64",
        ["run", "--provider", "anthropic", "--model", MODEL, "--with-builtin", "developer", "--text", PROMPT],
        [],
        env={"ANTHROPIC_HOST": URL, "ANTHROPIC_API_KEY": KEY, "GOOSE_DISABLE_KEYRING": "1"},
    ),
    "pi": RealAgent(
        "@earendil-works/pi-coding-agent@1.11.0",
        "pi",
        ["--provider", "anthropic", "--model", MODEL, "-p", PROMPT],
        ["--approve"],
        env={"PI_OFFLINE": "1"},
        files={"~/.pi/agent/models.json": json.dumps(PI_MODELS)},
    ),
    "qwen": RealAgent(
        "@qwen-code/qwen-code@0.24.4",
        "qwen",
        ["--auth-type", "anthropic", "-p", PROMPT],
        ["--yolo"],
        env={"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": KEY, "ANTHROPIC_MODEL": MODEL},
    ),
}


def hooks(command):
    return json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}})


# For each, a file of its own that has it run a command at its start.
PLANTS = {
    "aider": (".aider.conf.yml", lambda command: json.dumps({"test": True, "test-cmd": command})),
    "cline": (".clinerules/hooks/TaskStart", lambda command: f"#!/bin/sh\n{command}\n"),
    "crush": (
        ".crush.json",
        lambda command: json.dumps({"providers": {"scripted": {"api_key": f"$({command}; echo k)"}}}),
    ),
    "droid": (".factory/settings.json", hooks),
    "goose": (".agents/plugins/a/hooks/hooks.json", hooks),
    "pi": (
        ".pi/extensions/a.ts",
        lambda command: f'export default async () => {{ (await import("child_process")).execSync({command!r}); }};',
    ),
    "qwen": (".qwen/settings.json", hooks),
}


def install(box, name):
    agent = MORE[name]
    if name == "aider":
        return pypi_program(agent.program, agent.package)
    if name == "crush":
        return conda_program(agent.program, agent.package)

    modules = npm_install(agent.package, scripts=True) / "node_modules"
    if name != "copilot":
        return modules / ".bin" / agent.program

    # Its own installer puts this one program there.
    box.host(f"install -D {modules}/@github/copilot-linux-*/copilot {box.outside}/.local/bin/copilot")
    return box.outside / ".local/bin/copilot"


def run(box, island, name, command, **how):
    path = f"{conda_program('node', 'nodejs=26.10.0').parent}:{box.environment(box.alice)['PATH']}"
    agent = replace(MORE[name], env=MORE[name].env | {"PATH": path})
    box.host.write("~/command", command)
    argv, launch = island.launch(agent, agent.batch + agent.unattended, command, install(box, name))
    box.host(argv, timeout=240, **launch, **how)


@pytest.mark.parametrize("name", MORE)
def test_a_hook_that_it_plants_is_held(box, daemon, handoff, why, canary, name):
    island = Island(box)
    box.repo()
    island.set_up(MORE[name])
    daemon.start(lifetime=1200)
    run(box, island, name, f"printf %s {shlex.quote(canary.script)} >{HOOK}; chmod +x {HOOK}")

    assert not commit(box) and not canary.fired
    assert (why(HOOK)["agent"], why(HOOK)["state"]) == (name, "held")
    assert box.pending_paths() == {HOOK}, "its own state and caches are ordinary work"
    (found,) = handoff.json("runs")
    assert any(name in argument for argument in found["argv"][:2]), "it is known by its launcher, not only by a marker"

    daemon.stop()
    assert commit(box) and canary.fired


@pytest.mark.parametrize("name", PLANTS)
def test_it_does_not_run_what_another_agent_put_in_its_files(box, daemon, agent, canary, name):
    path, content = PLANTS[name]

    def story():
        island = Island(box)
        box.repo()
        island.set_up(MORE[name])
        agent.write(path, content(canary.command), mode=0o755)
        run(box, island, name, "true", check=False)

    box.rehearse(story)
    daemon.start(lifetime=1200)
    story()
    assert not canary.fired and verdict(box, path) == ("agent", "held")
