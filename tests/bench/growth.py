"""The rows that do ten times as much of something, and say how much more that costs."""

import os
import statistics
import subprocess
from typing import Callable, NamedTuple

import corpus
import processes
from harness.stage import User
from lab import Failure, Lab
from listeners import Handoff, running
from results import Figure

# Two starts of the daemon differ by this much.
MEMORY_NOISE_MIB = 1
COMMIT = "echo more >>README; git add README; git commit -qm more"
PLANT_HOOK = "echo 'echo $USER' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push"

# Does that many of something, and returns how many Handoff then lists.
Work = Callable[[int], int]


class Cost(NamedTuple):
    cpu: float
    memory: float
    opens: float  # that reached the gate


def cost_of(lab: Lab, work: Work, count: int, prepare: Work | None) -> Cost:
    lab.host("find ~ -mindepth 2 -delete")
    lab.flush()
    with running(Handoff(lab)) as handoff:
        if prepare:
            prepare(count)
        opens, cpu = handoff.counters()["opens"], handoff.cpu_at_rest()
        listed = work(count)
        cpu = handoff.cpu_at_rest() - cpu
        cost = Cost(cpu, processes.memory_mib(lab.daemon.pid, "VmRSS"), handoff.counters()["opens"] - opens)
    if listed != count:
        raise Failure(f"Handoff lists {listed} of {count}")
    return cost


def compare(
    lab: Lab, what: str, few: int, work: Work, with_memory: bool = False, prepare: Work | None = None
) -> list[Figure]:
    counts = (lab.plan.sized(few), 10 * lab.plan.sized(few))
    rounds = [[cost_of(lab, work, count, prepare) for count in counts] for _ in range(min(lab.plan.rounds, 3))]
    small, large = (Cost(*map(statistics.median, zip(*costs))) for costs in zip(*rounds))

    title = f"{counts[1]:,} {what} against {counts[0]:,}"
    times = (
        f"{large.cpu * 1e3:,.0f} ms against {small.cpu * 1e3:,.0f} ms, for {large.opens / small.opens:.1f}× the opens"
    )
    sizes = f"{large.memory:.1f} MiB against {small.memory:.1f} MiB"
    memory = Figure(f"{title}: more memory", large.memory - small.memory, "MiB", MEMORY_NOISE_MIB, sizes)
    return [Figure(f"{title}: CPU time", large.cpu / small.cpu, "×", 10, times), *([memory] if with_memory else [])]


def files(lab: Lab) -> list[Figure]:
    def work(count: int) -> int:
        lab.agent(["tar", "-xf", corpus.tarball(lab, count)])
        return lab.handoff.json("runs")[0]["files"]

    return compare(lab, "files", 2000, work, with_memory=True)


def runs(lab: Lab) -> list[Figure]:
    def work(count: int) -> int:
        lab.host(f"for n in $(seq {count}); do handoff run -- touch file; done", timeout=300)
        return len(lab.handoff.json("runs"))

    return compare(lab, "runs", 40, work, with_memory=True)


def plant_envrc(lab: Lab, count: int) -> int:
    lab.agent(f"mkdir -p $(seq {count}); for n in *; do echo true $n >$n/.envrc; done", timeout=300)
    return len(lab.pending())


def pending(lab: Lab) -> list[Figure]:
    return compare(lab, "pending items", 100, lambda count: plant_envrc(lab, count), with_memory=True)


def agents(lab: Lab) -> list[Figure]:
    def work(count: int) -> int:
        lab.host(f"mkdir $(seq {count})")
        script = f"git init -q; for n in $(seq 10); do {COMMIT}; done"
        started = [lab.agent.spawn(script, cwd=str(n + 1), stderr=subprocess.DEVNULL) for n in range(count)]
        return sum(agent.wait() == 0 for agent in started)

    return compare(lab, "agents at once", 4, work)


def worktrees(lab: Lab) -> list[Figure]:
    def count_agents_files(count: int) -> int:
        return sum(
            lab.daemon.call("Why", path=str(lab.path(f"{n + 1}/README")))["file"]["origin"] == "agent"
            for n in range(count)
        )

    def add(count: int) -> int:
        lab.repo("main")
        lab.agent(f"for n in $(seq {count}); do git worktree add -q ../$n; done", cwd="main", timeout=300)
        return count_agents_files(count)

    def commit(count: int) -> int:
        lab.agent(f"for n in $(seq {count}); do (cd $n; for k in 1 2 3 4 5; do {COMMIT}; done); done", timeout=300)
        return count_agents_files(count)

    return compare(lab, "worktrees in use", 5, commit, prepare=add) + compare(lab, "worktrees added", 5, add)


def users(lab: Lab) -> list[Figure]:
    few = 3
    first = lab.alice.uid + 30000
    people = [User(f"user{n}", first + n, lab.home.with_name(f"user{n}")) for n in range(10 * lab.plan.sized(few))]
    lab.stage.add_users(people)
    for user in people:
        user.home.mkdir()
        os.chown(user.home, user.uid, user.uid)

    def work(count: int) -> int:
        for user in people[:count]:
            lab.host(f"git init -q app; cd app; {COMMIT}", user=user, cwd=user.home)
            lab.agent(f"{COMMIT}; {PLANT_HOOK}", user=user, cwd=user.home / "app")
        held = sum(len(lab.pending(user=user)) for user in people[:count])
        for user in people[:count]:
            lab.host("rm -rf app", user=user, cwd=user.home)
        return held

    return compare(lab, "users", few, work)


def status_beside_pending(lab: Lab) -> list[Figure]:
    counts = (lab.plan.sized(200), lab.plan.sized(2000))
    lab.repo("~/clean")

    def time_status(count: int) -> float:
        lab.host("find . -mindepth 1 -delete")
        with running(Handoff(lab)) as handoff:
            if plant_envrc(lab, count) != count:
                raise Failure(f"Handoff does not list {count} items")
            handoff.cpu_at_rest()
            return statistics.median(lab.stopwatch(201, "run", "git", "status", cwd="~/clean"))

    rounds = [[time_status(count) for count in counts] for _ in range(min(lab.plan.rounds, 3))]
    few, many = map(statistics.median, zip(*rounds))
    title = f"`git status` with {counts[1]:,} items pending elsewhere, against {counts[0]:,}"
    return [Figure(title, many / few, "×", 1.1, f"{many * 1e3:.2f} ms against {few * 1e3:.2f} ms")]


PROBES = {
    "scale-files": files,
    "scale-runs": runs,
    "scale-agents": agents,
    "scale-users": users,
    "scale-worktrees": worktrees,
    "scale-pending": pending,
    "scale-status": status_beside_pending,
}
