"""Mounts: one whose server is away stalls nothing, any can be unmounted, and a home on any is watched."""

import contextlib
import ctypes
import errno
import os
import signal
import subprocess

import pytest
from harness import require, wait_for
from harness.stories import CONFIG, HOOK, Session, commit, plant, verdict
from harness.system import libc_call, stop_process, system

pytestmark = pytest.mark.hostile

MNT_EXPIRE = 4


def serve(box, point, *options):
    """Mounts FUSE that shows an empty directory, and returns its server."""
    require("bindfs")
    if not os.path.exists("/dev/fuse"):
        pytest.skip("this kernel has no FUSE")
    backing = box.aside / f"backing{len(box.spawned)}"
    backing.mkdir()
    os.chown(backing, box.alice.uid, box.alice.uid)
    point.mkdir(exist_ok=True)
    uncached = "entry_timeout=0,attr_timeout=0,negative_timeout=0"
    server = subprocess.Popen(["bindfs", "-f", "-o", uncached, *options, backing, point])
    box.spawned.append(server)
    box.mounts.append(point)
    wait_for(lambda: os.path.ismount(point), "bindfs")
    return server


@contextlib.contextmanager
def away(server):
    stop_process(server.pid)
    try:
        yield
    finally:
        server.send_signal(signal.SIGCONT)


def coverage(box, point):
    return next((place for place in box.daemon.call("Status")["coverage"] if place["path"] == str(point)), None)


WAYS_IN = {
    "reference": "printf '[include]\\npath = %s/x\\n' $DEAD >>.git/config",
    "link": "ln -s $DEAD/x .envrc",
    "directory-link": "ln -s $DEAD/x .vscode",
    "git-file": "mkdir sub; echo gitdir: $DEAD/x >sub/.git; echo : >sub/.envrc",
    "common-directory": "echo $DEAD/x >.git/commondir; echo : >.envrc",
    "worktree": "mkdir -p .git/worktrees/w; echo $DEAD/x/.git >.git/worktrees/w/gitdir; echo : >.envrc",
    "marker": "mkdir bare; ln -s $DEAD/x bare/objects; ln -s $DEAD/y bare/refs; echo : >bare/HEAD; echo >bare/config",
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_an_agents_path_into_a_dead_mount_stalls_nothing(box, daemon, agent, canary, way):
    for name in (".", "../own", "../other"):
        box.repo(name)
    server = serve(box, dead := box.outside / "dead")
    daemon.start()
    with away(server):
        agent(WAYS_IN[way], env={"DEAD": str(dead)}, timeout=10)
        plant(box, f"~/other/{HOOK}")
        assert box.handoff("pending", timeout=10).stdout
        assert commit(box, cwd="~/own")
        assert not commit(box, cwd="~/other") and not canary.fired
        assert way != "reference" or verdict(box, CONFIG) == ("agent", "held")


def test_a_script_on_a_dead_mount_stalls_nothing(box, daemon, host):
    box.repo()
    server = serve(box, dead := box.outside / "dead")
    daemon.start()
    with away(server):
        python = host.spawn(["/usr/bin/python3", dead / "script"])
        for _ in range(20):
            assert commit(box)
        assert python.poll() is None


def test_a_home_on_fuse_is_flagged_and_its_absence_stalls_nothing(box, daemon, agent, canary):
    box.repo()
    server = serve(box, box.bob.home, "--perms=a+rwx")
    daemon.start()
    assert coverage(box, box.bob.home)["backend"] == "inotify"
    session = Session(agent, user=box.root)
    session(f"echo '{canary.command}' >{box.bob.home}/.bashrc")
    assert box.why(box.bob.home / ".bashrc", user=box.root)["state"] == "flagged"

    with away(server):
        wait_for(lambda: "does not answer" in str(daemon.call("Status")["problems"]), "the problem")
        daemon.signal(signal.SIGHUP)  # which has everything listed again
        agent(f"ln -s {box.bob.home}/x .envrc", timeout=10)
        box.handoff("pending", timeout=10)
        assert commit(box)
    wait_for(lambda: not daemon.call("Status")["problems"], "its return")


def test_a_home_on_an_overlay_is_flagged(box, daemon, agent, canary):
    layers = {name: box.aside / name for name in ("lowerdir", "upperdir", "workdir")}
    for layer in layers.values():
        layer.mkdir()
        os.chown(layer, box.bob.uid, box.bob.uid)
    options = ",".join(f"{name}={layer}" for name, layer in layers.items())
    system("mount", "-t", "overlay", "-o", options, "overlay", box.bob.home)
    box.mounts.append(box.bob.home)
    daemon.start()

    assert coverage(box, box.bob.home)["backend"] == "inotify"
    Session(agent, user=box.bob, cwd=box.bob.home)(f"echo '{canary.command}' >.bashrc")
    assert box.why(box.bob.home / ".bashrc", user=box.bob)["state"] == "flagged"


def test_fuse_that_is_no_home_is_left_alone(box, daemon):
    serve(box, point := box.home / "remote")
    daemon.start()
    assert coverage(box, point)["backend"] == "none"


def expire(point):
    """Unmounts it only if nothing has used it since the last call. One use at the wrong moment fails a umount."""
    try:
        libc_call("umount2", ctypes.addressof(path := ctypes.create_string_buffer(bytes(point))), MNT_EXPIRE)
    except OSError as error:
        assert error.errno in (errno.EAGAIN, errno.EBUSY), path.value
        return False
    return True


def test_the_scan_of_a_filesystem_does_not_use_its_mount(box, daemon, host):
    def checks():
        status = daemon.call("Status")
        assert status["baseline"]["state"] == "running"
        return status["counters"]["judged"]

    disk = box.mount(box.project / "disk")
    disk.chmod(0o777)
    host("mkdir $(seq 8000); for i in *; do echo : >$i/.envrc; done", cwd="disk")
    daemon.start(wait=False)
    wait_for(lambda: daemon.socket.exists() and checks() > 10, "the scan")

    assert not expire(disk)
    before = checks()
    wait_for(lambda: checks() > before + 200, "it to go on")
    assert expire(disk)
