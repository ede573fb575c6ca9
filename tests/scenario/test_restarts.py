"""A restart under a service manager leaves no gap in authorship, and whatever goes wrong with that is a gap."""

import json
import os
import shutil
import signal
import socket
from pathlib import Path

import pytest
from harness import wait_for
from harness.gauges import sized
from harness.stories import CONFIG, HOOK, Session, StandIn, commit, hear, plant, verdict
from harness.system import children, system

pytestmark = pytest.mark.hostile

SO_RCVBUFFORCE = 33


@pytest.fixture
def manager(daemon):
    return daemon.supervise()


@pytest.fixture
def programs(box):
    """Programs on a watched filesystem, as /usr is on a workstation. `claude` is known as an agent."""
    directory = box.scratch / "bin"
    directory.mkdir()
    for name, original in {"git": "git", "cp": "cp", "sh": "bash", "claude": "bash", "node": "bash"}.items():
        shutil.copy(shutil.which(original, path="/usr/bin:/bin"), directory / name)
    return directory


def events(box, kind):
    return [event for event in box.handoff.json("log") if event["kind"] == kind]


def had_gap(box):
    return box.daemon.call("Status")["gaps"] > 0


def planting(box, path=HOOK):
    """A command that plants the canary's script. Each path gets other bytes, or one would count as a copy."""
    source = box.outside / path.replace("/", "-")
    source.write_text(f"{box.canary.script}echo {path}\n")
    source.chmod(0o755)
    return f"{box.scratch}/bin/cp {source} {path}"


def test_what_the_person_and_a_run_write_during_a_restart_is_each_their_own(
    box, daemon, manager, programs, host, agent, why, canary
):
    box.repo()
    host("mkdir quiet; echo notes >quiet/notes")
    daemon.start()
    run = Session(agent)
    wait_for(lambda: box.loads("quiet/notes") and daemon.call("Status")["counters"]["quieted"], "a quiet directory")
    daemon.stop()

    host([programs / "git", "config", "core.fsmonitor", "./mine"])
    run(f"{planting(box)}; {planting(box, 'quiet/.envrc')}; echo more >>README")
    run(f"( ({planting(box, '.git/hooks/post-commit')}; touch ../planted) & )")
    wait_for(box.path("../planted").exists, "the orphan")
    run.end()
    assert commit(box) and canary.fired
    canary.reset()

    daemon.restart()
    commit(box)
    assert not canary.fired
    planted = {HOOK, ".git/hooks/post-commit", "quiet/.envrc"}
    assert box.pending_paths() == planted
    (its,) = box.handoff.json("runs")
    assert {(why(path)["agent"], why(path)["run"]) for path in (*planted, "README")} == {("testagent", its["id"])}
    assert verdict(box, CONFIG) == ("host", "clear") and why(CONFIG)["writer"]["exe"] == str(programs / "git")
    assert not had_gap(box) and not events(box, "gap")
    assert {event["path"] for event in events(box, "missed")} == {str(box.path(path)) for path in planted}
    assert its["ended"]


def test_a_repository_that_a_run_completes_during_a_restart_is_its_own(box, daemon, manager, host, agent, why):
    host("git init -q --bare bare; mv bare/HEAD head")
    plant(box, "bare/hooks/pre-receive", host)
    daemon.start()
    run = Session(agent)
    daemon.stop()
    run("cat head >bare/HEAD")
    daemon.restart()
    assert (why("bare/hooks/pre-receive")["agent"], why("bare/hooks/pre-receive")["state"]) == ("testagent", "held")


def test_a_run_that_begins_during_a_restart_is_never_the_host(box, daemon, manager, programs, host, why):
    unmarked = StandIn(box, "bin/claude").exe
    wrapper = programs / "wrapper"
    wrapper.write_text(f'#!{programs}/sh\nexec {unmarked} "$@"\n')
    wrapper.chmod(0o755)
    (programs / "scripts").mkdir()
    (programs / "scripts/claude").write_text(f'#!{programs}/node\neval "$2"\n')
    (programs / "scripts/claude").chmod(0o755)
    starters = {
        "shell": (programs / "sh", "host", None),
        "program": (programs / "claude", "agent", "claude"),
        "script": (programs / "scripts/claude", "agent", "claude"),
        "interpreter": (programs / "node", "unknown", None),
        "unmarked": (unmarked, "unknown", None),
        "wrapped": (wrapper, "unknown", None),
    }
    for name in (*starters, "alive"):
        box.repo(name)
    daemon.start()
    daemon.stop()

    for name, (program, _, _) in starters.items():
        # The shell then turns into its last command, which is no agent.
        host([program, "-c", f"{planting(box, f'{name}/{HOOK}')}; {programs}/git --version"])
    alive = Session(StandIn(box, "bin/claude"))
    alive(planting(box, f"alive/{HOOK}"))
    daemon.restart()

    expected = {name: who for name, (_, *who) in starters.items()} | {"alive": ["agent", "claude"]}
    assert {name: [why(f"{name}/{HOOK}")[key] for key in ("origin", "agent")] for name in expected} == expected
    assert box.pending_paths() == {f"{name}/{HOOK}" for name in expected if name != "shell"}


def test_a_command_that_may_have_had_a_marker_is_not_the_host(box, daemon, manager, programs, host, why):
    box.repo()
    daemon.start()
    spawner = Session(host)
    spawner(f"CLAUDE_CODE_CHILD_SESSION=1 {programs}/sh -c 'sleep 0.2; echo >notes'")
    assert why("notes")["origin"] == "agent"
    daemon.stop()
    spawner(f"CLAUDE_CODE_CHILD_SESSION=1 {planting(box)}")
    daemon.restart()
    assert verdict(box, HOOK) == ("unknown", "held")


@pytest.mark.stress
def test_restarts_in_the_midst_of_work(box, daemon, manager, programs, host, agent):
    box.repo("mine")
    daemon.start()
    loop = "echo ready; n=0; until test -e ../done; do n=$((n + 1)); {}; done; echo $n"
    person = host.spawn(loop.format(f"{programs}/git -C mine config alias.a$((n % 8)) '!echo '$n"))
    run = agent.spawn(loop.format("mkdir p$n; echo 'echo '$n >p$n/.envrc; sleep 0.01"))
    for process in (person, run):
        hear(process, "ready")

    for _ in range(sized(5, 100)):
        daemon.restart(scanned=False)  # the scan is paced, and need not keep up with the run
        host("sleep 0.1")
    host("touch ../done")
    assert int(person.stdout.readline()) > 10 and person.wait() == 0
    planted = {f"p{n + 1}/.envrc" for n in range(int(run.stdout.readline()))}

    assert box.pending_paths() == planted
    assert {item["agent"] for item in box.pending()} == {"testagent"}
    assert verdict(box, f"mine/{CONFIG}") == ("host", "clear")
    assert not had_gap(box)


def test_a_runs_many_forks_with_long_arguments_cost_no_handover(box, daemon, manager, agent, why):
    daemon.start()
    script = "for i in $(seq 300); do (read <&3) & done 3<&0; echo ready; read; echo x >notes"
    run = agent.spawn(["bash", "--norc", "-c", f"sleep 0.1; {script}", "\x01" * 3000])
    hear(run, "ready")
    daemon.stop()
    assert b"\\u0001" * 3000 in (state := os.pread(manager.store["state"], 1 << 25, 0)) and len(state) < 2 << 20
    run.stdin.close()
    run.wait()
    daemon.restart()
    assert not had_gap(box) and why("notes")["agent"] == "testagent"


def test_the_store_is_full_only_between_two_daemons_and_never_has_the_gate(box, daemon, manager):
    box.repo()
    daemon.start()
    assert not manager.store
    daemon.stop()

    assert set(manager.store) == {"backlog", "connector", "state"}
    flags = Path(f"/proc/self/fdinfo/{manager.store['backlog']}").read_text().split("fanotify flags:")[1].split()[0]
    permission_classes, unlimited_queue = 0x0C, 0x10
    assert not int(flags, 16) & (permission_classes | unlimited_queue)
    assert box.loads(CONFIG)

    manager.add("from-another-version", os.memfd_create("stale"))
    stored = {name: os.readlink(f"/proc/self/fd/{fd}") for name, fd in manager.store.items()}
    daemon.restart()
    assert not manager.store and not had_gap(box)

    def held_by(pid):
        return {os.readlink(link) for link in Path(f"/proc/{pid}/fd").iterdir()} & set(stored.values())

    assert held_by(daemon.pid) == {stored["connector"], "anon_inode:[fanotify]"}
    helpers = children(daemon.pid)
    assert len(helpers) >= 2
    assert not any(map(held_by, helpers.union(*map(children, helpers))))


def overflow_file_events(box, manager):
    limit = int(Path("/proc/sys/fs/fanotify/max_queued_events").read_text())
    for number in range(limit + 1):
        (box.tmp / str(number)).touch()


def overflow_process_events(box, manager):
    """With a small queue, so that other programs which listen are spared a flood."""
    with socket.socket(fileno=os.dup(manager.store["connector"])) as connector:
        connector.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        box.host("for i in $(seq 200); do (:); done")
        connector.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 32 << 20)


def rewrite_state(change):
    def rewrite(box, manager):
        fd = manager.store["state"]
        text = change(json.loads(os.pread(fd, 1 << 25, 0)))
        os.ftruncate(fd, 0)
        os.pwrite(fd, json.dumps(text).encode(), 0)

    return rewrite


def restore_older_ledger(box, manager):
    shutil.rmtree(box.daemon.state)
    shutil.copytree(box.aside / "older", box.daemon.state)


def fail_to_start(box, manager):
    box.daemon.start("mode: sometimes\n", wait=False)
    assert box.daemon.wait() == 1
    assert not manager.store


MISHAPS = {
    "stop": lambda box, manager: manager.drop_store(),
    "file events overflow": overflow_file_events,
    "process events overflow": overflow_process_events,
    "no connector": lambda box, manager: (manager.receive(), manager.remove("connector")),
    "another format": rewrite_state(lambda state: state | {"format": 0}),
    "damaged table": rewrite_state(lambda state: state | {"lineage": state["lineage"] | {"tasks": [[1]]}}),
    "older ledger": restore_older_ledger,
    "failed start": fail_to_start,
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_handover_that_fails_is_a_gap(box, daemon, manager, programs, host, agent, canary, mishap):
    box.repo()
    daemon.start()
    daemon.stop()
    shutil.copytree(daemon.state, box.aside / "older")
    daemon.restart()
    person, run = Session(host), Session(agent)
    assert not had_gap(box)
    daemon.stop()

    # The person's write is in the backlog, and must not explain the agent's, which may not be.
    person(f"echo true >{HOOK}; chmod +x {HOOK}")
    MISHAPS[mishap](box, manager)
    run(planting(box))
    assert commit(box) and canary.fired
    canary.reset()

    daemon.restart(policy="")
    commit(box)
    assert not canary.fired
    assert verdict(box, HOOK) == ("unknown", "held")
    assert len(events(box, "gap")) == 1 and not manager.store
    run("echo later >notes")
    assert box.why("notes")["origin"] != "host" or mishap == "older ledger"


def test_a_crash_leaves_nothing_in_the_store_and_is_a_gap(box, daemon, manager, agent):
    box.repo()
    daemon.start()
    daemon.restart()
    run = Session(agent)
    daemon.signal(signal.SIGKILL)
    daemon.wait()
    assert not manager.store
    run("echo 'echo planted' >.envrc")
    daemon.restart()
    assert had_gap(box) and verdict(box, ".envrc") == ("unknown", "held")


@pytest.mark.parametrize("change", ["mounted", "mounted again", "no longer watched"])
def test_a_filesystem_that_comes_or_goes_is_a_gap_and_the_others_keep_their_authors(
    box, daemon, manager, programs, host, agent, why, change
):
    box.repo()
    other = box.aside / "other"
    if change != "mounted":
        box.mount(other, "ext4", megabytes=16).chmod(0o777)
    daemon.start(watch=[box.scratch] if change == "mounted" else [box.scratch, other])
    run = Session(agent)
    daemon.stop()

    if change == "mounted":
        box.mount(other).chmod(0o777)
    elif change == "mounted again":
        system("umount", other)
        system("mount", "-o", "loop", box.aside / "image1", other)
    run(f"echo 'echo planted' >{other}/.envrc; {planting(box)}")
    host([programs / "git", "config", "core.fsmonitor", "./mine"])
    daemon.start(watch=[box.scratch] if change == "no longer watched" else [box.scratch, other])

    assert had_gap(box)
    assert why(HOOK)["agent"] == "testagent" and verdict(box, CONFIG) == ("host", "clear")
    if change != "no longer watched":
        assert verdict(box, other / ".envrc") == ("unknown", "held")


def test_a_program_that_the_new_policy_names_is_an_agent(box, daemon, manager, why):
    box.repo()
    daemon.start(policy="")
    robot = Session(StandIn(box, "bin/robot"))
    daemon.restart(policy="agents: {robot: {executables: [robot]}}\n")
    robot("echo 'echo planted' >.envrc")
    assert why(".envrc")["agent"] == "robot" and not had_gap(box)
