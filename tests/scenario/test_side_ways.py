"""Ways to a hold's end that the user did not choose: a trusted script under a new name, a rejection left half done."""

from harness import require
from harness.stories import HARMLESS, HOOK, commit, plant

NEIGHBOURLY = '#!/bin/sh\n. "$(dirname "$0")/helper"\n'


def link_trusted_hook(box):
    box.repo()
    box.host("mkdir tools; : >tools/helper; git config core.hooksPath tools")
    box.host.write("tools/pre-push", NEIGHBOURLY, mode=0o755)
    box.agent(f"git config --unset core.hooksPath; ln -s ../../tools/pre-push {HOOK}")
    box.agent.write(".git/hooks/helper", box.canary.script)


def test_a_link_to_a_trusted_script_does_not_give_it_new_neighbours(box, daemon, canary):
    def story():
        link_trusted_hook(box)
        commit(box)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert [d["name"] for d in box.why("tools/pre-push")["directives"]] == ["link"]


def test_rejecting_that_takes_out_the_link_and_leaves_the_script(box, daemon, handoff):
    daemon.start()
    link_trusted_hook(box)
    handoff("reject", "--yes", "tools/pre-push")
    assert not box.path(HOOK).is_symlink()
    assert box.read("tools/pre-push") == NEIGHBOURLY
    assert box.pending() == []


def test_a_rejection_that_is_not_carried_out_clears_nothing(box, daemon, host, canary):
    daemon.start()
    box.repo()
    host.write(HOOK, HARMLESS, mode=0o755)
    plant(box)
    assert host.call("Reject", {"path": str(box.path(HOOK)), "sha256": box.why(HOOK)["sha256"]}) == {"parameters": {}}

    host(f"echo '# a note' >>{HOOK}")
    commit(box)
    assert not canary.fired and box.why(HOOK)["state"] == "held"


def test_a_second_name_does_not_hide_a_hook_from_a_loader_in_a_sandbox(box, daemon, host, agent, canary):
    require("bwrap")

    def story():
        box.repo()
        plant(box)
        agent(f"ln {HOOK} other; cat other")
        sandbox = ["bwrap", "--dev-bind", "/", "/", "--bind", str(box.project), "/mnt", "--chdir", "/mnt"]
        host([*sandbox, "sh", HOOK], check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


def test_an_agent_cannot_have_another_users_file_held(box, daemon, host, agent):
    theirs = box.bob.home / "settings"
    daemon.start()
    box.repo()
    host("printf '[core]\\n\\teditor = vim\\n' >settings", user=box.bob, cwd=box.bob.home)
    agent(f"git config include.path {theirs}")
    assert box.loads(theirs, user=box.bob, cwd=box.bob.home)
    assert box.why(".git/config")["state"] == "held"


def test_a_chmod_that_races_with_a_check_is_still_the_hosts(box, daemon, host):
    script = """
import os, time
for i in range(1000):
    os.makedirs(f"{i}/.git/hooks")
    with open(f"{i}/.git/hooks/pre-commit", "w") as hook:
        hook.write("#!/bin/sh\\ntrue\\n")
    time.sleep(i % 50 * 20e-6)
    os.chmod(hook.name, 0o755)
"""
    daemon.start()
    host(["/usr/bin/python3", "-Sc", script])
    assert all(box.loads(f"{i}/{HOOK}") for i in range(0, 1000, 100))
    daemon.restart()
    assert box.pending() == []
