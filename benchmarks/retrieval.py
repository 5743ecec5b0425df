"""Time claimgrid's lexical retrieval beside bm25s, and print a Markdown table.

    python benchmarks/retrieval.py --claimgrid ./claimgrid --data DATA

Needs Linux, Go, and bm25s with numba. Both sides get the same two cores and two
threads, bm25s's English stop list, no stemmer and Lucene's BM25. bm25s runs on
its numpy and its numba back end, and its better figure counts. Every figure is
the best of --repeats fresh processes, and claimgrid's cache is always empty.

grid   A whole process: read CheckThat! 2020, run 20 settings of k1 and b, score
       each by MAP@5, and write its run. claimgrid also writes its per-item
       records, intervals, tables and plots.
index  From a TSV file to an index that is ready, without start-up. claimgrid
       also checksums the file, stores the index and answers one query.
query  1,000 queries from text to ranking: the best of five passes.
scale  claimgrid's index row at ten times the documents, against itself.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import numpy as np
from bm25s.stopwords import STOPWORDS_EN

HERE = Path(__file__).resolve().parent
K1 = [0.6, 0.9, 1.2, 1.5, 1.8]
B = [0.3, 0.5, 0.75, 0.9]
DOCUMENTS, VOCABULARY, QUERIES = 200_000, 100_000, 1_000
BACKENDS = ("numpy", "numba")

Figures = dict[str, float]


@dataclass
class Row:
    work: str
    ours: str
    theirs: str
    ratio: float
    target: str

    def __str__(self) -> str:
        cells = (self.work, self.ours, self.theirs, f"{self.ratio:.1f}", self.target)
        return f"| {' | '.join(cells)} |"


def write_zipf(path: Path, rows: int, words: int, seed: int) -> None:
    """Write texts whose words have a probability of one over their rank."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    vocabulary: dict[str, None] = {}
    while len(vocabulary) < VOCABULARY:
        vocabulary["".join(random.choice(letters, random.integers(3, 11)))] = None
    spelling = np.array(list(vocabulary), dtype=object)
    cumulative = np.cumsum(1 / np.arange(1, VOCABULARY + 1))

    random = np.random.default_rng(seed)
    with path.open("w", encoding="utf-8") as file:
        file.write("id\ttext\n")
        for first in range(0, rows, 10_000):
            draws = random.random((min(10_000, rows - first), words)) * cumulative[-1]
            texts = spelling[np.searchsorted(cumulative, draws)].tolist()
            file.writelines(f"{first + i}\t{' '.join(text)}\n" for i, text in enumerate(texts))


def output(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def seconds(value: float) -> str:
    return f"{value:.2f} s"


def mebibytes(value: float) -> str:
    return f"{value / 2**20:,.0f} MiB"


def per_second(value: float) -> str:
    return f"{QUERIES / value:,.0f} a second"


def versus(
    work: str,
    ours: float,
    theirs: dict[str, float],
    show: Callable[[float], str],
    target: int,
) -> Row:
    """Compare with the back end whose figure is lower."""
    backend = min(theirs, key=lambda name: theirs[name])
    peer = f"{show(theirs[backend])} (bm25s, {backend})"
    return Row(work, show(ours), peer, theirs[backend] / ours, f"at least {target}")


class Benchmark:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args = args
        self.scratch = scratch
        self.stop_list = scratch / "stop.txt"
        self.stop_list.write_text("\n".join(STOPWORDS_EN), encoding="utf-8")

    def files(self, corpus: Path, queries: Path, qrels: Path) -> list[str]:
        return [
            f"--corpus={corpus}",
            f"--queries={queries}",
            f"--qrels={qrels}",
            f"--stopwords={self.stop_list}",
        ]

    def zipf_files(self, documents: int) -> list[str]:
        corpus, queries, qrels = (self.scratch / name for name in (f"{documents}.tsv", "zipf.tsv", "zipf.qrels"))
        if not corpus.exists():
            write_zipf(corpus, documents, 60, seed=1)
            write_zipf(queries, QUERIES, 20, seed=2)
            qrels.write_text("0 0 0 1\n", encoding="utf-8")
        return self.files(corpus, queries, qrels)

    def peer(self, backend: str) -> list[str]:
        return [sys.executable, str(HERE / "retrieval_peer.py"), f"--backend={backend}"]

    @cached_property
    def driver(self) -> str:
        binary = str(self.scratch / "driver")
        output(["go", "build", "-C", str(HERE / "retrieval"), "-o", binary])
        return binary

    def best(self, command: list[str]) -> Figures:
        runs: list[Figures] = [json.loads(output(command)) for _ in range(self.args.repeats)]
        return {name: min(run[name] for run in runs) for name in runs[0]}

    def best_wall_time(self, command: Callable[[str], list[str]]) -> float:
        """Time a command, which is given an empty folder."""
        times = []
        for _ in range(self.args.repeats):
            with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
                start = time.perf_counter()
                output(command(folder))
                times.append(time.perf_counter() - start)
        return min(times)

    @cached_property
    def ours(self) -> Figures:
        return self.best([self.driver, *self.zipf_files(DOCUMENTS), "--passes=5"])

    @cached_property
    def theirs(self) -> dict[str, Figures]:
        # The query row is against numba alone.
        passes = {"numpy": "--passes=0", "numba": "--passes=5"}
        return {name: self.best([*self.peer(name), *self.zipf_files(DOCUMENTS), passes[name]]) for name in BACKENDS}

    def check_that_2020(self) -> tuple[Path, Path, Path]:
        """Return the corpus, and the queries and judgments of all three splits."""
        folder = self.args.data.resolve() / "ct20-task2-claim-retrieval"
        queries, qrels = ["id\ttext"], []
        for split in ("train", "dev", "test"):
            queries += (folder / split / "tweets.queries.tsv").read_text(encoding="utf-8").rstrip("\n").split("\n")[1:]
            qrels += (folder / split / "tweet-vclaim-pairs.qrels").read_text(encoding="utf-8").splitlines()
        for name, lines in (("tweets.tsv", queries), ("tweets.qrels", qrels)):
            (self.scratch / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return (
            folder / "verified_claims.docs.tsv",
            self.scratch / "tweets.tsv",
            self.scratch / "tweets.qrels",
        )

    def grid(self) -> Iterator[Row]:
        corpus, queries, qrels = self.check_that_2020()
        config = self.scratch / "grid.toml"
        config.write_text(
            f"""
            name    = "grid"
            task    = "retrieve"
            metrics = ["MAP@5"]
            baselines = false

            [[dataset]]
            name      = "claims"
            format    = "collection"
            language  = "eng"
            corpus    = {json.dumps(str(corpus))}
            dev       = {json.dumps(str(queries))}
            dev_qrels = {json.dumps(str(qrels))}

            [[system]]
            name           = "bm25"
            method         = "bm25-lucene"
            stemmer        = "none"
            stopwords_file = {json.dumps(str(self.stop_list))}
            depth          = 100
            grid.k1        = {K1}
            grid.b         = {B}
            """,
            encoding="utf-8",
        )
        run = [str(self.args.claimgrid.resolve()), "run", str(config)]
        ours = self.best_wall_time(lambda folder: [*run, f"--out={folder}/out", f"--cache={folder}/cache"])

        def peer_time(backend: str) -> float:
            settings = f"--grid={json.dumps(list(itertools.product(K1, B)))}"
            command = [
                *self.peer(backend),
                *self.files(corpus, queries, qrels),
                settings,
            ]
            return self.best_wall_time(lambda folder: [*command, f"--out={folder}"])

        theirs = {backend: peer_time(backend) for backend in BACKENDS}
        yield versus(
            "20 settings of k1 and b on CheckThat! 2020, whole process",
            ours,
            theirs,
            seconds,
            8,
        )

    def index(self) -> Iterator[Row]:
        for work, name, show, target in (
            (
                f"Analysing and indexing {DOCUMENTS:,} documents",
                "index_seconds",
                seconds,
                8,
            ),
            ("Peak memory while doing so", "peak_bytes", mebibytes, 2),
        ):
            yield versus(
                work,
                self.ours[name],
                {backend: self.theirs[backend][name] for backend in BACKENDS},
                show,
                target,
            )

    def query(self) -> Iterator[Row]:
        theirs = {"numba": self.theirs["numba"]["query_seconds"]}
        yield versus(
            "Warm queries of 20 words, top 100",
            self.ours["query_seconds"],
            theirs,
            per_second,
            2,
        )

    def scale(self) -> Iterator[Row]:
        large = self.best([self.driver, *self.zipf_files(10 * DOCUMENTS)])
        for work, name, show in (
            (f"Indexing {10 * DOCUMENTS:,} documents", "index_seconds", seconds),
            ("Peak memory while doing so", "peak_bytes", mebibytes),
        ):
            small = f"{show(self.ours[name])} (claimgrid at {DOCUMENTS:,})"
            yield Row(
                work,
                show(large[name]),
                small,
                large[name] / self.ours[name],
                "at most 12",
            )


ROWS: dict[str, Callable[[Benchmark], Iterator[Row]]] = {
    "grid": Benchmark.grid,
    "index": Benchmark.index,
    "query": Benchmark.query,
    "scale": Benchmark.scale,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--claimgrid", type=Path, help="the binary, for the grid row")
    parser.add_argument(
        "--data",
        type=Path,
        help="the folder that holds ct20-task2-claim-retrieval, for the grid row",
    )
    parser.add_argument(
        "--rows",
        type=lambda names: names.split(","),
        default=list(ROWS),
        help=",".join(ROWS),
    )
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"unknown row {unknown.pop()!r}: choose from {', '.join(ROWS)}")
    if "grid" in args.rows and not (args.claimgrid and args.data):
        parser.error("the grid row needs --claimgrid and --data")
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")
    return args


def main() -> None:
    args = parse_arguments()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    os.environ.update(GOMAXPROCS="2", NUMBA_NUM_THREADS="2", OMP_NUM_THREADS="2")
    print(
        ", ".join(f"{name} {version(name)}" for name in ("bm25s", "numba", "numpy")),
        end="\n\n",
    )
    print("| Work | claimgrid | Against | Ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="claimgrid-benchmark-") as scratch:
        benchmark = Benchmark(args, Path(scratch))
        for name in args.rows:
            for row in ROWS[name](benchmark):
                print(
                    row,
                    flush=True,
                )


if __name__ == "__main__":
    main()
