"""What was measured, and how it is saved."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Sequence

# With more processors than this busy beside it, a row was taken on a loaded machine.
BUSY_MAX = 0.25


def spread(values: Sequence[float]) -> float:
    """The median distance from the median, as a part of it."""
    middle = statistics.median(values)
    return statistics.median(abs(value - middle) for value in values) / middle


@dataclass
class Sample:
    """One round of one work under one listener. All but the counters is for one repetition, in seconds."""

    seconds: float
    p99: float
    cpu: float
    counters: dict[str, int]


@dataclass
class Comparison:
    title: str
    target: float | None  # a ratio to no daemon; None for the latency of an open, which has limits instead
    writes: bool
    samples: dict[str, list[Sample]]

    def median(self, listener: str, of: str = "seconds") -> float:
        return statistics.median(getattr(sample, of) for sample in self.samples[listener])

    def spread(self, listener: str) -> float:
        return spread([sample.seconds for sample in self.samples[listener]])

    def ratios(self, listener: str, base: str = "none", of: str = "seconds") -> list[float]:
        """Round by round, so that the machine's drift cancels."""
        return [getattr(a, of) / getattr(b, of) for a, b in zip(self.samples[listener], self.samples[base])]

    def ratio(self, listener: str, base: str = "none") -> float:
        return statistics.median(self.ratios(listener, base))


@dataclass
class Figure:
    title: str
    value: float
    unit: str
    limit: float
    note: str = ""


@dataclass
class Row:
    comparison: Comparison | None = None
    figures: list[Figure] = field(default_factory=list)
    skipped: str = ""
    failed: str = ""

    # The conditions, which can differ between rows that were taken again one by one.
    machine: str = ""
    build: str = ""
    rounds: int = 0
    reduced: bool = False
    busy: float = 0

    def flaws(self) -> list[str]:
        """Why it is not fit to publish."""
        tests = {
            "failed": self.failed,
            "taken on a loaded machine": self.busy > BUSY_MAX,
            "taken with less than the full size, rounds or listeners": self.reduced,
        }
        return [flaw for flaw, present in tests.items() if present]


Rows = dict[str, Row]


def encode(rows: Rows, **how: Any) -> str:
    return json.dumps({name: asdict(row) for name, row in rows.items()}, **how)


def decode(text: str) -> Rows:
    rows = {}
    for name, row in json.loads(text).items():
        if comparison := row["comparison"]:
            samples = {who: [Sample(**sample) for sample in its] for who, its in comparison["samples"].items()}
            row["comparison"] = Comparison(**comparison | {"samples": samples})
        rows[name] = Row(**row | {"figures": [Figure(**figure) for figure in row["figures"]]})
    return rows


def load(path: Path) -> Rows:
    return decode(path.read_text()) if path.exists() else {}


def save(path: Path, rows: Rows, order: Sequence[str]) -> None:
    """Keeps the rows in the file that were not taken again."""
    merged = load(path) | rows
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(encode({name: merged[name] for name in order if name in merged}, indent=1) + "\n")
