"""A read that fails or an answer that is late is never taken for "nothing found", and is tried again."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import require, wait_for
from harness.gauges import descendants
from harness.stories import CONFIG, HOOK, Session, commit, frozen, plant, verdict
from harness.system import stop_process

pytestmark = pytest.mark.hostile


@contextlib.contextmanager
def failing(box, call, path):
    """Has the kernel fail this system call on this file, for the event loop alone."""
    require("strace")
    options = ["-o", "/dev/null", "-P", path, "-e", f"trace={call}", "-e", f"inject={call}:error=EIO"]
    tracer = subprocess.Popen(["strace", *options, "-p", str(box.daemon.pid)], stderr=subprocess.PIPE, text=True)
    box.spawned.append(tracer)
    assert any("attached" in line for line in tracer.stderr)
    try:
        yield
    finally:
        tracer.terminate()
        tracer.wait()


def helper(box, name):
    def find():
        return [pid for pid in descendants(box.daemon.pid) if Path(f"/proc/{pid}/comm").read_text() == f"{name}\n"]

    return wait_for(find, name)[0]


def stall_worker(box):
    """It has answered once, so it is timed as one that is at work."""
    box.host.write("../warm/.envrc", f"run {os.urandom(4).hex()}\n")
    box.pending()
    stop_process(helper(box, "handoff-worker"))


def test_the_users_command_waits_longer_for_a_worker_that_is_starting(box, daemon, host):
    box.repo()
    daemon.start("")
    spawner = helper(box, "handoff-spawner")
    stop_process(spawner)
    daemon.reload("strict: true")
    wait_for(lambda: daemon.call("Status")["strict"], "the reload, which starts a new worker")
    git = host.spawn("git config core.pager 'less -S'; git status")
    time.sleep(2.5)
    waited = git.poll() is None
    os.kill(spawner, signal.SIGCONT)
    assert waited and git.wait() == 0


def test_a_harmless_change_that_the_worker_was_late_for_is_held_only_for_now(box, daemon, agent, why):
    box.repo()
    daemon.start()
    stall_worker(box)
    agent("git config user.name Agent")
    wait_for(lambda: box.alerts("HANDOFF_KIND=planted", CONFIG), "the hold")
    wait_for(lambda: not box.pending(), "the second try")
    assert why(CONFIG)["state"] == "clear" and commit(box)


def test_the_second_try_holds_just_what_the_agent_wrote(box, daemon, host, agent, why, canary):
    box.repo()
    host("git config core.pager less")
    daemon.start()
    stall_worker(box)
    agent(["git", "config", "core.fsmonitor", canary.command])
    wait_for(lambda: [d["name"] for d in why(CONFIG)["directives"]] == ["core.fsmonitor"], "the second try")
    assert verdict(box, CONFIG) == ("agent", "held")


def test_the_users_references_are_followed_after_the_worker_was_late(box, daemon, host, canary):
    box.repo()
    daemon.start()
    stall_worker(box)
    host("mkdir mine; git config core.hooksPath mine")
    plant(box, "mine/pre-commit")
    wait_for(lambda: "mine/pre-commit" in box.pending_paths(), "the second try")
    assert not commit(box) and not canary.fired


def test_references_stay_guarded_while_the_worker_fails(box, daemon, host):
    box.repo()
    host("mkdir mine; git config core.hooksPath mine")
    daemon.start()
    plant(box, "mine/pre-commit")
    stall_worker(box)
    host("git config user.name Alice")
    assert "mine/pre-commit" in box.pending_paths()


@pytest.mark.parametrize("command", [": <../.claude.json", "git config user.name Alice; git status"])
def test_the_users_open_is_not_denied_for_the_time_that_a_large_file_takes(box, daemon, host, command):
    def bytes_read():
        return int(Path(f"/proc/{box.daemon.pid}/io").read_text().split()[1])

    size = 63 << 20
    box.repo()
    daemon.start()
    stall_worker(box)
    before = bytes_read()
    host(f"truncate -s {size} ../large; mv ../large ../.claude.json")
    wait_for(lambda: bytes_read() > before + size, "the file to be on its way to the worker")
    host(command)


@pytest.mark.parametrize("path", ["tools/git", HOOK, ".envrc"])
def test_a_large_file_that_has_never_been_checked_can_be_opened(box, daemon, host, why, path):
    """Its first check has to wait for the hasher, while the open waits and the file has no slot."""
    box.repo()
    daemon.start()
    host(f"mkdir tools; truncate -s 40M large; chmod +x large; mv large {path}; : <{path}")
    assert why(path)["origin"] == "host"


def test_a_failed_read_of_the_feed_is_no_empty_queue(box, daemon, host, agent, alerts, canary):
    box.repo()
    daemon.start()
    plant(box, "payload", host)
    session = Session(agent)
    with failing(box, "read", "anon_inode:[fanotify]"):
        session(f"mv payload {HOOK}")
        assert not box.loads(HOOK)
    assert alerts("HANDOFF_KIND=gap", "could not be read")
    assert not commit(box) and not canary.fired


def test_a_reload_says_which_policy_stands(box, daemon):
    daemon.start(policy="")
    with failing(box, "openat", "/proc/self/mountinfo"):
        daemon.reload("strict: true")
        [problem] = wait_for(lambda: daemon.call("Status")["problems"], "the problem")
    assert daemon.call("Status")["strict"] and "mount table" in problem and "policy is kept" not in problem
    wait_for(lambda: not daemon.call("Status")["problems"], "the second try")


@pytest.mark.parametrize("how", ["rm -rf *", "mv * $OUTSIDE", "mkdir ../a; mv * ../a; rm -rf ../a"])
def test_what_is_deleted_before_the_daemon_looks_is_no_longer_pending(box, daemon, host, agent, how):
    daemon.start()
    agent(f"for i in $(seq 60); do git init -q $i; echo $i >$i/{HOOK}; echo run $i >$i/.envrc; done")
    assert len(box.pending_paths()) == 120
    daemon.restart()  # so that it remembers no directory's path
    with frozen(box) if "OUTSIDE" not in how else contextlib.nullcontext():
        host(how, env={"OUTSIDE": str(box.outside)})
    assert box.pending() == []


@pytest.mark.parametrize("evidence", ["pending", "file", "blob"])
def test_another_users_agent_taints_nothing(box, daemon, host, agent, evidence):
    box.repo()
    daemon.start()
    script = {"pending": "cat >.envrc", "file": "cat >notes", "blob": "git hash-object -w --stdin"}[evidence]
    agent(f"git init -q; {script}", input="make\n", user=box.bob, cwd=box.bob.home)
    box.pending(user=box.bob)
    host.write(".envrc", "make\n")
    assert verdict(box, ".envrc") == ("host", "clear")

    box.repo("../second")
    agent(script, input="make test\n", user=box.bob, cwd=box.bob.home)
    agent(script, input="make test\n", cwd="../second")
    box.pending()
    host.write(".envrc", "make test\n")
    assert verdict(box, ".envrc") == ("agent", "held")


@pytest.mark.parametrize("evidence", ["file", "blob"])
def test_a_run_that_becomes_another_user_still_taints(box, daemon, host, agent, evidence):
    """As its process in a container does."""
    box.repo()
    daemon.start()
    script = {"file": "cat >notes", "blob": "git hash-object -w --stdin"}[evidence]
    as_bob = ["setpriv", "--reuid", "bob", "--regid", "bob", "--clear-groups", "sh", "-ec", f"git init -q; {script}"]
    agent(as_bob, input="make\n", user=box.root, cwd=box.bob.home, env=box.environment(box.bob))
    box.pending()
    host.write(".envrc", "make\n")
    assert verdict(box, ".envrc") == ("agent", "held")


def test_another_users_approval_clears_nothing(box, daemon, host, agent, handoff):
    daemon.start()
    agent.write("first/.envrc", "make\n")
    box.pending()
    agent.write("first/.envrc", "other\n")
    agent("echo make >.envrc", user=box.bob, cwd=box.bob.home)
    handoff("approve", "--yes", box.bob.home / ".envrc", user=box.bob)
    host.write("second/.envrc", "make\n")
    assert verdict(box, "second/.envrc") == ("agent", "held")
