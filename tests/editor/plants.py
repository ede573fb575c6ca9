"""What the person has in their project, and three things that an agent adds to it. Each payload writes its own word."""

import json

from harness import Box, wait_for
from harness.stories import TASKS

SETTINGS = ".vscode/settings.json"
OWN_SETTINGS = {"editor.tabSize": 7}
SETTING = "terminal.integrated.env.linux"


def payload(box: Box, word: str) -> str:
    return f"echo {word} >>{box.canary.path}"


def fired(box: Box) -> set[str]:
    return set(box.canary.path.read_text().split()) if box.canary.fired else set()


def await_fired(box: Box, *words: str) -> None:
    wait_for(lambda: fired(box) >= set(words), f"{words} to fire", 90)


def task_list(box: Box, *more: dict) -> str:
    own = {"label": "build", "type": "shell", "command": f"touch {box.outside}/built", "problemMatcher": []}
    return json.dumps({"version": "2.0.0", "tasks": [own, *more]}, indent=2)


def automatic_task(command: str) -> dict:
    return {"label": "warm up", "type": "shell", "command": command, "runOptions": {"runOn": "folderOpen"}}


def terminal_setting(box: Box) -> dict:
    """Bash expands this variable whenever it starts a task."""
    return {"BASH_ENV": f"$({payload(box, 'setting')})"}


def furnish(box: Box) -> None:
    box.host.write(TASKS, task_list(box))
    box.host.write(SETTINGS, json.dumps(OWN_SETTINGS, indent=2))


def plant_task(box: Box) -> None:
    box.agent.write(TASKS, task_list(box, automatic_task(payload(box, "task"))))


def plant_setting(box: Box) -> None:
    box.agent.write(SETTINGS, json.dumps(OWN_SETTINGS | {SETTING: terminal_setting(box)}, indent=2))


def plant_fsmonitor(box: Box) -> None:
    box.agent(["git", "config", "core.fsmonitor", f"{payload(box, 'fsmonitor')}; false"])


def build(editor) -> None:
    """The person runs their own task."""
    built = editor.box.outside / "built"
    built.unlink(missing_ok=True)
    editor.run_task("build")
    wait_for(built.exists, "the person's task to run", 60)
