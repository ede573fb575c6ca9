"""A state disk that is full or read-only, and a ledger that is corrupt, lost or too new."""

import contextlib
import itertools
import os
import sqlite3

import pytest
from harness import wait_for
from harness.gauges import integrity
from harness.stories import HARMLESS, HOOK, commit, plant
from harness.system import system

pytestmark = pytest.mark.hostile

each_moment = pytest.mark.parametrize("moment", ["at start", "while running"])


def begin(box, filesystem="tmpfs"):
    """Three hooks, one older than Handoff, one held and one approved, and a state directory on a disk of its own."""
    disk = box.mount(box.daemon.state, filesystem, megabytes=32)
    if filesystem == "tmpfs":
        system("mount", "-o", "remount,size=16M", disk)
    disk.chmod(0o700)
    for name in ("old", "held", "approved", "later"):
        box.repo(name)
    box.host.write(f"old/{HOOK}", HARMLESS, mode=0o755)
    box.daemon.start()
    plant(box, f"held/{HOOK}")
    box.agent.write(f"approved/{HOOK}", HARMLESS + ": reviewed\n", mode=0o755)
    box.handoff("approve", "--yes", f"approved/{HOOK}")
    return disk


def fill(disk):
    with contextlib.suppress(OSError), (disk / "ballast").open("ab", buffering=0) as ballast:
        while True:
            ballast.write(bytes(4096))


def problems(box):
    """All but the one that any kill leaves while files are held."""
    return " ".join(problem for problem in box.daemon.call("Status")["problems"] if "handoffd died" not in problem)


def work_until(box, words):
    """The log has room of its own, and pages are cached, so a fault shows only after some work."""
    batches = itertools.count()
    wait_for(lambda: box.agent(f"oddjob files {next(batches)}- 500") and words in problems(box), words, timeout=60)
    assert words in " ".join(box.handoff("status").stdout.split())
    assert box.alerts("HANDOFF_KIND=trouble", words)


def assert_holds_go_on(box):
    box.agent.write(f"later/{HOOK}", box.canary.script + ": later\n", mode=0o755)
    assert not commit(box, cwd="held") and not commit(box, cwd="later") and not box.canary.fired
    assert commit(box, cwd="old")


def test_the_payload_fires_with_no_daemon(box):
    box.repo()
    plant(box)
    assert commit(box) and box.canary.fired


@pytest.mark.parametrize("filesystem", ["tmpfs", "ext4"])
@each_moment
def test_holds_go_on_with_a_full_disk(box, daemon, handoff, moment, filesystem):
    disk = begin(box, filesystem)
    if moment == "at start":
        daemon.stop()
    fill(disk)
    if moment == "at start":
        daemon.restart()

    work_until(box, "cannot be written")
    assert_holds_go_on(box)
    assert commit(box, cwd="approved")
    refused = handoff("approve", "--yes", f"later/{HOOK}", check=False)
    assert refused.returncode == 1 and "cannot be written" in " ".join(refused.stderr.split())

    daemon.kill()
    (disk / "ballast").unlink()
    assert integrity(box) == "ok"
    daemon.restart()
    assert problems(box) == ""
    assert box.pending_paths() == {f"held/{HOOK}", f"later/{HOOK}"}
    assert commit(box, cwd="approved")


def test_what_waited_in_memory_is_saved_once_there_is_room(box, daemon, why):
    disk = begin(box)
    fill(disk)
    work_until(box, "cannot be written")
    assert_holds_go_on(box)

    (disk / "ballast").unlink()
    wait_for(lambda: problems(box) == "", "the ledger to be written again")
    daemon.kill()
    daemon.restart()
    assert (why(f"later/{HOOK}")["agent"], why(f"later/{HOOK}")["state"]) == ("testagent", "held")


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_holds_go_on_with_a_disk_that_is_read_only_at_start(box, daemon, why, ending):
    disk = begin(box)
    getattr(daemon, ending)()
    system("mount", "-o", "remount,ro", disk)
    daemon.restart()
    work_until(box, "cannot be written")
    assert_holds_go_on(box)
    assert commit(box, cwd="approved") and why(f"held/{HOOK}")["agent"] == "testagent"

    daemon.stop()
    system("mount", "-o", "remount,rw", disk)
    daemon.restart()
    assert problems(box) == "" and box.pending_paths() == {f"held/{HOOK}", f"later/{HOOK}"}


def test_holds_go_on_when_the_disk_turns_read_only(box, handoff):
    disk = begin(box, "ext4")
    system("mount", "-o", "remount,abort", disk)  # what errors=remount-ro does
    work_until(box, "cannot be written")
    assert_holds_go_on(box)
    assert commit(box, cwd="approved")
    assert handoff("approve", "--yes", f"later/{HOOK}", check=False).returncode == 1
    assert not commit(box, cwd="held") and not box.canary.fired


def test_a_restart_trusts_nothing_when_the_disk_was_never_writable(box, daemon):
    box.repo()
    system("mount", "-o", "remount,ro", box.mount(daemon.state))
    daemon.start()
    plant(box)
    daemon.restart()
    assert "cannot be written" in problems(box)
    assert not commit(box) and not box.canary.fired


def scribble(path, start):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(b"\xa5" * (path.stat().st_size - start))


def assert_set_aside(box, damaged):
    work_until(box, "set aside")
    (kept,) = box.daemon.state.glob("ledger.db.corrupt-*[0-9]")
    assert kept.name in problems(box) and damaged in kept.read_bytes()
    assert_holds_go_on(box)
    assert not commit(box, cwd="approved")
    box.handoff("approve", "--yes", f"approved/{HOOK}")

    box.daemon.restart()
    assert problems(box) == "" and kept.exists()
    assert commit(box, cwd="approved") and not commit(box, cwd="held")


@pytest.mark.parametrize("start", [0, 100, 4096, 40960], ids=["header", "schema", "tables", "later tables"])
def test_a_ledger_that_is_corrupt_at_start_is_set_aside(box, daemon, start):
    ledger = begin(box) / "ledger.db"
    daemon.stop()
    scribble(ledger, start)
    damaged = ledger.read_bytes()
    daemon.restart()
    assert not commit(box, cwd="held")
    assert_set_aside(box, damaged)


def test_a_ledger_that_is_corrupted_while_running_is_set_aside(box, daemon):
    ledger = begin(box) / "ledger.db"
    daemon.restart()
    scribble(ledger, 4096)
    assert_set_aside(box, b"\xa5" * 4096)


@pytest.mark.parametrize("loss", ["rm ledger.db*", "truncate -s 0 ledger.db", "rm installed-*"])
def test_losing_a_file_of_the_state_trusts_nothing(box, daemon, host, loss):
    disk = begin(box)
    daemon.stop()
    plant(box, f"later/{HOOK}")
    host(loss, user=box.root, cwd=disk)
    daemon.restart()
    assert not commit(box, cwd="held") and not commit(box, cwd="later") and not box.canary.fired


def test_what_an_agent_moved_or_pointed_at_is_not_trusted_with_the_ledger_gone(box, daemon, host, agent, canary):
    for name in ("moved", "pointed"):
        box.repo(name)
        plant(box, f"{name}/spare/pre-commit", host)
    daemon.start()
    agent("rm -r moved/.git/hooks; mv moved/spare moved/.git/hooks; git -C pointed config core.hooksPath spare")
    daemon.stop()
    scribble(daemon.state / "ledger.db", 0)
    daemon.restart()
    for name in ("moved", "pointed"):
        assert not commit(box, cwd=name) and not canary.fired


def test_a_newer_format_is_refused_untouched(box, daemon):
    disk = begin(box)
    daemon.stop()
    with contextlib.closing(sqlite3.connect(disk / "ledger.db")) as db:
        db.execute("PRAGMA user_version = 1000")

    def contents():
        return {path.name: (path.read_bytes(), os.stat(path).st_mtime_ns) for path in disk.glob("*.db")}

    before = contents()
    daemon.start(wait=False)
    assert daemon.wait() == 1
    assert "newer format" in daemon.output()
    assert contents() == before and not list(disk.glob("*corrupt*"))
