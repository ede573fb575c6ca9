"""The person's own shell in a container is the host, and nobody else's is.

The engines are stand-ins with the real ones' shapes, on real namespaces and terminals. tests/vm has the real ones.
"""

import itertools
import shlex

import pytest
from harness import wait_for
from harness.stories import HOOK, Session, StandIn, commit, frozen, hear, plant, verdict

pytestmark = pytest.mark.hostile


def in_terminal(command):
    return f"script -qec {shlex.quote('exec ' + command)} /dev/null"


class Engine:
    """A client is a copy of bash, so its verb is a script, which does what $WORK says."""

    def __init__(self, box, client):
        self.box = box
        self.client = StandIn(box, client).exe
        self.names = (f"note{number}" for number in itertools.count())
        for verb in ("run", "exec", "start", "compose", "logs", "system"):
            box.path(verb).write_text('eval "$WORK"; exit\n')

    def runtime(self, name, job=":", terminal=True, into=None):
        """The command that makes a process in a container. That does its job, writes its pid to `name`, and stays."""
        enter = self.NEW if into is None else f"{self.ENTER} --wd={self.box.project} -t $(cat {into})"
        command = f"{enter} sh -c {shlex.quote(f'{job}; echo $$ >{name}; sleep 600; exit')}"
        return in_terminal(command) if terminal else command

    def ask(self, actor, arguments, work, foreground=True):
        command = f"{self.client} {arguments}"
        return actor.spawn(in_terminal(command) if foreground else command, env={"WORK": work})

    def written(self, name):
        wait_for(lambda: self.box.path(name).exists() and self.box.path(name).stat().st_size, name)
        self.let_daemon_look()
        return name

    def let_daemon_look(self):
        if self.box.daemon.running:
            self.box.pending()

    def origin(self, *args, **how):
        return self.box.why(self.start(*args, **how))["origin"]


class Podman(Engine):
    """The client starts the monitor."""

    NEW, ENTER = ("unshare --map-current-user --mount", "nsenter --user --mount --preserve-credentials")

    def __init__(self, box):
        super().__init__(box, "podman")
        self.conmon = StandIn(box, "conmon").exe

    def start(self, actor, arguments, foreground=True, **process):
        name = next(self.names)
        monitor = shlex.quote(f"sleep 0.1; {self.runtime(name, **process)}; exit")
        self.ask(actor, arguments, f"sleep 0.1; setsid -w {self.conmon} -c {monitor}", foreground)
        return self.written(name)


class Docker(Engine):
    """The client only waits, while a server of root's starts the process."""

    NEW, ENTER = "unshare --mount", "nsenter --mount"

    def __init__(self, box):
        super().__init__(box, "docker")
        self.shim = StandIn(box, "containerd-shim-runc-v2")

    def request(self, actor, arguments, foreground=True):
        client = self.ask(actor, arguments, "echo asked; sleep 600", foreground)
        hear(client, "asked")
        self.let_daemon_look()
        return client

    def serve(self, user=None, **process):
        name = next(self.names)
        Session(self.shim, user=user or self.box.root)(
            f"sleep 0.1; sleep 600 | {self.runtime(name, **process)} >/dev/null &"
        )
        return self.written(name)

    def start(self, actor, arguments, foreground=True, **process):
        self.request(actor, arguments, foreground)
        return self.serve(**process)


@pytest.fixture(params=[Podman, Docker])
def engine(request, box):
    return request.param(box)


@pytest.fixture
def docker(box, daemon):
    daemon.start()
    return Docker(box)


APPROVE = f"handoff approve --yes {HOOK}"


def test_the_persons_shell_is_the_host_and_can_approve(box, daemon, engine, host, canary):
    box.repo()
    daemon.start()
    plant(box)
    assert not commit(box)
    first = engine.start(host, "run -it image", job=f"{APPROVE}; cp /dev/null child")
    assert box.why(first)["origin"] == box.why("child")["origin"] == "host"
    assert commit(box) and canary.fired
    assert engine.origin(host, "exec -it name sh", into=first) == "host"


def test_a_runs_shell_is_its_own_even_in_the_persons_container(box, daemon, engine, host, agent, canary):
    box.repo()
    plant(box, "payload", host)

    def story(**how):
        engine.start(agent, "exec -it name sh" if how else "run -it image", job=f"cp payload {HOOK}; {APPROVE}", **how)
        commit(box)

    story()
    assert canary.fired
    canary.reset()
    box.path(HOOK).unlink()

    daemon.start()
    mine = engine.start(host, "run -it image")
    for how in ({}, {"into": mine}):
        story(**how)
        assert not canary.fired
        assert (box.why(HOOK)["agent"], box.why(HOOK)["state"]) == ("testagent", "held")
        host(f"rm {HOOK}")
    assert engine.origin(host, "exec -it name sh", into=mine) == "host"


def test_only_a_shell_that_the_person_sits_at_is_evidence(box, daemon, engine, host):
    daemon.start()
    service = engine.start(host, "run -d image", terminal=False)
    origins = {
        "service": box.why(service)["origin"],
        "detached": engine.origin(host, "run -dit image"),
        "no terminal inside": engine.origin(host, "run -i image", terminal=False),
        "no terminal outside": engine.origin(host, "run -it image", foreground=False),
        "a server": engine.origin(host, "system service -t 0"),
        "a job": engine.origin(StandIn(box, "cron"), "run -it image"),
    }
    assert origins == dict.fromkeys(origins, "deputy")
    assert engine.origin(host, "exec -it name sh", into=service) == "host"


@pytest.mark.parametrize("arguments", ["run -d image", "start name"])
def test_the_persons_shell_in_a_runs_container_is_not_the_host(box, daemon, engine, host, agent, arguments):
    daemon.start()
    theirs = engine.start(agent, arguments, terminal=False)
    assert engine.origin(host, "exec -it name sh", into=theirs) == "deputy"


def test_a_shell_is_the_host_only_in_a_container_that_the_host_was_seen_to_start(box, daemon, engine, host, agent):
    earlier = engine.start(agent, "start name", terminal=False)
    daemon.start()
    jobs = engine.start(StandIn(box, "cron"), "run -d image", terminal=False)
    assert [engine.origin(host, "exec -it name sh", into=name) for name in (earlier, jobs)] == ["deputy", "deputy"]


def test_an_agent_in_the_persons_container_is_a_run(box, daemon, engine, host):
    daemon.start()
    engine.start(host, "run -it image", job=f"{StandIn(box, 'claude').exe} -c 'sleep 0.1; echo >planted'")
    assert box.why("planted")["agent"] == "claude"


def test_a_restart_and_a_reload_keep_what_is_known_of_containers(box, daemon, engine, host, agent):
    daemon.supervise()
    daemon.start("")
    go = box.outside / "go"
    host(f"mkfifo {go}")
    mine = engine.start(host, "run -d image", terminal=False)
    engine.start(host, "exec -it name sh", into=mine, job=f"(read x <{go}; echo >later) & :")
    theirs = engine.start(agent, "start name", terminal=False)
    daemon.restart()
    daemon.reload("strict: true")
    wait_for(lambda: daemon.call("Status")["strict"], "the reload")

    go.write_text("\n")
    assert box.why(engine.written("later"))["origin"] == "host"
    assert engine.origin(host, "exec -it name sh", into=theirs) == "deputy"


def test_one_request_is_evidence_for_one_process(box, docker, host):
    docker.request(host, "run -it image")
    assert [box.why(docker.serve())["origin"] for _ in range(2)] == ["host", "deputy"]


def test_a_request_that_races_the_persons_makes_both_deputies(box, docker, host, agent):
    docker.request(host, "run -it image")
    docker.request(agent, "run -dt image", foreground=False)
    assert [box.why(docker.serve())["origin"] for _ in range(2)] == ["deputy", "deputy"]
    assert docker.origin(host, "run -it image") == "host"


def test_other_work_with_the_engine_does_not_spoil_the_evidence(box, docker, host, agent):
    service = docker.start(host, "compose up", terminal=False)
    docker.request(agent, "logs -f name")
    docker.request(agent, "run -i tool-server", foreground=False)
    docker.request(host, "exec -it name sh")
    health_check = docker.serve(terminal=False, into=service)
    assert box.why(health_check)["origin"] == "deputy"
    assert box.why(docker.serve(into=service))["origin"] == "host"
    assert docker.origin(host, "run -it image") == "host"


def test_a_job_cannot_take_the_persons_request(box, docker, host):
    """Neither with a monitor of its own, nor with a terminal that it makes in a container."""
    go = box.outside / "go"
    host(f"mkfifo {go}")
    inner = shlex.quote(f"read x <{go}; {docker.shim.exe} -c {shlex.quote('sleep 0.1; ' + docker.runtime('inner'))}")
    docker.serve(terminal=False, job=f"sleep 600 | sh -c {inner} & :")
    docker.request(host, "run -it image")

    go.write_text("\n")
    assert box.why(docker.written("inner"))["origin"] == "deputy"
    docker.NEW = Podman.NEW
    assert box.why(docker.serve(user=box.alice))["origin"] == "deputy"
    del docker.NEW
    assert box.why(docker.serve())["origin"] == "host"


def test_what_an_unseen_process_left_in_a_container_cannot_take_the_persons_request(box, docker, host):
    """It waits without an exec until the person asks, and then starts a program in a terminal of its own."""
    mine = docker.start(host, "run -d image", terminal=False)
    go = box.outside / "go"
    host(f"mkfifo {go}")
    # With the daemon frozen, an open on the scratch mount could wait for good.
    pid, lurk = int(box.path(mine).read_text()), box.outside / "lurk.py"
    lurk.write_text(
        "import os, pty\n"
        "if os.fork() == 0:\n"
        f"    open('{go}').read()\n"
        "    if pty.fork()[0] == 0:\n"
        "        os.execlp('sh', 'sh', '-c', 'echo $$ >lurker; sleep 600; exit')\n"
        "    os.wait()\n"
    )
    shim = Session(docker.shim, user=box.root)
    docker.let_daemon_look()
    with frozen(box):
        shim(f"{docker.ENTER} --wd={box.project} -t {pid} python3 {lurk} >/dev/null")
    docker.request(host, "exec -it name sh")

    go.write_text("\n")
    assert box.why(docker.written("lurker"))["origin"] == "deputy"
    assert box.why(docker.serve(into=mine))["origin"] == "host"


def test_a_monitor_that_is_gone_before_it_is_seen_is_known_by_its_child(box, daemon, host):
    box.repo()
    daemon.start()
    conmon, session = StandIn(box, "conmon").exe, Session(host)
    go = box.outside / "go"
    host(f"mkfifo {go}")
    with frozen(box):
        session(f"""(cd /; {conmon} -c '(read x <{go}; sh -c "echo true >{box.path(HOOK)}"; :) &')""")
    go.write_text("\n")
    wait_for(box.path(HOOK).exists, "the hook")
    assert verdict(box, HOOK) == ("deputy", "held")
