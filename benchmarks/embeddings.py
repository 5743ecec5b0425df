"""Time local embeddings beside sentence-transformers, in one run.

    uv run --with-requirements models/internal/worker/requirements.txt benchmarks/embeddings.py

Needs Go, uv, and the check-worthiness sentences under CLAIMGRID_DATA (or --texts).
The two sides take turns on the same texts, which are new in each round.
claimgrid's time includes the look-up in the cache, the trip to the worker and
back, and committing each vector to the cache. Neither side's includes starting
Python or loading the model. The run fails if any two numbers differ by 1e-5.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

SENTENCES = "ct23-task1b-checkworthy/CT24_checkworthy_english_train.tsv"
BATCH_SIZES = (32, 64)  # the first is the peer's default
WARM_UP = 64
TOLERANCE = 1e-5
TARGET = 0.9


def read_texts(path: Path | None) -> list[str]:
    if path:
        lines = path.read_text(encoding="utf-8").splitlines()
    else:
        rows = Path(os.environ.get("CLAIMGRID_DATA", "data"), SENTENCES).read_text(encoding="utf-8").splitlines()
        lines = [row.split("\t")[1] for row in rows[1:]]
    texts = sorted({line for line in lines if line.strip()})
    return random.Random(1).sample(texts, len(texts))


def one_round(
    driver: "subprocess.Popen[str]", peer: SentenceTransformer, texts: list[str]
) -> tuple[list[float], float]:
    """Return the seconds of claimgrid and of the peer at each batch size, and their largest difference."""
    assert driver.stdin is not None and driver.stdout is not None
    print(json.dumps(texts), file=driver.stdin, flush=True)
    ours = json.loads(driver.stdout.readline() or sys.exit("the Go driver failed"))
    seconds, difference = [ours["seconds"]], 0.0
    for size in BATCH_SIZES:
        start = time.perf_counter()
        theirs = peer.encode(texts, batch_size=size, show_progress_bar=False)
        seconds.append(time.perf_counter() - start)
        difference = max(difference, float(np.abs(theirs - np.array(ours["vectors"])).max()))
    if not difference <= TOLERANCE:
        sys.exit(f"the vectors differ by {difference}")
    return seconds, difference


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--texts", type=Path, help="a file with one text a line")
    parser.add_argument("--size", type=int, default=1000, help="texts in a round")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    texts = read_texts(args.texts)
    if len(texts) < WARM_UP + args.rounds * args.size:
        sys.exit(f"there are only {len(texts)} distinct texts: lower --size or --rounds")

    peer = SentenceTransformer(args.model)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "driver")
        subprocess.run(["go", "build", "-o", program, "./embeddings"], cwd=Path(__file__).parent, check=True)
        command = [str(program), folder, args.model]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:
            start_up = one_round(driver, peer, texts[-WARM_UP:])[0][0]
            rounds = [one_round(driver, peer, texts[i * args.size : (i + 1) * args.size]) for i in range(args.rounds)]

    medians = [statistics.median(times) for times in zip(*(seconds for seconds, _ in rounds), strict=True)]
    names = ["claimgrid", *(f"sentence-transformers, batches of {size}" for size in BATCH_SIZES)]
    print(f"\n{args.model} on {peer.device}, {args.size:,} texts, median of {args.rounds}\n")
    print("| | Seconds | Texts a second | claimgrid's throughput over this |\n|---|--:|--:|--:|")
    for name, taken in zip(names, medians, strict=True):
        print(f"| {name} | {taken:.2f} | {args.size / taken:,.0f} | {taken / medians[0]:.2f}x |")
    print(f"\nThe target is {TARGET}x. The largest difference is {max(d for _, d in rounds):.1e}.")
    print(f"Not in the table: claimgrid's first call, which starts the worker, took {start_up:.1f} s.")


if __name__ == "__main__":
    main()
