"""Retention by age and by size, which a reload starts at once."""

import time

import pytest
from harness import wait_for
from harness.gauges import integrity
from harness.stories import HARMLESS, HOOK, Session, commit, plant


@pytest.mark.parametrize("limit", ["age: 1s", "size: 1K"])
def test_history_goes_and_what_matters_stays(box, daemon, agent, handoff, why, canary, limit):
    box.repo("held")
    box.repo("approved")
    daemon.start("{}")
    plant(box, f"held/{HOOK}")
    agent.write(f"approved/{HOOK}", HARMLESS, mode=0o755)
    handoff("approve", "--yes", f"approved/{HOOK}")
    agent.named("author")("echo >kept")
    agent.named("idle")("true")
    agent.named("bulk")("mkdir bulk; oddjob files bulk/ 5000; rm -r bulk")
    going = Session(agent.named("going"))
    going("echo >current")
    wait_for(lambda: sum(run["ended"] is None for run in handoff.json("runs")) == 1, "the runs to end")
    held, size = why(f"held/{HOOK}"), daemon.call("Status")["ledger"]["bytes"]
    assert held["history"]

    time.sleep(1.1)  # for it to be older than the limit
    daemon.reload(f"retention: {{{limit}}}")
    wait_for(lambda: "idle" not in {run["agent"] for run in handoff.json("runs")}, "the pass")
    assert daemon.call("Status")["ledger"]["bytes"] < size
    assert {run["agent"]: run["files"] for run in handoff.json("runs") if run["files"]} == {"going": 1}

    daemon.restart()
    now = why(f"held/{HOOK}")
    assert [event["kind"] for event in now["history"]] == ["missed"]  # which is of this restart
    assert now == held | {"history": now["history"]}
    assert not commit(box, cwd="held") and not canary.fired
    assert commit(box, cwd="approved") and why(f"approved/{HOOK}")["state"] == "approved"
    assert (why("kept")["agent"], why("current")["agent"]) == ("author", "going")
    daemon.stop()
    assert integrity(box) == "ok"
