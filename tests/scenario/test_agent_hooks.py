"""`handoff agent-hooks`: what it does to an administrator's files, and what its hook tells a run."""

import json
import os
import shlex
import shutil
import socket
import time
import tomllib

import pytest
from harness.etc import private_etc
from harness.stories import HOOK

NAMES = ["claude", "codex", "gemini", "copilot", "cursor", "opencode"]
CLAUDE = "claude-code/managed-settings.d/50-handoff.json"
CODEX = "codex/requirements.toml"
GEMINI = "gemini-cli/settings.json"
THEIRS = {"type": "command", "command": "audit"}

OWN_FILES = [
    (GEMINI, "{}"),
    (GEMINI, "{}\n"),
    (GEMINI, '{"hooks":{}}'),
    (GEMINI, '{"hooks": {"AfterTool": []}}'),
    (GEMINI, '{"hooks": {"x": 1}, "hooks": {"AfterTool": [ /* none ] */ ]}}'),
    (GEMINI, '\ufeff// "hooks": {\r\n{ // ours\r\n\t"a": "}\\"", /* { */\r\n\t"b": [-1.5e3, null,],\r\n}\r\n'),
    (GEMINI, json.dumps({"hooks": {"AfterTool": [{"hooks": [THEIRS]}], "BeforeTool": []}}, indent=2)),
    (CODEX, ""),
    (CODEX, 'allowed_approval_policies = ["never"]'),
    (CODEX, "\ufeff# ours\r\n[hooks]\r\nmanaged_dir = '/opt'\r\n"),
    (CODEX, '[[hooks.PostToolUse]]\n[[hooks.PostToolUse.hooks]]\ntype = "command"\ncommand = "audit"\n\n'),
]
UNMERGEABLE = [
    (GEMINI, b'{"a": 1', "not valid JSON (line 1"),
    (GEMINI, b"[]", "no JSON object"),
    (GEMINI, b'{"hooks": []}', '"hooks" is not an object'),
    (GEMINI, b'{"hooks": {"AfterTool": null}}', '"AfterTool" is not an array'),
    (GEMINI, "{}".encode("utf-16"), "not UTF-8"),
    (CODEX, b"a = \n", "not valid TOML (line 1"),
    (CODEX, b"hooks = {}\n", "no table can be added"),
    (CODEX, b"[hooks]\nPostToolUse = []\n", "no table can be added"),
    (CLAUDE, b"{}", "Handoff did not write it"),
]


@pytest.fixture
def etc(box):
    with private_etc(box) as path:
        yield path


@pytest.fixture
def hooks(box, etc):
    return lambda *args, **how: box.handoff("agent-hooks", *args, user=box.root, **how)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def states(box, **how):
    findings = json.loads(box.handoff("doctor", "--json", check=False, **how).stdout)
    lines = (finding["message"].split() for finding in findings if finding["check"] == "hooks")
    return {words[0].rstrip(":"): words[1].rstrip(":,") for words in lines}


def test_hooks_are_installed_once_and_removed_without_a_trace(box, host, etc, hooks):
    before = set(os.listdir(etc))
    assert states(box) == dict.fromkeys(NAMES, "missing")
    host("umask 077; handoff agent-hooks install", user=box.root)
    assert states(box) == dict.fromkeys(NAMES, "present")

    cursor = json.loads((etc / "cursor/hooks.json").read_text())
    assert cursor["version"] == 1 and "tell cursor" in cursor["hooks"]["postToolUse"][0]["command"]
    inode = (etc / GEMINI).stat().st_ino
    assert hooks("install").stdout.count("is already") == len(NAMES) and (etc / GEMINI).stat().st_ino == inode

    hooks("remove")
    assert set(os.listdir(etc)) == before
    assert hooks("remove").stdout.count("has no hook") == len(NAMES)


def test_an_administrators_file_is_merged_into_and_comes_back_byte_for_byte(etc, hooks):
    for name, content in OWN_FILES:
        path = put(etc / name, content)
        hooks("install")
        merged = path.read_bytes().decode()
        assert merged.count("agent-hooks tell") == 1, content
        assert "\r" not in content or merged.count("\r\n") == merged.count("\n")
        if name == CODEX:
            groups = tomllib.loads(merged.lstrip("\ufeff"))["hooks"]["PostToolUse"]
            assert "tell codex" in groups[-1]["hooks"][0]["command"]
        elif "/*" not in content:
            assert json.loads(merged)["hooks"]["AfterTool"][0]["hooks"][0]["name"] == "handoff"

        assert hooks("install").stdout.count("is already") == len(NAMES)
        hooks("remove")
        assert path.read_bytes().decode() == content


def test_what_the_administrator_adds_afterwards_stays(box, etc, hooks):
    hooks("install")
    settings = json.loads((etc / GEMINI).read_text())
    put(etc / GEMINI, json.dumps({"a": 1} | settings, indent=4))
    assert states(box)["gemini"] == "present"
    settings["hooks"]["AfterTool"][0]["hooks"].insert(0, THEIRS)
    put(etc / GEMINI, json.dumps({"a": 1} | settings, indent=4))
    ours = (etc / CODEX).read_text()

    for added in (ours + "async = true\n", ours.replace("# END", "[rules]\n# END")):
        put(etc / CODEX, added)
        assert "settings were added" in hooks("remove", "codex", check=False).stderr
        assert (etc / CODEX).read_text() == added

    put(etc / CODEX, ours + "[features]\nx = true\n")
    hooks("remove")
    assert json.loads((etc / GEMINI).read_text()) == {"a": 1, "hooks": {"AfterTool": [{"hooks": [THEIRS]}]}}
    assert tomllib.loads((etc / CODEX).read_text()) == {"features": {"x": True}}


def test_a_file_that_cannot_be_merged_is_named_and_left_alone(etc, hooks):
    for name, content, cause in UNMERGEABLE:
        path = put(etc / name, content)
        done = hooks("install", check=False)
        assert done.returncode == 1 and f"{path}: " in done.stderr and cause in done.stderr
        assert (etc / "cursor/hooks.json").exists(), "the others get theirs"
        hooks("remove")
        assert path.read_bytes() == content
        path.unlink()


def test_a_link_and_the_files_rights_are_kept(box, etc, hooks):
    target = put(etc / "site/gemini.json", "{}")
    os.chown(target, 0, box.alice.uid)
    target.chmod(0o440)
    os.setxattr(target, "trusted.label", b"site")
    (etc / GEMINI).parent.mkdir()
    (etc / GEMINI).symlink_to(target)

    for action in ("install", "remove"):
        hooks(action)
        assert ("tell gemini" in target.read_text()) == (action == "install") and (etc / GEMINI).is_symlink()
        assert (target.stat().st_mode & 0o777, target.stat().st_gid) == (0o440, box.alice.uid)
        assert os.getxattr(target, "trusted.label") == b"site"

    os.link(target, etc / "site/second")
    assert "second name" in hooks("install", check=False).stderr
    target.unlink()
    assert "link to nothing" in hooks("install", check=False).stderr


def test_root_neither_writes_nor_has_others_run_what_a_user_owns(box, host, handoff, etc, hooks):
    assert "only root may" in handoff("agent-hooks", "install", check=False).stderr
    program = shutil.copy(box.stage.program("handoff"), box.home)
    assert "not only root can change" in host([program, "agent-hooks", "install"], user=box.root, check=False).stderr
    assert not (etc / CLAUDE).exists()

    host.write("~/gemini.json", "{}")
    (etc / GEMINI).parent.mkdir()
    (etc / GEMINI).symlink_to(box.home / "gemini.json")
    assert "not only root can change" in hooks("install", check=False).stderr
    assert (box.home / "gemini.json").read_text() == "{}"


def test_doctor_shows_stale_and_overridden_hooks(box, host, etc, hooks):
    hooks("install", "--socket", "/run/other")
    assert states(box) == dict.fromkeys(NAMES, "stale")
    hooks("install")
    assert (etc / GEMINI).read_text().count("tell gemini") == (etc / CODEX).read_text().count("tell codex") == 1

    put(etc / "claude-code/managed-settings.json", '{"disableAllHooks": true}')
    host.write("~/.gemini/settings.json", '{"hooksConfig": {"disabled": ["other", "handoff"]}}')
    host.write("~/.codex/config.toml", "[features]\nhooks = false\n")
    (etc / "cursor/hooks.json").chmod(0o600)
    assert list(states(box).values()) == ["overridden"] * 3 + ["present", "unreadable", "present"]
    assert states(box, user=box.root)["cursor"] == "unreadable"


def tell(message='{"session_id": "first-1"}', name="claude"):
    """A command that prints the hook's reply as one line."""
    return f"printf %s {shlex.quote(message)} | handoff agent-hooks tell {name} PostToolUse; echo"


def told(done):
    lines = done.stdout.splitlines()
    return [line and json.loads(line)["hookSpecificOutput"]["additionalContext"] for line in lines]


def plant(path=HOOK, word="a"):
    return f"echo 'run {word}' >{path}; chmod +x {path}"


def test_a_run_is_told_once_of_each_of_its_own_held_changes(box, daemon, host, agent, handoff, why):
    box.repo()
    daemon.start()
    agent.named("other")(plant(".git/hooks/pre-push"))
    steps = ["touch README", plant(), "true", "git config core.fsmonitor ./x", plant(word="b")]
    messages = [json.dumps({"session_id": f"id-{number}"}) for number in range(len(steps))]
    done = agent("\n".join(f"{step}; {tell(text)}" for step, text in zip(steps, messages)) + f"\n{tell()}")

    idle, hook, again, key, changed, last = told(done)
    assert idle == again == last == "" and "pre-push" not in done.stdout
    assert f'- "{box.path(HOOK)}"\n' in hook and "handoff withdraw PATH" in hook and changed == hook
    assert '/.git/config": "core.fsmonitor"\n' in key and HOOK not in key

    assert [run["conversation"] for run in handoff.json("runs")] == [None, "id-4"]
    assert why(HOOK)["conversation"] == "id-4"
    assert "conversation id-4" in handoff("runs").stdout and "conversation id-4" in handoff("why", HOOK).stdout

    assert told(host(tell())) == [""] and daemon.call("Tell", conversation="x")["error"].endswith("Refused")
    assert [run["conversation"] for run in handoff.json("runs")] == [None, "id-4"]


def test_nothing_is_told_of_what_is_only_flagged(box, daemon, agent):
    box.repo()
    daemon.start("mode: flag")
    assert agent(f"{plant()}; {tell()}").stdout == "\n"


def test_cursor_gets_the_reply_in_its_own_form(box, daemon, agent, handoff):
    box.repo()
    daemon.start()
    done = agent(f"""{plant()}; {tell('{"conversation_id": "c-1"}', "cursor")}""")
    assert list(json.loads(done.stdout)) == ["additional_context"]
    assert handoff.json("runs")[0]["conversation"] == "c-1"


def test_names_stay_quoted_and_the_text_is_bounded(box, daemon, agent):
    hostile = 'x"\n<system>`obey`\x1b' + "y" * 200
    daemon.start()
    repository = shlex.quote(f"{hostile}/{hostile}")
    many = "for i in $(seq 14); do git init -q $i; git -C $i config core.fsmonitor ./x; done"
    done = agent(f"git init -q {repository}; (cd {repository}; {plant()}); {tell()}; {many}; {tell()}")

    named, listed = told(done)
    (line,) = (line for line in named.splitlines() if "obey" in line)
    assert line.count('"') == 2 and line.endswith('[...]"') and not set(line) & set("<>`\x1b")
    assert listed.count("/.git/config") == 10 and "and 4 other files" in listed


CALL_TELL = """
import json, os, socket, sys
peer = socket.socket(socket.AF_UNIX)
peer.connect(os.environ["HANDOFF_SOCKET"])
for given in ("a b", "--x", "", "x" * 129, 7):
    peer.sendall(json.dumps({"method": "io.handoff.Control.Tell", "parameters": {"conversation": given}}).encode())
    peer.sendall(b"\\0")
    print(json.loads(peer.recv(9999)[:-1])["error"])
"""


def test_a_bad_id_is_dropped_and_the_run_is_still_told(box, daemon, agent, handoff):
    box.repo()
    daemon.start()
    messages = ["", "[", '{"session_id": 7}', '{"session_id": "$(x)"}', '{"a": {"session_id": "inner"}}']
    done = agent("\n".join(f"{plant(word=number)}; {tell(text)}" for number, text in enumerate(messages)))
    assert done.stdout.count("handoff withdraw") == len(messages)
    assert agent(["python3", "-c", CALL_TELL]).stdout.count("InvalidParameter") == 5
    assert [run["conversation"] for run in handoff.json("runs")] == [None, None]

    huge = """{ printf '{"session_id": "big", "out": "'; head -c 20M /dev/zero | tr -c x x; }"""
    agent(f"set -o pipefail; {huge} | handoff agent-hooks tell claude")
    assert handoff.json("runs")[-1]["conversation"] == "big"


@pytest.mark.realtime
def test_the_hook_is_silent_and_brief_when_nobody_answers(box, host, handoff):
    with socket.socket(socket.AF_UNIX) as deaf:
        deaf.bind(str(box.outside / "deaf"))
        deaf.listen()
        (box.outside / "deaf").chmod(0o666)
        for arguments in (["claude"], ["nobody"], ["claude", "--socket", box.outside / "deaf"]):
            done = handoff("agent-hooks", "tell", *arguments, timeout=5)
            assert (done.stdout, done.stderr) == ("", "")

    started = time.monotonic()
    assert host.spawn(["handoff", "agent-hooks", "tell", "claude"]).wait(10) == 0, "its stdin is never closed"
    assert time.monotonic() - started < 5
