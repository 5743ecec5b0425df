"""Time paired randomization tests of many cells against one baseline: claimgrid beside SciPy.

claimgrid is timed as a whole process, from the stored items to the printed result with its
intervals. SciPy is timed on its calls alone, with the scores already in memory, in the faster
of two forms for a mean: all cells at once, or a cell at a time.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import stats

Array = np.ndarray
LABELS = ["True", "False", "Conflicting"]
WORDS = [f"w{i}" for i in range(40)]


def store(args: argparse.Namespace, folder: Path, gold: list[str], cells: list[list[str]], metric: str) -> None:
    """Score made-up predictions into a results folder. The first cell is the baseline."""
    folder.mkdir()
    labelled = metric == "macro-F1"
    header = "text,label" if labelled else "post,normalized claim"
    (folder / "dev.csv").write_text("\n".join([header, *(f"item {i},{g}" for i, g in enumerate(gold))]))
    names = [f"cell{k}.csv" for k in range(len(cells))]
    for name, cell in zip(names, cells, strict=True):
        (folder / name).write_text("\n".join(["prediction", *cell]))
    layout = ["table", "--task", "classify"] if labelled else ["ct25-claimnorm"]
    command = [args.claimgrid, "score", "--format", *layout, "--gold", "dev.csv", "--metrics", metric]
    subprocess.run([*command, "--out", "results", "--pred", *names], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def ours(args: argparse.Namespace, folder: Path) -> tuple[float, float, list[float]]:
    """Return the median seconds on all cores and on one, and the p-values."""
    command = [args.claimgrid, "compare", "results", "--json", "--resamples", str(args.resamples)]
    outputs, medians = set(), []
    for env in os.environ, os.environ | {"GOMAXPROCS": "1"}:
        seconds = []
        for _ in range(args.runs):
            start = time.perf_counter()
            outputs.add(subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True).stdout)
            seconds.append(time.perf_counter() - start)
        medians.append(statistics.median(seconds))
    if len(outputs) != 1:
        sys.exit("claimgrid's output depends on the number of cores")
    return medians[0], medians[1], [c["difference"]["p"] for c in json.loads(outputs.pop())["comparisons"]]


def scipy_test(args: argparse.Namespace, data: tuple[Array, ...], statistic: Callable[..., Array], batch: int) -> Array:
    result = stats.permutation_test(
        data,
        statistic,
        permutation_type="samples",
        vectorized=True,
        n_resamples=args.resamples,
        batch=batch,
        axis=-1,
        rng=1,
    )
    return np.asarray(result.pvalue)


def timed(test: Callable[[], Array | list[Array]]) -> tuple[float, Array]:
    start = time.perf_counter()
    p = test()
    return time.perf_counter() - start, np.asarray(p)


def mean_metric(args: argparse.Namespace, folder: Path) -> tuple[float, Array]:
    random = np.random.default_rng(1)

    def texts() -> list[str]:
        return [" ".join(random.choice(WORDS, random.integers(8, 25))) for _ in range(args.items)]

    store(args, folder, texts(), [texts() for _ in range(args.cells + 1)], "METEOR")
    scores = []
    for cell in json.loads((folder / "results/summary.json").read_text())["cells"]:
        lines = (folder / "results/cells" / cell["id"] / "items.jsonl").read_text().splitlines()
        scores.append([json.loads(line)["scores"]["METEOR"] for line in lines])
    gains = np.array(scores[1:]) - np.array(scores[0])
    forms = [
        timed(lambda: scipy_test(args, (gains,), np.mean, 20)),
        timed(lambda: [scipy_test(args, (row,), np.mean, 500) for row in gains]),
    ]
    return min(forms, key=lambda form: form[0])


def pooled_metric(args: argparse.Namespace, folder: Path) -> tuple[float, Array]:
    random = np.random.default_rng(2)
    gold = random.choice(3, args.items, p=[0.6, 0.25, 0.15]).astype(np.int8)
    shape = (args.cells + 1, args.items)
    said = np.where(random.random(shape) < 0.6, gold, random.integers(0, 3, shape)).astype(np.int8)
    store(args, folder, [LABELS[i] for i in gold], [[LABELS[i] for i in row] for row in said], "macro-F1")

    def macro_f1(x: Array) -> Array:
        hits = [(x == label, gold == label) for label in range(3)]
        return np.asarray(
            np.mean([2 * (own & true).sum(-1) / (own.sum(-1) + true.sum()) for own, true in hits], axis=0)
        )

    def statistic(x: Array, y: Array, axis: int) -> Array:
        return np.asarray(macro_f1(x) - macro_f1(y))

    return timed(lambda: [scipy_test(args, (row, said[0]), statistic, 500) for row in said[1:]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claimgrid", required=True, type=os.path.abspath, help="the built program")
    parser.add_argument("--cells", type=int, default=100)
    parser.add_argument("--items", type=int, default=1000)
    parser.add_argument("--resamples", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3, help="of claimgrid; SciPy runs once")
    args = parser.parse_args()

    print("| Metric | claimgrid (s) | On one core (s) | SciPy (s) | Ratio | Largest gap in p |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, peer in ("METEOR", mean_metric), ("macro-F1", pooled_metric):
            folder = Path(scratch) / name
            slow, theirs = peer(args, folder)
            fast, alone, p = ours(args, folder)
            gap = np.abs(theirs - p).max()
            print(f"| {name} | {fast:.2f} | {alone:.2f} | {slow:.1f} | {slow / fast:.0f}× | {gap:.3f} |", flush=True)
            if gap > 5 / np.sqrt(args.resamples):
                sys.exit("the p-values differ by more than resampling explains")
    print("\nclaimgrid printed the same bytes on one core and on all.")


if __name__ == "__main__":
    main()
