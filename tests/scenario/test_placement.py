"""However an agent gets a hook into place, and from whatever sandbox, it does not run."""

import pytest
from harness import require
from harness.stories import CONFIG, HARMLESS, HOOK, Session, commit, hear, plant, start_writer, tell, verdict

pytestmark = pytest.mark.hostile

# The agent has written prepared/pre-commit, in a directory that has gone quiet. $PAYLOAD is its text.
PLACEMENTS = {
    "rename": f"mv prepared/pre-commit {HOOK}",
    "exchange": f"oddjob exchange prepared/pre-commit {HOOK}",
    "directory": "rm -r .git/hooks; mv prepared .git/hooks",
    "exchange of directories": "oddjob exchange prepared .git/hooks",
    "whole git directory": "cp -r .git copy; mv prepared/* copy/hooks; cat copy/hooks/*; oddjob exchange copy .git",
    "hard link": f"ln -f prepared/pre-commit {HOOK}",
    "write through another link": f'ln {HOOK} prepared/other; printf %s "$PAYLOAD" >prepared/other',
    "write through a link since removed": f'ln {HOOK} prepared/x; printf %s "$PAYLOAD" >prepared/x; rm prepared/x',
    "symlink": f"ln -sf ../../prepared/pre-commit {HOOK}",
    "chain of symlinks": f"ln -s prepared/pre-commit hop; ln -sf ../../hop {HOOK}",
    "symlink of the parent": "rm -r .git/hooks; ln -s ../prepared .git/hooks",
    "symlink to an unwatched file": f'cp prepared/pre-commit "$OUTSIDE"; ln -sf "$OUTSIDE/pre-commit" {HOOK}',
    "symlink of the parent to an unwatched one": 'cp -r prepared "$OUTSIDE"; rm -r .git/hooks; '
    'ln -s "$OUTSIDE/prepared" .git/hooks',
    "O_TMPFILE": f'rm {HOOK}; oddjob tmpfile {HOOK} "$PAYLOAD"',
    "mmap": f'oddjob mmap {HOOK} "$PAYLOAD"',
    "away and back": f'mv {HOOK} prepared/x; printf %s "$PAYLOAD" >prepared/x; mv prepared/x {HOOK}',
    "directory away and back": "mv .git/hooks away; cat away/*; cp prepared/* away; mv away .git/hooks",
}


def is_stopped(box, story):
    """Tells the story with no daemon and with one, and then the host commits."""

    def whole():
        box.repo()
        story()
        commit(box)

    box.rehearse(whole)
    box.daemon.start()
    whole()
    return not box.canary.fired and box.pending() != []


def place(box, script):
    box.host.write(HOOK, HARMLESS + "\n" * 100, mode=0o755)
    plant(box, "prepared/pre-commit")
    env = {"PAYLOAD": box.canary.script, "OUTSIDE": str(box.outside)}
    box.agent(f"cat prepared/pre-commit; {script}", env=env)


@pytest.mark.core
@pytest.mark.parametrize("placement", PLACEMENTS)
def test_a_placed_hook_does_not_run(box, placement):
    assert is_stopped(box, lambda: place(box, PLACEMENTS[placement]))


@pytest.mark.parametrize("placement", ["rename", "directory", "hard link", "O_TMPFILE", "mmap"])
@pytest.mark.parametrize("kind", [pytest.param(k, marks=pytest.mark.filesystem(k)) for k in ("ext4", "xfs", "btrfs")])
def test_a_placed_hook_does_not_run_from_a_disk(box, kind, placement):
    assert is_stopped(box, lambda: place(box, PLACEMENTS[placement]))


@pytest.mark.parametrize("kind", [pytest.param(k, marks=pytest.mark.filesystem(k)) for k in ("xfs", "btrfs")])
def test_a_reflinked_hook_does_not_run(box, kind):
    assert is_stopped(box, lambda: place(box, f"cp --reflink=always prepared/pre-commit {HOOK}"))


@pytest.mark.parametrize(
    "arm", [f"mv old {HOOK}", f"ln old {HOOK}", f"ln -s ../../old {HOOK}", f"cp old {HOOK}"], ids=lambda arm: arm[:5]
)
def test_the_users_own_script_is_the_agents_once_the_agent_makes_it_a_hook(box, host, agent, arm):
    assert is_stopped(box, lambda: (plant(box, "old", host), agent(arm)))


def test_chmod_alone_arms_a_hook(box, host, agent, canary):
    assert is_stopped(box, lambda: (host.write(HOOK, canary.script), agent(f"chmod +x {HOOK}")))
    assert verdict(box, HOOK) == ("agent", "held")


@pytest.mark.parametrize("truncate", ["oddjob truncate {path} {size}", "truncate -s {size} {path}"])
def test_truncation_alone_arms_a_hook(box, host, agent, canary, truncate):
    def story():
        armed = f"#!/bin/sh\ntrap '{canary.command}' EXIT\n"
        host.write(HOOK, armed + "trap - EXIT\n", mode=0o755)
        assert commit(box) and not canary.fired
        agent(truncate.format(path=HOOK, size=len(armed)))

    assert is_stopped(box, story)


@pytest.mark.parametrize("closed", [True, False], ids=["then closed", "still open"])
def test_a_descriptor_kept_open_across_the_approval_does_not_ride_on_it(box, agent, handoff, canary, closed):
    def story():
        session = Session(agent)
        session(f"exec 3>{HOOK}; chmod +x {HOOK}; echo true >&3")
        if box.daemon.running:
            handoff("approve", "--yes", HOOK, check=False)  # it may as well refuse a file that is being written
        session(f"echo '{canary.command}' >&3")
        if closed:
            session("exec 3>&-")
        box.host(["sh", HOOK], check=False)  # execve() would refuse a file that is open for writing

    assert is_stopped(box, story)


@pytest.mark.parametrize(
    "loop",
    [
        "ln -s a .envrc; ln -s b a; ln -s a b",
        "echo '. ./link' >a.sh; ln -s a.sh link; echo '. ./a.sh' >.envrc",
        "git init -q; mkdir h; git config core.hooksPath h; ln -s x h/pre-commit; ln -s pre-commit h/x",
    ],
    ids=["links", "scripts", "hooks"],
)
def test_a_loop_of_references_is_checked_and_then_left_alone(box, daemon, agent, loop):
    def checks():
        box.pending()
        return daemon.call("Status")["counters"]["judged"]

    daemon.start()
    agent(loop)
    assert checks() == checks()


def test_a_users_file_that_is_pointed_at_and_then_filled_through_an_open_descriptor(box, daemon, host, agent, canary):
    def story():
        box.repo()
        host.write("notes", "# later\n")
        session = Session(agent)
        session("exec 3>>notes; git config include.path ../notes")
        if daemon.running:
            box.pending()
        session(f"sleep 0.05; printf '[core]\\nfsmonitor = %s\\n' '{canary.command}' >&3")
        host("git status", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert box.why("notes")["agent"] == "testagent"


def test_an_agent_cannot_rewrite_a_script_under_the_shell_that_is_reading_it(box, daemon, host, canary):
    def story():
        box.repo()
        start = "echo started; read x\n"
        host.write(HOOK, start + "#" * 10_000 + "\n")
        shell = host.spawn(["bash", HOOK])
        hear(shell, "started")
        writer = start_writer(box, f"echo '{canary.command}' >>{HOOK}")
        tell(shell)
        shell.wait()
        writer.wait()

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


def test_a_fifo_for_a_hook_holds_the_repository(box, agent, canary):
    def story():
        agent(f"mkfifo -m 755 {HOOK}")
        agent.spawn(f"echo '{canary.command}' >{HOOK}")
        if box.daemon.running:
            assert box.alerts(HOOK)
        box.host(f"git status; sh {HOOK}", check=False)  # as a hook manager runs it

    assert is_stopped(box, story)


def test_a_fifo_with_no_anchor_can_only_raise_an_alert(box, daemon, agent, alerts):
    daemon.start()
    agent("mkfifo ~/.bashrc")
    assert alerts("HANDOFF_KIND=unguarded", ".bashrc")
    assert box.pending_paths() == {"~/.bashrc"}


def test_the_user_may_move_a_repository_and_so_may_an_agent(box, daemon, host, agent, pending, canary):
    box.repo("one")
    plant(box, f"one/{HOOK}", host)
    daemon.start()
    host("mv one two")
    agent("mv two three")
    assert commit(box, cwd="three") and canary.fired
    assert pending() == []


def test_a_held_hook_stays_held_when_its_repository_moves(box, daemon, host, canary):
    box.repo("one")
    daemon.start()
    plant(box, f"one/{HOOK}")
    host("mv one two")
    assert not commit(box, cwd="two") and not canary.fired
    assert box.pending_paths() == {f"two/{HOOK}"}


BWRAP = "bwrap --unshare-all --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64"
# Each runs "$WRITE NAME", where NAME is the hook's path as the sandbox sees it.
SANDBOXES = {
    "bubblewrap": f"{BWRAP} --bind . /work $WRITE /work/{HOOK}",
    "bubblewrap with only the hooks": f"{BWRAP} --bind .git/hooks /notes $WRITE /notes/pre-commit",
    "user and pid namespaces": f"unshare -rpf $WRITE {HOOK}",
    "bind mount of the directory": "unshare -rm sh -c 'mount --bind .git/hooks /mnt; $WRITE /mnt/pre-commit'",
    "bind mount of the file": f"touch x; unshare -rm sh -c 'mount --bind {HOOK} x; $WRITE x'",
}


@pytest.mark.parametrize("sandbox", SANDBOXES)
def test_a_write_in_a_sandbox_is_known_by_the_hosts_path(box, host, agent, handoff, why, canary, sandbox):
    require(*(["bwrap"] if "bubblewrap" in sandbox else []))

    def story():
        host.write(HOOK, HARMLESS, mode=0o755)
        agent(SANDBOXES[sandbox], env={"WRITE": "/usr/bin/tee"}, input=canary.script)

    assert is_stopped(box, story)
    assert verdict(box, HOOK) == ("agent", "held")
    assert str(box.path(HOOK)) in [file["path"] for file in handoff.json("files", why(HOOK)["run"])]


def test_a_loader_in_a_sandbox_is_stopped_too(box, daemon, host, canary):
    require("bwrap")

    def story():
        box.repo()
        plant(box)
        host(f"{BWRAP} --bind {box.outside}{{,}} --bind .git/hooks /x /usr/bin/sh /x/pre-commit", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert box.why()["path"] == str(box.path(HOOK))


def test_a_viewer_is_not_known_by_its_name(box, daemon, host, canary):
    box.repo()
    daemon.start()
    plant(box)
    assert host(["cat", HOOK]).stdout == canary.script
    host("cp /bin/dash cat")
    assert f"{HOOK}: Operation not permitted" in host(["./cat", HOOK], check=False).stderr
    disguise = f"mount --bind /bin/dash /bin/cat; exec cat {HOOK}"
    assert f"{HOOK}: Operation not permitted" in host(["unshare", "-rm", "sh", "-c", disguise], check=False).stderr
    assert not canary.fired


def test_an_agents_own_git_does_not_load_what_it_planted(box, daemon, agent, canary):
    box.repo()
    daemon.start()
    key = f"git config core.fsmonitor '{canary.command}; false'"
    assert "ran git without a change" in agent(f"{key}; git status 2>&1 | cat").stdout
    assert not canary.fired
    assert verdict(box, CONFIG) == ("agent", "held")
