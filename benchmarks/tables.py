"""Rows as Markdown."""

from benchmarks.harness import Measured, Row

HEADER = "| Work | Through | Size | claimgrid | Peer | Ratio | Note |\n|---|---|--:|--:|--:|--:|---|"


def seconds(value: float) -> str:
    return f"{value:.3g} s" if value < 100 else f"{value:.0f} s"


def megabytes(value: float) -> str:
    return f"{value / 1e6:,.0f} MB"


def times(value: float) -> str:
    return f"{value:.2f}×" if value < 10 else f"{value:.0f}×"


def cost(measured: Measured) -> str:
    parts = [seconds(measured.seconds)]
    if measured.cpu_seconds:
        parts.append(f"{seconds(measured.cpu_seconds)} of CPU")
    if measured.peak_bytes:
        parts.append(megabytes(measured.peak_bytes))
    return ", ".join(parts)


def line(row: Row) -> str:
    theirs = f"{row.peer}: {cost(row.theirs)}" if row.theirs else ""
    ratio = times(row.theirs.seconds / row.ours.seconds) if row.theirs else ""
    notes = [row.note]
    if row.least_ratio:
        notes.append(f"target {times(row.least_ratio)}")
    if row.most_bytes:
        notes.append(f"target {megabytes(row.most_bytes)}")
    if row.most_seconds:
        notes.append(f"target {seconds(row.most_seconds)}")
    size = f"{row.size:,}" if row.size else ""
    cells = [row.work, row.interface, size, cost(row.ours), theirs, ratio, "; ".join(filter(None, notes))]
    return f"| {' | '.join(cells)} |"
