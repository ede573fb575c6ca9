"""The packages in packaging/, with the real rpm and pacman, on Debian 13."""

import pytest
from machine import (
    HOME,
    Project,
    alerts,
    check_main_job,
    daemon_processes,
    fanotify_marks,
    run,
    status,
    wait_until_ready,
)

RPM = ("rpm --install --nodeps handoff.rpm", "rpm --reinstall --nodeps handoff.rpm", "rpm --erase handoff")
PACMAN = ("pacman --noconfirm -Udd handoff.pkg.tar",) * 2 + ("pacman --noconfirm -R handoff",)


@pytest.mark.parametrize("name, commands", [("rpm", RPM), ("pacman", PACMAN)], ids=["rpm", "pacman"])
def test_it_installs_holds_is_replaced_with_no_gap_and_goes(name, commands):
    install, replace, remove = commands
    assert Project(HOME / f"before-{name}").plant(runner="").commit_fires(), "the payload does not fire with no daemon"
    run(f"{install}; systemctl daemon-reload; systemctl enable --now handoff", timeout=600)
    wait_until_ready()
    project = check_main_job(HOME / name)
    daemon, gaps = status(), len(alerts("gap"))
    assert (daemon["problems"], daemon["sockets"]) == ([], "alert")

    run(replace, timeout=600)
    wait_until_ready(other_than=daemon["pid"])
    assert not project.commit_fires() and len(alerts("gap")) == gaps

    run(f"{remove}; rm -r /var/lib/handoff", timeout=600)
    assert daemon_processes() == fanotify_marks() == []
    assert project.commit_fires()
    assert run("find /etc /usr -name '*handoff*'").stdout == ""
