"""What a run changed, in the editor's own diff."""

from browser import ACTIVE_TAB, LINES


def test_a_runs_change_opens_as_a_diff(editor, box):
    editor.start_daemon()
    box.agent("echo broken >README; echo new >notes")
    box.host("echo later >README")

    editor.palette("Handoff: Show What a Run Changed")
    editor.see(".quick-input-list", "testagent")
    editor.choose("testagent")
    editor.see(".quick-input-list", "notes", "added")
    editor.choose("README")
    editor.see(ACTIVE_TAB, "README, in run")
    editor.see(LINES, "hello")
    editor.see(LINES, "broken")
