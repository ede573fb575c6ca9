"""Random work by an agent and the host against the real daemon, compared after each step with a model of the promises.

Each write makes content that has never been seen, and the model knows only whose that content is, who put it in its
place, and what was approved there. Where the promises allow either answer, it asks for none.
"""

import random
import time
from dataclasses import dataclass

import pytest
from harness.gauges import opens, sized
from harness.stories import HOOK

pytestmark = pytest.mark.stress

REPOSITORIES = ("one", "two")
HOOKS = [f"{repo}/{hook}" for repo in REPOSITORIES for hook in (HOOK, ".git/hooks/pre-push")]
PLAIN = [f"{repo}/{name}" for repo in REPOSITORIES for name in ("notes", "src/tool")]


@dataclass(eq=False)
class File:
    """An inode."""

    content: int = 0
    planted: bool = False  # some of its content is not the host's
    recorded: bool = True  # the daemon is sure to know that of the inode, and not only of its place
    touched: bool = False  # anyone but the host has ever done anything to it
    author: str | None = "host"  # None if that is uncertain


@dataclass
class Place:
    file: File | None = None
    placed: bool = False  # by the agent
    approved: int | None = None
    tarnished: bool = False  # something was pending here, which the host's next file may inherit
    held: bool = False  # as last seen


class World:
    def __init__(self, box, seed):
        self.box, self.random, self.story = box, random.Random(seed), []
        self.places = {path: Place() for path in HOOKS + PLAIN}
        self.contents = 0
        self.reviewed = set()  # content that has been a trusted hook, and may be one again with no review

    def run(self, by_agent, script):
        self.story.append(f"{'agent' if by_agent else 'host'}: {script}")
        (self.box.agent if by_agent else self.box.host)(script)

    def some(self, paths=HOOKS + PLAIN, exists=True):
        return self.random.choice([path for path in paths if bool(self.places[path].file) == exists] or [None])

    def change(self, file, by_agent, replaced):
        self.contents += 1
        file.content = self.contents
        file.planted = by_agent or (file.planted and not replaced)
        file.touched |= by_agent
        file.author = "agent" if by_agent else None if file.touched else "host"
        return f"echo 'echo {file.content}'"

    def write(self, by_agent, path=None, append=False):
        path = path or self.random.choice(HOOKS + PLAIN)
        place = self.places[path]
        if not place.file:
            place.file, place.placed = File(), False
        self.run(by_agent, f"{self.change(place.file, by_agent, not append)} {'>>' if append else '>'}{path}")

    def append(self, by_agent):
        self.write(by_agent, append=True)

    def save(self, by_agent):
        """As an editor does."""
        path, file = self.random.choice(HOOKS + PLAIN), File()
        self.run(by_agent, f"{self.change(file, by_agent, True)} >{path}.new; mv {path}.new {path}")
        self.places[path].file, self.places[path].placed = file, False

    def carry(self, by_agent, command):
        source, target = self.some(), self.random.choice(HOOKS + PLAIN)
        if not source or self.places[source].file is self.places[target].file:
            return
        file = self.places[source].file
        self.run(by_agent, f"{command} {source} {target}")
        file.touched |= by_agent
        file.planted &= file.recorded
        if by_agent and file.author == "host":
            file.author = None
        self.places[target].file, self.places[target].placed = file, by_agent
        if command == "mv":
            self.places[source].file = None

    def rename(self, by_agent):
        self.carry(by_agent, "mv")

    def link(self, by_agent):
        self.carry(by_agent, "ln -f")

    def remove(self, by_agent):
        if path := self.some():
            self.run(by_agent, f"rm {path}")
            file, self.places[path].file = self.places[path].file, None
            if by_agent and file.author == "host":
                file.touched, file.author = True, None

    def approve(self, by_agent):
        if not (path := self.some(HOOKS)) or not self.places[path].held:
            return
        self.story.append(f"{'agent' if by_agent else 'host'}: handoff approve {path}")
        # The pending hooks of a repository are one item of review.
        neighbours = [hook for hook in HOOKS if hook.split("/")[0] == path.split("/")[0] and self.places[hook].file]
        item = [self.places[hook] for hook in neighbours if self.places[hook].held]
        done = (self.box.agent if by_agent else self.box.host)(f"handoff approve --yes {path}", check=False)
        assert done.returncode == by_agent, done.stderr
        for place in [] if by_agent else item:
            place.approved = place.file.content

    def restart(self, by_agent):
        """The agent may write a hook meanwhile. A crash loses the names of the last writers, and never a hold."""
        ending = self.random.choice(["stop", "kill"])
        self.story.append(ending)
        time.sleep(0.03)  # a gap reaches back 20 ms, for the coarseness of ctimes
        getattr(self.box.daemon, ending)()
        if by_agent:
            path = self.random.choice(HOOKS)
            self.write(True, path)
            self.places[path].file.author, self.places[path].file.recorded = None, False
        for place in self.places.values():
            if place.file and ending == "kill":
                # What was done just before the crash lies in a gap, whoever did it.
                place.file.touched, place.file.author, place.file.recorded = True, None, False
        self.box.daemon.restart()

    def expected(self, place):
        """Whether it loads, or None if it may or may not."""
        file = place.file
        if place.approved == file.content:
            return True
        place.approved = None
        if file.content in self.reviewed:
            return None
        if file.planted or place.placed:
            return False
        return None if file.touched or place.tarnished else True

    def check(self):
        for path, place in self.places.items():
            if not place.file:
                place.approved = None
                continue
            expected = self.expected(place) if path in HOOKS else True
            loads = opens(self.box.path(path))
            file = self.box.daemon.call("Why", path=str(self.box.path(path)))["file"]
            context = "\n".join([*self.story, f"{path}: {file}"])
            assert expected in (None, loads), context
            assert loads == (file["state"] != "held"), context
            assert place.file.author in (None, file["origin"]) or place.tarnished, context
            if path in HOOKS:
                place.held, place.tarnished = not loads, file["state"] != "clear"
                if loads:
                    self.reviewed.add(place.file.content)
                    place.placed = place.file.planted = False
            yield expected if path in HOOKS else None


@pytest.mark.parametrize("seed", range(sized(3, 40)))
def test_the_daemon_agrees_with_the_model(box, daemon, host, seed):
    for repo in REPOSITORIES:
        box.repo(repo)
        host(f"mkdir {repo}/src")
    daemon.start("park: false")  # so that looking at a file does not change it

    world, answers = World(box, seed), []
    moves = [
        world.write,
        world.append,
        world.save,
        world.rename,
        world.link,
        world.remove,
        world.approve,
        world.restart,
    ]
    for move in world.random.choices(moves, weights=[4, 2, 3, 3, 2, 1, 5, 1], k=sized(60, 100)):
        move(world.random.random() < 0.45)
        answers += world.check()
    assert True in answers and False in answers, "this seed tests nothing"
