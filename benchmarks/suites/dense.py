"""The exact top 10 for 1,000 queries among 100,000 random vectors of 384 dimensions, beside NumPy with OpenBLAS.

Both sides start with their vectors loaded. claimgrid's time includes reading each query's vector from the model cache.
"""

import json
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Bench, Measured, Row, check_agree, peer, timed

QUERIES, DOCUMENTS, DIMENSIONS, DEPTH = 1000, 100_000, 384, 10


def rows(bench: Bench) -> Iterator[Row]:
    for seed, (name, count) in enumerate([("queries", QUERIES), ("documents", DOCUMENTS)], 1):
        vectors = np.random.default_rng(seed).standard_normal((count, DIMENSIONS), dtype=np.float32)
        (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype("<f4").tofile(bench.scratch / f"{name}.f32")
    arguments = [str(argument) for argument in (bench.scratch, DIMENSIONS, DEPTH, bench.repeats)]
    ours = json.loads(timed([bench.driver("dense"), *arguments]).output)
    theirs = json.loads(timed([*peer("numpy_dense.py"), *arguments]).output)
    for hits, cosines in zip(ours["rankings"], theirs["cosines"], strict=True):
        check_agree("a query's best cosines", [hit["score"] for hit in hits], cosines, 1e-6)
    work = f"Dense search of {DOCUMENTS:,} vectors for {QUERIES:,} queries"
    yield Row(
        work, Measured(ours["seconds"]), "library", peer="NumPy", theirs=Measured(theirs["seconds"]), least_ratio=0.8
    )
