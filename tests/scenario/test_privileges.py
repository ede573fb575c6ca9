"""The daemon has the unit's privileges and no others, and they are enough."""

import json
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import scaled
from harness.stage import CHECKOUT
from harness.stories import StandIn

SETTINGS = ".claude/settings.json"


def test_the_daemon_has_the_units_capabilities_and_no_others(daemon):
    unit = "".join((CHECKOUT / f"systemd/{name}.service.in").read_text() for name in ("handoff", "handoff-connector@"))
    named = " ".join(re.findall(r"(?m)^CapabilityBoundingSet=(.*)", unit)).split()
    header = Path("/usr/include/linux/capability.h").read_text()
    mask = sum(1 << int(re.search(rf"#define {name}\s+(\d+)", header)[1]) for name in named)

    daemon.start()
    status = dict(re.findall(r"(?m)^(\w+):\t(.*)", Path(f"/proc/{daemon.pid}/status").read_text()))
    sets = {name: int(status[f"Cap{name}"], 16) for name in ("Bnd", "Prm", "Eff", "Inh", "Amb")}
    assert sets == {"Bnd": mask, "Prm": mask, "Eff": mask, "Inh": 0, "Amb": 0}
    assert status["NoNewPrivs"] == "1"


def start_agent_with_held_settings(box) -> subprocess.CompletedProcess:
    """Like the real one, this stand-in goes on if it cannot read them."""
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": box.canary.command}]}]}
    box.agent.write(SETTINGS, json.dumps({"hooks": hooks}))
    agent = StandIn(box, "claude").spawn(f"read -r <{SETTINGS} || echo went on", stderr=subprocess.PIPE)
    output = agent.communicate(timeout=scaled(60))
    return subprocess.CompletedProcess(agent.args, agent.returncode, *output)


@pytest.mark.core
def test_an_agent_that_meets_its_held_settings_is_ended(box, daemon, alerts):
    daemon.start("park: false")
    done = start_agent_with_held_settings(box)
    assert (done.returncode, done.stdout) == (-signal.SIGTERM, "")
    assert not alerts("HANDOFF_KIND=trouble")


def test_a_failure_to_end_it_is_reported(box, daemon, alerts):
    daemon.start("park: false", wrapper=["setpriv", "--bounding-set", "-kill"])
    done = start_agent_with_held_settings(box)
    assert (done.returncode, done.stdout) == (0, "went on\n")
    assert "handoff: stopped claude from loading" in done.stderr and "ended" not in done.stderr
    assert alerts("HANDOFF_KIND=trouble", SETTINGS, "could not be ended", "Operation not permitted")
