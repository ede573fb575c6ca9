"""The real code-server in a real browser, against the real daemon: sudo ./dev editor-test

All tests share one server and one browser, and most of them one window. Each begins with no daemon and a clean
project. The rest is as in tests/scenario/conftest.py. A failure leaves a screenshot in $HANDOFF_BUILD/screenshots.
"""

import os

import pytest

pytest.register_assert_rewrite("harness", "editor")

from editor import Editor  # noqa: E402
from harness import Box, Stage  # noqa: E402


def pytest_collection_modifyitems(items):
    """So that the extension is installed only once."""
    items.sort(key=lambda item: "bare_editor" not in item.fixturenames)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    editor = getattr(item, "funcargs", {}).get("any_editor")
    if report.failed and editor:
        editor.screenshot(item.name.replace("/", "-"))
        report.sections.append(("handoffd's stderr", editor.box.daemon.output()[-3000:]))


@pytest.fixture(scope="session")
def any_editor():
    if os.geteuid() != 0:
        pytest.skip("scenarios need root")
    box = Box(Stage())
    try:
        box.open("tmpfs")
        editor = Editor(box)
        yield editor
        editor.driver.quit()
    finally:
        problems = box.close()
    if problems:
        pytest.fail("\n".join(problems), pytrace=False)


def prepare(editor, has_extension):
    editor.reset()
    if editor.has_extension != has_extension:
        editor.close_window()
        if has_extension:
            editor.box.handoff("extension", "install", editor.package("handoff"), env=editor.environment)
        else:
            editor.box.handoff("extension", "remove", env=editor.environment)
        editor.has_extension = has_extension
    if not editor.agent_socket.exists() or not editor.driver.current_url.endswith("/app"):
        editor.load()
    return editor


@pytest.fixture
def editor(any_editor):
    return prepare(any_editor, True)


@pytest.fixture
def bare_editor(any_editor):
    """Without Handoff's extension."""
    return prepare(any_editor, False)


@pytest.fixture
def box(any_editor):
    return any_editor.box


@pytest.fixture
def canary(box):
    return box.canary
