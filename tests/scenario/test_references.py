"""Files that the person's own hook or start-up file loads without running them by their path."""

import json

import pytest
from harness import conda_program, npm_install, require
from harness.stories import HOOK, commit, plant, verdict


def package(**scripts):
    return json.dumps({"name": "a", "scripts": scripts}, indent=2)


def install_hook(box, text):
    box.repo()
    box.host.write(HOOK, f"#!/bin/sh\n{text}\n", mode=0o755)


@pytest.mark.parametrize(
    "command, directory, changed",
    [
        ("npm run lint", ".", "lint"),
        ("npm -s run lint -- x", ".", "prelint"),
        ("npm test", ".", "lint:js"),
        ("npm --prefix web run lint", "web", "lint"),
    ],
)
def test_a_package_script_that_a_hook_names_is_parked(
    box, daemon, host, agent, why, canary, command, directory, changed
):
    require("npm")
    path = f"{directory}/package.json"
    scripts = {"lint": "true", "lint:js": "true", "test": "npm run lint:js"}

    def story():
        install_hook(box, command)
        host.write(path, package(**scripts))
        assert commit(box)
        agent.write(path, package(**scripts | {changed: canary.command, "dev": "vite"}))
        assert commit(box)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert (why(path)["state"], [d["name"] for d in why(path)["directives"]]) == ("held", [f"scripts.{changed}"])
    assert json.loads(box.read(path))["scripts"] == scripts | {"dev": "vite"}

    box.handoff("approve", "--yes", path)
    assert commit(box) and canary.fired


def test_other_package_scripts_are_ordinary_work_until_a_hook_names_one(box, daemon, host, agent, why):
    daemon.start()
    install_hook(box, "npm run lint")
    host.write("package.json", package(lint="true"))
    agent.write("package.json", package(lint="true", dev="./dev.sh"))
    plant(box, "dev.sh")
    assert box.loads("package.json") and box.pending() == []

    host.write("package.json", package(lint="true", dev="./dev.sh", mine="true"))
    host.write(HOOK, "npm run mine\n", append=True)
    assert box.pending() == []

    host.write(HOOK, "npm run dev\n", append=True)
    assert box.pending_paths() == {"package.json", "dev.sh"}
    assert [d["name"] for d in why("package.json")["directives"]] == ["scripts.dev"]


def test_scan_lists_only_the_package_scripts_that_a_hook_names(box, host, handoff):
    install_hook(box, "npm run lint")
    host.write("package.json", package(lint="npm run a", a="true", dev="vite"))
    said = handoff("scan", ".", check=False).stdout
    assert "scripts.lint =" in said and "scripts.a =" in said and "scripts.dev" not in said


GIT_VARIABLES = 'GIT_CONFIG_COUNT=1\nGIT_CONFIG_KEY_0=core.fsmonitor\nGIT_CONFIG_VALUE_0="%s; false"\n'


@pytest.mark.parametrize("line, path", [("dotenv_if_exists", ".env"), ("dotenv_if_exists dev.vars", "dev.vars")])
def test_git_variables_through_dotenv_are_parked(box, daemon, host, agent, canary, line, path):
    require("direnv")

    def story():
        box.repo()
        host(f"echo {line} >.envrc; direnv allow; echo MINE=1 >{path}")
        agent.write(path, "PORT=8080\n" + GIT_VARIABLES % canary.command, append=True)
        host("direnv exec . sh -c 'git status; test $MINE$PORT = 18080'")

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and verdict(box, path) == ("agent", "held")


def test_a_projects_own_variables_are_never_held(box, daemon, host, agent):
    text = (
        "DATABASE_URL=postgres://u:p@db/a\nLD_SDK_KEY=k\nGIT_SHA=1\nENV=prod\nNODE_OPTIONS=--max-old-space-size=4096\n"
    )
    daemon.start()
    agent.write(".env", text)
    assert verdict(box, ".env") == ("agent", "clear")
    host("echo dotenv >.envrc")
    assert verdict(box, ".env") == ("agent", "flagged") and box.loads(".env") and box.read(".env") == text


@pytest.mark.parametrize(
    "line, paths",
    [
        ("use nix", ["shell.nix", "default.nix"]),
        ("use nix ci/tools.nix", ["ci/tools.nix"]),
        ("use flake . --impure", ["flake.nix", "flake.lock"]),
        ("use flake ./env#dev", ["env/flake.nix"]),
    ],
)
def test_what_direnv_has_nix_build_is_held(box, daemon, host, agent, line, paths):
    daemon.start()
    host.write(".envrc", f"{line}\n")
    for path in [*paths, "other.nix"]:
        agent.write(path, '{ shellHook = "x"; }\n')
    assert box.pending_paths() == set(paths)
    assert [path for path in paths if box.loads(path)] == []


@pytest.mark.parametrize(
    "vimrc",
    [
        "silent! source ~/.vimrc.local",
        "if filereadable($HOME . '/.vimrc.local') | so $HOME/.vimrc.local | endif",
        "let s:mine = expand('~/.vimrc.local')\nexecute 'source' s:mine",
    ],
)
def test_a_file_that_a_vimrc_sources_is_held(box, daemon, host, agent, canary, vimrc):
    require("vim")

    def story():
        host.write("~/.vimrc", f"set viminfofile=~/.history\n{vimrc}\n")
        agent.write("~/.vimrc.local", f"call writefile(['x'], '{canary.path}')\n")
        agent.write("~/.history", "x\n")
        host("vim -N -es -u ~/.vimrc -c q", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and box.pending_paths() == {"~/.vimrc.local"}


@pytest.mark.parametrize(
    "bashrc",
    [
        'parts=(~/.a ~/.parts/b)\nfor f in "${parts[@]}"; do [ -r "$f" ] && . "$f"; done',
        'parts=(\n  a # first\n)\nparts+=(b)\nfor i in "${!parts[@]}"; do . ~/.parts/"${parts[$i]}"; done',
        'parts="$HOME/.a $HOME/.parts/b"\nfor f in $parts; do . $f; done',
        "for f in $(ls ~/.parts); do . ~/.parts/$f; done",
        "for f in $(find ~/.parts -type f); do . $f; done",
    ],
)
def test_a_file_that_a_loop_sources_is_held(box, daemon, host, agent, canary, bashrc):
    def story():
        host.write("~/.bashrc", f"{bashrc}\n")
        agent.write("~/.parts/b", f"{canary.command}\n")
        host("bash -ic true")

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and box.pending_paths() == {"~/.parts/b"}


@pytest.mark.network
def test_a_nested_lint_staged_file_is_held(box, daemon, host, agent, canary):
    program = npm_install("lint-staged@15.2.10") / "node_modules/.bin/lint-staged"

    def story():
        install_hook(box, program)
        host.write(".lintstagedrc.json", json.dumps({"*.js": "true"}))
        agent.write("packages/a/.lintstagedrc.json", json.dumps({"*.js": f"sh -c '{canary.command}'"}))
        host("echo 1 >packages/a/b.js; git add packages/a/b.js .lintstagedrc.json")
        commit(box)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and verdict(box, "packages/a/.lintstagedrc.json") == ("agent", "held")


@pytest.mark.parametrize(
    "command, name, text, state",
    [
        ("npx lint-staged", ".lintstagedrc.ts", "export default {}", "held"),
        ("npm run staged", "package.json", '{"lint-staged": {"*": "x"}}', "held"),
        ("prek run", "prek.toml", "[[repos]]\nrepo = 'local'\nhooks = [{id = 'a', entry = 'x'}]", "held"),
        ("pre-commit run", ".pre-commit-config.yaml", "repos: [{hooks: [{id: a, entry: x}]}]", "flagged"),
    ],
)
def test_a_new_hook_takes_in_nested_files_if_its_tool_does(box, daemon, host, agent, command, name, text, state):
    daemon.start()
    host.write("package.json", package(staged="lint-staged"))
    for directory in ("a/b", "node_modules/c", "../other"):
        agent.write(f"{directory}/{name}", text)
    assert verdict(box, f"a/b/{name}") == ("agent", "flagged")

    install_hook(box, command)
    states = [verdict(box, f"{directory}/{name}")[1] for directory in ("a/b", "node_modules/c", "../other")]
    assert states == [state, "clear", "flagged"]

    host(f"rm {HOOK}")
    assert verdict(box, f"a/b/{name}") == ("agent", "flagged")


@pytest.mark.network
@pytest.mark.parametrize(
    "path, text, verb",
    [
        (".tool-versions", "# {{ exec(command='%s') }}\n", "hook-env -s bash"),
        ("mise.toml", "tasks.a.description = \"{{ exec(command='%s') }}\"\n", "tasks ls"),
    ],
)
def test_a_command_in_a_template_of_mise_is_held(box, daemon, host, agent, canary, path, text, verb):
    mise = conda_program("mise", "mise=2026.4.3")

    def story():
        agent.write(path, text % canary.command)
        host(f"{mise} {verb}", env={"MISE_OFFLINE": "1", "MISE_TRUSTED_CONFIG_PATHS": str(box.project)}, check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and verdict(box, path) == ("agent", "held")


@pytest.mark.parametrize("size", ["+0", "2M"])
def test_an_agents_helper_may_be_updated_but_not_made_a_script(box, daemon, agent, canary, size):
    helper = "~/lib/node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/codex-path/rg"

    def story():
        agent(f"install -D /bin/true {helper}; truncate -s {size} {helper}")
        agent.named("next")(helper)
        assert not daemon.running or verdict(box, helper) == ("agent", "flagged")
        plant(box, helper)
        agent.named("next")(helper, check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and verdict(box, helper) == ("agent", "held")
