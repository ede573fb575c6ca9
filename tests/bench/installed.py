"""The guest as a user's machine: the package's service with the default policy, and homes on the root filesystem."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path
from typing import Iterator

from harness import Stage, wait_for
from harness.daemon import Daemon
from harness.stage import BUILD, GITCONFIG, User
from harness.system import system
from lab import PROGRAMS, Lab, Plan, require_guest

UNIT = "handoff.service"


class Machine(Stage):
    """It has no mount namespace, since the service must see what the work sees."""

    def __init__(self) -> None:
        require_guest()
        system("dpkg", "--install", "handoff.deb")
        system("systemctl", "stop", UNIT)

        self.top, self.scratch = Path("/opt/bench"), Path("/home")
        self.bin, self.aside, self.gitconfig = self.top / "bin", self.top / "aside", self.top / "gitconfig"
        self.alice, self.bob = (User(name, 2000 + n, self.scratch / name) for n, name in enumerate(("alice", "bob")))
        self.root = User("root", 0, self.aside / "root")
        self.bin.mkdir(parents=True)
        self.aside.mkdir()
        self.gitconfig.write_text(GITCONFIG)
        for user in (self.alice, self.bob):
            system("useradd", "--uid", user.uid, "--user-group", "--home-dir", user.home, user.name)
        for name in PROGRAMS:
            shutil.copy(BUILD / "tests/bench" / name, self.bin)
        for program in map(Path, ("/usr/bin/handoff", "/usr/sbin/handoffd")):
            (self.bin / program.name).symlink_to(program)


class Service(Daemon):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.state, self.socket = Path("/var/lib/handoff"), Path("/run/handoff/control")
        self.started = False

    @property
    def running(self) -> bool:
        return self.started

    @property
    def pid(self) -> int:
        return int(subprocess.check_output(["systemctl", "show", "--value", "--property=MainPID", UNIT]))

    def start(self, *policy: object, **how: object) -> None:
        """The unit says how, whatever the caller would have."""
        system("systemctl", "start", UNIT)
        self.started = True
        wait_for(lambda: self.call("Status")["baseline"]["state"] == "done", "the first scan", timeout=60)

    def stop(self) -> None:
        system("systemctl", "stop", UNIT)
        self.started = False


class InstalledLab(Lab):
    filesystem = "ext4"

    def __init__(self, stage: Stage, plan: Plan) -> None:
        super().__init__(stage, plan, stage.aside)
        self.daemon = Service(self)

    def mount(self, directory: Path, kind: str = "tmpfs", megabytes: int = 0) -> Path:
        assert directory.stat().st_dev == os.stat("/").st_dev
        return directory


@contextlib.contextmanager
def installed_lab(stage: Stage, plan: Plan) -> Iterator[Lab]:
    """Nothing is cleaned up, since the guest is thrown away."""
    lab = InstalledLab(stage, plan)
    lab.open(lab.filesystem)
    yield lab
