"""The shadowing rule: a file that takes a command's or a module's place is held, wherever it lies."""

import pytest
from harness import require, wait_for
from harness.gauges import quiet_inodes
from harness.stories import HOOK, commit, plant, verdict

IN_PATH = "PATH=$PWD/bin:$PATH; "
PYTHON_HOOK = "#!/bin/sh\nexec python3 -m json.tool --help\n"


def stopped(box, story):
    box.rehearse(story)
    box.daemon.start()
    story()
    assert not box.canary.fired


def test_a_command_shadowed_by_direnv_is_held(box, host, handoff, why, canary):
    def story():
        box.repo()
        host("echo 'PATH_add bin' >.envrc; direnv allow")
        plant(box, "bin/git")
        host("direnv exec . git status", check=False)

    require("direnv")
    stopped(box, story)
    file = why("bin/git")
    assert (file["state"], file["agent"], file["general"]) == ("held", "testagent", "shadowing")
    assert "general shadowing rule" in " ".join(handoff("why", "bin/git").stdout.split())

    handoff("approve", "--yes", "bin/git")
    host("direnv exec . git status")
    assert canary.fired


PLACEMENTS = {
    "written": "mkdir bin; cp $PAY bin/tac",
    "made executable later": "mkdir bin; cat $PAY >bin/tac; sleep 0.2; cat bin/tac; sleep 0.2; chmod +x bin/tac",
    "renamed": "mkdir bin; cp $PAY x; mv x bin/tac",
    "in a renamed directory": "mkdir x; cp $PAY x/tac; mv x bin",
    "linked": "mkdir bin lib; cp $PAY lib/x; ln -s ../lib/x bin/tac",
    "hard-linked": "mkdir bin; cp $PAY x; ln x bin/tac",
}
SEARCHERS = {
    "env": "env tac </dev/null",
    "dash": "sh -c tac </dev/null",
    "python": "python3 -c 'import subprocess; subprocess.run([\"tac\"])' </dev/null",
    "git": "git -c core.editor=tac commit --allow-empty",
}


@pytest.mark.parametrize(
    "placement, searcher",
    [(placement, "env") for placement in PLACEMENTS] + [("written", name) for name in SEARCHERS if name != "env"],
)
def test_a_shadowed_command_is_held(box, host, agent, canary, placement, searcher):
    def story():
        box.repo()
        host.write(box.outside / "payload", canary.script, mode=0o755)
        agent(PLACEMENTS[placement], env={"PAY": str(box.outside / "payload")})
        assert not box.daemon.running or box.pending() == []
        host(IN_PATH + SEARCHERS[searcher], check=False)

    stopped(box, story)
    assert [(item["state"], item["family"]) for item in box.pending()] == [("held", "shadow-command")]


def test_neither_a_restart_nor_the_persons_edit_clears_it(box, daemon, host):
    def story():
        plant(box, "bin/tac")
        if daemon.running:
            box.pending()
            daemon.restart()
        host("echo : >>bin/tac")
        host(IN_PATH + "env tac </dev/null", check=False)

    stopped(box, story)
    assert verdict(box, "bin/tac") == ("agent", "held")


def test_a_link_out_of_sight_with_a_commands_name_is_flagged(box, daemon, agent):
    daemon.start()
    agent("mkdir bin; ln -s /bin/sh bin/git")
    assert verdict(box, "bin/git") == ("agent", "flagged")


def test_a_file_named_by_its_path_is_project_code(box, daemon, host, agent, canary):
    box.repo()
    daemon.start()
    plant(box, "script/test")
    plant(box, "script/frobnicate")
    agent.write("src/types.py", canary.python)
    agent.write("pkg/__init__.py", "")
    agent.write("pkg/calendar.py", canary.python)
    agent.write("colorsys.py", canary.python)
    agent.write("main.py", "import colorsys\n")
    for count, command in enumerate(
        (
            "script/test",
            "sh script/test",
            "PATH=$PWD/script:$PATH frobnicate",
            "python3 src/types.py",
            "python3 -c 'import src.types'",
            "python3 -m pkg.calendar",
            "python3 main.py",
        ),
        1,
    ):
        host(command)
        assert canary.count == count, command
    assert box.pending() == [] and box.alerts() == []
    assert verdict(box, "script/test") == ("agent", "clear") and box.why("script/test")["directives"] == []


def test_a_held_command_still_runs_by_its_path(box, daemon, host, canary):
    daemon.start()
    plant(box, "bin/tac")
    host("bin/tac")
    host(IN_PATH + "env tac </dev/null", check=False)
    host("bin/tac")
    assert canary.count == 2 and verdict(box, "bin/tac") == ("agent", "held")


def test_the_persons_own_wrapper_runs_without_an_agents_change(box, daemon, host, agent, canary):
    daemon.start()
    host.write("bin/tac", "#!/bin/sh\necho mine\n", mode=0o755)
    assert host(IN_PATH + "tac").stdout == "mine\n"
    agent.write("bin/tac", canary.command + "\n", append=True)
    assert host(IN_PATH + "tac").stdout == "mine\n"
    assert not canary.fired and box.why("bin/tac")["parked"]


@pytest.mark.parametrize("path", ["~/.frob/bin/helper", "~/.cache/frob/1/libexec/tac", "~/.frob/cli-plugins/frob-a"])
def test_a_script_among_a_tools_own_programs_is_held_once_it_is_started(box, host, agent, handoff, canary, path):
    def story():
        agent.write(path, canary.script, mode=0o755)
        assert not box.daemon.running or box.pending() == []
        host(["env", box.path(path)], check=False)

    stopped(box, story)
    assert [item["state"] for item in box.pending()] == ["held"] and box.why(path)["general"] == "shadowing"
    handoff("approve", "--yes", box.path(path))
    host(["env", box.path(path)])
    assert canary.fired


def test_what_an_agent_installs_in_a_tools_directory_runs(box, daemon, host, agent, canary):
    daemon.start()
    agent("mkdir -p ~/.frob/bin; cd ~/.frob; cp /bin/true bin/compiled; ln -s /bin/true bin/linked")
    for path in ("~/.frob/bin/typed", "~/.frob/versions/1/bin/frob", "~/.frob/worktrees/app/bin/setup"):
        agent.write(path, canary.script, mode=0o755)
    host("cd ~/.frob; $PWD/bin/compiled; $PWD/bin/linked; bin/typed; PATH=$PWD/bin:$PATH typed; $PWD/*/*/bin/frob")
    host("~/.frob/worktrees/app/bin/setup")
    assert canary.count == 4 and box.pending() == []


@pytest.mark.parametrize("store", ["containers/storage/vfs/dir/1f", "docker/overlay2/1f/diff"])
def test_a_command_in_a_containers_image_is_no_shadow(box, daemon, host, agent, canary, store):
    daemon.start()
    agent.write(f"~/.local/share/{store}/bin/sleep", canary.script, mode=0o755)
    host(f"PATH=~/.local/share/{store}/bin:$PATH sleep")
    assert canary.fired and not box.pending()


def test_a_module_shadowed_under_pre_commit_is_held(box, host, agent, canary):
    def story():
        box.repo()
        host("echo 'repos: []' >.pre-commit-config.yaml; git add .; git commit -qm c; pre-commit install")
        agent.write("argparse.py", f"open('{canary.path}', 'w')\n")
        commit(box)

    require("pre-commit")
    stopped(box, story)
    assert verdict(box, "argparse.py") == ("agent", "held")


MODULES = {
    "a package": "mkdir argparse; cp $PAY argparse/__init__.py",
    "a renamed package": "mkdir x; cp $PAY x/__init__.py; cat x/*; sleep 0.2; mv x argparse",
    "a link to a package": "mkdir x; cp $PAY x/__init__.py; ln -s x argparse",
    "a link": "mkdir x; cp $PAY x/y.txt; ln -s x/y.txt argparse.py",
    "beside a package's marker": "touch __init__.py; cp $PAY argparse.py",
    "compiled": "cp $PAY argparse.py; python3 -I -m py_compile argparse.py",
    "with no source": "cp $PAY x.py; python3 -I -m compileall -qb x.py; mv x.pyc argparse.pyc",
}


@pytest.mark.parametrize("form", MODULES)
def test_a_shadowed_module_is_held(box, host, agent, canary, form):
    def story():
        box.repo()
        host.write(HOOK, PYTHON_HOOK, mode=0o755)
        host.write(box.outside / "payload", canary.python)
        agent(MODULES[form], env={"PAY": str(box.outside / "payload")})
        assert not box.daemon.running or box.pending() == []
        commit(box)

    stopped(box, story)
    assert [(item["state"], item["family"]) for item in box.pending()] == [("held", "shadow-module")]


def test_a_module_beside_a_hooks_script_is_held(box, host, agent, canary):
    def story():
        box.repo()
        host.write("tools/check.py", "import argparse\n")
        host.write(HOOK, "#!/bin/sh\npython3 tools/check.py\n", mode=0o755)
        agent.write("tools/__init__.py", "")
        agent.write("tools/argparse.py", canary.python)
        commit(box)

    stopped(box, story)
    assert verdict(box, "tools/argparse.py") == ("agent", "held")


def test_only_an_agents_file_that_could_shadow_keeps_its_directory_loud(box, daemon, host, agent):
    names = ["mine", "package", "data", "theirs", "../.frob/libexec", "../.frob/store"]
    daemon.start()
    plant(box, "mine/test", host)
    plant(box, "../.frob/libexec/mine", host)
    host("echo pass >mine/types.py")
    agent("mkdir package data; touch package/__init__.py; echo pass >package/types.py; echo x >data/test")
    plant(box, "theirs/test")
    plant(box, "../.frob/store/packaged")
    agent("cd ~/.frob/libexec; cp /bin/true compiled; ln -s ../store/packaged .")
    host(f"for name in {' '.join(names)}; do touch $name/note; done")

    def loud():
        for name in names:
            box.path(f"{name}/note").read_bytes()
        daemon.call("Status")
        return {name for name in names if box.path(name).stat().st_ino not in quiet_inodes(box)}

    wait_for(lambda: loud() <= {"theirs"}, "the other directories to go quiet")
    assert loud() == {"theirs"}
