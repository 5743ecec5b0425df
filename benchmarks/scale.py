"""Run grids of 1,000,000 item results and of a tenth of that, and compare time and memory.

Each is the whole command, with its tables, plots and page, on invented data. The
tenth is taken both ways: with fewer cells, and with fewer items. The exit status
is 1 if the large grid needs 500 MB or more, or over 12 times the time of either.
Run it from the repository's root, with about 5 GB free in the temporary folder.
"""

import argparse
import csv
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from model_calls import HERE, endpoint

CELLS, DOCUMENTS, WORDS = 100, 5000, 20_000
MOST_MB, MOST_RATIO = 500, 12
CASES = ["no-model", "calls", "cached", "shared-calls", "shared-cached"]

RETRIEVAL = """
task = "retrieve"
metrics = ["R@5", "MAP"]
baselines = false
[[dataset]]
name = "invented"
format = "collection"
corpus = "corpus.tsv"
dev = "queries.tsv"
dev_qrels = "qrels"
[[system]]
method = "bm25"
depth = 10
grid.k1 = {values}
"""

# Each temperature makes requests of its own, so no two items share a reply.
NORMALIZATION = """
task = "normalize"
baselines = false
[[dataset]]
name = "invented"
format = "ct25-claimnorm"
language = "eng"
dev = "posts.csv"
[models.bench]
provider = "openai"
base_url = "{url}/v1"
model = "bench"
concurrency = 64
[[system]]
method = "zero-shot"
model = "bench"
grid."models.bench.temperature" = {values}
"""


@dataclass
class Run:
    seconds: float
    megabytes: float


def invent(folder: Path, items: int) -> None:
    rng = random.Random(1)
    vocabulary = [f"w{rank}" for rank in range(WORDS)]
    zipf = list(itertools.accumulate(1 / (rank + 1) for rank in range(WORDS)))
    documents = [rng.choices(vocabulary, cum_weights=zipf, k=30) for _ in range(DOCUMENTS)]
    folder.mkdir()
    with (folder / "corpus.tsv").open("w") as corpus:
        corpus.write("id\ttext\n")
        corpus.writelines(f"d{i}\t{' '.join(words)}\n" for i, words in enumerate(documents))
    with (
        (folder / "queries.tsv").open("w") as queries,
        (folder / "qrels").open("w") as qrels,
        (folder / "posts.csv").open("w", newline="") as file,
    ):
        posts = csv.writer(file)
        posts.writerow(["post", "normalized claim"])
        queries.write("id\ttext\n")
        for i in range(items):
            words = documents[i % DOCUMENTS]
            query = rng.sample(words, 3) + rng.choices(vocabulary, cum_weights=zipf, k=5)
            queries.write(f"q{i}\t{' '.join(query)}\n")
            qrels.write(f"q{i} 0 d{i % DOCUMENTS} 1\n")
            posts.writerow([" ".join([f"p{i}", *words]), " ".join(rng.sample(words, 12))])


def measure(claimgrid: str, case: str, data: Path, url: str, cells: int, items: int) -> Run:
    config, out = data / "grid.toml", data / "out"
    values = [round(0.01 * (i + 1), 2) for i in range(cells)]
    config.write_text((RETRIEVAL if case == "no-model" else NORMALIZATION).format(values=values, url=url))
    shared = case.startswith("shared")
    cache = ["--cache", str(data / ("shared-cache" if shared else "cache"))]
    if shared:
        subprocess.run([claimgrid, "cache", "share", *cache], check=True, capture_output=True)

    command = [claimgrid, "run", str(config), "--data", str(data), "--out", str(out), *cache]
    with (data / "log").open("w") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit((data / "log").read_text())

    summary = json.loads((out / "summary.json").read_text())
    scored = sum(cell["n"] for cell in summary["cells"])
    calls = sum(use["calls"] for use in summary.get("models", []))
    if scored != cells * items or calls != (scored if case.endswith("calls") else 0):
        sys.exit(f"{case}: {scored} results and {calls} calls; a cached case must follow its calls")
    shutil.rmtree(out)
    return Run(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claimgrid", required=True, help="the built program")
    parser.add_argument("--items", type=int, default=10_000, help="in each cell of the large grid")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES[:3])
    args = parser.parse_args()
    sizes = [(CELLS // 10, args.items), (CELLS, args.items // 10), (CELLS, args.items)]

    passed = True
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        subprocess.run(["go", "build", "-o", scratch / "endpoint", HERE / "endpoint"], check=True)
        for i, (_, items) in enumerate(sizes):
            invent(scratch / str(i), items)
        print("| Case |", " | ".join(f"{cells} × {items:,}" for cells, items in sizes), "| Ratios of time |")
        print("|---|--:|--:|--:|--:|")
        with endpoint(scratch / "endpoint", 0) as url:
            for case in args.cases:
                runs = [measure(args.claimgrid, case, scratch / str(i), url, *size) for i, size in enumerate(sizes)]
                ratios = [runs[-1].seconds / run.seconds for run in runs[:-1]]
                figures = " | ".join(f"{run.seconds:.1f} s, {run.megabytes:.0f} MB" for run in runs)
                print(f"| {case} | {figures} | {ratios[0]:.1f}, {ratios[1]:.1f} |", flush=True)
                passed = passed and runs[-1].megabytes < MOST_MB and max(ratios) <= MOST_RATIO
    if not passed:
        sys.exit(f"a grid needed {MOST_MB} MB or more, or over {MOST_RATIO} times the time")


if __name__ == "__main__":
    main()
