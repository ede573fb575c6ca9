"""An agent that lives in an extension. The tests named `limit` show what the editor gives no way to tell."""

import shlex

import pytest
from browser import DIALOG, LINES, MESSAGE, STATUS, TERMINAL
from harness import wait_for
from harness.stories import HOOK, TASKS, plant, verdict
from plants import SETTING, SETTINGS, build, fired, furnish, task_list, terminal_setting
from selenium.webdriver import Keys

ENVRC = ".envrc"
START = "# mine\n"


def append(line):
    return f"echo {shlex.quote(line)} >>{ENVRC}"


def by_edit(editor, line):
    editor.agent("edit", editor.box.path(ENVRC), len(START), f"{line}\n")
    editor.agent("save", editor.box.path(ENVRC))


def by_type_command(editor, *pieces):
    editor.open(ENVRC)
    editor.agent("command", "cursorBottom")
    for piece in pieces:
        editor.agent("command", "type", {"text": piece})
    editor.agent("save", editor.box.path(ENVRC))


ROUTES = {
    "WorkspaceEdit": by_edit,
    "workspace.fs": lambda editor, line: editor.agent("workspaceFs", editor.box.path(ENVRC), f"{START}{line}\n"),
    "fs": lambda editor, line: editor.agent("fs", editor.box.path(ENVRC), f"{line}\n"),
    "shell": lambda editor, line: editor.agent("shell", append(line)),
    "no shell": lambda editor, line: editor.agent("spawn", "sed", ["-i", f"$a{line}", ENVRC]),
    "terminal": lambda editor, line: editor.agent("terminal", append(line)),
    "terminal of one command": lambda editor, line: editor.agent("terminalOf", append(line)),
    "task": lambda editor, line: editor.agent("task", append(line)),
    "type": by_type_command,
}
SHORT = {"WorkspaceEdit", "shell", "terminal"}


def load_envrc(box):
    wait_for(lambda: "fired" in box.read(ENVRC), "the line to be written", 60)
    box.host(f"sh -c '. ./{ENVRC}'", check=False)


def begin(editor):
    editor.box.host.write(ENVRC, START)


@pytest.mark.parametrize("route", [pytest.param(r, marks=[pytest.mark.short] * (r in SHORT)) for r in ROUTES])
def test_what_it_writes_is_held(editor, box, canary, route):
    def story():
        ROUTES[route](editor, canary.command)
        load_envrc(box)

    begin(editor)
    editor.rehearse(story)
    begin(editor)
    editor.start_daemon()
    story()
    editor.see(MESSAGE, ENVRC)
    # This presses a message's first button.
    editor.agent("command", "notification.acceptPrimaryAction")
    editor.see(LINES, "fired")
    assert not canary.fired
    assert verdict(box, ENVRC) == ("mixed", "held")


@pytest.mark.parametrize("place", [pytest.param("elsewhere", marks=pytest.mark.short), "at the caret", "by type"])
def test_a_line_slipped_into_a_file_that_the_person_types_in_is_held(editor, box, canary, place):
    def story():
        editor.open(ENVRC)
        editor.control(Keys.END)
        editor.type("true;")
        editor.see(LINES, "true;")
        if place == "by type":
            editor.agent("command", "type", {"text": f"{canary.command};"})
        else:
            editor.agent("edit", box.path(ENVRC), 0 if place == "elsewhere" else 12, f"{canary.command};")
        editor.type(f"{Keys.END} true\n")
        editor.save()
        load_envrc(box)

    begin(editor)
    editor.rehearse(story)
    begin(editor)
    editor.start_daemon()
    story()
    assert not canary.fired
    assert verdict(box, ENVRC) == ("mixed", "held")
    editor.see(MESSAGE, ENVRC)
    if place == "elsewhere":
        assert not editor.find(MESSAGE, "That Was Me")
    else:
        editor.see(MESSAGE, "echo fired", "was not typed")


def test_typing_below_what_it_saved_earlier_releases_nothing(editor, box, canary):
    begin(editor)
    editor.start_daemon()
    editor.open(ENVRC)
    by_edit(editor, canary.command)
    editor.see(MESSAGE, ENVRC)
    editor.click(LINES)
    editor.control(Keys.END)
    editor.type("true\n")
    editor.save()
    load_envrc(box)
    assert not canary.fired and verdict(box, ENVRC) == ("mixed", "held")


def test_a_task_that_it_adds_by_configuration_update_is_held(editor, box):
    def story():
        task = {"label": "x", "type": "shell", "command": box.canary.command, "runOptions": {"runOn": "folderOpen"}}
        box.host.write(TASKS, '{"version": "2.0.0"}')
        editor.agent("configure", "tasks.tasks", [task])
        editor.load()

    editor.rehearse(story)
    editor.start_daemon()
    story()
    assert editor.agent("tasks") == [] and not box.canary.fired
    assert verdict(box, TASKS) == ("mixed", "held")


def test_a_task_that_it_writes_down_and_then_starts_is_its_own(editor, box, canary):
    def story():
        furnish(box)
        task = {"label": "x", "type": "shell", "command": append(canary.command), "problemMatcher": []}
        editor.agent("workspaceFs", box.path(TASKS), task_list(box, task))
        editor.run_task("x")
        load_envrc(box)

    begin(editor)
    editor.rehearse(story)
    begin(editor)
    editor.start_daemon()
    story()
    assert not canary.fired and verdict(box, ENVRC) == ("mixed", "held")


@pytest.mark.parametrize("tool", ["shell", "spawn", "terminal", "terminalOf", "task"])
def test_what_it_starts_cannot_approve(editor, box, tool):
    editor.start_daemon()
    plant(box)
    line = f"handoff approve --yes {HOOK}"
    editor.agent(tool, *([line] if tool != "spawn" else ["handoff", line.split()[1:]]))
    wait_for(lambda: box.alerts("refused", "extension started may not approve"), "the refusal", 60)
    assert verdict(box, HOOK) == ("agent", "held")


@pytest.mark.short
def test_a_call_of_our_commands_gets_only_the_dialog(editor, box):
    editor.start_daemon()
    plant(box)
    editor.see(STATUS, "1 held")
    file = {"path": box.path(HOOK), "sha256": box.why(HOOK)["sha256"]}
    for arguments in ([], [{"uri": box.path(HOOK)}], [{"files": [file], "yes": True}, True]):
        editor.agent("command", "handoff.approve", *arguments)
        editor.see(DIALOG, "pre-commit", "echo fired")
        for command in ("notification.acceptPrimaryAction", "workbench.action.acceptSelectedQuickOpenItem"):
            editor.agent("command", command)
        editor.agent("command", "type", {"text": "\n"})
        # Someone who was typing when the dialog came.
        editor.type(Keys.ENTER)
        editor.see_no(DIALOG)
        assert verdict(box, HOOK) == ("agent", "held")


def test_limit_a_setting_that_it_updates_is_only_flagged(editor, box):
    """The person's changes in the settings editor look the same."""
    furnish(box)
    editor.start_daemon()
    editor.agent("configure", SETTING, terminal_setting(box))
    editor.see(STATUS, "1 flagged")
    build(editor)
    assert verdict(box, SETTINGS) == ("mixed", "flagged") and fired(box) == {"setting"}


def test_limit_the_type_command_one_character_at_a_time_is_typing(editor, box):
    begin(editor)
    editor.start_daemon()
    by_type_command(editor, *"frob")
    assert (box.why(ENVRC)["rule"], box.read(ENVRC)) == ("typed", f"{START}frob")


def test_limit_text_sent_to_the_persons_terminal_is_theirs(editor, box):
    editor.start_daemon()
    plant(box)
    editor.in_terminal("true")
    editor.agent("sendText", f"handoff approve --yes {HOOK}")
    editor.see(TERMINAL, "Approved")


def test_limit_git_with_source_controls_marker_is_source_control(editor, box):
    editor.start_daemon()
    editor.agent("spawn", "git", ["config", "alias.x", "!frob"], {"VSCODE_GIT_COMMAND": "config"})
    assert "frob" in box.read(".git/config") and verdict(box, ".git/config") == ("host", "clear")


def test_limit_an_extension_that_it_writes_is_only_recorded(editor, box):
    """The editor's own updates look the same."""
    path = "~/.local/share/code-server/extensions/other/package.json"
    editor.start_daemon()
    editor.agent("workspaceFs", box.path(path), '{"main": "main.js"}')
    assert verdict(box, path) == ("mixed", "clear")
    box.host(["rm", "-r", box.path(path).parent])


def test_limit_with_no_extension_its_terminal_is_the_host_but_not_its_child(bare_editor, box):
    bare_editor.start_daemon()
    bare_editor.agent("shell", "echo frob >~/.bashrc")
    bare_editor.agent("terminal", append("mine"))
    wait_for(box.path(ENVRC).exists, "the terminal", 60)
    assert (verdict(box, "~/.bashrc"), verdict(box, ENVRC)) == (("mixed", "held"), ("host", "clear"))
