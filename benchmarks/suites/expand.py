"""BM25 with Bo1 beside PyTerrier, each as a whole process.

Both sides read the same files, use Terrier's analysis and idf, write a run and score it by MAP. claimgrid also writes
its records, intervals and report. Each starts with no index, and then runs again on the one that it stored. PyTerrier
holds its index in memory, and its first search returns only the three hits that Bo1 reads. It runs once. It needs Java,
and its first start fetches Terrier 5.11 from Maven Central.
"""

import csv
import gzip
import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Bench, BenchmarkError, MissingError, Row, check_agree, peer, summary_of, timed

CONFIG = """\
task = "retrieve"
metrics = ["MAP"]
baselines = false
[[dataset]]
name = "collection"
format = "collection"
corpus = "corpus.jsonl"
dev = "queries.jsonl"
dev_qrels = "qrels"
[[system]]
method = "expand"
first = {{ method = "bm25", analyzer = "terrier", idf = "terrier" }}
depth = {depth}
"""


@dataclass
class Collection:
    name: str
    documents: list[tuple[str, str]]
    queries: list[tuple[str, str]]
    qrels: list[str]
    depth: int


def vaswani(folder: Path) -> Collection:
    with gzip.open(folder / "doc-text.trec.gz", "rt", encoding="utf-8") as file:
        documents = re.findall(r"<DOCNO>(\d+)</DOCNO>(.*?)</DOC>", file.read(), re.DOTALL)
    topics = (folder / "query-text.trec").read_text(encoding="utf-8")
    queries = re.findall(r"<num>(\d+)</num>\s*<title>(.*?)</title>", topics, re.DOTALL)
    return Collection("Vaswani", documents, queries, (folder / "qrels").read_text(encoding="utf-8").splitlines(), 1000)


def read_table(path: Path) -> list[tuple[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return [(row[0], " ".join(row[1:])) for row in list(csv.reader(file, delimiter="\t"))[1:]]


def check_that_2020(folder: Path) -> Collection:
    queries, qrels = [], []
    for split in "train", "dev", "test":
        queries += read_table(folder / split / "tweets.queries.tsv")
        qrels += (folder / split / "tweet-vclaim-pairs.qrels").read_text(encoding="utf-8").splitlines()
    return Collection("CheckThat! 2020", read_table(folder / "verified_claims.docs.tsv"), queries, qrels, 100)


def write_rows(path: Path, rows: Iterable[tuple[str, str]]) -> None:
    path.write_text("".join(json.dumps({"id": key, "text": text}) + "\n" for key, text in rows), encoding="utf-8")


def write_project(folder: Path, collection: Collection) -> None:
    """Keep the judged queries, without the punctuation that Terrier would read as syntax."""
    judged = {line.split()[0] for line in collection.qrels}
    queries = [(key, " ".join(re.findall("[A-Za-z0-9]+", text))) for key, text in collection.queries if key in judged]
    write_rows(folder / "corpus.jsonl", collection.documents)
    write_rows(folder / "queries.jsonl", queries)
    (folder / "qrels").write_text("\n".join(dict.fromkeys(collection.qrels)) + "\n", encoding="utf-8")
    (folder / "expand.toml").write_text(CONFIG.format(depth=collection.depth), encoding="utf-8")


def start_terrier(script: str) -> None:
    """Start the peer once without a clock, since it may have to download Terrier."""
    if not shutil.which("java"):
        raise MissingError("PyTerrier needs Java")
    try:
        timed([sys.executable, "-c", "import runpy, sys; runpy.run_path(sys.argv[1])['start']()", script])
    except BenchmarkError as error:
        raise MissingError(f"PyTerrier does not start: {str(error).splitlines()[-1]}") from error


def collection_rows(bench: Bench, collection: Collection, pyterrier: list[str]) -> Iterator[Row]:
    project = bench.scratch / collection.name
    project.mkdir()
    write_project(project, collection)
    run: list[str | Path] = [bench.claimgrid, "run", project / "expand.toml"]
    timed([*run, "--cache", project / "cache", "--out", project / "out"])
    (cell,) = summary_of(project / "out")["cells"]
    timings = {
        "with indexing": bench.best(lambda new: [*run, "--cache", new / "cache", "--out", new / "out"]),
        "on a stored index": bench.best(lambda new: [*run, "--cache", project / "cache", "--out", new]),
    }
    files = [project / name for name in ("corpus.jsonl", "queries.jsonl", "qrels")]
    for state, ours in timings.items():
        theirs = timed([*pyterrier, *files, project, str(collection.depth)])
        check_agree("MAP", [cell["metrics"]["MAP"]["value"]], [float(theirs.output.split()[-1])], 1e-4)
        work = f"BM25 with Bo1 on {collection.name}, top {collection.depth:,}, {state}"
        yield Row(work, ours, peer="PyTerrier", theirs=theirs, least_ratio=5)


def rows(bench: Bench) -> Iterator[Row]:
    collections = vaswani(bench.dataset("vaswani")), check_that_2020(bench.dataset("ct20-task2-claim-retrieval"))
    pyterrier = peer("pyterrier_expand.py")
    start_terrier(pyterrier[-1])
    for collection in collections:
        yield from collection_rows(bench, collection, pyterrier)
