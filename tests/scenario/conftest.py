"""Scenarios: the real daemon, on the real kernel, against real tools.

    sudo pytest-3 tests/scenario [-k WORD]       # the binaries come from $HANDOFF_BUILD, by default ./build

A scenario reads like the story it checks. If it is about a hold, it first shows that its payload fires with no daemon:

    def test_a_planted_hook_is_held(box, daemon, host, agent, why, canary):
        def story():
            box.repo()
            agent.write(".git/hooks/pre-commit", canary.script, mode=0o755)
            host("git commit --allow-empty -m x", check=False)

        box.rehearse(story)  # with no daemon: fails unless the canary fires, then wipes the scratch mount
        daemon.start()
        story()
        assert not canary.fired
        assert why(".git/hooks/pre-commit")["state"] == "held"

host(script), agent(script)   Run bash -e as alice in ~/app, with a clean environment and no terminal; `agent` under
                              `handoff run --name testagent`. They give a CompletedProcess, and fail the test on a
                              non-zero status unless check=False. Also: user=, cwd=, env=, input=, timeout=, a list
                              for a script, .write(path, content), .spawn(script) and .call(method, parameters).
                              See harness/actors.py.
handoff("approve", ...)       The CLI, on the host; handoff.json("runs") parses its --json.
why(path), pending()          Their JSON. box.pending_paths() is the set of every pending file, relative to ~/app.
alerts(*words)                The daemon's alert lines that hold all those words.
canary                        .script, .command and .python are harmless payloads; .fired, .count, .reset().
daemon                        .start(policy="strict: true"), .stop(), .kill(), .restart(), .reload(). Not started
                              until the test says so. See harness/daemon.py.
box                           All of these, with the users (alice, bob, root), the paths (scratch, home, project, and
                              the unwatched `aside`) and .mount(). See harness/box.py.
harness                       wait_for, scaled, require, is_alive; npm_install and conda_program, which are cached.

pytest moves into a mount namespace of its own, and a daemon only ever watches a filesystem that its test made: a
stalled gate on the root filesystem would freeze the machine. pytest itself is a host process of root's, so a held file
is closed to it as well; box.read() uses a viewer. A sanitizer's report or the daemon's unexpected exit fails the test,
and whatever the test started is killed after it. HANDOFF_TEST_GUEST=1 says that the machine is emulated: timeouts
grow, and tests marked `network` or `realtime` are skipped.
"""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import GUEST, Box, Stage, registry_is_reachable, wait_for  # noqa: E402


def pytest_collection_modifyitems(items):
    for item in items:
        if os.geteuid() != 0:
            item.add_marker(pytest.mark.skip(reason="scenarios need root"))
        elif GUEST and item.get_closest_marker("realtime"):
            item.add_marker(pytest.mark.skip(reason="needs real-time speed, and this machine is emulated"))
        elif GUEST and item.get_closest_marker("network"):
            item.add_marker(pytest.mark.skip(reason="needs the network, and the guest has none"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("network") and not registry_is_reachable():
        pytest.skip("needs the network: npm is missing, or its registry does not answer")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    box = getattr(item, "funcargs", {}).get("box")
    if report.failed and box and call.when == "call":
        report.sections.append(("handoffd's stderr", box.daemon.output()[-6000:]))


@pytest.fixture(scope="session")
def stage():
    try:
        return Stage()
    except PermissionError as error:
        pytest.skip(f"cannot make a mount namespace: {error}")


@pytest.fixture
def box(stage, request):
    marker = request.node.get_closest_marker("filesystem")
    stage.write_policy(any(map(request.node.get_closest_marker, ("checkpoints", "core", "stress"))))
    box = Box(stage)
    try:
        box.open(marker.args[0] if marker else "tmpfs")
        yield box
    finally:
        problems = box.close()
    if problems:
        pytest.fail("\n".join(problems), pytrace=False)


def part_of_box(name):
    return pytest.fixture(name=name)(lambda box: getattr(box, name))


agent = part_of_box("agent")
alerts = part_of_box("alerts")
canary = part_of_box("canary")
daemon = part_of_box("daemon")
handoff = part_of_box("handoff")
host = part_of_box("host")
pending = part_of_box("pending")
why = part_of_box("why")


@pytest.fixture
def user_manager(box, daemon, host):
    """A real `systemd --user` for alice. Gives the environment that reaches it."""
    if not GUEST or not Path("/run/systemd/system").exists():
        pytest.skip("needs a cgroup from systemd, which is taken only in the guest")

    env = {"XDG_RUNTIME_DIR": str(box.outside / "runtime")}
    cgroup = Path("/sys/fs/cgroup", Path("/proc/self/cgroup").read_text().strip()[4:], f"manager{box.alice.uid}")
    cgroup.mkdir(exist_ok=True)
    host(f"chown -R alice {cgroup}; install -d -o alice -m 700 $XDG_RUNTIME_DIR", user=box.root, env=env)
    daemon.start()
    start = "exec setpriv --reuid alice --regid alice --clear-groups /lib/systemd/systemd --user"
    host.spawn(f"echo $$ >{cgroup}/cgroup.procs; {start}", user=box.root, env=box.environment(box.alice) | env)
    wait_for(lambda: host("systemctl --user is-active default.target", env=env, check=False).returncode == 0)
    return env
