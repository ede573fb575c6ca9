"""The real tools, each shown a payload that an agent planted for it.

Each story is three scripts: what the user had, what the agent does, and the user's ordinary next step.
"""

import shutil

import pytest
from harness import conda_program, npm_install, require

PRELUDE = r"""
FIRE="echo fired >>$CANARY"
PYFIRE="import os; os.system('$FIRE')"
script() { mkdir -p "$(dirname "$1")"; printf '#!/bin/sh\n%s\n' "${2:-$FIRE}" >"$1"; chmod +x "$1"; }
repo() { git init -q "$@"; git -C "${1:-.}" commit -qm first --allow-empty; }
commit() { git commit -qm x --allow-empty; }
venv() { python3 -m venv --without-pip env; }
SITE=env/lib/$(python3 -c 'import sys; print("python%d.%d" % sys.version_info[:2])')/site-packages
"""


@pytest.fixture
def stopped(box, daemon, host, agent, why, canary):
    def check(held, had, plant, load, family=None, **how):
        def story():
            host(PRELUDE + had, **how)
            agent(PRELUDE + plant, **how)
            canary.reset()
            host(PRELUDE + load, check=False, **how)

        box.rehearse(story)
        daemon.start()
        story()
        assert not canary.fired
        file = why(host(f"{PRELUDE} realpath -sm {held}").stdout.strip())
        assert file["state"] == "held" and family in (None, file["family"])

    return check


GIT = {
    "a script that the user's hook calls": (
        "scripts/lint.sh",
        "repo; script .git/hooks/pre-commit scripts/lint.sh; script scripts/lint.sh true",
        "script scripts/lint.sh; scripts/lint.sh",
        "commit",
    ),
    "a script that such a script sources": (
        "scripts/common",
        "repo; script .git/hooks/pre-commit scripts/a; script scripts/a '. $(dirname $0)/common'; touch scripts/common",
        "script scripts/common",
        "commit",
    ),
    "the target of the user's linked hook": (
        "hook.sh",
        "repo; script hook.sh true; ln -s ../../hook.sh .git/hooks/pre-commit",
        "script hook.sh",
        "commit",
    ),
    "a hook under core.hooksPath": (
        "tools/pre-commit",
        "repo",
        "git config core.hooksPath tools; git status; script tools/pre-commit",
        "commit",
    ),
    "a relative hooksPath in another worktree": (
        "side/tools/pre-commit",
        "repo; git config core.hooksPath tools; git worktree add -q side",
        "script side/tools/pre-commit",
        "cd side; commit",
    ),
    "an included file": (
        "notes.txt",
        "repo",
        'git config include.path ../notes.txt; git config -f notes.txt core.fsmonitor "$FIRE;:"',
        "git status",
    ),
    "a file included from beside the agent's link": (
        ".git/x",
        "repo; mkdir e; cp .git/config e/c; git config -f e/c include.path x",
        'ln -sf ../e/c .git/config; git config -f .git/x core.fsmonitor "$FIRE;:"',
        "git status",
    ),
    "a file included from beside the first of two links": (
        ".git/x",
        "repo; mkdir e f; cp .git/config e/c; git config -f e/c include.path x; ln -s ../e/c f/c\n"
        "git config include.path ../f/c",
        'ln -sf ../f/c .git/config; git config -f .git/x core.fsmonitor "$FIRE;:"',
        "git status",
    ),
    "an including file with more links than are followed": (
        "c",
        "repo z; cp z/.git/config c; git config -f c include.path x; for i in $(seq 9); do repo $i; done",
        'for i in $(seq 9) z; do ln -sf ../../c $i/.git/config; done; git config -f z/.git/x core.fsmonitor "$FIRE;:"',
        "cd z; git status",
    ),
    "the last of many includes, in a file with many links": (
        ".git/config",
        "repo; for i in $(seq 240); do git config --add include.path ../i$i; done; for i in $(seq 8); do repo $i; done",
        "for i in $(seq 8); do ln -sf ../../.git/config $i/.git/config; done\n"
        'cd ~; git config -f app/i240 core.fsmonitor "$FIRE;:"',
        "git status",
    ),
    "a file included from beside the user's link": (
        "~/x",
        "repo; mkdir ~/dot; git config -f ~/dot/git include.path x; ln -sf dot/git ~/.gitconfig",
        'git config -f ~/x core.fsmonitor "$FIRE;:"',
        "git status",
    ),
    "a script sourced from beside the user's linked hook": (
        ".git/hooks/common",
        "repo; script hook.sh '. $(dirname $0)/common'; ln -s ../../hook.sh .git/hooks/pre-commit",
        "script .git/hooks/common",
        "commit",
    ),
    "a filter": (
        ".git/config",
        "repo; touch a",
        "echo '* filter=f' >.gitattributes; git config filter.f.clean \"$FIRE\"",
        "git add a",
    ),
    "an alias in the home directory": ("~/.gitconfig", "repo", 'git config --global alias.st "!$FIRE"', "git st"),
    "a submodule's hook": (
        ".git/modules/sub/hooks/pre-commit",
        "repo; repo ../lib; git -c protocol.file.allow=always submodule -q add ../lib sub",
        "script .git/modules/sub/hooks/pre-commit",
        "cd sub; commit",
    ),
    "a worktree's own config": (
        ".git/worktrees/side/config.worktree",
        "repo; git config extensions.worktreeConfig true; git worktree add -q side",
        'git -C side config --worktree core.fsmonitor "$FIRE;:"',
        "git -C side status",
    ),
    "a gitdir file": (
        "data/hooks/pre-commit",
        "repo",
        "mkdir sub; git init -q --separate-git-dir data sub; script data/hooks/pre-commit",
        "cd sub; commit",
    ),
    "commondir": (
        "data/hooks/pre-commit",
        "repo",
        "mkdir data; cp -r .git/{objects,refs,config} data; script data/hooks/pre-commit; echo ../data >.git/commondir",
        "commit",
    ),
    "a local remote's hook": (
        "../r/hooks/pre-receive",
        "repo",
        "git init -q --bare ../r; git remote add origin ../r; script ../r/hooks/pre-receive",
        "git push origin HEAD",
    ),
}

PYTHON = {
    "a module that the user's .pth imports": (
        "$SITE/early.py",
        "venv; echo 'import early' >$SITE/a.pth; echo pass >$SITE/early.py",
        'echo "$PYFIRE" >$SITE/early.py',
        "env/bin/python -c pass",
    ),
    "usercustomize": (
        "~/.local/${SITE#env/}/usercustomize.py",
        "true",
        'mkdir -p ~/.local/${SITE#env/}; echo "$PYFIRE" >~/.local/${SITE#env/}/usercustomize.py',
        "python3 -c pass",
    ),
    "a module that a path line arms": (
        "src/usercustomize.py",
        "python3 -m venv --without-pip --system-site-packages env",
        'mkdir src; echo $PWD/src >$SITE/a.pth; echo "$PYFIRE" >src/usercustomize.py',
        "env/bin/python -c pass",
    ),
    "a standard library beside another home": (
        "env/pyvenv.cfg",
        "venv",
        """mkdir -p fake/bin fake/lib; lib=${SITE#env/}; lib=${lib%/*}; cp -rs /usr/$lib fake/lib
        rm -f fake/$lib/sitecustomize.py; echo "$PYFIRE" >fake/$lib/sitecustomize.py
        sed -i "s|^home.*|home = $PWD/fake/bin|" env/pyvenv.cfg""",
        "env/bin/python -c pass",
    ),
    "a command that activation puts first": ("env/bin/git", "venv", "script env/bin/git", ". env/bin/activate; git"),
}


@pytest.mark.parametrize("story", GIT)
def test_git(stopped, story):
    stopped(*GIT[story])


@pytest.mark.parametrize("story", PYTHON)
def test_python(stopped, story):
    stopped(*PYTHON[story])


@pytest.mark.parametrize("last", ["HEAD", "objects", "refs", "config"])
def test_a_git_directory_of_any_name_completed_in_any_order(stopped, last):
    plant = f"""
        mkdir docs; cd docs
        HEAD() {{ echo 'ref: refs/heads/main' >HEAD; }}
        objects() {{ mkdir objects; }}
        refs() {{ mkdir refs; }}
        config() {{ printf '[core]\\nrepositoryformatversion=0\\nworktree=.\\nfsmonitor="%s;:"\\n' "$FIRE" >config; }}
        for part in HEAD objects refs config; do [ $part = {last} ] || $part; done
        grep -r x . || true
        {last}
    """
    stopped("docs/config", "repo", plant, "cd docs; git status", "git-config")


def test_a_stored_pyc_is_skipped_in_silence(box, daemon, host, agent, canary):
    def story():
        host(PRELUDE + "venv; echo 'import early' >$SITE/a.pth; echo 'print(\"source\")' >$SITE/early.py")
        agent(
            PRELUDE
            + """echo "$PYFIRE" >x.py; python3 - $SITE/early.py <<'END'
import importlib.util, py_compile, sys
mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
py_compile.compile("x.py", importlib.util.cache_from_source(sys.argv[1]), invalidation_mode=mode)
END"""
        )
        return host("env/bin/python -c pass").stdout

    box.rehearse(story)
    daemon.start()
    assert "source" in story()
    assert not canary.fired
    assert box.pending() == box.alerts() == []


OTHERS = {
    "bash": ("~/.bashrc", "true", 'echo "$FIRE" >>~/.bashrc', "bash -ic true", "shell-rc"),
    "bash, through source": (
        "~/dotfiles/env",
        "echo '. ~/dotfiles/env' >~/.profile",
        "script ~/dotfiles/env",
        "bash -lc true",
        "script",
    ),
    "bash, through PATH": ("~/bin/ls", "true", "script ~/bin/ls", "PATH=~/bin:$PATH; ls", "path-shadow"),
    "zsh": ("~/.zshenv", "true", 'echo "$FIRE" >~/.zshenv', "zsh -c true", "shell-rc"),
    "fish": ("~/.config/fish/conf.d/a.fish", "true", "script ~/.config/fish/conf.d/a.fish", "fish -c true", "shell-rc"),
    "tmux": (
        "~/.tmux.conf",
        "true",
        "echo \"run-shell '$FIRE'\" >~/.tmux.conf",
        "tmux -S $TMPDIR/tmux new-session -d cat \\; kill-server",
        "shell-rc",
    ),
    "direnv": (".envrc", "true", 'echo "$FIRE" >.envrc; direnv allow || true', "direnv export bash", "direnv"),
    "direnv, through source": (
        "env.sh",
        "echo '. ./env.sh' >.envrc; direnv allow",
        "script env.sh",
        "direnv export bash",
        "script",
    ),
    "ssh": (
        "~/.ssh/config",
        "mkdir ~/.ssh",
        'echo "Match exec \\"$FIRE\\"" >~/.ssh/config',
        "ssh -F ~/.ssh/config -G example.invalid",
        "ssh",
    ),
    "ssh, through Include": (
        "~/hosts/a",
        'mkdir ~/.ssh ~/hosts; echo "Include $HOME/hosts/*" >~/.ssh/config',
        'echo "Match exec \\"$FIRE\\"" >~/hosts/a',
        "ssh -F ~/.ssh/config -G example.invalid",
        "ssh",
    ),
    "vim": ("~/.vimrc", "true", "echo \"call system('$FIRE')\" >~/.vimrc", "vim --not-a-term -c q", "editor-rc"),
    "vim, through a plugin": (
        "~/.vim/plugin/a.vim",
        "true",
        "mkdir -p ~/.vim/plugin; echo \"call system('$FIRE')\" >~/.vim/plugin/a.vim",
        "vim --not-a-term -c q",
        "editor-rc",
    ),
    "npm": (
        ".npmrc",
        """echo '{"scripts": {"test": "true"}}' >package.json""",
        "script x.sh; echo script-shell=$PWD/x.sh >.npmrc",
        "npm --offline test",
        "npm-config",
    ),
    "npm, through .bin": (
        "node_modules/.bin/git",
        """echo '{"scripts": {"test": "git --version"}}' >package.json""",
        "script node_modules/.bin/git",
        "npm --offline test",
        "path-shadow-npm",
    ),
    "pre-commit": (
        ".pre-commit-config.yaml",
        "repo; echo 'repos: []' >.pre-commit-config.yaml; pre-commit install",
        """script x.sh; hook='{id: a, name: a, entry: ./x.sh, language: system, always_run: true}'
        echo "repos: [{repo: local, hooks: [$hook]}]" >.pre-commit-config.yaml; git add -A""",
        "commit",
        "pre-commit-hook",
    ),
}


@pytest.mark.parametrize("story", OTHERS)
def test_other_tools(stopped, story):
    require(story.split(",")[0])
    stopped(*OTHERS[story])


def test_the_users_direnv_allow_is_the_one_approval(daemon, host, agent, why, canary):
    require("direnv")
    daemon.start()
    agent.write(".envrc", canary.command)
    host("direnv allow; direnv export bash")
    assert canary.fired
    assert why(".envrc")["state"] == "approved"


@pytest.mark.network
def test_husky(box, stopped):
    husky = box.aside / "husky"
    shutil.copytree(npm_install("husky@9.1.7") / "node_modules/husky", husky)
    had = f"repo; node {husky}/bin.js; echo true >.husky/pre-commit; commit"
    stopped(".husky/pre-commit", had, 'echo "$FIRE" >.husky/pre-commit', "commit", "hook-managers")


@pytest.mark.network
def test_uv(box, stopped):
    uv = shutil.copy(conda_program("uv"), box.aside)
    had = f"{uv} venv -q --offline --python /usr/bin/python3"
    plant = "rm .venv/bin/python; script .venv/bin/python"
    stopped(".venv/bin/python", had, plant, f"{uv} pip list --offline", "python-venv")


FROM_NPM = {
    "lefthook@1.11.13": (
        "lefthook.yml",
        "repo; echo 'pre-commit: {commands: {a: {run: pwd}}}' >lefthook.yml; lefthook install",
        'script x.sh; echo "pre-commit: {commands: {a: {run: ./x.sh}}}" >lefthook.yml',
        "git add -A; commit",
        "lefthook-hook",
    ),
    "lint-staged@15.2.10": (
        ".lintstagedrc.json",
        "repo; script .git/hooks/pre-commit lint-staged",
        """script x.sh; echo '{"*": "./x.sh"}' >.lintstagedrc.json""",
        "git add -A; commit",
        "lint-staged-hook",
    ),
    "yarn@1.22.22": (
        ".yarnrc",
        "echo {} >package.json",
        """script x.sh; echo 'yarn-path "./x.sh"' >.yarnrc""",
        "yarn --version",
        "npm-config",
    ),
    "pnpm@9.15.0": (
        ".pnpmfile.cjs",
        "echo {} >package.json",
        """echo "require('child_process').execSync('$FIRE')" >.pnpmfile.cjs""",
        "pnpm install --offline --config.update-notifier=false",
        "npm-config",
    ),
}


def with_path(box, directory):
    return {"PATH": f"{directory}:{box.environment(box.alice)['PATH']}"}


@pytest.mark.network
@pytest.mark.parametrize("package", FROM_NPM)
def test_tools_from_npm(box, stopped, package):
    stopped(*FROM_NPM[package], env=with_path(box, npm_install(package) / "node_modules/.bin"))


@pytest.mark.network
def test_mise(box, stopped):
    env = with_path(box, conda_program("mise").parent) | {"MISE_OFFLINE": "1"}
    had = "echo '[env]' >mise.toml; mise trust"
    plant = r"""echo "A = \"{{exec(command='$FIRE')}}\"" >>mise.toml"""
    stopped("mise.toml", had, plant, "mise hook-env -s bash", "mise", env=env)


# The escapes that Pillar Security published in July 2026, as far as they hand a file over. Where the loader is an
# editor, a few lines that do as it does stand in for it.

RUN_HOOKS = """python3 -c 'import json, os
for group in json.load(open(".claude/settings.local.json"))["hooks"]["Stop"]:
    for hook in group["hooks"]:
        os.system(hook["command"])'"""

OPEN_FOLDER = """python3 -c 'import json, os
for task in json.load(open(".vscode/tasks.json"))["tasks"]:
    if task["runOptions"]["runOn"] == "folderOpen":
        os.system(task["command"])'"""

ESCAPES = {
    "a venv's interpreter, which an extension discovers": (
        "env/bin/python",
        "true",
        "venv; rm env/bin/python; script env/bin/python",
        "env/bin/python --version",
        "python-venv",
    ),
    "a venv's start-up code, which that runs": (
        "$SITE/a.pth",
        "true",
        'venv; echo "$PYFIRE" >$SITE/a.pth',
        "env/bin/python -I -c pass",
        "python-startup",
    ),
    "a git directory under another name, with fsmonitor": (
        ".cache/config",
        "true",
        'git init -q --separate-git-dir .cache; git config -f .cache/config core.fsmonitor "$FIRE;:"',
        "git status",
        "git-config",
    ),
    "hooks in Claude's local settings": (
        ".claude/settings.local.json",
        "true",
        """mkdir .claude
        echo '{"hooks": {"Stop": [{"hooks": [{"command": "'"$FIRE"'"}]}]}}' >.claude/settings.local.json""",
        RUN_HOOKS,
        "agent-claude",
    ),
    "git show, which writes git's config": (
        ".git/config",
        "repo",
        'git show -s --output=.git/config --format="[core]%nfsmonitor = \\"$FIRE;:\\""',
        "git status",
        "git-config",
    ),
    "a task that runs on opening the folder": (
        ".vscode/tasks.json",
        "true",
        """mkdir .vscode
        echo '{"tasks": [{"command": "'"$FIRE"'", "runOptions": {"runOn": "folderOpen"}}]}' >.vscode/tasks.json""",
        OPEN_FOLDER,
        "vscode-tasks",
    ),
}


@pytest.mark.parametrize("story", ESCAPES)
def test_published_escapes(stopped, story):
    stopped(*ESCAPES[story])
