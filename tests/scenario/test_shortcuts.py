"""What saves a round trip lets nothing by: the allow cache, and directories that go quiet ahead of a reader."""

import ctypes
import os
import select

import pytest
from harness import wait_for
from harness.stories import HARMLESS, HOOK, commit, hear, plant, start_writer, tell
from harness.system import system

IN_OPEN = 0x20
REPEATS = 40
DIRECTORIES = 400
# Waits with no fork, which would wake the event loop, and the allow cache is off while that is awake.
PAUSE = "exec 9<> <(:); pause() { read -rt $1 -u 9 || true; }"
WALK = """
import os, time
for directory, _, names in os.walk("tree"):
    if "file" in names:
        open(f"{directory}/file").close()
    time.sleep(0.002)
"""


def growth(box, counter, action):
    before = box.daemon.call("Status")["counters"][counter]
    action()
    return box.daemon.call("Status")["counters"][counter] - before


def read_often(box, path):
    box.host(f"{PAUSE}; pause 0.1; for i in $(seq {REPEATS}); do : <{path}; pause 0.005; done")


def read_until_cached(box, path):
    """The host reads the file until the event loop no longer hears of most of its opens."""
    if box.daemon.running:
        wait_for(
            lambda: growth(box, "judged", lambda: read_often(box, path)) < REPEATS / 2,
            f"{path} to be in the allow cache",
        )


@pytest.mark.core
@pytest.mark.parametrize(
    "change",
    [
        f"cat prepared/pre-commit >{HOOK}",
        f'oddjob mmap {HOOK} "$(cat prepared/pre-commit)"',
        f"ln {HOOK} prepared/x; cat prepared/pre-commit >prepared/x; rm prepared/x",
        "oddjob exchange prepared .git/hooks",
    ],
    ids=["write", "mmap", "another name", "directory"],
)
def test_a_cache_entry_ends_with_the_agents_change(box, daemon, host, agent, canary, change):
    def story():
        box.repo()
        host.write(HOOK, HARMLESS + "\n" * 200, mode=0o755)
        plant(box, "prepared/pre-commit")
        read_until_cached(box, HOOK)
        agent(change)
        commit(box)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and box.why(HOOK)["state"] == "held"


def test_the_cache_does_not_cover_a_writer_that_keeps_the_file_open(box, daemon, host, agent, canary):
    def story():
        box.repo()
        host.write(HOOK, HARMLESS)
        read_until_cached(box, HOOK)
        writer = agent.spawn(f"exec 3>>{HOOK}; echo '{canary.command}' >&3; echo written; read x")
        hear(writer, "written")
        host(["sh", HOOK], check=False)
        tell(writer)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


def test_an_anchors_cache_entry_ends_when_something_is_held_through_it(box, daemon, agent):
    daemon.start()
    box.repo()
    read_until_cached(box, ".git/HEAD")
    agent(f"mkfifo {HOOK}")
    assert not box.loads(".git/HEAD")


def test_no_cache_entry_outlasts_the_completion_of_a_git_directory(box, daemon, host, agent, canary):
    def story():
        agent(
            f"""git init -q --bare node_modules/x; cd node_modules/x; mv refs later; git config -f config core.bare 0
            git config -f config core.worktree .; git config -f config core.fsmonitor '{canary.command}; false'"""
        )
        for name in ("HEAD", "config"):
            read_often(box, f"node_modules/x/{name}")
        agent("mkdir node_modules/x/refs")
        host("git status", cwd="node_modules/x", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


def test_a_protected_file_cannot_be_emptied_through_the_cache(box, daemon, host, agent):
    daemon.start("families: {git-hook: {action: protect}}")
    box.repo()
    host.write(HOOK, HARMLESS)
    read_often(box, HOOK)
    script = f"import os, time; time.sleep(0.2); os.open('{HOOK}', os.O_RDONLY | os.O_TRUNC)"
    assert "PermissionError" in agent(["/usr/bin/python3", "-Sc", script], check=False).stderr
    assert box.read(HOOK) == HARMLESS


def test_a_shell_that_was_allowed_from_the_cache_keeps_the_agents_write_out(box, daemon, host, canary):
    def story():
        box.repo()
        host.write(HOOK, HARMLESS)
        read_until_cached(box, HOOK)
        shell = host.spawn(f"{PAUSE}; pause 0.2; exec 3<{HOOK}; echo started; read x; sh <&3")
        hear(shell, "started")
        writer = start_writer(box, f"echo '{canary.command}' >{HOOK}")
        shell.communicate("\n")
        writer.wait()

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


def test_a_run_may_write_what_it_opened_through_the_cache(box, daemon, host, agent):
    daemon.start()
    box.repo()
    host.write(HOOK, HARMLESS)
    read_until_cached(box, HOOK)
    agent(f"{PAUSE}; pause 0.2; exec 3<{HOOK}; echo ': more' >>{HOOK}")
    assert box.read(HOOK) == HARMLESS + ": more\n"


def test_every_load_of_approved_content_is_still_logged(box, daemon, host, agent, handoff):
    daemon.start()
    box.repo()
    agent.write(HOOK, HARMLESS, mode=0o755)
    handoff("approve", "--yes", HOOK)
    host(f"{PAUSE}; for i in $(seq 10); do : <{HOOK}; pause 0.01; done")
    assert sum(event["count"] for event in handoff.json("log") if event["kind"] == "loaded") == 10


@pytest.mark.realtime
def test_a_walk_is_asked_about_few_directories_and_their_triggers_stay_held(box, daemon, host, agent):
    host(f"mkdir tree; cd tree; mkdir $(seq {DIRECTORIES}); for d in *; do echo text >$d/file; done")
    daemon.start()
    agent.write("tree/200/.envrc", "echo before\n")
    box.pending()

    assert growth(box, "opens", lambda: host(["/usr/bin/python3", "-Sc", WALK])) < DIRECTORIES / 2
    assert not box.loads("tree/200/.envrc")

    agent.write("tree/300/.envrc", "echo after\n")
    box.pending()
    assert not box.loads("tree/300/.envrc")


@pytest.mark.realtime
def test_the_prefetch_stays_out_of_other_mounts(box, daemon, host):
    """One of them could be a server's that is away. A listing shows in the directory's opens, as inotify reports."""
    host("mkdir tree; cd tree; mkdir $(seq 60); for d in *; do echo text >$d/file; done")
    *walked, other = (entry.path for entry in os.scandir(box.path("tree")))
    system("mount", "-t", "ramfs", "-o", "ro", "other", other)
    daemon.start()

    libc = ctypes.CDLL(None)
    watch = libc.inotify_init1(os.O_CLOEXEC)
    assert libc.inotify_add_watch(watch, other.encode(), IN_OPEN) >= 0
    script = f"{PAUSE}; for d in {' '.join(walked)}; do : <$d/file; pause 0.002; done"
    assert growth(box, "opens", lambda: host(script)) < len(walked) / 2
    opened = select.select([watch], [], [], 0)[0]
    os.close(watch)
    assert not opened
