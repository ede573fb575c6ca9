"""Puts saved results into the manual."""

import re
from pathlib import Path

import chart
import tables
from lab import Failure
from results import Rows

IMAGE = "![How many times as long each work takes as with no daemon](performance.svg)"


def replace(page: str, marker: str, content: str) -> str:
    pattern = re.compile(rf"(<!-- bench:{marker} -->\n).*?(<!-- /bench:{marker} -->)", re.DOTALL)
    page, count = pattern.subn(lambda found: f"{found[1]}\n{content}\n\n{found[2]}", page)
    if count != 1:
        raise Failure(f"the page needs one pair of bench:{marker} markers")
    return page


def objections(rows: Rows, expected: list[str]) -> list[str]:
    found = [f"{name}: not taken" for name in expected if name not in rows]
    found += [f"{name}: {', '.join(row.flaws())}" for name, row in rows.items() if row.flaws()]
    if len({row.build for row in rows.values()}) > 1:
        found.append("the rows come from different builds of handoffd")
    return found


def render(path: Path, saved: dict[str, Rows]) -> None:
    page = path.read_text()
    for where, rows in saved.items():
        if rows:
            report = tables.report(rows, peers=where != "host")
            page = replace(page, where, f"{IMAGE}\n\n{report}" if where == "host" else report)
    path.write_text(page)
    path.with_suffix(".svg").write_text(chart.chart(saved["host"], saved["installed"]))
