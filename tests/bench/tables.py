"""Results as Markdown tables, padded so that they also read well in a terminal."""

import statistics

from results import Comparison, Figure, Rows, spread

LABELS = {"none": "no daemon", "floor": "floor", "handoff": "Handoff", "fapolicyd": "fapolicyd", "auditd": "auditd"}
OPEN_LIMITS = {"median": ("seconds", 100e-6), "99th percentile": ("p99", 1e-3)}
FLOOR_MARGIN = 1.05
CLEAR_SHARE = 0.75  # of the rounds


def duration(seconds: float) -> str:
    factor, unit = (1, "s") if abs(seconds) >= 1 else (1e3, "ms") if abs(seconds) >= 1e-3 else (1e6, "µs")
    value = seconds * factor
    return f"{value:.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f} {unit}"


def table(header: list[str], lines: list[list[str]]) -> str:
    if not lines:
        return ""
    widths = [max(map(len, column)) for column in zip(header, *lines)]
    rule = ["-" * width for width in widths]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in (header, rule, *lines))


def ratio_verdict(row: Comparison) -> str:
    if row.ratio("handoff") <= row.target:
        return "met"
    if "floor" not in row.samples:
        return "MISSED"
    over = row.ratio("handoff", "floor")
    if row.ratio("floor") > row.target and over <= FLOOR_MARGIN:
        return "within 5% of the floor, which misses"
    return f"MISSED, {over:.2f}× the floor"


def peer_verdict(row: Comparison, of: str) -> str:
    results: dict[str, list[str]] = {}
    for peer in ("fapolicyd", "auditd"):
        if peer in row.samples and (row.writes or peer != "auditd"):
            won = statistics.mean(ratio < 1 for ratio in row.ratios("handoff", peer, of))
            result = "beats" if won >= CLEAR_SHARE else "BEHIND" if 1 - won >= CLEAR_SHARE else "level with"
            results.setdefault(result, []).append(peer)
    return "; ".join(f"{result} {' and '.join(peers)}" for result, peers in results.items())


def cpu(row: Comparison, listeners: list[str]) -> str:
    return " / ".join(duration(row.median(who, "cpu")) if who in row.samples else "-" for who in listeners)


def ratio_line(row: Comparison, listeners: list[str], peers: bool) -> list[str]:
    cells = [
        f"{row.ratio(who):.2f}× ±{spread(row.ratios(who)):.0%}" if who in row.samples else "-" for who in listeners
    ]
    base = row.median("none")
    ending = [peer_verdict(row, "seconds")] if peers else [f"{row.target:.2f}×", ratio_verdict(row)]
    return [row.title, f"{duration(base)} ±{row.spread('none'):.0%}", *cells, cpu(row, listeners), *ending]


def latency_line(row: Comparison, statistic: str, listeners: list[str], peers: bool) -> list[str]:
    of, limit = OPEN_LIMITS[statistic]
    base = row.median("none", of)
    added = (f"+{duration(row.median(who, of) - base)}" if who in row.samples else "-" for who in listeners)
    cells = [text.replace("+-", "-") for text in added]
    result = "met" if row.median("handoff", of) <= base + limit else "MISSED"
    ending = [peer_verdict(row, of)] if peers else [f"+{duration(limit)}", result]
    return [f"{row.title}, {statistic}", duration(base), *cells, cpu(row, listeners) if of != "p99" else "", *ending]


def comparisons(rows: Rows, peers: bool) -> str:
    compared = [row.comparison for row in rows.values() if row.comparison]
    listeners = [who for who in LABELS if who != "none" and any(who in row.samples for row in compared)]
    lines = []
    for row in compared:
        if row.target:
            lines.append(ratio_line(row, listeners, peers))
        else:
            lines += [latency_line(row, statistic, listeners, peers) for statistic in OPEN_LIMITS]
    names = [LABELS[who] for who in listeners]
    return table(["work", LABELS["none"], *names, "their CPU time", *([] if peers else ["target"]), "result"], lines)


def figure_line(figure: Figure) -> list[str]:
    unit = figure.unit if figure.unit == "×" else f" {figure.unit}"
    result = "met" if figure.value <= figure.limit else "MISSED"
    return [
        figure.title,
        f"{figure.value:.{1 if figure.value >= 2 else 2}f}{unit}",
        f"{figure.limit:g}{unit}",
        result,
        figure.note,
    ]


def conditions(rows: Rows) -> str:
    usual = statistics.mode(row.rounds for row in rows.values()) if rows else 0
    others = "".join(f", {row.rounds} for `{name}`" for name, row in rows.items() if row.rounds != usual)
    settings = sorted({f"{row.machine}; rounds: {usual}{others}." for row in rows.values()})
    skipped = [f"`{name}` was skipped: {row.skipped}." for name, row in rows.items() if row.skipped]
    flawed: dict[str, list[str]] = {}
    for name, row in rows.items():
        for flaw in row.flaws():
            flawed.setdefault(flaw, []).append(name)
    scopes = {flaw: "every row" if len(names) == len(rows) else ", ".join(names) for flaw, names in flawed.items()}
    warnings = [f"**Not valid, {flaw}:** {scope}." for flaw, scope in scopes.items()]
    return "\n\n".join(settings + skipped + warnings)


def report(rows: Rows, peers: bool) -> str:
    figures = [figure_line(figure) for row in rows.values() for figure in row.figures]
    parts = [comparisons(rows, peers), table(["measure", "Handoff", "limit", "result", "detail"], figures)]
    return "\n\n".join(filter(None, [*parts, conditions(rows)]))
