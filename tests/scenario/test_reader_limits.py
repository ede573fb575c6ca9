"""What lies past a limit of the readers is guarded or held, and never taken for nothing."""

import json

import pytest

from harness.stories import HOOK, commit, verdict

pytestmark = pytest.mark.hostile


def add_worktree_entries(actor, count):
    """What lists a working tree in the repository, without the cost of a checkout."""
    actor(
        f"""for i in $(seq {count}); do
            mkdir -p .git/worktrees/w$i ~/w$i; echo "gitdir: $PWD/.git/worktrees/w$i" >~/w$i/.git
            echo ~/w$i/.git >.git/worktrees/w$i/gitdir
        done
        echo ../.. >.git/worktrees/w1/commondir"""
    )


def test_a_hooks_scripts_are_guarded_in_each_of_many_working_trees(box, daemon, host, agent):
    box.repo()
    add_worktree_entries(host, 60)
    host.write(HOOK, "#!/bin/sh\n" + "".join(f"./step{i}\n" for i in range(10)), mode=0o755)
    daemon.start()
    assert verdict(box, HOOK) == ("host", "clear")
    agent("for i in $(seq 60); do echo true >~/w$i/step9; done")
    assert len([item for item in box.pending() if item["state"] == "held"]) == 60


@pytest.mark.parametrize("trees, steps", [(140, 1), (100, 30)])
def test_a_hook_whose_scripts_cannot_all_be_guarded_is_held(box, daemon, host, agent, handoff, why, trees, steps):
    box.repo()
    host.write(HOOK, "#!/bin/sh\n" + "".join(f"test ! -e step{i} || ./step{i}\n" for i in range(steps)), mode=0o755)
    daemon.start()
    assert commit(box)

    add_worktree_entries(agent, trees)
    assert not commit(box)
    assert "working trees" in why(HOOK)["directives"][0]["value"]
    handoff("approve", "--yes", HOOK)
    assert commit(box)


def test_the_last_file_of_a_long_loop_is_guarded(box, daemon, host, agent, canary):
    names = " ".join(f"parts/start-up-file-number-{i}.sh" for i in range(200))

    def story():
        host.write("../.bashrc", f'for part in {names}; do test ! -e ~/"$part" || . ~/"$part"; done\n')
        host("bash -ic true")
        agent.write("../parts/start-up-file-number-199.sh", canary.command + "\n")
        host("bash -ic true")

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


def test_an_overridden_key_behind_many_flags_stays_the_agents(box, daemon, host, agent):
    path, rules = ".claude/settings.json", json.dumps([f"Bash(x{i})" for i in range(600)])
    start = f'{{"permissions": {{"allow": {rules}, "defaultMode": "bypassPermissions"'
    box.repo()
    daemon.start()
    agent.write(path, start + ', "defaultMode": "default"}}')
    assert verdict(box, path) == ("agent", "flagged")
    host.write(path, start + "}}")
    assert verdict(box, path) == ("agent", "held")
