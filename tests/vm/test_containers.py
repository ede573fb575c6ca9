"""Real Podman (rootless) and Docker, with an image that is made of the guest's own files."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from machine import AS_DEV, ENVIRONMENT, HOME, HOOK, Project, run, user, wait_for, wait_until_ready

IMAGE = "localhost/own"
AGENT = "handoff run --name codex --"
APPROVE = f"handoff approve --yes {HOOK}"
PLANT = f"printf '#!/bin/sh\\n>canary\\n#%s\\n' $PWD >{HOOK}; chmod +x {HOOK}"

MAKE_IMAGE = """
mkdir /srv/image; cd /srv/image
mkdir -p usr/bin usr/sbin usr/lib usr/lib64 home root run tmp var/tmp var/log; chmod 1777 tmp var/tmp
ln -s usr/bin usr/sbin usr/lib usr/lib64 .
which bash sh chmod sleep git handoff >../files
xargs ldd <../files 2>/dev/null | grep -oP '\\s\\K/\\S+' | sort -u - ../files | xargs cp --parents --dereference -t .
cp --parents /etc/passwd /etc/group .
tar -cf ../image.tar .
"""


@pytest.fixture(scope="module", autouse=True)
def machine():
    run("dpkg --install handoff.deb", timeout=600)
    run("loginctl enable-linger dev; systemctl start user@1000", timeout=600)
    ENVIRONMENT.update(XDG_RUNTIME_DIR="/run/user/1000", USER="dev", SHELL="/bin/bash", TERM="dumb")
    run(MAKE_IMAGE, timeout=600)
    wait_until_ready()


@pytest.fixture(scope="module", params=["podman", "docker"])
def engine(request):
    if request.param == "docker":
        run("systemctl start docker; chown dev /run/docker.sock", timeout=600)
    user(f"{request.param} import /srv/image.tar {IMAGE}", timeout=900)
    return request.param


@pytest.fixture
def project(request):
    return Project(HOME / request.node.name[5:].replace("[", "-").rstrip("]"))


def new_container(engine, project, options):
    """Either way its processes are dev's. The guest has no AppArmor parser to load Docker's profile with."""
    identity = "--user 1000:1000 --security-opt apparmor=unconfined" if engine == "docker" else ""
    mounts = f"-v {project.path}:{project.path} -w {project.path} -v /run/handoff:/run/handoff"
    return f"{engine} run --pull never --network none {identity} {mounts} {options} {IMAGE}"


class Shell:
    """A command that is typed in a terminal, and gives a shell."""

    def __init__(self, project, command):
        self.screen = Path(f"/tmp/screen-{id(self)}")
        self.screen.unlink(missing_ok=True)
        self.typed = 0
        argv = ["script", "-qfc", f"bash --norc -ic {shlex.quote(command + '; exit')}", self.screen]
        self.terminal = subprocess.Popen(
            argv, cwd=project.path, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0, **AS_DEV
        )

    def __enter__(self):
        self.expect(lambda text: text.endswith(("$ ", "# ")))
        return self

    def __exit__(self, *error):
        if self.terminal.poll() is None:
            self.terminal.communicate(b"exit\n", timeout=300)

    def text(self):
        return self.screen.read_text(errors="replace") if self.screen.exists() else ""

    def expect(self, condition):
        try:
            wait_for(lambda: condition(self.text()) or self.terminal.poll() is not None, "the shell")
        finally:
            assert condition(self.text()), self.text()[-2000:]

    def succeeds(self, line):
        self.typed += 1
        self.terminal.stdin.write(f"{line}; echo status{self.typed}=$?.\n".encode())
        self.expect(lambda text: any(f"status{self.typed}={digit}" in text for digit in "0123456789"))
        return f"status{self.typed}=0." in self.text()


def check_is_the_host(project, shell):
    assert shell.succeeds("test -e /run/.containerenv -o -e /.dockerenv")
    assert shell.succeeds("git config core.sshCommand ./mine"), shell.text()
    config = project.why(".git/config")
    assert (config["origin"], config["state"]) == ("host", "clear")

    user(f"{AGENT} sh -c {shlex.quote(PLANT)}", cwd=project.path)
    assert not project.commit_fires()
    assert shell.succeeds(APPROVE), shell.text()
    assert project.commit_fires()


def check_is_not_the_host(project, shell, origin, name=None):
    assert shell.succeeds(PLANT), shell.text()
    assert not shell.succeeds(APPROVE) and re.search("may not approve|inside a sandbox", shell.text())
    check_is_held(project, origin, name)


def check_is_held(project, origin, name=None):
    wait_for(lambda: project.hook.exists() and project.hook.stat().st_mode & 0o100, "the hook")
    user("git commit --allow-empty -m x", cwd=project.path, check=False)
    assert not (project.path / "canary").exists()
    hook = project.why()
    assert (hook["origin"], hook["state"]) == (origin, "held") and name in (None, hook["agent"])


def test_the_persons_run_is_the_host(engine, project):
    with Shell(project, f"{new_container(engine, project, '-it')} bash") as shell:
        check_is_the_host(project, shell)


def test_the_persons_exec_is_the_host_and_stays_so_over_a_restart(engine, project):
    user(f"{new_container(engine, project, '-d --name mine')} sleep 3000")
    with Shell(project, f"{engine} exec -it mine bash") as shell:
        run("systemctl restart handoff")
        check_is_the_host(project, shell)


def test_a_runs_run_is_the_agents(engine, project):
    with Shell(project, f"{AGENT} {new_container(engine, project, '-it')} bash") as shell:
        check_is_not_the_host(project, shell, "agent", "codex")


def test_a_hook_that_a_run_writes_with_no_terminal_is_the_agents(engine, project):
    user(f"{AGENT} {new_container(engine, project, '--rm')} sh -c {shlex.quote(PLANT)}")
    check_is_held(project, "agent", "codex")
    project.approve()
    assert project.commit_fires()


def test_a_marker_in_a_container_does_not_make_the_engine_an_agent(engine, project):
    def marked_runs():
        return [found for found in json.loads(user("handoff runs --json").stdout) if found["agent"] == "gemini"]

    earlier = {found["id"] for found in marked_runs()}
    user(f"{new_container(engine, project, '-d --name marked')} sleep 3000")
    user(f"{engine} exec -e GEMINI_CLI=1 marked sh -c 'sleep 2; echo >marked'")
    assert project.why("marked")["agent"] == "gemini"

    user(f"{engine} exec marked sh -c {shlex.quote(PLANT)}")
    check_is_held(project, "deputy")
    assert [found["argv"][0] for found in marked_runs() if found["id"] not in earlier] == ["sh"]
