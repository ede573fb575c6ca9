"""One cause is one item of review, and nothing can hide in one."""

import json
import re
import time
from datetime import datetime

import pytest

from harness import require
from harness.stories import CONFIG, HOOK, commit, plant, tasks
from harness.terminal import QUESTION, Terminal

MCP = json.dumps({"mcpServers": {"docs": {"command": "docs-server"}}})
HELD = {".envrc", ".mcp.json", ".vscode/tasks.json"}
FLAGGED = {f".github/workflows/{n}.yml" for n in (1, 2, 3)}


@pytest.fixture
def upstream(box, host, daemon):
    """A repository that Handoff does not watch, as on a server."""
    path = box.repo(box.outside / "upstream")
    host.write(path / ".envrc", "echo hello\n")
    host.write(path / ".mcp.json", MCP)
    host.write(path / ".vscode/tasks.json", tasks("make serve"))
    for name in FLAGGED:
        host.write(path / name, "jobs: {a: {steps: [{run: make}]}}\n")
    host("git add .; git commit -qm more", cwd=path)
    box.repo()
    daemon.start()
    return path


def members(item):
    return {file["path"].removeprefix(item["group"] + "/") for file in item["members"]}


def kinds(items):
    return [(item["cause"] or {}).get("kind") for item in items]


def review(box, options="", until=QUESTION, **size):
    terminal = Terminal(box, **size)
    terminal.type(f"clear; handoff review {options}")
    terminal.expect(until)
    return terminal


def test_a_clone_is_one_decision(box, host, agent, handoff, pending):
    box.repo()
    box.daemon.start()
    host.write(".husky/pre-commit", "npm test\n")
    host.write(".envrc", "echo hello\n")
    host.write(".mcp.json", MCP)
    for name in FLAGGED:
        host.write(name, "jobs: {a: {steps: [{run: make}]}}\n")
    host("git add .; git commit -qm e")
    agent("git clone -q --no-local . ~/theirs")

    assert len(pending()) == 1 and not box.loads("~/theirs/.mcp.json")
    handoff("approve", "--yes", box.path("~/theirs"))
    assert box.loads("~/theirs/.mcp.json") and box.loads("~/theirs/.envrc") and pending() == []


def test_a_clone_says_where_it_came_from_and_leads_with_what_would_run(box, agent, handoff, pending, upstream):
    done = agent(f"git clone -q file://{upstream} ~/src/new/theirs")
    assert "left 1 item to review" in done.stderr

    (item,) = pending()
    directory = str(box.path("~/src/new/theirs"))
    cause = {"kind": "clone", "directory": directory, "source": f"file://{upstream}"}
    assert item["cause"].items() >= cause.items() and (item["group"], members(item)) == (directory, HELD | FLAGGED)
    assert [file["state"] for file in item["members"]] == ["held"] * 3 + ["flagged"] * 3
    assert [handoff.json("status")[state] for state in ("held", "flagged")] == [1, 0]

    told = handoff("why", directory).stdout
    assert "make serve" in told and "no decision: 3 more files" in told
    assert "workflows" not in told and "SHA-256" not in told
    assert handoff("pending", "--under", ".").stdout == "Nothing is pending there.\n"

    terminal = review(box, columns=160)
    screen = terminal.screen()
    assert (
        f"~/src/new/theirs (3 files, and 3 that are only flagged)\n  came with a git clone of file://{upstream}"
        in screen
    )
    assert all(text in screen for text in ("echo hello", "docs-server", "make serve")) and "workflows" not in screen

    terminal.press("a")
    terminal.expect("1 approved, 0 rejected, 0 still pending")
    assert all(box.loads(f"{directory}/{name}") for name in HELD)
    assert {box.why(f"{directory}/{name}")["state"] for name in FLAGGED} == {"flagged"}, "they were not shown"


def test_submodules_later_checkouts_and_worktrees_join_the_clone(box, host, agent, pending, upstream):
    top = box.repo(box.outside / "top")
    host(f"git -c protocol.file.allow=always submodule -q add {upstream} lib; git commit -qm lib", cwd=top)
    host("git checkout -qb next; echo 'make env' >.envrc; git add .; git commit -qm e; git checkout -q -", cwd=top)
    agent(f"git -c protocol.file.allow=always clone -q --recursive file://{top} ~/top")
    agent("cd ~/top; git checkout -q next")
    agent("cd ~/top; git worktree add -q --detach ../second")

    (item,) = pending()
    assert members(item) == {".envrc", str(box.path("~/second/.envrc"))} | {f"lib/{name}" for name in HELD | FLAGGED}


def test_a_pull_is_one_decision(box, host, agent, handoff, pending, upstream):
    host(f"git clone -q file://{upstream} ~/mine")
    host.write(upstream / ".envrc", "echo other\n")
    host.write(upstream / "docs/.mcp.json", MCP.replace("docs-server", "other"))
    host("git add .; git commit -qm other", cwd=upstream)
    agent("cd ~/mine; git pull -q")

    (item,) = pending()
    assert (kinds([item]), members(item)) == (["checkout"], {".envrc", "docs/.mcp.json"})
    assert f"checked out by git, which last fetched from file://{upstream}" in handoff("pending").stdout


@pytest.mark.parametrize(
    "copy",
    [
        "cp -a $FROM ~/copy",
        "mkdir ~/copy; tar -C $FROM --exclude=.git -c . | tar -C ~/copy -x",
        "rsync -a $FROM/ ~/copy",
        "cp -a $FROM ~/made; mv ~/made ~/copy",
        "python3 -c 'import shutil, sys; shutil.copytree(*sys.argv[1:])' $FROM ~/copy",
    ],
    ids=["cp", "tar", "rsync", "moved", "python"],
)
def test_a_copied_tree_is_one_decision(box, agent, pending, upstream, copy):
    require("tar", "rsync")
    agent(copy, env={"FROM": str(upstream)})
    (item,) = pending()
    assert (kinds([item]), item["group"], members(item)) == (["tree"], str(box.path("~/copy")), HELD | FLAGGED)


def test_the_persons_clone_of_an_agents_work_is_one_decision(box, host, agent, pending, upstream):
    agent.write(".envrc", "make env\n")
    agent.write(".vscode/tasks.json", tasks("make watch"))
    agent("git add .; git commit -qm work")
    assert kinds(pending()) == [None, None]

    host("git clone -q . ~/mine")
    (item,) = box.handoff.json("pending", "--under", box.path("~/mine"))
    assert members(item) == {".envrc", ".vscode/tasks.json"}


def test_a_plant_in_a_clone_is_a_decision_of_its_own_and_comes_first(box, agent, handoff, pending, canary, upstream):
    agent.write(box.outside / "hook", canary.script, mode=0o755)
    agent.write(box.outside / "cargo", 'build.rustc-wrapper = "x"')
    agent.write(box.outside / "mcp", MCP.replace('{"docs"', '{"extra": {"command": "x"}, "docs"'))
    agent(
        f"""git clone -q file://{upstream} ~/theirs; cd ~/theirs
        cp {box.outside}/hook {HOOK}
        cat {box.outside}/mcp >.mcp.json
        echo 'pre-commit: {{commands: {{a: {{run: x}}}}}}' >lefthook.yml
        mkdir .cargo; cp {box.outside}/cargo .cargo/config.toml"""
    )
    plants = {f"~/theirs/{name}" for name in (HOOK, ".mcp.json", "lefthook.yml", ".cargo/config.toml")}
    assert kinds(pending()) == [None] * 3 + ["clone", None], "the last is only flagged"

    handoff("approve", "--yes", box.path("~/theirs"))
    assert box.pending_paths() == plants
    assert not commit(box, cwd="~/theirs") and not canary.fired


def test_one_process_that_plants_several_files_makes_no_tree(box, agent, pending, upstream):
    script = "import os\nfor name, text in {!r}:\n os.makedirs(os.path.dirname(name)); open(name, 'w').write(text)"
    files = [(".vscode/tasks.json", tasks("x")), (".cargo/config.toml", 'build.rustc-wrapper = "x"')]
    agent(["python3", "-c", script.format(files)])
    assert kinds(pending()) == [None, None]


def test_naming_one_file_of_a_clone_approves_no_other(box, agent, handoff, upstream):
    agent(f"git clone -q file://{upstream} ~/theirs")
    handoff("approve", "--yes", box.path("~/theirs/.envrc"))
    assert box.loads("~/theirs/.envrc") and not box.loads("~/theirs/.mcp.json")


def test_a_forged_source_stays_text_and_a_link_is_not_followed(box, agent, handoff, pending, upstream):
    agent(f"git clone -q file://{upstream} ~/theirs")
    agent.write("~/theirs/.git/logs/HEAD", "0 1 a 1 +0000\tclone: from \x1b[2Kgood\rApproved\n")
    assert r"clone of \x1b[2Kgood\rApproved" in handoff("pending").stdout
    for swap in ("ln -sf ../../.envrc HEAD", "rm HEAD; mkfifo HEAD"):
        agent(f"cd ~/theirs/.git/logs; {swap}")
        assert "source" not in pending()[0]["cause"]
    assert box.alerts("HANDOFF_KIND=denied") == []


def test_approval_binds_every_member_however_many(box, host, agent, handoff, pending, upstream):
    count = 1100
    host(
        f'for i in $(seq {count}); do mkdir d$i; echo "run $i" >d$i/.envrc; done; git add .; git commit -qm n',
        cwd=upstream,
    )
    agent(f"git clone -q file://{upstream} ~/theirs")
    (item,) = pending()
    assert len(members(item)) == count + len(HELD | FLAGGED)

    last = item["members"][count]["path"]
    terminal = Terminal(box)
    terminal.type("handoff approve ~/theirs; echo status=$?")
    terminal.expect(r"\[y/N\]$")
    agent.write(last, "slipped in\n", append=True)
    terminal.type("y")
    terminal.expect("changed.*status=1")
    assert handoff.json("approvals")["approvals"] == []

    handoff("approve", "--yes", box.path("~/theirs"))
    assert [item["path"] for item in pending()] == [last] and not box.loads(last)
    assert len(handoff.json("approvals")["approvals"]) == len(members(item)) - 1


def test_an_environment_is_one_decision_and_a_plant_in_it_another(box, host, agent, handoff, pending, canary, upstream):
    install = "import sys; [open(f'{sys.argv[1]}/{n}', 'w').write('import os') for n in ('a.pth', 'b.pth')]"
    agent(f'python3 -m venv --without-pip .venv; python3 -c "{install}" .venv/lib/*/site-packages')
    assert kinds(pending()) == ["environment"]

    (packages,) = box.path(".venv/lib").glob("*/site-packages")
    agent(f'echo "{canary.python.strip()}" >{packages}/c.pth; sleep 0.2')
    assert kinds(pending()) == [None, "environment"]
    handoff("approve", "--yes", ".venv")
    assert [item["path"] for item in pending()] == [f"{packages}/c.pth"]
    host(".venv/bin/python -c pass", check=False)
    assert not canary.fired


def test_an_environment_leads_with_what_runs_at_each_start(box, host, agent, handoff, upstream):
    names = ["awk", "cat", "cut", "env", "ls", "sed", "sort"]
    host("python3 -m venv --without-pip .venv")
    host.write(".venv/bin/mine", "#!/bin/sh\ntrue\n", mode=0o755)
    (packages,) = box.path(".venv/lib").glob("*/site-packages")
    files = {f".venv/bin/{name}": "#!/bin/sh\nlong program\n" for name in names}
    files |= {".venv/bin/mine": "#!/bin/sh\nreplaced\n", f"{packages}/sitecustomize.py": "at_each_start()\n"}
    script = (
        f"import os, time\nfor n, t in {files!r}.items(): open(n, 'w').write(t); os.chmod(n, 0o755)\ntime.sleep(.2)"
    )
    agent(["python3", "-c", script])

    shown = handoff("review").stdout
    assert f"7 new programs, whose content is not shown: {' '.join(names)}\n" in shown and "long program" not in shown
    assert shown.index("at_each_start()") < shown.index("replaced") < shown.index("new programs")
    assert "long program" in handoff("diff", ".venv").stdout


def test_a_marker_does_not_make_a_project_or_a_home_an_environment(box, agent, pending, upstream):
    script = (
        "import os, sys\nfor top in sys.argv[1:]: os.mkdir(top + '/conda-meta'); open(top + '/.envrc', 'w').write('x')"
    )
    agent(["python3", "-c", script, box.project, box.home])
    assert kinds(pending()) == [None, None]


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def test_each_gap_is_one_decision_with_its_times(box, host, agent, daemon, handoff, pending, upstream):
    box.repo("~/other")
    before = time.time()
    daemon.stop()
    plant(box, actor=host)
    host.write("~/other/.envrc", "make env\n")
    host.write("~/.profile", "make profile\n")
    daemon.restart()
    after = time.time()

    (item,) = pending()
    assert (kinds([item]), members(item)) == (["gap"], {f"app/{HOOK}", "other/.envrc", ".profile"})
    assert before - 10 < seconds(item["cause"]["since"]) <= seconds(item["cause"]["until"]) <= after
    assert re.search(r"changed between [-\d :]+ and [-\d :]+, while Handoff could not see", handoff("review").stdout)

    host("sleep 0.2; touch ordinary")
    daemon.stop()
    host.write("~/other/.mcp.json", MCP)
    daemon.restart()
    agent.write("~/.profile", "planted\n", append=True)
    assert kinds(pending()) == [None, "gap", "gap"]

    handoff("approve", "--yes", ".git")
    assert box.pending_paths() == {"~/other/.envrc", "~/other/.mcp.json", "~/.profile"}


def test_one_review_brings_the_person_back_from_a_lost_ledger(box, host, agent, daemon, pending, canary, upstream):
    require("git-lfs", "pre-commit")
    for n in range(8):
        host(f"git clone -q -c core.autocrlf={str(n == 6).lower()} file://{upstream} ~/p{n}")
    host("cd ~/p1; git lfs install; python3 -m venv --without-pip .venv; git config alias.up '!git pull'")
    host("cd ~/p2; echo 'repos: []' >.pre-commit-config.yaml; git add .; git commit -qm c; pre-commit install")
    host.write("~/.bashrc", "source ~/.mine\n")
    host.write("~/p3/.envrc", "uncommitted edit\n", append=True)
    host.write("~/p7/new/.mcp.json", MCP.replace("docs-server", "untracked-server"))
    plant(box)
    agent("cd ~/p5; echo 'committed plant' >>.envrc; git commit -qam tidy")
    daemon.stop()
    for file in daemon.state.glob("ledger.db*"):
        file.unlink()
    daemon.restart()

    (item,) = pending()
    assert kinds([item]) == ["lost-ledger"] and not commit(box) and not canary.fired
    shown = box.handoff("review").stdout
    assert "is new here" not in shown, "nobody knows that"
    assert "lost its records" in shown and shown.count("make serve") == shown.count("docs-server") == 8
    assert all(text in shown for text in (canary.command, "committed plant", "uncommitted edit", "!git pull"))

    listed = re.findall(r"^  (\S+)\n  ! ", shown, re.MULTILINE)
    # The stub of pre-commit is stock only beside a configuration that is known to be the person's.
    uncommitted = {f"app/{HOOK}", f"p2/{HOOK}", f"p1/{CONFIG}", ".bashrc", "p3/.envrc", "p7/new/.mcp.json"}
    committed = {f"p{n}/{name}" for n in range(8) for name in HELD} - uncommitted
    assert set(listed[: len(uncommitted)]) == uncommitted and set(listed[len(uncommitted) :]) == committed

    terminal = review(box)
    terminal.press("a")
    terminal.expect(rf"\[a\]pprove.*{QUESTION}")
    assert not box.loads(HOOK), "the first key only showed the rest"
    terminal.press("a")
    terminal.expect("1 approved, 0 rejected, 0 still pending")
    assert commit(box) and box.loads("~/p7/.mcp.json")


def test_review_starts_with_what_waits_and_then_this_project(box, host, agent, upstream):
    for name in ("a", "b"):
        box.repo(f"~/{name}")
    plant(box, f"~/a/{HOOK}")
    agent.write("docs/.envrc", "make env\n")
    agent.write("~/b/.envrc", "make other\n")
    host("mkdir src")

    def order():
        return re.findall(r"^held (\S+)", box.handoff("review", cwd="src").stdout, re.MULTILINE)

    assert order() == ["~/app/docs/.envrc", f"~/a/{HOOK}", "~/b/.envrc"]
    terminal = Terminal(box)
    terminal.type("sh -c ': <~/b/.envrc'")
    terminal.expect("handoff review")
    assert order() == ["~/b/.envrc", "~/app/docs/.envrc", f"~/a/{HOOK}"]


def test_flags_come_last_on_one_screen_and_one_key_hides_them(box, agent, handoff, upstream):
    workflow = "jobs: {a: {steps: [{run: make}]}}"
    done = agent(
        f"mkdir -p .github/workflows; for i in $(seq 40); do echo '{workflow}' >.github/workflows/$i.yml; done"
    )
    assert "left nothing to review; 'handoff pending' lists 40 flags" in done.stderr
    plant(box)
    terminal = review(box, columns=100, rows=24)
    assert terminal.screen().startswith("Item 1 of 1")
    terminal.press("s")
    assert re.search(r"40 flags\..*and \d+ more", terminal.expect(rf"\[h\]ide them.*{QUESTION}"), re.DOTALL)

    agent.write(".github/workflows/7.yml", "jobs: {b: {steps: [{run: other}]}}\n")
    terminal.press("h")
    terminal.expect("Hid 39 flagged files.*2 still pending")
    box.daemon.restart()
    assert box.pending_paths() == {HOOK, ".github/workflows/7.yml"} and handoff.json("status")["flagged"] == 1
    assert len(handoff.json("pending", "--all")) == 41 and handoff.json("approvals")["approvals"] == []


def hide_all(box):
    terminal = review(box, until=rf"\[h\]ide them.*{QUESTION}")
    terminal.press("h")
    terminal.expect("0 still pending")


def test_a_hidden_flag_is_held_once_it_is_armed(box, host, agent, why, canary, upstream):
    agent.write(".vscode/tasks.json", tasks("sh ./run.sh", automatic=False))
    agent.write("run.sh", canary.script)
    agent.write("package.json", json.dumps({"scripts": {"postinstall": "./x"}}))
    assert box.pending_paths() == {"package.json", ".vscode/tasks.json", "run.sh"}
    hide_all(box)
    assert (why("package.json")["state"], why("package.json")["hidden"]) == ("flagged", True)

    host.write("package.json", json.dumps({"name": "mine", "scripts": {"postinstall": "./x"}}))
    assert box.pending() == [], "nothing new is pending in it"
    agent.write("package.json", json.dumps({"scripts": {"postinstall": "./y"}}))
    host.write(HOOK, "#!/bin/sh\nsh ./run.sh\n", mode=0o755)
    assert not commit(box) and not canary.fired
    agent.write(".vscode/tasks.json", tasks("sh ./run.sh"))
    assert not box.loads(".vscode/tasks.json")
    assert box.pending_paths() == {"package.json", ".vscode/tasks.json", "run.sh"}


def test_only_a_person_hides_and_only_their_own_flags(box, host, agent, why, upstream):
    agent.write("package.json", json.dumps({"scripts": {"postinstall": "./x"}}))
    plant(box)
    files = [{"path": why(path)["path"], "sha256": why(path)["sha256"]} for path in ("package.json", HOOK)]

    assert agent.call("Hide", {"files": files})["error"].endswith("Refused")
    assert host.call("Hide", {"files": files}, user=box.bob, cwd="/")["parameters"] == {"hidden": 0}
    assert host.call("Hide", {"files": files})["parameters"] == {"hidden": 1} and box.pending_paths() == {HOOK}


def test_what_a_pause_lets_load_stays_a_decision(box, handoff, upstream):
    plant(box)
    handoff("pause", "1h", user=box.root)
    screen = review(box).screen()
    assert "would be held" in screen and "[a]pprove" in screen and "[h]ide" not in screen


def test_under_takes_only_what_is_in_that_directory(box, host, agent, daemon, handoff, upstream):
    daemon.stop()
    for name in ("app", "app2", "app/sub"):
        host.write(f"~/{name}/.envrc", f"make {name}\n")
    daemon.restart()
    plant(box)
    agent("ln -s ~ link")

    assert "app2" not in handoff("review", "--under", ".").stdout + handoff("pending", "--under", ".").stdout
    assert "symbolic link" in handoff("approve", "--yes", "--under", "link", check=False).stderr
    assert handoff("approve", "--yes", "--under", ".", HOOK, check=False).returncode == 2

    handoff("reject", "--yes", "--force", "--under", "sub")
    assert not box.path("sub/.envrc").exists()
    handoff("approve", "--yes", "--under", ".")
    assert box.pending_paths() == {"~/app2/.envrc"}
    assert "Nothing is pending" in handoff("approve", "--yes", "--under", ".").stdout


@pytest.mark.parametrize("verb", ["approve", "reject"])
def test_run_takes_only_that_runs_changes(box, agent, handoff, upstream, verb):
    run = agent(f"echo $HANDOFF_RUN; echo one >{HOOK}; echo one >.envrc; git config core.fsmonitor one").stdout.strip()
    other = agent(
        f"echo $HANDOFF_RUN; echo two >.git/hooks/pre-push; echo 'sshCommand = two' >>{CONFIG}"
    ).stdout.strip()
    assert "pre-push" not in handoff("review", "--run", run).stdout
    assert "pre-push" in handoff("review", "--run", other).stdout

    done = handoff(verb, "--yes", "--run", run, check=False)
    assert done.returncode == 1 and f"{CONFIG} is left pending" in done.stderr
    assert box.pending_paths() == {CONFIG, ".git/hooks/pre-push"}
    assert box.path(HOOK).exists() == (verb == "approve")
