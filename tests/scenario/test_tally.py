"""tools/tally, on the reports of a real Meson and a real pytest."""

import os
import subprocess
import sys

import pytest
from harness.stage import CHECKOUT
from harness.system import SYSTEM_PATH

PASSES = "def test_one(): pass\n"


def run(*argv, **env):
    return subprocess.run(argv, env={"PATH": SYSTEM_PATH} | env, capture_output=True, text=True)


@pytest.fixture
def scenarios(tmp_path):
    def report(source, module="test_example"):
        (tmp_path / f"{module}.py").write_text(f"import pytest\n{source}")
        options = [f"--rootdir={tmp_path}", f"--junitxml={tmp_path}/pytest.xml"]
        run(sys.executable, "-m", "pytest", *options, tmp_path / f"{module}.py")
        return tmp_path / "pytest.xml"

    return report


@pytest.fixture
def units(tmp_path):
    def report(*scripts):
        tests = [f"test('t{i}', find_program('sh'), args : ['-c', '{script}'])" for i, script in enumerate(scripts)]
        (tmp_path / "meson.build").write_text("\n".join(["project('example')", *tests]))
        assert run("meson", "setup", tmp_path / "build", tmp_path, PATH=os.environ["PATH"]).returncode == 0
        run("meson", "test", "-C", tmp_path / "build", PATH=os.environ["PATH"])
        return tmp_path / "build/meson-logs/testlog.json"

    return report


def tally(*reports, **env):
    return run(CHECKOUT / "tools/tally", *reports, **env)


def skips(reason):
    return f"{PASSES}def test_two(): pytest.skip({reason!r})\n"


def test_it_adds_up_both_kinds(units, scenarios):
    done = tally(units("echo Checks: 3, Failures: 0, Errors: 0", "true"), scenarios(PASSES))
    assert (done.returncode, done.stdout) == (0, "5 passed, 0 failed, 0 skipped\n")


def test_a_failure_of_either_kind_fails(units, scenarios):
    for report in (units("true", "false"), scenarios(f"{PASSES}def test_two(): assert False\n")):
        done = tally(report)
        assert (done.returncode, done.stdout) == (1, "1 passed, 1 failed, 0 skipped\n")


@pytest.mark.parametrize("programs", [[], ["echo Checks: 0, Failures: 0, Errors: 0"]], ids=["none", "empty"])
def test_a_run_with_no_unit_test_fails(units, scenarios, programs):
    done = tally(units(*programs), scenarios(PASSES))
    assert done.returncode == 1 and "no test is reported in" in done.stderr


def test_a_run_with_no_scenario_fails(units, scenarios):
    assert tally(units("true"), scenarios("")).returncode == 1


def test_a_skip_that_is_not_listed_fails(units, scenarios):
    done = tally(scenarios(skips("tmux is not installed")))
    assert done.returncode == 1 and "test_example.test_two was skipped" in done.stderr
    assert tally(units("true", "exit 77")).returncode == 1


def test_a_listed_skip_is_allowed_only_in_its_own_test(scenarios):
    source = skips("loads BPF programs, which only ./dev vm-test does")
    done = tally(scenarios(source, "test_sockets"), CI="true")
    assert (done.returncode, done.stdout) == (0, "1 passed, 0 failed, 1 skipped\n")
    assert tally(scenarios(source)).returncode == 1


def test_ci_may_not_skip_what_an_offline_machine_may(scenarios):
    report = scenarios(skips("needs the network"))
    assert (tally(report).returncode, tally(report, CI="true").returncode) == (0, 1)
