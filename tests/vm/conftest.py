"""The installed service on a whole machine. These tests change that machine, so they run only in the guest.

The tests of one file share the machine and run in order. tests/vm/inside says which files run in which boot.
"""

import os

import pytest

pytest.register_assert_rewrite("machine")

from machine import run  # noqa: E402


def pytest_runtest_setup(item):
    if os.environ.get("HANDOFF_TEST_GUEST") != "1":
        pytest.skip("changes the whole machine: run it with ./dev vm-test")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if report.failed:
        journal = run("journalctl -b -n 15 _SYSTEMD_UNIT=handoff.service + UNIT=handoff.service", check=False)
        report.sections.append(("the service's journal", journal.stdout))
