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


def examine(box, **how):
    done = box.handoff("doctor", "--json", check=False, **how)
    findings = json.loads(done.stdout)
    assert all(bool(finding["remedy"]) == (finding["status"] != "ok") for finding in findings)
    assert done.returncode == any(finding["status"] == "error" for finding in findings)
    return findings


def messages(findings, check, status):
    return "\n".join(found["message"] for found in findings if (found["check"], found["status"]) == (check, status))


def test_a_guarded_machine_has_no_error(box, daemon):
    daemon.start()
    findings = examine(box)
    assert not [finding for finding in findings if finding["status"] == "error"]
    assert f"{box.scratch} is guarded" in messages(findings, "coverage", "ok")
    assert messages(findings, "ledger", "ok")
    assert messages(findings, "listeners", "skipped")
    assert "your home" in messages(examine(box, env={"HOME": str(box.outside)}), "coverage", "warning")


def test_it_is_of_use_with_no_daemon(box, handoff):
    findings = examine(box)
    assert "not running" in messages(findings, "daemon", "error")
    assert {"kernel", "inotify", "policy", "sockets", "sandbox"} <= {finding["check"] for finding in findings}
    assert "remedy: sudo systemctl restart" in handoff("doctor", check=False).stdout


def test_a_daemon_that_holds_nothing_is_reported(box, daemon, handoff):
    daemon.start("mode: flag")
    handoff("pause", "1h", user=box.root)
    warnings = messages(examine(box), "daemon", "warning")
    assert "none is held" in warnings and "nothing is held until" in warnings


def test_a_socket_is_judged_by_its_permissions_and_never_connected_to(box, host):
    path = box.path("~/.docker/desktop/docker.sock")
    host(["mkdir", "-p", path.parent])
    with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK) as server:
        server.bind(str(path))
        server.listen()
        for mode, reachable in ((0o666, True), (0o600, False)):
            path.chmod(mode)
            assert ("~/.docker/desktop/docker.sock" in messages(examine(box), "sockets", "warning")) == reachable
        with pytest.raises(BlockingIOError):
            server.accept()


def test_root_is_shown_other_permission_listeners(box, daemon, host):
    daemon.start()
    other = host.spawn(["python3", "-c", LISTENER], user=box.root)
    assert other.stdout.readline() == "ready\n"
    warnings = messages(examine(box, user=box.root), "listeners", "warning")
    assert f"(pid {other.pid})" in warnings and f"(pid {daemon.pid})" not in warnings
