"""What most needs work, among the rows of all suites."""

from collections import defaultdict
from itertools import pairwise

from benchmarks.harness import Row
from benchmarks.tables import megabytes, seconds, times

WORST = 10  # how many rows a ranking shows
NOISE = 1.25  # by this factor, time or memory may outgrow the input before it is reported


def report(rows: list[Row]) -> str:
    sections = {
        "Growth beyond the input's": growth(rows),
        "Worst ratios": worst_ratios(rows),
        "Missed targets": missed_targets(rows),
        "Costliest work per item": costliest(rows),
    }
    return "\n\n".join(
        f"## {title}\n\n" + ("\n".join(f"- {line}" for line in lines) or "None.") for title, lines in sections.items()
    )


def name(row: Row) -> str:
    return f"{row.work} ({row.interface})"


def ratio(row: Row) -> float:
    return row.theirs.seconds / row.ours.seconds if row.theirs else 0


def series(rows: list[Row]) -> list[list[Row]]:
    """Group the rows of the same work and interface, by rising size."""
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.size):
        if row.size:
            groups[name(row)].append(row)
    return list(groups.values())


def growth(rows: list[Row]) -> list[str]:
    lines = []
    for small, large in (pair for group in series(rows) for pair in pairwise(group)):
        more = large.size / small.size
        costs = [
            ("time", small.ours.seconds, large.ours.seconds, seconds),
            ("memory", small.ours.peak_bytes, large.ours.peak_bytes, megabytes),
        ]
        for what, before, after, show in costs:
            if more > 1 and before and after / before > more * NOISE:
                lines.append(
                    f"{name(large)}: {times(after / before)} the {what} for {times(more)} the input,"
                    f" from {show(before)} to {show(after)}"
                )
    return lines


def worst_ratios(rows: list[Row]) -> list[str]:
    compared = sorted((row for row in rows if row.theirs), key=ratio)
    return [f"{name(row)}: {times(ratio(row))} {row.peer}" for row in compared[:WORST]]


def missed_targets(rows: list[Row]) -> list[str]:
    lines = []
    for row in rows:
        if ratio(row) < row.least_ratio:
            lines.append(f"{name(row)}: {times(ratio(row))} {row.peer}, for a target of {times(row.least_ratio)}")
        if 0 < row.most_bytes < row.ours.peak_bytes:
            lines.append(f"{name(row)}: {megabytes(row.ours.peak_bytes)}, for a target of {megabytes(row.most_bytes)}")
        if 0 < row.most_seconds < row.ours.seconds:
            lines.append(f"{name(row)}: {seconds(row.ours.seconds)}, for a target of {seconds(row.most_seconds)}")
    return lines


def costliest(rows: list[Row]) -> list[str]:
    """Rank by what one more item costs between the smallest size and the largest, which leaves out the start."""
    costs = [
        ((large.ours.seconds - small.ours.seconds) / (large.size - small.size), name(large))
        for small, large in ((group[0], group[-1]) for group in series(rows))
        if large.size > small.size
    ]
    return [f"{work}: {cost * 1000:.3g} ms" for cost, work in sorted(costs, reverse=True)[:WORST]]
