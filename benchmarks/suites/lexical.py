"""Lexical retrieval beside bm25s.

Both sides have two threads, bm25s's English stop list, no stemmer and Lucene's BM25. bm25s runs on its numpy and its
numba back end, and its better figure counts. claimgrid's cache starts empty.

The grid is a whole process: it reads CheckThat! 2020, runs 20 settings of k1 and b to depth 100, scores each by MAP@5
and writes its run. claimgrid also writes its records, intervals, paired tests, tables, plots and page. The second row
sets that same process against one of bm25s that neither scores nor writes. claimgrid is timed with its default
analyser, which cuts a few words otherwise than bm25s does. So one more run takes the analyser bm25s, and all its
settings must get the MAP@5 of bm25s's runs.

The library's rows are on invented documents of 60 words, and leave out start-up. Indexing goes from a TSV file to an
index that is ready; claimgrid also checksums the file, stores the index and answers one query. Queries go from text to
ranking, as the best of five passes. For these rows each back end of bm25s runs once.
"""

import itertools
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, Command, Measured, Row, check_agree, peer, summary_of, timed

K1 = [0.6, 0.9, 1.2, 1.5, 1.8]
B = [0.3, 0.5, 0.75, 0.9]
SETTINGS = list(itertools.product(K1, B))
DOCUMENTS, VOCABULARY, QUERIES = 200_000, 100_000, 1_000
BACKENDS = ("numpy", "numba")

CONFIG = """\
task = "retrieve"
metrics = ["MAP@5"]
baselines = false
[[dataset]]
name = "claims"
format = "collection"
language = "eng"
corpus = {corpus}
dev = {queries}
dev_qrels = {qrels}
[[system]]
name = "bm25"
method = "bm25-lucene"
stemmer = "none"
stopwords_file = {stopwords}
depth = 100
grid.k1 = {k1}
grid.b = {b}
"""


@dataclass(frozen=True)
class Files:
    corpus: Path
    queries: Path
    qrels: Path
    stopwords: Path

    def flags(self) -> list[str]:
        return [f"--{name}={path}" for name, path in vars(self).items()]

    def config(self) -> str:
        return CONFIG.format(k1=K1, b=B, **{name: json.dumps(str(path)) for name, path in vars(self).items()})


def write_stop_list(bench: Bench) -> Path:
    """Ask another process for the list, since bm25s would add to the peak memory of this one's children."""
    printed = timed([sys.executable, "-c", "from bm25s.stopwords import STOPWORDS_EN; print(*STOPWORDS_EN, sep='\\n')"])
    path = bench.scratch / "stop.txt"
    path.write_text(printed.output, encoding="utf-8")
    return path


def check_that_2020(bench: Bench, stop_list: Path) -> Files:
    """Join the queries and judgments of all three splits."""
    folder = bench.dataset("ct20-task2-claim-retrieval").resolve()
    queries, qrels = ["id\ttext"], []
    for split in ("train", "dev", "test"):
        queries += (folder / split / "tweets.queries.tsv").read_text(encoding="utf-8").rstrip("\n").split("\n")[1:]
        qrels += (folder / split / "tweet-vclaim-pairs.qrels").read_text(encoding="utf-8").splitlines()
    files = Files(
        folder / "verified_claims.docs.tsv", bench.scratch / "tweets.tsv", bench.scratch / "tweets.qrels", stop_list
    )
    files.queries.write_text("\n".join(queries) + "\n", encoding="utf-8")
    files.qrels.write_text("\n".join(qrels) + "\n", encoding="utf-8")
    return files


def on_faster_backend(bench: Bench, command: Callable[[str, Path], Command]) -> tuple[str, Measured]:
    """Try each back end once, and repeat the faster. The command is made for a back end and a folder."""
    first = {backend: timed(command(backend, bench.scratch)) for backend in BACKENDS}
    backend = min(first, key=lambda name: first[name].seconds)
    again = [timed(command(backend, bench.scratch)) for _ in range(bench.repeats - 1)]
    return backend, min([first[backend], *again], key=lambda run: run.seconds)


def run(bench: Bench, config: Path, folder: Path) -> Command:
    return [bench.claimgrid, "run", config, "--out", folder / "out", "--cache", folder / "cache"]


def scores_of(results: Path) -> list[float]:
    return [cell["metrics"]["MAP@5"]["value"] for cell in summary_of(results)["cells"]]


def check_runs(bench: Bench, files: Files, config: Path) -> None:
    """Score bm25s's runs anew, since it leaves equal scores in no order and this corpus has many duplicates."""
    ours = bench.scratch / "ours"
    timed([*run(bench, config, ours), "--set=system.bm25.analyzer=bm25s"])
    runs = [bench.scratch / f"{k1}-{b}.trec" for k1, b in SETTINGS]
    score: Command = [bench.claimgrid, "score", "--format=trec", "--gold", files.qrels, "--metrics=MAP@5"]
    timed([*score, "--out", bench.scratch / "scored", "--pred", *runs])
    check_agree("MAP@5", scores_of(ours / "out"), scores_of(bench.scratch / "scored"))


def grid_rows(bench: Bench, files: Files, bm25s: list[str]) -> Iterator[Row]:
    config = bench.scratch / "grid.toml"
    config.write_text(files.config(), encoding="utf-8")
    ours = bench.best(lambda folder: run(bench, config, folder))
    search = [*bm25s, *files.flags(), f"--grid={json.dumps(SETTINGS)}"]
    work = f"{len(SETTINGS)} settings of BM25 on CheckThat! 2020, whole process"

    backend, theirs = on_faster_backend(bench, lambda name, out: [*search, f"--backend={name}", f"--out={out}"])
    check_runs(bench, files, config)
    yield Row(work, ours, peer=f"bm25s ({backend})", theirs=theirs, least_ratio=16)

    backend, theirs = on_faster_backend(bench, lambda name, _: [*search, f"--backend={name}"])
    yield Row(f"{work}, against search alone", ours, peer=f"bm25s ({backend})", theirs=theirs, least_ratio=9)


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


def indexing(figures: dict[str, float]) -> Measured:
    return Measured(figures["index_seconds"], int(figures["peak_bytes"]))


def library_rows(bench: Bench, stop_list: Path, bm25s: list[str]) -> Iterator[Row]:
    files = Files(bench.scratch / "zipf.tsv", bench.scratch / "queries.tsv", bench.scratch / "qrels", stop_list)
    write_zipf(files.corpus, DOCUMENTS, 60, seed=1)
    write_zipf(files.queries, QUERIES, 20, seed=2)
    files.qrels.write_text("0 0 0 1\n", encoding="utf-8")

    def measure(*command: str | Path) -> dict[str, float]:
        return dict(json.loads(timed([*command, *files.flags()]).output))

    ours = [measure(bench.driver("lexical"), "--passes=5") for _ in range(bench.repeats)]
    # Queries are far slower on numpy.
    theirs = {name: measure(*bm25s, f"--backend={name}", f"--passes={5 * (name == 'numba')}") for name in BACKENDS}
    backend = min(theirs, key=lambda name: theirs[name]["index_seconds"])
    yield Row(
        f"Indexing {DOCUMENTS:,} documents",
        indexing(min(ours, key=lambda figures: figures["index_seconds"])),
        "library",
        peer=f"bm25s ({backend})",
        theirs=indexing(theirs[backend]),
        least_ratio=8,
        most_bytes=min(indexing(figures).peak_bytes for figures in theirs.values()) // 2,
    )
    yield Row(
        f"{QUERIES:,} queries of 20 words on those, top 100",
        Measured(min(figures["query_seconds"] for figures in ours)),
        "library",
        peer="bm25s (numba)",
        theirs=Measured(theirs["numba"]["query_seconds"]),
        least_ratio=2,
    )


def rows(bench: Bench) -> Iterator[Row]:
    bm25s = peer("bm25s_lexical.py")
    stop_list = write_stop_list(bench)
    yield from grid_rows(bench, check_that_2020(bench, stop_list), bm25s)
    yield from library_rows(bench, stop_list, bm25s)
