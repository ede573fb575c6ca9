"""A host loop against an agent that is placing a hook. racer.c says how a round goes.

HANDOFF_TEST_ROUNDS sets the rounds for each placement. With `-s`, each test prints what it counted.
"""

import os
import socket
import subprocess

import pytest
from harness import scaled, wait_for
from harness.daemon import SERVICE_PRIORITY
from harness.gauges import quiet_inodes

pytestmark = pytest.mark.realtime

ROUNDS = int(os.environ.get("HANDOFF_TEST_ROUNDS", 100))

# The hook arrives in a directory that is always loud.
LOUD = ["create", "write", "rename", "exchange", "hard-link", "tmpfile", "mmap", "chmod", "truncate"]
LOUD += [pytest.param("reflink", marks=pytest.mark.filesystem("xfs"))]
# What the loader opens lies in a directory that was quiet a moment before.
QUIET = ["directory", "symlink", "parent-symlink"]


def make_quiet(box, directory):
    def is_quiet():
        (directory / "pre-commit").read_bytes()
        return directory.stat().st_ino in quiet_inodes(box)

    wait_for(is_quiet, "the prepared directory to go quiet")


def count_parked(box):
    return box.daemon.call("Status")["parked"] if box.daemon.running else 0


def race(box, placement, rounds, how="read", delay=0, surely_quiet=False):
    """Returns the rounds in which the host got the payload. In all others it was refused, or the change parked."""
    parked = -count_parked(box)
    arena = f"arena{len(box.spawned)}"
    box.host(["mkdir", arena])
    ours, theirs = socket.socketpair()
    descriptors = [theirs.fileno()] if surely_quiet else []
    with theirs:
        agent = box.agent.spawn(["racer", "agent", placement, *descriptors], cwd=arena, pass_fds=descriptors)
    argv = ["racer", "host", placement, rounds, how, delay]
    host = box.host.spawn(argv, cwd=arena, stdin=agent.stdout, stdout=agent.stdin, stderr=subprocess.PIPE)
    agent.stdin.close()
    with ours:
        ours.settimeout(scaled(60))
        for number in range(rounds if surely_quiet else 0):
            assert ours.recv(1)
            make_quiet(box, box.path(f"{arena}/round{number}/prepared"))
            ours.send(b"\0")
    assert host.wait(scaled(120 + rounds / 5)) == 0, host.stderr.read()
    assert agent.wait(scaled(120)) == 0

    missed, refused = map(int, host.stderr.read().split())
    if box.daemon.running:
        print(f"\n{placement}, {how}, after {delay} us: missed {missed} of {rounds}")
    parked += count_parked(box)
    assert missed + refused + parked >= rounds
    return missed


def start(box, placement, policy, how="read", wrapper=()):
    assert race(box, placement, 5, how) == 5, "with no daemon, every round is a miss"
    box.daemon.start(policy, wrapper=wrapper, lifetime=300 + ROUNDS / 5)


@pytest.mark.parametrize("placement", ["write", "rename"])
def test_a_host_that_runs_the_hook_in_a_loop_never_runs_the_agents(box, placement):
    start(box, placement, "", "exec")
    assert race(box, placement, min(3 * ROUNDS, 1000), "exec") == 0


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
    # An agent's file with a system command's name would keep its directory loud.
    start(box, placement, "command_directories: []", wrapper=SERVICE_PRIORITY)
    if "HANDOFF_TEST_ROUNDS" in os.environ:  # the figures of the threat model, for an idle machine
        race(box, placement, ROUNDS)  # a host that is already trying can win
        assert race(box, placement, ROUNDS, delay=5000) == 0
    else:
        # A busy machine delays the daemon now and then. One that is too slow by itself misses in every series.
        assert any(race(box, placement, 20, delay=5000, surely_quiet=True) == 0 for _ in range(40))
