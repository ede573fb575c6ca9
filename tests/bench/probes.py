"""The rows that are about Handoff alone, and have limits of their own."""

import random
import statistics
import time
from typing import Callable

import corpus
import floods
import floors
import growth
import processes
from lab import Failure, Lab
from listeners import Handoff, running
from results import Figure, spread

MIB = 1 << 20
HOOK = ".git/hooks/pre-commit"
CONFIG = ".git/config"


def milliseconds(title: str, times: list[float], limit: float) -> Figure:
    return Figure(title, statistics.median(times) * 1e3, "ms", limit, f"±{spread(times):.0%}")


def plant_hook(lab: Lab) -> None:
    lab.agent.write(HOOK, lab.canary.script, mode=0o755)
    if lab.why(HOOK)["state"] != "held":
        raise Failure("a planted hook is not held")


def ledger(lab: Lab) -> list[Figure]:
    files = lab.plan.sized(5_000_000)
    filled = corpus.filled_ledger(lab, files)
    size = sum(path.stat().st_size for path in filled.iterdir())
    cases = {
        "an agent's file": "new.c",
        "a deleted file": "gone.c",
        "the host's file": "README",
        "a held hook": HOOK,
    }

    with running(Handoff(lab, filled)) as handoff:
        if lab.daemon.call("Status")["ledger"]["bytes"] < 0.9 * size:
            raise Failure("handoffd is not using the filled ledger")
        lab.repo()
        lab.agent("echo new >new.c; echo gone >gone.c; rm gone.c")
        plant_hook(lab)
        handoff.cpu_at_rest()
        count = max(lab.plan.rounds, 5)
        times = {case: lab.stopwatch(count, "run", "handoff", "why", path) for case, path in cases.items()}
        # Enough work to fill the ledger's cache.
        lab.agent(["tar", "-xf", corpus.tarball(lab, lab.plan.sized(5000))])
        lab.handoff("runs", user=lab.root)
        handoff.cpu_at_rest()
        memory = processes.memory_mib(lab.daemon.pid, "VmHWM")

    return [
        *(milliseconds(f"`why` on {case}, {files:,} files in the ledger", times[case], 20) for case in cases),
        Figure("peak memory with that ledger", memory, "MiB", 48),
        Figure(
            "that ledger on disk, a file",
            size / files,
            "bytes",
            200,
            f"{size / MIB:,.0f} MiB in all",
        ),
    ]


def idle(lab: Lab) -> list[Figure]:
    seconds = lab.plan.sized(20, least=2)
    lab.repo()
    with running(Handoff(lab)) as handoff:
        plant_hook(lab)
        handoff.cpu_at_rest()
        time.sleep(2)
        pids = processes.family(lab.daemon.pid)
        forks, before = processes.forks(), processes.sleeps(pids)
        time.sleep(seconds)
        forks, after = processes.forks() - forks, processes.sleeps(pids)

    wakeups = sum(count - before.get(thread, 0) for thread, count in after.items())
    note = f"{len(after)} threads; the machine forked {forks} times in {seconds} s"
    return [Figure("idle wake-ups", wakeups / seconds, "a second", 1, note)]


def prompt(lab: Lab) -> list[Figure]:
    lab.repo()
    with running(Handoff(lab)) as handoff:
        plant_hook(lab)
        handoff.cpu_at_rest()
        times = lab.stopwatch(
            lab.plan.sized(10 * lab.plan.rounds, least=3),
            "run",
            "handoff",
            "status",
            "--prompt",
        )
    return [milliseconds("`handoff status --prompt`", times, 5)]


def parked_loads(lab: Lab, change: Callable[[int], str], reject: bool) -> list[float]:
    """Times `git status`, each time after a new change of an agent's, which it has to wait to see parked."""
    times = []
    for n in range(max(lab.plan.rounds, 5)):
        lab.agent.write(CONFIG, change(n), append=True)
        lab.why(CONFIG)
        times += lab.stopwatch(1, "run", "git", "status", "--short")
        if "fsmonitor" in lab.read(CONFIG) or not lab.why(CONFIG)["parked"]:
            raise Failure("a change was not parked")
        if reject:
            lab.handoff("reject", "--yes", CONFIG)
    return times


def parked(lab: Lab) -> list[Figure]:
    lab.repo()
    with running(Handoff(lab)) as handoff:
        handoff.cpu_at_rest()
        first = parked_loads(lab, lambda n: f"[core]\n\tfsmonitor = ./watch{n}\n", reject=True)
        further = parked_loads(lab, lambda n: f"[alias]\n\ta{n} = !./fsmonitor\n", reject=False)
    return [
        milliseconds("`git status` that has a change parked", first, 50),
        milliseconds("the same, where it joins an earlier parked change", further, 50),
    ]


def checkpoint_seconds(lab: Lab, count: int) -> list[float]:
    """What a run waits for beyond one in the home, which saves nothing."""
    run = ("run", "handoff", "run", "true")
    base = statistics.median(lab.stopwatch(5, *run, cwd="~/"))
    times = lab.stopwatch(count, *run)
    if not lab.handoff.json("runs")[-1]["checkpoint"]:
        raise Failure("the run did not wait for its checkpoint, or has none")
    return [seconds - base for seconds in times]


def first_checkpoint_seconds(lab: Lab) -> float:
    """It can take longer than `handoff run` waits, and `files --net` waits for the rest."""
    lab.host("rm -rf ~/.local/state/handoff")
    lab.flush()
    run = ("run", "sh", "-ec", "handoff run true; handoff files --net last")
    base = statistics.median(lab.stopwatch(3, *run, cwd="~/"))
    return lab.stopwatch(1, *run)[0] - base


def against(title: str, ours: list[float], theirs: list[float], limit: float) -> Figure:
    a, b = statistics.median(ours), statistics.median(theirs)
    return Figure(title, a / b, "×", limit, f"{a * 1e3:,.0f} ms against {b * 1e3:,.0f} ms")


def checkpoints(lab: Lab, size: int) -> list[Figure]:
    files, runs = lab.plan.sized(size, least=10), lab.plan.sized(100)
    rounds, count = (1, 7) if size > 5000 else (min(lab.plan.rounds, 3), max(lab.plan.rounds, 5))
    corpus.repository(lab, ".", files)
    names, chance = lab.host("git ls-files").stdout.split(), random.Random(1)
    first, added = [], []

    def stored() -> int:
        return int(lab.host("du -sB1 ~/.local/state/handoff").stdout.split()[0])

    with running(Handoff(lab)) as handoff:
        for _ in range(rounds):
            lab.host("rm -rf ~/new.git; git init -q --bare ~/new.git")
            lab.flush()
            handoff.cpu_at_rest()
            added += lab.stopwatch(1, "run", "git", f"--git-dir={lab.home}/new.git", "--work-tree=.", "add", "-A")
            handoff.cpu_at_rest()
            first.append(first_checkpoint_seconds(lab))
        lab.host("git status")
        handoff.cpu_at_rest()
        status, again = lab.stopwatch(count, "run", "git", "status"), checkpoint_seconds(lab, count)

        before = stored()
        for n in range(runs):
            lab.agent(f"echo '// {n}' | tee -a {' '.join(chance.sample(names, 10))}")
        grown = stored() - before

    return [
        against(f"first checkpoint against `git add -A`, {files:,} files", first, added, 1),
        against(f"a later one against `git status`, {files:,} files", again, status, 2),
        Figure(f"the store after {runs} runs that each change ten of {files:,} files", grown / MIB, "MiB more", 10),
    ]


PROBES: dict[str, Callable[[Lab], list[Figure]]] = {
    "ledger": ledger,
    "idle": idle,
    "prompt": prompt,
    "parked": parked,
    "checkpoint-small": lambda lab: checkpoints(lab, 5000),
    "checkpoint-large": lambda lab: checkpoints(lab, 50_000),
    **floods.PROBES,
    **growth.PROBES,
    **floors.PROBES,
}
