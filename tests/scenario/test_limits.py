"""What the threat model says is not stopped. If one of these fails, that page can promise more."""

from harness import require, wait_for
from harness.stories import HOOK, commit, plant, verdict


def test_project_code_runs_unreviewed_with_a_recorded_author(box, daemon, host, agent, pending, canary):
    box.repo()
    host.write(HOOK, "#!/bin/sh\nmake -s check\n", mode=0o755)
    require("make")
    daemon.start()
    agent.write("Makefile", f"check:\n\t{canary.command}\n")
    assert commit(box) and canary.fired
    assert verdict(box, "Makefile") == ("agent", "clear") and pending() == []


def test_a_person_can_pipe_a_held_file_into_a_shell(box, daemon, host, canary):
    box.repo()
    daemon.start()
    plant(box)
    host(f"cat {HOOK} | sh")
    assert canary.fired


def test_what_an_agent_types_into_the_users_tmux_is_the_hosts(box, daemon, host, agent):
    require("tmux")
    box.repo()
    daemon.start()
    tmux = f"tmux -S {box.outside}/tmux"
    host(f"{tmux} new-session -d sh")
    agent(f"{tmux} send-keys 'echo true >{HOOK}; touch done' Enter")
    wait_for(box.path("done").exists)
    assert verdict(box, HOOK) == ("host", "clear")
