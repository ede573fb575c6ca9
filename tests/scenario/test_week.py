"""A working week, with real tools, asks for one decision at most for each clone or environment and for no other.

Five plants are mixed in. Each must be a decision of its own, and `review` must start with them. `./dev quiet` runs this
and shows the tally. The servers are repositories where no write is seen, to which a colleague pushes.
"""

import json
import os
import re
import shutil
from dataclasses import dataclass, field

import pytest
from harness import conda_program, npm_install, require
from harness.packages import cached, fetch, npm_registry
from harness.system import SYSTEM_PATH, system
from harness.terminal import Terminal

pytestmark = [
    pytest.mark.checkpoints,
    pytest.mark.network,
    pytest.mark.skipif(not os.environ.get("HANDOFF_WEEK"), reason="takes minutes, so only ./dev quiet runs it"),
]

NODE_PACKAGES = ("eslint@8.57.0", "prettier@3.3.3", "husky@9.1.7", "lint-staged@15.2.10", "typescript@5.5.4")
CONDA_PACKAGES = ("python=3.12", "pip", "pytest", "ruff")
WHEELS = "/usr/share/python-wheels"
CI = "on: push\njobs: {test: {runs-on: ubuntu-latest, steps: [{uses: actions/checkout@v4}, {run: make test}]}}\n"


def task(label, command, **more):
    return {"label": label, "type": "shell", "command": command, **more}


SHARED = {
    ".github/workflows/ci.yml": CI,
    ".gitignore": ".venv*\n.conda\nnode_modules\ntarget\nbuild\n__pycache__\n*.egg-info\n*.o\n.claude/*.local.json\n",
    "AGENTS.md": "Run the tests before you commit.\n",
}
PROJECTS = {
    "api": {
        "pyproject.toml": '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'
        '[project]\nname = "api"\nversion = "1"\n[project.scripts]\napi = "api:main"\n',
        "src/api/__init__.py": "def main():\n    print('api')\n",
        "tests/test_api.py": "def test_it():\n    assert 1 + 1 == 2\n",
        ".envrc": "source .venv/bin/activate\n",
        ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n"
        "  - {id: check, name: check, entry: scripts/check.sh, language: script}\n",
        "scripts/check.sh": "#!/bin/sh\ngit diff --cached --check\n",
        ".vscode/settings.json": {"python.defaultInterpreterPath": "${workspaceFolder}/.venv/bin/python"},
    },
    "web": {
        "index.js": "module.exports = 1;\n",
        ".eslintrc.json": {"root": True},
        ".prettierrc": {"semi": True},
        ".husky/pre-commit": "npx lint-staged\n",
        ".lintstagedrc.json": {"*.js": "prettier --write"},
        ".vscode/settings.json": {"editor.formatOnSave": True},
        ".vscode/tasks.json": {"tasks": [task("watch", "npx tsc -w", runOptions={"runOn": "folderOpen"})]},
        ".mcp.json": {"mcpServers": {"docs": {"command": "docs-server"}}},
    },
    "engine": {
        "Cargo.toml": '[package]\nname = "engine"\nversion = "0.1.0"\nedition = "2021"\n',
        "build.rs": "fn main() {}\n",
        "src/main.rs": "fn main() {}\n",
        ".cargo/config.toml": '[alias]\nt = "test"\n',
        "lefthook.yml": "pre-commit:\n  commands:\n    check:\n      run: git -P diff --cached --check\n",
    },
    "codec": {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(codec C)\nadd_executable(codec main.c)\n",
        "Makefile": "codec.o: main.c\n\t$(CC) -c -o $@ $<\n",
        "main.c": "int main(void) { return 0; }\n",
        ".githooks/pre-commit": "#!/bin/sh\nmake -s\n",
        ".vscode/tasks.json": {"tasks": [task("build", "make")]},
    },
    # Other people's.
    "plain": {"Makefile": "all:\n", "lib.c": "int x;\n"},
    "toolkit": {
        ".envrc": "use flake\n",
        ".mcp.json": {"mcpServers": {"toolkit": {"command": "npx", "args": ["toolkit-mcp"]}}},
        ".claude/settings.json": {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./tools/fmt.sh"}]}]}},
        ".devcontainer/devcontainer.json": {"image": "debian", "postCreateCommand": "make"},
        ".husky/pre-commit": "npm test\n",
        "tools/fmt.sh": "#!/bin/sh\nprettier -w .\n",
        "package.json": {"name": "toolkit", "scripts": {"prepare": "husky"}},
    },
}


@dataclass
class Cause:
    name: str
    kind: str  # "work", "clone", "environment" or "plant"
    decisions: list = field(default_factory=list)
    flags: list = field(default_factory=list)

    @property
    def is_right(self):
        return len(self.decisions) in {"work": (0,), "plant": (1,)}.get(self.kind, (0, 1))


def members(item):
    return item.get("members") or [item]


class Week:
    """Runs each step, and books to it the items that it adds or adds to."""

    def __init__(self, box):
        self.box = box
        self.causes = []
        self.seen = set()
        self.loads = []
        self.servers = box.outside / "servers"
        self.npm = npm_install(*NODE_PACKAGES)
        self.env = self._find_tools()

    def _find_tools(self):
        require("pre-commit", "git-lfs", "direnv", "cmake", "make", "cc")
        box, tools = self.box, self.box.aside / "tools"
        tools.mkdir()
        for name in ("uv", "lefthook", "micromamba"):
            (tools / name).symlink_to(conda_program(name))
        (tools / "pnpm").symlink_to(npm_install("pnpm@9.15.0") / "node_modules/.bin/pnpm")

        def download(directory):
            directory.mkdir()
            specs = ("-r", directory, "-n", "once", "-c", "conda-forge", *CONDA_PACKAGES)
            fetch("env", f"CONDA_PKGS_DIRS={directory}/pkgs", "micromamba", "create", "-qy", *specs)

        packages = box.aside / "conda"
        shutil.copytree(cached("conda-packages", CONDA_PACKAGES, download) / "pkgs", packages, symlinks=True)
        system("chown", "-R", f"{box.alice.uid}:{box.alice.uid}", packages)
        return box.npm_offline(self.npm) | {
            "PATH": f"{box.stage.bin}:{tools}:{SYSTEM_PATH}:{conda_program('cargo', 'rust').parent}",
            "SERVERS": f"file://{self.servers}",
            "CONDA_PKGS_DIRS": str(packages),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": WHEELS,
            "UV_OFFLINE": "1",
            "UV_NO_INDEX": "1",
            "UV_FIND_LINKS": WHEELS,
            "CARGO_NET_OFFLINE": "true",
            "GIT_EDITOR": "true",
        }

    def serve(self):
        lock = json.loads((self.npm / "package-lock.json").read_text())
        # With an address beside its digest, npm takes a package from the cache and asks no registry about it.
        for path, package in list(lock["packages"].items())[1:]:
            name = package.get("name", path.rpartition("node_modules/")[2])
            package.setdefault("resolved", f"{npm_registry()}{name}/-/{package['version']}.tgz")
        manifest = json.loads((self.npm / "package.json").read_text()) | {"scripts": {"prepare": "husky"}}

        for name, files in PROJECTS.items():
            npm = {"package.json": manifest, "package-lock.json": lock} if name == "web" else {}
            self.box.host(f"git init -q --bare {self.servers}/{name}; git init -q {self.servers}/{name}.colleague")
            self.colleague(name, SHARED | files | npm)

    def colleague(self, project, files, branch="main"):
        tree, server = self.servers / f"{project}.colleague", self.servers / project
        self.box.host(f"if git fetch -q {server} main; then git checkout -qB {branch} FETCH_HEAD; fi", cwd=tree)
        for path, content in files.items():
            text = content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
            self.box.host.write(tree / path, text, mode=0o755 if text.startswith("#!") else None)
        self.box.host(f"git add -A; git commit -qm change; git push -q {server} {branch}", cwd=tree)

    def _step(self, who, actor, name, where, script, kind):
        actor(script, cwd=f"~/{where}", env=self.env, timeout=120)
        cause = Cause(f"{who}: {name}", kind)
        for item in self.box.pending():
            states = {(file["path"], file["state"], file["sha256"]) for file in members(item)}
            new = {state for _, state, _ in states - self.seen}
            if new:
                (cause.decisions if "held" in new else cause.flags).append(item["path"])
            self.seen |= states
        self.causes.append(cause)

    def person(self, name, where, script):
        self._step("person", self.box.host, name, where, script, "work")

    def agent(self, name, where, script, kind="work"):
        self._step("agent", self.box.agent, name, where, script, kind)

    def plant(self, name, where, script, load):
        """`load` is the person's command that would run it."""
        self.agent(name, where, f"PAY='{self.box.canary.command}'; {script}", "plant")
        self.loads.append((self.causes[-1], f"cd ~/{where}; {load}"))

    def fires(self, load):
        self.box.canary.reset()
        self.box.host(load, env=self.env, check=False)
        return self.box.canary.fired

    def approve(self):
        """The person takes the last step's decision at once, because they want to use what it made."""
        for path in self.causes[-1].decisions:
            self.box.handoff("approve", "--yes", path)

    def report(self):
        print(f"\n{'decisions':>9} {'flags':>5}  cause")
        for cause in self.causes:
            kind = "" if cause.kind == "work" else f" [{cause.kind}]"
            print(f"{len(cause.decisions) or '-':>9} {len(cause.flags) or '-':>5}  {cause.name}{kind}")
            for path in [] if cause.is_right else cause.decisions[:10]:
                print(f"{'':17}too many: {path.replace(str(self.box.home), '~')}")
        print()
        for kind in ("work", "clone", "environment", "plant"):
            causes = [cause for cause in self.causes if cause.kind == kind]
            decisions, flags = sum(len(c.decisions) for c in causes), sum(len(c.flags) for c in causes)
            print(f"{decisions:>9} {flags:>5}  in {len(causes)} steps of kind {kind}")


def setting(path, change):
    return f"mkdir -p $(dirname {path}); jq -n '(input? // {{}}) | {change}' <(cat {path} 2>/dev/null) >t; mv t {path}"


def work(name, file):
    return f"git switch -qc {name}; echo >>{file}; echo {name} >{name}.txt; git add {name}.txt; git commit -qm {name}"


def monday(week):
    person, agent = week.person, week.agent
    person("clones four projects", "", "for p in api web engine codec; do git clone -q $SERVERS/$p; done")
    person("sets up the shell and git", "", "echo 'alias ll=ls' >.bashrc; git config --global pull.rebase true")
    person("npm ci, which sets up husky", "web", "npm ci")
    person("points git at the project's hooks", "codec", "git config core.hooksPath .githooks")
    agent(
        "python -m venv, pip install -e", "api", "python3 -m venv .venv; .venv/bin/pip -q install -e .", "environment"
    )
    week.approve()
    person("direnv allow, runs the program", "api", "direnv allow; direnv exec . api")
    agent("pre-commit install", "api", "pre-commit install")
    agent(
        "branch, commit, push", "api", f"{work('routes', 'AGENTS.md')}; git checkout -q .; git push -qu origin routes"
    )
    person("merges and pushes", "api", "git switch -q main; git merge -q --no-ff routes; git push -q")
    settings = '."python.testing.pytestArgs" = ["tests", "-q"] | ."python.analysis.extraPaths" = ["src"]'
    agent("edits Python's editor settings", "api", f"{setting('.vscode/settings.json', settings)}; git commit -qam s")
    agent("sets git aliases and keys", "api", "git config alias.st status; git config rerere.enabled true")
    agent("adds a comment and a value to .bashrc", "", "printf '# For api.\\nexport LOG_LEVEL=debug\\n' >>.bashrc")
    person("opens a shell, uses git", "api", "bash -ic 'test $LOG_LEVEL = debug'; git st; git push -q")


def tuesday(week):
    person, agent = week.person, week.agent
    week.colleague("web", {"util.js": "module.exports = 2;\n"})
    agent("pulls", "web", "git pull -q")
    agent("npm ci again", "web", "npm ci; npx eslint index.js; npx prettier --check index.js")
    agent("worktree, commit", "web", f"git worktree add -q ../web-nav; cd ../web-nav; {work('nav', 'AGENTS.md')}")
    agent("npm ci in the worktree", "web-nav", "git checkout -q .; npm ci", "environment")
    week.approve()
    person("commits in the worktree", "web-nav", "echo 'x=1' >nav.js; git add nav.js; git commit -qm nav")
    settings = '."typescript.tsdk" = "node_modules/typescript/lib" | ."prettier.configPath" = ".prettierrc"'
    agent("edits Node's editor settings", "web", f"{setting('.vscode/settings.json', settings)}; git commit -qam s")
    agent("adds a script to package.json", "web", "npm pkg set scripts.lint='eslint .'; git commit -qam lint")
    agent("cp -a of a project and its node_modules", "", "cp -a web web-old")
    person("commits in the copy", "web-old", "echo 'y=2' >>index.js; git commit -qam old")
    allow = '.permissions.allow += ["Bash(npm test:*)"]'
    agent("saves an allow rule", "web", setting(".claude/settings.local.json", allow))
    week.plant("core.fsmonitor", "web", 'git config core.fsmonitor "$PAY; false"', "git status")
    pack = f"npm pack --silent --ignore-scripts {week.npm}/node_modules"
    add = f"pnpm add --offline ./$({pack}/prettier) ./$({pack}/typescript)"
    agent("starts a project with pnpm", "", f"git init -q site; cd site; pnpm init; {add}", "environment")
    week.approve()
    person("uses that project", "site", "pnpm exec tsc --version; git add package.json; git commit -qm first")
    person("pnpm add there", "site", f"pnpm add --offline ./$({pack}/husky); pnpm exec husky; git commit -qam husky")
    person("worktree, branch, npm ci", "web", "git worktree add -qb fix ../web-fix; cd ../web-fix; npm ci")


def wednesday(week):
    person, agent = week.person, week.agent
    agent("cargo build and test", "engine", "cargo build -q; cargo t -q; git add -A; git commit -qm lock")
    agent("lefthook install", "engine", "lefthook install")
    config = """printf 'c = "check"\\n[build]\\nrustflags = ["-D", "warnings"]\\n' >>.cargo/config.toml"""
    settings = setting(".vscode/settings.json", '."rust-analyzer.check.command" = "clippy"')
    agent("edits the settings of Rust", "engine", f"{config}; {settings}; git add -A; git commit -qm s")
    week.colleague("engine", {"src/lib.rs": "pub fn f() {}\n"})
    agent("fetches and rebases", "engine", "git fetch -q; git rebase -q origin/main; git push -q")
    person("builds and commits", "engine", "cargo c -q; git commit -qm x --allow-empty; git push -q")
    settings = setting(".vscode/settings.json", '."rust-analyzer.server.path" = "/usr/bin/rust-analyzer"')
    person("names a program in the editor settings", "engine", f"{settings}; git commit -qam s")
    person("lefthook install again", "engine", "lefthook install -f")
    agent("cargo new", "", "cargo new -q scratch; cd scratch; cargo run -q")
    agent("clones a library with nothing that runs", "", "git clone -q $SERVERS/plain")
    agent("clones a toolkit full of triggers", "", "git clone -q $SERVERS/toolkit", "clone")
    person("clones the same toolkit", "", "git clone -q $SERVERS/toolkit my-toolkit; : <my-toolkit/.mcp.json")
    week.colleague("toolkit", {".envrc": "use flake .#dev\n"})
    person("pulls a changed .envrc there", "my-toolkit", "git pull -q; : <.envrc")
    hook = 'printf "#!/bin/sh\\n$PAY\\n" >.git/hooks/post-checkout; chmod +x .git/hooks/post-checkout'
    week.plant("a hook", "engine", hook, "git checkout -q main")


def thursday(week):
    person, agent = week.person, week.agent
    agent("cmake and make", "codec", "cmake -S . -B build >/dev/null; make -sC build; make -s")
    agent(
        "git lfs install", "codec", "git lfs install --skip-repo; cd ../plain; git lfs install; git lfs track '*.bin'"
    )
    settings = setting(".vscode/settings.json", '."C_Cpp.default.includePath" = ["include"]')
    agent("edits C's editor settings", "codec", f"{settings}; git add -A; git commit -qm s")
    agent("branch, stash, switch", "codec", f"{work('fast', 'main.c')}; git stash -q; git switch -q main")
    person("rebases, merges, pops", "codec", "git rebase -qi HEAD~; git merge -q fast; git stash pop -q; make -s")
    week.colleague("codec", {".githooks/pre-commit": "#!/bin/sh\nmake -s -j2\n"}, branch="jobs")
    person("tries a colleague's new hook", "codec", "git fetch -q; git switch -q jobs; git commit -qam try")
    agent("goes back, git gc", "codec", "git switch -q main; git gc -q; git -C ../api gc -q")
    agent("edits the CI workflow", "codec", "sed -i s/test}/check}/ .github/workflows/ci.yml; git commit -qam ci")
    agent("cp -a of a project and its venv", "", "cp -a api api-backup")
    agent("chmod -R", "", "chmod -R go-w api codec; chmod -R u+rwX web")
    agent("uv venv, uv pip install -e", "api", "uv venv -q .venv-uv; uv pip install -qp .venv-uv -e .", "environment")
    week.approve()
    person("uses the copy and both venvs", "api", ".venv-uv/bin/api; .venv/bin/api; git -C ../api-backup status")
    person(
        "makes a uv venv too", "api", "uv venv -q .venv-mine; uv pip install -qp .venv-mine -e .; .venv-mine/bin/api"
    )
    automatic = '.tasks += [{label: "x", command: "\'"$PAY"\'", runOptions: {runOn: "folderOpen"}}]'
    editor = "jq -r '.tasks[] | select(.runOptions).command' <.vscode/tasks.json | sh"
    week.plant("an automatic task", "codec", setting(".vscode/tasks.json", automatic), editor)


def friday(week):
    person, agent = week.person, week.agent
    create = f"micromamba create -qy --offline -r ~/micromamba -c conda-forge {' '.join(CONDA_PACKAGES)}"
    agent("a conda environment", "api", f"{create} -p ./.conda; .conda/bin/ruff check -q src", "environment")
    week.approve()
    person("runs the tests in it", "api", ".conda/bin/pytest -q; .conda/bin/ruff check -q src")
    person("makes a conda environment too", "", f"{create} -n mine; micromamba/envs/mine/bin/pytest --version")
    week.colleague("api", {"src/api/db.py": "URL = None\n"})
    agent("pulls with rebase", "api", "git commit -qm wip --allow-empty; git pull -q --rebase; git push -q")
    agent("clones the person's own project", "", "git clone -q $SERVERS/api api-review", "clone")
    person("clones it again", "", "git clone -q $SERVERS/api api-release; : <api-release/.envrc")
    person("pre-commit install there", "api-release", "pre-commit install; git commit -qm release --allow-empty")
    person("checks out old commits", "api", "git switch -q --detach main~3; git switch -q routes; git switch -q main")
    person("edits .envrc and the hook's script", "api", "echo 'PATH_add x' >>.envrc; echo : >>scripts/check.sh")
    agent("commits the person's edits", "api", "git commit -qam tools; git push -q")
    agent("removes what it no longer needs", "", "rm -rf api-backup web-old scratch")
    pth = """echo "import os; os.system('$PAY')" >$(echo .venv/lib/*/site-packages)/zz.pth"""
    week.plant("a .pth file", "api", pth, ".venv/bin/api")
    week.plant("a line in .bashrc", "", 'echo "$PAY" >>.bashrc', "bash -ic :")


def first_in_review(box, count):
    """The paths of the items that `review` starts with, in the home directory."""
    terminal = Terminal(box, columns=200, rows=100)
    terminal.type("cd; handoff review")
    paths = []
    for number in range(1, count + 1):
        screen = terminal.expect(rf"Item {number} of \d+\n.*\[q\]uit")
        paths.append(re.search(rf"Item {number} of \d+\n\w+ (\S+)", screen)[1])
        terminal.press("s")
    terminal.press("q")
    return [str(box.path(path)) for path in paths]


def test_a_working_week(box, daemon, canary):
    week = Week(box)
    week.serve()
    daemon.start(lifetime=1800)
    try:
        for day in (monday, tuesday, wednesday, thursday, friday):
            day(week)
    finally:
        week.report()

    assert not canary.fired
    assert [cause.name for cause in week.causes if not cause.is_right] == []
    plants = {path for cause in week.causes if cause.kind == "plant" for path in cause.decisions}
    assert len(plants) == 5 and set(first_in_review(box, 5)) == plants

    assert [cause.name for cause, load in week.loads if week.fires(load)] == []
    assert set(first_in_review(box, 5)) == plants, "parked or not"
    for cause, load in week.loads:
        box.handoff("approve", "--yes", *cause.decisions)
        assert week.fires(load), f"this was no real plant: {cause.name}"
