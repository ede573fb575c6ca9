"""Backups are whole: the person names the restic or borg in their home a viewer, and an agent gains nothing by it."""

import pytest
from harness import require
from harness.stories import HOOK, commit
from harness.terminal import Terminal

RESTIC = {"RESTIC_PASSWORD": "test", "RESTIC_REPOSITORY": "../backup"}
BORG = {"BORG_REPO": "../backup"}


def install(box, name, directory="bin"):
    box.host(f'install -D "$(command -v {name})" ~/{directory}/{name}')
    return box.home / directory / name


def reads(actor, program, **how):
    return actor([program, HOOK], check=False, **how).returncode == 0


@pytest.fixture
def cat(box, daemon, agent, canary):
    """A held hook, and alice's own copy of cat. In ~/bin, an agent's change to that would itself be held."""
    box.repo()
    daemon.start("{}")
    agent.write(HOOK, canary.script, mode=0o755)
    return install(box, "cat", "tools")


def test_restic_backs_up_a_held_hook_once_it_is_named(box, daemon, host, agent, handoff, why, canary):
    require("restic")

    def story():
        box.repo()
        agent.write(HOOK, canary.script, mode=0o755)
        commit(box)

    box.rehearse(story)
    daemon.start()
    story()
    restic = install(box, "restic", "tools")
    host([restic, "init"], env=RESTIC)
    done = host([restic, "backup", ".git/hooks"], env=RESTIC, check=False)
    assert done.returncode == 3 and "pre-commit" in done.stderr

    handoff("viewer", "add", restic)
    daemon.restart()
    host([restic, "backup", ".git/hooks"], env=RESTIC)
    assert host([restic, "dump", "latest", f"/{HOOK}"], env=RESTIC).stdout == canary.script
    assert why(HOOK)["state"] == "held" and not commit(box) and not canary.fired

    host(f"printf x >>{restic}")
    assert host([restic, "backup", "--force", ".git/hooks"], env=RESTIC, check=False).returncode == 3


def test_borg_backs_up_a_held_pth_that_its_python_would_load_and_does_not_run_it(
    box, daemon, host, agent, handoff, canary
):
    """The layout is that of pipx: a link to a script, whose interpreter is a venv's."""
    require("borg")
    venv, borg = box.home / "venv", box.home / "bin/borg"

    def story():
        host(f"/usr/bin/python3 -m venv --without-pip --system-site-packages {venv}")
        host(f"sed '1c#!{venv}/bin/python -E' $(command -v borg) >{venv}/bin/borg; chmod +x {venv}/bin/borg")
        host(f"mkdir ~/bin; ln -s {venv}/bin/borg {borg}")
        pth = host(f"{venv}/bin/python -m site --user-site").stdout.strip() + "/planted.pth"
        agent.write(pth, canary.python)
        host([borg, "--version"], check=False)
        return pth

    box.rehearse(story)
    daemon.start("park: false")
    pth = story()
    host([borg, "init", "--encryption=none"], env=BORG)
    done = host([borg, "create", "::before", pth], env=BORG, check=False)
    assert done.returncode == 1 and "planted.pth" in done.stderr

    assert handoff("viewer", "add", borg).stdout.startswith("~/venv/bin/borg ")
    host([borg, "create", "::after", pth], env=BORG)
    assert host([borg, "extract", "--stdout", "::after"], env=BORG).stdout == canary.python
    assert not canary.fired

    other = f"import os; os.open('{pth}', os.O_RDONLY | os.O_NOFOLLOW)"
    assert "PermissionError" in host([venv / "bin/python", "-c", other], check=False).stderr


def test_the_notice_says_how_and_the_waiting_read_goes_on(box, handoff, cat):
    terminal = Terminal(box, columns=120)
    terminal.type(f"{cat} {HOOK}")
    terminal.expect(f"paused cat .*to let it read held files: handoff viewer add {cat}")
    handoff("viewer", "add", cat)
    terminal.expect("echo fired")

    terminal.type(f"clear; sh {HOOK}")
    assert "viewer" not in terminal.expect("paused .*Ctrl-C gives up")


def test_viewers_are_listed_and_removed(box, host, handoff, alerts, cat):
    assert not reads(host, cat)
    handoff("viewer", "add", cat)
    assert reads(host, cat) and alerts("HANDOFF_KIND=relaxed", cat)
    assert [(viewer["path"], viewer["state"]) for viewer in handoff.json("viewer")] == [(str(cat), "same")]
    assert "~/tools/cat" in handoff("viewer", "list").stdout
    assert handoff.json("viewer", user=box.bob) == []
    assert "have not named" in handoff("viewer", "remove", cat, user=box.bob, check=False).stderr

    handoff("viewer", "remove", cat)
    assert not reads(host, cat) and handoff.json("viewer") == []


def test_a_viewer_is_bound_to_its_content_its_path_and_its_user(box, host, agent, handoff, canary, cat):
    handoff("viewer", "add", cat)
    host(f"mkdir ~/other; cp {cat} ~/other")
    assert not reads(host, box.home / "other/cat") and not reads(host, cat, user=box.bob)

    agent(f"cat /bin/sh >{cat}")
    assert not reads(host, cat) and not canary.fired
    assert handoff.json("viewer")[0]["state"] == "changed"
    assert "an agent wrote" in handoff("viewer", "add", cat, check=False).stderr


def test_a_shell_that_was_started_under_a_viewers_path_is_no_viewer(box, host, agent, handoff, canary, cat):
    handoff("viewer", "add", cat)
    agent(f"mv {cat} {cat}.real; cp /bin/sh {cat}")
    shell = host.spawn([cat, "-c", f"echo ready; read go; . {HOOK}"])
    assert shell.stdout.readline() == "ready\n"
    agent(f"mv {cat}.real {cat}")
    shell.communicate("go\n")
    assert shell.returncode != 0 and not canary.fired
    assert reads(host, cat)


def test_a_run_can_neither_name_a_viewer_nor_use_one(host, agent, handoff, cat):
    assert "may not name a viewer" in agent(["handoff", "viewer", "add", cat], check=False).stderr
    assert not reads(host, cat)
    handoff("viewer", "add", cat)
    assert "may not remove a viewer" in agent(["handoff", "viewer", "remove", cat], check=False).stderr
    assert reads(host, cat) and not reads(agent, cat)


def test_with_admin_approval_only_roots_viewers_count(box, daemon, host, handoff, cat):
    handoff("viewer", "add", cat)
    daemon.restart("approval: admin")
    assert not reads(host, cat)
    assert "only root may name a viewer" in handoff("viewer", "add", cat, check=False).stderr
    handoff("viewer", "add", cat, user=box.root)
    assert reads(host, cat)


def test_what_may_run_a_file_cannot_be_named(box, host, handoff, cat):
    host("mkdir ~/bin; ln -s /bin/bash ~/bin/restic; truncate -s 65M ~/bin/kopia; chmod +x ~/bin/kopia")
    host.write("~/bin/rclone", '#!/bin/sh\nexec /opt/rclone "$@"\n', mode=0o755)
    refusals = {
        install(box, "bash"): "may run what it reads",
        install(box, "python3"): "may run what it reads",
        install(box, "git"): "may run what it reads",
        box.home / "bin/restic": "bash may run what it reads",
        box.home / "bin/rclone": "only starts another program",
        box.home / "bin/kopia": "install it as root",
        box.home / "bin/absent": "No such file",
    }
    for program, cause in refusals.items():
        assert cause in handoff("viewer", "add", program, check=False).stderr
    assert "no program of yours" in handoff("viewer", "add", cat, user=box.bob, check=False).stderr
    assert handoff.json("viewer", user=box.root) == []
