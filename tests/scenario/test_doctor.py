"""`handoff doctor` finds what is wrong, and says how to mend it."""

import json
import socket

import pytest

LISTENER = """
import ctypes, os, sys
FAN_CLASS_CONTENT = 4
assert ctypes.CDLL(None).fanotify_init(FAN_CLASS_CONTENT, os.O_RDONLY) >= 0
print("ready", flush=True)
sys.stdin.read()
"""


def run_doctor(box, **how):
    done = box.handoff("doctor", "--json", check=False, **how)
    findings = json.loads(done.stdout)
    assert all(bool(finding["remedy"]) == (finding["status"] != "ok") for finding in findings)
    assert done.returncode == any(finding["status"] == "error" for finding in findings)
    return findings


def messages(findings, check, status):
    return "\n".join(found["message"] for found in findings if (found["check"], found["status"]) == (check, status))


def test_a_guarded_machine_has_no_error(box, daemon):
    daemon.start()
    findings = run_doctor(box)
    assert not [finding for finding in findings if finding["status"] == "error"]
    assert f"{box.scratch} is guarded" in messages(findings, "coverage", "ok")
    assert messages(findings, "ledger", "ok")
    assert messages(findings, "listeners", "skipped")
    assert "your home" in messages(run_doctor(box, env={"HOME": str(box.outside)}), "coverage", "warning")


def test_it_is_of_use_with_no_daemon(box, handoff):
    findings = run_doctor(box)
    assert "not running" in messages(findings, "daemon", "error")
    assert {"kernel", "inotify", "policy", "sockets", "sandbox"} <= {finding["check"] for finding in findings}
    assert "remedy: sudo systemctl restart" in handoff("doctor", check=False).stdout


def test_a_daemon_that_holds_nothing_is_reported(box, daemon, handoff):
    daemon.start("mode: flag")
    handoff("pause", "1h", user=box.root)
    warnings = messages(run_doctor(box), "daemon", "warning")
    assert "none is held" in warnings and "nothing is held until" in warnings


def test_a_socket_is_rated_by_its_permissions_and_never_connected_to(box, host):
    path = box.path("~/.docker/desktop/docker.sock")
    host(["mkdir", "-p", path.parent])
    with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK) as server:
        server.bind(str(path))
        server.listen()
        for mode, reachable in ((0o666, True), (0o600, False)):
            path.chmod(mode)
            assert ("~/.docker/desktop/docker.sock" in messages(run_doctor(box), "sockets", "warning")) == reachable
        with pytest.raises(BlockingIOError):
            server.accept()


def test_root_is_shown_other_permission_listeners(box, daemon, host):
    daemon.start()
    other = host.spawn(["python3", "-c", LISTENER], user=box.root)
    assert other.stdout.readline() == "ready\n"
    warnings = messages(run_doctor(box, user=box.root), "listeners", "warning")
    assert f"(pid {other.pid})" in warnings and f"(pid {daemon.pid})" not in warnings


def test_an_ssh_agent_is_found_in_the_home(box, host):
    """Where OpenSSH puts it from 10.1 on. Nothing in the environment names it."""
    host("mkdir -p ~/.ssh/agent; ssh-agent -a ~/.ssh/agent/s.0123456789.agent.abcdefghij")
    assert "~/.ssh/agent/s.0123456789.agent.abcdefghij" in messages(run_doctor(box), "sockets", "warning")


def restricted(box, command, user, bubblewrap_fails):
    """This kernel may have no AppArmor, so its setting is a file of ours. Bubblewrap really fails in a chroot."""
    script = f"""
        mkdir -p {box.aside}/{{proc,kernel,tree}}
        mount -t proc proc {box.aside}/proc  # bubblewrap may mount /proc only while one is wholly in sight
        cp /proc/sys/kernel/overflow?id {box.aside}/kernel
        echo 1 >{box.aside}/kernel/apparmor_restrict_unprivileged_userns
        mount --bind {box.aside}/kernel /proc/sys/kernel
        mount --rbind / {box.aside}/tree
        exec chroot {box.aside / "tree" if bubblewrap_fails else "/"} env --chdir={box.project} \\
            setpriv --reuid={user.uid} --regid={user.uid} --clear-groups {command}"""
    argv = ["unshare", "--mount", "bash", "-ec", script]
    return box.host(argv, user=box.root, env=box.environment(user), check=False)


def sandbox_finding(done):
    return next(finding for finding in json.loads(done.stdout) if finding["check"] == "sandbox")


def test_apparmor_is_named_where_it_stops_bubblewrap(box, daemon):
    daemon.start()
    finding = sandbox_finding(restricted(box, "handoff doctor --json", box.alice, bubblewrap_fails=True))
    assert finding["status"] == "warning" and "AppArmor restricts user namespaces (bwrap: " in finding["message"]
    assert "bwrap-userns-restrict" in finding["remedy"]

    done = restricted(box, "handoff run --sandbox -- true", box.alice, bubblewrap_fails=True)
    assert done.returncode != 0 and "AppArmor" in done.stderr and finding["remedy"] in done.stderr


def test_the_restriction_alone_is_no_fault_and_root_cannot_tell(box, daemon):
    """A profile may exempt bubblewrap."""
    daemon.start()
    assert restricted(box, "handoff run --sandbox -- true", box.alice, bubblewrap_fails=False).returncode == 0
    for user, status in ((box.alice, "ok"), (box.root, "skipped")):
        done = restricted(box, "handoff doctor --json", user, bubblewrap_fails=False)
        assert sandbox_finding(done)["status"] == status


def test_an_agent_that_is_much_newer_than_the_policy_is_named_and_not_started(box, host, canary):
    programs = {
        "qwen": "lib/node_modules/@qwen-code/qwen-code/dist/cli.js",
        "codex": "lib/node_modules/@openai/codex/bin/codex.js",
        "gemini": "lib/node_modules/@google/gemini-cli/cli.js",
        "claude": "share/claude/versions/10.0.1",
        "crush": "conda/bin/crush",
        "aider": "venv/bin/aider",
    }
    for name, path in programs.items():
        host.write(path, canary.script, mode=0o755)
        host(f"mkdir -p bin; ln -s ../{path} bin/{name}")
    host.write("lib/node_modules/@qwen-code/qwen-code/package.json", '{"version": "0.100.0-beta\\u001b"}')
    host.write("lib/node_modules/@openai/codex/package.json", '{"version": "0.99.0"}')
    host.write("lib/node_modules/@google/gemini-cli/package.json", '{"version": ')
    host("mkdir -p conda/conda-meta venv/lib/python3.12/site-packages/aider_chat-2.0.dist-info")
    host("touch conda/conda-meta/crush-0.46.1-h1_0.json")

    findings = run_doctor(box, env={"PATH": f"{box.path('bin')}:{box.stage.bin}"})
    found = {" ".join(f["message"].split()[:2]): f["status"] for f in findings if f["check"] == "agents"}
    assert found == {
        "qwen: 0.100.0": "warning",
        "claude: 10.0.1": "warning",
        "aider: 2.0": "warning",
        "codex: 0.99.0;": "ok",
        "crush: 0.46.1;": "ok",
        f"gemini: {box.path(programs['gemini'])}": "skipped",
    }
    assert not canary.fired
