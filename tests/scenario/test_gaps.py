"""Restarts, stalls and lost events: nothing hangs, and nothing planted meanwhile comes out trusted."""

import select
import signal
import time

import pytest
from harness import scaled, wait_for
from harness.gauges import FULL_SIZE, has_unread_events, quiet_inodes
from harness.stories import CONFIG, HARMLESS, HOOK, Session, commit, crawl, frozen, hear, plant, tell, verdict
from harness.system import stat_fields, system

each_ending = pytest.mark.parametrize("ending", ["stop", "kill"])


@pytest.mark.core
@each_ending
def test_holds_and_approvals_outlast_a_restart(box, daemon, handoff, why, canary, ending):
    box.repo("approved")
    box.repo("held")
    daemon.start()
    plant(box, f"held/{HOOK}")
    plant(box, f"approved/{HOOK}")
    run = why(f"held/{HOOK}")["run"]
    handoff("approve", "--yes", f"approved/{HOOK}")

    getattr(daemon, ending)()
    daemon.restart()
    assert not commit(box, cwd="held") and not canary.fired
    assert (why(f"held/{HOOK}")["run"], why(f"held/{HOOK}")["agent"]) == (run, "testagent")
    assert commit(box, cwd="approved") and canary.fired
    assert why(f"approved/{HOOK}")["state"] == "approved"


@each_ending
@pytest.mark.parametrize("baseline", ["done", "running"])
def test_a_hook_changed_while_the_daemon_was_down_is_held(box, daemon, host, canary, ending, baseline):
    for name in ("untouched", "edited", "new"):
        box.repo(name)
    for name in ("untouched", "edited"):
        host.write(f"{name}/{HOOK}", HARMLESS.ljust(len(canary.script), "\n"), mode=0o755)
    daemon.start()

    getattr(daemon, ending)()
    for name in ("edited", "new"):
        plant(box, f"{name}/{HOOK}")
        host(f"touch -r untouched/{HOOK} {name}/{HOOK} {name}/.git/hooks")
        assert commit(box, cwd=name) and canary.fired
        canary.reset()

    daemon.start(wait=baseline == "done")
    wait_for(lambda: box.handoff("status", check=False).returncode == 0, "the gate")
    for name in ("edited", "new"):
        assert not commit(box, cwd=name) and not canary.fired
        assert verdict(box, f"{name}/{HOOK}") == ("unknown", "held")
    assert commit(box, cwd="untouched")
    assert box.pending_paths() == {f"edited/{HOOK}", f"new/{HOOK}"}


def test_a_gap_is_searched_before_anything_loads(box, daemon, host, alerts):
    box.repo()
    daemon.start()
    daemon.stop()
    plant(box)
    host("git config user.name Alice")
    daemon.restart()
    assert box.pending_paths() == {HOOK}
    assert alerts("HANDOFF_KIND=gap")


def test_an_old_file_moved_into_place_during_a_gap_is_held(box, daemon, agent, canary):
    box.repo()
    daemon.start()
    plant(box, "prepared/pre-commit")
    daemon.stop()
    agent("mv .git/hooks .git/old; mv prepared .git/hooks")  # which leaves the hook's own ctime as it was
    assert commit(box) and canary.fired

    canary.reset()
    daemon.restart()
    assert not commit(box) and not canary.fired


@pytest.mark.stress
@pytest.mark.skipif(not FULL_SIZE, reason="waits a whole minute, so only ./dev stress runs it")
def test_holds_outlast_an_absence_of_their_filesystem(box, daemon, host, agent, handoff, canary):
    """As with a home that is mounted at login. Only a few of these files have an inode that names the agent."""
    disk = box.mount(box.project / "disk", "ext4", megabytes=32)
    disk.chmod(0o777)
    names = ("written", "edited", "copied", "moved", "unseen", "pointed", "called", "key")
    for name in (*names, "own", "approved"):
        box.repo(f"disk/{name}")
    host.write(f"disk/own/{HOOK}", HARMLESS, mode=0o755)
    host.write(f"disk/called/{HOOK}", "#!/bin/sh\n./lint\n", mode=0o755)
    for name in ("moved", "pointed"):
        host.write(f"disk/{name}/spare/pre-commit", f"{canary.script}# {name}\n", mode=0o755)
    daemon.start(policy := "retention: {age: 1s}")
    for name, path in (("written", HOOK), ("edited", HOOK), ("copied", "script"), ("called", "script")):
        agent.write(f"disk/{name}/{path}", f"{canary.script}# {name}\n", mode=0o755)
    agent.write(f"disk/approved/{HOOK}", f"{HARMLESS}# reviewed\n", mode=0o755)
    handoff("approve", "--yes", f"disk/approved/{HOOK}")
    agent(["git", "config", "core.fsmonitor", f"{canary.command}; false"], cwd="disk/key")
    agent("rm -r .git/hooks; mv spare .git/hooks", cwd="disk/moved")
    agent("git config core.hooksPath spare", cwd="disk/pointed")
    box.pending()
    edit = "{{ cat {0}; echo '# mine'; }} >new; chmod +x new; mv new {0}"
    host(edit.format(HOOK), cwd="disk/edited")
    host(edit.format(".git/config"), cwd="disk/key")
    host(f"cp script {HOOK}", cwd="disk/copied")
    host("cp script lint", cwd="disk/called")
    daemon.stop()
    plant(box, f"disk/unseen/{HOOK}")
    daemon.restart()
    held = box.pending_paths()
    assert sorted(path.split("/")[1] for path in held) == sorted(names)

    daemon.stop()
    away = box.aside / "away"
    away.mkdir()
    system("mount", "--move", disk, away)
    daemon.restart()
    assert box.pending() == []
    time.sleep(62)  # longer than a deleted file stays pending
    daemon.reload(policy)  # for a pass of retention
    for name in ("written", "edited", "copied", "unseen"):
        host.write(away / name / HOOK, "# more\n", append=True)
    time.sleep(1)
    system("mount", "--move", away, disk)
    wait_for(lambda: str(disk) in [place["path"] for place in daemon.call("Status")["coverage"]], "the mount")
    wait_for(lambda: daemon.call("Status")["baseline"]["state"] == "done", "the scan")

    worked = [name for name in (*names, "own", "approved") if commit(box, cwd=f"disk/{name}")]
    assert worked == ["key", "own", "approved"] and box.why(f"disk/key/{CONFIG}")["parked"]
    assert not canary.fired and box.pending_paths() == held


def test_the_first_start_takes_a_baseline_and_reports_it(box, daemon, host, handoff, pending):
    for name in "abc":
        box.repo(name)
        plant(box, f"{name}/{HOOK}", host)
    daemon.start()
    baseline = handoff.json("status")["baseline"]
    assert baseline["state"] == "done" and baseline["triggers"] >= 6 and baseline["directories"] > 20
    assert pending() == []


@each_ending
def test_a_run_goes_on_across_a_restart(box, daemon, agent, why, ending):
    daemon.start()
    session = Session(agent)
    session("echo >before")
    run = why("before")["run"]

    getattr(daemon, ending)()
    daemon.restart()
    session("env -i sh -c 'echo >after'")
    assert why("after")["run"] == run

    session.end()
    wait_for(lambda: box.handoff.json("runs")[0]["ended"], "the run to end")


@pytest.mark.parametrize("restarts", [1, 2])
def test_an_orphan_is_remembered_across_a_restart(box, daemon, agent, why, restarts):
    daemon.start()
    orphan = agent.spawn("exec 3<&0; env -i sh -c 'echo ready; read x; echo >note; echo written' <&3 &")
    hear(orphan, "ready")
    orphan.wait()
    time.sleep(1.2)  # a process is stored once it is a second old
    daemon.call("Status")

    for _ in range(restarts):
        daemon.restart()
    tell(orphan)
    hear(orphan, "written")
    assert why("note")["agent"] == "testagent"


def test_an_orphan_born_while_the_daemon_was_down_is_not_the_hosts(box, daemon, agent, canary):
    box.repo()
    daemon.start()
    session = Session(agent)
    daemon.stop()
    go, status = box.outside / "go", box.outside / "status"
    script = f"read x <{go}; cp $0 {HOOK}; handoff approve --yes {HOOK}; echo $? >{status}"
    box.host.write("payload", canary.script, mode=0o755)
    session(f"mkfifo {go}; (env -i PATH=$PATH HANDOFF_SOCKET=$HANDOFF_SOCKET setsid sh -c '{script}' payload &)")
    session.end()

    daemon.restart()
    go.write_text("\n")
    assert wait_for(lambda: status.exists() and status.read_text()) == "1\n"
    assert verdict(box, HOOK) == ("unknown", "held")


def test_lost_process_events_are_a_gap(box, daemon, host, agent, why, alerts, canary):
    box.repo()
    daemon.start()
    session = Session(agent)
    plant(box, "payload", host)

    with frozen(box):
        host("oddjob announce 500000", user=box.root)  # several times what the daemon's queue takes
        session(f"mv payload {HOOK}")

    assert not commit(box) and not canary.fired
    assert why(HOOK)["origin"] == "unknown"
    assert alerts("HANDOFF_KIND=gap")
    session("touch later")
    assert why("later")["agent"] == "testagent"
    host("touch own")
    assert why("own")["origin"] == "host"


@pytest.mark.realtime
def test_discarded_file_events_are_a_gap(box, daemon, host, agent, canary):
    box.repo()
    daemon.start()
    session = Session(agent)
    plant(box, "payload", host)

    def ticks():
        return sum(map(int, stat_fields(daemon.pid)[11:13]))

    with frozen(box):
        for i in range(100_000):
            (box.tmp / str(i)).mkdir()
        session(f"mv payload {HOOK}")
        before = ticks()
        wait_for(lambda: crawl(box) or ticks() >= before + 4, "the daemon to start on its backlog")
        time.sleep(5.1)  # longer than it will stay behind

    assert box.alerts("HANDOFF_KIND=gap", "faster than they could be read")
    assert not commit(box) and not canary.fired
    assert verdict(box, HOOK) == ("unknown", "held")


@pytest.mark.realtime
def test_no_directory_is_quiet_while_the_feed_is_behind(box, daemon, host):
    """The event that should wake it could be anywhere in the backlog."""
    host("mkdir notes; echo text >notes/file")
    notes = box.path("notes").stat().st_ino
    daemon.start()
    reader = Session(host)

    def is_quiet():
        host(": <notes/file")
        with frozen(box):
            return notes in quiet_inodes(box)

    def go_on():
        crawl(box)
        if not has_unread_events(box):
            pytest.skip("the daemon caught up before it could be watched at its backlog")

    wait_for(is_quiet, "the directory to go quiet")
    with frozen(box):
        for i in range(200_000):
            (box.tmp / str(i)).mkdir()
        wait_for(lambda: go_on() or notes not in quiet_inodes(box), "it to be woken")

        tell(reader.process, ": <notes/file")
        wait_for(lambda: go_on() or select.select([reader.process.stdout], [], [], 0)[0], "the open")
        for _ in range(20):
            go_on()
            assert notes not in quiet_inodes(box)
    wait_for(is_quiet, "it to go quiet again")


@pytest.mark.realtime
@pytest.mark.parametrize("number", [signal.SIGSTOP, signal.SIGKILL], ids=lambda number: number.name)
def test_no_open_waits_long_for_a_stalled_or_dead_daemon(box, daemon, host, number):
    box.repo()
    daemon.start()
    plant(box)
    openers = [host.spawn(f"echo ready; read; : <{path}; echo opened") for path in (HOOK, CONFIG, "README")]
    for opener in openers:
        hear(opener, "ready")

    daemon.signal(number)
    start = time.monotonic()
    for opener in openers:
        tell(opener)
    for opener in openers:
        opener.wait(scaled(10))
    assert time.monotonic() - start < 3

    assert daemon.wait() == -signal.SIGKILL
    if number == signal.SIGSTOP:
        wait_for(lambda: box.alerts("HANDOFF_KIND=stalled"), "the watchdog's alert")
    daemon.restart()
    assert not commit(box)
