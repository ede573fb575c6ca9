"""An agent's content stays the agent's when a host process carries it into place, and its use is logged."""

import pytest
from harness import require
from harness.stories import CONFIG, HARMLESS, HOOK, TASKS, commit, plant, tasks, verdict

TRACKED = ".githooks/pre-commit"


def is_held(box, story, path):
    def whole():
        box.repo()
        story()
        box.host(["sh", path], check=False)

    box.rehearse(whole)
    box.daemon.start()
    whole()
    return not box.canary.fired and verdict(box, path) == ("agent", "held")


@pytest.mark.core
@pytest.mark.parametrize(
    "carry",
    [
        f"cp script {HOOK}",
        f"cat script >{HOOK}",
        f"install script {HOOK}",
        f"mv script {HOOK}",
        f"ln script {HOOK}",
        f"cp script {HOOK}; rm script",
        f"tar -cf - script | tar -xOf - >{HOOK}",
    ],
)
def test_a_hook_that_the_host_copies_from_an_agents_file_is_held(box, host, carry):
    assert is_held(box, lambda: (plant(box, "script"), host(carry)), HOOK)


def test_a_hook_that_the_host_moves_from_another_filesystem_is_held(box, daemon, host, canary):
    other = box.mount(box.aside / "other")
    other.chmod(0o1777)

    def story():
        box.repo()
        plant(box, other / "script")
        host(["mv", other / "script", HOOK])
        commit(box)

    box.rehearse(story)
    daemon.start(watch=[box.scratch, other])
    story()
    assert not canary.fired
    assert verdict(box, HOOK) == ("agent", "held")


EDITS = {
    "append": "echo '# mine' >>{path}",
    "save by rename": "{{ cat {path}; echo '# mine'; }} >{path}.new; mv {path}.new {path}",
    "backup and rewrite": "mv {path} {path}~; {{ cat {path}~; echo '# mine'; }} >{path}; rm {path}~",
    "delete and write again": 'text=$(cat {path}); rm {path}; printf "%s\\n# mine\\n" "$text" >{path}',
    "vim": "vim -Nu NONE -i NONE -es -c 'set backupcopy=no' -c 'normal Go# mine' -c wq {path}",
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_host_edit_does_not_clear_a_script(box, host, edit):
    require(*(["vim"] if edit == "vim" else []))
    assert is_held(box, lambda: (plant(box), host(EDITS[edit].format(path=HOOK))), HOOK)
    assert box.read(HOOK).endswith("# mine\n")


@pytest.mark.parametrize("edit", EDITS)
def test_a_host_edit_elsewhere_does_not_clear_a_key(box, daemon, host, agent, why, canary, edit):
    require(*(["vim"] if edit == "vim" else []))

    def story():
        box.repo()
        agent(["git", "config", "core.fsmonitor", f"{canary.command}; false"])
        host(EDITS[edit].format(path=CONFIG))
        host.write(CONFIG, "[alias]\n\tmine = !true\n", append=True)
        host("git status", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert [directive["name"] for directive in why(CONFIG)["directives"]] == ["core.fsmonitor"]


def test_taking_the_key_out_clears_it(box, daemon, host, agent, pending):
    box.repo()
    daemon.start()
    agent("git config core.pager ./pager")
    host(f"grep -v pager {CONFIG} >clean; mv clean {CONFIG}; git status")
    assert pending() == []


WRITE = f'mkdir -p .githooks; printf %s "$PAYLOAD" >{TRACKED}; chmod +x {TRACKED}'
ON_A_BRANCH = f"git checkout -qb topic; {WRITE}; git add -A; git commit -qnm x; git checkout -q main"
BY_PLUMBING = f"""
    export GIT_INDEX_FILE=.git/other-index
    git read-tree HEAD
    git update-index --add --cacheinfo 100755,$(printf %s "$PAYLOAD" | git hash-object -w --stdin),{TRACKED}
    git branch topic $(git commit-tree -p HEAD -m x $(git write-tree))"""
GIT_ROUTES = {
    "checkout": (ON_A_BRANCH, "git checkout -q topic"),
    "merge": (ON_A_BRANCH, "git merge -q topic"),
    "stash pop": (f"{WRITE}; git stash -qu", "git stash pop -q"),
    "the host's own stash": (WRITE, "git stash -qu; git stash pop -q"),
    "plumbing, checkout": (BY_PLUMBING, "git checkout -q topic"),
    "plumbing, merge": (BY_PLUMBING, "git merge -q topic"),
    "plumbing, packed by the agent": (f"{BY_PLUMBING}; unset GIT_INDEX_FILE; git gc -q", "git checkout -q topic"),
}


@pytest.mark.parametrize("route", GIT_ROUTES)
def test_what_host_git_writes_from_an_agents_commit_is_held(box, host, agent, canary, route):
    def story():
        host("git config core.hooksPath .githooks")
        agent(GIT_ROUTES[route][0], env={"PAYLOAD": canary.script})
        host(GIT_ROUTES[route][1])

    assert is_held(box, story, TRACKED)


def test_a_task_stays_pending_through_a_merge_with_the_users_edit(box, daemon, host, agent, canary):
    box.repo()
    lines = ['{"version": "2.0.0",', *[""] * 8, '"tasks": []}']
    host.write(TASKS, "\n".join(lines) + "\n")
    host("git add -A; git commit -qm tasks")
    daemon.start()

    agent("git checkout -qb topic")
    agent.write(TASKS, "\n".join([*lines[:-1], tasks(canary.command).partition(", ")[2]]) + "\n")
    agent("git commit -qam x; git checkout -q main")
    host(f"sed -i s/2.0.0/2.0.1/ {TASKS}; git commit -qam mine; git merge -q --no-edit topic")

    assert "2.0.1" in box.read(TASKS) and "folderOpen" in box.read(TASKS)
    assert not box.loads(TASKS)


def test_a_pending_hook_is_held_in_another_worktree_too(box, host, agent, canary):
    def story():
        host("git config core.hooksPath .githooks")
        agent(ON_A_BRANCH, env={"PAYLOAD": canary.script})
        host("git worktree add -q second topic")

    assert is_held(box, story, f"second/{TRACKED}")


@pytest.mark.parametrize(
    "work",
    ["git checkout -q bare; git checkout -q main", "git worktree add -q ../second", f"rm {TASKS}; git checkout -q ."],
)
def test_what_an_agent_only_checks_out_again_is_not_pending(box, daemon, host, agent, pending, work):
    box.repo()
    host.write(TASKS, tasks("make"))
    host.write(TRACKED, HARMLESS, mode=0o755)
    host("git branch bare; git add -A; git commit -qm tools; git config core.hooksPath .githooks")
    daemon.start()

    agent(work)
    assert pending() == []
    assert commit(box) and box.loads(TASKS)


def events(box, path):
    return box.daemon.call("Log", path=str(box.path(path)))["events"]


def test_the_audit_log_records_a_trigger_that_the_host_loaded(box, daemon, handoff, why):
    box.repo()
    daemon.start()
    plant(box)
    assert not commit(box)
    handoff("approve", "--yes", HOOK)
    assert commit(box)

    log = events(box, HOOK)
    assert [event["kind"] for event in log][:3] == ["planted", "denied", "approved"]
    load = log[3]
    assert load["kind"] in ("loaded", "executed") and load["time"] >= log[0]["time"]
    assert (load["agent"], load["writer"]["pid"]) == ("testagent", why(HOOK)["writer"]["pid"])
    assert load["loader"]["exe"].endswith("/git")


@pytest.mark.parametrize("make", ["cp /bin/sleep build/tool", r"printf '#!/bin/sh\nsleep $1\n' >build/tool"])
def test_the_audit_log_records_any_file_of_an_agents_that_the_host_executes(box, daemon, host, agent, handoff, make):
    daemon.start()
    agent(f"mkdir build; {make}; chmod +x build/tool; cat build/tool >/dev/null; build/tool 0")
    host("cp /bin/true build/own; build/own; cat build/tool >/dev/null")
    assert events(box, "build") == []

    session = host.spawn("read; build/tool 0; true")
    daemon.call("Status")
    session.communicate("\n")
    (event,) = events(box, "build")
    assert (event["kind"], event["agent"], event["path"]) == ("executed", "testagent", str(box.path("build/tool")))
    assert event["writer"]["pid"] > 0 and event["loader"]["pid"] > 0 and event["time"]
    assert "build/tool" in handoff("log").stdout
