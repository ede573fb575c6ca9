"""Parking under races, crashes, a full disk and a hostile agent: nothing pending is loaded, and nothing is lost."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import is_alive, require, wait_for
from harness.gauges import sized
from harness.parking import BASHRC, MINE, inject, offered, spawner, standing, start_shell
from harness.stories import CONFIG
from harness.system import children

LAST = "last() { :; }\n"

# The helper's calls on the file, in their order. Parking shortens this file, and an approval lengthens it.
HELPER_STEPS = {
    "park": ["openat2", "read", "write", "fdatasync", "ftruncate", "close"],
    "approve": ["openat2", "read", "fallocate", "write", "fdatasync", "close"],
}
each_helper_step = pytest.mark.parametrize(
    "action, call", [(action, call) for action, calls in HELPER_STEPS.items() for call in calls]
)


@pytest.fixture
def planted(box, daemon, host, agent, canary):
    """An agent's line in the middle of ~/.bashrc. Gives the file with it."""
    require("strace")
    text = f"{MINE}{canary.command}\n{LAST}"
    host.write(BASHRC, MINE + LAST)
    daemon.start()
    agent.write(BASHRC, text)
    assert standing(box, BASHRC) == "held"
    return text


def command(box, action):
    if action == "park":
        return ["bash", "-ic", "mine"]
    assert start_shell(box)
    return ["handoff", "approve", "--yes", box.path(BASHRC)]


def end(tracer):
    tracer.terminate()
    tracer.wait()


def assert_both_can_be_had(box, planted):
    """Either the approval went through, or the person's shell starts and an approval brings the agent's line."""
    if standing(box, BASHRC) != "approved":
        box.canary.reset()
        wait_for(lambda: start_shell(box), "the change to be parked", timeout=15)
        assert not box.canary.fired and box.read(BASHRC).rstrip("\n") + "\n" == MINE + LAST
        box.handoff("approve", "--yes", box.path(BASHRC))
    assert box.read(BASHRC).rstrip("\n") + "\n" == planted and box.pending() == []


def helpers(box):
    return [pid for pid in children(spawner(box)) if "helper" in read_proc(pid, "comm")]


def read_proc(pid, name):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/{name}").read_text()
    return ""


def await_stopped_helper(box):
    def stopped():
        return [pid for pid in helpers(box) if "(tracing stop)" in read_proc(pid, "status")]

    def stays_stopped():
        first = stopped()
        box.host("sleep 0.1")
        return first and first == stopped() and first[0]

    return wait_for(stays_stopped, "the helper to stop")


@pytest.mark.hostile
@each_helper_step
def test_the_helper_is_killed(box, daemon, planted, canary, action, call):
    argv = command(box, action)
    tracer = inject(box, spawner(box), call, "signal=KILL", box.path(BASHRC))
    box.host(argv, check=False)
    end(tracer)
    assert not canary.fired
    daemon.restart()
    assert_both_can_be_had(box, planted)


def test_the_planner_is_killed(box, planted, canary):
    tracer = inject(box, spawner(box), "seccomp", "signal=KILL")
    assert not start_shell(box) and not canary.fired and box.read(BASHRC) == planted
    assert "not parked" in box.why(BASHRC)["history"][-1]["detail"]
    end(tracer)
    assert_both_can_be_had(box, planted)


@each_helper_step
def test_the_daemon_is_killed_while_the_helper_is_at_work(box, daemon, planted, canary, action, call):
    argv = command(box, action)
    tracer = inject(box, spawner(box), call, "signal=STOP", box.path(BASHRC))
    waiting = box.host.spawn(argv)
    helper = await_stopped_helper(box)
    daemon.kill()
    waiting.wait()
    wait_for(lambda: not is_alive(helper), "the helper to die with the daemon")
    end(tracer)

    fired = canary.fired
    daemon.restart()
    assert not fired or "missed" in [event["kind"] for event in box.why(BASHRC)["history"]]
    assert_both_can_be_had(box, planted)


# Its own steps: it asks for a planner, sends that the question, makes the ledger durable, and asks for a helper.
@pytest.mark.parametrize(
    "call, nth", [("sendmsg", 1), ("sendmsg", 2), ("fdatasync,fsync", 1), ("sendmsg", 3), ("sendmsg", 4)]
)
def test_the_daemon_is_killed_before_the_helper_starts(box, daemon, planted, canary, call, nth):
    box.host("sleep 0.2")
    inject(box, daemon.pid, call, f"signal=KILL:when={nth}")
    start_shell(box)
    assert daemon.wait() == -signal.SIGKILL and canary.fired

    daemon.restart()
    assert "missed" in [event["kind"] for event in box.why(BASHRC)["history"]]
    assert_both_can_be_had(box, planted)


@pytest.mark.parametrize(
    "action, call", [(action, call) for action, calls in HELPER_STEPS.items() for call in calls[2:-1]]
)
def test_the_helper_finds_the_disk_full(box, daemon, planted, canary, action, call):
    argv = command(box, action)
    tracer = inject(box, spawner(box), call, "error=ENOSPC", box.path(BASHRC))
    box.host(argv, check=False)
    end(tracer)
    assert not canary.fired
    daemon.restart()
    assert_both_can_be_had(box, planted)


@contextlib.contextmanager
def full(box, mount):
    box.host(f"mount -o remount,size=16M {mount}; cat /dev/zero >{mount}/filler || true", user=box.root)
    yield
    box.host(f"rm {mount}/filler", user=box.root)


def test_a_full_home_parks_and_says_why_it_cannot_approve(box, daemon, host, agent, handoff, canary):
    line = f"{canary.command} # {'x' * 9000}\n"
    host.write(BASHRC, MINE + LAST)
    daemon.start()
    agent.write(BASHRC, MINE + line + LAST)
    assert start_shell(box)
    with full(box, box.scratch):
        assert "the disk is full" in handoff("approve", "--yes", box.path(BASHRC), check=False).stderr
        assert start_shell(box) and not canary.fired
    daemon.restart()
    assert_both_can_be_had(box, MINE + line + LAST)


def test_nothing_is_touched_while_the_ledger_cannot_be_written(box, daemon, host, agent, canary):
    planted = f"{MINE}{canary.command}\n{LAST}"
    host.write(BASHRC, MINE + LAST)
    daemon.directory.mkdir()
    box.mount(daemon.state).chmod(0o700)
    daemon.start()
    agent.write(BASHRC, planted)
    host("sleep 0.3")
    with full(box, daemon.state):
        assert not start_shell(box) and not canary.fired and box.read(BASHRC) == planted
    assert_both_can_be_had(box, planted)


def test_the_helper_has_the_owners_rights_and_no_others(box, planted):
    tracer = inject(box, spawner(box), "read", "signal=STOP", box.path(BASHRC))
    box.host.spawn(command(box, "park"))
    status = dict(
        line.split(":\t") for line in read_proc(await_stopped_helper(box), "status").splitlines() if ":\t" in line
    )
    assert set((status["Uid"] + " " + status["Gid"] + " " + status["Groups"]).split()) == {str(box.alice.uid)}
    assert int(status["CapPrm"], 16) == 0 and status["NoNewPrivs"] == "1"
    end(tracer)


@pytest.mark.hostile
def test_a_helper_that_an_agent_stops_is_killed_and_the_load_denied(box, planted, canary):
    tracer = inject(box, spawner(box), "read", "delay_enter=500ms:when=1", box.path(BASHRC))
    loader = box.host.spawn(command(box, "park"))
    helper = await_stopped_helper(box)
    box.agent(f"kill -STOP {helper}")
    assert loader.stdout.read() == "" and not canary.fired
    wait_for(lambda: not is_alive(helper), "the daemon to kill it")
    end(tracer)
    assert_both_can_be_had(box, planted)


SWAPS = {
    "a-directory": "mv .git real; mv other .git",
    "a-link-to-a-directory": "mv .git real; ln -s other .git",
    "a-link-to-a-file": "ln -sf ../other/config .git/config",
    "a-second-name": "ln -f other/config .git/config",
    "another-file": "mv other/config .git/config; ln .git/config other/config",
}


@pytest.mark.hostile
@pytest.mark.parametrize("call", ["setresuid", "fdatasync"])
@pytest.mark.parametrize("swap", SWAPS)
def test_what_an_agent_swaps_in_is_not_written(box, daemon, host, agent, canary, swap, call):
    require("strace")
    box.repo()
    daemon.start()
    agent(f"sed -i '1a fsmonitor = {canary.command}' {CONFIG}")
    text = box.read(CONFIG)
    host.write("other/config", text)
    other = os.open(box.path("other/config"), os.O_PATH)

    tracer = inject(box, spawner(box), call, "delay_enter=600ms")
    loader = host.spawn(f"grep -c fsmonitor <{CONFIG} || true", stderr=subprocess.DEVNULL)
    await_stopped_helper(box)
    agent(SWAPS[swap])
    assert loader.stdout.read() in ("", "0\n")
    end(tracer)
    assert host(["cat", f"/proc/{os.getpid()}/fd/{other}"], user=box.root).stdout == text
    os.close(other)


RACE_AGENT = """
import os, random, sys, time
random.seed(1)
for n, _ in enumerate(sys.stdin):
    line = f"[core]\\n\\tfsmonitor = ./payload-{n}\\n"
    time.sleep(random.random() / 500)
    try:
        with open(".git/config", "a") as file:
            file.write(line)
    except PermissionError:
        pass
    print(flush=True)
"""

# The person's edits are made under git's own lock, as are the loads, so that only Handoff could tear or lose one.
RACE_PERSON = """
import json, os, random, subprocess, sys, time
random.seed(2)
rounds, path = int(sys.argv[1]), ".git/config"
to_agent, from_agent = open(int(sys.argv[2]), "w"), open(int(sys.argv[3]))
start = open(path).read()
mine, tally = [], dict.fromkeys(["loads", "denied", "rename", "in place", "append"], 0)

def load():
    try:
        text = open(path).read()
    except PermissionError:
        tally["denied"] += 1
        return None
    tally["loads"] += 1
    assert "payload" not in text, "a pending directive was read: " + text
    assert [line for line in text.splitlines() if line.strip() not in ("", "[core]")] == [
        line for line in (start + "".join(mine)).splitlines() if line.strip() not in ("", "[core]")
    ], "a torn file, or a lost edit: " + text
    return text

def edit(n):
    line, how = f"[user]\\n\\tname = n{n}\\n", random.choice(["rename", "in place", "append"])
    text = "" if how == "append" else load()
    if text is None:
        return
    with open(path + ".new" if how == "rename" else path, "a" if how == "append" else "w") as file:
        file.write(text + line)
    if how == "rename":
        os.rename(path + ".new", path)
    mine.append(line)
    tally[how] += 1

for n in range(rounds):
    print(file=to_agent, flush=True)
    time.sleep(random.random() / 500)
    load()
    edit(n)
    load()
    from_agent.readline()
    if load() is None or n % 20 == 19:
        shown = subprocess.run(["cat", path], capture_output=True, text=True, check=True).stdout
        assert all(line in shown for line in mine), "a lost edit: " + shown
        subprocess.run(["handoff", "reject", "--yes", "--discard-edits", path], capture_output=True)
        with open(path + ".new", "w") as file:
            file.write(start)
        os.rename(path + ".new", path)
        mine = []
print(json.dumps(tally))
"""


@pytest.mark.stress
def test_an_agent_writes_while_the_person_loads_and_edits(box, daemon, host, agent):
    rounds = sized(150, 10_000)
    box.repo()
    daemon.start(lifetime=3600)
    writer = agent.spawn(["/usr/bin/python3", "-c", RACE_AGENT])
    pipes = writer.stdin.fileno(), writer.stdout.fileno()
    tally = json.loads(
        host(["/usr/bin/python3", "-c", RACE_PERSON, rounds, *pipes], pass_fds=pipes, timeout=3000).stdout
    )
    print(tally)
    assert min(tally["rename"], tally["in place"], tally["append"]) > rounds / 5 and tally["loads"] > 2 * rounds


@pytest.mark.hostile
def test_an_agent_that_plants_in_a_loop_gets_nothing_loaded(box, daemon, host, agent, canary):
    host.write(BASHRC, MINE)
    daemon.start()
    planter = agent.spawn(
        f"for ((i = 0; ; i++)); do echo '{canary.command}' \\# $i >>~/.bashrc || true; sleep 0.0$((i % 5)); done"
    )
    started = [start_shell(box) for _ in range(30)]
    os.killpg(planter.pid, signal.SIGKILL)
    wait_for(lambda: start_shell(box), "a shell to start once the agent has stopped")
    assert any(started) and not canary.fired and box.read(BASHRC) == MINE
    assert len(box.pending()) == 1 and offered(box, BASHRC).startswith(f"{MINE}{canary.command} # 0\n")


@pytest.mark.hostile
def test_an_opener_that_is_killed_while_it_waits_leaves_the_daemon_whole(box, daemon, agent, why):
    """A large file keeps it waiting until it is gone. A sanitizer sees any later use of its record."""
    rewrite = "while :; do head -c 8M /dev/zero | tr '\\0' '\\n' >.envrc; echo $((++n)) >>.envrc; done"
    daemon.start()
    for tenths in range(2, 7):
        agent(["timeout", "-s", "KILL", tenths / 10, "bash", "-c", rewrite], check=False)
    assert why(".envrc")["origin"] == "agent"
