"""A million passages of three real sentences each: indexing beside tantivy, 1,000 real claims beside PISA, and opening.

All sides have two threads, Snowball's stemmer and Terrier's stop list.

Indexing goes from a TSV file to a stored index without positions or texts. claimgrid also checksums and checks the file
and answers one claim. tantivy is fed from Python, and has enough memory not to merge.

A search goes from the claims' texts to their rankings, and is the best of some passes over an index that is open. Each
of claimgrid's passes has a new retriever. PISA is given texts without their stop words, and its figure is that of the
better of MaxScore and block-max WAND. The two split words differently, so their first ten passages only mostly agree.

Opening is a new process that answers one claim from the stored index. The command also writes its results and reports.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import ROOT, Bench, BenchmarkError, Command, Measured, Row, peer, timed

PASSAGES = 1_000_000
STOP_LIST = ROOT / "retrievers/internal/terrier/stopword-list.txt"
DATA_SETS = [
    "averitec",
    "climate-fever",
    "ct20-task2-claim-retrieval",
    "ct23-task1b-checkworthy",
    "ct25-task3-numerical",
    "fnc-1",
    "scifact",
]
SEARCHES = {
    "bm25:10": "BM25, top 10",
    "bm25:1000": "BM25, top 1,000",
    "dph:10": "DPH, top 10",
    "dph:1000": "DPH, top 1,000",
}
LEAST_AGREEMENT = 0.8
OPENING_SECONDS = 0.13

CONFIG = f"""
task      = "retrieve"
metrics   = ["MRR@10"]
baselines = false

[[dataset]]
name      = "passages"
format    = "collection"
language  = "eng"
corpus    = "passages.tsv"
dev       = "claim.tsv"
dev_qrels = "qrels"

[[system]]
method         = "bm25"
stemmer        = "snowball"
stopwords_file = {json.dumps(str(STOP_LIST))}
depth          = 10
"""


def own_time(run: Measured) -> Measured:
    """Return a process's cost with the time that it printed, which leaves out its start."""
    return replace(run, seconds=json.loads(run.output)["index_seconds"], cpu_seconds=0)


def library(bench: Bench, cache: Path, search: str = "bm25:10") -> Command:
    method, depth = search.split(":")
    folder = bench.scratch
    files = {"corpus": folder / "passages.tsv", "queries": folder / "claims.tsv", "qrels": folder / "qrels"}
    flags = {"stopwords": STOP_LIST, "cache": cache, "method": method, "depth": depth, "stemmer": "snowball"}
    return [bench.driver("lexical"), *(f"--{name}={value}" for name, value in (files | flags).items())]


def indexing(bench: Bench, tantivy: Command) -> Row:
    ours = own_time(bench.best(lambda cache: library(bench, cache)))
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:  # once, since it is slow
        theirs = own_time(timed([*tantivy, bench.scratch / "passages.tsv", STOP_LIST, folder]))
    if (indexed := json.loads(theirs.output)["passages"]) != PASSAGES:
        raise BenchmarkError(f"tantivy indexed {indexed} passages")
    return Row("Indexing a million passages", ours, "library", peer="tantivy", theirs=theirs, least_ratio=5)


def opening(bench: Bench, cache: Path) -> Iterator[Row]:
    work, config = "Opening their stored index for one claim", bench.scratch / "million.toml"
    config.write_text(CONFIG, encoding="utf-8")
    run: Command = [bench.claimgrid, "run", config, "--cache", cache]
    timed([*run, "--out", bench.scratch / "first"])  # fills the cache
    yield Row(work, own_time(bench.best(lambda _: library(bench, cache))), "library", most_seconds=OPENING_SECONDS)
    yield Row(work, bench.best(lambda folder: [*run, "--out", folder / "results"]), most_seconds=OPENING_SECONDS)


def searching(bench: Bench, cache: Path, pisa: Command) -> Iterator[Row]:
    passes = str(bench.repeats + 1)  # the first reads the postings
    timed([*pisa, bench.scratch, STOP_LIST, passes, *SEARCHES])
    theirs = json.loads((bench.scratch / "pisa.json").read_text(encoding="utf-8"))
    for name, work in SEARCHES.items():
        ours = json.loads(timed([*library(bench, cache, name), f"--passes={passes}"]).output)
        pairs = zip(ours["first"], theirs[name]["first"], strict=True)
        agreement = sum(len(set(a) & set(b)) for a, b in pairs) / sum(map(len, theirs[name]["first"]))
        if agreement < LEAST_AGREEMENT:
            raise BenchmarkError(f"{work}: only {agreement:.0%} of PISA's first passages are among claimgrid's")
        yield Row(
            f"1,000 claims on a million passages: {work}",
            Measured(ours["query_seconds"]),
            "library",
            peer="PISA",
            theirs=Measured(theirs[name]["seconds"]),
            least_ratio=4,
            note=f"{theirs[name]['algorithm']}; {agreement:.0%} of the first ten agree",
        )


def rows(bench: Bench) -> Iterator[Row]:
    tantivy, pisa = peer("tantivy_index.py"), peer("pisa_search.py")
    for name in DATA_SETS:
        bench.dataset(name)
    timed([sys.executable, ROOT / "benchmarks/passages.py", bench.data, bench.scratch, str(PASSAGES)])
    os.sync()  # or whichever side comes first shares its cores with writing the passages out
    yield indexing(bench, tantivy)
    yield from opening(bench, bench.scratch / "cache")
    yield from searching(bench, bench.scratch / "cache", pisa)
