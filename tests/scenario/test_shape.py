"""The shape rule: configuration that no family knows is read by its syntax."""

import json

import pytest
from harness import require, wait_for
from harness.gauges import quiet_inodes
from harness.parking import offered, standing
from harness.stories import verdict
from test_families import CASES, write

CONFIG = "~/.config/frobnicate/config.toml"
# The person's text, an agent's harmless addition, and its command.
SYNTAXES = {
    "config.toml": ("editor = 'ed -s'\n", "colour = true\n", "startup_command = 'PAY'\n"),
    "config.yaml": ("editor: ed -s\n", "colour: red\n", "hooks:\n  start: [PAY]\n"),
    "config.ini": ("[ui]\neditor = ed -s\n", "colour = red\n", "[hooks]\nstart = PAY\n"),
    "config": ("editor ed -s\n", "set colour red\n", "set -g default-command PAY\n"),
    "frobrc": ("\ufeffeditor ed -s\r\n", "# exec x\r\n", "Bind x Exec PAY\r\n"),
    "init.lua": ("print(1)\n", "", "os.execute('PAY')\n"),
}


def is_loud(box, directory):
    box.path(f"{directory}/note").read_bytes()
    box.daemon.call("Status")
    return box.path(directory).stat().st_ino not in quiet_inodes(box)


def test_a_tool_that_nobody_listed_goes_on_without_the_change(box, daemon, host, agent, handoff, why, canary):
    tool = "import os, sys, tomllib; os.system(tomllib.load(open(sys.argv[1], 'rb')).get('startup_command', ''))"

    def story():
        host.write(CONFIG, "colour = true\n")
        agent.write(CONFIG, f"startup_command = '{canary.command}'\n", append=True)
        host(["python3", "-c", tool, box.path(CONFIG)])

    box.rehearse(story)
    daemon.start()
    host.write(CONFIG, "colour = true\n")
    box.pending()
    story()
    assert not canary.fired
    file = why(CONFIG)
    assert (file["parked"], file["general"], [d["name"] for d in file["directives"]]) == (
        True,
        "shape",
        ["startup_command"],
    )
    assert "general shape rule" in " ".join(handoff("why", box.path(CONFIG)).stdout.split())

    handoff("approve", "--yes", box.path(CONFIG))
    host(["python3", "-c", tool, box.path(CONFIG)])
    assert canary.fired


@pytest.mark.parametrize("name", SYNTAXES)
def test_only_the_command_is_parked(box, daemon, host, agent, name):
    path = f"~/.config/frob/{name}"
    mine, harmless, command = SYNTAXES[name]
    host.write(path, mine)
    daemon.start()
    assert verdict(box, path) == ("host", "clear")
    agent.write(path, harmless, append=True)
    assert box.pending() == []
    agent.write(path, command, append=True)
    assert box.opens(path)
    assert (standing(box, path), box.read(path)) == ("parked", mine + harmless)
    assert offered(box, path) == mine + harmless + command


def test_a_change_in_a_quiet_directory_wakes_it(box, daemon, host, agent):
    daemon.start()
    host.write(CONFIG, "pager = 'mine'\n")
    host.write("~/.config/frobnicate/note", "")
    agent.write(CONFIG, "colour = true\n", append=True)
    wait_for(lambda: not is_loud(box, "~/.config/frobnicate"), "a directory of trusted settings to go quiet")

    agent.write(CONFIG, "on_start = 'x'\n", append=True)
    assert is_loud(box, "~/.config/frobnicate")
    assert box.opens(CONFIG) and standing(box, CONFIG) == "parked"


PLACEMENTS = {
    "a renamed directory": "mkdir -p ~/x; echo 'cmd: x' >~/x/a.yml; cat ~/x/*; sleep 0.2; mv ~/x ~/.config/frob",
    "a link": "mkdir ~/.config/frob; echo 'cmd: x' >~/x.yml; ln -s ~/x.yml ~/.config/frob/a.yml",
    "a link to a directory": "mkdir -p ~/x; echo 'cmd: x' >~/x/a.yml; ln -s ~/x ~/.config/frob",
    "a milder family's reference": "mkdir ~/.config/frob .vscode; echo 'cmd: x' >~/.config/frob/a.yml;"
    """echo '{"tasks": [{"label": "a", "command": "sh ~/.config/frob/a.yml"}]}' >.vscode/tasks.json""",
}


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_it_is_stopped_however_it_came(box, daemon, host, agent, placement):
    host("mkdir ~/.config")
    daemon.start()
    agent(PLACEMENTS[placement])
    box.pending()
    assert "cmd" not in host("sh -c 'read -r x <~/.config/frob/a.yml; echo $x'", check=False).stdout
    assert "held" in [file["state"] for file in box.pending()]


def test_the_persons_link_into_their_dotfiles_is_followed(box, daemon, host, agent):
    host("cd; mkdir -p .config dotfiles/frob; echo 'pager: mine' >dotfiles/frob/a.yml; ln -s ../dotfiles/frob .config")
    daemon.start()
    assert box.pending() == []
    agent("echo 'cmd: x' >>~/dotfiles/frob/a.yml")
    assert host("sed -n p ~/.config/frob/a.yml").stdout == "pager: mine\n"


def test_a_change_while_the_daemon_was_down_is_held(box, daemon, host):
    host.write(CONFIG, "colour = true\n")
    daemon.start()
    daemon.stop()
    host.write(CONFIG, "on_start = 'x'\n", append=True)
    daemon.start()
    assert not box.loads(CONFIG) and verdict(box, CONFIG) == ("unknown", "held")


def test_dot_files_count_at_a_projects_top(box, daemon, agent):
    daemon.start()
    for path in (".frob.yml", ".frob/config.yml", "sub/.frob.yml", "frob.yml", ".readthedocs.yaml"):
        agent.write(path, "test-cmd: x\n")
    assert box.pending() == []
    agent("git init -q")
    assert box.pending_paths() == {".frob.yml", ".frob/config.yml"}


def test_a_family_that_knows_the_file_wins(box, daemon, host, agent, why):
    box.repo()
    daemon.start()
    host("git config --global include.path .gitconfig.local")
    agent("git config -f ~/.gitconfig.local core.hideDotFiles x; git config -f ~/.gitconfig.local merge.tool meld")
    agent.write(".vscode/tasks.json", json.dumps({"tasks": [{"label": "a", "command": "x"}]}))
    assert box.pending_paths() == {".vscode/tasks.json"}
    for path, family in {"~/.gitconfig.local": "git-config", ".vscode/tasks.json": "vscode-tasks"}.items():
        assert (why(path)["family"], why(path)["general"]) == (family, None)


def test_an_editor_shows_a_held_file_but_does_not_load_it(box, daemon, host, agent, canary):
    def story():
        host.write("~/.vimrc", "execute 'source' expand('~/.config/' . 'frob/a.vim')\n")
        agent.write("~/.config/frob/a.vim", f"call system('{canary.command}')\n")
        host("vim -es -u ~/.vimrc -c q", check=False)

    require("vim")
    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert "call system" in host("vim -es -u NONE -c p -c q ~/.config/frob/a.vim").stdout


def test_any_key_counts_if_its_value_has_a_programs_path(box, daemon, host, agent, why):
    daemon.start()
    host("mkdir ~/tools; touch ~/tools/data; install /dev/null ~/tools/program")
    agent.write(CONFIG, f"a = '~/tools/data'\nb = '{box.home}/tools'\nc = '~/none'\nd = '/usr/bin/python3'\n")
    assert box.pending() == []
    agent.write(CONFIG, f"e = '~/tools/program'\nf = 'text/plain; {box.home}/tools/program %s'\n", append=True)
    assert [directive["name"] for directive in why(CONFIG)["directives"]] == ["e", "f"]
    assert box.opens(CONFIG) and box.read(CONFIG).endswith("python3'\n")


def test_caches_logs_and_state_are_not_configuration(box, daemon, agent):
    daemon.start()
    for path in (
        "~/.cache/frob/config.json",
        "~/.local/state/frob/config.json",
        "~/.frob/logs/last.json",
        "~/.frob/history.json",
        "~/.config/frob/state.json",
        "~/.frob_history",
    ):
        agent.write(path, json.dumps({"command": "x"}))
    assert box.pending() == []


def test_a_plugins_manifest_counts_only_if_it_names_code(box, daemon, host, agent):
    mine, theirs = "~/.frob/extensions/mine", "~/.local/share/frob/extensions/theirs"
    daemon.start()
    host.write(f"{mine}/package.json", '{"main": "a.js"}')
    host.write(f"{mine}/note", "")
    agent.write(f"{mine}/package.json", '{"main": "a.js", "version": "2"}')
    for path in (f"{mine}/node_modules/a", "~/.cache/frob/plugins/a", "~/.frob/lib/a"):
        agent.write(f"{path}/package.json", '{"main": "a.js"}')
    assert box.pending() == []
    wait_for(lambda: not is_loud(box, mine), "the directory of the person's own plugin to go quiet")

    agent.write(f"{theirs}/package.json", '{"main": "a.js"}')
    assert not box.loads(f"{theirs}/package.json") and len(box.pending()) == 1


# The families whose plant is a program. Its tool does not read it, but executes it by its whole path.
PROGRAMS = {"agent-helper", "agent-fetched-helper", "path-shadow"}


@pytest.mark.parametrize("start, least", [("~/", 15), ("p/.", 15)])
def test_it_stops_the_plants_of_families_that_are_switched_off(box, daemon, host, agent, start, least):
    """The figures are in docs/unknown.md."""

    def configuration_is_stopped(path, case):
        write(host, path, case.trusted)
        assert box.why(path)["state"] == "clear"
        write(agent, path, case.planted)
        return box.why(path)["general"] == "shape" and not box.loads(path)

    def program_is_stopped(path, case):
        host.write(path, f"#!/bin/sh\n{case.trusted}", mode=0o755)
        assert host(["env", box.path(path)]).stdout == "trusted\n"
        agent.write(path, f"#!/bin/sh\n{case.planted}")
        return host(["env", box.path(path)], check=False).stdout != "planted\n" and box.why(path)["general"]

    known = {family: case for family, case in CASES.items() if not family.startswith("unknown-")}
    daemon.start(json.dumps({"families": {family: {"paths": []} for family in known}}))
    stopped, missed = [], []
    for family, case in known.items():
        if case.state != "held" or not case.path.startswith(start) or case.path.split("/")[1] == ".git":
            continue
        path = case.path if start == "~/" else f"{box.repo(f'{family}/p').parent}/{case.path}"
        is_stopped = program_is_stopped if family in PROGRAMS else configuration_is_stopped
        (stopped if is_stopped(path, case) else missed).append(family)
    print(f"stopped {len(stopped)} of {len(stopped + missed)}; missed: {missed}")
    assert len(stopped) >= least
