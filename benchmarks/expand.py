"""Time BM25 with Bo1: claimgrid's expand beside PyTerrier, whole process, and print a Markdown table.

    python benchmarks/expand.py --claimgrid ./claimgrid --data DATA

Needs Java, and a Python that has PyTerrier 1.1.2, whose first start fetches Terrier 5.11 from Maven Central.
Both sides read the same files, use Terrier's analysis and idf, write a run and score it by MAP. claimgrid also
writes its records, intervals and report. Each starts with no index, and then runs again on the one that it stored.
PyTerrier holds its index in memory, and its first search returns only the three hits that Bo1 reads.
"""

import argparse
import csv
import gzip
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from meteor import Run, measure

TARGET = 5
PEER = Path(__file__).resolve().with_name("expand_peer.py")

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


def vaswani(data: Path) -> Collection:
    folder = data / "vaswani"
    with gzip.open(folder / "doc-text.trec.gz", "rt", encoding="utf-8") as file:
        documents = re.findall(r"<DOCNO>(\d+)</DOCNO>(.*?)</DOC>", file.read(), re.DOTALL)
    topics = (folder / "query-text.trec").read_text(encoding="utf-8")
    queries = re.findall(r"<num>(\d+)</num>\s*<title>(.*?)</title>", topics, re.DOTALL)
    return Collection("Vaswani", documents, queries, (folder / "qrels").read_text(encoding="utf-8").splitlines(), 1000)


def read_table(path: Path) -> list[tuple[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return [(row[0], " ".join(row[1:])) for row in list(csv.reader(file, delimiter="\t"))[1:]]


def check_that_2020(data: Path) -> Collection:
    folder = data / "ct20-task2-claim-retrieval"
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


def turn(claimgrid: str, project: Path, work: Path, depth: int) -> tuple[Run, Run]:
    """Run both sides, which keep their indexes in work, and check that they agree."""
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        out = Path(scratch) / "out"
        command = [claimgrid, "run", str(project / "expand.toml"), f"--out={out}", f"--cache={work / 'cache'}"]
        ours = measure(command, dict(os.environ))
        (cell,) = json.loads((out / "summary.json").read_text(encoding="utf-8"))["cells"]
    files = [str(project / name) for name in ("corpus.jsonl", "queries.jsonl", "qrels")]
    theirs = measure([sys.executable, str(PEER), *files, str(work), str(depth)], dict(os.environ))
    scores = cell["metrics"]["MAP"]["value"], float(theirs.output.split()[-1])
    if abs(scores[0] - scores[1]) > 1e-4:
        sys.exit(f"the MAPs differ: {scores}")
    return ours, theirs


def show(work: str, turns: list[tuple[Run, Run]]) -> float:
    """Print a row of medians, and return the ratio of the wall times."""
    sides = [ours for ours, _ in turns], [theirs for _, theirs in turns]
    wall = [statistics.median(run.seconds for run in side) for side in sides]
    cpu = [statistics.median(run.cpu_seconds for run in side) for side in sides]
    peak = [max(run.megabytes for run in side) for side in sides]
    cells = [f"{wall[i]:.2f} s, {cpu[i]:.2f} s of CPU, {peak[i]:.0f} MB" for i in (0, 1)]
    print(f"| {work} | {' | '.join(cells)} | {wall[1] / wall[0]:.0f}× | {cpu[1] / cpu[0]:.0f}× |", flush=True)
    return wall[1] / wall[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--claimgrid", required=True, type=os.path.abspath, help="the built program")
    parser.add_argument("--data", required=True, type=Path, help="the data folder")
    parser.add_argument("--runs", type=int, default=1)
    args = parser.parse_args()

    # The first start may download Terrier, and is not timed.
    subprocess.run([sys.executable, "-c", "import expand_peer; expand_peer.start()"], cwd=PEER.parent, check=True)
    print("| Work | claimgrid | PyTerrier | Ratio | By CPU |\n|---|--:|--:|--:|--:|")
    ratios = []
    for collection in vaswani(args.data), check_that_2020(args.data):
        with tempfile.TemporaryDirectory(prefix="claimgrid-benchmark-") as scratch:
            project = Path(scratch)
            write_project(project, collection)
            folders = [Path(tempfile.mkdtemp(dir=project)) for _ in range(args.runs)]
            for state in "no index", "stored index":
                turns = [turn(args.claimgrid, project, work, collection.depth) for work in folders]
                ratios.append(show(f"{collection.name}, top {collection.depth:,}, {state}", turns))
    if min(ratios) < TARGET:
        sys.exit(f"expand was under {TARGET} times as fast")


if __name__ == "__main__":
    main()
