"""Test each cell against the first with SciPy, and print the seconds of the tests and their p-values as JSON.

Arguments: METEOR or macro-F1, the resamples, the folder with dev.csv and results, and each cell's predictions.
A mean is tested in the faster of two forms: all cells at once, or a cell at a time.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import stats

Array = np.ndarray
Test = Callable[[], Array | list[Array]]


def p_value(data: tuple[Array, ...], statistic: Callable[..., Array], resamples: int, batch: int) -> Array:
    result = stats.permutation_test(
        data, statistic, permutation_type="samples", vectorized=True, n_resamples=resamples, batch=batch, axis=-1, rng=1
    )
    return np.asarray(result.pvalue)


def mean_tests(results: Path, resamples: int) -> list[Test]:
    scores = []
    for cell in json.loads((results / "summary.json").read_text())["cells"]:
        lines = (results / "cells" / cell["id"] / "items.jsonl").read_text().splitlines()
        scores.append([json.loads(line)["scores"]["METEOR"] for line in lines])
    gains = np.array(scores[1:]) - np.array(scores[0])
    return [
        lambda: p_value((gains,), np.mean, resamples, 20),
        lambda: [p_value((row,), np.mean, resamples, 500) for row in gains],
    ]


def macro_f1_tests(files: list[Path], resamples: int) -> list[Test]:
    """The first file is the gold."""
    columns = [[line.split(",")[-1] for line in file.read_text().splitlines()[1:]] for file in files]
    labels = sorted(set(columns[0]))
    gold, baseline, *cells = np.array([[labels.index(label) for label in column] for column in columns], dtype=np.int8)

    def macro_f1(x: Array) -> Array:
        hits = [(x == label, gold == label) for label in range(len(labels))]
        return np.asarray(
            np.mean([2 * (own & true).sum(-1) / (own.sum(-1) + true.sum()) for own, true in hits], axis=0)
        )

    def statistic(x: Array, y: Array, axis: int) -> Array:
        return np.asarray(macro_f1(x) - macro_f1(y))

    return [lambda: [p_value((cell, baseline), statistic, resamples, 500) for cell in cells]]


def main() -> None:
    metric, resamples, (folder, *cells) = sys.argv[1], int(sys.argv[2]), map(Path, sys.argv[3:])
    if metric == "METEOR":
        tests = mean_tests(folder / "results", resamples)
    else:
        tests = macro_f1_tests([folder / "dev.csv", *cells], resamples)
    timings = []
    for test in tests:
        start = time.perf_counter()
        p = np.asarray(test()).tolist()
        timings.append((time.perf_counter() - start, p))
    seconds, p = min(timings)
    print(json.dumps({"seconds": seconds, "p": p}))


if __name__ == "__main__":
    main()
