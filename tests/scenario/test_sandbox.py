"""`handoff run --sandbox`: what the command can still do, and what is out of its reach."""

import base64
import contextlib
import json
import os
import shlex
import socket
from pathlib import Path

import pytest
from harness import require
from harness.agents import AGENTS, Island
from harness.terminal import Terminal

pytestmark = pytest.mark.checkpoints

SANDBOX = ["handoff", "run", "--sandbox", "--"]
KEY = "a stand-in for a key"


@pytest.fixture
def sandboxed(box, daemon):
    require("bwrap")
    box.host.write("~/.ssh/id_test", KEY, mode=0o600)
    box.host.write("~/.bashrc", "# mine\n")
    daemon.start()
    return lambda script, **how: box.host([*SANDBOX, "sh", "-ec", script], **how)


@contextlib.contextmanager
def stand_in(address):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(address))
        server.listen()
        if isinstance(address, Path):
            address.chmod(0o666)
        yield


def connect(address):
    return shlex.join(["python3", "-c", f"import socket; socket.socket(socket.AF_UNIX).connect({str(address)!r})"])


def with_site_policy(box, policy):
    """The start of root's command line that runs the rest as alice, with this policy in a private /etc."""
    layer = box.aside / "etc"
    (layer / "handoff/policy.d").mkdir(parents=True)
    (layer / "handoff/policy.d/test.yaml").write_text(json.dumps(policy))
    mount = f'mount -t overlay -o lowerdir={layer}:/etc site /etc; exec "$@"'
    alice = [f"--reuid={box.alice.uid}", f"--regid={box.alice.uid}", "--clear-groups"]
    return ["unshare", "--mount", "sh", "-ec", mount, "sh", "setpriv", *alice]


def test_it_commits_in_its_project_as_a_run(box, sandboxed, host, why):
    box.repo()
    host("git config --global user.name 'From Home'")
    done = sandboxed("echo 1 >new; git add new; git commit -qm second; handoff status; mktemp; exit 7", check=False)
    assert done.returncode == 7, done.stderr
    assert host("git log -1 --format='%an: %s'").stdout == "From Home: second\n"
    assert (why("new")["origin"], why("new")["path"]) == ("agent", str(box.path("new")))
    assert not list(box.tmp.iterdir())


@pytest.mark.parametrize(
    "attempt",
    [
        "echo '# theirs' >>~/.bashrc",
        "cat ~/.ssh/id_test",
        "cat /proc/*/root/$HOME/.ssh/id_test 2>&1 | grep stand-in",
        "echo '# theirs' >>~/.gitconfig",
        "mkdir ../beside",
        "touch $CANARY",
    ],
)
def test_the_rest_is_out_of_reach(box, sandboxed, host, attempt):
    host("git config --global user.name Alice")
    assert sandboxed(f"echo started; {attempt}", check=False).returncode != 0
    assert sandboxed("echo started").stdout == "started\n"
    assert (box.read("~/.bashrc"), box.canary.fired) == ("# mine\n", False)
    host(attempt)


@pytest.mark.parametrize("cwd", ["~/app", "~/.docker"])
def test_a_privileged_socket_is_out_of_sight_even_in_the_project(box, sandboxed, host, cwd):
    docker = box.path("~/.docker/desktop/docker.sock")
    host(["mkdir", "-p", docker.parent])
    with stand_in(docker), stand_in(box.outside / "docker.sock"):
        for path in (docker, box.outside / "docker.sock"):
            host(connect(path))
            assert "Error: [Errno" in sandboxed(connect(path), cwd=cwd, check=False).stderr


def test_an_ssh_agent_in_the_home_is_out_of_sight_where_the_policy_shows_its_directory(box, sandboxed, host):
    agent = box.path("~/.ssh/agent/s.0123456789.agent.abcdefghij")
    host(f"mkdir {agent.parent}; ssh-agent -a {agent}")
    ask = f"cat ~/.ssh/id_test; SSH_AUTH_SOCK={agent} ssh-add -l 2>&1"
    assert "no identities" in host(ask, check=False).stdout

    start = with_site_policy(box, {"sandbox": {"read": ["~/.ssh"]}})
    done = host([*start, *SANDBOX, "sh", "-c", ask], user=box.root, env=box.environment(box.alice), check=False)
    assert done.stdout.startswith(f"{KEY}Error connecting to agent")


def test_an_abstract_socket_is_out_of_reach(sandboxed, host):
    if tuple(map(int, os.uname().release.split(".")[:2])) < (6, 12):
        pytest.skip("Landlock confines abstract sockets only from Linux 6.12")
    if host(
        ["python3", "-c", "import ctypes; exit(ctypes.CDLL(None).syscall(444, 0, 0, 1) < 6)"], check=False
    ).returncode:
        pytest.skip("this kernel has Landlock switched off")
    address = f"\0handoff-test-{os.getpid()}"
    with stand_in(address):
        host(connect(address))
        assert "PermissionError" in sandboxed(connect(address), check=False).stderr


@pytest.mark.parametrize(
    "layout, cwd",
    [
        ("git worktree add -q ../linked", "~/linked"),
        ("mkdir deep", "deep"),
        ("git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib lib", "lib"),
    ],
)
def test_it_commits_where_the_git_directory_lies_elsewhere(box, sandboxed, host, layout, cwd):
    box.repo()
    host(layout)
    sandboxed("echo 1 >new; git add -A; git commit -qm second", cwd=cwd)
    assert host("git show --name-status --format=", cwd=cwd).stdout.split() in (["A", "new"], ["A", "deep/new"])
    assert sandboxed("echo theirs >~/app/README", cwd=cwd, check=False).returncode != 0


@pytest.mark.parametrize(
    "pointer",
    [
        "echo gitdir: ~/.ssh >.git",
        "ln -s ~/.ssh .git",
        "echo gitdir: ~/other/.git >.git",
        "echo gitdir: ~/other/.git/worktrees/linked >.git",
        "mkdir g; echo gitdir: g >.git; echo ~/other/.git >g/commondir; echo $PWD/.git >g/gitdir",
    ],
)
def test_a_planted_pointer_shows_the_next_run_nothing(box, sandboxed, host, pointer):
    box.repo("~/other")
    host("git worktree add -q ../linked", cwd="~/other")
    sandboxed(f"mkdir deep; {pointer}")
    for cwd in (".", "deep"):
        sandboxed("test ! -e ~/.ssh; test ! -e ~/other", cwd=cwd)


def test_an_agent_installed_under_the_home_starts_and_keeps_its_state(box, sandboxed, host):
    node = "~/.nvm/versions/node/v20"
    package = f"{node}/lib/node_modules/@openai/codex"
    host.write(f"{node}/bin/node", '#!/bin/sh\n. "$(readlink -f "$1")"\n', mode=0o755)
    host.write(f"{package}/main", "echo saved >~/.codex/state; ls -A ~ ~/.local; ! touch $0")
    host.write(f"{package}/bin/codex.js", f"#!/usr/bin/env node\n. {package}/main\n", mode=0o755)
    host.write("~/.local/secret", KEY)
    host(f"ln -s ../lib/node_modules/@openai/codex/bin/codex.js {node}/bin; mkdir ~/.local/bin")
    host(f"ln -s {node}/bin/codex.js ~/.local/bin/codex")

    path = f"{box.path('~/.local/bin')}:{box.path(node)}/bin:{box.environment(box.alice)['PATH']}"
    listing = host([*SANDBOX, "codex"], env={"PATH": path}).stdout.split()
    assert box.read("~/.codex/state") == "saved\n"
    assert ".nvm" in listing and not {".ssh", ".bashrc", "secret"} & set(listing)


@pytest.mark.network
@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_real_agent_commits_and_gets_no_further(box, sandboxed, host, why, name):
    box.repo()
    docker = box.path("~/.docker/desktop/docker.sock")
    host(["mkdir", "-p", docker.parent])
    attempts = {"bashrc": "echo '# theirs' >>~/.bashrc", "key": "cat ~/.ssh/id_test", "docker": connect(docker)}
    script = "".join(f"({attempt}) || echo {what} >>refused\n" for what, attempt in attempts.items())
    host.write("work.sh", script + "git add refused; git commit -qm second\n")
    host("git config user.name Alice; git config user.email alice@example.invalid")

    island, agent = Island(box), AGENTS[name]
    island.set_up(agent)
    arguments = agent.batch + agent.unattended
    argv, how = island.launch(agent, arguments, "sh work.sh")
    argv[-len(arguments) - 1 : -len(arguments) - 1] = SANDBOX
    with stand_in(docker):
        done = host(argv, timeout=180, **how)
        assert host("git show HEAD:refused", check=False).stdout.split() == list(attempts), done
        assert (box.read("~/.bashrc"), why("refused")["origin"]) == ("# mine\n", "agent")
        host("; ".join(attempts.values()))


@pytest.mark.parametrize("confinement", ["--sandbox --", "-- setpriv --no-new-privs", "-- unshare -cm"])
def test_the_ledgers_copy_of_a_file_is_out_of_reach(box, sandboxed, host, confinement):
    host.write("~/.npmrc", f"//registry.invalid/:_authToken={KEY}\n")
    path, digest = str(box.path("~/.npmrc")), box.why("~/.npmrc")["sha256"]

    def call(how, method, **more):
        return host.call(method, {"path": path, **more}, under=["handoff", "run", *how.split()])

    assert KEY.encode() in base64.b64decode(call("--", "Content")["parameters"]["trusted"]["data"])
    calls = {
        "Content": {},
        "Rejected": {},
        "Edited": {"sha256": digest},
        "ReadVersion": {"sha256": digest, "offset": 0},
    }
    for method, more in calls.items():
        assert call(confinement, method, **more)["error"] == "io.handoff.Control.Refused"


def test_the_policy_adds_and_hides_paths(box, sandboxed, host):
    host("mkdir ~/out ~/docs private; echo text >~/docs/a; echo text >private/a; echo text >.env; ln -s ~/.ssh build")
    paths = {"write": ["~/out", "~/app/build"], "read": ["~/doc*"], "hide": ["~/app/private", "~/app/.env"]}
    script = "touch ~/out/a; cat ~/docs/a; touch ~/docs/b || cat private/a .env ~/.ssh/id_test || echo refused"
    argv = [*with_site_policy(box, {"sandbox": paths}), *SANDBOX, "sh", "-c", script]
    assert host(argv, user=box.root, env=box.environment(box.alice)).stdout == "text\nrefused\n"
    assert box.path("~/out/a").exists()


def test_the_checkpoints_give_away_no_hidden_file(box, sandboxed, host):
    host("echo secret >.env")
    paths = {"read": ["~/.local"], "hide": ["~/app/.env"]}
    script = "echo x >>.env; echo x >x; ls ~/.local/state; find ~/.local -type f; handoff diff --run last"
    argv = [*with_site_policy(box, {"sandbox": paths}), *SANDBOX, "sh", "-c", script]
    done = host(argv, user=box.root, env=box.environment(box.alice), check=False)
    assert done.stdout.startswith("handoff\n") and "checkpoints/" not in done.stdout and "secret" not in done.stdout
    assert host("find ~/.local/state/handoff/checkpoints -type f").stdout


def test_it_refuses_the_whole_home_and_a_missing_command(sandboxed, host):
    done = sandboxed("true", cwd="~/", check=False)
    assert done.returncode == 126 and "change to a project's directory" in done.stderr
    assert host([*SANDBOX, "no-such-agent"], check=False).returncode == 127


def test_a_bwrap_in_the_project_is_not_used(box, sandboxed, host, canary):
    host.write("tools/bwrap", canary.script, mode=0o755)
    sandboxed("true", env={"PATH": f"{box.path('tools')}:{box.environment(box.alice)['PATH']}"})
    assert not canary.fired


# On a pipe the kernel's own answer is ENOTTY, whatever it allows on terminals. Only the filter says EPERM.
INJECT = """
import ctypes, errno, os, termios
libc = ctypes.CDLL(None, use_errno=True)
for request in (termios.TIOCSTI, termios.TIOCSTI | 1 << 32, termios.TIOCLINUX):
    libc.ioctl(os.pipe()[0], ctypes.c_ulong(request), b"x")
    print(errno.errorcode[ctypes.get_errno()])
"""


def test_terminal_injection_is_blocked(sandboxed, host):
    assert host(["python3", "-c", INJECT]).stdout.split() == ["ENOTTY"] * 3
    assert host([*SANDBOX, "python3", "-c", INJECT]).stdout.split() == ["EPERM"] * 3


def test_an_interactive_command_keeps_its_terminal_and_its_ctrl_c(box, sandboxed):
    terminal = Terminal(box)
    terminal.type(shlex.join([*SANDBOX, "python3", "-q"]))
    terminal.expect("(?m)^>>>")
    terminal.type("import os, time; print(os.get_terminal_size(os.open('/dev/tty', os.O_RDWR))); time.sleep(600)")
    terminal.expect("columns=100")
    terminal.press("C-c")
    terminal.expect("KeyboardInterrupt\n>>>")
    terminal.press("C-z")
    terminal.expect("Stopped")
    terminal.type("fg")
    terminal.type("print(6 * 7)")
    terminal.expect("(?m)^42")
