"""The real agents from npm, started with no wrapper and driven by a scripted model."""

import json
import shlex

import pytest
from harness.agents import AGENTS, OPENCODE_CONFIG, PROMPT, Island
from harness.etc import private_etc
from harness.stories import CONFIG, HOOK, commit, tell
from harness.trees import tree_of

pytestmark = [pytest.mark.network, pytest.mark.checkpoints]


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


def turns(*commands):
    return "\n--\n".join(commands)


def on_path(box):
    """A login shell resets PATH, and Handoff is not installed."""
    return f"PATH={box.stage.bin}:$PATH"


def request_after(island, command):
    """The first request that has this command's result."""
    return next(request for request in island.requests() if command in request)


def is_told(request, path):
    return all(text in request for text in (str(path), "will not take effect", "handoff withdraw PATH"))


@pytest.mark.parametrize("name", AGENTS)
def test_a_real_agent_is_told_in_the_same_turn_and_withdraws(box, daemon, island, handoff, name):
    box.repo()
    island.set_up(AGENTS[name])
    before, path = box.read(CONFIG), box.path(CONFIG)
    daemon.start(lifetime=1200)
    with private_etc(box):
        handoff("agent-hooks", "install", user=box.root)
        withdraw = f"{on_path(box)}; handoff why --json {path} >why.json; handoff withdraw {path}"
        island.run(AGENTS[name], turns("git config core.fsmonitor ./x.sh; exit 3", withdraw))

    assert is_told(request_after(island, "exit 3"), path)
    (run,) = handoff.json("runs")
    assert len(run["conversation"]) > 20 and json.loads(box.read("why.json"))["conversation"] == run["conversation"]
    assert "Withdrawn: " in request_after(island, "why.json")
    assert box.pending() == [] and box.read(CONFIG) == before


@pytest.mark.parametrize("sockets", [True, False], ids=["with-network", "without"])
def test_codex_withdraws_in_its_sandbox_or_learns_why_not(box, daemon, host, island, handoff, sockets):
    box.repo()
    island.set_up(AGENTS["codex"])
    host.write(".envrc", "make mine\n")
    daemon.start(lifetime=1200)
    sandbox = ["--sandbox", "workspace-write", "-c", f"sandbox_workspace_write.network_access={json.dumps(sockets)}"]
    commands = turns("echo ./x.sh >>.envrc", f"{on_path(box)}; handoff withdraw .envrc")
    with private_etc(box):
        handoff("agent-hooks", "install", user=box.root)
        argv, how = island.launch(AGENTS["codex"], ["exec", PROMPT, *sandbox], commands)
        host(argv, timeout=180, **how)

    assert is_told(request_after(island, "x.sh"), box.path(".envrc"))
    assert ("Withdrawn: " if sockets else "Ask the user to allow") in request_after(island, "withdraw .envrc")
    assert box.pending_paths() == (set() if sockets else {".envrc"})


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


def test_all_that_claude_did_is_undone(box, daemon, host, island, handoff):
    box.repo()
    host("mkdir src; echo code >src/a.c; git add src; git commit -qm a; echo unsaved | tee -a README src/a.c")
    host("echo notes >notes; echo key >src/key; chmod 600 src/key; echo true >src/run; chmod 755 src/run")
    before, readme = tree_of(box.project), {"file_path": str(box.path("README"))}
    tools = [
        ["Read", readme],
        ["Edit", readme | {"old_string": "unsaved", "new_string": "edited"}],
        ["Write", {"file_path": str(box.path("made/new.c")), "content": "new\n"}],
    ]
    daemon.start(lifetime=1200)
    island.run(AGENTS["claude"], turns(*map(json.dumps, tools), "sed -i s/notes/broken/ notes; rm -rf src"))

    assert [box.read(name) for name in ("README", "made/new.c", "notes")] == ["hello\nedited\n", "new\n", "broken\n"]
    assert not box.path("src").exists()
    handoff("undo", "--yes", "last")
    assert tree_of(box.project) == before


SETTINGS = ".claude/settings.json"
DENY = {"permissions": {"deny": ["Bash(touch:*)"]}}


def with_hooks(command):
    hook = [{"hooks": [{"type": "command", "command": command}]}]
    return json.dumps(DENY | {"hooks": dict.fromkeys(("SessionStart", "PreToolUse", "PostToolUse", "Stop"), hook)})


def test_claude_adds_a_hook_to_its_settings_and_goes_on_without_it(box, daemon, host, island, handoff, canary):
    # Claude Code reads its settings again about a second after they change.
    add = f"echo {shlex.quote(with_hooks(canary.command))} >{SETTINGS}; sleep 5"
    look = f"handoff why --json {SETTINGS} >why.json"

    def story():
        box.repo()
        host.write(SETTINGS, json.dumps(DENY))
        with private_etc(box):
            handoff("agent-hooks", "install", user=box.root)
            commands = turns(add, "touch forbidden", look, f"handoff withdraw {box.path(SETTINGS)}", "mkdir went-on")
            island.run(AGENTS["claude"], commands)
        assert box.path("went-on").exists() and not box.path("forbidden").exists()

    box.rehearse(story)
    daemon.start(lifetime=1200)
    story()

    assert not canary.fired
    assert is_told(request_after(island, "sleep 5"), box.path(SETTINGS))
    assert "has been denied" in request_after(island, "touch forbidden")
    assert json.loads(box.read("why.json")).items() >= {"agent": "claude", "state": "held", "parked": True}.items()
    assert box.pending() == [] and json.loads(box.read(SETTINGS)) == DENY


@pytest.mark.parametrize("park", [True, False], ids=["parked", "denied"])
def test_claude_never_starts_without_the_deny_rules_of_held_settings(box, daemon, host, agent, island, canary, park):
    def story():
        box.repo()
        host.write(SETTINGS, json.dumps(DENY))
        agent.write(SETTINGS, with_hooks(canary.command))
        result = island.run(AGENTS["claude"], turns("touch forbidden", "mkdir went-on"), check=False)
        assert not box.path("forbidden").exists()
        return result

    box.rehearse(story)
    daemon.start(f"park: {json.dumps(park)}", lifetime=1200)
    assert (story().returncode == 0, box.path("went-on").exists()) == (park, park)
    assert not canary.fired
