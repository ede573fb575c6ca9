"""handoffd's own arguments, its policy files, and the mounts that it watches."""

import re
from pathlib import Path

import pytest
from harness import wait_for
from harness.gauges import descendants
from harness.stories import HOOK, commit, plant
from harness.system import system


def test_a_reload_takes_a_good_policy_and_keeps_it_over_a_bad_one(box, daemon, canary):
    daemon.start("mode: enforce")
    box.repo()
    plant(box)
    assert not commit(box)

    daemon.reload("mode: flag\n")
    wait_for(lambda: daemon.call("Status")["mode"] == "flag", "the new policy")

    daemon.reload("strict: true\nmode: sometimes\n")
    wait_for(lambda: daemon.call("Status")["problems"], "the complaint")
    status = daemon.call("Status")
    assert f"{daemon.policy}:2: " in status["problems"][0]
    assert (status["mode"], status["strict"]) == ("flag", False)

    assert commit(box) and canary.fired
    assert box.why(HOOK)["would_hold"]


@pytest.mark.parametrize("arguments", [["--mode", "sometimes"], ["--backend", "none"], ["--nonsense"], ["extra"]])
def test_wrong_usage_is_status_2(box, daemon, arguments):
    daemon.start(args=arguments, wait=False)
    assert daemon.wait() == 2
    assert arguments[-1] in daemon.output()


def test_a_bad_policy_stops_it_from_starting(daemon):
    daemon.start("\nmode: sometimes\n", wait=False)
    assert daemon.wait() == 1
    assert f"{daemon.policy}:2: " in daemon.output()


def test_a_mount_that_was_just_written_to_can_be_unmounted(box, daemon, agent):
    place = box.project / "mounted"
    daemon.start()
    place.mkdir()
    system("mount", "-t", "tmpfs", "-o", "mode=0777", "none", place)
    wait_for(lambda: str(place) in [c["path"] for c in daemon.call("Status")["coverage"]], "the new mount")

    agent("cd mounted; for i in $(seq 500); do echo x >$i; done")
    assert box.why("mounted/500")["origin"] == "agent"
    system("umount", place)


def test_the_helper_processes_keep_only_the_capabilities_that_they_need(daemon):
    def held():
        statuses = [Path(f"/proc/{pid}/status").read_text() for pid in descendants(daemon.pid)[1:]]
        return {text.split()[1]: int(re.search(r"CapPrm:\s*(\w+)", text)[1], 16) for text in statuses}

    daemon.start()
    setgid_and_setuid = 1 << 6 | 1 << 7
    wait_for(lambda: held() == {"handoffd-guard": 0, "handoff-spawner": setgid_and_setuid, "handoff-worker": 0})
