"""kill -9 at any moment: the ledger stays sound, an acknowledged approval stays, and nothing planted is trusted."""

import random
import subprocess
import threading
import time

import pytest
from harness.gauges import integrity, opens, sized
from harness.stories import HOOK, hear

pytestmark = pytest.mark.stress

# It goes on while the daemon dies, is dead and starts again. Odd hooks are written in place, and even ones moved in.
PLANTER = f"""
for ((i = 0; i < 60; i++)); do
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

    def approve_until_it_dies(self, directory):
        """Every third hook, as fast as they come."""
        try:
            for hook in (directory / str(i) / HOOK for i in range(0, 60, 3)):
                while not (file := self.box.daemon.call("Why", path=str(hook)).get("file", {})).get("directives"):
                    time.sleep(0.005)
                self.unanswered.add(hook)
                assert self.box.daemon.call("Approve", files=[{"path": str(hook), "sha256": file["sha256"]}]) == {}
                self.unanswered.remove(hook)
                self.approved.add(hook)
        except (ConnectionError, FileNotFoundError):
            pass

    def check(self, directory):
        hooks = set(directory.glob(f"**/{HOOK}")) - self.unanswered
        for hook in sorted(hooks):
            file = self.box.daemon.call("Why", path=str(hook))["file"]
            assert file["state"] == ("approved" if hook in self.approved else "held"), file
            assert opens(hook) == (hook in self.approved), hook
        return len(hooks)


def test_kill_9_under_load(box, daemon, agent):
    rounds, chance, decisions = sized(6, 200), random.Random(7), Decisions(box)
    daemon.start(lifetime=600)
    for number in range(rounds):
        planter = agent.spawn(PLANTER, env={"ROUND": str(number)}, stderr=subprocess.DEVNULL)
        hear(planter, "started")
        killer = threading.Timer(chance.uniform(0, 0.4), daemon.process.kill)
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

        daemon.start(lifetime=600)
        planter.communicate("\n")
        assert daemon.call("Status")["problems"] == []
        decisions.check(box.path(str(number)))

    hooks = decisions.check(box.project)
    assert hooks > len(decisions.approved)
    assert not list(daemon.state.glob("*corrupt*"))
    print(f"\n{rounds} rounds: {hooks} hooks checked, {len(decisions.approved)} of them approved")
