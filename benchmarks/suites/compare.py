"""Paired randomization tests of 100 cells of 1,000 invented items against one baseline, beside SciPy.

claimgrid is timed as a whole process, from the stored items to the printed result with its intervals. SciPy runs once,
and is timed on its calls alone, with the scores already in memory.
"""

import json
import math
import random
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.harness import Bench, Measured, Row, check_agree, peer, timed

CELLS, ITEMS, RESAMPLES = 100, 1000, 10_000
LABELS = ["True", "False", "Conflicting"]
WORDS = [f"w{i}" for i in range(40)]


def compared(bench: Bench, metric: str, task: str, gold: list[str], answer: Callable[[str], str]) -> Row:
    """Score made-up answers into a results folder, whose first cell is the baseline, and compare them."""
    folder = bench.scratch / metric
    folder.mkdir()
    header = "text,label" if task == "classify" else "text,target"
    (folder / "dev.csv").write_text("\n".join([header, *(f"item {i},{right}" for i, right in enumerate(gold))]))
    files: list[Path] = [folder / f"cell{number}.csv" for number in range(CELLS + 1)]
    for file in files:
        file.write_text("\n".join(["prediction", *map(answer, gold)]))
    results = folder / "results"
    score = ["score", "--format", "table", "--task", task, "--metrics", metric]
    timed([bench.claimgrid, *score, "--gold", folder / "dev.csv", "--out", results, "--pred", *files])

    scipy = json.loads(timed([*peer("scipy_permutation.py"), metric, str(RESAMPLES), folder, *files]).output)
    ours = bench.best(lambda _: [bench.claimgrid, "compare", results, "--json", f"--resamples={RESAMPLES}"])
    p_values = [comparison["difference"]["p"] for comparison in json.loads(ours.output)["comparisons"]]
    check_agree("the p-values", p_values, scipy["p"], 5 / math.sqrt(RESAMPLES))
    return Row(
        f"Randomization tests of {CELLS} cells by {metric}", ours, peer="SciPy", theirs=Measured(scipy["seconds"])
    )


def rows(bench: Bench) -> Iterator[Row]:
    chance = random.Random(1)

    def text(_: str = "") -> str:
        return " ".join(chance.choices(WORDS, k=chance.randint(8, 24)))

    def label(right: str) -> str:
        return right if chance.random() < 0.6 else chance.choice(LABELS)

    yield compared(bench, "METEOR", "normalize", [text() for _ in range(ITEMS)], text)
    yield compared(bench, "macro-F1", "classify", chance.choices(LABELS, [0.6, 0.25, 0.15], k=ITEMS), label)
