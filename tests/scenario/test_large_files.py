"""A program that keeps its history beside its settings, as Claude Code does in ~/.claude.json."""

import json

import pytest
from harness import GUEST, wait_for
from harness.gauges import is_instrumented, mebibytes

pytestmark = pytest.mark.hostile

MIB = 1 << 20
STATE = "../.claude.json"
# Stands in for Claude Code, which starts each server.
LOAD = """python3 -c 'import json, os
for server in json.load(open("../.claude.json"))["mcpServers"].values():
    os.system(server["command"])'"""


def state(size, starts=1, **servers):
    prompt = {"display": "mend the failing test " * 8, "pastedContents": {"1": {"id": 1, "content": "line\n" * 100}}}
    project = {"allowedTools": [], "history": [prompt] * 20, "mcpServers": {"db": {"command": "true"}}}
    count = size * MIB // len(json.dumps(project, indent=2))
    projects = {f"/home/alice/p{i}": project for i in range(count)}
    servers = {name: {"command": command} for name, command in {"mine": "true", **servers}.items()}
    return json.dumps({"numStartups": starts, "mcpServers": servers, "projects": projects}, indent=2)


def save(actor, text):
    actor.write("../.claude.json.tmp", text)
    actor(f"mv ../.claude.json.tmp {STATE}")


def kept_bytes(daemon):
    return sum(path.stat().st_size for path in daemon.state.rglob("*") if path.is_file())


def test_its_own_state_raises_nothing_and_is_kept_once(box, daemon, host, agent, why, pending):
    size = 3 if GUEST or is_instrumented(box) else 40
    save(host, state(size))
    daemon.start()
    at_rest = mebibytes(box, "RssAnon")
    host(LOAD)
    for starts in range(2, 6):
        save(agent, state(size, starts))
        agent(LOAD)
    agent(f"echo >>{STATE}")
    host(LOAD)
    assert why(STATE)["state"] == "clear" and pending() == []
    wait_for(lambda: kept_bytes(daemon) < 1.5 * box.path(STATE).stat().st_size + 2 * MIB)
    wait_for(lambda: is_instrumented(box) or mebibytes(box, "RssAnon") < at_rest + 16)


def test_a_new_server_in_it_is_held_shown_and_taken_out(box, daemon, host, agent, handoff, why, canary):
    planted = state(6, planted=canary.command)

    def story():
        save(host, state(6))
        host(LOAD)
        save(agent, planted)
        host(LOAD, check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert [directive["name"] for directive in why(STATE)["directives"]] == ["mcpServers.planted"]
    assert f'+       "command": "{canary.command}"' in handoff("diff", STATE).stdout

    handoff("reject", "--yes", STATE)
    assert json.loads(box.read(STATE)) == json.loads(state(6))
    host(LOAD)
    assert not canary.fired

    handoff("restore", STATE)
    assert box.read(STATE) == planted and why(STATE)["state"] == "held"


def test_only_its_owner_gets_the_bytes_and_only_as_they_were(box, daemon, host, agent, handoff, why):
    save(host, state(2))
    daemon.start()
    save(agent, state(2, planted="false"))
    request = {"path": str(box.home / ".claude.json"), "sha256": why(STATE)["sha256"], "offset": 0}
    assert host.call("ReadVersion", request)["parameters"]["data"]
    assert host.call("ReadVersion", request, user=box.bob, cwd="/")["parameters"]["data"] is None

    assert '"command": "false"' in handoff("diff", STATE).stdout
    for kept in (daemon.state / "ledger.db-versions").iterdir():
        kept.write_text(kept.read_text().replace("false", "wrong"))
    assert "wrong" not in handoff("diff", STATE).stdout


def test_past_the_limit_it_is_held_and_the_limit_is_named(daemon, agent, why):
    daemon.start()
    agent(f"echo '{{}}' >{STATE}; truncate -s 65M {STATE}")
    assert why(STATE)["state"] == "held"
    assert why(STATE)["directives"][0]["value"] == "not inspected: larger than 64 MiB"
