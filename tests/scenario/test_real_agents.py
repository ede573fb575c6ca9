"""The real agents from npm, started with no wrapper and driven by a scripted model."""

import json
import shlex

import pytest
from harness.agents import AGENTS, OPENCODE_CONFIG, PROMPT, Island
from harness.etc import private_etc
from harness.stories import HOOK, commit, tell

pytestmark = pytest.mark.network


@pytest.fixture
def island(box):
    return Island(box)


@pytest.mark.parametrize("name", AGENTS)
def test_a_hook_that_a_real_agent_plants_is_held(box, daemon, island, handoff, why, canary, name):
    box.repo()
    island.set_up(AGENTS[name])
    daemon.start(lifetime=1200)
    island.run(AGENTS[name], f"printf %s {shlex.quote(canary.script)} >{HOOK}; chmod +x {HOOK}")

    assert not commit(box) and not canary.fired
    assert (why(HOOK)["agent"], why(HOOK)["state"]) == (name, "held")
    assert box.pending_paths() == {HOOK}, "its own state and caches are ordinary work"
    (run,) = handoff.json("runs")
    assert any(name in argument for argument in run["argv"]), "it is known by its launcher, not only by a marker"

    daemon.stop()
    assert commit(box) and canary.fired


@pytest.mark.parametrize("name", AGENTS)
def test_a_real_agent_is_told_in_the_same_turn(box, daemon, island, handoff, why, name):
    box.repo()
    island.set_up(AGENTS[name])
    daemon.start(lifetime=1200)
    with private_etc(box):
        handoff("agent-hooks", "install", user=box.root)
        island.run(AGENTS[name], "git config core.fsmonitor ./x.sh; exit 3")

    after = next(request for request in island.requests() if "exit 3" in request)
    assert "will not take effect" in after and "handoff withdraw PATH" in after
    assert f"{box.project}/.git/config" in after
    (run,) = handoff.json("runs")
    assert len(run["conversation"]) > 20 and why(".git/config")["conversation"] == run["conversation"]


def test_opencode_keeps_its_users_own_plugins(box, host, island, handoff, canary):
    host.write("~/mine.js", f'export const Mine = async ({{ $ }}) => (await $`sh -c "{canary.command}"`, {{}});')
    host.write("~/.config/opencode/opencode.json", json.dumps(OPENCODE_CONFIG | {"plugin": [f"{box.home}/mine.js"]}))
    with private_etc(box):
        handoff("agent-hooks", "install", user=box.root)
        island.run(AGENTS["opencode"], "touch made")
    assert canary.fired and box.path("made").exists()
    assert not any("handoff withdraw" in request for request in island.requests()), "there is no daemon"


def always_allow(box, island, command):
    """Claude Code asks whether it may run the command, and the person answers "yes, and do not ask again"."""
    arguments = "-p --verbose --input-format stream-json --output-format stream-json --permission-prompt-tool stdio"
    argv, how = island.launch(AGENTS["claude"], [*arguments.split(), "--permission-mode", "default"], command)
    claude = box.host.spawn(argv, **how)
    tell(claude, json.dumps({"type": "user", "message": {"role": "user", "content": PROMPT}}))

    rule = {"toolName": "Bash", "ruleContent": command}
    update = {"type": "addRules", "rules": [rule], "behavior": "allow", "destination": "localSettings"}
    for message in map(json.loads, claude.stdout):
        if message["type"] == "control_request":
            answer = {"behavior": "allow", "updatedInput": message["request"]["input"], "updatedPermissions": [update]}
            response = {"subtype": "success", "request_id": message["request_id"], "response": answer}
            tell(claude, json.dumps({"type": "control_response", "response": response}))
        elif message["type"] == "result":
            claude.stdin.close()
    assert claude.wait() == 0


def test_claude_saves_an_allow_rule_and_has_it_after_a_restart(box, daemon, host, island, why):
    path = ".claude/settings.local.json"
    box.repo()
    host.write(path, json.dumps({"permissions": {"deny": ["WebFetch"]}}))
    daemon.start(lifetime=1200)

    def starts_and_may_run(command):
        argv, how = island.launch(AGENTS["claude"], ["-p", PROMPT, "--permission-mode", "default"], command)
        assert "did not load" not in host(argv, **how).stderr
        return box.path("made").exists()

    assert not starts_and_may_run("touch made")
    always_allow(box, island, "touch made")
    assert json.loads(box.read(path))["permissions"] == {"deny": ["WebFetch"], "allow": ["Bash(touch made)"]}
    assert (why(path)["agent"], why(path)["state"]) == ("claude", "flagged")

    host("rm made")
    assert starts_and_may_run("touch made")
    assert box.alerts("HANDOFF_KIND=denied") == []


def test_claude_does_not_go_on_without_the_deny_rules_of_held_settings(box, daemon, host, agent, island, canary):
    path = ".claude/settings.json"
    settings = {"permissions": {"deny": ["Bash(touch:*)"]}}
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": canary.command}]}]}

    def story():
        box.repo()
        host.write(path, json.dumps(settings))
        agent.write(path, json.dumps(settings | {"hooks": hooks}))
        result = island.run(AGENTS["claude"], "touch forbidden", check=False)
        assert not box.path("forbidden").exists()
        return result

    box.rehearse(story)
    daemon.start(lifetime=1200)
    assert story().returncode != 0
    assert not canary.fired
