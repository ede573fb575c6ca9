"""A run's connections to privileged sockets. The BPF programs act on a whole machine, so these run in the guest."""

import json
import os
import socket

import pytest
from harness import GUEST, wait_for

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
