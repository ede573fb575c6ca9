"""Every kind of alert is explained to those who meet it in the journal."""

import re

from harness.stage import CHECKOUT


def find(pattern, name):
    return re.findall(pattern, (CHECKOUT / name).read_text(), re.MULTILINE)


def test_the_daemon_the_catalog_and_the_manual_agree():
    kinds = find(r'\{"(\w+)",\s+"([0-9a-f]{32})"', "daemon/report/alert-entry.c")
    assert len({message_id for _, message_id in kinds}) == len(find(r"^ +ALERT_\w+,", "daemon/report/alert.h")) > 0
    assert find(r"^-- (\w+)$", "systemd/handoff.catalog") == [message_id for _, message_id in kinds]
    assert find(r"^\| `(\w+)` \| `([0-9a-f]{32})`", "docs/fleet.md") == kinds


def test_the_manual_lists_every_field():
    fields = set(find(r'"(HANDOFF_\w+)"', "daemon/report/alert-entry.c"))
    assert fields == set(find(r"`(HANDOFF_\w+)`", "docs/fleet.md"))
