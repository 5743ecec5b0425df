"""METEOR, and the AVeriTeC score that is built on it, beside NLTK 3.9.1. Each side is a whole process."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks import nltk_data
from benchmarks.harness import Bench, Row, check_agree, peer


def scored(bench: Bench, work: str, layout: str, metrics: list[str], files: tuple[Path, Path], script: str) -> Row:
    gold, predictions = files
    command = [str(bench.claimgrid), "score", "--json", "--format", layout, "--metrics", ",".join(metrics)]
    ours = bench.best(lambda _: [*command, "--gold", gold, "--pred", predictions])
    theirs = bench.best(lambda _: [*peer(script), gold, predictions])
    estimates = json.loads(ours.output)["cells"][0]["metrics"]
    check_agree(work, [estimates[name]["value"] for name in metrics], [float(x) for x in theirs.output.split()])
    return Row(work, ours, peer="NLTK", theirs=theirs)


def rows(bench: Bench) -> Iterator[Row]:
    claims, averitec = bench.dataset("ct25-task2-claimnorm"), bench.dataset("averitec")
    nltk_data.install(bench)
    files = claims / "test-gold/test-eng-gold.csv", claims / "runs/test_eng.csv"
    yield scored(bench, "METEOR of 1,285 English predictions", "ct25-claimnorm", ["METEOR"], files, "nltk_meteor.py")
    files = averitec / "dev.json", averitec / "runs/baseline-dev.json"
    metrics = ["AVeriTeC", "AVeriTeC-Q", "AVeriTeC-QA"]
    yield scored(bench, "The AVeriTeC score of 500 dev claims", "averitec", metrics, files, "nltk_averitec.py")
