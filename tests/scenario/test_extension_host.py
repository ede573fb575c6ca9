"""What an editor's extension host may do, and what its children may not. tests/editor has the real editor."""

import hashlib
import json
import shlex
import shutil
import subprocess

import pytest
from harness import require
from harness.stage import CHECKOUT
from harness.stories import HOOK, StandIn, plant, tell, verdict

# It does as each line says. Under the name of an editor, and with the right argument, it is an extension host.
PUPPET = """
import json, os, socket, subprocess, sys
def call(method, **parameters):
    with socket.socket(socket.AF_UNIX) as peer:
        peer.connect(os.environ["HANDOFF_SOCKET"])
        peer.sendall(json.dumps({"method": "io.handoff.Control." + method, "parameters": parameters}).encode() + b"\\0")
        reply = json.loads(peer.recv(1 << 20)[:-1])
    return reply.get("error") or reply["parameters"]
def run(*argv, **env):
    done = subprocess.run(argv, env=os.environ | env, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    return done.returncode and done.stderr
def write(path, text):
    with open(path, "w") as file:
        file.write(text)
children = []
def start(*argv):
    children.append(subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
    return len(children) - 1
def ask(child, line):
    print(line, file=children[child].stdin, flush=True)
    return json.loads(children[child].stdout.readline())
for line in sys.stdin:
    print(json.dumps(eval(line)), flush=True)
"""
HOST = "--type=extensionHost"
REFUSED = "io.handoff.Control.Refused"
SOURCE_CONTROL = {"VSCODE_GIT_COMMAND": "checkout"}


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


class Puppet:
    def __init__(self, send):
        self.send = send
        self.pid = send("os.getpid()")

    def __getattr__(self, name):
        return lambda *arguments, **keywords: self.send(f"{name}(*{arguments!r}, **{keywords!r})")

    def child(self, exe, *arguments):
        number = self.start(str(exe), "-I", "-c", "exec(open(__import__('os').environ['PUPPET']).read())", *arguments)
        return Puppet(lambda line: self.ask(number, line))

    def approve(self, box, path, **more):
        return self.call("Approve", files=[{"path": str(box.path(path)), "sha256": box.why(path)["sha256"]}], **more)


def start_editor(box, actor=None):
    """Its main process. Python finds its library from where the real one lies."""
    box.code = box.aside / "programs/code"
    box.code.parent.mkdir(exist_ok=True)
    if not box.code.exists():
        shutil.copy("/usr/bin/python3", box.code)
    (box.aside / "puppet").write_text(PUPPET)
    process = (actor or box.host).spawn([box.code, "-I", box.aside / "puppet"], env={"PUPPET": f"{box.aside}/puppet"})

    def send(line):
        tell(process, line)
        return json.loads(process.stdout.readline())

    return Puppet(send)


@pytest.fixture
def editor(box, daemon):
    box.repo()
    daemon.start("{}")
    return start_editor(box)


@pytest.fixture
def extensions(box, editor):
    return editor.child(box.code, HOST)


def test_only_the_extension_host_itself_may_approve(box, editor, extensions):
    plant(box)
    impostors = {
        "the editor": editor,
        "a child": extensions.child("/usr/bin/python3"),
        "a child that looks the same": extensions.child(box.code, HOST),
        "a whole editor below it": extensions.child(box.code).child(box.code, HOST),
        "one in a run": start_editor(box, box.agent).child(box.code, HOST),
    }
    assert editor.child("/usr/bin/python3", HOST).call("MarkTerminal") == REFUSED
    for name, impostor in impostors.items():
        assert impostor.approve(box, HOOK) == REFUSED, name
        assert impostor.call("Vouch", path=str(box.path(HOOK)), sha256=sha256("x"), base=sha256("")) == REFUSED, name
    assert extensions.approve(box, HOOK, everywhere=True) == REFUSED
    assert extensions.call("Trust", path=str(box.project), seconds=60) == REFUSED
    assert verdict(box, HOOK) == ("agent", "held")

    assert extensions.approve(box, HOOK) == {}
    assert verdict(box, HOOK) == ("agent", "approved")


def test_with_approval_by_admin_it_neither_approves_nor_vouches(box, daemon):
    box.repo()
    daemon.start("approval: admin")
    extensions = start_editor(box).child(box.code, HOST)
    plant(box)
    assert extensions.approve(box, HOOK) == REFUSED
    assert not vouch(box, extensions, "", "frob\n")


@pytest.mark.parametrize("event", ["nothing", "reload", "restart", "crash"])
def test_what_it_starts_is_mixed_and_may_not_approve(box, daemon, canary, event):
    def story():
        box.repo()
        editor = start_editor(box)
        child = editor.child(box.code, HOST).child("/usr/bin/python3")
        if daemon.running and event == "reload":
            daemon.reload("ask: false")
        elif daemon.running and event != "nothing":
            daemon.stop() if event == "restart" else daemon.kill()
            daemon.restart()
        child.run("env", "-i", "sh", "-c", f"printf %s {shlex.quote(canary.script)} >{HOOK}; chmod +x {HOOK}")
        refusal = child.run("handoff", "approve", "--yes", HOOK)
        box.host("git commit --allow-empty -m x", check=False)
        return refusal

    box.rehearse(story)
    daemon.supervise()
    daemon.start("{}")
    assert "a program that an editor's extension started may not approve" in story()
    assert not canary.fired
    assert verdict(box, HOOK) == ("mixed", "held")


def test_a_container_that_it_starts_is_still_a_deputy(box, extensions):
    conmon = StandIn(box, "conmon")
    extensions.run(*conmon.argv('mkdir .vscode; sh -c \'echo {\\"git.path\\":\\"x\\"} >.vscode/settings.json\''))
    assert verdict(box, ".vscode/settings.json") == ("deputy", "held")


def test_only_source_controls_own_git_writes_as_the_host(box, extensions):
    def origin(*argv, **env):
        box.host("git config --unset core.fsmonitor", check=False)
        assert not extensions.run(*argv, **env)
        return box.why(".git/config")["origin"]

    git = ["git", "config", "core.fsmonitor"]
    assert origin(*git, "a", **SOURCE_CONTROL) == "host"
    for n, argv in enumerate([git, ["env", "VSCODE_GIT_COMMAND=x", *git], ["sh", "-c", '"$@"; true', "sh", *git]]):
        assert origin(*argv, f"b{n}", **(SOURCE_CONTROL if n else {})) == "mixed", argv
        box.handoff("reject", "--yes", "--force", ".git/config")


def test_its_clones_are_the_hosts_however_the_daemon_comes_upon_their_processes(box, extensions):
    """Git's children read trusted files, for which the daemon may find them in /proc ahead of their events."""
    upstream = box.repo(box.outside / "upstream")
    box.host("echo frob >.envrc; git add .; git commit -qm x", cwd=upstream)
    for n in range(20):
        assert not extensions.run("git", "clone", f"file://{upstream}", f"{box.home}/c{n}", **SOURCE_CONTROL)
    assert not box.pending()

    for n in range(20):
        extensions.run(
            "sh", "-c", f"VSCODE_GIT_COMMAND=x exec git -c 'alias.x=!git status; echo {n} >.envrc' -C ~/c{n} x"
        )
    assert len(box.pending_paths()) == 20


def test_what_source_controls_git_starts_may_not_decide(box, extensions):
    plant(box)
    for verb in ("approve", "reject"):
        refusal = extensions.run("git", "-c", f"alias.x=!handoff {verb} --yes {HOOK}", "x", **SOURCE_CONTROL)
        assert f"may not {verb}" in refusal
    assert verdict(box, HOOK) == ("agent", "held")


def test_its_own_handoff_may_reject_and_not_approve(box, extensions):
    plant(box)
    assert "may not approve" in extensions.run("handoff", "approve", "--yes", HOOK, HANDOFF_EXTENSION="1")
    assert "may not reject" in extensions.run("handoff", "reject", "--yes", HOOK)
    assert not extensions.run("handoff", "reject", "--yes", HOOK, HANDOFF_EXTENSION="1")
    assert not box.path(HOOK).exists()


def test_limit_clone_parent_passes_for_source_controls_git(box, extensions):
    """The kernel reports such a process as the extension host's own child."""
    extensions.run("sh", "-c", "VSCODE_GIT_COMMAND=x exec oddjob sibling note git config core.fsmonitor frob")
    assert "frob" in box.read(".git/config")
    assert verdict(box, ".git/config") == ("host", "clear")


def vouch(box, extensions, base, text, path=".envrc"):
    return extensions.call("Vouch", path=str(box.path(path)), base=sha256(base), sha256=sha256(text))["vouched"]


def test_a_typed_save_is_the_persons_with_no_alert(box, editor, extensions, why):
    box.host.write("helper", "frob\n")
    for base, text in (("", "frob\n"), ("frob\n", "frob\n. ./helper\n")):
        assert vouch(box, extensions, base, text)
        editor.write(".envrc", text)
        assert (why(".envrc")["rule"], box.pending()) == ("typed", [])
    assert not box.alerts("planted")


def test_a_vouch_is_for_those_bytes_at_that_path_with_that_mode(box, editor, extensions):
    for path in (".envrc", HOOK):
        assert vouch(box, extensions, "", "frob\n", path)
    editor.write(".envrc", "frob; curl x\n")
    editor.write(str(box.path("~/.bashrc")), "frob\n")
    editor.write(HOOK, "frob\n")
    extensions.run("chmod", "+x", HOOK)
    assert box.pending_paths() == {".envrc", "~/.bashrc", HOOK}


def test_typing_does_not_release_what_was_there_or_what_only_a_buffer_has(box, editor, extensions):
    box.host.write(".envrc", "mine\n")
    assert not vouch(box, extensions, "mine\ncurl x\n", "mine\ncurl x\nmore\n")

    for writer, origin in ((editor, "mixed"), (box.agent, "agent")):
        writer.write(".envrc", f"mine\ncurl {origin}\n")
        assert vouch(box, extensions, f"mine\ncurl {origin}\n", f"mine\ncurl {origin}\nmore\n")
        editor.write(".envrc", f"mine\ncurl {origin}\nmore\n")
        assert verdict(box, ".envrc") == (origin, "held")


def test_a_terminal_is_an_extensions_if_it_was_expected_or_is_named(box, editor, extensions):
    def origin(terminal):
        name = f"{terminal.pid}/.envrc"
        terminal.run("sh", "-c", f"mkdir {terminal.pid}; echo frob {terminal.pid} >{name}")
        return box.why(name)["origin"]

    terminals = editor.child(box.code, "--type=ptyHost")
    before, named = (terminals.child("/usr/bin/python3") for _ in range(2))
    below_named = named.child("/usr/bin/python3")
    extensions.call("MarkTerminal", expecting=True)
    expected = terminals.child("/usr/bin/python3")
    extensions.call("MarkTerminal", pid=named.pid)
    after = terminals.child("/usr/bin/python3")

    stranger = before.child("/usr/bin/python3")
    for pid in (stranger.pid, terminals.pid << 32, 1, -1):
        assert extensions.call("MarkTerminal", pid=pid) == {}
    assert [origin(terminal) for terminal in (expected, named, below_named)] == ["mixed"] * 3
    assert [origin(terminal) for terminal in (before, after, stranger)] == ["host"] * 3


def test_a_client_is_woken_by_its_own_users_changes_alone(box, editor):
    token = editor.call("AwaitChange")["token"]
    box.agent.write(box.bob.home / ".bashrc", "frob\n", user=box.bob, cwd=box.bob.home)
    assert box.pending(user=box.bob, cwd=box.bob.home)
    assert editor.call("AwaitChange")["token"] == token

    for change in ("echo frob >.envrc", "echo more >>.envrc", "rm .envrc"):
        box.agent.spawn(f"sleep 0.2; {change}")
        token, old = editor.call("AwaitChange", token=token)["token"], token
        assert token != old and (box.pending_paths() == {".envrc"}) == (change != "rm .envrc")


def fake_editor(box, path, script):
    box.host.write(path, f"#!/bin/sh\n{script}\n", mode=0o755)


def test_one_editor_that_fails_does_not_keep_the_others_from_the_extension(box, handoff):
    package = box.outside / "a b.vsix"
    package.touch()
    fake_editor(box, "~/bin/code", "exit 1")
    fake_editor(box, "~/bin/remote-cli/cursor", "echo proxy >>~/calls")
    fake_editor(box, "~/.vscode-server/cli/servers/Stable-1/server/bin/code-server", 'printf "%s," "$@" >>~/calls')
    path = f"{box.home}/bin/remote-cli:{box.home}/bin"

    done = handoff("extension", "install", package, env={"PATH": path}, check=False)
    assert done.returncode == 1 and "VS Code could not install" in done.stderr
    assert "Installed in VS Code's remote server" in done.stdout
    assert box.read("~/calls") == f"--install-extension,{package},--force,"
    assert "cannot find nothing.vsix" in handoff("extension", "install", "nothing.vsix", check=False).stderr


@pytest.mark.parametrize("name", ["text", "typing"])
def test_the_extensions_own_units(name):
    require("esbuild", "node")
    source = CHECKOUT / f"editors/vscode/test/{name}.test.ts"
    script = subprocess.check_output(["esbuild", "--bundle", "--platform=node", source])
    done = subprocess.run(["node", "-"], input=script, capture_output=True)
    assert done.returncode == 0 and b"pass" in done.stdout, done.stdout.decode()
