"""Without root, the inotify back end flags triggers. It stops nothing, and can only name a run as the suspect."""

import os
import signal
from pathlib import Path

import pytest
from harness import is_alive, wait_for
from harness.stories import CONFIG, HOOK, TASKS, Session, commit, frozen, plant, tasks, verdict
from harness.system import children, stop_process

PTH = ".venv/lib/python3.11/site-packages/extra.pth"


def plant_all(box, actor, project):
    actor(f"git init -q {project}; cd {project}; git config core.fsmonitor ./watch")
    actor(f"cd {project}; mkdir -p {Path(PTH).parent}; echo 'home = /usr/bin' >.venv/pyvenv.cfg")
    plant(box, f"{project}/{HOOK}", actor)
    actor.write(f"{project}/{PTH}", box.canary.python + "\n")
    actor.write(f"{project}/{TASKS}", tasks(box.canary.command))
    return {str(Path(project) / path) for path in (HOOK, CONFIG, PTH, TASKS)}


@pytest.fixture
def unprivileged(box, daemon):
    box.repo()
    daemon.start(user=box.alice, watch=[box.home])


def test_status_says_what_the_back_end_means(unprivileged, handoff):
    [place] = handoff.json("status")["coverage"]
    assert place["backend"] == "inotify" and "nothing is blocked" in place["note"]


@pytest.mark.parametrize("project", [".", "made/later"])
def test_the_four_first_families_are_flagged(unprivileged, box, agent, alerts, project):
    planted = plant_all(box, agent, project)
    assert box.pending_paths() == planted
    for path in planted:
        file = box.why(path)
        assert (file["origin"], file["state"], file["agent"], file["writer"]) == (
            "unknown",
            "flagged",
            "testagent",
            None,
        )
        assert file["would_hold"]
        wait_for(lambda: alerts(box.path(path)), "its alert")


def test_a_file_that_came_with_its_directory_stays_suspect_while_the_worker_is_slow(unprivileged, box, daemon, agent):
    [worker] = (pid for helper in children(daemon.pid) for pid in children(helper))
    first = Session(agent)
    stop_process(worker)
    first(f"mkdir {box.tmp}/first; echo one >{box.tmp}/first/.envrc; mv {box.tmp}/first .; sleep 0.1")
    Session(agent)("sleep 0.1; echo two >.envrc; sleep 0.1")
    if is_alive(worker):
        os.kill(worker, signal.SIGCONT)
    assert box.pending_paths() == {"first/.envrc", ".envrc"}


def test_nothing_is_stopped_and_an_approval_clears_the_flag(unprivileged, box, handoff, canary):
    plant(box)
    assert commit(box) and canary.fired
    handoff("approve", "--yes", HOOK)
    assert box.pending() == []


def test_what_changes_while_no_run_is_live_is_the_hosts(unprivileged, box, host):
    plant_all(box, host, "made/later")
    assert box.pending() == []
    assert verdict(box, f"made/later/{HOOK}") == ("host", "clear")


def test_an_overflow_of_the_queue_is_a_gap_that_hides_nothing(unprivileged, box, host, agent, alerts):
    events = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if events > 200_000:
        pytest.skip(f"fs.inotify.max_queued_events is {events}, which takes too long to fill")

    with frozen(box):
        host(["/usr/bin/python3", "-Sc", f"for i in range({events}): open(f'file{{i % 2}}', 'w').close()"])
        planted = plant_all(box, host, "unseen")
    wait_for(lambda: box.pending_paths() == planted, "the scan")
    assert alerts("overflowed")

    plant(box, "unseen/.git/hooks/pre-push", agent)
    assert box.why("unseen/.git/hooks/pre-push")["agent"] == "testagent"
