"""Agents that commit without a pause, each in a working tree of its own."""

import contextlib
import os
import subprocess
import time
from typing import Iterator

import corpus
from harness import scaled
from lab import Failure, Lab

AGENTS = 8
TREE_FILES = 500
# Each edits three files and commits them. Git's own clean-up would add work at random.
LOOP = """
files=($(git ls-files)); echo ready
while [[ ! -e $1 ]]; do
    for n in 1 2 3; do echo "$((++edits))" >>"${files[edits % ${#files[@]}]}"; done
    git add -A; git -c gc.auto=0 -c maintenance.auto=false commit -qm work
done
"""


def make_trees(lab: Lab, directory: str, count: int, files: int) -> list[str]:
    """A repository at `directory`, and beside it that many linked working trees."""
    corpus.repository(lab, directory, files)
    trees = [f"{directory}/../tree{n}/repository" for n in range(count)]
    for n, tree in enumerate(trees):
        lab.host(["git", "worktree", "add", "-q", "-b", f"agent{n}", os.path.normpath(lab.path(tree))], cwd=directory)
    return trees


@contextlib.contextmanager
def committing(lab: Lab, trees: list[str]) -> Iterator[None]:
    stop = lab.outside / "stop"
    agents = [
        lab.agent.spawn(["bash", "-ec", LOOP, "agent", stop], cwd=tree, stderr=subprocess.DEVNULL) for tree in trees
    ]
    if any(agent.stdout.readline() != "ready\n" for agent in agents):
        raise Failure("an agent did not start")
    time.sleep(scaled(0.3))
    yield
    if any(agent.poll() is not None for agent in agents):
        raise Failure("an agent's git failed")
    stop.touch()
    for agent in agents:
        agent.wait(scaled(30))
    stop.unlink()
