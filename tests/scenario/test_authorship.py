"""Who wrote an ordinary file, after git or a copy has written it again, and who wrote a directory or a commit."""

import pytest

pytestmark = pytest.mark.checkpoints

COMMIT = "git add -A; git commit -qm b"
SWITCH = "git checkout -q main; git checkout -q t"
REBASE = "git checkout -q main; git commit -qm m --allow-empty; git rebase -q main t"


@pytest.mark.parametrize(
    "by_agent, by_host, place",
    [
        (COMMIT, SWITCH, "."),
        (":", f"{COMMIT}; {SWITCH}", "."),
        (":", "git stash -qu; git stash pop -q", "."),
        (COMMIT, REBASE, "."),
        (":", "cp -a . ~/copy", "~/copy"),
    ],
    ids=["switch", "persons-commit", "stash", "rebase", "copy"],
)
def test_the_author_survives(box, daemon, host, agent, why, by_agent, by_host, place):
    box.repo()
    daemon.start()
    agent(f"git checkout -qb t; echo code >b.c; {by_agent}")
    host(f"echo mine >mine.c; git add mine.c; git commit -qm mine; {by_host}")

    file = why(f"{place}/b.c")
    assert (file["origin"], file["agent"]) == ("agent", "testagent") and file["rule"].startswith("copy-of-")
    assert why(f"{place}/mine.c")["origin"] == why(f"{place}/README")["origin"] == "host"


def test_a_directory_and_a_commit_have_shares(box, daemon, host, agent, handoff):
    box.repo()
    daemon.start()
    agent("mkdir src; echo one >src/one; echo two >src/two")
    agent.named("second")("echo three >src/three")
    host(f"echo four >src/four; {COMMIT}; git rm -q src/one; git commit -qm later")

    def shares(*args):
        return [(share["agent"], share["files"], share["bytes"]) for share in handoff.json("why", *args)["shares"]]

    assert shares("--commit", "HEAD~") == [("testagent", 2, 8), (None, 1, 5), ("second", 1, 6)]
    assert shares("--commit", "HEAD~2") == [(None, 1, 6)] and shares("--commit", "HEAD") == []
    assert shares(".") == [(None, 2, 11), ("second", 1, 6), ("testagent", 1, 4)]
    text = handoff("why", "--commit", "HEAD~").stdout
    assert "50%  testagent: 2 files" in text and "src/three: second (run " in text
    assert "cannot read the commit nope" in handoff("why", "--commit", "nope", check=False).stderr
