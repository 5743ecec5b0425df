"""Time exact dense search beside NumPy, in one run, with two threads each.

    python benchmarks/dense.py

Needs Go, NumPy and threadpoolctl. Both sides start with their vectors loaded,
and take turns. claimgrid's time includes reading each query's vector from the
model cache. The run fails if the two sides find different documents.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

THREADS = 2
DEPTH = 10
TARGET = 0.8

# OpenBLAS reads these as it loads. The last two would override its choice of kernel.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["GOMAXPROCS"] = str(THREADS)
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np  # noqa: E402
from numpy.typing import NDArray  # noqa: E402
from threadpoolctl import threadpool_info  # noqa: E402

Vectors = NDArray[np.float32]
Rankings = NDArray[np.int64]


def unit_vectors(seed: int, rows: int, dimensions: int) -> Vectors:
    vectors = np.random.default_rng(seed).standard_normal((rows, dimensions), dtype=np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def numpy_search(queries: Vectors, documents: Vectors, scores: Vectors) -> Rankings:
    """Return the best rows for each query, as many queries at a time as scores holds."""
    rankings = []
    for start in range(0, len(queries), len(scores)):
        block = queries[start : start + len(scores)]
        for row in np.matmul(block, documents.T, out=scores[: len(block)]):
            best = np.argpartition(row, -DEPTH)[-DEPTH:]
            rankings.append(best[np.argsort(-row[best])])
    return np.array(rankings)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def claimgrid_pass(driver: "subprocess.Popen[str]") -> tuple[float, Rankings]:
    assert driver.stdin is not None and driver.stdout is not None
    print(file=driver.stdin, flush=True)
    line = driver.stdout.readline()
    if not line:
        sys.exit("the Go driver failed")
    reply = json.loads(line)
    return reply["seconds"], np.array([[int(hit["id"]) for hit in hits] for hits in reply["rankings"]])


def check_agreement(queries: Vectors, documents: Vectors, ours: Rankings, theirs: Rankings) -> None:
    """Allow only the swaps of near ties that NumPy's float32 sums can cause."""
    cosines = [np.einsum("qd,qkd->qk", queries, documents[rows], dtype=np.float64) for rows in (ours, theirs)]
    if np.abs(cosines[0] - cosines[1]).max() > 1e-6:
        sys.exit("claimgrid and NumPy found different documents")
    print(f"{(ours == theirs).all(axis=1).sum()} of {len(queries)} rankings are identical")


def measure(queries: Vectors, documents: Vectors, rounds: int, folder: Path) -> dict[str, float]:
    """Return the median seconds of claimgrid, of NumPy at its best block size, and of its product alone."""
    queries.astype("<f4").tofile(folder / "queries.f32")
    documents.astype("<f4").tofile(folder / "documents.f32")
    subprocess.run(["go", "build", "-o", folder / "driver", "./dense"], cwd=Path(__file__).parent, check=True)
    scores = np.ones((len(queries), len(documents)), dtype=np.float32)
    blocks = (100, 250, len(queries))
    peers = [partial(numpy_search, queries, documents, scores[:block]) for block in blocks]
    product = partial(np.matmul, queries, documents.T, out=scores)

    command = [str(folder / "driver"), str(folder), str(queries.shape[1])]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:
        check_agreement(queries, documents, claimgrid_pass(driver)[1], peers[0]())
        times = []
        for _ in range(rounds):
            time.sleep(0.3)  # OpenBLAS's threads spin for a while after their work
            times.append([claimgrid_pass(driver)[0], timed(product), *map(timed, peers)])
    ours, alone, *by_block = map(statistics.median, zip(*times, strict=True))
    return {"claimgrid": ours, "NumPy": min(by_block), "NumPy, matrix product only": alone}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--dimensions", type=int, default=384)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    for blas in threadpool_info():
        print(f"NumPy {np.__version__} with {blas['internal_api']} {blas['version']}, {blas['num_threads']} threads")
    queries = unit_vectors(1, args.queries, args.dimensions)
    documents = unit_vectors(2, args.documents, args.dimensions)
    with tempfile.TemporaryDirectory() as folder:
        seconds = measure(queries, documents, args.rounds, Path(folder))

    print(f"\nTop {DEPTH} of {args.queries:,} x {args.documents:,} x {args.dimensions}, median of {args.rounds}\n")
    print("| | Seconds | Queries a second | claimgrid's throughput over this |\n|---|--:|--:|--:|")
    for name, taken in seconds.items():
        print(f"| {name} | {taken:.3f} | {args.queries / taken:,.0f} | {taken / seconds['claimgrid']:.2f}x |")
    print(f"\nThe target is {TARGET}x NumPy.")


if __name__ == "__main__":
    main()
