"""Random runs beside a person and each other. Each line that anyone writes is unique, and names its writer."""

import itertools
import random
import re

import pytest
from harness import require
from harness.gauges import sized
from harness.trees import Shell, newest_run, tree_of

pytestmark = pytest.mark.checkpoints

SEEDS = range(sized(1, 30))
ROUNDS = 9
DIRECTORIES = ["d", "e", "d/s"]
FILES = [f"{directory}/{name}" for directory in (".", *DIRECTORIES) for name in "xyz"]


class Writer:
    def __init__(self, rng):
        self.rng, self.numbers = rng, itertools.count()

    def lines(self, who, count=1):
        return " ".join(f"{who}-{next(self.numbers)}" for _ in range(count))

    def create(self, who, file):
        return f"mkdir -p $(dirname {file}); rm -rf {file}; printf '%s\\n' {self.lines(who, 8)} >{file}"

    def command(self, who):
        (file, other), (directory, elsewhere) = self.rng.sample(FILES, 2), self.rng.sample(DIRECTORIES, 2)
        regular = f"test ! -L {file} &&"
        weights = {
            self.create(who, file): 3,
            f"{regular} echo {self.lines(who)} >>{file}": 4,
            f"{regular} sed -i '{self.rng.randint(1, 8)}c {self.lines(who)}' {file}": 5,
            f"{regular} chmod {self.rng.choice((600, 644, 755))} {file}": 1,
            f"rm {file}": 1,
            f"mv -T {file} {other}": 3,
            f"mv -T {directory} {elsewhere}": 1,
            f"rm -rf {directory}": 1,
            f"rm -rf {directory}; echo {self.lines(who)} >{directory}": 0.3,
            f"ln -sfT nowhere {file}": 0.5,
        }
        return self.rng.choices(list(weights), list(weights.values()))[0]


def lines_in(tree):
    return {line for _, data in tree.values() for line in re.findall(r"\w+-\d+", data.decode())}


@pytest.mark.stress
@pytest.mark.parametrize("seed", SEEDS)
def test_an_undo_loses_nothing_of_anyone_elses_and_is_undone_exactly(box, daemon, host, agent, handoff, seed):
    rng = random.Random(seed)
    writer, person, taken = Writer(rng), Shell(host), 0
    daemon.start(lifetime=600)

    for number in range(ROUNDS):
        for file in rng.sample(FILES, 6):
            person(writer.create("person", file))
        start, name, alone = tree_of(box.project), f"run{number}", number % 3 == 0
        shells = {name: Shell(agent)} | ({} if alone else {"person": person})
        if number % 3 == 2:
            shells["other"] = Shell(agent)

        story = [(who, writer.command(who)) for who in rng.choices([name, *shells], k=12)]
        for who, command in story:
            shells[who](command)
        for who in shells.keys() - {"person"}:
            shells[who].end()
        for _ in range(0 if alone else 3):
            story.append(("later", writer.command("person")))
            person(story[-1][1])

        before = tree_of(box.project)
        done = handoff("undo", "--yes", shells[name].run, check=alone)
        after, report = tree_of(box.project), "\n".join([*map(str, story), done.stdout, done.stderr])
        lost = lines_in(before) - lines_in(after)
        assert {line for line in lost if not line.startswith(f"{name}-")} == set(), report
        assert not alone or after == start, report
        taken += 0 if alone else len(lost)

        handoff("undo", "--yes", newest_run(box))
        assert tree_of(box.project) == before, report
    assert taken > 0, "no undo beside another writer took anything out"


@pytest.mark.parametrize("call", ["mkdirat", "symlinkat", "fchmod", "renameat2", "unlinkat"])
def test_an_undo_that_is_killed_at_any_step_loses_nothing(box, daemon, host, agent, handoff, call):
    require("strace")
    host("seq 1 20 >a; mkdir d; echo f >d/f; ln -s a link; echo old >old; echo s >swap")
    daemon.start()
    agent("sed -i s/^2$/agent/ a; rm -r d link swap; mv old new; mkdir swap; echo x >swap/x")
    run = newest_run(box)
    host("echo mine >>a")
    before = tree_of(box.project)
    handoff("undo", "--yes", run)
    undone = tree_of(box.project)
    handoff("undo", "--yes", "last")

    for step in itertools.count(1):
        kill = ["strace", "-f", "-o/dev/null", f"-etrace={call}", f"-einject={call}:signal=KILL:when={step}"]
        if "cut short" not in host([*kill, "handoff", "undo", "--yes", run], check=False).stderr:
            break
        killed, left = newest_run(box), tree_of(box.project)
        whole = {path: file for path, file in left.items() if ".handoff-" not in path}
        assert all(file in (before.get(path), undone.get(path)) for path, file in whole.items())
        assert "mine" in box.read("a") and ("old" in left or "new" in left)

        handoff("undo", "--yes", run)
        assert {path: file for path, file in tree_of(box.project).items() if ".handoff-" not in path} == undone
        handoff("undo", "--yes", newest_run(box))
        handoff("undo", "--yes", killed)
        assert tree_of(box.project) == before
    assert step > 1 and tree_of(box.project) == undone
