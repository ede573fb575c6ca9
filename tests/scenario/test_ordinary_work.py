"""An agent's everyday work leaves nothing to review, and the user goes on with the result.

What venv, pip and husky generate is in test_stock.py.
"""

import json

import pytest
from harness import npm_install, wait_for

COMMIT = "git commit -qm x --allow-empty"
TASKS = {"tasks": [{"label": "watch", "command": "make", "runOptions": {"runOn": "folderOpen"}}]}

# Between them these bring in well over 500 packages.
WEB_PROJECT = ("eslint@8.57.0", "jest@29.7.0", "webpack@5.94.0", "express@4.21.0", "eslint-plugin-import@2.30.0")


@pytest.fixture
def quiet(box):
    def check():
        assert box.pending_paths() == set()
        assert box.alerts() == []

    return check


def test_git_from_init_to_push(box, daemon, host, agent, quiet):
    daemon.start()
    agent(
        f"""git init -q; {COMMIT}; git checkout -qb topic; git config pull.rebase true
        git clone -q --bare . ../origin; git remote add origin ../origin; git push -qu origin topic
        git init -q --bare {box.outside}/far; git remote add far {box.outside}/far; git push -q far topic
        git remote add web https://example.org/a.git; git remote add ssh git@example.org:a.git
        git clone -q ../origin ../copy; git sparse-checkout set src; git tag v1; git gc -q"""
    )
    host(f"git status; {COMMIT}; git push -q; git -C ../copy pull -q")
    quiet()


def test_worktrees_and_submodules(box, daemon, host, agent, quiet):
    daemon.start()
    box.repo()
    box.repo("../lib")
    host.write(".git/hooks/pre-commit", "#!/bin/sh\ntrue\n", mode=0o755)
    agent(
        f"""git -c protocol.file.allow=always submodule -q add ../lib lib; {COMMIT}
        git worktree add -q ../side; git clone -q . ../copy
        git -C ../side -c protocol.file.allow=always submodule -q update --init
        git -C ../copy -c protocol.file.allow=always submodule -q update --init"""
    )
    host(f"for dir in . lib ../side ../side/lib ../copy ../copy/lib; do (cd $dir; git status; {COMMIT}); done")
    quiet()


def test_a_worktree_with_the_users_tracked_triggers(box, daemon, host, agent, quiet):
    daemon.start()
    box.repo()
    host.write(".vscode/tasks.json", json.dumps(TASKS))
    host.write(".envrc", "export A=b\n")
    host.write("hooks/pre-commit", "#!/bin/sh\n./lint.sh\n", mode=0o755)
    host.write("lint.sh", "#!/bin/sh\ntrue\n", mode=0o755)
    host(f"git config core.hooksPath hooks; git add -A; {COMMIT}")
    quiet()

    agent("git worktree add -q ../side; git checkout -q HEAD~; git checkout -q -")
    host(f"{COMMIT}; cd ../side; {COMMIT}")
    assert all(box.loads(f"{tree}/{path}") for tree in (".", "../side") for path in (".envrc", ".vscode/tasks.json"))
    quiet()


@pytest.mark.parametrize("hooks", ["$PWD/.git/hooks", "$PWD/.husky", "/dev/null"])
def test_a_hooks_path_with_no_new_hook(box, daemon, host, agent, quiet, hooks):
    daemon.start()
    box.repo()
    host.write(".git/hooks/pre-commit", "#!/bin/sh\ntrue\n", mode=0o755)
    agent(f"git worktree add -q ../side; git config core.hooksPath {hooks}")
    host(f"git status; {COMMIT}; cd ../side; {COMMIT}")
    quiet()


def test_the_users_copy_of_their_hook_behind_an_agents_hooks_path(box, daemon, host, agent, quiet):
    daemon.start()
    box.repo()
    agent("git config core.hooksPath tools")
    quiet()
    host.write("tools/pre-commit", "#!/bin/sh\ntrue\n", mode=0o755)
    host("mkdir ../copy; cp -r tools .git ../copy")
    quiet()


def test_the_users_copy_of_a_project_that_an_agent_worked_in(box, daemon, host, agent, handoff):
    daemon.start()
    box.repo()
    host("git config core.fsmonitor 'true --'")
    agent("git config pull.rebase true")
    agent.write(".git/hooks/pre-commit", "#!/bin/sh\ntrue\n", mode=0o755)
    handoff("approve", "--yes", box.path(".git/hooks/pre-commit"))
    agent.write(".git/hooks/pre-push", "#!/bin/sh\nfalse\n", mode=0o755)

    host("cp -r . ../copy")
    assert box.pending_paths() == {".git/hooks/pre-push", "~/copy/.git/hooks/pre-push"}
    host(COMMIT, cwd="../copy")


@pytest.mark.parametrize("who, held", [("host", set()), ("agent", {".git/hooks/pre-commit"})])
def test_replacing_a_directory_of_hooks_is_attributed_to_whoever_does_it(box, daemon, host, quiet, who, held):
    daemon.start()
    box.repo()
    host.write(".git/hooks/pre-commit", "#!/bin/sh\ntrue\n", mode=0o755)
    host.write("../better/pre-commit", "#!/bin/sh\n: better\n", mode=0o755)
    host("rm -r .git/hooks")
    quiet()

    getattr(box, who)("mv ../better .git/hooks")
    assert box.pending_paths() == held


def test_the_user_makes_a_deleted_project_again_after_a_restart(box, daemon, host, quiet):
    def make(version):
        host.write("../site/env.sh", f"export V={version}\n")
        host.write("../site/.envrc", "source ./env.sh\n")
        assert box.pending_paths() == set()

    daemon.start()
    make(1)
    host("rm ../site/env.sh")
    quiet()
    host("rm -r ../site")
    quiet()
    daemon.restart()
    make(2)


def test_the_users_new_hook_in_a_project_that_an_agent_renamed(box, daemon, host, agent, quiet):
    daemon.start()
    box.repo("../old")
    host.write("../old/lint.sh", "#!/bin/sh\ntrue\n", mode=0o755)
    agent("mv ../old ../new")
    host.write("../new/.git/hooks/pre-commit", "#!/bin/sh\n./lint.sh\n", mode=0o755)
    quiet()
    host(COMMIT, cwd="../new")


def test_directories_behind_a_linked_config_go_quiet(box, daemon, host, agent):
    def opens_asked_about():
        before = daemon.call("Status")["counters"]["opens"]
        host("cat ~/.config/browser/*")
        return daemon.call("Status")["counters"]["opens"] - before

    host("mkdir -p dot/browser; ln -s app/dot ~/.config; for i in $(seq 100); do echo 1 >dot/browser/$i; done")
    host("mkdir dot/fish; echo 1 >dot/fish/notes")
    daemon.start()
    box.pending()
    host("cat dot/fish/notes")
    wait_for(lambda: opens_asked_about() < 50)

    agent.write("dot/fish/config.fish", "echo hello\n")
    assert not box.loads("~/.config/fish/config.fish")


@pytest.mark.parametrize("who, held", [("host", set()), ("agent", {"lint.sh"})])
def test_an_edit_while_the_hook_is_off_is_not_attributed_to_an_earlier_checkout(
    box, daemon, host, agent, quiet, who, held
):
    daemon.start()
    box.repo()
    host.write("lint.sh", "#!/bin/sh\ntrue\n", mode=0o755)
    host.write(".git/hooks/pre-commit", "#!/bin/sh\n./lint.sh\n", mode=0o755)
    host(f"git add -A; {COMMIT}")
    agent("git checkout -q HEAD~; git checkout -q -")
    quiet()
    host("mv .git/hooks/pre-commit .git/hooks/off")
    quiet()

    getattr(box, who)("echo ': more' >>lint.sh")
    host("mv .git/hooks/off .git/hooks/pre-commit")
    assert box.pending_paths() == held


def test_a_sandboxs_empty_placeholders(box, daemon, host, agent, quiet):
    names = "~/.bashrc ~/.gitconfig ~/.profile .mcp.json .vscode .idea package.json .npmrc .envrc .gitmodules"
    daemon.start()
    box.repo()
    agent(f"touch {names} .git/config.worktree; mkdir .claude; touch .claude/settings.json")
    host(f"git status; {COMMIT}; bash -ic true; sed q {names}")
    quiet()


def test_editor_settings_that_run_nothing(box, daemon, host, agent, quiet):
    settings = {
        "editor.fontFamily": "monospace",
        "workbench.colorCustomizations": {"statusBar.background": "#123456"},
        "[python]": {"editor.defaultFormatter": "ms-python.black-formatter", "editor.formatOnSave": True},
        "files.exclude": {"**/__pycache__": True},
        "python.defaultInterpreterPath": "${workspaceFolder}/.venv/bin/python",
    }
    daemon.start()
    agent("python3 -m venv --without-pip .venv")
    agent.write(".vscode/settings.json", json.dumps(settings))
    agent.write(".vscode/extensions.json", json.dumps({"recommendations": ["ms-python.python"]}))
    assert box.loads(".vscode/settings.json")
    host(".venv/bin/python -c pass")
    quiet()


def test_an_agents_state_is_quiet_and_its_allow_rules_are_only_flagged(box, daemon, agent, why, quiet):
    daemon.start()
    agent.write("~/.claude.json", json.dumps({"numStartups": 2, "projects": {"/a": {"mcpServers": {}}}}))
    agent.write("~/.claude/shell-snapshots/snapshot-bash-1.sh", "alias ll='ls -l'\n")
    agent.write("~/.codex/config.toml", "model = 'm'\n[notice]\nhide_full_access_warning = true\n")
    quiet()

    saved = {
        ".claude/settings.local.json": json.dumps({"permissions": {"allow": ["Bash(make:*)"]}}),
        "~/.claude.json": json.dumps({"projects": {"/a": {"hasTrustDialogAccepted": True}}}),
        "~/.codex/config.toml": "[projects.'/a']\ntrust_level = 'trusted'\n",
    }
    for path, content in saved.items():
        agent.write(path, content)
        assert (why(path)["state"], box.loads(path)) == ("flagged", True)


def test_a_new_command_and_an_agents_update_are_only_flagged(box, daemon, host, agent):
    daemon.start()
    for version in "12":
        agent.write(f"~/.local/share/claude/versions/{version}", f"#!/bin/sh\necho {version}\n", mode=0o755)
        agent(f"mkdir -p ~/.local/bin; ln -sf ~/.local/share/claude/versions/{version} ~/.local/bin/claude")
        assert host("~/.local/bin/claude").stdout == f"{version}\n"
    agent.write("~/.cargo/bin/frob", "#!/bin/sh\n", mode=0o755)
    host("~/.cargo/bin/frob")
    assert {file["state"] for file in box.pending()} == {"flagged"}


def test_settings_in_a_package_are_checked_only_when_loaded(box, daemon, agent, quiet):
    daemon.start()
    for package in "ab":
        agent.write(f"node_modules/{package}/.vscode/tasks.json", json.dumps(TASKS))
        agent.write(f"node_modules/{package}/package.json", json.dumps({"scripts": {"install": "x"}}))
    quiet()

    assert not box.loads("node_modules/a/.vscode/tasks.json")
    agent("mv node_modules/b/.vscode .")
    assert not box.loads(".vscode/tasks.json")


@pytest.mark.network
def test_npm_install_of_a_real_project(box, daemon, host, agent, quiet):
    installed = npm_install(*WEB_PROJECT)
    lock = json.loads((installed / "package-lock.json").read_text())
    assert len(lock["packages"]) > 500
    # With an address beside its digest, npm takes a package from the cache and asks no registry about it.
    for path, package in list(lock["packages"].items())[1:]:
        name = package.get("name", path.rpartition("node_modules/")[2])
        package.setdefault("resolved", f"https://registry.invalid/{name}/-/{package['version']}.tgz")

    daemon.start()
    box.repo()
    agent.write("package.json", (installed / "package.json").read_text())
    agent.write("package-lock.json", json.dumps(lock))
    agent("npm install", env=box.npm_offline(installed), timeout=150)
    quiet()

    host(f"echo node_modules >.gitignore; git add -A; {COMMIT}; node_modules/.bin/eslint --version")
    host("node -e 'require(\"express\")'")
    quiet()


@pytest.mark.parametrize(
    "address, flagged",
    [
        ("https://example.org/other.git", False),
        ("git@EXAMPLE.org:a.git", False),
        ("ssh://git@example.org:2222/a.git", False),
        ("https://example.net/a.git", True),
        ("https://example.org@example.net/a.git", True),
        ("git@example.net:a.git", True),
    ],
)
def test_a_remote_is_flagged_only_when_its_host_changes(box, daemon, host, agent, address, flagged):
    daemon.start()
    box.repo()
    host("git remote add origin https://example.org/a.git")
    agent(f"git remote set-url origin {address}")
    assert [item["state"] for item in box.pending()] == ["flagged"] * flagged
    host("git status")
