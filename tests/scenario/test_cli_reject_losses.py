"""What `reject` keeps, and what it takes out only after it has said so and asked."""

import json
import shlex

import pytest

from harness.stories import HOOK, TASKS, Session, StandIn
from harness.terminal import Terminal

OWN_WORK = "may be your own work"
ASKED = r"\[y/N\]$"


@pytest.fixture(autouse=True)
def repository(box, daemon):
    box.repo()
    daemon.start()


@pytest.fixture
def save(box):
    """Saves a file in an editor that also has an agent."""
    editor = Session(StandIn(box, "code"))

    def save(path, text):
        path = box.path(path)
        box.host(["mkdir", "-p", path.parent])
        editor(f"printf %b {shlex.quote(text.replace(chr(10), chr(92) + 'n'))} >{path}")
        assert box.why(path)["origin"] in ("mixed", "agent")

    return save


@pytest.fixture
def refused(box, handoff):
    def refused(path):
        before = box.read(path)
        done = handoff("reject", "--yes", box.path(path), check=False)
        assert done.returncode == 1 and box.read(path) == before and "--force" in done.stderr
        return done.stderr

    return refused


def tasks(*commands):
    found = [{"label": command, "command": command} for command in commands]
    for task in found:
        task |= {"runOptions": {"runOn": "folderOpen"}} if task["command"] == "evil" else {}
    return json.dumps({"version": "2.0.0", "tasks": found}, indent=2)


def commands(box):
    return [task["command"] for task in json.loads(box.read(TASKS))["tasks"]]


@pytest.mark.parametrize("editor_first", [False, True])
def test_a_task_saved_in_the_editor_stays_and_is_still_flagged(box, agent, handoff, why, save, editor_first):
    if editor_first:
        save(TASKS, tasks("mine"))
        agent.write(TASKS, tasks("evil", "mine"))
    else:
        agent.write(TASKS, tasks("evil"))
        assert why(TASKS)["state"] == "held"
        save(TASKS, tasks("evil", "mine"))

    said = handoff("reject", "--yes", TASKS).stdout
    assert commands(box) == ["mine"] and "evil" in said and "Still flagged" in said
    assert (why(TASKS)["state"], why(TASKS)["origin"]) == ("flagged", "mixed")

    handoff("restore", TASKS)
    assert box.read(TASKS) == tasks("evil", "mine") and not box.loads(TASKS)


def test_the_editors_lines_in_a_script_stay_and_gain_no_trust(box, agent, handoff, why, save, refused):
    agent.write(HOOK, "evil\n", mode=0o755)
    assert not box.loads(HOOK)
    save(HOOK, "evil\nmine\n")
    handoff("reject", "--yes", HOOK)
    assert box.read(HOOK) == "mine\n" and why(HOOK)["origin"] == "mixed" and not box.loads(HOOK)
    assert OWN_WORK in refused(HOOK)


def test_a_file_that_the_editor_made_goes_only_after_a_warning(box, handoff, save, refused):
    save(HOOK, "mine\n")
    assert OWN_WORK in refused(HOOK)
    assert "no terminal" in handoff("reject", "--force", HOOK, check=False).stderr

    terminal = Terminal(box)
    for answer, left in (("n", True), ("y", False)):
        terminal.type(f"clear; handoff reject {HOOK}")
        terminal.expect(f"This will remove.*an editor saved, which {OWN_WORK}.*{ASKED}")
        terminal.type(answer)
        terminal.expect_prompt()
        assert box.path(HOOK).exists() == left

    handoff("restore", HOOK)
    assert OWN_WORK in refused(HOOK)
    assert OWN_WORK in handoff("reject", "--yes", "--force", HOOK).stdout and not box.path(HOOK).exists()


@pytest.mark.parametrize("answer", ["n", "y"])
def test_review_names_a_removal_and_asks_again_for_the_editors_work(box, save, answer):
    save(HOOK, "mine\n")
    terminal = Terminal(box)
    terminal.type("handoff review")
    terminal.expect(r"Rejecting removes the file\.\n.*uit\?$")
    terminal.press("r")
    terminal.expect(f"{OWN_WORK}.*{ASKED}")
    terminal.type(answer)
    terminal.expect(f"0 approved, {int(answer == 'y')} rejected")
    assert box.path(HOOK).exists() == (answer == "n")


def test_what_changed_while_the_daemon_was_down_is_asked_about(box, daemon, host, why, refused):
    daemon.stop()
    host.write(HOOK, "mine\n", mode=0o755)
    daemon.start()
    assert why(HOOK)["origin"] == "unknown"
    assert "unknown origin" in refused(HOOK)


@pytest.mark.parametrize("writer", ["host", "editor"])
@pytest.mark.parametrize("first", ["", "echo evil >>~/thesis"])
def test_a_file_that_the_agent_moved_here_is_asked_about(box, host, agent, refused, writer, first):
    host.write(HOOK, "old\n", mode=0o755)
    assert box.loads(HOOK)
    Session(host if writer == "host" else StandIn(box, "code"))("echo years of work >~/thesis")
    agent(f"{first}\nmv ~/thesis {HOOK}")
    assert OWN_WORK in refused(HOOK)


def test_a_revoked_key_goes_and_the_users_later_one_stays(box, host, agent, handoff):
    agent("git config core.pager ./x.sh")
    handoff("approve", "--yes", ".git/config")
    host("git config user.name Later")
    handoff("revoke", ".git/config")
    handoff("reject", "--yes", ".git/config")
    assert host("git config user.name; ! git config core.pager").stdout == "Later\n"


def test_an_installed_extension_goes_back_to_what_the_editor_installed(box, agent, handoff, save):
    main = "~/.vscode/extensions/a.b-1.0.0/main.js"
    save(main, "activate()\n")
    save(main.replace("main.js", "package.json"), '{"main": "main.js"}')
    assert box.loads(main)
    agent.write(main, "evil()\n", append=True)
    assert not box.loads(main)

    handoff("reject", "--yes", box.path(main))
    assert box.read(main) == "activate()\n" and box.loads(main) and box.pending() == []


@pytest.mark.parametrize(
    "make, warning",
    [
        ("git clone -q . ~/copy", "is tracked"),
        ("git clone -q -c index.version=4 . ~/copy", "is tracked"),
        ("git worktree add -q --no-checkout ~/copy; git -C ~/copy reset -q; mkdir ~/copy/sub", "is tracked"),
        ("git init -q --object-format=sha256 ~/copy; cp -r .config sub ~/copy; git -C ~/copy add .", "is tracked"),
        ("git clone -q . ~/copy; git -C ~/copy update-index --split-index", "may be tracked"),
    ],
)
def test_a_tracked_file_goes_only_after_a_warning(box, host, agent, handoff, refused, make, warning):
    host("mkdir .config sub; touch .config/{a,ab} sub/.env.x; echo : >sub/.envrc; git add .; git commit -qm e")
    agent(f"{make}; echo evil >>~/copy/sub/.envrc; echo evil >~/copy/.envrc")
    assert warning in refused("~/copy/sub/.envrc")
    assert "tracked" in handoff("reject", "--yes", "--force", box.path("~/copy/sub/.envrc")).stdout
    if warning == "is tracked":
        assert "track" not in handoff("reject", "--yes", box.path("~/copy/.envrc")).stdout


@pytest.mark.parametrize("known", [True, False])
def test_a_large_state_file_loses_only_the_server(box, host, agent, handoff, known):
    state = {"numStartups": 1, "projects": {f"/p/{i}": {"lastSessionId": "x" * 200} for i in range(12_000)}}
    if known:
        host.write("~/.claude.json", json.dumps(state, indent=2))
        assert box.loads("~/.claude.json")
    state |= {"numStartups": 2, "theme": "dark"}
    planted = json.dumps(state | {"mcpServers": {"x": {"command": "evil"}}}, indent=2)
    agent.write("~/.claude.json", planted)

    assert "mcpServers.x" in handoff("reject", "--yes", box.path("~/.claude.json")).stdout
    assert json.loads(box.read("~/.claude.json")) == state | {"mcpServers": {}} and box.loads("~/.claude.json")
    handoff("restore", box.path("~/.claude.json"))
    assert box.read("~/.claude.json") == planted


def test_a_file_too_large_to_keep_goes_only_after_a_warning(box, host, agent, handoff):
    host(f"truncate -s 70M {HOOK}")
    assert box.loads(HOOK)
    agent.write(HOOK, "evil\n", append=True)
    assert "too large to keep" in handoff("reject", "--yes", HOOK, check=False).stderr and box.path(HOOK).exists()


def test_an_agents_harmless_key_stays(box, host, agent, handoff):
    agent("git config core.fsmonitor ./x.sh; printf '[user]\\n\\tname = Kept\\n' >>.git/config")
    assert "core.fsmonitor = ./x.sh" in handoff("reject", "--yes", ".git/config").stdout
    assert host("git config user.name; ! git config core.fsmonitor").stdout == "Kept\n"


def test_more_edits_than_are_kept_apart_lose_nothing_unasked(box, host, agent, refused):
    for turn in range(20):
        (host if turn % 2 else agent).write(HOOK, f"line{turn}\n", append=True)
        assert not box.loads(HOOK)
    box.handoff("reject", "--yes", HOOK)
    assert {f"line{turn}" for turn in range(1, 20, 2)} <= set(box.read(HOOK).split()) and not box.loads(HOOK)
    assert OWN_WORK in refused(HOOK)


@pytest.mark.parametrize("writer", ["host", "editor"])
def test_a_save_that_was_not_seen_apart_from_the_agents_is_asked_about(box, host, agent, refused, writer):
    """The daemon does not look at a file while it is open for writing."""
    host.write(HOOK, "old\n", mode=0o755)
    assert box.loads(HOOK)
    person, run = Session(host if writer == "host" else StandIn(box, "code")), Session(agent)
    run(f"exec 3>>{HOOK}")
    person(f"echo mine >>{HOOK}")
    run("echo evil >&3; exec 3>&-")
    assert OWN_WORK in refused(HOOK)
