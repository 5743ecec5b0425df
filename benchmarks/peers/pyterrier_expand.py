"""Index a corpus with PyTerrier, run BM25 with Bo1, write the run and print its MAP."""

import argparse
import json
from pathlib import Path

import pandas as pd
import pyterrier as pt


def start() -> None:
    """Start Java. With the versions named, PyTerrier does not ask Maven Central for the latest."""
    pt.terrier.set_version("5.11")
    pt.terrier.set_helper_version("0.0.8")
    pt.java.init()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "queries", "qrels", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("depth", type=int)
    args = parser.parse_args()

    start()
    folder = args.folder / "index"
    if not folder.exists():
        with args.corpus.open(encoding="utf-8") as lines:
            rows = ({"docno": row["id"], "text": row["text"]} for row in map(json.loads, lines))
            pt.IterDictIndexer(str(folder)).index(rows)
    index = pt.IndexFactory.of(str(folder), memory=True)

    topics = pd.read_json(args.queries, lines=True, dtype=str).rename(columns={"id": "qid", "text": "query"})
    # Bo1 reads three hits, so the first search need return no more.
    first, second = (pt.terrier.Retriever(index, wmodel="BM25", num_results=n) for n in (3, args.depth))
    run = (first >> pt.rewrite.Bo1QueryExpansion(index) >> second)(topics)
    pt.io.write_results(run, str(args.folder / "run.trec"))
    print(pt.Evaluate(run, pt.io.read_qrels(str(args.qrels)), metrics=["map"])["map"])


if __name__ == "__main__":
    main()
