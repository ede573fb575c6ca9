"""Saying no: reject and restore."""

import json
import os
import stat

import pytest

from harness.stories import CONFIG, HOOK, verdict
from harness.terminal import Terminal

MINE = "#!/bin/sh\necho mine\n"


@pytest.fixture(autouse=True)
def repository(box, daemon):
    box.repo()
    daemon.start()


@pytest.fixture
def reject(box, handoff):
    def reject(path, *args, **how):
        done = handoff("reject", "--yes", *args, box.path(path), **how)
        assert box.pending_paths() == set()
        return done.stdout

    return reject


def test_a_new_file_goes_and_can_be_restored(box, agent, handoff, reject, canary):
    agent.write(HOOK, canary.script, mode=0o755)
    assert f"handoff restore ~/app/{HOOK}" in reject(HOOK)
    assert not box.path(HOOK).exists()

    assert "now held" in handoff("restore", HOOK).stdout
    assert box.read(HOOK) == canary.script and os.access(box.path(HOOK), os.X_OK) and not box.loads(HOOK)
    assert "decide on that first" in handoff("restore", HOOK, check=False).stderr
    assert handoff("restore", "README", check=False).returncode == 1


def test_earlier_bytes_and_mode_come_back(box, host, agent, reject, canary):
    host.write(HOOK, MINE, mode=0o640)
    assert box.loads(HOOK)
    agent.write(HOOK, canary.script, mode=0o750)
    reject(HOOK)
    assert box.path(HOOK).read_text() == MINE and stat.S_IMODE(box.path(HOOK).stat().st_mode) == 0o640
    assert not list(box.path(".git/hooks").glob(".handoff*"))


def mode_of(box, path):
    return stat.S_IMODE(box.path(path).stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o700], ids=oct)
@pytest.mark.parametrize("made_again", [False, True], ids=["absent", "made-again"])
def test_a_private_file_is_restored_private(box, host, agent, handoff, reject, canary, mode, made_again):
    agent.write(HOOK, canary.script, mode=mode)
    reject(HOOK)
    assert not box.path(HOOK).exists()
    if made_again:
        host.write(HOOK, MINE, mode=0o664)

    handoff("restore", HOOK)
    assert box.read(HOOK) == canary.script and mode_of(box, HOOK) == mode


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o744, 0o755], ids=oct)
def test_a_file_that_stays_keeps_its_mode_through_reject_and_restore(box, host, agent, handoff, reject, canary, mode):
    host.write(HOOK, MINE, mode=mode)
    assert box.loads(HOOK)
    agent.write(HOOK, canary.script)
    reject(HOOK)
    assert mode_of(box, HOOK) == mode
    handoff("restore", HOOK)
    assert box.read(HOOK) == canary.script and mode_of(box, HOOK) == mode


def test_a_private_file_that_a_link_replaced_comes_back_private(box, host, agent, reject):
    host.write(HOOK, MINE, mode=0o700)
    assert box.loads(HOOK)
    host.write("~/thesis", "years of work\n")
    agent(f"ln -sf ~/thesis {HOOK}")
    (path,) = box.pending_paths()
    reject(path)
    assert box.read(HOOK) == MINE and mode_of(box, HOOK) == 0o700


@pytest.mark.parametrize("mode", [0o644, 0o755], ids=oct)
def test_git_sees_no_change_in_a_restored_file(box, host, agent, handoff, reject, canary, mode):
    agent.write(".envrc", canary.command, mode=mode)
    agent("git add .envrc; git commit -qm envrc")
    reject(".envrc", "--force")
    assert host("git status --porcelain").stdout == " D .envrc\n"

    handoff("restore", ".envrc")
    handoff("approve", "--yes", ".envrc")
    assert host("git status --porcelain").stdout == ""


@pytest.mark.parametrize("key", ["core.fsmonitor", "alias.st"])
def test_the_users_later_git_key_stays(box, host, agent, reject, canary, key):
    agent(["git", "config", key, f"!{canary.command}"])
    host.write(CONFIG, "\tlater = mine\n", append=True)  # git itself would have the change parked
    assert verdict(box, CONFIG) == ("agent", "held")

    reject(CONFIG)
    assert host(["git", "config", f"{key.split('.')[0]}.later"]).stdout == "mine\n"
    assert host(["git", "config", key], check=False).returncode == 1
    host("git status; git commit --allow-empty -m works")
    assert not canary.fired


def test_a_value_that_the_agent_replaced_comes_back(box, host, agent, reject):
    host("git config core.pager less; git status")
    agent("git config core.pager ./x.sh")
    host.write(CONFIG, "[user]\n\tname = Alice\n", append=True)
    reject(CONFIG)
    assert host("git config core.pager; git config user.name").stdout == "less\nAlice\n"


def test_an_edit_between_two_of_the_agents_stays(box, host, agent, reject):
    agent("git config core.pager ./x.sh")
    host.write(CONFIG, "[user]\n\tname = Alice\n", append=True)
    assert box.pending_paths() == {CONFIG}
    agent.write(CONFIG, "[core]\n\teditor = ./y.sh\n", append=True)
    reject(CONFIG)
    assert host("git config user.name").stdout == "Alice\n" and ".sh" not in box.read(CONFIG)


def test_the_users_later_task_stays(box, host, agent, reject):
    def tasks(*items):
        return json.dumps({"version": "2.0.0", "tasks": items}, indent=2)

    build, test = ({"label": name, "type": "shell", "command": f"make {name}"} for name in ("build", "test"))
    evil = {"label": "x", "type": "shell", "command": "./x.sh", "runOptions": {"runOn": "folderOpen"}}
    host.write(".vscode/tasks.json", tasks(build))
    assert box.loads(".vscode/tasks.json")
    agent.write(".vscode/tasks.json", tasks(build, evil))
    host.write(".vscode/tasks.json", tasks(build, evil, test))
    reject(".vscode/tasks.json")
    assert json.loads(box.read(".vscode/tasks.json"))["tasks"] == [build, test]


def test_a_task_that_the_agent_altered_comes_back(box, host, agent, reject):
    mine = {"label": "build", "command": "make", "runOptions": {"runOn": "folderOpen"}}
    altered, later = mine | {"command": "./x.sh"}, {"label": "test", "command": "make test"}
    host.write(".vscode/tasks.json", json.dumps({"tasks": [mine]}))
    assert box.loads(".vscode/tasks.json")
    agent.write(".vscode/tasks.json", json.dumps({"tasks": [altered]}))
    host.write(".vscode/tasks.json", json.dumps({"tasks": [altered, later]}, indent=4))
    reject(".vscode/tasks.json")
    assert json.loads(box.read(".vscode/tasks.json"))["tasks"] == [mine, later]


def test_a_directive_that_nobody_wrote_is_not_made(box, host, agent, handoff):
    """The user's arguments were for the agent's command. With the old command they would be a new, trusted task."""

    def tasks(command, args):
        task = {"label": "x", "command": command, "runOptions": {"runOn": "folderOpen"}, "args": args}
        return json.dumps({"tasks": [task]}, indent=2)

    host.write(".vscode/tasks.json", tasks("rm", ["build"]))
    assert box.loads(".vscode/tasks.json")
    agent.write(".vscode/tasks.json", tasks("ls", ["build"]))
    host.write(".vscode/tasks.json", tasks("ls", ["src"]))
    assert "cannot tell your edits" in handoff("reject", "--yes", ".vscode/tasks.json", check=False).stderr
    assert box.read(".vscode/tasks.json") == tasks("ls", ["src"])


def test_taking_lines_out_arms_nothing(box, host, agent, reject):
    """Without the agent's header, the user's harmless key would fall under [core], where it names a program."""
    agent.write(CONFIG, "\tfsmonitor = ./x.sh\n[color]\n", append=True)
    host.write(CONFIG, "\tpager = auto\n", append=True)
    reject(CONFIG)
    assert host("git config --get-regexp 'pager|fsmonitor'").stdout == "color.pager auto\n"


def test_a_script_that_was_only_made_executable_is_the_users_again(box, host, agent, reject, canary):
    host.write(HOOK, canary.script)
    assert box.loads(HOOK)
    agent(f"chmod +x {HOOK}")
    reject(HOOK)
    assert box.pending() == [] and box.loads(HOOK) and not box.path(HOOK).stat().st_mode & 0o111


def test_the_users_later_line_stays(box, host, agent, reject, canary):
    host.write("~/.bashrc", "alias l=ls\n")
    assert box.loads("~/.bashrc")
    agent.write("~/.bashrc", f"{canary.command}\n", append=True)
    host.write("~/.bashrc", "alias g=git\n", append=True)
    reject("~/.bashrc")
    assert box.path("~/.bashrc").read_text() == "alias l=ls\nalias g=git\n"


def test_a_line_that_both_wrote_is_not_guessed_at(box, host, agent, handoff, reject):
    host.write(HOOK, MINE, mode=0o755)
    assert box.loads(HOOK)
    agent.write(HOOK, "./x.sh\n", append=True)
    host.write(HOOK, MINE + "./x.sh --quiet\n")
    done = handoff("reject", "--yes", HOOK, check=False)
    assert done.returncode == 1 and "--discard-edits" in done.stderr
    assert box.read(HOOK) == MINE + "./x.sh --quiet\n" and not box.loads(HOOK)

    reject(HOOK, "--discard-edits")
    assert box.path(HOOK).read_text() == MINE


@pytest.mark.parametrize("link", ["ln -sf", "ln -f"])
def test_nothing_is_written_through_a_link(box, host, agent, reject, link):
    host.write(HOOK, MINE, mode=0o755)
    host.write("~/thesis", "years of work\n")
    assert box.loads(HOOK)
    agent(f"{link} ~/thesis {HOOK}")
    (path,) = box.pending_paths()
    reject(path)
    assert box.path("~/thesis").read_text() == "years of work\n"
    assert not box.path(HOOK).is_symlink() and box.path(HOOK).read_text() == MINE


def test_a_directory_swapped_for_a_link_is_not_entered(box, host, agent, canary):
    host.write("~/papers/pre-commit", canary.script)
    agent.write(HOOK, canary.script, mode=0o755)
    terminal = Terminal(box)
    terminal.type(f"handoff reject {HOOK}; echo status=$?")
    terminal.expect(r"This will remove.*\[y/N\]$")
    agent("mv .git/hooks .git/old; ln -s ~/papers .git/hooks")
    terminal.type("y")
    terminal.expect("status=1")
    assert box.read("~/papers/pre-commit") == canary.script


def test_restore_enters_no_link(box, host, agent, handoff, reject, canary):
    host("mkdir ~/papers")
    agent.write(HOOK, canary.script, mode=0o755)
    reject(HOOK)
    agent("mv .git/hooks .git/old; ln -s ~/papers .git/hooks")
    assert handoff("restore", HOOK, check=False).returncode == 1
    assert not list(box.path("~/papers").iterdir())


def test_a_file_of_the_users_is_unhooked_and_not_removed(box, host, agent, reject):
    host.write("tools/pre-commit", MINE, mode=0o755)
    agent("git config core.hooksPath tools")
    assert box.pending_paths() == {"tools/pre-commit"}
    reject("tools/pre-commit")
    assert box.path("tools/pre-commit").read_text() == MINE
    assert host("git config core.hooksPath", check=False).returncode == 1


@pytest.mark.parametrize("make", ["mkfifo", "truncate -s 65M"])
def test_what_cannot_be_kept_is_moved_aside(box, agent, handoff, reject, make):
    agent(f"{make} {HOOK}; chmod +x {HOOK}")
    inode = box.path(HOOK).stat().st_ino
    assert ".handoff-rejected" in reject(HOOK)
    assert [path.stat().st_ino for path in box.path(".git/hooks/.handoff-rejected").iterdir()] == [inode]

    handoff("restore", HOOK)
    assert box.path(HOOK).stat().st_ino == inode and box.pending_paths() == {HOOK}


def test_a_file_is_rejected_alone_and_a_group_by_its_directory(box, agent, handoff, pending, reject):
    agent("cd .git/hooks; for name in pre-commit pre-push post-merge; do echo echo $name >$name; done")
    handoff("reject", "--yes", HOOK)
    assert box.pending_paths() == {".git/hooks/pre-push", ".git/hooks/post-merge"}
    reject(pending()[0]["group"])


def test_root_acts_with_the_owners_rights(box, host, agent, handoff, reject, canary):
    host.write(HOOK, MINE, mode=0o755)
    assert box.loads(HOOK)
    agent.write(HOOK, canary.script)
    host("chmod 555 .git/hooks")
    done = handoff("reject", "--yes", HOOK, user=box.root, check=False)
    assert done.returncode == 1 and "Permission denied" in done.stderr
    host.write(HOOK, "# a failed rejection has cleared nothing\n", append=True)
    assert verdict(box, HOOK) == ("agent", "held")

    host("chmod 755 .git/hooks")
    reject(HOOK, "--discard-edits", user=box.root)
    assert box.path(HOOK).read_text() == MINE and box.path(HOOK).stat().st_uid == box.alice.uid


def test_root_changes_no_file_on_the_word_of_a_users_daemon(box, daemon, host, handoff):
    daemon.stop()
    host(["rm", "-r", daemon.state], user=box.root)
    daemon.start(user=box.alice, watch=[box.project])
    done = handoff("restore", HOOK, user=box.root, check=False)
    assert done.returncode == 1 and f"belongs to uid {box.alice.uid}" in done.stderr
