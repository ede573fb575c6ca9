"""`handoff notify` against dunst, on a display and a session bus of the test's own."""

import json
import re
import subprocess

import pytest
from harness import require, wait_for
from harness.stories import HOOK

# A click on the notification takes its default action. The menu of all its buttons is a program that picks a line.
DUNSTRC = """\
[global]
markup = full
origin = top-left
offset = 0x0
width = 700
mouse_left_click = do_action
dmenu = /bin/grep -m1 Dismiss
"""


class Desktop:
    def __init__(self, box):
        require("Xvfb", "dbus-daemon", "dunst", "dunstctl", "xdotool", "xterm")
        self.box, self.env = box, {}
        self.log = box.outside / "notify.log"
        display = self.spawn("Xvfb", "-displayfd", 1, "-nolisten", "unix", "-screen", 0, "900x500x24", user=box.root)
        self.env["DISPLAY"] = ":" + display.stdout.readline().strip()
        bus = self.spawn("dbus-daemon", "--session", "--print-address", f"--address=unix:path={box.outside}/bus")
        self.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()

        (box.outside / "dunstrc").write_text(DUNSTRC)
        self.spawn("dunst", "-config", box.outside / "dunstrc")
        name = "string:org.freedesktop.Notifications"
        ask = ["--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.NameHasOwner", name]
        wait_for(lambda: "true" in self.run("dbus-send", *ask), "dunst to start")

        self.monitor = box.outside / "monitor"
        with self.monitor.open("w") as output:
            self.spawn("dbus-monitor", "member=Notify", stdout=output)
        wait_for(lambda: "NameLost" in self.monitor.read_text(), "dbus-monitor to start")

        with self.log.open("w") as log:
            self.notifier = self.spawn("handoff", "notify", "--terminal", "xterm", stderr=log)
        self.wait_until_listening(1)

    def spawn(self, *argv, **how):
        return self.box.host.spawn(argv, env=self.env, cwd=self.box.outside, **{"stderr": subprocess.DEVNULL} | how)

    def run(self, *argv):
        return self.box.host(argv, env=self.env, check=False).stdout.strip()

    def wait_until_listening(self, times):
        wait_for(lambda: self.log.read_text().count("listening for holds") == times, "notify to reach the daemon")

    @property
    def sent(self):
        return self.monitor.read_text().split("member=Notify\n")[1:]

    def wait_until_shown(self, words):
        wait_for(lambda: any(words in call for call in self.sent), f"a notification about {words}")
        wait_for(lambda: self.run("dunstctl", "count", "displayed") == "1", "dunst to show it")

    def wait_until_gone(self):
        wait_for(lambda: self.run("dunstctl", "count", "displayed") == "0", "the notification to go")


@pytest.fixture
def desktop(box, daemon):
    daemon.start()
    box.repo()
    return Desktop(box)


def test_a_click_opens_review_and_approves(desktop, host, agent, why, canary):
    agent.write(HOOK, canary.script, mode=0o755)
    host("git commit --allow-empty -m second", check=False)
    desktop.wait_until_shown("~/app/.git/hooks/pre-commit")
    assert not canary.fired

    window = wait_for(lambda: desktop.run("xdotool", "search", "--onlyvisible", "--class", "Dunst"), "dunst's window")
    desktop.run("xdotool", "mousemove", "--window", window, 20, 20, "click", 1)
    window = wait_for(lambda: desktop.run("xdotool", "search", "--onlyvisible", "--class", "XTerm"), "a terminal")
    desktop.wait_until_gone()

    def is_approved():
        desktop.run("xdotool", "mousemove", "--window", window, 50, 50, "key", "a")
        return why(HOOK)["state"] == "approved"

    wait_for(is_approved, "review to take the key")
    host("git commit --allow-empty -m second")
    assert canary.count == 1


def test_dismiss_decides_nothing(desktop, box, agent, why, canary):
    agent.write(HOOK, canary.script, mode=0o755)
    assert not box.loads(HOOK)
    desktop.wait_until_shown(HOOK)
    desktop.run("dunstctl", "context")
    desktop.wait_until_gone()
    assert why(HOOK)["state"] == "held"
    assert not desktop.run("xdotool", "search", "--class", "XTerm")


def test_a_thousand_denials_give_one_notification_and_a_count(desktop, box, daemon, host, agent, alerts, canary):
    agent.write(HOOK, canary.script, mode=0o755)
    assert host(f"for i in $(seq 1000); do : <{HOOK} || echo denied; done").stdout.count("denied") == 1000
    desktop.wait_until_shown(HOOK)

    # Notices come in order, so once this one is up, no more can come for the first file.
    agent.write(".git/hooks/pre-push", canary.script, mode=0o755)
    assert not box.loads(".git/hooks/pre-push")
    desktop.wait_until_shown("pre-push")
    assert sum(HOOK in call for call in desktop.sent) == 1

    daemon.stop()
    entries = alerts(HOOK, "HANDOFF_LOADER=/usr/bin/bash")
    assert len(entries) <= 10
    assert sum(int((re.findall(r"HANDOFF_COUNT=(\d+)", entry) or [1])[0]) for entry in entries) == 1000


def test_a_hostile_name_is_only_text(desktop, box, daemon, agent, alerts, canary):
    name = "<b>x&amp;\n\x1b[2J\u202e\udcff\ufffe HANDOFF_VERDICT=approved"
    box.repo(name)
    agent.named("<i>\nyou").write(f"{name}/{HOOK}", canary.script, mode=0o755)
    assert not box.loads(f"{name}/{HOOK}")
    desktop.wait_until_shown(HOOK)

    desktop.run("dunstctl", "close")
    desktop.wait_until_gone()
    shown = json.loads(desktop.run("dunstctl", "history"))["data"][0][0]["message"]["data"].split("\n")
    assert len(shown) == 3
    assert r"~/app/&lt;b&gt;x&amp;amp;\x0a\x1b[2J\u{202e}\xff\u{fffe}\ HANDOFF" in shown[1]
    assert shown[2].startswith(r"written by &lt;i&gt;\x0ayou (run ")

    assert alerts(HOOK, "HANDOFF_LOADER=")
    assert not alerts("HANDOFF_VERDICT=approved")
    assert all(line.startswith("handoffd: ") and line.isprintable() for line in daemon.output().split("\n")[:-1])


def test_it_outlasts_a_restart_of_the_daemon(desktop, box, daemon, agent, canary):
    daemon.restart()
    desktop.wait_until_listening(2)
    agent.write(HOOK, canary.script, mode=0o755)
    assert not box.loads(HOOK)
    desktop.wait_until_shown(HOOK)

    desktop.notifier.terminate()
    assert desktop.notifier.wait() == 0


def test_ask_counts_on_the_desktop(desktop, daemon, host, agent, handoff, canary):
    daemon.restart("families:\n  git-hook:\n    action: ask\n")
    desktop.wait_until_listening(2)
    agent.write(HOOK, canary.script, mode=0o755)
    commit = host.spawn("git commit --allow-empty -m second")
    desktop.wait_until_shown("git is waiting for")
    assert not canary.fired

    handoff("approve", "--yes", HOOK)
    assert (commit.wait(60), canary.count) == (0, 1)


def test_with_no_desktop_it_says_so(handoff):
    done = handoff("notify", check=False)
    assert done.returncode == 1
    assert "session bus" in done.stderr
