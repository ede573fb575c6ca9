"""The store of checkpoints and the helper that fills it: limits, faults, and a hostile project."""

import hashlib
import os
import struct
import zlib

import pytest
from harness import wait_for
from harness.releases import take_back_to_format_1
from harness.trees import Shell, newest_run, store_of, tree_of

pytestmark = pytest.mark.checkpoints


def refusal(box, run="last", **how):
    done = box.handoff("undo", "--yes", run, check=False, **how)
    assert done.returncode == 1
    return done.stderr


def test_the_store_is_private_and_status_shows_it(box, daemon, agent, handoff):
    box.repo()
    daemon.start()
    agent("echo x >x")

    store = store_of(box)
    assert all(p.stat().st_uid == box.alice.uid and not p.stat().st_mode & 0o77 for p in (store, *store.rglob("*")))
    shown = handoff.json("status")["checkpoints"]
    assert shown["bytes"] == sum(path.stat().st_blocks * 512 for path in store.glob("*/*"))
    assert "of 4.0 GiB, kept for 14 days" in handoff("status").stdout


@pytest.mark.parametrize(
    "policy, cwd, user, words",
    [
        ("checkpoints: false", ".", "alice", "`checkpoints: false`"),
        ("{}", "~/", "alice", "in the home itself"),
        ("{}", "~/..", "alice", "or above it"),
        ("{}", ".", "root", "none is made for root"),
    ],
)
def test_a_run_with_no_checkpoint_says_why(box, daemon, agent, handoff, policy, cwd, user, words):
    daemon.start(policy)
    user = getattr(box, user)
    assert words in agent(f"echo x >{box.project}/x", cwd=cwd, user=user).stderr
    assert words in refusal(box, cwd=cwd, user=user)
    shown = handoff("diff", "--run", "last", cwd=cwd, user=user, check=False)
    assert shown.returncode == 1 and "app/x" in shown.stdout and words in shown.stderr
    assert not store_of(box).exists()


def test_a_run_in_an_earlier_ledger_says_that_it_has_none(box, daemon, agent, handoff):
    daemon.start()
    agent("echo x >x")
    run = newest_run(box)
    daemon.stop()
    take_back_to_format_1(daemon.state)
    daemon.restart()

    assert "has no checkpoint: it is older than checkpoints" in refusal(box, run)
    assert [(found["id"], found["checkpoint"]) for found in handoff.json("runs")] == [(run, False)]
    assert [file["path"] for file in handoff.json("files", "--net", run)] == [str(box.path("x"))]


def test_old_volumes_go_by_age_and_by_size(box, daemon, host, agent):
    daemon.start("checkpoint_limits: {size: 1M}")
    runs = []
    for i in range(8):
        host(f"mkdir ~/p{i}; head -c 200k /dev/urandom >~/p{i}/data")
        agent("rm data", cwd=f"~/p{i}")
        runs.append(newest_run(box))
    assert len(list(store_of(box).iterdir())) == 5
    assert "no longer in the store" in refusal(box, runs[0])

    *old, kept = sorted(store_of(box).glob("*/index"), key=lambda path: path.stat().st_mtime)
    for path in old:
        os.utime(path, (1, 1))
    agent("true")
    assert len(list(store_of(box).iterdir())) == 2 and kept.exists()
    box.handoff("undo", "--yes", runs[-1])
    assert box.path("~/p7/data").stat().st_size == 200 << 10


def test_a_full_disk_or_a_lost_store_stops_no_run(box, daemon, host, agent):
    state = box.mount(box.home / ".local")
    host(f"chown alice {state}; mount -o remount,size=64k {state}", user=box.root)
    host("head -c 200k /dev/urandom >data")
    daemon.start()
    assert "the disk is full" in agent("echo x >x").stderr and "the disk is full" in refusal(box)

    host(f"mount -o remount,size=8m {state}", user=box.root)
    assert "removed or damaged" in agent("echo y >y; rm -r ~/.local/state").stderr
    agent("rm data")
    box.handoff("undo", "--yes", "last")
    assert box.path("data").exists() and box.path("x").exists() and box.path("y").exists()


def test_a_forged_store_is_noticed(box, daemon, host, agent, canary):
    box.repo()
    host("echo 'make mine' >.envrc")
    daemon.start()
    agent("rm .envrc; echo new >new")
    run, before = newest_run(box), tree_of(box.project)

    (volume,) = store_of(box).iterdir()
    objects, index = (volume / "objects").read_bytes(), (volume / "index").read_bytes()
    name, forged = hashlib.sha256(b"make mine\n").digest()[:20], f"{canary.command}\n".encode()
    assert name in index
    packed = zlib.compress(forged)
    agent.write(volume / "objects", objects + packed)
    agent.write(volume / "index", index + struct.pack("20sIQQ", name, len(forged), len(objects), len(packed)))

    assert "tampered with" in refusal(box, run)
    assert tree_of(box.project) == before


def test_a_link_in_the_store_has_nothing_written_or_removed(box, daemon, host, agent):
    victim = f"~/target/{'0' * 16}-1"
    host(f"mkdir -p {victim} ~/.local/state/handoff; echo mine >{victim}/mine")
    host("ln -s ~/target ~/.local/state/handoff/checkpoints")
    before = tree_of(box.home / "target")
    daemon.start()
    assert "a symbolic link is in the way" in agent("echo x >x").stderr
    assert tree_of(box.home / "target") == before


def test_a_volume_that_leads_to_another_file_is_given_up(box, daemon, host, agent, handoff):
    host("echo mine | tee a ~/victim")
    daemon.start()
    agent("true")
    (volume,) = store_of(box).iterdir()
    host(["ln", "-f", box.home / "victim", volume / "objects"])
    agent("rm a")
    handoff("undo", "--yes", "last")
    assert box.read("a") == box.read("~/victim") == "mine\n"


def test_a_hostile_repository_runs_nothing_and_is_not_touched(box, daemon, host, agent, handoff, canary):
    def plant():
        box.repo()
        agent.write(".git/payload", canary.script + "cat\n", mode=0o755)
        agent(
            """echo '* filter=x diff=x merge=x text eol=crlf' >.gitattributes
            for hook in post-index-change reference-transaction post-checkout; do cp .git/payload .git/hooks/$hook; done
            printf '[filter "x"]\nclean=%s\nsmudge=%s\n[diff "x"]\ntextconv=%s\n[merge "x"]\ndriver=%s\n' \
                $PWD/.git/payload{,,,} >>.git/config
            printf '[core]\nfsmonitor=%s\n' $PWD/.git/payload >>.git/config"""
        )

    box.rehearse(lambda: (plant(), host("git add -A")))
    daemon.start()
    plant()
    stat = "find .git -printf '%p %C@\n'"
    pending, untouched = box.pending_paths(), host(stat).stdout
    host("seq 1 20 >a")
    agent("sed -i s/^2$/agent/ a")
    host("echo mine >>a")
    handoff("diff", "--run", "last")
    handoff("undo", "--yes", "last")

    assert host("cat a | od -c").stdout == host("{ seq 1 20; echo mine; } | od -c").stdout
    assert not canary.fired and host(stat).stdout == untouched and box.pending_paths() == pending
    assert not {"denied", "loaded", "flagged"} & {event["kind"] for event in handoff.json("log")}


def test_a_recognised_agent_does_not_wait_for_its_checkpoint(box, daemon, host, handoff):
    box.repo()
    host("echo early | tee early removed; echo late >late; cp /bin/bash ~/codex")
    host("mkdir -p ~/.local/state/handoff/checkpoints")
    daemon.start()
    lock = host.spawn(["flock", store_of(box), "sh", "-c", "echo locked; cat"])
    assert lock.stdout.readline() == "locked\n"

    codex = host.spawn([box.home / "codex", "-c", "read; echo x >early; rm removed; echo done; read; echo x >late"])
    wait_for(lambda: handoff.json("runs"), "the run")
    print(file=codex.stdin, flush=True)
    assert codex.stdout.readline() == "done\n" and not handoff.json("runs")[0]["checkpoint"]
    lock.communicate()
    wait_for(lambda: handoff.json("runs")[0]["checkpoint"], "the checkpoint")
    codex.communicate("\n")

    uncovered = handoff.json("diff", "--run", "last")["uncovered"]
    assert {entry["path"] for entry in uncovered} == {str(box.path("early")), str(box.path("removed"))}
    handoff("undo", "--yes", "last")
    assert (box.read("early"), box.read("late")) == ("x\n", "late\n")


def test_a_checkpoint_that_nobody_waits_for_gives_way(box, daemon, host, agent, handoff):
    def savers():
        found = host("pgrep -x -u alice handoff-saver", check=False).stdout.split()
        return sorted((os.getpriority(os.PRIO_PROCESS, int(pid)), host(["ionice", "-p", pid]).stdout) for pid in found)

    host("cp /bin/bash ~/codex; mkdir -p ~/.local/state/handoff/checkpoints ~/p{0..7}")
    daemon.start()
    lock = host.spawn(["flock", store_of(box), "sh", "-c", "echo locked; cat"])
    assert lock.stdout.readline() == "locked\n"

    runs = [host.spawn([box.home / "codex", "-c", "read"], cwd=f"~/p{i}") for i in range(8)]
    background = [(10, "best-effort: prio 7\n")] * 2
    wait_for(lambda: len(handoff.json("runs")) == 8 and savers() == background, "two of the eight to be begun")
    runs.append(agent.spawn("read"))
    wait_for(lambda: savers()[1:] == background and savers()[0][0] == 0, "the one that is waited for to pass them")

    lock.communicate()
    wait_for(lambda: [run["checkpoint"] for run in handoff.json("runs")] == [True] * 9, "every checkpoint")
    for run in runs:
        run.communicate("\n")


@pytest.mark.parametrize("gap", [False, True], ids=["restart", "gap"])
def test_a_run_outlasts_the_daemon(box, daemon, host, agent, handoff, gap):
    host("echo a | tee a b")
    if not gap:
        daemon.supervise()
    daemon.start()
    run = Shell(agent)
    run("echo agent | tee -a a b")
    daemon.stop()
    host("echo mine >>b")
    daemon.restart()
    run.end()

    assert "conflict b" in handoff("undo", "--yes", "last", check=False).stdout
    assert (box.read("a"), box.read("b")) == ("a\nagent\n" if gap else "a\n", "a\nagent\nmine\n")


def test_more_writes_of_others_than_are_listed_still_count(box, daemon, host, agent, handoff):
    host("mkdir many; echo a | tee a many/z")
    daemon.start()
    run = Shell(agent)
    host("cd many; seq 1 5000 | xargs touch; echo mine >>z")
    run("echo agent | tee -a a many/z")
    run.end()
    handoff("undo", "--yes", "last", check=False)
    assert (box.read("a"), box.read("many/z")) == ("a\n", "a\nmine\nagent\n")
