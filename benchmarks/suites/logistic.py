"""`tfidf-logistic` with word pairs and five values of `c`, beside scikit-learn. Both are whole processes.

Both learn from CheckThat! 2024's English check-worthiness train split, or its first rows, and score the dev split.
claimgrid starts with an empty cache, and also writes its intervals, tests, tables and plots. scikit-learn vectorises
once, and fits with its default solver and tolerance. It gets the better of one thread and two, since a second often
slows it down.

claimgrid's training loss must be no worse at any `c`. That loss is computed here, from further runs that are not timed:
from the probabilities that claimgrid gives the training texts, and from the weights that it leaves in its cache.
"""

import csv
import json
import math
import statistics
from array import array
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.harness import Bench, BenchmarkError, Command, Row, peer, summary_of, timed

FOLDER = "ct23-task1b-checkworthy"
STRENGTHS = [0.01, 0.1, 1.0, 10.0, 100.0]


def run(bench: Bench, folder: Path, train: Path, dev: Path, strengths: list[float]) -> Command:
    folder.mkdir(exist_ok=True)
    (folder / "grid.toml").write_text(f"""
task = "classify"

[[dataset]]
name   = "speeches"
format = "ct23-checkworthy"
train  = {json.dumps(str(train))}
dev    = {json.dumps(str(dev))}

[[system]]
method = "tfidf-logistic"
ngrams = 2
grid.c = {strengths}
""")
    return [
        bench.claimgrid,
        "run",
        folder / "grid.toml",
        "--data",
        bench.scratch,
        "--cache",
        folder / "cache",
        "--out",
        folder / "out",
    ]


def training_loss(bench: Bench, train: Path, c: float) -> float:
    """Return the cross-entropy, in which each class counts alike, plus the penalty."""
    folder = bench.scratch / f"{train.stem}-{c}"
    timed(run(bench, folder, train, train, [c]))
    cell = summary_of(folder / "out")["cells"][0]
    losses: dict[str, list[float]] = {}
    with (folder / "out" / "cells" / cell["id"] / "items.jsonl").open() as lines:
        for item in map(json.loads, lines):
            label = item["gold"]["label"]
            losses.setdefault(label, []).append(-math.log(item["prediction"]["probabilities"][label]))
    (stored,) = (folder / "cache" / "stages").glob("classifier-*/weights")
    weights = array("d", stored.read_bytes())[:-1]  # the last is the intercept
    penalty = math.fsum(weight * weight for weight in weights) / (2 * c * sum(map(len, losses.values())))
    return statistics.fmean(map(statistics.fmean, losses.values())) + penalty


def first_rows(source: Path, target: Path, count: int | None) -> int:
    """Copy the header and the first rows of a table, and return their number."""
    with source.open(encoding="utf-8", newline="") as file, target.open("w", encoding="utf-8", newline="") as copy:
        header, *kept = islice(csv.reader(file, delimiter="\t"), count and count + 1)
        csv.writer(copy, delimiter="\t").writerows([header, *kept])
    return len(kept)


def row(bench: Bench, count: int | None, least_ratio: float = 0) -> Row:
    train, dev = bench.scratch / f"train-{count}.tsv", bench.scratch / "dev.tsv"
    size = first_rows(bench.dataset(FOLDER) / "CT24_checkworthy_english_train.tsv", train, count)
    first_rows(bench.dataset(FOLDER) / "CT24_checkworthy_english_dev.tsv", dev, None)
    ours = bench.best(lambda folder: run(bench, folder, train, dev, STRENGTHS))
    fit: Command = [*peer("logistic.py"), train, dev, *map(str, STRENGTHS)]
    one_thread = bench.best(lambda _: ["env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", *fit])
    theirs = min(one_thread, bench.best(lambda _: fit), key=lambda measured: measured.seconds)
    gains = []
    for c, fitted in zip(STRENGTHS, json.loads(theirs.output), strict=True):
        loss = training_loss(bench, train, c)
        if not 0.9 * fitted["loss"] <= loss <= fitted["loss"]:  # one far below would be that of another problem
            raise BenchmarkError(f"at c = {c} the training loss is {loss}, and scikit-learn's is {fitted['loss']}")
        gains.append(1 - loss / fitted["loss"])
    note = f"training loss {min(gains):.4%} to {max(gains):.4%} lower"
    return Row(
        "tfidf-logistic, five values of c",
        ours,
        size=size,
        peer="scikit-learn",
        theirs=theirs,
        least_ratio=least_ratio,
        note=note,
    )


def rows(bench: Bench) -> Iterator[Row]:
    yield row(bench, 1000)
    yield row(bench, None, least_ratio=2)
