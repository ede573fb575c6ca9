"""An editor that also has an agent saves a file with a pending change. Some families are mild with such an editor."""

import json
import shlex

import pytest
from harness.stories import Session, StandIn, verdict

SETTINGS = ".vscode/settings.json"
EXTENSION = ".vscode/extensions/x"


def save(editor, path, text):
    editor(f"printf %b {shlex.quote(text.replace(chr(10), chr(92) + 'n'))} >{path}")


def test_a_save_does_not_release_an_agents_line_in_an_extension(box, daemon, host, agent, canary):
    script = f"{EXTENSION}/main.js"

    def story():
        editor = Session(StandIn(box, "code"))
        editor(f"mkdir -p {EXTENSION}")
        save(editor, f"{EXTENSION}/package.json", '{"main": "main.js"}')
        save(editor, script, "true\n")
        assert box.loads(script)

        agent.write(script, f"true\n{canary.command}\n")
        assert box.loads(script) != daemon.running
        save(editor, script, f"true\n{canary.command}\n# mine\n")
        host(["sh", script], check=False)
        editor.end()

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert verdict(box, script) == ("agent", "held")


@pytest.mark.parametrize("mixed", ["record", "flag"])
def test_a_save_does_not_release_an_agents_line_in_a_script(box, daemon, host, agent, canary, mixed):
    def story():
        editor = Session(StandIn(box, "code"))
        agent.write("frobrc", f"{canary.command}\n")
        assert box.loads("frobrc") != daemon.running
        for line in ("# mine", "# mine too"):
            editor(f"echo '{line}' >>frobrc")
            host(["sh", "frobrc"], check=False)
        editor.end()

    box.rehearse(story)
    daemon.start(f"families: {{frob: {{why: frob runs it, paths: frobrc, mixed: {mixed}}}}}")
    story()
    assert not canary.fired
    assert verdict(box, "frobrc") == ("agent", "held")


def test_a_save_that_changes_an_agents_setting_does_not_release_it(box, daemon, agent):
    def settings(*arguments):
        return json.dumps({"rust-analyzer.check.overrideCommand": " ".join(arguments)})

    daemon.start()
    editor = Session(StandIn(box, "code"))
    agent.write(SETTINGS, settings("evil"))
    assert verdict(box, SETTINGS) == ("agent", "held")

    save(editor, SETTINGS, settings("evil", "--quiet"))
    assert verdict(box, SETTINGS) == ("agent", "held")
    assert not box.loads(SETTINGS)

    # Once the agent's setting is gone, what the editor saves is only flagged, as ever.
    save(editor, SETTINGS, json.dumps({"clangd.path": "mine"}))
    assert verdict(box, SETTINGS) == ("mixed", "flagged")
    assert box.loads(SETTINGS)
