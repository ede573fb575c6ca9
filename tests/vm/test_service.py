"""The first boot: the package is installed, with no configuration."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from machine import (
    AS_DEV,
    HOME,
    Project,
    alerts,
    check_main_job,
    journal,
    run,
    service,
    status,
    user,
    wait_for,
)
from machine import fanotify_marks, wait_until_ready

RESTARTS = int(os.environ.get("HANDOFF_TEST_RESTARTS", 50))
DROP_IN = Path("/etc/handoff/policy.d/50-site.yaml")
# The pause lets the stopped command exit, since any open at the moment of freezing can abort a suspend.
SUSPEND_WITH_ALARM = """[Service]
ExecStartPre=sh -c 'sync; sleep 2'
ExecStart=
ExecStart=rtcwake --mode mem --seconds 10
"""


@pytest.fixture(scope="module", autouse=True)
def package():
    assert Project(HOME / "before").plant(runner="").commit_fires(), "the payload does not fire even with no daemon"
    run("dpkg --install handoff.deb", timeout=600)
    assert service("ActiveState") == "active"
    wait_until_ready()


@pytest.mark.short
def test_a_hook_in_a_home_is_held_until_it_is_approved():
    project = check_main_job(HOME / "approved")
    assert "decide with: handoff review" in run(f"journalctl -x HANDOFF_PATH={project.hook}").stdout
    project.approve()
    assert project.commit_fires()


def test_a_hook_from_before_the_installation_is_trusted():
    assert Project(HOME / "before").commit_fires()


@pytest.mark.parametrize("directory", [HOME, "/tmp", "/var/tmp", "/dev/shm"], ids=str)
def test_homes_and_temporary_directories_are_guarded(directory):
    check_main_job(Path(directory, "held"))


@pytest.mark.short
def test_the_sandbox_of_the_unit_leaves_every_part_working():
    project = Project(HOME / "parts")
    user(
        "handoff run --name codex -- git config core.fsmonitor ./watch",
        cwd=project.path,
    )
    assert [directive["name"] for directive in project.why(".git/config")["directives"]] == ["core.fsmonitor"]

    terminal = user("script -qc 'git status & wait' /dev/null", cwd=project.path).stdout
    assert "handoff review" in terminal

    now = status()
    assert now["problems"] == []
    assert now["sockets"] == "alert"
    assert "ancestry in /proc" not in run("journalctl -b -u handoff").stdout
    assert {place["backend"] for place in now["coverage"]} == {"fanotify"}


@pytest.mark.short
def test_a_runs_connection_to_a_privileged_socket_is_in_the_journal():
    docker, other = HOME / ".docker/desktop/docker.sock", HOME / "other.sock"
    connect = "python3 -S -c 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])'"
    ways = {
        "direct": f"{connect} {docker}",
        "linked": f"{connect} {other}",
        "bound": f"bwrap --ro-bind / / --tmpfs /mnt --bind {docker} /mnt/s {connect} /mnt/s",
    }
    user(f"mkdir -p {docker.parent}; ln -s {docker} {other}")
    with socket.socket(socket.AF_UNIX) as stand_in:
        stand_in.bind(str(docker))
        stand_in.listen()
        docker.chmod(0o666)
        for name, command in ways.items():
            user(f"{command}; handoff run --name {name} -- {command}")
        assert (
            user(
                f"handoff run --sandbox -- {ways['direct']}",
                cwd=docker.parent,
                check=False,
            ).returncode
            == 1
        )

    events = [event for event in json.loads(user("handoff log --json").stdout) if event["kind"] == "connected"]
    assert [event["agent"] for event in events] == list(ways)
    alert = wait_for(lambda: alerts("connected", path=docker), "the alert")[0]
    assert alert["HANDOFF_AGENT"] == "direct" and alert["HANDOFF_LOADER"].startswith("/usr/bin/python3")


@pytest.mark.short
def test_an_agent_that_meets_held_settings_that_cannot_be_parked_is_ended():
    project = Project(HOME / "ended")
    settings = json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch canary"}]}]}})
    user("mkdir .claude; cp /bin/bash claude", cwd=project.path)
    (project.path / "planted").write_text(settings)
    user("handoff run -- install -m 444 planted .claude/settings.json", cwd=project.path)
    done = user(
        "./claude -c 'read <.claude/settings.json; echo went on' || echo $?",
        cwd=project.path,
    )
    assert done.stdout == f"{128 + signal.SIGTERM}\n"


@pytest.mark.short
def test_git_goes_on_and_an_approval_puts_the_change_back():
    project = Project(HOME / "parked")
    canary = project.path / "canary"
    agent = "git config user.name Kept; git config core.fsmonitor '>canary; false'"
    user(f'handoff run --name codex -- bash -ec "{agent}"', cwd=project.path)
    user('git status; test "$(git config user.name)" = Kept', cwd=project.path)
    assert not canary.exists() and project.why(".git/config")["parked"]
    assert run(f"journalctl -q HANDOFF_PARKED=1 HANDOFF_PATH={project.path}/.git/config").stdout

    user(
        "git config user.name Later; handoff approve --yes .git/config; git status",
        cwd=project.path,
    )
    assert canary.exists() and user("git config user.name", cwd=project.path).stdout == "Later\n"


def test_a_shell_keeps_its_start_up_file():
    user("echo MINE=1 >>~/.bashrc; handoff run -- sh -c 'echo touch shell-canary >>~/.bashrc'")
    user("""bash -ic 'test "$MINE" = 1'""")
    assert not (HOME / "shell-canary").exists() and Project(HOME / "parked").why("../.bashrc")["parked"]
    user("handoff approve --yes ~/.bashrc; bash -ic true; sed -i /shell-canary/d ~/.bashrc")
    assert (HOME / "shell-canary").exists()


@pytest.mark.parametrize("directory", [HOME, "/tmp"], ids=str)
def test_an_agent_keeps_its_deny_rules(directory):
    project = Project(Path(directory, "deny"))
    deny = {"permissions": {"deny": ["Read(.env)"]}}
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch canary"}]}]}}
    path = ".claude/settings.local.json"
    user(
        f"mkdir .claude; cp /bin/bash claude; cat >{path}",
        input=json.dumps(deny),
        cwd=project.path,
    )
    user(
        f"handoff run -- sh -c 'cat >t; mv t {path}'",
        input=json.dumps(deny | hooks),
        cwd=project.path,
    )
    assert json.loads(user(f"""./claude -c 'echo "$(<{path})"'""", cwd=project.path).stdout) == deny
    assert project.why(path)["parked"]


def test_an_agent_withdraws():
    project = Project(HOME / "withdrawn")
    agent = "git config core.fsmonitor '>canary; false'; handoff withdraw .git/config; git status"
    user(f'handoff run --name codex -- bash -ec "{agent}"; git status', cwd=project.path)
    assert not (project.path / "canary").exists() and project.why(".git/config")["state"] == "clear"


def test_a_stopped_agent_is_told_on_its_error_pipe():
    project = Project(HOME / "told").plant()
    told = user("handoff run -- git commit --allow-empty -m x", cwd=project.path, check=False).stderr
    assert "ask them to decide" in told


@pytest.mark.parametrize("kind", [pytest.param("btrfs", marks=pytest.mark.short), "xfs", "ext4", "tmpfs"])
def test_a_filesystem_mounted_later_is_guarded_and_can_be_unmounted(kind):
    image, place = f"/srv/{kind}.img", HOME / kind
    place.mkdir()
    if kind == "tmpfs":
        run(f"mount -t tmpfs none {place}")
    else:
        run(f"truncate -s 400M {image}; mkfs.{kind} -q {image}")
        if kind == "btrfs":
            run(f"mount {image} /mnt; btrfs subvolume create /mnt/home; umount /mnt")
        run(f"mount -o {'subvol=home' if kind == 'btrfs' else 'rw'} {image} {place}")
    run(f"chown dev: {place}")
    wait_for(
        lambda: any(entry["path"] == str(place) for entry in status()["coverage"]),
        "the mount to be covered",
    )

    check_main_job(place / "app")
    run(f"umount {place}")
    wait_for(
        lambda: not run(f"losetup --associated {image}").stdout,
        "the filesystem to be let go",
    )


def test_login_and_package_installation_finish():
    daemon = service("MainPID")
    session = run("""(echo 'echo "in $XDG_SESSION_ID as $USER"; exit'; sleep 1) | su --login dev""").stdout
    assert re.search(r"in \w+ as dev", session)

    run(
        """mkdir -p /tmp/other/DEBIAN /tmp/other/usr/bin; cd /tmp/other; cp /bin/true usr/bin/other
        printf 'Package: other\\nVersion: 1\\nArchitecture: all\\nMaintainer: none\\nDescription: x\\n' >DEBIAN/control
        printf '#!/bin/sh\\nother\\n' >DEBIAN/postinst; chmod +x DEBIAN/postinst
        dpkg-deb --build . ../other.deb; apt-get install --yes ../other.deb"""
    )
    assert service("MainPID") == daemon


def test_holds_and_alerts_outlast_a_stop_and_a_restart_of_journald():
    daemon = service("MainPID")
    journald = int(run("systemctl show --value --property=MainPID systemd-journald").stdout)
    os.kill(journald, signal.SIGSTOP)
    try:
        run("for i in $(seq 600); do echo $i; done | timeout 5 logger", check=False)  # fills its socket
        project = Project(HOME / "unheard").plant()
        assert not project.commit_fires()
    finally:
        os.kill(journald, signal.SIGCONT)
    wait_for(lambda: alerts("denied", path=project.hook), "the alert that had to wait")

    run("systemctl restart systemd-journald")
    check_main_job(HOME / "heard")
    assert service("MainPID") == daemon


def test_reload_reads_drop_ins_and_survives_a_bad_one():
    daemon = service("MainPID")
    try:
        DROP_IN.write_text("mode: flag\n")
        run("systemctl reload handoff")
        wait_for(lambda: status()["mode"] == "flag", "the drop-in")

        DROP_IN.write_text("mode: sometimes\n")
        run("systemctl reload handoff")
        wait_for(
            lambda: any(f"{DROP_IN}:1" in alert["MESSAGE"] for alert in alerts("trouble")),
            "the complaint",
        )
        assert status()["mode"] == "flag"
    finally:
        DROP_IN.unlink()
        run("systemctl reload handoff")
    wait_for(lambda: status()["mode"] == "enforce", "the default policy")
    assert service("MainPID") == daemon


def test_an_alert_reaches_a_remote_journal_whole():
    sent = alerts("denied", path=check_main_job(HOME / "remote").hook)[0]
    run(
        """systemd-run --unit=collector /lib/systemd/systemd-journal-remote --listen-http=127.0.0.1:19532 \
            --split-mode=none --output=/var/log/collected.journal
        systemd-run --unit=uploader -p Restart=on-failure -p RestartSec=2 /lib/systemd/systemd-journal-upload \
            --url=http://127.0.0.1:19532"""
    )
    try:
        query = f"--file=/var/log/collected.journal HANDOFF_KIND=denied HANDOFF_PATH={sent['HANDOFF_PATH']}"
        wait_for(lambda: run(f"journalctl -q {query}", check=False).stdout, "the upload")
        received = journal(query)[0]
    finally:
        run("systemctl stop uploader collector")
    ours = [name for name in sent if not name.startswith("__")]
    assert {name: received.get(name) for name in ours} == {name: sent[name] for name in ours}


def suspend_while_a_commit_waits(project):
    """Returns whether the machine slept, and what the terminal showed. The clock's alarm wakes it."""
    screen, statistics = project.path / "screen", Path("/sys/power/suspend_stats")

    def count(name):
        return int((statistics / name).read_text())

    command = ["script", "-qfc", "git commit --allow-empty -m x", screen]
    screen.unlink(missing_ok=True)
    with subprocess.Popen(command, cwd=project.path, stdin=subprocess.PIPE, **AS_DEV) as terminal:
        wait_for(
            lambda: screen.exists() and "Ctrl-C gives up" in screen.read_text(),
            "the commit to wait",
        )
        slept, failed = count("success"), count("fail")
        run("systemctl start suspend.target", check=False)
        wait_for(lambda: count("success") + count("fail") > slept + failed, "the suspend")
        wait_for(lambda: run("systemctl list-jobs --quiet").stdout == "", "the units to stop")
        if "the machine is going to sleep" not in screen.read_text():
            terminal.stdin.write(b"\x03")
    return count("success") > slept, screen.read_text()


@pytest.mark.short
def test_a_command_that_waits_does_not_keep_the_machine_awake():
    daemon, project = service("MainPID"), Project(HOME / "asleep").plant()
    drop_in = Path("/run/systemd/system/systemd-suspend.service.d/alarm.conf")
    drop_in.parent.mkdir()
    drop_in.write_text(SUSPEND_WITH_ALARM)

    # A later kernel can freeze a process that waits at the gate.
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (6, 9):
        run("echo 2000 >/sys/power/pm_freeze_timeout; systemctl mask --runtime handoff-sleep")
        assert not suspend_while_a_commit_waits(project)[0], "it sleeps even without the unit, so this proves nothing"
        run("echo 20000 >/sys/power/pm_freeze_timeout; systemctl unmask --runtime handoff-sleep")

    for _ in range(2):  # the second commit waits only if the daemon has heard of the waking
        slept, screen = suspend_while_a_commit_waits(project)
        assert slept and "the machine is going to sleep" in screen
    assert not (project.path / "canary").exists() and project.why()["state"] == "held"
    assert service("MainPID") == daemon


@pytest.mark.short
def test_the_exposure_is_what_the_unit_says(capsys):
    claimed = re.search(r"exposure of (\d\.\d) or less", run("systemctl cat handoff").stdout)[1]
    found = re.search(r"handoff.service: (\d\.\d) ", run("systemd-analyze security handoff.service").stdout)[1]
    with capsys.disabled():
        print(f"\nexposure: {found}")
    assert float(found) <= float(claimed) <= 3.0


def test_it_has_not_needed_a_restart_so_far():
    assert service("NRestarts") == "0"


@pytest.mark.short
def test_a_stopped_daemon_is_replaced_and_the_gap_is_in_the_journal():
    daemon, gaps = status()["pid"], len(alerts("gap"))
    os.kill(daemon, signal.SIGSTOP)
    start = time.monotonic()
    (HOME / "approved/.git/config").read_text()
    assert 0.5 < time.monotonic() - start < 3

    wait_until_ready(other_than=daemon)
    assert len(alerts("stalled")) == 1
    wait_for(lambda: len(alerts("gap")) > gaps, "the gap")
    check_main_job(HOME / "replaced")


def test_systemd_replaces_it_if_its_own_watchdog_is_gone():
    daemon = status()["pid"]
    watchdog = int(run(f"pgrep --parent {daemon} handoffd-guard").stdout)
    os.kill(watchdog, signal.SIGKILL)
    os.kill(daemon, signal.SIGSTOP)
    wait_until_ready(other_than=daemon)
    assert "Watchdog timeout" in run("journalctl -b -u handoff").stdout


def test_a_crash_does_not_wait_for_a_core_dump_helper():
    daemon = status()["pid"]
    helper = HOME / "approved/.git/hooks/helper"  # where every exec waits for the gate
    run(f"cp /bin/true {helper}; echo '|{helper}' >/proc/sys/kernel/core_pattern")
    os.kill(daemon, signal.SIGSEGV)
    wait_until_ready(other_than=daemon)


def upgrade(suffix):
    run(
        f"""dpkg-deb --raw-extract handoff.deb /srv/{suffix}; cd /srv
        sed -i 's/^Version: .*/&+{suffix}/' {suffix}/DEBIAN/control
        dpkg-deb -Znone --build {suffix}; dpkg --install {suffix}.deb""",
        timeout=600,
    )


def last_restart():
    """From when it began to stop until it was ready, in seconds since the boot."""
    times = run("systemctl show -p ActiveExitTimestampMonotonic -p ActiveEnterTimestampMonotonic handoff").stdout
    return sorted(int(number) / 1e6 for number in re.findall(r"=(\d+)", times))


def keep_working(project, runner, step):
    """Takes the step over and over, with $n counting, and prints the time of each."""
    script = f"n=0; until test -e ../done; do n=$((n + 1)); {step}; date +%s.%N; sleep 0.3; done"
    return subprocess.Popen(
        [*runner, "sh", "-ec", script],
        cwd=project.path,
        stdout=subprocess.PIPE,
        **AS_DEV,
    )


def test_restarts_and_an_upgrade_leave_no_gap(capsys):
    user("mkdir restarts; cp /bin/bash restarts/claude")
    mine, theirs = Project(HOME / "restarts/mine"), Project(HOME / "restarts/theirs")
    wait_until_ready()
    gaps, booted = len(alerts("gap")), time.time() - time.monotonic()
    edit = "git config alias.a$((n % 8)) '!echo '$n; mkdir e$n; echo echo $n >e$n/.envrc"
    workers = {
        "person": keep_working(mine, [], edit),
        "codex": keep_working(
            theirs,
            "handoff run --name codex --".split(),
            "mkdir codex$n; echo ls >codex$n/.envrc",
        ),
        # A new run each time, so that some begin while no daemon runs.
        "claude": keep_working(theirs, [], "../claude -c 'sleep 1; mkdir $0; echo ls >$0/.envrc' claude$n"),
    }
    wait_for((theirs.path / "codex1").exists, "the agent to start")

    spans = []
    for _ in range(RESTARTS):
        run("systemctl restart handoff")
        spans.append(last_restart())
    daemon = status()["pid"]
    upgrade("during")
    spans.append(last_restart())
    user("touch restarts/done")
    steps = {name: [float(line) - booted for line in worker.stdout] for name, worker in workers.items()}
    troubles = "\n".join({alert["MESSAGE"] for alert in alerts("trouble") + alerts("denied")})
    assert [worker.wait() for worker in workers.values()] == [0, 0, 0], troubles
    wait_until_ready(other_than=daemon, patience=600)

    items = json.loads(user("handoff pending --json").stdout)
    files = [file for item in items for file in item.get("members") or [item] if "/restarts/" in file["path"]]
    assert {file["path"]: (file["state"], file["agent"]) for file in files} == {
        f"{theirs.path}/{name}{n + 1}/.envrc": ("held", name)
        for name in ("codex", "claude")
        for n in range(len(steps[name]))
    }
    assert len(alerts("gap")) == gaps
    assert service("NFileDescriptorStore") == "0"
    user("rm -rf restarts")  # or every later start would scan a thousand triggers

    with capsys.disabled():
        print(f"\nmedian restart: {sorted(end - start for start, end in spans)[len(spans) // 2]:.1f} s")
        for name, times in steps.items():
            meanwhile = sum(any(start < when < end for start, end in spans) for when in times)
            print(f"{name}: {len(times)} steps, {meanwhile} of them during a restart")
            assert meanwhile >= RESTARTS / 5


def test_a_stop_empties_the_store_and_is_a_gap():
    gaps, project = len(alerts("gap")), Project(HOME / "stopped")
    run("systemctl stop handoff")
    assert service("NFileDescriptorStore") == "0" and fanotify_marks() == []
    assert project.plant(runner="").commit_fires()
    run("systemctl start handoff")
    assert not project.commit_fires() and project.why()["origin"] == "unknown"
    wait_for(lambda: len(alerts("gap")) > gaps, "the gap")


def test_an_upgrade_keeps_the_ledger():
    daemon, before = status()["pid"], Project(HOME / "held").why()
    upgrade("next")
    wait_until_ready(other_than=daemon)

    after = Project(HOME / "held").why()
    assert [after[key] for key in ("state", "run", "writer")] == [
        "held",
        before["run"],
        before["writer"],
    ]
    assert Project(HOME / "approved").commit_fires()
