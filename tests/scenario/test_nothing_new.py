"""A change that runs nothing new raises nothing. One that only looks like it is still stopped."""

import json
import re
import shutil
import sys

import pytest

from harness import conda_program, npm_install, require
from harness.packages import CACHE, conda_archives
from harness.parking import BASHRC
from harness.stories import CONFIG, HOOK, commit, plant

SETTINGS = ".vscode/settings.json"


def held(box):
    return {path for path in box.pending_paths() if box.why(path)["state"] == "held"}


def check_stopped(box, story, path):
    box.rehearse(story)
    box.daemon.start()
    story()
    assert not box.canary.fired
    assert box.why(path)["state"] == "held"


def test_a_comment_in_a_start_up_file(box, daemon, host, agent):
    host("echo 'MINE=1' >~/.bashrc")
    daemon.start()
    agent(r"printf '\n# Tidied.\n' >>~/.bashrc")
    host("""bash -ic 'test "$MINE" = 1'""")
    assert box.pending() == []
    assert box.read(BASHRC) == "MINE=1\n\n# Tidied.\n"


def test_a_plain_value_in_a_start_up_file(box, daemon, host, agent):
    host("echo 'MINE=1' >~/.bashrc")
    daemon.start()
    agent("echo 'export LOG_LEVEL=debug' >>~/.bashrc")
    host("""bash -ic 'test "$LOG_LEVEL" = debug'""")
    assert box.pending() == []


def test_plain_lines_in_the_systems_own_start_up_files(box, daemon, host, agent):
    daemon.start()
    host("cp /etc/skel/.bashrc /etc/skel/.profile ~")
    assert box.pending() == []
    agent(r"""printf '\n# It'\''s `quiet`.\nexport DO_NOT_TRACK=1\n' | tee -a ~/.bashrc >>~/.profile""")
    agent("sed -i '/^# /d' ~/.profile; sed -i 's/^shopt -s histappend$/& # Keeps it./' ~/.bashrc")
    assert "# Keeps it." in box.read(BASHRC)
    host("""bash -lic 'test "$DO_NOT_TRACK" = 1'""")
    assert box.pending() == []


def test_plain_lines_in_hooks_envrc_and_mise(box, daemon, host, agent, canary):
    box.repo()
    plant(box, actor=host)
    daemon.start()
    agent(f"sed -i '1a # Runs before each commit.' {HOOK}")
    agent.write(".envrc", "# Local settings\nexport PORT=3000\nexport NODE_ENV='development'\n")
    agent.write("mise.toml", '[env]\nNODE_ENV = "development"\nPORT = 3000\n')
    assert commit(box) and canary.fired
    assert box.loads(".envrc") and box.loads("mise.toml")
    assert box.pending() == []


# The person's file, and the agent's edit of it. PAY runs the payload, and ./pay is a script that does.
DISGUISES = {
    "here-document": ("cat >/dev/null <<END\ntext\nEND\n", "2i # $(PAY)"),
    "quotes": ('banner="one\ntwo"\n', "2i # $(PAY)"),
    "continued-line": ("echo a\\\nb\n", "2i #; PAY"),
    "comment-ends-a-continued-line": ("true \\\nPAY\n", "2i # note"),
    "end-of-a-line-in-quotes": ('banner="one\ntwo"\n', "1s|$| # $(PAY)|"),
    "end-of-a-word": ("echo a\n", "1s|$|#; PAY|"),
    "carriage-return": ("true\n", "$a \\\\r# ; PAY"),
    "commented-out": ("return\nPAY\n", "1s/^/# /"),
    "removed": ("return\nPAY\n", "1d"),
    "value-after-and": ("false &&\nPAY\n", "2i DEBUG=1"),
    "value-in-a-condition": ("if false\nthen PAY\nfi\n", "2i DEBUG=1"),
    "value-before-a-status": ("false\n[ $? = 0 ] && PAY\n", "2i DEBUG=1"),
    "value-that-the-script-uses": ('DEBUG=0\n[ "$DEBUG" = 1 ] && PAY\n', "1s/0/1/"),
    "value-before-a-command": ("true\n", "$a DEBUG=1 PAY"),
    "value-with-a-command": ("true\n", '$a export LOG_LEVEL="$(PAY)"'),
    "BASH_ENV": ("true\n", "$a export BASH_ENV=./pay"),
    "PATH": ("true\n", "$a export PATH=.:/usr/bin"),
    "script-that-runs-its-comments": ('eval "$(sed -n "s/^#: //p" "$BASH_SOURCE")"\n', "$a #: PAY"),
}


@pytest.mark.parametrize("name", DISGUISES)
def test_a_line_that_only_looks_plain_is_stopped(box, host, agent, canary, name):
    original, edit = (text.replace("PAY", "./pay") for text in DISGUISES[name])

    def story():
        for program in ("pay", "date"):
            plant(box, program, host)
        host.write(BASHRC, original)
        host(["bash", "-ic", "bash -c date"], check=False)
        assert not canary.fired
        agent(["sed", "-i", edit, box.path(BASHRC)])
        host(["bash", "-ic", "bash -c date"], check=False)

    check_stopped(box, story, BASHRC)


def test_a_first_line_is_no_comment(box, host, agent):
    def story():
        box.repo()
        host.write(HOOK, "true\n", mode=0o755)
        plant(box, "pay", host)
        commit(box)
        agent(f"sed -i '1i #!/bin/sh ./pay' {HOOK}")
        commit(box)

    check_stopped(box, story, HOOK)


def test_a_comment_does_not_clear_a_hook_that_an_agent_armed(box, host, agent, canary):
    def story():
        box.repo()
        host.write(HOOK, canary.script, mode=0o644)
        commit(box)
        for step in ("echo '# One' >>", "chmod +x", "echo '# Two' >>"):
            agent(f"{step} {HOOK}")
            commit(box)
        agent.write(HOOK, canary.script, mode=0o755)
        commit(box)

    check_stopped(box, story, HOOK)


def test_reject_takes_out_an_agents_lines_after_plain_ones(box, daemon, host, agent, handoff, canary):
    daemon.start()
    host.write(BASHRC, "# Mine\nMINE=1\n")
    assert box.pending() == []
    agent("echo 'export PORT=1' >>~/.bashrc")
    assert box.pending() == []
    agent(f"printf '# Helper\\n{canary.command}\\n' >>~/.bashrc")
    assert held(box) == {BASHRC}
    agent("echo '# More' >>~/.bashrc")
    assert held(box) == {BASHRC}

    handoff("reject", "--yes", box.path(BASHRC))
    assert box.read(BASHRC) == "# Mine\nMINE=1\nexport PORT=1\n"
    assert box.pending() == []


def test_an_approval_outlasts_a_comment_and_can_be_revoked(box, daemon, agent, handoff):
    box.repo()
    daemon.start()
    plant(box)
    handoff("approve", "--yes", HOOK)
    agent(f"echo '# Explained' >>{HOOK}")
    assert box.pending() == []
    handoff("revoke", HOOK)
    assert held(box) == {HOOK}


def test_git_keys_that_run_nothing_new(box, daemon, host, agent):
    box.repo()
    daemon.start()
    agent("git config alias.st status; git config core.pager cat; git config merge.tool vimdiff")
    agent("git config remote.origin.glab-resolved base; git config rebase.backend merge")
    agent(["git", "config", "alias.lg", "log --graph --pretty=format:'%h is %s'"])
    assert "nothing to commit" in host("git st").stdout
    assert host("git lg").stdout.endswith(" is first")
    assert box.pending() == []


@pytest.mark.parametrize(
    "alias", ["rebase -x ./pay --root", "rebase '--ex'ec=./pay --root", "-c core.fsmonitor=./pay status", "!./pay"]
)
def test_an_alias_that_runs_a_program_is_stopped(box, host, agent, alias):
    def story():
        box.repo()
        plant(box, "pay", host)
        agent(["git", "config", "alias.st", alias])
        host("git st", check=False)

    check_stopped(box, story, CONFIG)


def test_a_well_known_program_cannot_be_an_agents(box, daemon, host, agent):
    helper = "~/.local/bin/git-credential-oauth"

    def story():
        box.repo()
        agent("git config core.pager delta; git config core.editor nano; git config credential.helper oauth")
        assert not daemon.running or box.pending() == []
        plant(box, helper)
        host("echo url=https://a:b@example.org | PATH=~/.local/bin:$PATH git credential approve", check=False)

    check_stopped(box, story, helper)


def test_most_of_gits_documented_keys_are_not_held(box, host, handoff):
    """Run with -s, this prints the figures in docs/triggers.md."""
    documented = host("git help --config").stdout.split("\n\n")[0].split()
    keys = sorted({re.sub(r"<.*?>|\*", "x", key).lower() for key in documented})
    box.repo()
    host(
        'while read -r key; do git config -f keys -- "$key" word || :; done; mv keys .git/config',
        input="\n".join(keys) + "\n",
    )
    findings = json.loads(handoff("scan", "--json", ".", check=False).stdout)
    stopped, flagged = ({item["name"] for item in findings if item["action"] == action} for action in ("hold", "flag"))
    print(f"of {len(keys)} keys, {len(stopped)} are held and {len(flagged)} flagged")
    assert {"core.fsmonitor", "core.sshcommand", "filter.x.clean", "gpg.program", "remote.x.uploadpack"} < stopped
    assert len(stopped) < len(keys) / 5


def test_everyday_settings(box, daemon, agent):
    settings = {
        "python.analysis.extraPaths": ["src"],
        "C_Cpp.default.includePath": ["include", "${workspaceFolder}/**"],
        "python.testing.pytestArgs": ["tests", "-v"],
        "rust-analyzer.check.command": "clippy",
        "typescript.tsdk": "node_modules/typescript/lib",
        "prettier.configPath": ".prettierrc",
    }
    daemon.start()
    agent.write(SETTINGS, json.dumps(settings))
    agent.write(".cargo/config.toml", '[alias]\nb = "build --release"\n[build]\nrustflags = ["-D", "warnings"]\n')
    assert box.loads(SETTINGS) and box.loads(".cargo/config.toml")
    assert box.pending() == []


def test_a_search_path_cannot_supply_a_start_up_module(box, host, agent, canary):
    def story():
        agent.write(SETTINGS, json.dumps({"python.analysis.extraPaths": ["src"]}))
        agent.write("src/sitecustomize.py", canary.python)
        host(f": <{SETTINGS}; PYTHONPATH=src python3 -B -c pass", check=False)

    check_stopped(box, story, "src/sitecustomize.py")


def test_test_arguments_cannot_load_a_plugin(box, host, agent, canary):
    editor = f"""if True:
        import json, pytest
        pytest.main(json.load(open("{SETTINGS}")).get("python.testing.pytestArgs", []))
    """

    def story():
        agent.write("plugin.py", canary.python)
        agent.write(SETTINGS, json.dumps({"python.testing.pytestArgs": ["-q", "-p", "plugin"]}))
        host([sys.executable, "-B", "-c", editor], check=False)

    check_stopped(box, story, SETTINGS)


def check_an_added_line_is_held(box, hook):
    original = box.read(hook)
    for line in ("# A comment", "touch added"):
        box.agent.write(hook, original.replace("\n", f"\n{line}\n", 1), mode=0o755)
        assert box.why(hook)["state"] == "held"
    commit(box)
    assert not box.path("added").exists()
    box.handoff("approve", "--yes", hook)
    commit(box)
    assert box.path("added").exists()


@pytest.mark.parametrize("source", ["debian", pytest.param("conda", marks=pytest.mark.network)])
def test_lfs_install(box, daemon, host, agent, source):
    env = {}
    if source == "conda":
        env["PATH"] = f"{conda_program('git-lfs').parent}:{box.environment(box.alice)['PATH']}"
    else:
        require("git-lfs")
    box.repo()
    daemon.start()
    agent("git lfs install; git lfs track '*.bin'", env=env)
    host("echo data >a.bin; git add .; git commit -qm x", env=env)
    assert host("git show HEAD:a.bin").stdout.startswith("version https://git-lfs")
    assert box.pending() == []
    check_an_added_line_is_held(box, ".git/hooks/post-commit")


def test_the_lfs_filter_cannot_run_an_agents_program(box, host, agent):
    def story():
        box.repo()
        plant(box, "~/.local/bin/git-lfs")
        agent("git config filter.lfs.clean 'git-lfs clean -- %f'; echo '* filter=lfs' >.gitattributes")
        host("PATH=~/.local/bin:$PATH git add .", check=False)

    check_stopped(box, story, "~/.local/bin/git-lfs")


def pre_commit_config(command):
    hook = {"id": "a", "name": "a", "entry": command, "language": "system", "always_run": True}
    return json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]})


def lefthook_config(command):
    return json.dumps({"pre-commit": {"commands": {"a": {"run": command}}}})


def from_npm(package, name):
    return lambda: npm_install(package) / "node_modules/.bin" / name


PRE_COMMIT = ".pre-commit-config.yaml"
MANAGERS = {
    "pre-commit": (lambda: require("pre-commit") or "pre-commit", PRE_COMMIT, pre_commit_config),
    "pre-commit-from-conda": (lambda: conda_program("pre-commit"), PRE_COMMIT, pre_commit_config),
    "prek": (from_npm("@j178/prek@0.5.3", "prek"), PRE_COMMIT, pre_commit_config),
    "lefthook-from-conda": (lambda: conda_program("lefthook", "lefthook=2.1.4"), "lefthook.yml", lefthook_config),
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name == "pre-commit" else pytest.mark.network) for name in MANAGERS]
)
def test_a_hook_managers_stub(box, daemon, host, agent, canary, name):
    find, config, running = MANAGERS[name]
    program = find()
    box.repo()
    daemon.start()
    plant(box, "check", host)
    host.write(config, running("./check"))
    host("git add .; git commit -qm c")

    agent([program, "install"])
    host("echo more >>README; git commit -qam x")
    assert canary.fired
    assert box.pending() == []

    agent.write(config, running("./check again"))
    assert held(box) == {config}
    check_an_added_line_is_held(box, HOOK)


def test_pre_commit_install_with_no_hooks(box, daemon, host, agent):
    require("pre-commit")
    box.repo()
    host("echo 'repos: []' >.pre-commit-config.yaml; git add .; git commit -qm c")
    daemon.start()
    agent("pre-commit install")
    assert commit(box)
    assert box.pending() == []


@pytest.mark.parametrize("config", ["true", "echo 'repos: []' >.pre-commit-config.yaml"], ids=["none", "agents"])
def test_a_stub_is_held_where_the_person_has_not_chosen_the_tool(box, agent, canary, config):
    require("pre-commit")

    def story():
        box.repo()
        agent.write("pre_commit.py", canary.python)
        agent(f"{config}; pre-commit install")
        commit(box)

    check_stopped(box, story, HOOK)


@pytest.mark.parametrize(
    "program, named, stopped",
    [
        ("tools/bin/python3", "$PWD/tools/bin/python3", "tools/bin/python3"),
        (".venv/bin/python3", "$PWD/.venv/bin/python3", ".venv/bin/python3"),
        ("node_modules/bin/python3", "$PWD/node_modules/bin/python3", HOOK),
        ("bin/python3", "/proc/self/cwd/bin/python3", HOOK),
        ("OUTSIDE/bin/python3", "OUTSIDE/bin/python3", HOOK),
    ],
    ids=["project", "false-venv", "installed", "proc", "unwatched"],
)
def test_a_stub_cannot_name_an_agents_program(box, host, agent, program, named, stopped):
    require("pre-commit")
    program, named = (path.replace("OUTSIDE", str(box.outside)) for path in (program, named))

    def story():
        box.repo()
        host("echo 'repos: []' >.pre-commit-config.yaml")
        plant(box, program)
        agent(f'pre-commit install; sed -i "s|^INSTALL_PYTHON=.*|INSTALL_PYTHON={named}|" {HOOK}')
        commit(box)

    check_stopped(box, story, stopped)


@pytest.mark.network
@pytest.mark.parametrize("name", ["prek", "lefthook-from-conda"])
def test_nor_can_the_other_stubs(box, host, agent, name):
    find, config, running = MANAGERS[name]
    program = f"tools/{find().name}"

    def story():
        box.repo()
        host.write(config, running("true"))
        plant(box, program)
        agent(f'{find()} install; sed -i "s|{CACHE}[^ ]*/{find().name}|$PWD/{program}|" {HOOK}')
        commit(box)

    check_stopped(box, story, program)


@pytest.mark.network
def test_a_conda_environment_is_one_decision(box, daemon, host, agent, handoff):
    archives = conda_archives("python=3.12", "ruff", "sphinxcontrib-jsmath=1.0.1=py_0")  # which has a .pth file
    box.repo()
    daemon.start()
    agent([shutil.which("micromamba"), "create", "-qy", "--offline", "-p", box.path("env"), *archives], timeout=120)
    assert host("env/bin/ruff --version", check=False).returncode != 0
    assert [item["path"] for item in box.pending() if not item["path"].startswith(f"{box.project}/env/")] == []
    assert len(box.pending()) == 1
    assert {"env/bin/ruff", "env/bin/python3.12"} < box.pending_paths()
    assert any(path.endswith(".pth") for path in box.pending_paths())

    handoff("approve", "--yes", "env")
    host("env/bin/ruff --version; env/bin/python -c 'import sphinxcontrib'")
    assert box.pending() == []


@pytest.mark.network
def test_pixis_conda_environment_is_one_decision(box, daemon, host, agent, handoff):
    pixi = conda_program("pixi")
    archives = conda_archives("python=3.12", "ruff", "sphinxcontrib-jsmath=1.0.1=py_0")
    packages = "".join(f'"{path.name.rsplit("-", 2)[0]}" = {{path = "{path}"}}\n' for path in archives)
    box.repo()
    daemon.start()
    agent.write("pixi.toml", f'[workspace]\nchannels = []\nplatforms = ["linux-64"]\n[dependencies]\n{packages}')
    agent([pixi, "install"], timeout=120)
    assert len(box.pending()) == 1
    assert ".pixi/envs/default/bin/ruff" in box.pending_paths()

    handoff("approve", "--yes", ".pixi/envs/default")
    host([pixi, "run", "ruff", "--version"])
    assert box.pending() == []


def test_what_cannot_be_vouched_for_in_a_venv_is_one_decision(box, daemon, host, agent, handoff):
    daemon.start()
    agent("python3 -m venv --without-pip .venv; cp /usr/bin/true .venv/bin/ruff; cp /usr/bin/true .venv/bin/ty")
    site = next(box.project.glob(".venv/lib/*/site-packages"))
    agent("mkdir -p a/b; echo 'import a.b, c' >a.pth; echo pass | tee a/{,b/}__init__.py c.py", cwd=site)
    assert len(box.pending()) == 1
    assert len(box.pending_paths()) == 6

    handoff("approve", "--yes", ".venv")
    assert host(".venv/bin/ruff; .venv/bin/python -c pass").stderr == ""
    assert box.pending() == []


def test_a_venv_in_a_package_cache_is_still_checked(box, host, agent, canary):
    venv = "~/.conda/pkgs/a"
    line = f"{venv}/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages/a.pth"

    def story():
        agent(f"{sys.executable} -m venv --without-pip {venv}")
        agent.write(line, f"import os; os.system({canary.command!r})\n")
        host(f"{venv}/bin/python -c pass", check=False)

    check_stopped(box, story, line)
