"""The command with no daemon: its help, its refusals, and the manual and completions that must keep up with it."""

import re
import shutil
import socket
from pathlib import Path

import pytest

from harness import require
from harness.stage import CHECKOUT
from harness.terminal import Terminal


def options_in(text):
    return set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", text, re.MULTILINE))


@pytest.fixture
def table(handoff):
    """Each verb's options, as the program itself lists them. The key "" has those that need no verb."""
    text = handoff("--help").stdout
    verbs = re.findall(r"^  ([a-z-]+) ", text, re.MULTILINE)
    assert {"status", "approve", "shell-hook"} <= set(verbs)
    return {"": options_in(text)} | {verb: options_in(handoff(verb, "--help").stdout) for verb in verbs}


@pytest.fixture
def completions(box):
    return Path(shutil.copytree(CHECKOUT / "completions", box.outside / "completions"))


def test_version_and_help(handoff, table):
    assert re.fullmatch(r"handoff \d+\.\d+\.\d+\n", handoff("--version").stdout)
    assert handoff("help", "approve").stdout.startswith("Usage: handoff approve ")
    for query in "status why pending diff runs files log approvals scan doctor".split():
        assert "--json" in table[query]


def test_wrong_usage_is_named_and_gives_2(handoff):
    mistakes = {
        "": "a command is needed",
        "frobnicate": "unknown command 'frobnicate'",
        "--frobnicate": "unknown option '--frobnicate'",
        "--socket": "--socket needs a value",
        "status --nope": "status has no option --nope",
        "status -x": "status has no option -x",
        "status extra": "unexpected argument 'extra'",
        "diff": "diff needs PATH",
        "approve --yes": "approve needs PATH",
        "approve --yes --digest abc x": "64 hexadecimal digits",
        "revoke": "revoke needs PATH or --digest",
        f"revoke --digest {'a' * 64} x": "PATH or --digest, not both",
        "files twelve": "'twelve' is not a run's number",
        "files 99999999999999999999": "is not a run's number",
        "log --since": "--since needs a value",
        "log --since soon": "'soon' is neither a duration",
        "run": "run needs",
        "run --name= true": "--name needs a value",
        "trust .": "trust needs --for",
        "trust . --for ever": "'ever' is not a duration",
        "pause 99999999999w": "too long",
        "shell-hook csh": "no hook for 'csh'",
    }
    for line, message in mistakes.items():
        done = handoff(*line.split(), check=False)
        assert (done.returncode, done.stdout) == (2, ""), line
        assert message in done.stderr and "--help'" in done.stderr


def test_with_no_daemon_each_verb_says_so(box, handoff):
    lines = "status;pending;why;diff x;approve -y x;reject -y x;restore x;review;runs;files 1;log;approvals;revoke x"
    for line in [*lines.split(";"), "trust . --for 1h", "pause 1h", "resume"]:
        done = handoff(*line.split(), check=False)
        assert (done.returncode, done.stdout) == (1, ""), line
        assert done.stderr == f"handoff: the daemon is not running at {box.daemon.socket}\n"


def test_with_no_daemon_the_agent_is_not_started(handoff, canary):
    done = handoff("run", "--", "sh", "-c", canary.command, check=False)
    assert done.returncode == 1 and "sh was not started" in done.stderr
    assert not canary.fired


def test_the_socket_can_be_named_before_or_after_the_verb(box, handoff):
    other = box.outside / "other"
    for args in (["--socket", other, "runs"], ["runs", "--socket", other], [f"--socket={other}", "runs"]):
        assert f"not running at {other}\n" in handoff(*args, check=False).stderr


def test_a_prompt_neither_waits_nor_complains(box, handoff):
    with socket.socket(socket.AF_UNIX) as deaf:
        deaf.bind(str(box.outside / "deaf"))
        deaf.listen()
        (box.outside / "deaf").chmod(0o666)
        for path in (box.outside / "deaf", box.outside / "absent"):
            done = handoff("status", "--prompt", "--socket", path, check=False, timeout=8)
            assert (done.returncode, done.stdout, done.stderr) == (1, "", "")
            done = handoff("shell-hook", "bash", "--seen=1.1:", "--socket", path, timeout=8)
            assert (done.stdout, done.stderr) == ("1.1:\n", "")


def test_no_heavy_library_slows_the_start(box, host):
    libraries = host(["ldd", box.stage.program("handoff")]).stdout
    assert "libjansson" in libraries and not re.search("libgit2|libssl|libcrypto", libraries)


def test_output_that_cannot_be_written_is_a_failure(host):
    for args in ("--help", "--version"):
        done = host(f"handoff {args} >/dev/full", check=False)
        assert done.returncode == 1 and "No space left" in done.stderr


def test_the_man_page_has_every_verb_and_option(table):
    page = (CHECKOUT / "docs/man/handoff.1.scd").read_text()
    entries = re.findall(r"^\*([a-z][a-z-]*)\*(.*)\n\t", page, re.MULTILINE)
    documented = {verb: set(re.findall(r"--[\w-]+", rest)) | {"--socket", "--help"} for verb, rest in entries}
    assert documented == {verb: options for verb, options in table.items() if verb}


def test_bash_completes_every_verb_and_option(host, table, completions):
    def complete(*words):
        script = 'source "$0"; COMP_WORDS=(handoff "$@"); COMP_CWORD=$#; _handoff; echo "${COMPREPLY[@]}"'
        return set(host(["bash", "--norc", "-c", script, completions / "handoff.bash", *words]).stdout.split())

    assert complete("--socket", "x", "") == set(table) - {""}
    assert {verb: complete(*verb.split(), "--") for verb in table} == table


def test_fish_completes_every_verb_and_option(host, table, completions):
    require("fish")
    script = "source $argv[1]; for line in $argv[2..]; echo (complete -C $line | string split -f1 \\t); end"
    lines = ["handoff --socket x ", *(f"handoff {verb} --" for verb in table)]
    offered = host(["fish", "--no-config", "-c", script, completions / "handoff.fish", *lines]).stdout.splitlines()
    assert set(offered[0].split()) == set(table) - {""}
    assert {verb: set(line.split()) for verb, line in zip(table, offered[1:])} == table


def test_zsh_completes_every_verb_and_option(box, table, completions):
    require("zsh")
    (completions / "handoff.zsh").rename(completions / "_handoff")
    terminal = Terminal(box, shell="PS1='$ ' exec zsh -f")
    terminal.type(f"fpath=({completions} $fpath); autoload compinit; compinit -u -D; zstyle '*' verbose no; echo O''K")
    terminal.expect(r"OK\n\$$")

    def complete(line):
        terminal.press("C-u", "C-l")
        terminal.expect(r"^\$$")
        terminal.press("-l", line)
        terminal.press("C-d", "!")  # the key after the listing shows that it is complete
        return set(terminal.expect("!").partition("\n")[2].split())

    assert complete("handoff ") == set(table) - {""}
    assert {verb: complete(f"handoff {verb} --") for verb in table} == table
