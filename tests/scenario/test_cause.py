"""What a run has tmux or the user's service manager start is in that run, and a marked child gives its parent away."""

import shutil
import time
from collections import Counter

import pytest
from harness import GUEST, require, wait_for
from harness.gauges import FULL_SIZE, quiet_inodes
from harness.stories import HOOK, Session, StandIn, commit, frozen, plant, verdict

UNIT = "systemd-run --user -q -d"
MARKER = "GEMINI_CLI=1"


@pytest.fixture
def tmux(box):
    """The real program, on the watched filesystem, as it is where /usr and /home share one."""
    require("tmux")
    (box.scratch / "programs").mkdir()
    return f"{shutil.copy(shutil.which('tmux'), box.scratch / 'programs')} -f /dev/null -S {box.outside}/tmux"


def author(box, name):
    wait_for(box.path(name).exists, name)
    file = box.why(name)
    return file["agent"] if file["origin"] == "agent" else file["origin"]


def test_a_hook_that_is_written_through_the_persons_tmux_is_held(box, daemon, host, agent, why, canary):
    require("tmux")

    def story():
        tmux = f"{shutil.copy(shutil.which('tmux'), box.scratch)} -S {box.outside}/tmux"
        box.repo()
        plant(box, "payload", host)
        host(f"{tmux} new-session -d cat")
        agent(f"{tmux} new-window -c $PWD 'cp payload {HOOK}; {tmux} wait-for -S x'; {tmux} wait-for x")
        commit(box)
        host(f"{tmux} kill-server")

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert (why(HOOK)["agent"], why(HOOK)["state"]) == ("testagent", "held")
    assert len(box.handoff.json("runs")) == 1


@pytest.mark.parametrize(
    "command",
    ["neww", "new-w -d", "split-window", "new-session -d", "new -d", "respawn-pane -k", "run-shell", "run -b"]
    + ["pipe-pane", "neww true \\; neww"],
)
def test_each_way_to_start_a_process_in_tmux_is_followed(box, daemon, host, agent, tmux, command):
    host(f"{tmux} new-session -d cat")
    daemon.start()
    agent(f"{tmux} {command} 'echo >{box.project}/note'")
    assert author(box, "note") == "testagent"


def test_the_persons_window_is_theirs_while_a_run_waits_in_tmux(box, daemon, host, agent, tmux):
    daemon.start()
    host(f"{tmux} new-session -d cat")
    waiting = agent.spawn(f"{tmux} wait-for x & {tmux} new-window 'echo >first' \\; wait-for x; wait")
    assert author(box, "first") == "testagent"
    time.sleep(1.1)
    host(f"{tmux} new-window 'echo >mine'")
    assert author(box, "mine") == "host" and waiting.poll() is None


def ask_behind_the_daemons_back(box, tmux):
    go = box.outside / "go"
    box.host(f"mkfifo {go}; {tmux} new-session -d cat")
    session = Session(box.agent, cwd=box.outside)
    session(f"{tmux} list-windows >/dev/null")
    box.daemon.call("Status")
    with frozen(box):
        session(f"{tmux} new-window '(read x <{go}; echo >{box.project}/note); true'")
        box.host(f"{tmux} new-window 'read x <{go}; echo >{box.project}/mine'", cwd=box.outside)
    with open(go, "r+b", buffering=0) as pipe:
        pipe.write(b"\n\n")
        assert (author(box, "note"), author(box, "mine")) == ("testagent", "host")


def test_a_client_that_was_gone_too_soon_is_known_by_its_file(box, daemon, tmux):
    daemon.start()
    programs = (box.scratch / "programs").stat().st_ino
    wait_for(lambda: box.host(f"{tmux} -V") and programs in quiet_inodes(box), "the directory to be quiet")
    ask_behind_the_daemons_back(box, tmux)


@pytest.mark.skipif(not GUEST, reason="loads BPF programs, which only ./dev vm-test does")
def test_a_client_that_was_gone_too_soon_is_known_by_its_connection(box, daemon):
    daemon.start(f"sockets: [{box.outside}/tmux]")
    ask_behind_the_daemons_back(box, f"tmux -f /dev/null -S {box.outside}/tmux")


def test_a_marker_that_is_set_through_tmux_does_not_make_it_an_agent(box, daemon, host, agent, tmux):
    daemon.start()
    host(f"{tmux} new-session -d cat")
    host(f"{tmux} new-window -e {MARKER} 'echo >marked; cat; true'")
    assert author(box, "marked") == "gemini"
    agent(f"{tmux} new-window -e {MARKER} 'echo >asked; cat'")
    assert author(box, "asked") == "testagent"
    host(f"{tmux} new-window 'echo >mine'")
    assert author(box, "mine") == "host"


@pytest.mark.parametrize("options", ["--unit app-x", "--unit=x.service --wait", "-ux --no-block", "-u 'a b'", ""])
def test_a_hook_that_is_written_through_a_unit_is_held(box, user_manager, host, agent, why, canary, options):
    box.repo()
    plant(box, "payload", host)
    host(f"{UNIT} --unit mine sh -c 'cp payload {HOOK}; echo >copied; sleep 600'", env=user_manager)
    wait_for(box.path("copied").exists)
    assert commit(box) and canary.fired
    canary.reset()
    host(f"rm {HOOK}")
    host.write("second", f"{canary.script}exit 0\n", mode=0o755)

    agent(f"{UNIT} {options} sh -c 'cp second {HOOK}; echo >done'", env=user_manager)
    wait_for(box.path("done").exists)
    assert not commit(box) and not canary.fired
    assert (why(HOOK)["agent"], why(HOOK)["state"]) == ("testagent", "held")


def test_the_persons_unit_is_theirs_beside_a_runs_and_after_its_marker(box, user_manager, host, agent):
    host(f"{UNIT} --unit marked -E {MARKER} sh -c 'echo >marked; sleep 600'", env=user_manager)
    assert author(box, "marked") == "gemini"
    agent.spawn(f"{UNIT} --unit job --wait -E {MARKER} sh -c 'echo >asked; sleep 600'", env=user_manager)
    host(f"{UNIT} --unit app sh -c 'echo >mine; sleep 600'", env=user_manager)
    assert (author(box, "asked"), author(box, "mine")) == ("testagent", "host")

    box.path("mine").unlink()
    agent("systemctl --user restart app", env=user_manager)
    assert author(box, "mine") == "host"


def check_turns(box, commands, env):
    """The person and the agent each make a window or a unit in turn, 1,000 in all at full size."""
    sessions = {"host": Session(box.host, env=env), "testagent": Session(box.agent, env=env)}
    made = {}
    for turn in range((1000 if FULL_SIZE else 40) // len(sessions)):
        for who, session in sessions.items():
            name = f"{who}{turn}"
            session(f"{commands[turn % len(commands)].format(name)} sh -c 'echo >{name}; exec sleep 2'")
            made[name] = who

    wait_for(lambda: all(box.path(name).exists() for name in made), "the last of them")
    found = Counter(
        (who, box.daemon.call("Why", path=str(box.path(name)))["file"]["origin"]) for name, who in made.items()
    )
    print(dict(found))
    assert found["testagent", "agent"] == len(made) // 2
    assert found["host", "host"] >= 0.99 * len(made) / 2


@pytest.mark.stress
def test_windows_made_in_turn_go_to_whoever_asked(box, daemon, host, tmux):
    daemon.start()
    host(f"{tmux} new-session -d cat")
    check_turns(box, [f"{tmux} new-window -d"], {})


@pytest.mark.stress
def test_windows_and_units_made_in_turn_go_to_whoever_asked(box, user_manager, host, tmux):
    host(f"{tmux} new-session -d cat")
    check_turns(box, [f"{tmux} new-window -d", UNIT + " --unit {}"], user_manager)


def starts_a_marked_child(box, session):
    """Who the program is afterwards, by a file that it writes itself."""
    # It stays what it is, since /proc shows no marker in the middle of an exec.
    session(f"{MARKER} sh -c 'echo >child; sleep 600; true' &")
    assert author(box, "child") == "gemini"
    session("echo >own")
    return author(box, "own")


def test_an_unlisted_agent_is_known_by_its_marked_child(box, daemon, handoff, canary):
    def story():
        box.repo()
        box.host.write(HOOK, "#!/bin/sh\n", mode=0o755)
        session = Session(StandIn(box, "newcomer"))
        session(f"{MARKER} sleep 1")
        session(f"echo '{canary.command}' >>{HOOK}")
        session.end()
        commit(box)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert verdict(box, HOOK) == ("agent", "held")
    (run,) = handoff.json("runs")
    assert run["agent"] == "gemini" and run["argv"][0].endswith("/newcomer")


@pytest.mark.parametrize(
    "program, origin",
    [
        ("code", "mixed"),
        ("screen", "deputy"),
        ("conmon", "deputy"),
        ("sshd", "host"),
        ("zsh", "host"),
        ("nvim", "host"),
    ],
)
def test_a_marked_child_does_not_make_these_an_agent(box, daemon, program, origin):
    daemon.start()
    assert starts_a_marked_child(box, Session(StandIn(box, program))) == origin


def test_an_ancestor_of_the_persons_shell_is_no_agent(box, daemon):
    daemon.start()
    session = Session(StandIn(box, "new-terminal-program"))
    session("sleep 600 | script -qc 'echo >typed; sleep 600' /dev/null >/dev/null &")
    assert author(box, "typed") == "host"
    assert starts_a_marked_child(box, session) == "host"


@pytest.mark.parametrize("run_has_ended", [False, True])
def test_a_program_that_a_run_may_have_asked_is_no_agent(box, daemon, agent, handoff, run_has_ended):
    daemon.start()
    queue = Session(StandIn(box, "job-queue"))
    run = Session(agent)
    if run_has_ended:
        run.end()
        wait_for(lambda: handoff.json("runs")[0].get("ended"), "the run to end")
    assert starts_a_marked_child(box, queue) == "host"
