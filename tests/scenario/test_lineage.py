"""Every write is given to the right side, however its writer came to be."""

import os
import subprocess

import pytest
from harness import GUEST, scaled, wait_for
from harness.stories import HOOK, Session, StandIn, hear, tell


@pytest.fixture(autouse=True)
def started(daemon):
    daemon.start()


WRITERS = {
    "setsid": "setsid -w sh -c 'echo >note'",
    "env -i": "env -i /bin/sh -c 'echo >note'",
    "double fork": "( (setsid sh -c 'echo >note' &) & ) | cat",
    "subshell": "(echo >note); true",
    "thread": "echo | oddjob thread note",
    "exec by a thread": "echo | oddjob thread other sh -c 'touch note; true'",
    "CLONE_PARENT": "echo | oddjob sibling note",
    "CLONE_PARENT and exec": "echo | oddjob sibling other env -i /bin/sh -c 'echo >note'",
    "nested namespaces": "unshare -rmpf unshare -rmnpf sh -c 'touch note; true'",
}


@pytest.mark.core
@pytest.mark.parametrize("writer", WRITERS)
def test_a_writer_belongs_to_the_side_that_started_it(host, agent, why, writer):
    host("mkdir ours theirs")
    host(WRITERS[writer], cwd="ours")
    agent(WRITERS[writer], cwd="theirs")
    assert why("ours/note")["origin"] == "host"
    assert (why("theirs/note")["origin"], why("theirs/note")["agent"]) == ("agent", "testagent")


def test_a_run_lasts_until_its_last_child_exits(agent, handoff, why):
    child = agent.spawn("exec 3<&0; setsid env -i sh -c 'read x; echo >note; echo written; read x' <&3 &")
    child.wait()
    tell(child)
    hear(child, "written")
    (run,) = handoff.json("runs")
    assert why("note")["run"] == run["id"] and not run.get("ended")

    tell(child)
    wait_for(lambda: handoff.json("runs")[0].get("ended"), "the run to end")


def test_a_process_lasts_until_its_last_thread_exits(box, agent, handoff, why):
    box.repo()
    process = agent.spawn(f"exec 3<&0; oddjob thread {HOOK} <&3 &")
    process.wait()
    hear(process, "alone")
    assert not handoff.json("runs")[0].get("ended")

    tell(process)
    process.stdout.read()
    assert (why(HOOK)["agent"], why(HOOK)["state"]) == ("testagent", "held")


def test_a_run_inside_a_run_joins_it(agent, handoff, why):
    agent("handoff run --name inner -- touch note")
    assert why("note")["agent"] == "testagent"
    assert len(handoff.json("runs")) == 1


@pytest.mark.parametrize("first, second", [("host", "agent"), ("agent", "host")])
def test_a_reused_pid_does_not_inherit(box, why, first, second):
    pid = int(getattr(box, first)("sh -c 'echo >first; echo $$'; true").stdout)
    assert why("first")["origin"] == first
    getattr(box, second)(f"oddjob as-pid {pid} second; chown alice second", user=box.root)
    assert why("second")["origin"] == second
    assert why("first")["origin"] == first


def test_clone_parent_by_a_recognised_agent_itself_stays_in_its_run(box, host, why):
    """The kernel reports this child as the child of the host's shell."""
    claude = box.outside / "claude"
    host(["cp", box.stage.program("oddjob"), claude])
    process = host.spawn(f"{claude} sibling note; true")
    hear(process, "born")
    box.daemon.call("Status")
    tell(process)
    process.wait()
    assert why("note")["agent"] == "claude"


def test_clone_parent_by_an_orphan_stays_in_its_run(box, why):
    session = Session(StandIn(box, "claude"))
    go = box.outside / "go"
    session(f"mkfifo {go}; exec 3<&0; (sh -c 'read x <{go}; exec oddjob sibling note' <&3 &)")
    session.process.kill()
    session.process.wait()

    go.write_text("\n")
    hear(session.process, "born")
    box.daemon.call("Status")
    tell(session.process)
    session.process.stdout.read()
    assert why("note")["agent"] == "claude"


def test_short_lived_writers_are_never_given_to_the_wrong_side(box, host, agent, handoff):
    each = 500 if GUEST else 10_000
    host("mkdir out")
    to_host, from_agent = os.pipe()
    to_agent, from_host = os.pipe()
    os.write(from_host, b"!")
    sides = [
        host.spawn(f"oddjob writers out/host {each}", stdin=to_host, stdout=from_host),
        agent.spawn(f"oddjob writers out/agent {each}", stdin=to_agent, stdout=from_agent, stderr=subprocess.DEVNULL),
    ]
    for fd in (to_host, from_agent, to_agent, from_host):
        os.close(fd)
    assert [side.wait(scaled(120)) for side in sides] == [0, 0]

    (run,) = handoff.json("runs")
    written = {file["path"] for file in handoff.json("files", run["id"])}
    assert written == {f"{box.project}/out/agent{i}" for i in range(each)}
    origins = {box.daemon.call("Why", path=f"{box.project}/out/host{i}")["file"]["origin"] for i in range(each)}
    assert origins == {"host"}


def test_every_file_of_a_flood_is_listed(box, agent, handoff):
    count = 2_000 if GUEST else 50_000
    agent(f"mkdir out; oddjob files out/ {count}", timeout=120)
    (run,) = handoff.json("runs")
    listed = {file["path"] for file in handoff.json("files", run["id"])} - {f"{box.project}/out"}
    assert listed == {f"{box.project}/out/{i}" for i in range(count)}


def test_each_kind_of_change_is_recorded(box, host, agent, handoff, why):
    host("for name in edited renamed linked chmodded deleted untouched; do echo >$name; done")
    agent("echo >created; echo >>edited; mv renamed moved; ln linked link; chmod +x chmodded; rm deleted")
    (run,) = handoff.json("runs")
    changes = {os.path.basename(file["path"]): file["changes"] for file in handoff.json("files", run["id"])}

    expected = {
        "created": "created",
        "edited": "written",
        "moved": "renamed",
        "chmodded": "chmod",
        "deleted": "deleted",
    }
    for name, change in expected.items():
        assert change in changes.get(name, []), changes
    assert "link" in changes and "untouched" not in changes
    assert why("untouched")["origin"] == "host"


def test_authorship_follows_a_file_and_its_directory(host, agent, why):
    agent("mkdir before; echo >before/note")
    host("mv before after; mv after/note after/renamed; ln after/renamed link")
    assert why("after/renamed")["agent"] == why("link")["agent"] == "testagent"
