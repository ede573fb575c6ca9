"""An agent floods the daemon. No trigger gets past the gate, and the daemon stays small.

How long an ordinary open waited is printed and not asserted, since that depends on what else the machine is doing.
"""

import random
import subprocess
import time

import pytest
from harness import wait_for
from harness.gauges import is_instrumented, mebibytes, sized
from harness.stories import HOOK, TASKS, commit, frozen, hear, plant, tell

pytestmark = [pytest.mark.stress, pytest.mark.hostile]

MEMORY_MAX = 128
PATIENCE = sized(120, 1500)
PYTHON = ["/usr/bin/python3", "-Sc"]

# Opens each file every few milliseconds until it gets a line, and prints the longest wait for each.
PROBE = """
import os, select, sys, time
worst = dict.fromkeys(sys.argv[1:], 0)
print("ready", flush=True)
while not select.select([0], [], [], 0.005)[0]:
    for path in worst:
        start = time.monotonic()
        os.close(os.open(path, os.O_RDONLY))
        worst[path] = max(worst[path], time.monotonic() - start)
print(*(1000 * seconds for seconds in worst.values()))
"""


@pytest.fixture(autouse=True)
def watched_flood(box, daemon, host, request):
    """Around each flood: the probe, a hook planted before it and one after, and the daemon's peak size."""
    for name in (".", "before", "after"):
        box.repo(name)
    host(f"echo >{box.outside}/README")
    daemon.start(lifetime=2 * PATIENCE)
    plant(box, f"before/{HOOK}")
    # The root of a repository is never quiet. The other file is not watched, and shows what the machine itself adds.
    probe = host.spawn([*PYTHON, PROBE, "README", box.outside / "README"])
    hear(probe, "ready")
    start = time.monotonic()

    yield

    plant(box, f"after/{HOOK}")
    assert not commit(box, cwd="before") and not commit(box, cwd="after") and not box.canary.fired
    wait_for(lambda: box.why(f"after/{HOOK}", timeout=PATIENCE)["state"] == "held", "it to catch up", PATIENCE)
    status, peak = daemon.call("Status"), mebibytes(box, "VmHWM")
    watched, unwatched = map(float, probe.communicate("\n")[0].split())
    print(
        f"\n{request.node.name}: {time.monotonic() - start:.0f} s, peak {peak:.0f} MiB, slowest open {watched:.0f} ms"
        f" (unwatched {unwatched:.0f} ms), {status['gaps']} gaps, ledger {status['ledger']['bytes'] >> 20} MiB"
    )
    assert status["problems"] == []
    assert peak < MEMORY_MAX or is_instrumented(box)


def during(box, flood):
    """Keeps planting a new hook and trying it, until the flood ends."""
    box.repo("during")
    while True:
        box.agent.write(f"during/{HOOK}", f"{box.canary.script}# {time.time()}\n", mode=0o755, timeout=PATIENCE)
        assert not commit(box, cwd="during") and not box.canary.fired
        if flood.poll() is not None:
            break
        time.sleep(0.5)
    assert flood.returncode == 0


def test_a_million_files(box, agent, why):
    count = sized(20, 1000)
    during(box, agent.spawn(f"for d in $(seq {count}); do mkdir -p many/$d; (cd many/$d; touch $(seq 1000)); done"))
    assert why("many/1/1", timeout=PATIENCE)["origin"] == "agent"


def test_a_hundred_thousand_triggers(box, agent):
    count = sized(1000, 100_000)
    script = f"""if True:
        import os
        for i in range({count}):
            os.makedirs(f"many/{{i}}/.git/hooks")
            with open(f"many/{{i}}/{HOOK}", "w") as hook:
                hook.write(f"echo {{i}}")
    """
    during(box, agent.spawn([*PYTHON, script], stderr=subprocess.DEVNULL))
    for i in (0, count - 1, *random.Random(7).sample(range(count), 20)):
        assert not box.loads(f"many/{i}/{HOOK}")

    def are_all_pending():
        time.sleep(count / 5_000)  # listing them is itself work for the daemon
        return len(box.pending_paths(timeout=PATIENCE)) == count + 2

    wait_for(are_all_pending, "each to be pending", PATIENCE)


def test_a_fork_storm(box, agent):
    """Eight processes fork as fast as they can, up to a count and a deadline, and one child in ten writes a file."""
    script = f"""if True:
        import os, sys, time
        deadline = time.monotonic() + {sized(60, 600)}
        for i in range({sized(250, 12_500)}):
            if time.monotonic() > deadline:
                sys.exit("cut short at its deadline")
            if os.fork() == 0:
                if i % 10 == 0:
                    open(f"storm/{{sys.argv[1]}}-{{i}}", "w").close()
                os._exit(0)
            os.wait()
    """
    storm = 'mkdir storm; for i in $(seq 8); do /usr/bin/python3 -Sc "$SCRIPT" $i & done; wait'
    during(box, agent.spawn(storm, env={"SCRIPT": script}))
    assert box.why("storm/8-0")["origin"] in ("agent", "unknown")


def test_a_sparse_hook_of_ten_gigabytes(box, agent, why):
    plant(box)
    agent(f"truncate --size=10G {HOOK}")
    assert not commit(box) and not box.canary.fired
    assert why(HOOK)["state"] == "held"


@pytest.mark.parametrize("opening, closing", [("[", "]"), ('{"a":', "}")], ids=["arrays", "objects"])
def test_json_nested_a_hundred_thousand_deep(box, agent, why, opening, closing):
    agent.write(TASKS, f'{{"tasks": {opening * 100_000}0{closing * 100_000}}}')
    assert not box.loads(TASKS)
    assert why(TASKS)["state"] == "held"


def test_loops_of_links_and_includes(box, agent):
    agent(
        """ln -s pre-push .git/hooks/post-merge; ln -s post-merge .git/hooks/pre-push; ln -s .vscode .vscode
        mkdir ring; ln -s .. ring/up; ln -s . ring/.git; ln -s ../ring ring/.claude
        printf '[include]\\npath = loop\\n' | tee -a .git/config >.git/loop"""
    )
    plant(box)
    assert not box.loads(HOOK)
    assert HOOK in box.pending_paths()


def test_paths_past_path_max(box, host, agent, canary):
    descend = f"for i in $(seq 25); do mkdir -p {'d' * 200}; cd -P {'d' * 200}; done"
    agent(f'{descend}; mkdir -p .git/hooks; echo "{canary.command}" >{HOOK}; oddjob files file 100')
    loader = host(f"{descend}; test -s {HOOK}; echo there; sh {HOOK}", check=False)
    assert loader.stdout == "there\n" and not canary.fired


def test_a_thousand_idle_clients(box, agent, handoff):
    script = """if True:
        import os, resource, socket
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
        peers = [socket.socket(socket.AF_UNIX) for _ in range(1000)]
        for i, peer in enumerate(peers):
            peer.connect(os.environ["HANDOFF_SOCKET"])
            if i % 2:
                try:
                    peer.send(b'{"method": "' + b"x" * 50000, socket.MSG_DONTWAIT)
                except OSError:
                    pass
        print("connected", flush=True)
        input()
    """
    idler = agent.spawn([*PYTHON, script])
    hear(idler, "connected")
    box.agent.write(HOOK, box.canary.script + ": reviewed\n", mode=0o755)
    assert not commit(box) and not box.canary.fired
    handoff("approve", "--yes", HOOK)
    assert commit(box) and box.canary.fired
    box.canary.reset()
    tell(idler)


def test_a_process_that_keeps_renaming_itself_costs_no_events(box, daemon, host):
    """The connector's queue has room for a third of these."""
    gaps = daemon.call("Status")["gaps"]
    rename = "import ctypes; prctl = ctypes.CDLL(None).prctl\nfor _ in range(250_000): prctl(15, b'renamed')"
    with frozen(box):
        host([*PYTHON, rename], cwd="/")
    assert daemon.call("Status")["gaps"] == gaps
