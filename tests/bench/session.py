"""Takes the rows that were asked for, here or in the guest, and notes the conditions."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator

import processes
import pytest
import results
from harness import Stage
from harness.stage import BUILD, CHECKOUT
from installed import InstalledLab, Machine, installed_lab
from lab import PROGRAMS, Failure, Lab, Plan, Skipped, make_stage, new_lab
from listeners import Auditd
from probes import PROBES
from results import Row, Rows
from works import WORKS, compare

RESULTS_PREFIX = "results: "


def describe_machine(plan: Plan) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    kernel = re.match(r"\d+\.\d+", platform.release())[0]
    filesystem = (InstalledLab if plan.installed else Lab).filesystem
    return f"{os.cpu_count()} × {model[1] if model else platform.machine()}, Linux {kernel}, {filesystem}"


def take(stage: Stage, plan: Plan, names: list[str]) -> Rows:
    """One probe, or any number of works, on a new filesystem."""
    try:
        with (installed_lab if plan.installed else new_lab)(stage, plan) as lab:
            if names[0] in PROBES:
                rows = {names[0]: Row(figures=PROBES[names[0]](lab))}
            else:
                rows = {name: Row(comparison) for name, comparison in compare(lab, names).items()}
    except (Skipped, pytest.skip.Exception) as reason:
        rows = {name: Row(skipped=str(reason)) for name in names}
    except (Failure, AssertionError, pytest.fail.Exception) as error:
        print(f"bench: {', '.join(names)} failed: {error}", file=sys.stderr)
        rows = {name: Row(failed=str(error)) for name in names}

    build = hashlib.sha256(stage.program("handoffd").read_bytes()).hexdigest()[:12]
    for row in rows.values():
        row.machine, row.build, row.rounds = describe_machine(plan), build, plan.rounds
    return rows


def take_here(plan: Plan, names: list[str]) -> Iterator[Rows]:
    """Gives each row as soon as it is taken."""
    stage = make_stage()
    after = processes.busy_processors()
    for name in names:
        start, before = time.monotonic(), after
        rows = take(stage, plan, [name])
        # Taking the filesystem down keeps the kernel busy for a moment.
        after = min(processes.busy_processors(), processes.busy_processors())
        rows[name].busy = max(before, after)
        print(f"bench: {name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
        yield rows


def take_as_guest(plan: Plan, names: list[str]) -> None:
    """Starting a daemon is slow under emulation, so one start serves every work."""
    Auditd.prepare_machine()
    print(RESULTS_PREFIX + results.encode(take(Machine() if plan.installed else make_stage(), plan, names)))


def pack_job(job: Path, plan: Plan) -> None:
    if plan.installed:
        shutil.copy(next(CHECKOUT.glob("build-deb/*.deb")), job / "handoff.deb")
    (job / "tools").mkdir()
    shutil.copy(CHECKOUT / "tools/as-service", job / "tools")
    shutil.copytree(CHECKOUT / "systemd", job / "systemd")
    for directory in ("tests/bench", "tests/scenario/harness"):
        shutil.copytree(CHECKOUT / directory, job / directory)
    for program in ("daemon/handoffd", "cli/handoff", *(f"tests/bench/{name}" for name in PROGRAMS)):
        (job / "build" / program).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUILD / program, job / "build" / program)


def take_in_guest(plan: Plan, names: list[str]) -> Iterator[Rows]:
    command = ["env", "HANDOFF_TEST_GUEST=1", "tests/bench/run", "--as-guest", "--verbose", *names]
    command += ["--installed" if plan.installed else "--peers"]
    command += [f"--rounds={plan.rounds}", f"--scale={plan.scale}", f"--listeners={','.join(plan.listeners)}"]
    before = processes.busy_processors()
    rows: Rows = {}
    with tempfile.TemporaryDirectory() as job:
        pack_job(Path(job), plan)
        argv = [CHECKOUT / "tests/vm/guest", "run", job, *command]
        environment = {"HANDOFF_VM_TIMEOUT": str(400 * max(plan.rounds, 3))} | dict(os.environ)
        with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True, env=environment) as guest:
            for line in guest.stdout:
                if line.startswith(RESULTS_PREFIX):
                    rows = results.decode(line.removeprefix(RESULTS_PREFIX))
                else:
                    sys.stderr.write(line)
    if not rows:
        raise Failure(f"the guest gave no results, and exited with {guest.returncode}")

    busy = max(before, min(processes.busy_processors(), processes.busy_processors()))
    for row in rows.values():
        row.busy = busy
    yield rows


HOST_ROWS = [*WORKS, *PROBES]
# The guest cannot fetch npm's packages, and beside busy agents it would measure the emulator's own scheduling.
INSTALLED_ROWS = [name for name in WORKS if not name.startswith(("npm", "beside"))]
# Those that open few files on the one mount, so that the peers have next to nothing to do.
PEER_ROWS = ["git-status", "python", "open"]
