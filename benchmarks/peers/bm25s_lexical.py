"""bm25s's side of the suite lexical.

It takes the options of the Go driver in benchmarks/lexical and prints the same JSON.
With --grid it searches with each k1 and b instead, and with --out it also scores and writes those runs.
"""

import argparse
import csv
import json
import time
from pathlib import Path
from typing import TypeAlias

import bm25s

DEPTH = 100
THREADS = 2

Tokens: TypeAlias = bm25s.tokenization.Tokenized | list[list[str]]


def read_table(path: Path) -> tuple[list[str], list[str]]:
    """Return the ids and the texts of a TSV file."""
    ids, texts = [], []
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file, delimiter="\t")
        next(rows)
        for row in rows:
            ids.append(row[0])
            texts.append(" ".join(row[1:]))
    return ids, texts


def tokenize(args: argparse.Namespace, texts: list[str], *, as_ids: bool) -> Tokens:
    stop = args.stopwords.read_text(encoding="utf-8").split()
    return bm25s.tokenize(texts, stopwords=stop, return_ids=as_ids, show_progress=False)


def build(args: argparse.Namespace, tokens: Tokens, k1: float = 1.5, b: float = 0.75) -> bm25s.BM25:
    # By default bm25s compiles with numba even for its numpy back end.
    model = bm25s.BM25(k1=k1, b=b, backend=args.backend, auto_compile=args.backend == "numba")
    model.index(tokens, show_progress=False)
    return model


def search(model: bm25s.BM25, queries: Tokens) -> bm25s.Results:
    return model.retrieve(queries, k=DEPTH, n_threads=THREADS, show_progress=False)


def peak_bytes() -> int:
    status = Path("/proc/self/status").read_text(encoding="ascii")
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def index_and_query(args: argparse.Namespace) -> dict[str, float]:
    start = time.perf_counter()
    _, texts = read_table(args.corpus)
    model = build(args, tokenize(args, texts, as_ids=True))
    measured = {
        "index_seconds": time.perf_counter() - start,
        "peak_bytes": peak_bytes(),
    }

    _, queries = read_table(args.queries)
    passes = []
    for _ in range(args.passes):
        start = time.perf_counter()
        search(model, tokenize(args, queries, as_ids=False))
        passes.append(time.perf_counter() - start)
    return {**measured, "query_seconds": min(passes, default=0.0)}


def average_precision_at_5(ranking: list[str], relevant: set[str]) -> float:
    ranks = [rank for rank, document in enumerate(ranking[:5], 1) if document in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant)


def grid(args: argparse.Namespace) -> dict[str, float]:
    document_ids, texts = read_table(args.corpus)
    query_ids, query_texts = read_table(args.queries)
    relevant: dict[str, set[str]] = {}
    for line in args.qrels.read_text(encoding="utf-8").splitlines():
        query, _, document, _ = line.split()
        relevant.setdefault(query, set()).add(document)
    tokens = tokenize(args, texts, as_ids=True)
    queries = tokenize(args, query_texts, as_ids=False)

    scored = {}
    for k1, b in json.loads(args.grid):
        numbers, scores = search(build(args, tokens, k1, b), queries)
        if not args.out:
            continue
        total = 0.0
        with (args.out / f"{k1}-{b}.trec").open("w", encoding="utf-8") as run:
            for query, row, row_scores in zip(query_ids, numbers.tolist(), scores.tolist(), strict=True):
                ranking = [document_ids[number] for number in row]
                hits = enumerate(zip(ranking, row_scores, strict=True), 1)
                run.writelines(f"{query} Q0 {document} {rank} {score} bm25s\n" for rank, (document, score) in hits)
                if query in relevant:
                    total += average_precision_at_5(ranking, relevant[query])
        scored[f"MAP@5 at k1={k1}, b={b}"] = total / len(relevant)
    return scored


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--corpus", "--queries", "--qrels", "--stopwords"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--backend", choices=["numpy", "numba"], required=True)
    parser.add_argument("--passes", type=int, default=0, help="timed passes over the queries")
    parser.add_argument("--grid", help="pairs of k1 and b, as JSON")
    parser.add_argument("--out", type=Path, help="folder for the grid's runs")
    args = parser.parse_args()
    print(json.dumps(grid(args) if args.grid else index_and_query(args)))


if __name__ == "__main__":
    main()
