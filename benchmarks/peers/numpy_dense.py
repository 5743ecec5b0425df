"""Search by exact cosine with NumPy, and print the seconds and the best documents' cosines as JSON.

Arguments: the folder with queries.f32 and documents.f32, the dimensions, the depth and the number of passes.
The seconds are those of the fastest pass at the best number of queries for one matrix product.
"""

import json
import os
import sys
import time
from pathlib import Path

# These would override OpenBLAS's choice of kernel.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


def search(queries: Vectors, documents: Vectors, scores: Vectors, depth: int) -> list[list[float]]:
    """Return the cosines of the best rows for each query, as many queries at a time as scores holds."""
    cosines = []
    for start in range(0, len(queries), len(scores)):
        block = queries[start : start + len(scores)]
        for row in np.matmul(block, documents.T, out=scores[: len(block)]):
            best = np.argpartition(row, -depth)[-depth:]
            cosines.append(row[best[np.argsort(-row[best])]].tolist())
    return cosines


def main() -> None:
    folder, (dimensions, depth, passes) = Path(sys.argv[1]), map(int, sys.argv[2:])
    queries, documents = (
        np.fromfile(folder / f"{name}.f32", "<f4").reshape(-1, dimensions) for name in ("queries", "documents")
    )
    scores = np.ones((len(queries), len(documents)), dtype=np.float32)
    seconds = []
    for block in [100, 250, len(queries)] * passes:
        start = time.perf_counter()
        cosines = search(queries, documents, scores[:block], depth)
        seconds.append(time.perf_counter() - start)
    print(json.dumps({"seconds": min(seconds), "cosines": cosines}))


if __name__ == "__main__":
    main()
