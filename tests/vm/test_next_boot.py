"""The second boot of the machine that test_service.py left."""

from pathlib import Path

from machine import HOME, Project, check_main_job, daemon_processes, fanotify_marks, journal, run, service
from machine import wait_until_ready


def test_the_shutdown_finished_with_the_daemon_on():
    messages = [entry["MESSAGE"] for entry in journal("-b -1 UNIT=handoff.service")]
    assert "handoff.service: Deactivated successfully." in messages[-3:]
    assert journal("-b -1 UNIT=reboot.target")


def test_it_started_before_user_sessions():
    assert run("systemctl is-system-running --wait").stdout == "running\n"
    sessions = run("systemctl show --value -p InactiveExitTimestampMonotonic systemd-user-sessions").stdout
    assert 0 < int(service("ActiveEnterTimestampMonotonic")) <= int(sessions)
    assert service("NRestarts") == "0"


def test_holds_and_approvals_outlast_the_reboot():
    wait_until_ready()
    assert not Project(HOME / "held").commit_fires()
    assert Project(HOME / "held").why()["agent"] == "codex"
    assert Project(HOME / "approved").commit_fires()
    assert Project(HOME / "before").commit_fires()


def test_a_new_hook_is_held():
    check_main_job(HOME / "rebooted")


def test_removal_leaves_no_process_or_mark():
    assert daemon_processes() and fanotify_marks()
    run("dpkg --remove handoff", timeout=600)
    assert daemon_processes() == fanotify_marks() == []
    assert Project(HOME / "held").commit_fires()
    assert any(Path("/var/lib/handoff").iterdir())

    run("dpkg --purge handoff", timeout=600)
    assert run("find /etc /run /usr /var/lib -name 'handoff*'").stdout == ""
