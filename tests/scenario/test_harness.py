"""The harness keeps its own promises, on which the safety of the machine depends."""

import os
from pathlib import Path

import pytest
from harness import is_alive
from harness.system import children, kill_children


@pytest.mark.parametrize("directory", ["/", "/tmp", "/home", "ASIDE", "LINK"])
def test_only_a_scratch_mount_may_be_watched(box, directory):
    (box.scratch / "link").symlink_to("/usr")
    assert not box.may_watch({"ASIDE": box.aside, "LINK": box.scratch / "link"}.get(directory, directory))
    assert box.may_watch(box.project)


def test_commands_run_as_an_ordinary_user_with_a_clean_environment(box, host, monkeypatch):
    monkeypatch.setenv("AI_AGENT", "1")
    assert host('id -un; echo ~bob "${AI_AGENT-unset}"; pwd').stdout.split() == [
        "alice",
        str(box.bob.home),
        "unset",
        str(box.project),
    ]
    assert str(box.home) not in Path(f"/proc/{os.getppid()}/root/etc/passwd").read_text()


def test_an_orphan_does_not_outlive_its_test(host):
    older = children()
    orphan = int(host("(setsid sleep 600 & echo $!)").stdout)
    assert is_alive(orphan)
    kill_children(older)
    assert not is_alive(orphan)


def test_a_rehearsal_needs_the_canary_and_leaves_nothing(box, host, canary):
    with pytest.raises(AssertionError, match="proves nothing"):
        box.rehearse(box.repo)
    box.rehearse(lambda: host(canary.command))
    assert not canary.fired
    assert not list(box.project.iterdir())


@pytest.mark.filesystem("ext4")
def test_the_scratch_mount_can_be_a_disk_filesystem(host):
    assert host("findmnt -no FSTYPE -T .").stdout == "ext4\n"
