"""The rows that are timed under each listener in turn."""

import os
import statistics
import sys

import corpus
import crowd
import processes
from lab import Failure, Lab
from listeners import LISTENERS, Listener, running
from results import Comparison, Sample

TREE_FILES = 5000
GREP = ["grep", "-rc", "needle", "."]


class Work:
    """Has a directory of its own. Only perform() is timed, and only it and warm_up() run under a listener."""

    title: str
    target: float | None
    writes = False

    def __init__(self, lab: Lab, name: str) -> None:
        self.lab = lab
        self.name = name
        self.as_agent = name.endswith("-agent")
        self.directory = f"~/{name}/repository"
        self.files = lab.plan.sized(TREE_FILES)
        lab.host(["mkdir", "-p", lab.path(self.directory)])

    def prepare(self) -> None:
        pass

    def reset(self) -> None:
        pass

    def warm_up(self) -> None:
        pass

    def perform(self) -> list[float]:
        raise NotImplementedError

    def check(self) -> None:
        pass

    def describe(self) -> str:
        return self.title.format(**vars(self))

    def shell(self, script: str) -> None:
        self.lab.host(script, cwd=self.directory)

    def time(self, count: int, *command: object) -> list[float]:
        actor = self.lab.agent if self.as_agent else self.lab.host
        return self.lab.stopwatch(count, "run", *command, actor=actor, cwd=self.directory)


class FirstGrep(Work):
    title, target = "first `grep -r`, {files:,} files", 1.25

    def prepare(self) -> None:
        self.shell(f"tar -xf {corpus.tarball(self.lab, self.files)}; grep -rc needle .")

    def perform(self) -> list[float]:
        return self.time(1, *GREP)


class WarmGrep(FirstGrep):
    title, target = "warm `grep -r`, {files:,} files", 1.05

    def warm_up(self) -> None:
        self.time(1, *GREP)

    def perform(self) -> list[float]:
        return self.time(self.lab.plan.sized(3, least=2), *GREP)


class GitStatus(Work):
    title, target = "`git status`, {files:,} files", 1.05

    def prepare(self) -> None:
        corpus.repository(self.lab, self.directory, self.files)
        corpus.settle_index(self.lab, self.directory)

    def warm_up(self) -> None:
        self.time(1, "git", "status")

    def perform(self) -> list[float]:
        return self.time(self.lab.plan.sized(11, least=3), "git", "status")


class StatusBesideAgents(Work):
    title, target = f"`git status` beside {crowd.AGENTS} busy agents", 1.20
    command = ["git", "status"]

    def prepare(self) -> None:
        self.trees = crowd.make_trees(self.lab, self.directory, crowd.AGENTS, self.lab.plan.sized(crowd.TREE_FILES))
        corpus.settle_index(self.lab, self.directory)

    def perform(self) -> list[float]:
        with crowd.committing(self.lab, self.trees):
            self.time(3, *self.command)
            return self.time(self.lab.plan.sized(31, least=5), *self.command)


class CommitBesideAgents(StatusBesideAgents):
    title, writes = f"`git commit` beside {crowd.AGENTS} busy agents", True
    command = ["git", "-c", "gc.auto=0", "commit", "-q", "--allow-empty", "-m", "work"]


class Build(Work):
    title, target, writes = "C build, {units} files", 1.05, True

    def prepare(self) -> None:
        self.units = self.lab.plan.sized(10, least=2)
        corpus.c_project(self.lab, self.directory, self.units)
        self.shell("ninja")

    def reset(self) -> None:
        self.shell("rm -r out")

    def perform(self) -> list[float]:
        return self.time(1, "ninja", "-j", len(os.sched_getaffinity(0)))


class Python(Work):
    title, target = "Python start-up, approved venv", 1.05
    # Python skips a held .pth file in silence, and then this fails.
    COMMAND = [".venv/bin/python", "-c", "import sys; sys.customized"]

    def prepare(self) -> None:
        self.shell("/usr/bin/python3 -m venv --without-pip .venv")
        self.pth = next(self.lab.path(self.directory).glob(".venv/lib/*/site-packages")) / "custom.pth"

    def reset(self) -> None:
        self.pth.unlink(missing_ok=True)

    def warm_up(self) -> None:
        self.lab.agent.write(self.pth, "import sys; sys.customized = True\n")
        if self.lab.daemon.running:
            self.lab.handoff("approve", "--yes", self.pth)
        self.time(1, *self.COMMAND)

    def perform(self) -> list[float]:
        return self.time(self.lab.plan.sized(15, least=3), *self.COMMAND)


class Writing(Work):
    target, writes = 1.20, True
    witness = "part0/module0/unit0/*.c"

    def describe(self) -> str:
        return f"{super().describe()}, as {'agent' if self.as_agent else 'host'}"

    def check(self) -> None:
        path = next(self.lab.path(self.directory).glob(self.witness))
        if self.lab.daemon.running:
            file = self.lab.daemon.call("Why", path=str(path))["file"]
            # In the guest the rows share a ledger, so an agent has written the same bytes elsewhere.
            origin = "host" if file["rule"].startswith("copy-of-") else file["origin"]
            if origin != ("agent" if self.as_agent else "host"):
                raise Failure(f"{self.name}: Handoff says that the origin of {path} is {origin}")


class Untar(Writing):
    title = "untar, {files:,} files"

    def prepare(self) -> None:
        self.archive = corpus.tarball(self.lab, self.files)

    def reset(self) -> None:
        self.shell("rm -rf part*")

    def perform(self) -> list[float]:
        return self.time(1, "tar", "-xf", self.archive)


class Checkout(Writing):
    title = "`git checkout`, {files:,} files"

    def prepare(self) -> None:
        corpus.repository(self.lab, self.directory, self.files)

    def reset(self) -> None:
        self.shell("git checkout -q empty")

    def perform(self) -> list[float]:
        return self.time(1, "git", "checkout", "-q", "main")


class Npm(Writing):
    title = "`npm ci`, {files:,} files"
    witness = "node_modules/express/index.js"

    def prepare(self) -> None:
        project = corpus.npm_project()
        self.files = sum(path.is_file() for path in (project / "node_modules").rglob("*"))
        self.settings = [f"{name}={value}" for name, value in self.lab.npm_offline(project).items()]
        self.lab.host(
            f"cp {project}/package.json .; cat >package-lock.json", cwd=self.directory, input=corpus.npm_lock(project)
        )

    def reset(self) -> None:
        self.shell("rm -rf node_modules")

    def perform(self) -> list[float]:
        return self.time(1, "env", *self.settings, "npm", "ci", "--ignore-scripts", "--no-fund", "--no-update-notifier")


class ForkExec(Work):
    title, target = "{count:,} fork and exec", 1.10

    def prepare(self) -> None:
        self.count = self.lab.plan.sized(500, least=100)
        self.shell("mkdir out; cp /bin/true out/")

    def perform(self) -> list[float]:
        return [sum(self.time(self.count, "out/true"))]


class OpenTrigger(Work):
    title, target = "opening a trusted trigger", None

    def prepare(self) -> None:
        self.shell("git init -q")

    def warm_up(self) -> None:
        self.lab.stopwatch(3, "open", ".git/config", cwd=self.directory)

    def perform(self) -> list[float]:
        return self.lab.stopwatch(self.lab.plan.sized(1000, least=200), "open", ".git/config", cwd=self.directory)


WORKS: dict[str, type[Work]] = {
    "grep-warm": WarmGrep,
    "git-status": GitStatus,
    "beside-status": StatusBesideAgents,
    "beside-commit": CommitBesideAgents,
    "build": Build,
    "python": Python,
    "grep-first": FirstGrep,
    "untar-host": Untar,
    "untar-agent": Untar,
    "checkout-host": Checkout,
    "checkout-agent": Checkout,
    "npm-host": Npm,
    "npm-agent": Npm,
    "fork": ForkExec,
    "open": OpenTrigger,
}


def take_sample(work: Work, listener: Listener) -> Sample:
    work.warm_up()
    work.lab.flush()
    counters, cpu = listener.counters(), listener.cpu_at_rest()
    times = sorted(work.perform())
    counters = {name: count - counters[name] for name, count in listener.counters().items()}
    cpu = listener.cpu_at_rest() - cpu
    work.check()
    return Sample(statistics.median(times), times[len(times) * 99 // 100], cpu / len(times), counters)


def show_sample(work: Work, listener: str, sample: Sample) -> None:
    counters = " ".join(f"{name}={count}" for name, count in sample.counters.items() if count)
    line = f"{work.name:15} {listener:10} {sample.seconds * 1e3:10.3f} ms, cpu {sample.cpu * 1e3:9.3f} ms  {counters}"
    print(line, file=sys.stderr)


def compare(lab: Lab, names: list[str]) -> dict[str, Comparison]:
    """Each round starts every listener afresh, in an order that rotates, and does all these works under it."""
    works = [WORKS[name](lab, name) for name in names]
    for work in works:
        work.prepare()
    rows = {w.name: Comparison(w.describe(), w.target, w.writes, {n: [] for n in lab.plan.listeners}) for w in works}
    order = list(lab.plan.listeners)
    marks: dict[str, set[str]] = {}

    for _ in range(lab.plan.rounds):
        for name in order:
            for work in works:
                work.reset()
            with running(LISTENERS[name](lab)) as listener:
                if name in ("floor", "handoff"):
                    marks[name] = processes.filesystem_marks(listener.pid)
                for work in works:
                    rows[work.name].samples[name].append(sample := take_sample(work, listener))
                    if lab.plan.verbose:
                        show_sample(work, name, sample)
        order.append(order.pop(0))

    if len(marks) == 2 and marks["floor"] != marks["handoff"]:
        raise Failure(f"tests/bench/floor.c no longer has the daemon's marks: {marks}")
    return rows
