"""Index passages with PISA unless that is done, and write the times and first passages of some searches to pisa.json.

python pisa_search.py FOLDER STOP_LIST PASSES MODEL:DEPTH...
"""

import json
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from pyterrier_pisa import PisaIndex

ALGORITHMS = ("maxscore", "block_max_wand")


def read(path: Path, stop_words: set[str], id_name: str, text_name: str) -> Iterator[dict[str, str]]:
    """Yield texts without their stop words. PISA would index those, and count them in a passage's length."""
    word = re.compile(r"\w+")
    with path.open(encoding="utf-8") as file:
        next(file)
        for line in file:
            name, _, text = line.rstrip("\n").partition("\t")
            yield {id_name: name, text_name: " ".join([w for w in word.findall(text.lower()) if w not in stop_words])}


def search(index: PisaIndex, claims: pd.DataFrame, model: str, depth: int, passes: int) -> dict[str, Any]:
    """Return the best pass of the better algorithm, and its first ten passages for each claim."""
    times = []
    for algorithm in ALGORITHMS:
        options = {"num_results": depth, "query_algorithm": algorithm, "query_weighted": True}
        retriever = index.bm25(k1=1.2, b=0.75, **options) if model == "bm25" else index.dph(**options)
        for _ in range(passes):
            start = time.perf_counter()
            run = retriever(claims)
            times.append((time.perf_counter() - start, algorithm))
    seconds, algorithm = min(times)
    first = run[run["rank"] < 10].groupby("qid")["docno"].agg(list).to_dict()
    return {"seconds": seconds, "algorithm": algorithm, "first": [first.get(claim, []) for claim in claims["qid"]]}


def main() -> None:
    folder, passes = Path(sys.argv[1]), int(sys.argv[3])
    stop_words = set(Path(sys.argv[2]).read_text(encoding="utf-8").split())
    index = PisaIndex(str(folder / "pisa"), text_field="text", stemmer="porter2", stops="none", threads=2)
    if not index.built():
        index.index(read(folder / "passages.tsv", stop_words, "docno", "text"))
    claims = pd.DataFrame(read(folder / "claims.tsv", stop_words, "qid", "query"))
    found = {}
    for name in sys.argv[4:]:
        model, depth = name.split(":")
        found[name] = search(index, claims, model, int(depth), passes)
    (folder / "pisa.json").write_text(json.dumps(found), encoding="utf-8")


if __name__ == "__main__":
    main()
