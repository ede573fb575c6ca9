"""Checkpoints under the real units, where handoff-helper.service forks the helper."""

import json
import subprocess

import pytest
from machine import AS_DEV, HOME, Project, run, user, wait_for, wait_until_ready

WORK = "sed -i s/one/two/ a; rm -r notes; echo new >new; chmod 644 tool"
TREE = "find . -name .git -prune -o -printf '%p %m %l\\n' -type f -exec sha256sum {} + | sort"


@pytest.fixture(scope="module", autouse=True)
def package():
    run("dpkg --install handoff.deb", timeout=600)
    wait_until_ready()


def make_project(name):
    path = Project(HOME / name).path
    user("echo one >a; git add a; git commit -qm a; echo unsaved >>a; mkdir notes; echo mine >notes/n", cwd=path)
    user("echo : >tool; chmod 750 tool; ln -s a notes/link", cwd=path)
    return path


def assert_is_shown_and_undone(path, before):
    assert user(TREE, cwd=path).stdout != before
    assert "deleted  notes/n" in user("handoff diff --run last --stat", cwd=path).stdout
    user("handoff undo --yes last", cwd=path)
    assert user(TREE, cwd=path).stdout == before


def test_the_package_brings_libgit2():
    assert "libgit2-" in run("dpkg-query --show --showformat '${Depends}' handoff").stdout


def test_a_wrapped_run_is_undone():
    path = make_project("wrapped")
    before = user(TREE, cwd=path).stdout
    assert "handoff diff --run" in user(f"handoff run -- sh -c '{WORK}'", cwd=path).stderr
    assert_is_shown_and_undone(path, before)
    assert run(f"stat -c '%U %a' {HOME}/.local/state/handoff/checkpoints").stdout == "dev 700\n"


def test_a_recognised_run_is_undone():
    path = make_project("recognised")
    before = user(TREE, cwd=path).stdout
    user("cp /bin/bash ~/codex")

    def is_saved():
        return any(found["checkpoint"] for found in json.loads(user("handoff runs --here --json", cwd=path).stdout))

    with subprocess.Popen([HOME / "codex", "-c", f"read; {WORK}; exit"], cwd=path, stdin=-1, **AS_DEV):
        wait_for(is_saved, "the first checkpoint")
    assert_is_shown_and_undone(path, before)
