"""A run's connections to privileged sockets. The BPF programs act on a whole machine, so these run in the guest."""

import contextlib
import ctypes
import json
import os
import re
import socket
from pathlib import Path

import pytest
from harness import GUEST, wait_for
from harness.stories import frozen, hear, tell

CONNECT = "import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])"

in_guest = pytest.mark.skipif(not GUEST, reason="loads BPF programs, which only ./dev vm-test does")


@pytest.fixture
def serve():
    """Listens at a path, as a stand-in for a service."""
    servers = []

    def serve(path):
        servers.append(socket.socket(socket.AF_UNIX))
        servers[-1].bind(str(path))
        servers[-1].listen(100)
        os.chmod(path, 0o666)
        return path

    yield serve
    for server in servers:
        server.close()


def policy(box, refuse=False):
    return json.dumps({"sockets": [f"{box.outside}/docker*.sock", "~/desktop.sock"], "refuse_sockets": refuse})


def start(box, refuse=False):
    box.daemon.start(policy(box, refuse))
    if "built without BPF" in box.daemon.output():
        pytest.skip("handoffd was built without BPF")
    assert box.daemon.call("Status")["sockets"] == ("refuse" if refuse else "alert")


def connect(path):
    return f"python3 -S -c '{CONNECT}' {path}"


def connections(box):
    return [event for event in box.daemon.call("Log")["events"] if event["kind"] == "connected"]


def test_an_empty_list_loads_nothing(daemon):
    daemon.start("sockets: []")
    assert daemon.call("Status")["sockets"] == "off"
    assert not [fd for fd in os.scandir(f"/proc/{daemon.pid}/fd") if "bpf" in os.path.realpath(fd)]


@in_guest
@pytest.mark.parametrize("way", ["name", "symlink", "bind mount", "made later", "renamed"])
def test_a_runs_connection_raises_one_alert_and_the_hosts_none(box, host, agent, alerts, serve, way):
    docker, other = box.outside / "docker.sock", box.outside / "other"
    if way != "made later":
        serve(docker)
    start(box)
    if way == "made later":
        serve(docker)
    if way == "renamed":
        docker.rename(other)

    command = {
        "symlink": f"ln -sf {docker} {other}; {connect(other)}",
        "bind mount": f"bwrap --ro-bind / / --tmpfs {box.outside} --bind {docker} {other} {connect(other)}",
        "renamed": connect(other),
    }.get(way, connect(docker))

    host(command)
    assert not alerts(docker) and not connections(box)

    agent(command)
    (alert,) = alerts(docker)
    assert "HANDOFF_AGENT=testagent" in alert and "HANDOFF_LOADER=/usr/bin/python3" in alert
    (event,) = connections(box)
    assert (event["path"], event["agent"]) == (str(docker), "testagent")


@in_guest
def test_a_socket_is_known_by_its_place_however_its_server_spelled_it(box, agent, alerts, serve):
    start(box)
    (box.outside / "home").symlink_to(box.home)
    serve(box.outside / "home/desktop.sock")
    agent(connect(box.home / "desktop.sock"))
    assert len(alerts(box.home / "desktop.sock")) == 1


@in_guest
@pytest.mark.parametrize("refuse", [False, True])
def test_other_sockets_and_a_runs_own_servers_raise_nothing(box, agent, serve, refuse):
    start(box, refuse)
    agent(connect(serve(box.outside / "database.sock")))
    own = "import socket, sys; s = socket.socket(socket.AF_UNIX); s.bind(sys.argv[1]); s.listen(); " + CONNECT
    agent(["python3", "-S", "-c", own, box.outside / "docker-own.sock"])
    assert not connections(box)


@in_guest
def test_the_policy_can_refuse(box, daemon, host, agent, alerts, serve):
    docker = serve(box.outside / "docker.sock")
    start(box, refuse=True)
    host(connect(docker))
    assert "PermissionError" in agent(f"setsid -fw env -i {connect(docker)}", check=False).stderr
    assert len(alerts(docker, "HANDOFF_VERDICT=refused")) == 1

    daemon.reload(policy(box, refuse=False))
    wait_for(lambda: daemon.call("Status")["sockets"] == "alert", "the reload")
    agent(connect(docker))


@in_guest
@pytest.mark.parametrize("how", ["restart", "reload"])
def test_a_run_that_is_older_than_the_refusal_is_refused(box, daemon, agent, serve, how):
    docker = serve(box.outside / "docker.sock")
    daemon.start("sockets: []")
    run = agent.spawn(f"echo ready; read; {connect(docker)} 2>&1")
    run.stdout.readline()
    getattr(daemon, how)(policy(box, refuse=True))
    wait_for(lambda: daemon.call("Status")["sockets"] == "refuse", "the new policy")
    assert "PermissionError" in run.communicate("\n")[0]


# For each line it connects that many times to a server of its own, which raises nothing, and then once to the other.
FLOOD = """
import socket, sys
own = socket.socket(socket.AF_UNIX)
own.bind(sys.argv[1])
own.listen()
print("ready", flush=True)
for line in sys.stdin:
    for _ in range(int(line)):
        socket.socket(socket.AF_UNIX).connect(sys.argv[1])
        own.accept()[0].close()
    socket.socket(socket.AF_UNIX).connect(sys.argv[2])
    print("done", flush=True)
"""
TROUBLE = "HANDOFF_KIND=trouble"


@in_guest
def test_a_flood_that_hides_a_connection_raises_trouble(box, agent, alerts, serve):
    docker = serve(box.outside / "docker.sock")
    start(box)
    run = agent.spawn(["python3", "-S", "-c", FLOOD, box.outside / "docker-own.sock", docker])
    hear(run, "ready")

    def flood(count):
        with frozen(box):
            tell(run, str(count))
            hear(run, "done")

    flood(100)
    assert len(connections(box)) == 1 and not alerts(TROUBLE, "privileged sockets")

    flood(2000)
    assert len(connections(box)) == 1
    (alert,) = alerts(TROUBLE, "privileged sockets")
    assert 0 < int(re.search(r"(\d+) connections", alert)[1]) < 2000


def bpf(command, *words):
    """The system call on x86-64, with its attributes as 64-bit words."""
    attributes = (ctypes.c_uint64 * len(words))(*words)
    return ctypes.CDLL(None).syscall(321, command, attributes, ctypes.sizeof(attributes))


@contextlib.contextmanager
def full_table(box):
    """Fills the daemon's table of run members with numbers that no process has: the guest could not start so many."""
    get_fd_by_id, update_batch, delete_batch = 14, 26, 27
    infos = [path.read_text() for path in Path(f"/proc/{box.daemon.pid}/fdinfo").iterdir()]
    (info,) = [info for info in infos if "map_type:\t1\n" in info]
    map_id, size = (int(re.search(rf"{key}:\t(\d+)", info)[1]) for key in ("map_id", "max_entries"))
    keys, values = (ctypes.c_uint32 * size)(*range(1 << 30, (1 << 30) + size)), (ctypes.c_uint8 * size)()
    fd = bpf(get_fd_by_id, map_id)
    assert fd >= 0

    # Each batch stops at the first key for which there is no room, or which is not there.
    batch = (0, 0, ctypes.addressof(keys), ctypes.addressof(values), fd << 32 | size)
    bpf(update_batch, *batch)
    yield
    bpf(delete_batch, *batch)
    os.close(fd)


@in_guest
def test_a_child_for_which_the_table_has_no_room_raises_trouble(box, agent, alerts, serve):
    docker = serve(box.outside / "docker.sock")
    start(box, refuse=True)
    run = agent.spawn(f"cd /; echo ready; while read; do {connect(docker)} 2>/dev/null && echo in || echo out; done")
    hear(run, "ready")
    tell(run)
    hear(run, "out")
    assert not alerts(TROUBLE, "cannot be refused")

    # There is room again when the daemon hears of the child, so only the kernel's half can have counted it.
    with frozen(box), full_table(box):
        tell(run)
        hear(run, "in")
    assert alerts(TROUBLE, "cannot be refused")


@in_guest
def test_a_run_for_which_the_table_has_no_room_raises_trouble(box, agent, alerts):
    start(box, refuse=True)
    with contextlib.ExitStack() as stack:
        with frozen(box):
            stack.enter_context(full_table(box))
        hear(agent.spawn("echo ready; read"), "ready")
        assert alerts(TROUBLE, "cannot be refused")
