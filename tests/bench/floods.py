"""The rows in which Handoff has far more to do than usual: a huge home at the first start, and one user's floods."""

import os
import statistics
import subprocess
import time

import corpus
import processes
from harness import scaled, wait_for
from harness.daemon import SERVICE_PRIORITY
from harness.system import children, kill_children, system
from lab import Failure, Lab
from listeners import Handoff, running
from results import Figure

FILES_PER_DIRECTORY = 20
FILES_PER_PROJECT = 10_000
RENAME = "import ctypes; prctl = ctypes.CDLL(None).prctl\nwhile True: prctl(15, b'renamed')"
FLOODS = {
    "new files": "while :; do mkdir new; (cd new; seq 2000 | xargs touch); rm -r new; done",
    "new triggers": "while :; do mkdir $((++n)); echo true $n >$n/.envrc; done",
    "denied opens": "echo true >.envrc; for n in $(seq 16); do while :; do : <.envrc || :; done & done; wait",
    "a large trigger": "while :; do head -c 8M /dev/zero | tr '\\0' '\\n' >.envrc; echo $((++n)) >>.envrc; done",
    "processes": "while :; do /bin/true; done",
}


def fill_home(lab: Lab, files: int) -> None:
    """On a filesystem of its own, with inodes enough. The projects are git repositories, and their files are empty."""
    image = lab.aside / "home.image"
    system("truncate", f"--size={files // 500 + 256}M", image)
    system("mkfs.ext4", "-q", "-O", "^has_journal", "-N", files * 5 // 4, image)
    system("mount", "-o", "loop", image, lab.project)
    lab.mounts.append(lab.project)
    os.chown(lab.project, lab.alice.uid, lab.alice.uid)

    directories = FILES_PER_PROJECT // FILES_PER_DIRECTORY
    names = "".join(
        f"part{d // 25}/unit{d}/file{n}.c\n" for d in range(directories) for n in range(FILES_PER_DIRECTORY)
    )
    (lab.outside / "names").write_text(names)
    (lab.outside / "directories").write_text("".join(f"part{d // 25}/unit{d}\n" for d in range(directories)))
    project = f"git init -q $0; cd $0; xargs mkdir -p <{lab.outside}/directories; xargs touch <{lab.outside}/names"
    lab.host(f"seq {max(files // FILES_PER_PROJECT, 1)} | xargs -n1 -P2 sh -ec '{project}'", timeout=900)
    system("sync", "--file-system", lab.project)


def first_start(lab: Lab) -> list[Figure]:
    files = lab.plan.sized(2_000_000)
    fill_home(lab, files)
    lab.host("mkdir ~/clean")
    corpus.repository(lab, "~/clean", lab.plan.sized(5000))
    corpus.settle_index(lab, "~/clean")

    def time_status() -> float:
        return statistics.median(lab.stopwatch(101, "run", "git", "status", cwd="~/clean"))

    def is_scanned() -> bool:
        time.sleep(0.5)
        return lab.daemon.call("Status")["baseline"]["state"] == "done"

    start = time.monotonic()
    lab.daemon.start("sockets: []\n", wrapper=SERVICE_PRIORITY, lifetime=900, wait=False)
    wait_for(lambda: len(processes.filesystem_marks(lab.daemon.pid)) >= 4 and lab.daemon.socket.exists(), "the gate")
    lab.host(": <~/clean/.git/config")
    up = time.monotonic() - start

    during = time_status()
    if is_scanned():
        raise Failure("the scan was over before it could be felt")
    wait_for(is_scanned, "the scan", timeout=600)
    seconds, cpu = time.monotonic() - start, processes.cpu_seconds(processes.family(lab.daemon.pid))
    memory, after = processes.memory_mib(lab.daemon.pid, "VmHWM"), time_status()
    lab.daemon.stop()

    scan = f"it takes {seconds:.0f} s, and {cpu / seconds:.0%} of a processor"
    return [
        Figure(f"first start on {files:,} files: until the gate answers", up * 1e3, "ms", 1000),
        Figure("the same: `git status` during the scan, against after it", during / after, "×", 1.1, scan),
        Figure("the same: peak memory", memory, "MiB", 64),
    ]


def flood(lab: Lab) -> list[Figure]:
    """Bob's agent floods, while Alice opens a trigger."""
    lab.repo()
    worst = {}
    for name, script in FLOODS.items():
        lab.host("rm -rf flood; mkdir flood", user=lab.bob, cwd=lab.bob.home)
        with running(Handoff(lab)):
            others = children()
            agent = lab.agent.spawn(script, user=lab.bob, cwd=lab.bob.home / "flood", stderr=subprocess.DEVNULL)
            time.sleep(scaled(0.5))
            worst[name] = max(lab.stopwatch(lab.plan.sized(4000), "open", ".git/config"))
            if agent.poll() is not None:
                raise Failure(f"the flood of {name} ended early")
            kill_children(others)

    detail = ", ".join(f"{name} {seconds * 1e3:.0f}" for name, seconds in worst.items())
    return [Figure("slowest open during another user's floods", max(worst.values()) * 1e3, "ms", 100, detail)]


def renames(lab: Lab) -> list[Figure]:
    seconds = 3
    with running(Handoff(lab)) as handoff:
        cpu = handoff.cpu_at_rest()
        lab.host(["timeout", seconds, "/usr/bin/python3", "-Sc", RENAME], check=False)
        cpu = handoff.cpu_at_rest() - cpu
    return [Figure("CPU time beside a process that renames itself in a loop", cpu / seconds * 1e3, "ms a second", 10)]


PROBES = {"first-start": first_start, "flood": flood, "renames": renames}
