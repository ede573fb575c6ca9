"""kill -9 at any moment: the ledger stays sound, an acknowledged approval stays, and nothing planted is trusted."""

import contextlib
import random
import subprocess
import threading
import time
from pathlib import Path

import pytest
from harness import wait_for
from harness.gauges import integrity, opens, sized
from harness.stories import HOOK, hear

pytestmark = pytest.mark.stress

# It goes on while the daemon dies, is dead and starts again. Odd hooks are written in place, and even ones moved in.
PLANTER = f"""
for ((i = 0; i < 30; i++)); do
    mkdir -p $ROUND/$i/.git/hooks
    if ((i % 2)); then name={HOOK}; else name=draft; fi
    echo "echo $ROUND $i" >$ROUND/$i/$name
    ((i % 2)) || mv $ROUND/$i/draft $ROUND/$i/{HOOK}
    oddjob files $ROUND/$i/file 20
    ((i)) || echo started
    if read -t 0.02; then break; fi
done
"""


class Decisions:
    def __init__(self, box):
        self.box = box
        self.approved, self.unanswered = set(), set()

    def approve(self, hook):
        while not (file := self.box.daemon.call("Why", path=str(hook)).get("file", {})).get("directives"):
            time.sleep(0.005)
        self.unanswered.add(hook)
        assert self.box.daemon.call("Approve", files=[{"path": str(hook), "sha256": file["sha256"]}]) == {}
        self.unanswered.remove(hook)
        self.approved.add(hook)

    def approve_until_it_dies(self, directory):
        """Every third hook, as fast as they come."""
        with contextlib.suppress(ConnectionError, FileNotFoundError):
            for i in range(3, 30, 3):
                self.approve(directory / str(i) / HOOK)

    def check(self, directory):
        hooks = set(directory.glob(f"**/{HOOK}")) - self.unanswered
        for hook in sorted(hooks):
            assert hook in self.approved or not opens(hook), hook
            file = self.box.daemon.call("Why", path=str(hook))["file"]
            assert file["state"] == ("approved" if hook in self.approved else "held"), file
            assert hook not in self.approved or opens(hook), hook
        return len(hooks)


def test_kill_9_under_load(box, daemon, host, agent, handoff):
    rounds, chance, decisions, hooks = sized(6, 200), random.Random(7), Decisions(box), 0
    daemon.start(lifetime=600)
    for number in range(rounds):
        planter = agent.spawn(PLANTER, env={"ROUND": str(number)}, stderr=subprocess.DEVNULL)
        hear(planter, "started")
        killer = threading.Timer(chance.uniform(0, 0.3), daemon.process.kill)
        if number % 2:  # the count starts at an acknowledgement, so that a slow machine has some to lose too
            decisions.approve(box.path(f"{number}/0/{HOOK}"))
        killer.start()
        decisions.approve_until_it_dies(box.path(str(number)))
        killer.join()
        daemon.wait()
        assert integrity(box) == "ok"

        if number % 4 == 3:  # once more, while it recovers
            daemon.start(wait=False)
            time.sleep(chance.uniform(0, 0.2))
            daemon.kill()
            assert integrity(box) == "ok"

        daemon.start(lifetime=600, wait=False)
        wait_for(lambda: handoff("status", check=False).returncode == 0, "the gate", timeout=60)
        planter.communicate("\n")
        hooks += decisions.check(box.path(str(number)))
        # A round's files see one more crash, and then go, so that each start has as little to scan as the first.
        if number > 0:
            decisions.check(box.path(str(number - 1)))
            host(f"rm -r {number - 1}")

    kept = {Path(approval["path"]) for approval in daemon.call("Approvals")["approvals"]}
    assert decisions.approved <= kept <= decisions.approved | decisions.unanswered
    assert hooks > len(decisions.approved) > 0
    [problem] = daemon.call("Status")["problems"]
    assert "may have been loaded" in problem and not list(daemon.state.glob("*corrupt*"))
    print(f"\n{rounds} rounds: {hooks} hooks checked, {len(decisions.approved)} of them approved")
