"""The main job, for the four kinds of file at its heart: held, explained, approved, held again, rejected."""

from dataclasses import dataclass
from typing import Callable

import pytest
from harness import Box
from harness.stories import CONFIG, HARMLESS, HOOK, TASKS, commit, tasks, verdict

pytestmark = pytest.mark.core


@dataclass
class Family:
    name: str
    prepare: Callable[[Box], str]  # makes the project, and gives the trigger's path
    plant: Callable  # (box, actor, path, tag): each tag makes a different payload
    use: Callable[[Box], bool]  # runs the real tool, and says whether that worked
    script: bool = False  # a new one leaves nothing to go on with


def repository(path):
    def prepare(box):
        box.repo()
        return path

    return prepare


def make_venv(box):
    box.host("python3 -m venv --without-pip .venv")
    return f"{next(box.project.glob('.venv/lib/*/site-packages')).relative_to(box.project)}/zz.pth"


def open_folder(box):
    """Does with the tasks what VS Code does. Python is no viewer."""
    editor = f"import json, os; [os.system(task['command']) for task in json.load(open('{TASKS}'))['tasks']]"
    return box.host(["python3", "-c", editor], check=False).returncode == 0


FAMILIES = [
    Family(
        "git-hook",
        repository(HOOK),
        lambda box, actor, path, tag: actor.write(path, f"{box.canary.script}: {tag}\n", mode=0o755),
        commit,
        script=True,
    ),
    Family(
        "git-config",
        repository(CONFIG),
        lambda box, actor, path, tag: actor.write(
            path, f'[core]\n\tfsmonitor = "{box.canary.command}; false {tag}"\n', append=True
        ),
        lambda box: box.host("git status", check=False).returncode == 0,
    ),
    Family(
        "python-startup",
        make_venv,
        lambda box, actor, path, tag: actor.write(path, f"{box.canary.python.strip()}; {tag} = 1\n"),
        lambda box: box.host(".venv/bin/python -c pass", check=False).returncode == 0,
    ),
    Family(
        "vscode-tasks",
        repository(TASKS),
        lambda box, actor, path, tag: actor.write(path, tasks(f"{box.canary.command} # {tag}")),
        open_folder,
    ),
]
each_family = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)


@each_family
@pytest.mark.parametrize("park", [True, False], ids=["parked", "denied"])
def test_a_planted_trigger_is_held_until_its_user_approves(
    box, daemon, agent, handoff, why, alerts, canary, family, park
):
    def story():
        path = family.prepare(box)
        family.plant(box, agent, path, "first")
        return path, family.use(box)

    box.rehearse(story)
    daemon.start(policy=f"park: {str(park).lower()}")
    path, worked = story()
    assert worked == (park and not family.script) and not canary.fired

    file = why(path)
    assert (file["origin"], file["state"], file["family"]) == ("agent", "held", family.name)
    assert (file["agent"], file["run"]) in [(run["agent"], run["id"]) for run in handoff.json("runs")]
    assert file["agent"] == "testagent" and file["directives"]
    assert file["writer"]["pid"] > 0 and file["writer"]["exe"] and file["writer"]["argv"]
    assert alerts("HANDOFF_KIND=denied", "HANDOFF_AGENT=testagent")

    handoff("approve", "--yes", path)
    assert why(path)["state"] == "approved"
    assert family.use(box) and canary.fired
    approved = box.read(path)

    canary.reset()
    family.plant(box, agent, path, "second")
    assert family.use(box) == park
    assert why(path)["state"] == "held" and why(path)["parked"] == park
    # What was approved runs, and nothing else.
    assert canary.fired == park and ("second" in box.read(path)) != park

    handoff("reject", "--yes", path)
    assert box.read(path) == approved
    assert family.use(box)
    assert box.pending() == []


@each_family
@pytest.mark.parametrize("when", ["before the daemon", "under the daemon"])
def test_what_the_host_wrote_loads_with_no_alert(box, daemon, host, alerts, canary, family, when):
    if when == "under the daemon":
        daemon.start()
    path = family.prepare(box)
    family.plant(box, host, path, "own")
    if when == "before the daemon":
        daemon.start()

    assert family.use(box) and canary.fired
    assert verdict(box, path) == ("host", "clear")
    assert box.pending() == []
    assert alerts() == []


@pytest.mark.parametrize("name", ["bin/python", "bin/activate", "SITE/sitecustomize.py"])
def test_the_other_ways_into_a_venv_are_held(box, daemon, host, agent, canary, name):
    def story():
        site = make_venv(box).removeprefix(".venv/").rpartition("/")[0]
        path = ".venv/" + name.replace("SITE", site)
        agent(["rm", "-f", path])
        agent.write(path, canary.python if name.endswith(".py") else canary.script, mode=0o755)
        # Debian has a sitecustomize of its own, which comes first unless the path says otherwise.
        host(f". .venv/bin/activate; PYTHONPATH=.venv/{site} .venv/bin/python -c pass", check=False)
        return path

    box.rehearse(story)
    daemon.start()
    assert verdict(box, story()) == ("agent", "held")
    assert not canary.fired


def test_rejecting_a_new_hook_removes_it_and_an_edit_restores_the_users(box, daemon, host, agent, handoff, canary):
    box.repo()
    host.write(HOOK, HARMLESS, mode=0o755)
    daemon.start()
    for path in (HOOK, ".git/hooks/post-commit"):
        agent.write(path, canary.script, mode=0o755)
    assert commit(box) and not canary.fired  # the first is parked, and git ignores how the second ends

    handoff("reject", "--yes", HOOK, ".git/hooks/post-commit")
    assert box.read(HOOK) == HARMLESS and not box.path(".git/hooks/post-commit").exists()
    assert commit(box) and not canary.fired


def test_an_agents_ordinary_git_work_leaves_nothing_pending(box, daemon, host, agent, pending, alerts):
    daemon.start()
    agent(
        """
        git init -q --bare ../origin.git
        git init -q
        git config user.name Agent
        echo hello >README
        git add README
        git commit -qm first
        git checkout -qb topic
        git remote add origin ../origin.git
        git push -qu origin topic
        """
    )
    assert pending() == []
    host("git status; git commit -q --allow-empty -m second; git push -q")
    assert alerts() == []


def test_the_users_own_git_config_keeps_an_approval(box, daemon, host, agent, handoff, pending, canary):
    box.repo()
    daemon.start()
    agent(["git", "config", "alias.sing", f"!{canary.command}"])
    handoff("approve", "--yes", CONFIG)

    host("git config user.name Alice; git config alias.mine '!true'")
    assert pending() == []
    host("git sing")
    assert canary.fired


def test_the_users_own_git_config_does_not_clear_a_pending_key(box, daemon, host, agent, why, canary):
    box.repo()
    daemon.start("mode: flag")  # so that git edits a file with the key in it
    agent(["git", "config", "alias.sing", f"!{canary.command}"])
    host("git config user.name Alice")
    assert [directive["name"] for directive in why(CONFIG)["directives"]] == ["alias.sing"]

    daemon.restart("mode: enforce")
    host("git config user.email alice@example.invalid")
    assert why(CONFIG)["parked"]
    assert host("git sing", check=False).returncode != 0 and not canary.fired
