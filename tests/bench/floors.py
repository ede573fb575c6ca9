"""The rows that say how much lower the floor would be without a part of the design."""

from dataclasses import replace
from functools import partial

from lab import Lab
from listeners import Floor
from results import Figure, spread
from works import compare

# For a work, the variants that spare it something.
TRIALS = {
    "untar-host": ["no-attributes", "no-creations", "no-gate"],
    "grep-warm": ["no-gate"],
    "python": ["quiet-files"],
}


def lower_floors(lab: Lab, work: str) -> list[Figure]:
    lab.plan = replace(lab.plan, listeners=["none", "floor", *TRIALS[work]])
    row = compare(lab, [work])[work]
    return [
        Figure(
            f"the floor {Floor.VARIANTS[variant]}: {row.title}",
            row.ratio(variant),
            "×",
            row.target,
            f"±{spread(row.ratios(variant)):.0%}; the whole floor takes {row.ratio('floor'):.2f}×",
        )
        for variant in TRIALS[work]
    ]


PROBES = {f"floors-{work.partition('-')[0]}": partial(lower_floors, work=work) for work in TRIALS}
