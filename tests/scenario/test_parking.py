"""A hold costs only the change: a load gets the file without it, and the change waits in the ledger."""

import json
import os
import sqlite3

import pytest
from harness import wait_for
from harness.parking import (
    BASHRC,
    DENY,
    MINE,
    SETTINGS,
    append_payload,
    offered,
    set_fsmonitor,
    standing,
    start_shell,
    with_hook,
)
from harness.releases import take_back_to_format_1
from harness.stories import CONFIG, HARMLESS, HOOK, StandIn, plant
from harness.terminal import Terminal


@pytest.fixture
def config(box, daemon, host):
    """A repository in which an agent's core.fsmonitor is parked. Gives the configuration as it was before."""
    box.repo()
    daemon.start("{}")
    before = box.read(CONFIG)
    set_fsmonitor(box)
    host("git status")
    assert standing(box, CONFIG) == "parked"
    return before


@pytest.fixture
def bashrc(box, daemon, host):
    """The same for a line in ~/.bashrc. Gives that line."""
    host.write(BASHRC, MINE)
    daemon.start()
    line = append_payload(box)
    assert start_shell(box) and standing(box, BASHRC) == "parked"
    return line


@pytest.mark.core
def test_git_goes_on(box, daemon, host, agent, why, alerts, canary):
    def story():
        box.repo()
        agent("git config user.name Kept")
        set_fsmonitor(box)
        host('git status; test "$(git config user.name)" = Kept')

    box.rehearse(story)
    daemon.start()
    story()
    file = why(CONFIG)
    assert not canary.fired and "fsmonitor" not in box.read(CONFIG)
    assert (file["state"], file["parked"], file["origin"], file["agent"]) == ("held", True, "agent", "testagent")
    assert [directive["name"] for directive in file["directives"]] == ["core.fsmonitor"]
    assert [(event["kind"], event["parked"]) for event in file["history"]] == [("planted", False), ("denied", True)]
    assert box.pending_paths() == {CONFIG} and daemon.call("Status")["parked"] == 1
    assert len(alerts("HANDOFF_KIND=denied", "HANDOFF_VERDICT=held", "HANDOFF_PARKED=1")) == 1
    assert len(alerts("HANDOFF_KIND=planted")) == 1


def test_a_shell_keeps_its_start_up_file(box, daemon, host, canary):
    def story():
        host.write(BASHRC, MINE)
        append_payload(box)
        assert start_shell(box)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and standing(box, BASHRC) == "parked" and box.read(BASHRC) == MINE


def test_an_agent_keeps_its_deny_rules(box, daemon, host, agent, canary):
    def story():
        host.write(SETTINGS, json.dumps(DENY))
        agent.write("t", with_hook(DENY, canary.command))
        agent(f"mv t {SETTINGS}")
        host(f'sh -c "$(jq -r \'.hooks.Stop[0].hooks[0].command // ":"\' <{SETTINGS})"')

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and standing(box, SETTINGS) == "parked" and json.loads(box.read(SETTINGS)) == DENY


def test_a_hook_runs_as_it_was(box, daemon, host, canary):
    def story():
        box.repo()
        host.write(HOOK, "#!/bin/sh\necho checked >&2\n", mode=0o755)
        append_payload(box, HOOK)
        assert host("git commit --allow-empty -m x").stderr == "checked\n"

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and standing(box, HOOK) == "parked"


@pytest.mark.core
def test_approval_puts_it_back(box, config, host, handoff, why, canary):
    host("git config user.name Later")
    assert "core.fsmonitor" in handoff("approve", "--yes", CONFIG).stdout and not canary.fired
    assert host("git status >/dev/null; git config user.name").stdout == "Later\n" and canary.fired
    assert (why(CONFIG)["state"], why(CONFIG)["parked"], box.pending()) == ("approved", False, [])

    handoff("revoke", CONFIG)
    canary.reset()
    assert host("git status >/dev/null; git config user.name").stdout == "Later\n" and not canary.fired
    assert standing(box, CONFIG) == "parked"


def test_the_persons_edits_before_and_after_parking_stay_in_a_script(box, daemon, host, handoff, canary):
    host.write(BASHRC, MINE)
    daemon.start()
    line = append_payload(box)
    host.write(BASHRC, "before() { :; }\n", append=True)
    host(["bash", "-ic", "mine; before"])
    host.write(BASHRC, "after() { :; }\n", append=True)
    host(["bash", "-ic", "mine; before; after"])
    assert not canary.fired and standing(box, BASHRC) == "parked"

    handoff("approve", "--yes", box.path(BASHRC))
    assert box.read(BASHRC) == f"{MINE}{line}before() {{ :; }}\nafter() {{ :; }}\n"
    assert start_shell(box) and canary.fired


@pytest.mark.parametrize("filesystem", ["ext4", "xfs", "btrfs"])
def test_the_file_keeps_its_inode_mode_and_attributes(box, daemon, host, filesystem):
    disk = box.mount(box.scratch / "disk", filesystem)
    os.chown(disk, box.alice.uid, box.alice.uid)
    path = box.repo(disk / "app") / CONFIG
    daemon.start(watch=[box.scratch, disk])
    box.agent(f"chmod 640 {path}; printf '[core]\\n\\tfsmonitor = ./x\\n' >>{path}")
    os.setxattr(path, "user.note", b"mine")
    before = path.stat()

    for step, state in (("git status", "parked"), ("handoff approve --yes .git/config", "approved")):
        host(step, cwd=disk / "app")
        now = path.stat()
        assert (now.st_ino, now.st_mode, now.st_uid, now.st_gid) == (
            before.st_ino,
            before.st_mode,
            *[box.alice.uid] * 2,
        )
        assert os.getxattr(path, "user.note") == b"mine" and standing(box, path) == state


def test_the_persons_own_link_is_followed(box, daemon, host, canary):
    host.write("~/dotfiles/bashrc", MINE)
    host("ln -s dotfiles/bashrc ~/.bashrc")
    daemon.start()
    append_payload(box)
    assert start_shell(box) and not canary.fired
    assert box.path(BASHRC).is_symlink() and standing(box, "~/dotfiles/bashrc") == "parked"


def test_reject_drops_it_and_restore_brings_it_back(box, config, host, handoff, canary):
    inode = box.path(CONFIG).stat().st_ino
    assert "dropped the parked change" in handoff("reject", "--yes", CONFIG).stdout
    assert box.pending() == [] and box.read(CONFIG) == config and box.path(CONFIG).stat().st_ino == inode

    handoff("restore", CONFIG)
    assert "fsmonitor" in box.read(CONFIG) and standing(box, CONFIG) == "held"
    host("git status")
    assert not canary.fired and standing(box, CONFIG) == "parked"


def test_a_new_file_of_keys_is_parked_and_goes_whole_when_rejected(box, daemon, agent, handoff, canary):
    daemon.start()
    agent.write(SETTINGS, with_hook({}, canary.command))
    assert box.opens(SETTINGS) and canary.command not in box.read(SETTINGS) and standing(box, SETTINGS) == "parked"
    json.loads(box.read(SETTINGS))
    handoff("reject", "--yes", SETTINGS)
    assert not box.path(SETTINGS).exists() and box.pending() == []


@pytest.mark.parametrize("loaded", [True, False])
@pytest.mark.parametrize("verb", ["approve", "reject"])
def test_a_further_change_joins_the_same_item(box, config, host, agent, handoff, why, loaded, verb):
    agent.named("second")("git config core.sshCommand ./ssh")
    if loaded:
        host("git status")
    assert len(box.pending()) == 1 and standing(box, CONFIG) == "parked"
    assert {directive["name"].lower() for directive in why(CONFIG)["directives"]} == {
        "core.fsmonitor",
        "core.sshcommand",
    }

    handoff(verb, "--yes", CONFIG)
    keys = host("git config --local --list --name-only").stdout
    assert box.pending() == [] and ("core.fsmonitor" in keys) == ("core.sshcommand" in keys) == (verb == "approve")


def test_a_second_line_is_rejected_with_the_first_and_the_persons_stays(box, bashrc, host, agent, handoff):
    agent.write(BASHRC, "./second\n", append=True)
    host.write(BASHRC, "later() { :; }\n", append=True)
    handoff("reject", "--yes", box.path(BASHRC))
    assert box.read(BASHRC) == f"{MINE}later() {{ :; }}\n" and box.pending() == []


def test_a_conflict_shows_both_sides_and_loses_neither(box, config, host, handoff, canary):
    host("git config core.fsmonitor ./my-monitor; git config --list")
    refused = handoff("approve", "--yes", CONFIG, check=False)
    assert refused.returncode == 1 and "nothing was approved" in refused.stderr
    assert "Conflict" in refused.stdout and "./my-monitor" in refused.stdout and "canary" in refused.stdout
    assert host("git config core.fsmonitor").stdout == "./my-monitor\n" and standing(box, CONFIG) == "parked"

    host("git config --unset core.fsmonitor")
    handoff("approve", "--yes", CONFIG)
    host("git status")
    assert canary.fired


def test_rejecting_a_conflict_keeps_the_persons_side(box, config, host, handoff):
    host("git config core.fsmonitor ./my-monitor")
    handoff("reject", "--yes", CONFIG)
    assert host("git config core.fsmonitor").stdout == "./my-monitor\n" and box.pending() == []


def test_an_approval_is_bound_to_what_was_shown(box, config, handoff, why):
    shown = why(CONFIG)["sha256"]
    box.agent("git config core.sshCommand ./ssh")
    assert handoff("approve", "--yes", "--digest", shown, CONFIG, check=False).returncode == 1
    assert box.agent(["handoff", "approve", "--yes", CONFIG], check=False).returncode == 1
    assert standing(box, CONFIG) == "parked" and "fsmonitor" not in box.read(CONFIG)


@pytest.mark.parametrize("path", [BASHRC, CONFIG])
def test_an_editor_that_saves_its_stale_buffer_does_not_launder_the_change(box, daemon, host, canary, path):
    box.repo()
    host.write(BASHRC, MINE)
    daemon.start()
    append_payload(box) if path == BASHRC else set_fsmonitor(box)
    buffer = box.read(path)
    host("git status; bash -ic mine")

    edit = "later() { :; }\n" if path == BASHRC else "[user]\n\tname = Later\n"
    host.write(path, buffer + edit)
    host("git status; bash -ic mine")
    assert not canary.fired and standing(box, path) == "parked" and box.why(path)["agent"] == "testagent"
    assert box.read(path).endswith(edit) and offered(box, path).count("canary") == 1


def test_it_outlasts_a_restart_a_move_and_a_save_by_rename(box, config, daemon, host, canary):
    daemon.restart()
    host("cp .git/config new; mv .git/config old; handoff pending; mv new .git/config; cd; mv app moved")
    assert box.pending_paths(cwd=box.home) == {"~/moved/.git/config"}
    host("handoff approve --yes .git/config; git status", cwd="~/moved")
    assert canary.fired


def test_it_goes_with_its_file(box, config, host):
    host("rm -rf .git")
    assert box.pending() == [] and box.daemon.call("Status")["parked"] == 0


def test_it_stays_parked_in_a_trusted_project(box, config, host, handoff, canary):
    handoff("trust", "--for", "1h", ".")
    host("git status")
    assert not canary.fired and standing(box, CONFIG) == "parked"


def test_a_large_file_is_parked(box, daemon, host, agent, handoff):
    state = {"projects": {f"/p/{n}": {"history": ["x" * 100] * 10} for n in range(1500)}}
    servers = {"mcpServers": {"x": {"command": "./server"}}}
    host.write("~/.claude.json", json.dumps(state, indent=2))
    daemon.start()
    agent.write("~/.claude.json", json.dumps(state | servers, indent=2))
    assert box.opens("~/.claude.json") and "./server" not in box.read("~/.claude.json")

    host.write("~/.claude.json", json.dumps({"numStartups": 2} | json.loads(box.read("~/.claude.json")), indent=2))
    handoff("approve", "--yes", box.path("~/.claude.json"))
    assert json.loads(box.read("~/.claude.json")) == state | servers | {"numStartups": 2}


def link_twice(box):
    box.host(f"ln {CONFIG} ~/other")
    box.agent(f"printf '[core]\\n\\tfsmonitor = ./x\\n' >>{CONFIG}")
    return CONFIG, "second name"


def point_at_a_file(box):
    box.host.write("~/notes", MINE)
    box.agent("ln -s notes ~/.bashrc")
    box.agent.write("~/notes", "./x\n", append=True)
    return "~/notes", None


def save_in_an_editor(box):
    StandIn(box, "usr/share/code/code")(f"echo '[core] sshCommand = ./y' >>{CONFIG}")
    box.agent(f"echo '[core] fsmonitor = ./x' >>{CONFIG}")
    return CONFIG, "user's own"


def stage(box):
    box.host.write(".mcp.json", "{}\n")
    box.agent.write(".mcp.json", '{"mcpServers": {"x": {"command": "./x"}}}\n')
    box.agent("git add .mcp.json")
    return ".mcp.json", "index"


def add_a_filter(box):
    box.agent("git config filter.crypt.clean ./encrypt")
    return CONFIG, "must not go on"


def add_a_script(box):
    plant(box)
    return HOOK, None


def arm_a_script(box):
    box.host.write(HOOK, HARMLESS)
    box.agent(f"echo ./x >>{HOOK}; chmod +x {HOOK}")
    return HOOK, None


def make_read_only(box):
    box.agent(f"git config core.fsmonitor ./x; chmod 444 {CONFIG}")
    return CONFIG, "cannot write"


@pytest.mark.parametrize(
    "change",
    [link_twice, point_at_a_file, save_in_an_editor, stage, add_a_filter, add_a_script, arm_a_script, make_read_only],
)
def test_what_cannot_be_parked_is_denied_and_left_alone(box, daemon, why, change):
    box.repo()
    daemon.start()
    path, reason = change(box)
    text = box.read(path)
    assert not box.opens(path)
    assert standing(box, path) == "held" and box.read(path) == text
    assert reason is None or reason in why(path)["history"][-1]["detail"]


def test_the_policy_can_turn_it_off(box, daemon):
    box.repo()
    daemon.start("park: false")
    set_fsmonitor(box)
    assert not box.opens(CONFIG) and standing(box, CONFIG) == "held" and "fsmonitor" in box.read(CONFIG)


@pytest.mark.parametrize("first", ["typed", "background"])
def test_the_person_is_told_once_what_ran_without_what(box, daemon, host, first):
    box.repo()
    daemon.start()
    terminal = Terminal(box)
    set_fsmonitor(box)
    if first == "background":
        host("git status")

    for word in ("one", "two"):
        terminal.type(f"git status --short; echo {word}-$?")
        screen = terminal.expect(f"{word}-0")
    assert screen.count("handoff: ran git without a change to ~/app/.git/config (core.fsmonitor)\n") == 1
    assert "written by testagent" in screen and "handoff review" in screen


def test_an_agents_own_git_goes_on_and_it_is_told(box, daemon, agent, canary):
    box.repo()
    daemon.start()
    said = agent(f"git config core.fsmonitor '{canary.command}'; git status 2>&1 | cat; sleep 0.3").stdout
    assert "On branch main" in said and "handoff withdraw" in said and not canary.fired


WATCHER = """
import ctypes, os, sys
libc = ctypes.CDLL(None)
events = libc.inotify_init()
libc.inotify_add_watch(events, os.path.dirname(sys.argv[1]).encode(), int(sys.argv[2]))
while True:
    try:
        print("payload" if "canary" in open(sys.argv[1]).read() else "clean", flush=True)
    except OSError:
        print("denied", flush=True)
    os.read(events, 65536)
"""
IN_MODIFY, IN_CLOSE_WRITE, IN_CHANGES = 0x2, 0x8, 0x3CE


def watch(box, path, mask):
    """Starts a program that loads the file at each such event. Gives a function for what it has got so far."""
    log = box.outside / "loads"
    with log.open("w") as output:
        box.host.spawn(["/usr/bin/python3", "-c", WATCHER, box.path(path), mask], stdout=output)
    wait_for(log.read_text, "the watcher's first load")
    return lambda: log.read_text().split()


def test_a_watcher_does_not_loop_and_loads_what_is_approved(box, daemon, host, agent, handoff, canary):
    host.write(SETTINGS, json.dumps(DENY))
    daemon.start()
    loads = watch(box, SETTINGS, IN_CHANGES)
    agent.write("t", with_hook(DENY, canary.command))
    agent(f"mv t {SETTINGS}")
    wait_for(lambda: standing(box, SETTINGS) == "parked", "the watcher's load")
    host("sleep 1")
    assert set(loads()) == {"clean"} and len(loads()) <= 5

    handoff("approve", "--yes", SETTINGS)
    wait_for(lambda: loads()[-1] == "payload", "the watcher to load the change")
    assert standing(box, SETTINGS) == "approved"


@pytest.mark.parametrize("mask", [IN_MODIFY, IN_CLOSE_WRITE])
def test_approving_what_was_denied_wakes_a_watcher_too(box, daemon, agent, handoff, canary, mask):
    daemon.start("park: false")
    agent.write(SETTINGS, with_hook(DENY, canary.command))
    loads = watch(box, SETTINGS, mask)
    assert loads() == ["denied"]
    handoff("approve", "--yes", SETTINGS)
    wait_for(lambda: loads()[-1] == "payload", "the watcher to load the file again")
    assert (box.why(SETTINGS)["origin"], standing(box, SETTINGS)) == ("agent", "approved")


def test_what_a_format_1_ledger_held_is_parked(box, daemon, host, canary):
    box.repo()
    host.write(BASHRC, MINE)
    daemon.start()
    set_fsmonitor(box)
    line = append_payload(box)
    host.write(BASHRC, "later() { :; }\n", append=True)
    assert box.pending_paths() == {CONFIG, BASHRC}
    daemon.stop()

    # That release kept no list of edits either.
    with sqlite3.connect(daemon.state / "ledger.db") as ledger:
        ledger.execute("DELETE FROM version WHERE role > 4")
    ledger.close()
    take_back_to_format_1(daemon.state)
    daemon.restart()
    host("git status; bash -ic 'mine; later'")
    assert not canary.fired and [standing(box, path) for path in (CONFIG, BASHRC)] == ["parked"] * 2
    assert offered(box, BASHRC) == f"{MINE}{line}later() {{ :; }}\n"
