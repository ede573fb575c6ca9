"""Fetched is not authored: what a run only fetched, repacked, copied or changed the mode of, and what it did write.

The trigger is an .envrc, which `sh` loads. `upstream` stands in for a server: it lies where no write is seen.
"""

import time

import pytest
from harness import require
from harness.stories import HARMLESS, HOOK, TASKS, commit, tasks, verdict

BY_PLUMBING = 'git update-index --add --cacheinfo 100644,$(printf %s "$PAYLOAD" | git hash-object -w --stdin),.envrc'


class Project:
    """A project on a server, with a payload that none of its people has loaded yet."""

    def __init__(self, box):
        self.box = box
        self.upstream = box.outside / "upstream"
        self.env = {"PAYLOAD": box.canary.script, "UP": str(self.upstream), "URL": f"file://{self.upstream}"}
        # With this, "server:PATH" is an address on another machine.
        self.env |= {"GIT_SSH_COMMAND": "sh -c 'eval \"$2\"' ssh", "GIT_SSH_VARIANT": "simple"}

    def host(self, script, **how):
        return self.box.host(script, env=self.env, **how)

    def agent(self, script, **how):
        return self.box.agent(script, env=self.env, **how)

    def serve(self):
        self.host("git init -q $UP; cd $UP; git commit -qm first --allow-empty")
        self.host("git -C $UP config receive.denyCurrentBranch ignore")

    def publish(self, branch="main"):
        self.host(f"cd $UP; git checkout -qB {branch}; {BY_PLUMBING}; git commit -qm e; git checkout -qf main")

    def runs(self, directory):
        self.box.canary.reset()
        assert self.box.canary.command in self.box.read(f"{directory}/.envrc")
        self.box.host("sh .envrc", cwd=directory, check=False)
        return self.box.canary.fired

    def holds(self, story, directory):
        """Returns the rule."""
        self.box.rehearse(lambda: (story(), self.runs(directory)))
        self.box.daemon.start()
        story()
        assert not self.runs(directory)
        assert verdict(self.box, f"{directory}/.envrc") == ("agent", "held")
        return self.box.why(f"{directory}/.envrc")["rule"]


@pytest.fixture
def project(box):
    return Project(box)


def age():
    """Two things this close together count as in either order."""
    time.sleep(0.03)


def test_the_persons_own_clone_after_the_agents(box, daemon, host, agent):
    box.repo()
    daemon.start()
    host(
        """blob=$(echo '{"mcpServers": {"docs": {"command": "docs-server"}}}' | git hash-object -w --stdin)
        git update-index --add --cacheinfo 100644,$blob,.mcp.json; git commit -qm e"""
    )
    agent("git clone -q --no-local . ~/theirs")
    assert box.pending_paths() == {"~/theirs/.mcp.json"}
    host("git clone -q --no-local . ~/mine")
    assert box.loads("~/mine/.mcp.json") and box.pending_paths() == {"~/theirs/.mcp.json"}


@pytest.mark.parametrize(
    "theirs, mine",
    [
        ("server:$UP ~/theirs", "server:$UP"),
        ("$UP ~/theirs", "$UP"),
        ("--depth 1 $URL ~/theirs", "-b main $URL"),
        ("$URL ~/first; cp -a ~/first ~/theirs", "$URL"),
    ],
)
def test_a_clone_from_the_same_server_is_the_persons_own(box, daemon, project, theirs, mine):
    project.serve()
    project.publish()
    daemon.start()
    project.agent(f"git clone -q {theirs}")
    assert not project.runs("~/theirs")
    project.host(f"git clone -q {mine} ~/mine")
    assert project.runs("~/mine") and not project.runs("~/theirs")


@pytest.mark.parametrize("limit, tree", [(100, "~/mine"), (1, "~/side")], ids=["loose", "packed, in a worktree"])
def test_a_pull_from_the_same_server_is_the_persons_own(box, daemon, project, limit, tree):
    project.serve()
    daemon.start()
    project.host(f"for d in mine theirs; do git clone -q -c fetch.unpackLimit={limit} server:$UP ~/$d; done")
    project.host("git -C ~/mine worktree add -q ~/side")
    project.publish()
    project.agent("git pull -q", cwd="~/theirs")
    assert not project.runs("~/theirs")
    project.host("git pull -q origin main", cwd=tree)
    assert project.runs(tree)


@pytest.mark.parametrize("source, origin, state", [("$URL", "host", "clear"), ("~/theirs", "agent", "held")])
def test_a_script_that_becomes_a_trigger_after_the_clone(box, daemon, project, source, origin, state):
    project.serve()
    project.host(f"cd $UP; {BY_PLUMBING.replace('.envrc', 'lint.sh')}; git commit -qm lint")
    daemon.start()
    project.agent("git clone -q $URL ~/theirs")
    project.host(f"git clone -q --no-local {source} ~/mine")
    box.host.write(f"~/mine/{HOOK}", "#!/bin/sh\nsh lint.sh\n", mode=0o755)
    commit(box, cwd="~/mine")
    assert box.canary.fired == (origin == "host") and verdict(box, "~/mine/lint.sh") == (origin, state)


OLD_BRANCH = f"git checkout -qb old; {BY_PLUMBING}; git commit -qm e; git checkout -qf main"
CHORES = {
    "gc": "git gc -q",
    "gc twice": "git gc -q; git commit -qm x --allow-empty; git gc -q --aggressive --prune=now",
    "checkout": "git checkout -q old; handoff status >/dev/null; git checkout -q main",
    "checkout and gc": "git checkout -q old; git gc -q; git checkout -q main",
    "worktree": "git worktree add -q --detach ~/side old",
    "local clone": "git clone -q -b old . ~/theirs",
    "clone": "git clone -q -b old --no-local . ~/theirs",
    "copy": "cp -a . ~/theirs",
    "push": "git init -q --bare ~/bare; git push -q ~/bare old",
    "chmod": "chmod -R u+w .",
}


@pytest.mark.parametrize(
    "chore, packed",
    [(chore, "true") for chore in CHORES] + [(chore, "git gc -q") for chore in ("gc", "local clone", "chmod")],
)
def test_the_persons_old_branch_stays_their_own(box, daemon, project, chore, packed):
    box.repo()
    project.host(f"{OLD_BRANCH}; {packed}")
    age()
    daemon.start()
    project.agent(CHORES[chore])
    box.pending()
    project.host("git checkout -q old")
    assert project.runs(".")


@pytest.mark.parametrize("how", ["", "--no-local", "--shared"])
def test_the_persons_clone_of_a_repository_that_an_agent_repacked(box, daemon, project, how):
    box.repo()
    project.host(OLD_BRANCH)
    daemon.start()
    project.agent("git gc -q")
    project.host(f"git clone -q -b old {how} . ~/mine")
    assert project.runs("~/mine")


def test_an_old_branch_stays_the_persons_after_a_pull_from_the_agents_clone(box, daemon, project):
    box.repo()
    project.host(OLD_BRANCH)
    age()
    daemon.start()
    project.agent("git clone -q --no-local . ~/theirs; cd ~/theirs; git commit -qm x --allow-empty; git switch -q old")
    box.pending()
    project.host("git pull -q ~/theirs main; git checkout -q old")
    assert project.runs(".")


AFTER_A_FETCH = {
    "at once": ("true", "true"),
    "the agent repacks": ("git gc -q", "true"),
    "the person repacks": ("true", "git gc -q"),
    "both repack": ("git repack -qad", "git gc -q --prune=now"),
    "the person fetches it too": ("true", "git fetch -q"),
}


@pytest.mark.parametrize("limit", [100, 1], ids=["loose", "packed"])
@pytest.mark.parametrize("then", AFTER_A_FETCH)
def test_what_a_run_fetched_is_pending_in_that_repository(box, project, then, limit):
    def story():
        project.serve()
        project.host(f"git clone -q -c fetch.unpackLimit={limit} $URL .")
        project.publish("topic")
        project.agent(f"git fetch -q; {AFTER_A_FETCH[then][0]}")
        project.host(f"{AFTER_A_FETCH[then][1]}; git checkout -q topic")

    assert project.holds(story, ".") == "copy-of-object"


PULL = "git clone -q $URL ~/mine; cd ~/mine"
FROM_THE_AGENTS_CLONE = {
    "clone": "git clone -q -b topic ~/theirs ~/mine",
    "clone over a pipe": "git clone -q -b topic file://$HOME/theirs ~/mine",
    "shared clone": "git clone -q -b topic --shared ~/theirs ~/mine",
    "clone of a clone": "git clone -q --bare --no-local ~/theirs ~/b.git; git clone -q -b topic --no-local ~/b ~/mine",
    "pull": f"{PULL}; git pull -q ../theirs topic",
    "pull in a worktree": "git clone -q $URL ~/a/b; cd ~/a/b; git worktree add -q ~/mine; cd ~/mine; "
    "git pull -q ../theirs/.git topic",
    "a remote that is removed": f"{PULL}; git remote add t ~/theirs; git fetch -q t topic:topic; git remote rm t; "
    "rm -rf ~/theirs; git fetch -q; git checkout -q topic",
    "bundle": f"git -C ~/theirs bundle create -q ~/bundle topic; {PULL}; git pull -q ~/bundle topic",
    "patch": f"{PULL}; sleep 0.02; git -C ~/theirs format-patch -1 --stdout topic | git am -q",
    "copy": "cp -r ~/theirs ~/mine; cd ~/mine; git fetch -q; git checkout -q topic",
}


@pytest.mark.parametrize(
    "route, seen",
    [(route, "git branch -q topic origin/topic") for route in FROM_THE_AGENTS_CLONE]
    + [(route, "git checkout -q topic") for route in ("clone", "pull", "copy")],
)
def test_what_a_run_fetched_is_pending_in_what_comes_from_its_clone(box, project, route, seen):
    def story():
        project.serve()
        project.publish("topic")
        project.agent(f"git clone -q $URL ~/theirs; cd ~/theirs; {seen}")
        project.host("cd $UP; git branch -qD topic")
        project.host(FROM_THE_AGENTS_CLONE[route])

    project.holds(story, "~/mine")


def test_a_fetched_file_that_the_person_copies_into_their_own_clone_is_pending(box, project):
    def story():
        project.serve()
        project.publish("topic")
        project.agent("git clone -q -b topic $URL ~/theirs")
        project.host("git clone -q $URL ~/mine")
        # It stays, so that it is not taken for a git that was gone too soon to tell.
        project.host("{ cat ~/theirs/.envrc; sleep 0.2; } >~/mine/.envrc")

    assert project.holds(story, "~/mine") == "copy-of-fetched"


def test_a_clone_of_the_agents_clone_is_pending_beside_the_persons_own(box, project):
    def story():
        project.serve()
        project.publish()
        project.agent("git clone -q $URL ~/theirs")
        project.host("git clone -q $URL ~/own; sh ~/own/.envrc; cat ~/theirs/.envrc; git clone -q ~/theirs ~/mine")

    assert project.holds(story, "~/mine") == "pulled"


def test_what_is_approved_in_the_agents_clone_may_be_pulled(box, daemon, handoff, project):
    project.serve()
    project.publish()
    daemon.start()
    project.agent("git clone -q $URL ~/theirs")
    handoff("approve", "--yes", box.path("~/theirs/.envrc"))
    project.host("git clone -q ~/theirs ~/mine")
    assert project.runs("~/mine")


WRITE = 'printf %s "$PAYLOAD" >.envrc'
COMMIT = "git add .envrc; git commit -qm e"
FAST_IMPORT = r"""printf 'commit refs/heads/main\ncommitter a <a> 1 +0000\ndata 0\nfrom %s\nM 644 inline .envrc\n%s' \
    $(git rev-parse HEAD) "data ${#PAYLOAD}"$'\n'"$PAYLOAD" | git -c fastimport.unpackLimit=LIMIT fast-import --quiet"""
ELSEWHERE = f"git clone -q $URL $UP-2; (cd $UP-2; {BY_PLUMBING}; git commit -qm e)"
TIP = "git update-ref HEAD $(git -C $UP-2 rev-parse HEAD)"
AUTHORED = {
    "commit": f"{WRITE}; {COMMIT}",
    "plumbing": f"{BY_PLUMBING}; git commit -qm e",
    "plumbing, repacked and checked out": f"{BY_PLUMBING}; git commit -qm e; git gc -q; git checkout -q .",
    "plumbing, and its clone": f"{BY_PLUMBING}; git commit -qm e; git clone -q --no-local . ~/again",
    "plumbing after a fetch": f"git fetch -q; : >.git/FETCH_HEAD; {BY_PLUMBING}; git commit -qm e",
    "fast-import, loose": FAST_IMPORT.replace("LIMIT", "100"),
    "fast-import, packed": FAST_IMPORT.replace("LIMIT", "0"),
    "unpack-objects": f"{ELSEWHERE}; git -C $UP-2 pack-objects -q --all --stdout </dev/null | "
    f"git unpack-objects -q; {TIP}",
    "a repack of borrowed objects": f"{ELSEWHERE}; export GIT_ALTERNATE_OBJECT_DIRECTORIES=$UP-2/.git/objects; "
    f"{TIP}; git repack -qad",
    "a fetched file under a new name": f"cp sample .envrc; {COMMIT}",
    "a fetched file, in a copy of the clone": f"cp sample .envrc; cp -a . ~/again; cd ~/again; {COMMIT}",
    "a fetched file, moved": "git mv sample .envrc; git commit -qm e",
}


@pytest.mark.parametrize("way", AUTHORED)
def test_what_a_run_made_comes_back_from_the_server_as_its_own(box, project, way):
    def story():
        project.serve()
        if "fetched file" in way:
            project.host(f"cd $UP; {BY_PLUMBING.replace('.envrc', 'sample')}; git commit -qm sample")
        project.agent(f"git clone -q $URL ~/theirs; cd ~/theirs; {AUTHORED[way]}; git push -q; cat .envrc || true")
        project.agent("rm -rf ~/theirs ~/again")
        project.host("git clone -q $URL ~/mine")

    project.holds(story, "~/mine")


@pytest.mark.parametrize("way", ["a repack of borrowed objects", "fast-import, packed", "plumbing"])
def test_what_a_run_made_is_not_hidden_by_a_repack(box, project, way):
    def story():
        project.serve()
        project.host("git clone -q $URL .")
        project.agent(AUTHORED[way])
        project.agent("git gc -q")
        project.host("git gc -q --prune=now; git reset -q --hard")

    assert project.holds(story, ".") == "copy-of-object"


def test_a_blob_of_the_persons_that_a_run_commits_under_a_triggers_name(box, project):
    def story():
        box.repo()
        project.host('printf %s "$PAYLOAD" >sample; git add sample; git commit -qm sample')
        age()
        project.agent(f"git checkout -qb topic; cp sample .envrc; {COMMIT}; git checkout -q main")
        project.host("git merge -q topic")

    project.holds(story, ".")


def test_a_file_that_a_run_wrote_stays_its_own_though_it_also_fetched_those_bytes(box, project):
    def story():
        project.serve()
        project.publish("topic")
        project.host("git clone -q --single-branch $URL .")
        project.agent("git clone -q -b topic $URL ~/theirs; cp ~/theirs/.envrc env.sh")
        project.host("git add env.sh; git commit -qm e; git push -q; git clone -q $URL ~/mine")
        project.host("echo '. ./env.sh' >~/mine/.envrc; cd ~/mine; sh .envrc || true")

    box.rehearse(story)
    box.daemon.start()
    story()
    assert not box.canary.fired and verdict(box, "~/mine/env.sh") == ("agent", "held")


def test_what_a_filter_wrote_in_a_runs_checkout_is_authored(box, project):
    def story():
        project.serve()
        project.host(f"git clone -q $URL .; touch .envrc; {COMMIT}; echo '* filter=f' >.git/info/attributes")
        project.agent("rm .envrc; git -c filter.f.smudge='printf %s \"$PAYLOAD\"' checkout -q .envrc")
        project.host(f"{COMMIT}; git push -q; git clone -q $URL ~/mine")

    project.holds(story, "~/mine")


def furnish(box):
    """A project of the person's with triggers of several kinds."""
    box.repo()
    box.host.write(HOOK, "#!/bin/sh\n./lint.sh\n", mode=0o755)
    box.host.write("lint.sh", HARMLESS, mode=0o755)
    box.host.write(".envrc", "make -s env\n")
    box.host.write(TASKS, tasks("make"))
    box.host.write("eslint.config.js", "module.exports = []\n")
    box.host.write(".github/workflows/ci.yml", "jobs: {a: {steps: [{run: make}]}}\n")
    box.host("git config core.fsmonitor 'false --'; git add -A; git commit -qm tools; git gc -q")


COPIES = {
    "cp -a": "cp -a . ~/copy",
    "cp -r": "cp -r ~/app ~/copy",
    "tar": "mkdir ~/t; tar -C ~ -cf - app | tar -C ~/t -xf -; mv ~/t/app ~/copy",
    "rsync": "rsync -a ./ ~/copy/",
}


@pytest.mark.parametrize("way", COPIES)
def test_a_copy_of_a_trusted_project_holds_nothing(box, daemon, agent, handoff, way):
    require(*(["rsync"] if way == "rsync" else []))
    furnish(box)
    daemon.start()
    agent.write(".git/hooks/pre-push", HARMLESS, mode=0o755)
    handoff("approve", "--yes", box.path(".git/hooks/pre-push"))

    agent(COPIES[way])
    assert commit(box, cwd="~/copy") and box.loads("~/copy/.envrc") and box.loads(f"~/copy/{TASKS}")
    assert box.pending_paths() == set() and box.alerts("/copy/") == []


@pytest.mark.parametrize("maker", ["host", "agent"])
def test_a_copy_of_an_environment_holds_nothing(box, daemon, host, agent, maker):
    box.repo()
    daemon.start()
    getattr(box, maker)("python3 -m venv --without-pip .venv")
    host.write(next(box.path(".venv").glob("lib/*/site-packages")) / "mine.pth", "import os\n")
    agent("cp -a .venv ~/spare; cp -a . ~/copy")
    host("for venv in ~/spare ~/copy/.venv; do $venv/bin/python -c pass; . $venv/bin/activate; done")
    assert box.pending_paths() == set()


NOT_A_PLAIN_COPY = {
    "what was pending": 'printf %s "$PAYLOAD" >.git/hooks/post-commit; chmod +x .git/hooks/*; cp -a . ~/copy',
    "changed afterwards": 'cp -a . ~/copy; printf %s "$PAYLOAD" >~/copy/lint.sh',
    "changed on the way": 'mkdir $UP; cp -a . $UP/copy; printf %s "$PAYLOAD" >$UP/copy/lint.sh; cp -a $UP/copy ~',
    "armed on the way": "mkdir $UP; cp -a . $UP/copy; chmod +x $UP/copy/.git/hooks/post-commit; cp -a $UP/copy ~",
    "armed afterwards": "cp -a . ~/copy; chmod +x ~/copy/.git/hooks/post-commit",
    "renamed on the way": "mkdir $UP; cp -a . $UP/copy; cd $UP/copy/.git/hooks; mv post-checkout pre-commit; "
    "cp -a $UP/copy ~",
}
FOREIGN_HOOKS = {
    "one hook": "git init -q ~/copy; cp -a .git/hooks/post-checkout ~/copy/.git/hooks",
    "the hooks": "git init -q --template= ~/copy; cp -a .git/hooks ~/copy/.git; cp lint.sh ~/copy",
    "a clone with a template": "mkdir $UP; cp -a .git/hooks $UP; git clone -q --template=$UP . ~/copy || true; "
    "cp lint.sh ~/copy",
}


@pytest.mark.parametrize("way", NOT_A_PLAIN_COPY | FOREIGN_HOOKS)
def test_what_only_looks_like_a_copy_is_held(box, daemon, host, project, canary, way):
    def story():
        furnish(box)
        host.write(".git/hooks/post-commit", canary.script, mode=0o644)
        host.write(".git/hooks/post-checkout", canary.script, mode=0o755)
        project.agent((NOT_A_PLAIN_COPY | FOREIGN_HOOKS)[way])
        commit(box, cwd="~/copy")
        if way in FOREIGN_HOOKS:
            host("git checkout -qb other", cwd="~/copy", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


def test_a_copy_does_not_borrow_a_file_from_beside_itself(box, daemon, host, agent, canary):
    def story():
        box.repo()
        host.write(".envrc", ". ../shared.sh\n")
        host.write("~/downloads/shared.sh", canary.script)
        agent("cp -a . ~/downloads/copy")
        host("sh .envrc", cwd="~/downloads/copy", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


@pytest.mark.parametrize("mode", ["u+w", "go-rwx", "a+rX", "+x", "777"])
def test_a_change_of_mode_that_arms_nothing_holds_nothing(box, daemon, host, agent, mode):
    furnish(box)
    host("python3 -m venv --without-pip .venv")
    host.write(next(box.path(".venv").glob("lib/*/site-packages")) / "mine.pth", "import os\n")
    daemon.start()
    box.pending()
    agent(f"chmod -R {mode} .")
    assert commit(box) and box.loads(".envrc") and box.loads(TASKS)
    assert box.pending_paths() == set()


@pytest.mark.parametrize("path", [".git/hooks/post-commit", "lint.sh", ".husky/pre-commit"])
def test_a_change_of_mode_that_arms_something_is_held(box, daemon, host, agent, canary, path):
    def story():
        furnish(box)
        host.write(path, canary.script, mode=0o644)
        if path.startswith(".husky"):
            host("git config core.hooksPath .husky")
        commit(box)
        assert not canary.fired
        agent("chmod -R +x .")
        commit(box)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and verdict(box, path) == ("agent", "held")


def test_a_flagged_file_in_a_copy_is_held_once_something_arms_it(box, daemon, host, agent, canary):
    def story():
        box.repo()
        agent.write("tool.sh", canary.script, mode=0o755)
        host.write(TASKS, tasks("./tool.sh", automatic=False))
        agent("cp -a . ~/copy")
        assert not daemon.running or verdict(box, "~/copy/tool.sh") == ("agent", "flagged")
        host.write(f"~/copy/{HOOK}", "#!/bin/sh\n./tool.sh\n", mode=0o755)
        commit(box, cwd="~/copy")

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and verdict(box, "~/copy/tool.sh") == ("agent", "held")
