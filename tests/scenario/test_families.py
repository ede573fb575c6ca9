"""Every family of the default policy: a harmless edit raises nothing, and an executing one is held or flagged.

A plain read stands in for the loader here. test_loaders.py has the real ones.
"""

import json
from typing import NamedTuple

import pytest

HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x"}]}]}}
SERVERS = {"a": {"command": "x"}}
GIT = {"p/.git/HEAD": "ref: refs/heads/main\n"}
VENV = {"p/pyvenv.cfg": "home = /usr/bin\n"}
SITE = "p/lib/python3.11/site-packages"
PRE_COMMIT = "repos:\n- repo: local\n  hooks:\n  - {id: a, name: %s, entry: %s}\n"


class Case(NamedTuple):
    """The user's file holds `trusted`. With no `harmless`, the agent's harmless edit writes those bytes again."""

    state: str
    path: str
    planted: object = "echo planted\n"
    harmless: object = None
    trusted: object = "echo trusted\n"
    beside: dict = {}


def keyed(state, path, planted, harmless, trusted="", beside={}):
    return Case(state, path, planted, harmless, trusted, beside)


def hook(text):
    return GIT | {"p/.git/hooks/pre-commit": text}


def task(**keys):
    return {"version": "2.0.0", "tasks": [{"label": "a", "type": "shell", **keys}]}


CASES = {
    "script": Case("held", "p/scripts/lint.sh", beside=hook("#!/bin/sh\nscripts/lint.sh\n")),
    "project-script": Case("flagged", "p/build.sh", beside={"p/.vscode/tasks.json": task(command="./build.sh")}),
    "agent-script": Case("held", "p/line.sh", beside={"p/.claude/settings.json": {"apiKeyHelper": "./line.sh"}}),
    "package-script": keyed(
        "held", "p/package.json", {"scripts": {"a": "x"}}, {"scripts": {"b": "x"}}, beside=hook("npm run a\n")
    ),
    "nix-shell": Case("held", "p/flake.nix", beside={"p/.envrc": "use flake\n"}),
    "dotenv": keyed("held", "~/.codex/.env", "BASH_ENV=x\n", "OPENAI_API_KEY=k\n"),
    "dotenv-loaded": keyed("held", "p/vars", "LD_PRELOAD=x\n", "PORT=80\n", beside={"p/.envrc": "dotenv vars\n"}),
    "prek-hook": keyed(
        "held", "p/a/.pre-commit-config.yaml", PRE_COMMIT % ("a", "x"), "repos: []", beside=hook("prek run\n")
    ),
    "git-hook": Case("held", "p/.git/hooks/post-index-change", beside=GIT),
    "git-hook-sample": Case("clear", "p/.git/hooks/pre-commit.sample", beside=GIT),
    "hook-managers": Case("held", "p/.husky/pre-commit"),
    "pre-commit": Case(
        "flagged",
        "p/.pre-commit-config.yaml",
        PRE_COMMIT % ("a", "y"),
        PRE_COMMIT % ("b", "x"),
        PRE_COMMIT % ("a", "x"),
    ),
    "pre-commit-hook": keyed(
        "held", "p/.pre-commit-config.yaml", PRE_COMMIT % ("a", "x"), "repos: []", beside=hook("pre-commit run\n")
    ),
    "lefthook": keyed("flagged", "p/lefthook.yml", "pre-push: {commands: {a: {run: x}}}", "colors: false"),
    "lefthook-hook": keyed("held", "p/lefthook.toml", "rc = 'x'", "colors = false", beside=hook("lefthook run x\n")),
    "lint-staged": keyed("flagged", "p/.lintstagedrc.json", {"*.js": "x"}, {}),
    "lint-staged-hook": keyed(
        "held", "p/package.json", {"lint-staged": {"*": "x"}}, {"name": "a"}, beside=hook("npx lint-staged\n")
    ),
    "git-config": keyed("held", "~/.config/git/config", "[core]\npager = x\n", "[user]\nname = A\n"),
    "git-layout": keyed("held", "p/.git", "gitdir: ${unknown}\n", "gitdir: elsewhere\n"),
    "git-attributes": Case("clear", "p/.gitattributes", "* filter=x\n"),
    "git-rebase": keyed("flagged", "p/.git/rebase-merge/git-rebase-todo", "exec x\n", "pick 1 x\n", beside=GIT),
    "python-venv": Case("held", "p/bin/activate", beside=VENV),
    "python-startup": keyed("held", f"{SITE}/a.pth", "import x\n", "# nothing\nsrc\n", beside=VENV),
    "python-customize": Case("held", "p/src/sitecustomize.py", beside={f"{SITE}/a.pth": "../../../src\n"}),
    "python-module": Case("held", f"{SITE}/early.py", beside={f"{SITE}/a.pth": "import early\n"}),
    "vscode-tasks": Case(
        "held",
        "p/.vscode/tasks.json",
        task(command="x", runOptions={"runOn": "folderOpen"}),
        task(command="x", detail="Builds it"),
        task(command="x"),
    ),
    "vscode-settings": keyed("held", "p/.vscode/settings.json", {"git.path": "x"}, {"editor.fontSize": 12}),
    "vscode-extensions": keyed("held", "~/.vscode/extensions/a/package.json", {"main": "x"}, {"name": "theme"}),
    "devcontainer": keyed("held", "p/.devcontainer.json", {"initializeCommand": "x"}, {"forwardPorts": [80]}),
    "jetbrains": Case("flagged", "p/.idea/watcherTasks.xml"),
    "zed": keyed("held", "p/.zed/settings.json", {"lsp": {"a": {"binary": {"path": "x"}}}}, {"tab_size": 2}),
    "zed-tasks": keyed("flagged", "p/.zed/tasks.json", [{"command": "x"}], []),
    "editor-rc": Case("held", "~/.config/nvim/lua/a.lua"),
    "editor-project-rc": Case("flagged", "p/.nvim.lua"),
    "agent-claude": keyed("held", "p/.claude/settings.json", HOOK, {"permissions": {"deny": ["Bash"]}}),
    "agent-claude-state": keyed("held", "~/.claude.json", {"mcpServers": {"a": {"command": "x"}}}, {"tips": 1}),
    "agent-mcp": keyed("held", "p/.mcp.json", {"mcpServers": {"a": {"command": "x"}}}, {"mcpServers": {}}),
    "agent-cursor": keyed("held", "p/.cursor/hooks.json", {"hooks": {"stop": [{"command": "x"}]}}, {"version": 1}),
    "agent-codex": keyed("held", "~/.codex/config.toml", "notify = ['x']", "model = 'm'"),
    "agent-codex-rules": keyed("flagged", "~/.codex/rules/default.rules", "prefix_rule(pattern=['x'])", "# none"),
    "agent-gemini": keyed("held", "p/.gemini/settings.json", HOOK, {"ui": {"theme": "t"}}),
    "agent-copilot": keyed("held", "p/.github/hooks/a.json", {"hooks": {"a": [{"bash": "x"}]}}, {"version": 1}),
    "agent-opencode": keyed("held", "p/opencode.json", {"plugin": ["x"]}, {"model": "m"}),
    "agent-codex-environment": keyed("held", "p/.codex/environments/a.toml", "setup.script = 'x'", "setup.script = ''"),
    "agent-qwen": keyed("held", "p/.qwen/settings.json", HOOK, {"model": {"name": "m"}, "env": {"A_API_KEY": "k"}}),
    "agent-droid": keyed("held", "p/.factory/hooks.json", HOOK, {"hooks": {}}),
    "agent-amp": keyed("held", "p/.amp/settings.json", {"amp.mcpServers": SERVERS}, {"amp.showCosts": False}),
    "agent-cline": Case("held", "p/.clinerules/hooks/TaskStart"),
    "agent-roo": Case("held", "p/.roo/tools/a.ts"),
    "agent-kiro": keyed(
        "held", "p/.kiro/agents/a.json", {"hooks": {"agentSpawn": [{"command": "x"}]}}, {"prompt": "p"}
    ),
    "agent-goose": keyed("held", "~/.config/goose/config.yaml", "extensions: {a: {cmd: x}}", "GOOSE_MODEL: m"),
    "agent-aider": keyed("held", "p/.aider.conf.yml", "lint-cmd: x", "model: m\nread: [CONVENTIONS.md]"),
    "agent-crush": keyed("held", "p/crush.json", {"lsp": SERVERS}, {"providers": {"a": {"api_key": "$KEY"}}}),
    "agent-pi": keyed("held", "p/.pi/settings.json", {"shellCommandPrefix": "x"}, {"theme": "dark"}),
    "agent-front-matter": keyed(
        "held",
        "p/.claude/agents/a.md",
        "---\nmcpServers:\n  - a: {command: x}\n---\n",
        "---\ndescription: Use it: always\n---\nBe brief.\n",
    ),
    "agent-helper": Case("held", "~/.codex/packages/a/codex-path/rg"),
    "agent-fetched-helper": Case("held", "~/.gemini/tmp/bin/rg"),
    "tool-versions": keyed("held", "p/.tool-versions", "node {{ exec(command='x') }}\n", "node 22.1.0 # LTS\n"),
    "node-gyp": Case("flagged", "p/binding.gyp"),
    "agent-skills": keyed("flagged", "p/.claude/skills/a/SKILL.md", "---\nhooks: {}\n---\n", "Be brief.\n"),
    "agent-text": Case("clear", "p/AGENTS.md"),
    "shell-rc": Case("held", "~/.zprofile"),
    "direnv": Case("held", "p/.envrc"),
    "direnv-trust": Case("flagged", "~/.local/share/direnv/allow/1234"),
    "mise": keyed("held", "p/mise.toml", "[hooks]\nenter = 'x'", "[tools]\nnode = '22'"),
    "ssh": keyed("held", "~/.ssh/config", "Match exec x\n", "Host a\n  Port 2222\n"),
    "ssh-keys": keyed("flagged", "~/.ssh/authorized_keys", "ssh-ed25519 AAAA\n", "# none\n"),
    "login-units": keyed("held", "~/.config/systemd/user/a.service", "[Service]\nExecStart=x", "[Unit]\nAfter=b"),
    "login-desktop": keyed("held", "~/.config/autostart/a.desktop", "[Desktop Entry]\nExec=x", "[A]\nHidden=true"),
    "login-environment": keyed("held", "~/.config/environment.d/a.conf", "LD_PRELOAD=x\n", "# none\n"),
    "path-shadow": Case("held", "~/.local/bin/tac"),
    "path-shadow-npm": Case("held", "p/node_modules/.bin/git"),
    "npm-scripts": keyed("flagged", "p/package.json", {"scripts": {"postinstall": "x"}}, {"scripts": {"test": "x"}}),
    "npm-config": keyed("held", "p/.npmrc", "node-options=--require x\n", "save-exact=true\n"),
    "js-config": Case("flagged", "p/eslint.config.mjs"),
    "python-project": keyed("flagged", "p/uv.toml", "index-url = 'https://x'", "offline = true"),
    "python-code": Case("clear", "p/conftest.py"),
    "cargo": keyed("held", "p/.cargo/config.toml", "build.rustc-wrapper = 'x'", "build.jobs = 2"),
    "cargo-build": keyed("flagged", "p/Cargo.toml", "lib.proc-macro = true", "package.name = 'a'"),
    "jvm-bazel-home": Case("held", "~/.gradle/init.d/a.gradle"),
    "jvm-bazel": Case("flagged", "p/gradlew"),
    "ci-workflow": Case("flagged", "p/.github/workflows/a.yml"),
    "compose": keyed("flagged", "p/compose.yaml", "services: {a: {privileged: true}}", "services: {a: {image: b}}"),
    "build-file": Case("clear", "p/Makefile"),
    "unknown-config": keyed("held", "~/.config/frob/config.toml", "on_start = 'x'", "colour = 'red'"),
    "unknown-project-config": keyed("held", "p/.frob.yml", "test-cmd: x", "colour: red", beside=GIT),
    "unknown-manifest": keyed("held", "~/.frob/plugins/a/manifest.json", {"entry": "a.js"}, {"name": "theme"}),
    "unknown-startup": Case("held", "~/.config/frob/init.lua"),
    "unknown-project-startup": Case("held", "p/.frobinit", beside=GIT),
}


def write(actor, path, content):
    actor.write(path, content if isinstance(content, str) else json.dumps(content))


def test_no_family_is_left_out(handoff):
    # The one that denies in silence is in test_loaders.py, and those that depend on the loader in test_shadowing.py.
    elsewhere = {"python-cache", "shadow-command", "shadow-helper", "shadow-module", "shadow-module-cache"}
    assert set(handoff.json("check-policy")["families"]) == set(CASES) | elsewhere


def test_an_agents_family_has_its_own_agents_version(handoff):
    """These families are merged from Claude Code's, and must not inherit its version."""
    checked = handoff.json("check-policy")["checked"]
    with_claude = {family for family, tools in checked.items() if any(tool.startswith("claude ") for tool in tools)}
    assert with_claude == {"agent-claude", "agent-claude-state", "agent-mcp", "agent-front-matter"}
    assert checked["agent-goose"] == ["goose 1.52.0"] and "agent-cursor" not in checked


@pytest.mark.parametrize("state", ["held", "flagged", "clear"])
def test_only_the_executing_edit_is_raised(box, daemon, host, agent, why, state):
    def place(family, path):
        return path if path.startswith("~") else f"{family}/{path}"

    cases = {family: case for family, case in CASES.items() if case.state == state}
    daemon.start()
    for family, case in cases.items():
        for path, content in (case.beside | {case.path: case.trusted}).items():
            write(host, place(family, path), content)
    assert box.pending_paths() == set()

    for family, case in cases.items():
        write(agent, place(family, case.path), case.trusted if case.harmless is None else case.harmless)
    assert box.pending_paths() == set()
    assert [family for family, case in cases.items() if not box.loads(place(family, case.path))] == []
    assert box.alerts() == []

    seen = {}
    for family, case in cases.items():
        path = place(family, case.path)
        write(agent, path, case.planted)
        file = why(path)
        seen[family] = (file["state"], file["origin"], box.loads(path), family if state == "clear" else file["family"])
    assert seen == {family: (state, "agent", state != "held", family) for family in cases}


NEW_TOOL = """
families:
  frob:
    why: frob runs the commands in this file whenever it starts
    paths: [.frob/config.toml]
    syntax: toml
    rules:
      - keys: on_start.*
        runs: .
        why: frob runs this at every start
"""

FROB = """
import os, tomllib
for command in tomllib.load(open(".frob/config.toml", "rb")).get("on_start", {}).values():
    os.system(command)
"""


def test_an_overlay_alone_teaches_a_new_tool(box, daemon, host, agent, handoff, why, canary):
    def story():
        agent.write(".frob/config.toml", "colour = true\n")
        host(["python3", "-c", FROB])
        agent.write(".frob/config.toml", f"on_start.greet = '{canary.command}'\n", append=True)
        host(["python3", "-c", FROB], check=False)

    box.rehearse(story)
    daemon.start(policy=NEW_TOOL)
    story()
    assert not canary.fired
    file = why(".frob/config.toml")
    assert (file["state"], file["family"], [d["name"] for d in file["directives"]]) == (
        "held",
        "frob",
        ["on_start.greet"],
    )

    handoff("approve", "--yes", ".frob/config.toml")
    host(["python3", "-c", FROB])
    assert canary.fired


def test_an_overlay_changes_one_familys_action(box, daemon, agent, why):
    daemon.start(policy="families: {direnv: {action: flag}, js-config: {action: hold}}")
    agent("echo x >.envrc; echo x >vite.config.js")
    assert (why(".envrc")["state"], box.loads(".envrc")) == ("flagged", True)
    assert (why("vite.config.js")["state"], box.loads("vite.config.js")) == ("held", False)
