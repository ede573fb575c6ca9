"""An overlay extends what Handoff knows about tools, and the daemon acts on it."""

import json

import pytest
from harness import wait_for
from harness.gauges import quiet_inodes
from harness.stories import HOOK, commit, plant, verdict


def test_a_script_behind_a_new_wrapper_is_held(box, daemon, host, canary):
    def story():
        box.repo()
        host.write(HOOK, "#!/bin/sh\nflock -w 5 lock ./check.sh\n", mode=0o755)
        plant(box, "check.sh")
        commit(box)

    box.rehearse(story)
    daemon.start("shell: {+wrappers: [{names: flock, with_value: -w, operands: 1}]}")
    story()
    assert not canary.fired
    assert verdict(box, "check.sh") == ("agent", "held")


@pytest.mark.parametrize("markers, checked", [([], {"git"}), ([".hg"], {"git", "hg"})])
def test_opens_at_a_projects_top_are_always_checked(box, daemon, host, markers, checked):
    names = ["git", "hg", "plain"]
    host("mkdir -p git/.git hg/.hg plain; touch git/note hg/note plain/note")
    daemon.start(json.dumps({"+project_markers": markers}))

    def still_checked():
        for name in names:
            box.path(f"{name}/note").read_bytes()
        daemon.call("Status")
        return {name for name in names if box.path(name).stat().st_ino not in quiet_inodes(box)}

    wait_for(lambda: still_checked() <= checked, "the other directories to go quiet")
    assert still_checked() == checked


@pytest.mark.parametrize("listed, state", [(False, "flagged"), (True, "held")])
def test_a_command_in_a_listed_directory_can_be_shadowed(box, daemon, host, listed, state):
    (box.outside / "frobnicate").touch()
    family = {"why": "it is in PATH", "paths": "tools/*", "unless_shadowing": "flag"}
    daemon.start(json.dumps({"+command_directories": [str(box.outside)] * listed, "families": {"tools": family}}))
    host("mkdir tools")
    plant(box, "tools/frobnicate")
    assert verdict(box, "tools/frobnicate") == ("agent", state)
