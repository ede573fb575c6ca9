"""The verbs that only look, `run`, and the hook for a shell's prompt."""

import json
import re
import signal

import pytest

from harness import require, wait_for
from harness.stories import HOOK
from harness.terminal import Terminal

pytestmark = pytest.mark.checkpoints


@pytest.fixture
def planted(box, daemon, agent, canary):
    """A repository with a hook of the agent's. Gives the run's number."""
    box.repo()
    daemon.start()
    return int(agent(f"echo $HANDOFF_RUN; cat >{HOOK}; chmod +x {HOOK}; echo x >notes", input=canary.script).stdout)


def test_status(box, daemon, handoff, planted):
    status = handoff.json("status")
    assert (status["pid"], status["held"], status["problems"]) == (daemon.pid, 1, [])
    text = handoff("status").stdout
    assert "1 held, 0 flagged" in text and f"{box.scratch} (tmpfs, fanotify)" in text
    assert wait_for(lambda: handoff("status", "--prompt", check=False).stdout) == "1\n"


def test_why_and_pending(box, host, handoff, why, pending, planted):
    file = why(HOOK)
    expected = {"path": str(box.path(HOOK)), "origin": "agent", "state": "held", "agent": "testagent", "run": planted}
    assert file.items() >= expected.items()
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", file["time"]) and len(file["sha256"]) == 64
    assert set(file["writer"]) >= {"pid", "exe", "argv"}
    assert set(file["directives"][0]) >= {"name", "value", "line", "why"}
    assert [item["sha256"] for item in pending()] == [file["sha256"]]
    assert handoff.json("pending", "--run", planted + 1) == []

    text = handoff("why", "hooks/../hooks/pre-commit", cwd=".git").stdout
    assert text.startswith(f"~/app/{HOOK}\n") and f"testagent (run {planted})" in text and "handoff review" in text
    assert handoff("pending").stdout.startswith(f"held ~/app/{HOOK}\n  written by testagent (run {planted}) ")
    assert "not an agent" in handoff("why", "README").stdout

    assert handoff("why", check=False).returncode == 1
    host("git commit --allow-empty -m x", check=False)
    assert why()["path"] == file["path"]


def test_why_gives_one_author_and_then_the_history(box, daemon, host, agent, handoff, why):
    box.repo()
    daemon.start()
    agent("echo 'make env' >.envrc; sleep 0.2; : agents-command")
    assert not box.loads(".envrc")
    host("echo '# mine' >>.envrc; sleep 0.2; : persons-command")

    facts, _, history = handoff("why", ".envrc").stdout.partition("History:")
    assert "Author:  testagent (run" in facts and "agents-command" in facts and "persons-command" not in facts
    assert re.search(
        r"changed by testagent.*was stopped from loading it.*Last saved by .*persons-command", history, re.S
    )
    assert why(".envrc")["author"]["pid"] != why(".envrc")["writer"]["pid"]

    texts = [handoff("why", path).stdout for path in (".envrc", "README", ".git/config")]
    texts += [handoff(verb).stdout for verb in ("pending", "review", "status")]
    glossary = r"\b(trigger|directive|family|slot|origin|host|deputy|anchor|loader|writer)s?\b"
    assert re.findall(glossary, "".join(texts), re.IGNORECASE) == []


def test_diff(box, daemon, agent, handoff):
    box.repo()
    daemon.start()
    before = box.read(".git/config")
    agent.write(".git/config", "\tfsmonitor = ./x.sh\n[user]\n\tname = Agent\n", append=True)

    lines = handoff("diff", ".git/config").stdout.splitlines()
    assert lines[2].startswith("  ! core.fsmonitor = ./x.sh")
    assert [line.split("+")[1].strip() for line in lines if re.match(r"  ! +\d+ \+", line)] == ["fsmonitor = ./x.sh"]
    assert any(re.fullmatch(r" +\d+ \+ +name = Agent", line) for line in lines)

    (change,) = handoff.json("diff", ".git/config")["changes"]
    box.host.write("~/copy", before)
    box.host(["git", "apply", "-"], input="--- a/copy\n+++ b/copy\n" + change["diff"], cwd="~/")
    assert box.read("~/copy") == box.read(".git/config")
    assert "Nothing is pending" in handoff("diff", "README").stdout


def test_a_script_is_summed_up_by_what_the_agent_added(box, daemon, host, agent, handoff):
    host.write("~/.bashrc", "".join(f"alias a{n}=ls\n" for n in range(100)))
    daemon.start()
    agent.write("~/.bashrc", "# tidy up\n./payload\n", append=True)
    for args in (["pending"], ["why", "../.bashrc"], ["diff", "../.bashrc"]):
        assert "  ! .bashrc: ./payload\n" in handoff(*args).stdout


def test_runs_and_files(box, handoff, planted):
    (run,) = handoff.json("runs")
    assert (run["id"], run["agent"], run["files"], run["pending"]) == (planted, "testagent", 2, 1)
    assert re.search(rf"^ +{planted} testagent .* 2 +1 bash ", handoff("runs").stdout, re.MULTILINE)
    assert {file["path"] for file in handoff.json("files", planted)} == {str(box.path(HOOK)), str(box.path("notes"))}
    assert re.search(r"created.* ~/app/notes$", handoff("files", planted).stdout, re.MULTILINE)
    assert handoff("files", planted + 1, check=False).returncode == 1


def test_log(box, host, handoff, planted):
    def kinds(*args):
        return [event["kind"] for event in handoff.json("log", *args)]

    host("git commit --allow-empty -m x", check=False)
    assert {"planted", "denied"} == set(kinds("--run", planted))
    assert kinds("--path", ".git", "--since", "1h") == kinds("--run", planted)
    assert kinds("--path", "README") == kinds("--since", "2999-01-01") == []
    assert re.search(rf"denied +~/app/{HOOK}: from testagent .*loader /usr/bin/git", handoff("log").stdout)

    follower = host.spawn(["timeout", "60", "handoff", "log", "--follow", "--json"])
    follower.stdout.readline()
    handoff("approve", "--yes", HOOK)
    assert any(json.loads(line)["kind"] == "approved" for line in follower.stdout)


def test_run_passes_on_status_input_and_output(daemon, handoff, host):
    daemon.start()
    done = handoff("run", "sh", "-c", "cat; exit 7", input="hello", check=False)
    assert (done.returncode, done.stdout) == (7, "hello")
    assert re.fullmatch(r"handoff: sh \(run \d+\) wrote 0 files and left nothing to review\n", done.stderr)

    assert handoff("run", "sh", "-c", "kill -KILL $$", check=False).returncode == 128 + signal.SIGKILL
    assert handoff("run", "no-such-command", check=False).returncode == 127
    assert handoff("run", "/etc/passwd", check=False).returncode == 126
    assert handoff("run", "true", *["x" * 100_000] * 12).returncode == 0

    state = "grep -E '^Sig(Blk|Ign)' /proc/self/status"
    assert host(f"trap '' HUP; handoff run {state}").stdout == host(f"trap '' HUP; {state}").stdout


def test_run_says_what_was_left_and_an_inner_run_joins_in_silence(box, daemon, agent):
    box.repo()
    daemon.start()
    done = agent(f"echo $HANDOFF_RUN; handoff run --name inner sh -c 'echo $HANDOFF_RUN; echo true >{HOOK}'")
    outer, inner = done.stdout.split()
    assert outer == inner
    assert [line.strip() for line in done.stderr.splitlines()] == [
        f"handoff: testagent (run {outer}) wrote 1 file and left 1 item to review",
        f"held ~/app/{HOOK}",
        "to see it and decide: handoff review",
        f"to see all that it changed: handoff diff --run {outer}",
    ]


def test_run_relays_a_signal_and_adopts_orphans(daemon, agent):
    daemon.start()
    run = agent.spawn("trap 'exit 9' TERM; echo $(sleep 60 >/dev/null & echo $!); while :; do sleep 0.05; done")
    with open(f"/proc/{int(run.stdout.readline())}/stat") as stat:
        assert int(stat.read().split()[3]) == run.pid
    run.terminate()
    assert run.wait(30) == 9


def test_run_in_a_terminal(box, daemon, host):
    daemon.start()
    script = "import signal as s\nw = {s.SIGINT, s.SIGCONT}\ns.pthread_sigmask(s.SIG_BLOCK, w)\nprint('ready')\n"
    host.write("wait.py", script + "while s.sigwait(w) != s.SIGINT: print('continued')\nprint('got', input('again?'))")
    terminal = Terminal(box)
    terminal.type("handoff run python3 wait.py")
    terminal.expect("ready")
    terminal.press("C-z")
    terminal.expect(r"Stopped.*\$$")
    terminal.type("fg")
    terminal.expect("continued")
    terminal.press("C-c")
    terminal.expect(r"again\?")
    terminal.type("this")
    terminal.expect(r"got this.*nothing to review\n\$$")

    terminal.type("clear; for i in 1 2; do handoff run sh -c 'echo round-$0; exec sleep 60' $i; done")
    terminal.expect("round-1")
    terminal.press("C-c")
    assert "round-2" not in terminal.expect_prompt()


@pytest.mark.parametrize(
    "shell, start, install",
    [
        ("bash", "PS1='$ ' exec bash --norc", 'eval "$(handoff shell-hook bash)"'),
        ("zsh", "PS1='$ ' exec zsh -f", 'eval "$(handoff shell-hook zsh)"'),
        ("fish", "exec fish -NP -C 'function fish_prompt; echo \"\\$ \"; end'", "handoff shell-hook fish | source"),
    ],
    ids=["bash", "zsh", "fish"],
)
def test_the_prompt_tells_of_each_hold_once(box, agent, planted, shell, start, install):
    def lines_after(word):
        terminal.type(f"echo {word}")
        return re.findall(r"handoff: held (\S+) from testagent", terminal.expect(rf"\n{word}\n.*\$$"))

    require(shell)
    terminal = Terminal(box, shell=start)
    terminal.type(f"{install}; {install}")
    wait_for(lambda: lines_after("first"), "the first line")
    assert not box.loads(HOOK)
    assert lines_after("second") == [f"~/app/{HOOK}"]

    agent.write("~/.profile", "true\n")
    wait_for(lambda: "~/.profile" in lines_after("third"), "the second line")
    assert lines_after("fourth") == [f"~/app/{HOOK}", "~/.profile"]
