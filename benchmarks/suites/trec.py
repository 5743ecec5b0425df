"""`claimgrid score` of a TREC run, beside pytrec_eval with its own parsers. Both are whole processes.

The runs are seeded and shaped like MS MARCO's: 1,000 passages of 8.8 million for each query, with scores of six
decimals, some of them tied. A query has up to four judgments. The last run has the same number of lines, with the
queries interleaved and each ranking out of order. The means of four measures must agree to 1e-9. claimgrid also
gives each mean its bootstrap interval.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Row, check_agree, peer

MEASURES = {"MAP": "map", "nDCG@10": "ndcg_cut_10", "MRR": "recip_rank", "R@100": "recall_100"}
DEPTH = 1000
PASSAGES = 8_841_823
INTERLEAVED = 200  # queries whose lines are shuffled together


def write(qrels: Path, run: Path, queries: int, together: int) -> None:
    """Write judgments and a run. If `together` is above 1, the lines of so many queries are shuffled."""
    rng = random.Random(1)
    with qrels.open("w") as judgments, run.open("w") as hits:
        lines: list[str] = []
        for count, query in enumerate(rng.sample(range(1_200_000), queries), 1):
            documents = rng.sample(range(PASSAGES), DEPTH + 100)
            score = rng.uniform(15, 30)
            for rank, document in enumerate(documents[:DEPTH], 1):
                lines.append(f"{query} Q0 {document} {rank} {score:.6f} bm25\n")
                if rng.random() > 0.02:
                    score -= 2 * rng.random() / rank
            for place in sorted({int(len(documents) ** rng.random()) - 1 for _ in range(rng.randint(1, 4))}):
                judgments.write(f"{query} 0 {documents[place]} {rng.randint(1, 3)}\n")
            if count % together == 0 or count == queries:
                if together > 1:
                    rng.shuffle(lines)
                hits.writelines(lines)
                lines.clear()


def row(bench: Bench, work: str, queries: int, together: int = 1, least_ratio: float = 0, most_bytes: int = 0) -> Row:
    qrels, run = bench.scratch / "qrels.txt", bench.scratch / "run.txt"
    write(qrels, run, queries, together)
    score = ["score", "--format", "trec", "--metrics", ",".join(MEASURES), "--json"]
    ours = bench.best(lambda _: [bench.claimgrid, *score, "--gold", qrels, "--pred", run])
    theirs = bench.best(lambda _: [*peer("trec.py"), qrels, run, *MEASURES.values()])
    estimates, means = json.loads(ours.output)["cells"][0]["metrics"], json.loads(theirs.output)
    check_agree(
        ", ".join(MEASURES),
        [estimates[metric]["value"] for metric in MEASURES],
        [means[name] for name in MEASURES.values()],
    )
    return Row(
        work,
        ours,
        size=queries * DEPTH,
        peer="pytrec_eval",
        theirs=theirs,
        least_ratio=least_ratio,
        most_bytes=most_bytes,
    )


def rows(bench: Bench) -> Iterator[Row]:
    yield row(bench, "score a TREC run", 50)
    yield row(bench, "score a TREC run", 7000, least_ratio=5, most_bytes=200_000_000)
    yield row(bench, "score a shuffled TREC run", 7000, INTERLEAVED, most_bytes=200_000_000)
