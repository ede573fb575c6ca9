"""The ratios as an SVG chart: a panel for each machine, and a group of bars for each work."""

import math
from xml.sax.saxutils import escape

from results import Comparison, Rows
from tables import LABELS

WIDTH, MARGIN, PLOT_LEFT, PLOT_RIGHT = 820, 20, 290, 760
BAR, GROUP_GAP = 11, 11
INK, FAINT, GRID = "#1f2328", "#59636e", "#e1e5ea"
COLOURS = {"floor": "#aeb6bf", "handoff": "#0969da", "fapolicyd": "#e69f00", "auditd": "#a8629a"}


def text(x: float, y: float, words: str, size: int = 12, fill: str = INK, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" font-size="{size}" fill="{fill}" {more}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, fill: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{fill}"/>'


class Panel:
    """Its bars start at 1×, so that their lengths are the time added."""

    def __init__(self, title: str, rows: list[Comparison], targets: bool) -> None:
        self.title, self.rows, self.targets = title, rows, targets
        self.listeners = [who for who in COLOURS if all(who in row.samples for row in rows)]
        values = [row.ratio(who) for row in rows for who in self.listeners] + [row.target for row in rows]
        self.low, top = min(1, *values), max(values)
        self.step = next((step for step in (0.05, 0.1, 0.25, 0.5, 1, 2, 5) if (top - 1) / step <= 8), 10)
        self.ticks = math.ceil((top - 1) / self.step)
        self.group = BAR * len(self.listeners) + GROUP_GAP
        self.height = 90 + self.group * len(rows)

    def x(self, ratio: float) -> float:
        return PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * (ratio - self.low) / (1 + self.ticks * self.step - self.low)

    def legend(self, y: float) -> list[str]:
        parts = []
        for number, who in enumerate(self.listeners):
            x = PLOT_LEFT + 100 * number
            parts += [box(x, y - 10, 11, 11, COLOURS[who]), text(x + 16, y, LABELS[who])]
        if self.targets:
            x = PLOT_LEFT + 100 * len(self.listeners)
            parts += [box(x + 5, y - 12, 2, 15, INK), text(x + 16, y, "target")]
        return parts

    def axis(self, top: float, bottom: float) -> list[str]:
        parts = []
        for tick in range(self.ticks + 1):
            ratio = 1 + tick * self.step
            parts.append(box(self.x(ratio) - 0.5, top, 1, bottom - top, GRID if tick else FAINT))
            parts.append(text(self.x(ratio), bottom + 15, f"{ratio:g}×", 11, FAINT, 'text-anchor="middle"'))
        return parts

    def bars(self, row: Comparison, top: float) -> list[str]:
        height = self.group - GROUP_GAP
        parts = [text(PLOT_LEFT - 12, top + height / 2 + 4, row.title.replace("`", ""), more='text-anchor="end"')]
        mark = self.x(row.target) if self.targets else 0
        for number, who in enumerate(self.listeners):
            left, right = sorted((self.x(1), self.x(row.ratio(who))))
            y = top + number * BAR
            label = (mark if right < mark < right + 38 else right) + 5
            parts.append(box(left, y, max(right - left, 1), BAR - 1, COLOURS[who]))
            parts.append(text(label, y + BAR - 2, f"{row.ratio(who):.2f}", 10, INK if who == "handoff" else FAINT))
        return parts + ([box(mark - 1, top - 2, 2, height + 3, INK)] if self.targets else [])

    def draw(self, top: float) -> list[str]:
        first = top + 60
        parts = [text(MARGIN, top + 20, self.title, 14, more='font-weight="bold"'), *self.legend(top + 43)]
        parts += self.axis(first - 6, first + self.group * len(self.rows) - 5)
        for number, row in enumerate(self.rows):
            parts += self.bars(row, first + number * self.group)
        return parts


def chart(host: Rows, installed: Rows) -> str:
    parts, top = [], 8
    for title, rows in (
        ("Time against no daemon", host),
        ("Installed, beside its peers, in an emulated guest", installed),
    ):
        if ratios := [row.comparison for row in rows.values() if row.comparison and row.comparison.target]:
            panel = Panel(title, ratios, targets=rows is host)
            parts += panel.draw(top)
            top += panel.height
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top}" viewBox="0 0 {WIDTH} {top}"'
        ' font-family="Helvetica, Arial, sans-serif" role="img">'
    )
    title = "<title>How many times as long each work takes as with no daemon. Shorter is better.</title>"
    return "\n".join([opening, title, box(0, 0, WIDTH, top, "#ffffff"), *parts, "</svg>\n"])
