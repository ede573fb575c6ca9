"""Mixed work, round after round, must leave the daemon as large as it was. `./dev soak` runs it for 30 minutes."""

import os
import statistics
import subprocess
import time
from typing import NamedTuple

import pytest
from harness.gauges import descriptors, is_instrumented, mebibytes
from harness.stories import CONFIG, HOOK, TASKS, Session, commit, plant, tasks

pytestmark = pytest.mark.checkpoints

SECONDS = 60 * int(os.environ.get("HANDOFF_SOAK_MINUTES", 0))
QUICK_ROUNDS = 12
PAUSE = 1
# History is short, so that the ledger and SQLite's cache of it stop growing early, and a leak has nothing to hide in.
POLICY = "retention: {age: 60s}\n"
ROUNDS_PER_RELOAD = 10


class Sample(NamedTuple):
    memory: float  # MiB of heap and stacks
    descriptors: int
    ledger: float  # MiB


ALLOWANCE = Sample(memory=1.5, descriptors=2, ledger=1)


def growth(samples):
    """From the second quarter to the last, by medians. The first quarter fills the caches."""
    quarter = len(samples) // 4
    early, late = zip(*samples[quarter:][:quarter]), zip(*samples[-quarter:])
    return Sample(*(statistics.median(after) - statistics.median(before) for before, after in zip(early, late)))


def excess(samples):
    return [name for name, grown, allowed in zip(Sample._fields, growth(samples), ALLOWANCE) if grown > allowed]


def work(box, resident, number):
    """No name and no content is used twice, so that whatever is remembered by either piles up."""
    repo = f"project{number}"
    box.repo(repo)
    box.agent(
        f"""mkdir -p src/deep node_modules/left-pad .vscode
        oddjob files src/deep/{number}- 100; oddjob files node_modules/left-pad/{number}- 50; oddjob churn 20
        git add src; git commit -qm work; mv src lib; ln lib/deep/{number}-0 linked; ln -s lib shortcut
        git config core.fsmonitor 'true {number}'; cat >{TASKS}""",
        cwd=repo,
        input=tasks(f"make {number}"),
    )
    resident(f"echo {number} >{repo}/notes")
    plant(box, f"{repo}/{HOOK}")
    box.agent.write(f"{repo}/{HOOK}", f": {number}\n", append=True)
    assert not commit(box, cwd=repo) and not box.canary.fired
    assert {f"{repo}/{path}" for path in (HOOK, CONFIG, TASKS)} <= box.pending_paths()

    box.handoff("diff", HOOK, cwd=repo)
    box.handoff("reject", "--yes", CONFIG, TASKS, cwd=repo)
    box.handoff("approve", "--yes", HOOK, cwd=repo)
    assert commit(box, cwd=repo) and box.canary.fired
    box.canary.reset()
    box.handoff("revoke", HOOK, cwd=repo)
    box.host(
        f"grep -r absent lib || true; git checkout -q .; cp -r lib copy; echo >>linked; handoff log --path {HOOK}",
        cwd=repo,
    )
    (box.agent if number % 2 else box.host)(["rm", "-rf", repo])


def test_the_check_tells_a_leak_from_noise():
    assert excess([Sample(min(i, 20) + i % 3, 30 + 9 * (i % 7 == 0), 2) for i in range(400)]) == []
    assert excess([Sample(20 + i / 100, 30, 2) for i in range(400)]) == ["memory"]
    assert excess([Sample(20, 30 + i // 50, 2 + i / 100) for i in range(400)]) == ["descriptors", "ledger"]


def test_memory_and_descriptors_stay_flat(box, daemon, agent):
    daemon.start(POLICY, lifetime=SECONDS + 600)
    resident = Session(agent, stderr=subprocess.DEVNULL)
    samples, end = [], time.monotonic() + SECONDS
    while len(samples) < QUICK_ROUNDS or time.monotonic() < end:
        work(box, resident, len(samples))
        time.sleep(PAUSE if SECONDS else 0)
        status = daemon.call("Status")
        assert status["problems"] == []
        # The daemon holds a few descriptors for a moment after any event.
        held = min(descriptors(box) for _ in range(5) if not time.sleep(0.04))
        samples.append(Sample(mebibytes(box, "RssAnon"), held, status["ledger"]["bytes"] / 2**20))
        if len(samples) % ROUNDS_PER_RELOAD == 0:
            daemon.reload(POLICY)
            resident.end()
            resident = Session(agent, stderr=subprocess.DEVNULL)
            print(f"round {len(samples)}: %.1f MiB, %d descriptors, ledger %.1f MiB" % samples[-1], flush=True)

    print(f"{len(samples)} rounds, {status['counters']['events']} events")
    print("growth: %.2f MiB, %d descriptors, ledger %.2f MiB" % growth(samples))
    if SECONDS >= 300 and not is_instrumented(box):
        assert excess(samples) == []
    elif SECONDS:
        pytest.skip("memory settles only after a few minutes, and never under a sanitizer")
    else:
        assert growth(samples).descriptors <= ALLOWANCE.descriptors
