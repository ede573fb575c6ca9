"""Agents, editors and deputies are known with no wrapper. Here they are stand-ins with the real ones' shapes."""

import shlex

import pytest
from harness import require, wait_for
from harness.stories import HOOK, TASKS, Session, StandIn, commit, frozen, hear, plant, tasks, tell, verdict

EXECUTABLES = {
    ".local/share/claude/versions/2.1.0": "claude",
    "bin/claude": "claude",
    "bin/codex": "codex",
    "codex-x86_64-unknown-linux-musl": "codex",
    ".local/share/cursor-agent/versions/2026.01.01/node": "cursor",
    "bin/agy": "antigravity",
    "node_modules/@github/copilot-linux-x64/copilot": "copilot",
    ".opencode/bin/opencode": "opencode",
    "bin/goosed": "goose",
    ".amp/bin/amp": "amp",
    "bin/cline": "cline",
    ".local/bin/copilot": "copilot",
    ".local/bin/goose": "goose",
    "node_modules/@aaif/goose-binary-linux-x64/bin/goose": "goose",
    "go/bin/goose": None,
    "node_modules/@ampcode/cli/bin/amp.exe": "amp",
    "bin/crush": "crush",
    ".local/bin/kiro-cli-chat": "kiro",
    ".local/bin/kiro-cli-term": None,
    ".local/bin/droid": "droid",
}
MARKERS = {
    "CLAUDE_CODE_CHILD_SESSION": "claude",
    "CODEX_THREAD_ID": "codex",
    "GEMINI_CLI": "gemini",
    "CURSOR_AGENT": "cursor",
    "ANTIGRAVITY_AGENT": "antigravity",
    "COPILOT_CLI": "copilot",
    "COPILOT_AGENT_SESSION_ID": "copilot",
    "COPILOT_AGENT": "copilot",
    "OPENCODE": "opencode",
    "GOOSE_TERMINAL": "goose",
    "AMP_CURRENT_THREAD_ID": "amp",
    "CLINE_ACTIVE": "cline",
    "CRUSH": "crush",
    "QWEN_CODE": "qwen",
    "PI_CODING_AGENT": "pi",
    "AI_AGENT": "agent",
}
# People set these themselves, or their editor's terminal does.
NOT_MARKERS = """CLAUDECODE CODEX_HOME GEMINI_CLI_IDE_SERVER_PORT CURSOR_TRACE_ID ANTIGRAVITY_CLI_ALIAS COPILOT_MODEL
    TERM_PROGRAM VSCODE_PID AIDER_MODEL GOOSE_PROVIDER CODEIUM_EDITOR_APP_ROOT ZED_TERM AGENT MY_AI_AGENT""".split()


def writes(box, actor, name, **how):
    """What is known of a file that the actor writes. It stays until then, as an agent does, and unlike `sh -c`."""
    session = Session(actor, **how)
    session(f"echo >{name}")
    file = box.why(name)
    session.end()
    return file


@pytest.mark.core
def test_each_agent_is_known_by_its_executable(box, daemon):
    daemon.start()
    found = {path: writes(box, StandIn(box, path), f"note{i}")["agent"] for i, path in enumerate(EXECUTABLES)}
    assert found == EXECUTABLES


def test_a_run_belongs_to_the_user_that_root_started_it_as(box, daemon, host, handoff):
    """/proc already shows the agent when the daemon has yet to read of the change of user."""
    claude, uid = StandIn(box, "bin/claude").exe, box.alice.uid
    daemon.start()
    with frozen(box):
        script = f"/bin/true; exec setpriv --reuid {uid} --regid {uid} --clear-groups {claude} -c 'echo up; read'"
        hear(host.spawn(script, user=box.root), "up")
    assert [run["agent"] for run in handoff.json("runs")] == ["claude"]


def test_each_agent_is_known_by_its_marker(box, daemon, host):
    daemon.start()
    assert {name: writes(box, host, name, env={name: "1"})["agent"] for name in MARKERS} == MARKERS


def test_a_precise_marker_names_the_run_even_deep_in_a_large_environment(box, daemon, host):
    daemon.start()
    env = {"AI_AGENT": "1", "PADDING": "x" * 100_000, "GEMINI_CLI": "not-to-be-kept"}
    assert writes(box, host, "note", env=env)["agent"] == "gemini"
    daemon.stop()
    assert not any(b"not-to-be-kept" in path.read_bytes() for path in daemon.state.iterdir() if path.is_file())


def test_lookalikes_are_not_agents(box, daemon, host, handoff):
    daemon.start()
    env = dict.fromkeys(NOT_MARKERS, "1") | {"AI_AGENT": "", "NOTE": "GEMINI_CLI=1"}
    assert writes(box, host, "note", env=env)["origin"] == "host"
    for path in ("goose", "agent", "claude/bin/tool"):
        assert writes(box, StandIn(box, path), "note")["origin"] == "host"
    assert handoff.json("runs") == []


WAITING_WRITER = {
    "python3": "open('note', 'w').close(); print('written', flush=True); input()",
    "node": "require('fs').writeFileSync('note', ''); console.log('written'); process.stdin.resume()",
}


@pytest.mark.parametrize(
    "command, script, agent_name",
    [
        ("node LINK", "node_modules/@google/gemini-cli/bundle/gemini.js", "gemini"),
        ("node --no-warnings --stack-size=900 -r fs LINK", "node_modules/@sourcegraph/amp/dist/main.js", "amp"),
        ("python3 -u LINK", "bin/aider", "aider"),
        ("python3 -m aider", "aider/__main__.py", "aider"),
        ("python3 LINK bin/aider", "tools/lint.py", None),
    ],
)
def test_an_interpreter_is_known_by_its_script(box, daemon, host, why, command, script, agent_name):
    interpreter = command.split()[0]
    require(interpreter)
    host.write(script, WAITING_WRITER[interpreter])
    host(["ln", "-s", script, "link"])
    daemon.start()
    hear(host.spawn(command.replace("LINK", "link").split()), "written")
    assert why("note")["agent"] == agent_name


@pytest.mark.parametrize("known_by", ["executable", "deleted executable", "marker"])
def test_an_agent_that_ran_before_the_daemon_is_known(box, daemon, host, why, known_by):
    claude = StandIn(box, "claude")
    session = Session(host, env={"CLAUDE_CODE_CHILD_SESSION": "1"}) if known_by == "marker" else Session(claude)
    session('mkfifo $HOME/go; { env -i sh -c "read x <$HOME/go; echo >child"; } & child=$!')
    if known_by == "deleted executable":
        claude.exe.unlink()

    daemon.start()
    session("echo >own; echo >$HOME/go; wait $child")
    assert why("own")["agent"] == "claude"
    assert why("child")["run"] == why("own")["run"]


def test_the_outermost_agent_names_the_run(box, daemon, handoff, why):
    daemon.start()
    session = Session(StandIn(box, "claude"))
    session(f"GEMINI_CLI=1 {StandIn(box, 'codex').exe} -c 'echo >note; exit'")
    assert why("note")["agent"] == "claude"
    assert len(handoff.json("runs")) == 1


def test_the_daemons_own_ancestors_are_not_agents(box, daemon, why):
    """Someone tries Handoff from inside a coding agent, whose marker the daemon and its helpers then carry too."""
    go = box.outside / "go"
    ancestor = f"""
        mkfifo {go}
        setpriv --pdeathsig KILL "$@" &
        trap 'kill $!; wait $!; exit' TERM
        read <{go}; (echo >{box.project}/note); echo >{go}; wait"""
    daemon.start(wrapper=[StandIn(box, "claude").exe, "-c", ancestor, "claude"], env={"AI_AGENT": "1"})
    go.write_text("\n")
    go.read_text()
    assert why("note", user=box.root)["origin"] == "host"


def test_a_new_agent_needs_only_a_policy_entry(box, daemon, why):
    daemon.start("")
    session = Session(StandIn(box, "newcomer"))
    session("echo >before")
    assert why("before")["origin"] == "host"

    daemon.reload("agents:\n  newcomer:\n    executables: [newcomer]\n")
    wait_for(lambda: box.handoff.json("runs"), "the running newcomer to be recognised")
    session("echo >after")
    assert why("after")["agent"] == "newcomer"


@pytest.mark.parametrize(
    "path", ["code", ".vscode-server/bin/0a1b/node", "cursor", "antigravity", "windsurf", "zed-editor", "bin/idea"]
)
def test_an_editor_is_mixed_and_its_terminal_is_not(box, daemon, why, path):
    daemon.start()
    editor = Session(StandIn(box, path))
    editor("echo >saved; (echo >forked); /bin/sh -c 'echo >typed; touch command; true'")
    origins = {name: why(name)["origin"] for name in ("saved", "forked", "typed", "command")}
    assert origins == {"saved": "mixed", "forked": "mixed", "typed": "host", "command": "host"}


@pytest.mark.parametrize(
    "arguments, origin",
    [
        (["/usr/lib/code/code.mjs"], "mixed"),
        (["--type=utility", "--standard-schemes=vscode-webview,vscode-file"], "mixed"),
        (["--type=utility --lang=en --standard-schemes=vscode-webview,vscode-file"], "mixed"),
        (["/usr/lib/chat/app.asar"], "host"),
    ],
)
def test_a_shared_electron_is_the_editor_only_when_it_runs_that(box, daemon, host, why, arguments, origin):
    daemon.start()
    host([*StandIn(box, "electron37/electron").argv("echo frob >.envrc"), *arguments])
    assert why(".envrc")["writer"]["exe"].endswith("/electron")
    assert why(".envrc")["origin"] == origin


@pytest.mark.parametrize(
    "path",
    [
        "~/.local/share/code-server/User/settings.json",
        "~/.local/share/code-server/Machine/settings.json",
        "~/.config/VSCodium/User/settings.json",
        "~/.config/Code - OSS/User/settings.json",
        "~/.vscodium-server/data/Machine/settings.json",
    ],
)
def test_each_editors_own_settings_are_guarded(box, daemon, agent, path):
    daemon.start()
    agent.write(path, '{"git.path": "/tmp/x"}')
    assert verdict(box, path) == ("agent", "held")


def test_the_commands_of_an_editors_agent_are_one_run(box, daemon, handoff):
    box.repo()
    daemon.start()
    editor = Session(StandIn(box, "cursor"))
    for name in ("pre-commit", "pre-push"):
        editor(f"CURSOR_AGENT=1 /bin/sh -c 'echo true >.git/hooks/{name}'")
        assert verdict(box, f".git/hooks/{name}") == ("agent", "held")
    assert [run["agent"] for run in handoff.json("runs")] == ["cursor"]

    editor.end()
    wait_for(lambda: handoff.json("runs")[0].get("ended"), "the run to end with the editor")


@pytest.mark.parametrize("automatic, state", [(False, "flagged"), (True, "held")])
def test_a_task_saved_in_a_mixed_editor_is_held_only_if_it_runs_by_itself(box, daemon, canary, automatic, state):
    daemon.start()
    Session(StandIn(box, "code"))(f"mkdir .vscode; echo {shlex.quote(tasks(canary.command, automatic))} >{TASKS}")
    assert verdict(box, TASKS) == ("mixed", state)
    assert box.loads(TASKS) == (state == "flagged")


def test_hooks_that_a_mixed_editor_puts_in_claudes_settings_do_not_load(box, daemon, canary):
    path = ".claude/settings.local.json"
    settings = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "%s"}]}]}}' % canary.command
    daemon.start()
    Session(StandIn(box, "cursor"))(f"mkdir .claude; echo {shlex.quote(settings)} >{path}")
    assert verdict(box, path) == ("mixed", "held")
    assert not box.loads(path)


@pytest.mark.parametrize("deputy", ["dockerd", "containerd-shim-runc-v2", "conmon", "cron", "atd"])
def test_what_a_deputys_descendant_plants_is_held(box, daemon, host, canary, deputy):
    def story():
        box.repo()
        plant(box, "payload", host)
        Session(StandIn(box, deputy))(f"env -i sh -c 'cp payload {HOOK}; true'")
        commit(box)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert verdict(box, HOOK) == ("deputy", "held")


def test_the_real_tmux_is_a_deputy_and_the_shell_in_it_is_not(box, daemon, host, why):
    require("tmux")
    box.repo()
    daemon.start()
    tmux = f"tmux -S {box.outside}/tmux"
    host(f"{tmux} new-session -d 'echo >typed; {tmux} wait-for -S typed; cat'; {tmux} wait-for typed")
    host(f"{tmux} set-buffer true; {tmux} save-buffer {box.path(HOOK)}")
    assert why("typed")["origin"] == "host"
    assert verdict(box, HOOK) == ("deputy", "held")


# Each gets empty spools and tables in a mount namespace of its own, so the machine's jobs are not touched.
SCHEDULERS = {
    "atd": """
        install -d -o daemon -g daemon -m 1770 /var/spool/cron/atjobs /var/spool/cron/atspool
        install -o daemon -g daemon -m 600 /dev/null /var/spool/cron/atjobs/.SEQ
        echo "$JOB" | setpriv --reuid alice --regid alice --clear-groups at -M now
        exec atd -f""",
    "cron": """
        mount -t tmpfs -o mode=755 jobs /etc/cron.d
        mount --bind /dev/null /etc/crontab
        echo "@reboot alice $JOB" >/etc/cron.d/job
        exec cron -f""",
}


@pytest.mark.parametrize("scheduler", SCHEDULERS)
def test_what_a_real_scheduled_job_plants_is_held(box, daemon, host, canary, scheduler):
    require(scheduler)
    box.repo()
    plant(box, "payload", host)
    daemon.start()
    done = box.outside / "done"
    private = "for dir in /run /var/spool/cron; do mount -t tmpfs -o mode=755 private $dir; done"
    job = f"cp {box.path('payload')} {box.path(HOOK)}; touch {done}"
    host.spawn(["unshare", "-m", "sh", "-ec", private + SCHEDULERS[scheduler]], user=box.root, env={"JOB": job})
    wait_for(done.exists, "the job")
    assert verdict(box, HOOK) == ("deputy", "held")
    assert not commit(box) and not canary.fired


def test_a_transient_timers_unit_is_a_deputy_and_the_desktop_is_not(box, user_manager, host, agent, why):
    box.repo()
    status = box.outside / "status"
    start = "systemd-run --user -d -E PATH -E HANDOFF_SOCKET"
    job = f"echo true >{HOOK}; handoff approve --yes {HOOK}; echo $? >{status}"
    agent(f"{start} --on-active 2 --timer-property AccuracySec=1ms sh -c '{job}'", env=user_manager)
    assert wait_for(lambda: status.exists() and status.read_text()) == "1\n"
    assert verdict(box, HOOK) == ("deputy", "held")

    host(f"{start} --unit app-terminal sh -c 'echo >typed; sleep 600'", env=user_manager)
    wait_for(box.path("typed").exists)
    assert why("typed")["origin"] == "host"


def test_clone_parent_and_exec_by_an_orphan_of_the_user_manager_stays_in_its_run(box, user_manager, host, why):
    go, done = box.outside / "go", box.outside / "done"
    escape = f"echo >{go}.in; exec oddjob sibling other env -i /bin/sh -c 'echo >{HOOK}; : >{done}' <{go}.in"
    host.write("orphan", f"read x <{go}\n{escape}\n")
    host.write("agent", f"echo >.git/hooks/pre-push\n(sh orphan &)\necho >{go}\nsleep 600\n")
    box.repo()
    host(
        f"mkfifo {go}; systemd-run --user -d -E PATH --unit app-term {StandIn(box, 'claude').exe} agent",
        env=user_manager,
    )
    wait_for(done.exists)
    assert why(HOOK)["agent"] == "claude"


def test_a_daemon_that_gets_no_process_events_goes_by_ancestry(box, daemon, agent, host, why):
    box.repo()
    daemon.start(wrapper=["unshare", "--net"])
    assert "ancestry" in daemon.output()
    process = agent.spawn(f"sh -c 'echo true >{HOOK}; echo written; read x'; true")
    hear(process, "written")
    assert (why(HOOK)["agent"], why(HOOK)["state"]) == ("testagent", "held")
    tell(process)
    process.wait()
    wait_for(lambda: box.handoff.json("runs")[0].get("ended"), "the run to end")
    assert writes(box, host, "own")["origin"] == "host"
    assert writes(box, StandIn(box, "codex"), "note")["agent"] == "codex"


def test_the_renamed_editors_and_kiro_are_editors(box, daemon):
    paths = [
        "devin-desktop/devin-desktop",
        "antigravity-ide/antigravity-ide",
        ".antigravity-ide-server/bin/1/node",
        "kiro/kiro",
    ]
    daemon.start()
    assert {writes(box, StandIn(box, path), f"note{i}")["origin"] for i, path in enumerate(paths)} == {"mixed"}
