"""Installation from a clone, which is built in the guest."""

import json
from pathlib import Path

from machine import HOME, Project, check_main_job, daemon_processes, fanotify_marks, run, wait_until_ready


def test_it_works_with_the_checkout_deleted_and_uninstalls_cleanly():
    assert Project(HOME / "before").plant(runner="").commit_fires(), "the payload does not fire even with no daemon"
    run("git init -q; git add .; git -c user.name=Dev -c user.email=dev@example.invalid commit -qm all")
    run("git clone -q file:///srv/job /root/checkout; /root/checkout/dev install; rm -r /root/checkout", timeout=2000)
    wait_until_ready()

    project = check_main_job(HOME / "app")
    assert "decide with: handoff review" in run("journalctl -x HANDOFF_KIND=denied").stdout
    assert "handoff-sleep.service" in run("systemctl show --property=Wants sleep.target").stdout
    assert Path("/usr/local/share/man/man8/handoffd.8").exists()
    findings = json.loads(run("handoff doctor --json || true").stdout)
    hooks = [finding["message"] for finding in findings if finding["check"] == "hooks"]
    assert len(hooks) == 6 and all("present" in message for message in hooks), hooks

    run("./dev uninstall")
    assert daemon_processes() == fanotify_marks() == []
    assert project.commit_fires()
    assert run("find /etc /run /usr -name '*handoff*'").stdout == ""
    assert run("grep -rl 'agent-hooks tell' /etc || true").stdout == ""
    assert any(Path("/var/lib/handoff").iterdir())
