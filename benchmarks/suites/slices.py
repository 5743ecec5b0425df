"""Scores by slice, and `export`, on two cells of 100,000 invented items. Each is a whole process."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Row, timed

ITEMS = 100_000
CONFIG = """\
task = "classify"
baselines = false
dataset = [{ name = "big", format = "table", dev = "dev.jsonl" }]
system = [{ method = "predictions", grid.path = ["one.csv", "two.csv"] }]
"""
SLICES = "--set=dataset.big.slices=['party', 'who', 'topics']"


def write_data(folder: Path) -> None:
    chance = random.Random(1)
    words = [f"w{i}" for i in range(5000)]
    with (folder / "dev.jsonl").open("w") as rows:
        for i in range(ITEMS):
            row = {
                "id": f"i{i}",
                "text": " ".join(chance.choices(words, k=25)),
                "label": chance.choice("abc"),
                "party": chance.choice("vwxyz"),
                "who": f"s{int(chance.paretovariate(0.5))}",
                "topics": chance.sample(words[:60], 3),
            }
            print(json.dumps(row), file=rows)
    for name in ("one.csv", "two.csv"):
        (folder / name).write_text("id,prediction\n" + "".join(f"i{i},{chance.choice('abc')}\n" for i in range(ITEMS)))
    (folder / "big.toml").write_text(CONFIG)


def rows(bench: Bench) -> Iterator[Row]:
    write_data(bench.scratch)
    claimgrid, sliced = bench.claimgrid, bench.scratch / "sliced"
    run: list[str | Path] = [claimgrid, "run", bench.scratch / "big.toml", "--cache", bench.scratch / "cache"]
    timed([*run, SLICES, "--out", sliced])
    timings = {
        "run without slices": bench.best(lambda new: [*run, "--out", new]),
        "run with 45 slices": bench.best(lambda new: [*run, SLICES, "--out", new]),
        "compare of a slice": bench.best(lambda _: [claimgrid, "compare", sliced, "--slice", "party=v"]),
        "export with slices to Parquet": bench.best(
            lambda new: [claimgrid, "export", sliced, "--out", new / "a.parquet"]
        ),
        "export with slices to CSV": bench.best(lambda new: [claimgrid, "export", sliced, "--out", new / "a.csv"]),
    }
    for work, ours in timings.items():
        yield Row(work, ours, size=2 * ITEMS)
