"""Seeing all that a run did, and taking it back."""

import base64
import os

import pytest
from harness.stories import frozen
from harness.terminal import Terminal
from harness.trees import Shell, newest_run, tree_of

pytestmark = pytest.mark.checkpoints

LINES = "seq 1 20 >a"


@pytest.fixture
def project(box, daemon, host):
    box.repo()
    host(f"{LINES}; git add a; git commit -qm a")
    daemon.start()
    return box.project


def changes(box, run="last"):
    shown = box.handoff.json("diff", "--run", run)["changes"]
    return {os.path.relpath(change["path"], box.project): change for change in shown}


def test_a_run_is_shown_and_undone(project, host, agent):
    host("echo unsaved >>a; echo notes >untracked")
    said = agent("echo $HANDOFF_RUN >~/run; echo broken >a; rm untracked; echo new >new").stderr
    host(
        """echo mine >later; handoff diff --run $(<~/run) | grep -q broken
        handoff undo --yes $(<~/run); grep -q unsaved a; grep -q notes untracked; test ! -e new; test -e later"""
    )
    assert f"handoff diff --run {host('cat ~/run').stdout.strip()}" in said


@pytest.mark.parametrize("filesystem", [pytest.param(k, marks=pytest.mark.filesystem(k)) for k in ("tmpfs", "ext4")])
def test_every_kind_of_change_comes_back_and_goes_again(box, project, host, agent, handoff, filesystem):
    host(
        r"""mkdir -p d/e empty was-dir locked; echo f >d/e/f; echo g >d/g; chmod 750 d; chmod 600 d/g; echo x >was-dir/x
        printf 'a\0b' >bin; ln -s a link; echo m >mode; echo moved >old; echo w >was-file; echo 1 >one; echo 2 >two
        echo odd >$'odd\n\xff\e[2J'; printf 'crlf\r\n' >dos; echo l >locked/l; chmod 555 locked"""
    )
    before = tree_of(project)
    agent(
        r"""rm -rf d empty was-dir was-file odd*; printf 'c\0d' >bin; ln -sfn README link; chmod +x mode; mv old new
        echo file >was-dir; mkdir -p was-file made/deep; echo y >was-file/y; sed -i s/crlf/lf/ dos; touch temp; rm temp
        mv one t; mv two one; mv t two; chmod u+w locked; rm -r locked"""
    )
    after, shown = tree_of(project), changes(box)

    assert (shown["new"]["change"], shown["new"]["from"]) == ("renamed", str(project / "old")) and "old" not in shown
    assert (shown["mode"]["before"]["mode"], shown["mode"]["after"]["mode"]) == (0o644, 0o755)
    assert shown["bin"]["binary"] and shown["bin"]["diff"] is None and shown["link"]["after"]["type"] == "link"
    assert shown["dos"]["diff"] == "@@ -1,1 +1,1 @@\n-crlf\r\n+lf\r\n" and "temp" not in shown
    text = handoff("diff", "--run", "last", "--stat").stdout
    assert "old -> new" in text and "mode 644 -> 755" in text and "\x1b" not in text and "crlf" not in text
    (one,) = handoff.json("diff", "--run", "last", "bin")["changes"]
    assert base64.b64decode(one["before"]["data"]) == b"a\0b"

    assert "\x1b" not in handoff("undo", "--yes", "last").stdout
    assert tree_of(project) == before
    host("chmod u+w locked")
    handoff("undo", "--yes", "last")
    assert tree_of(project) == after


def test_a_later_edit_stays_and_a_conflict_changes_nothing(box, project, host, agent, handoff):
    host("cp a b")
    agent("sed -i s/^2$/agent/ a b; echo new >new; echo more >more")
    host("sed -i s/^19$/mine/ a; sed -i s/agent/both/ b; echo mine >>new")
    conflicted = box.read("b")

    done = handoff("undo", "--yes", "last", check=False)
    assert done.returncode == 1 and "conflict b: " in done.stdout and "conflict new: " in done.stdout
    assert box.read("a") == host("seq 1 20 | sed s/^19$/mine/").stdout
    assert (box.read("b"), box.read("new"), box.path("more").exists()) == (conflicted, "new\nmine\n", False)


def test_what_another_wrote_during_the_run_is_left(box, project, host, agent, handoff):
    run = Shell(agent)
    host("sed -i s/^19$/mine/ a; echo mine >mine; echo draft >draft; mkdir notes; echo n >notes/n")
    writer = Shell(host)
    writer.process.stdin.write("exec 3>>README; echo open >&3\n")
    writer(":")
    run("sed -i s/^2$/agent/ a; mv draft final; mv notes docs; echo new >new; echo agent >>README")
    run.end()
    writer.end()
    expected = tree_of(project)
    del expected["new"]

    assert "mine" not in changes(box) and changes(box)["a"]["shared"]
    assert "conflict a: someone else" in handoff("undo", "--yes", "last", check=False).stdout
    assert tree_of(project) == expected


def test_a_file_that_the_run_only_moved_or_uncovered_is_not_removed(box, project, host, agent, handoff):
    host("echo '*.env' >.gitignore; echo one >one.env; echo two >two.env; echo three >~/three; echo four >four")
    agent("mv one.env one; : >.gitignore; mv ~/three three; mv four five; echo a >>.gitignore")
    host("echo another >four")
    handoff("undo", "--yes", "last", check=False)
    names = ("one", "two.env", "three", "five", "four", ".gitignore")
    assert [box.read(name).strip() for name in names] == ["one", "two", "three", "four", "another", "*.env"]
    assert box.read("a").startswith("1\n2\n")


def test_a_file_that_the_run_made_git_ignore_still_comes_back(box, project, host, agent, handoff):
    host("echo notes >notes")
    agent("echo notes >.gitignore; echo broken >notes")
    handoff("undo", "--yes", "last")
    assert box.read("notes") == "notes\n" and not box.path(".gitignore").exists()


def test_only_the_named_paths_are_undone(box, project, host, agent, handoff):
    host("mkdir -p d/e; echo f >d/e/f; echo g >d/g")
    agent("rm -r d; echo broken >a")
    run = newest_run(box)
    handoff("undo", "--yes", run, "d/e/f")
    assert (box.read("d/e/f"), box.path("d/g").exists(), box.read("a")) == ("f\n", False, "broken\n")
    assert "changed nothing there" in handoff("undo", "--yes", run, "README", check=False).stderr


def test_it_outlives_the_project_and_leaves_branches(box, project, host, agent, handoff):
    agent("git checkout -qb topic; echo b >b; git add b; git commit -qm b")
    tip = host("git rev-parse topic").stdout
    assert f"topic: (none) -> {tip[:12]}" in handoff("undo", "--yes", "last").stdout
    assert host("git rev-parse topic").stdout == tip and not box.path("b").exists()

    before = tree_of(project)
    agent("rm -rf ~/app")
    handoff("undo", "--yes", handoff.json("runs", cwd="~/")[-1]["id"], cwd="~/")
    assert tree_of(project) == before


def test_it_asks_and_pages(box, project, agent, handoff):
    agent("echo broken >a")
    assert "add --yes" in handoff("undo", "last", check=False).stderr
    terminal = Terminal(box)
    terminal.type("PAGER='sed s/^/paged:/' handoff diff --run last")
    terminal.expect("paged:[^\n]*broken")
    for answer, result in (("n", "Nothing was changed"), ("y", "Took back 1 change")):
        assert box.read("a") == "broken\n"
        terminal.type("clear; handoff undo last")
        terminal.expect(r"restore +a.*Go ahead\? \[y/N\]$")
        terminal.type(answer)
        terminal.expect(result + r".*\n\$$")
    assert box.read("a").startswith("1\n2\n")


def test_what_lies_outside_or_is_not_covered_is_listed(box, daemon, host, agent, handoff):
    box.repo()
    host("echo build >.gitignore; mkdir build; echo t >build/tracked; git add -f build; seq 1 9999 >large")
    daemon.start("checkpoint_limits: {file_size: 1k}")
    agent("echo x | tee build/out build/tracked large ~/elsewhere ~/temp; rm ~/temp")

    shown = handoff.json("diff", "--run", "last")
    assert set(changes(box)) == {"build/tracked"}
    assert {entry["path"] for entry in shown["outside"]} == {str(box.path("build/out")), str(box.home / "elsewhere")}
    assert shown["uncovered"] == [{"path": str(box.path("large")), "reason": "it is too large to save"}]


def test_runs_are_found_by_project_and_time(box, project, host, agent, handoff):
    box.repo("~/other")
    host("mkdir sub")
    agent("echo x >kept; echo y >temp; rm temp; cp ../a t; mv t ../a", cwd="sub")
    agent("touch there", cwd="~/other")
    agent("touch home", cwd="~/")

    (here,) = handoff.json("runs", "--here")
    assert (here["project"], here["checkpoint"]) == (str(project), True)
    assert [file["path"] for file in handoff.json("files", "--net", "last", cwd="sub")] == [str(project / "sub/kept")]
    assert len(handoff.json("files", "last")) == 4
    assert len(handoff.json("runs", "--since", "1h")) == 3 and handoff.json("runs", "--since", "2999-01-01") == []
    host("mkdir ~/third")
    done = handoff("log", "--run", "last", cwd="~/third", check=False)
    assert done.returncode == 1 and "no agent has run in this project" in done.stderr


def test_a_run_may_undo_only_its_own_work(box, project, agent, handoff):
    agent("echo first >first")
    first = newest_run(box)
    assert "may not undo another's work" in agent(f"handoff undo --yes {first}", check=False).stderr
    agent("echo second >second; handoff undo --yes $HANDOFF_RUN")
    assert "you have no run" in handoff("undo", "--yes", first, user=box.bob, check=False).stderr
    assert "private" in handoff("undo", "--yes", first, user=box.root, check=False).stderr
    assert box.path("first").exists() and not box.path("second").exists()


def test_no_link_leads_an_undo_out_of_the_project(box, project, host, agent, handoff):
    host("mkdir d e ~/target; echo f | tee d/f e/f")
    agent("rm -r d e/f; ln -s ~/target d")
    first = newest_run(box)
    agent("rmdir e; ln -s ~/target e")
    assert "conflict e/f" in handoff("undo", "--yes", first, check=False).stdout
    assert box.read("d/f") == "f\n" and list((box.home / "target").iterdir()) == []


def test_triggers_come_first_and_are_rejected(box, project, host, agent, handoff, canary):
    host("echo 'make mine' >.envrc")
    config = box.read(".git/config")
    agent.write(".git/hooks/pre-commit", canary.script, mode=0o755)
    other = newest_run(box)
    agent("echo broken >a; git config core.fsmonitor ./x; echo ./x >>.envrc; echo ./x >>~/.bashrc")
    host("git status")

    text = handoff("diff", "--run", "last").stdout
    assert text.index("core.fsmonitor") < text.index("broken")
    handoff("undo", "--yes", "last")
    assert box.pending_paths() == {".git/hooks/pre-commit"}
    assert (box.read(".git/config"), box.read(".envrc")) == (config, "make mine\n")
    handoff("undo", "--yes", other)
    assert box.pending() == []


def test_the_persons_own_triggers_come_back_trusted(box, project, host, agent, handoff):
    host("mkdir .vscode hooks; echo 'make mine' >.envrc; git config core.hooksPath hooks")
    host.write("hooks/pre-commit", "#!/bin/sh\nmake check\n", mode=0o755)
    host.write(".vscode/tasks.json", '{"tasks": [{"command": "make", "runOptions": {"runOn": "folderOpen"}}]}')
    assert box.pending() == []
    agent("rm -rf .vscode hooks .envrc")
    handoff("undo", "--yes", "last")
    assert box.pending_paths() == set() and all(map(box.loads, (".envrc", "hooks/pre-commit", ".vscode/tasks.json")))


def test_an_approved_change_is_undone_to_what_was_trusted(box, project, host, agent, handoff):
    host("echo 'make mine' >.envrc")
    agent("echo 'make other' >.envrc")
    handoff("approve", "--yes", ".envrc")
    handoff("undo", "--yes", "last")
    assert box.read(".envrc") == "make mine\n" and box.pending_paths() == set()


@pytest.mark.parametrize("edit", [":", "echo 'make more' >>.envrc"], ids=["whole", "merged"])
def test_a_pending_trigger_that_an_undo_restores_is_still_pending(box, daemon, host, agent, handoff, canary, edit):
    def plant():
        box.repo()
        host("seq -f '# %g' 1 9 >.envrc")
        agent(f"sed -i '1i {canary.command}' .envrc")

    box.rehearse(lambda: (plant(), host("sh .envrc")))
    daemon.start()
    plant()
    agent("sed -i 1d .envrc")
    host(edit.replace("make", "true"))
    handoff("undo", "--yes", "last")

    assert canary.command in box.read(".envrc") and box.pending_paths() == {".envrc"}
    host("sh .envrc", check=False)
    assert not canary.fired


@pytest.mark.parametrize("rewrite", ["", "sed -i 1d first"], ids=["moved", "moved and rewritten"])
def test_a_file_that_was_moved_over_another_stays_if_it_cannot_go_back(box, project, host, agent, handoff, rewrite):
    host("mkdir sub; seq 1 5 >sub/mine; echo first >first")
    agent(f"mv sub/mine first; {rewrite}")
    host("rmdir sub")
    before = tree_of(project)
    done = handoff("undo", "--yes", "last", check=False)
    assert done.returncode == 1 and "cannot go back" in done.stdout
    assert tree_of(project) == before and "5" in box.read("first")


def test_files_are_listed_under_the_last_name_of_a_directory_that_is_gone(box, project, host, agent, handoff):
    agent("mkdir -p old/sub; echo x >old/sub/file")
    host("mv old new")
    before, shell = tree_of(project), Shell(agent)
    with frozen(box):
        shell("rm -r new/sub")
    shell.end()
    handoff("undo", "--yes", shell.run)
    assert tree_of(project) == before
