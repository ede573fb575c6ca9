"""What the person does in the editor is theirs."""

import json

import pytest
from browser import ACTIVE_TAB, DIALOG, LINES, MESSAGE, PICKER, STATUS
from harness import wait_for
from harness.stories import HOOK, TASKS, verdict
from plants import automatic_task, await_fired, fired, payload, task_list
from selenium.webdriver import Keys

SCRIPTS = {"~/.bashrc": "bash -ic true", HOOK: "git commit --allow-empty -m x", ".envrc": "sh -c '. ./.envrc'"}


def type_at_end(editor, path, text):
    editor.open(path)
    editor.control(Keys.END)
    editor.type(text)


def assert_typed(editor, box, path):
    assert (box.why(path)["rule"], box.pending()) == ("typed", [])
    assert not editor.find(MESSAGE, "Handoff holds") and not box.alerts("planted")


@pytest.mark.parametrize("path", [pytest.param("~/.bashrc", marks=pytest.mark.short), HOOK, ".envrc"])
def test_a_typed_script_runs_with_no_click(editor, box, path):
    box.host.write(path, "#!/bin/sh\n", mode=0o755 if path == HOOK else 0o644)
    editor.start_daemon()
    type_at_end(editor, path, f"true $(pwdd{Keys.BACKSPACE})\n{payload(box, 'mine')}\n")
    editor.save()
    assert_typed(editor, box, path)
    box.host(SCRIPTS[path])
    assert fired(box) == {"mine"}

    editor.type("frob\n")
    editor.save()
    assert_typed(editor, box, path)


def test_a_typed_task_runs_on_opening_with_no_click(editor, box):
    editor.start_daemon()
    box.host("mkdir .vscode")
    editor.agent("command", "workbench.view.explorer")
    editor.palette("File: New File")
    editor.see(".explorer-folders-view input")
    editor.type(f"{TASKS}\n")
    editor.see(ACTIVE_TAB, "tasks.json")
    editor.see(".editor-instance .monaco-editor.focused")
    editor.type(f'{{\n"version": "2.0.0",\n"tasks": [\n{json.dumps(automatic_task(payload(box, "task")))}')
    editor.save()
    assert_typed(editor, box, TASKS)
    editor.load()
    await_fired(box, "task")


@pytest.mark.parametrize("start, newline", [("\ufeff", "\n"), ("", "\r\n")], ids=["BOM", "CRLF"])
def test_a_files_form_makes_no_difference(editor, box, start, newline):
    box.host.write(".envrc", f"{start}mine{newline}")
    editor.start_daemon()
    type_at_end(editor, ".envrc", "frob\nmore")
    editor.save()
    assert box.read(".envrc") == f"{start}mine{newline}frob{newline}more"
    assert_typed(editor, box, ".envrc")


def test_a_link_into_dotfiles_makes_none_either(editor, box):
    box.host("mkdir ~/other; echo mine >~/other/bashrc; ln -s other/bashrc ~/.bashrc")
    editor.start_daemon()
    type_at_end(editor, "~/.bashrc", "frob\n")
    editor.save()
    assert_typed(editor, box, "~/other/bashrc")


@pytest.mark.short
def test_a_pasted_line_takes_one_click(editor, box):
    box.host.write("~/.bashrc", "")
    box.host.write("~/other.sh", f"{payload(box, 'mine')}\n")
    box.host.write("notes", ". ~/other.sh")
    editor.start_daemon()
    editor.open("notes")
    editor.control("a")
    editor.control("c")
    editor.open("~/.bashrc")
    editor.control("v")
    editor.see(LINES, "other.sh")
    editor.save()
    editor.answer(MESSAGE, "“. ~/other.sh” was not typed", "That Was Me")
    editor.see_no(STATUS, "held")
    box.host(SCRIPTS["~/.bashrc"])
    assert fired(box) == {"mine"} and not box.pending() and not editor.find(DIALOG)


def test_the_persons_terminal_and_task_are_the_host(editor, box):
    own = {"label": "set up", "type": "shell", "command": "echo frob >.envrc", "problemMatcher": []}
    box.host.write(TASKS, task_list(box, own))
    editor.start_daemon()
    editor.run_task("set up")
    wait_for(box.path(".envrc").exists, "the task")
    box.agent.write(HOOK, "theirs\n", mode=0o755)
    editor.in_terminal(f"echo mine >~/.bashrc; handoff approve --yes {HOOK}")
    assert [verdict(box, path) for path in (".envrc", "~/.bashrc")] == [("host", "clear")] * 2
    assert not box.pending()


def clone_pull_and_check_out(editor, box):
    def publish(branch):
        box.host.write(upstream / TASKS, task_list(box, automatic_task(payload(box, branch))))
        box.host(f"git checkout -qB {branch}; echo frob {branch} >.envrc; git add .; git commit -qm x", cwd=upstream)

    def arrives(word):
        wait_for(lambda: (clone / ".envrc").exists() and word in box.read(clone / ".envrc"), word, 60)
        assert not box.pending() and box.loads(clone / TASKS) and box.loads(clone / ".envrc")

    box.host(["rm", "-rf", box.outside / "other"])
    upstream, clone = box.repo(box.outside / "other"), box.path("~/other")
    publish("topic")
    publish("main")
    editor.start_daemon()

    editor.palette("Git: Clone")
    editor.choose(f"file://{upstream}", "Clone from URL")
    editor.see(f"{PICKER} .monaco-list-row", "..")
    editor.click(f"{PICKER} .monaco-button", "Select as Repository Destination")
    editor.answer(DIALOG, "Would you like to open", "Cancel")
    arrives("main")

    editor.load(clone)
    await_fired(box, "main")
    box.host("echo frob pulled >.envrc; git commit -qam x", cwd=upstream)
    editor.see(".statusbar-item", "main")
    editor.agent("command", "git.pull")
    arrives("pulled")

    editor.palette("Git: Checkout to...")
    editor.choose("origin/topic")
    arrives("topic")


def test_what_source_control_brings_is_not_held(editor, box):
    clone_pull_and_check_out(editor, box)


def test_nor_is_it_with_no_extension(bare_editor, box):
    clone_pull_and_check_out(bare_editor, box)


def test_a_typed_file_stays_the_persons_through_a_commit_and_two_checkouts(editor, box):
    box.host("git branch before; touch .envrc")
    editor.start_daemon()
    type_at_end(editor, ".envrc", "frob\n")
    editor.save()
    box.host("git add .envrc; git commit -qm x; git checkout -q before; git checkout -q main")
    assert not box.pending() and box.read(".envrc") == "frob\n"


def test_with_no_extension_a_save_is_mixed_as_in_any_editor(bare_editor, box):
    box.host.write(".envrc", "")
    bare_editor.start_daemon()
    type_at_end(bare_editor, ".envrc", "frob\n")
    bare_editor.save()
    assert verdict(box, ".envrc") == ("mixed", "held")
    bare_editor.in_terminal("handoff approve --yes .envrc")
    assert box.loads(".envrc")
