"""A host loop against an agent that is placing a hook. racer.c says how a round goes.

HANDOFF_TEST_ROUNDS sets the rounds for each placement. With `-s`, each test prints what it counted.
"""

import os
import subprocess

import pytest
from harness import scaled

pytestmark = pytest.mark.realtime

ROUNDS = int(os.environ.get("HANDOFF_TEST_ROUNDS", 100))

# The hook arrives in a directory that is always loud.
LOUD = ["create", "write", "rename", "exchange", "hard-link", "tmpfile", "mmap", "chmod", "truncate"]
LOUD += [pytest.param("reflink", marks=pytest.mark.filesystem("xfs"))]
# What the loader opens lies in a directory that was quiet a moment before.
QUIET = ["directory", "symlink", "parent-symlink"]


def race(box, placement, rounds, how="read", delay=0):
    """Returns the rounds in which the host got the payload. In all others its last try must have been refused."""
    arena = f"arena{len(box.spawned)}"
    box.host(["mkdir", arena])
    agent = box.agent.spawn(["racer", "agent", placement], cwd=arena)
    argv = ["racer", "host", placement, rounds, how, delay]
    host = box.host.spawn(argv, cwd=arena, stdin=agent.stdout, stdout=agent.stdin, stderr=subprocess.PIPE)
    agent.stdin.close()
    assert host.wait(scaled(120 + rounds / 5)) == 0, host.stderr.read()
    assert agent.wait(scaled(120)) == 0

    missed, refused = map(int, host.stderr.read().split())
    if box.daemon.running:
        print(f"\n{placement}, {how}, after {delay} us: missed {missed} of {rounds}")
    assert missed + refused == rounds
    return missed


def start(box, placement, policy, how="read", wrapper=()):
    assert race(box, placement, 5, how) == 5, "with no daemon, every round is a miss"
    box.daemon.start(policy, wrapper=wrapper, lifetime=300 + ROUNDS / 5)


@pytest.mark.parametrize("placement", ["write", "rename"])
def test_a_host_that_runs_the_hook_in_a_loop_never_runs_the_agents(box, placement):
    start(box, placement, "", "exec")
    assert race(box, placement, 1000, "exec") == 0


@pytest.mark.parametrize("placement", LOUD + QUIET)
def test_strict_never_misses(box, placement):
    start(box, placement, "strict: true")
    assert race(box, placement, ROUNDS) == 0


@pytest.mark.parametrize("placement", LOUD)
def test_the_default_never_misses_in_a_loud_directory(box, placement):
    start(box, placement, "")
    assert race(box, placement, ROUNDS) == 0


@pytest.mark.parametrize("placement", QUIET)
def test_the_default_never_misses_a_host_that_comes_5_ms_later(box, placement):
    if "HANDOFF_TEST_ROUNDS" not in os.environ:
        pytest.skip("a measurement, for an idle machine: set HANDOFF_TEST_ROUNDS")
    start(box, placement, "", wrapper=["nice", "-n", "-5"])  # as the service runs
    race(box, placement, ROUNDS)  # for the figure in the threat model: a host that is already trying can win
    assert race(box, placement, ROUNDS, delay=5000) == 0
