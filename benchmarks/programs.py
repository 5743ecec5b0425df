"""Time a trivial Python method through a whole `claimgrid run`, and count how often it is started.

The time is that of the whole process: it reads the items, asks the program, stores each answer in the
cache, scores with intervals and writes the results and the report. The method is written with the helper.
Beside it stand the program alone, fed from a file, and the same classifier as a solver of Inspect AI, which
scores it and writes its log but caches nothing. Run it with a Python that has inspect-ai.
"""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TARGET = 20_000  # items a second

PROGRAM = """\
import claimgrid

with open("starts", "a") as log:
    log.write(".")

@claimgrid.method
def answer(item, task):
    words = item.text.split()
    if task == "normalize":
        return " ".join(words[:12])
    return "yes" if len(words) > 30 else "no"

claimgrid.serve()
"""

CONFIG = """\
task = "{task}"
baselines = false
[[dataset]]
name = "posts"
format = "table"
dev = "{task}.csv"
[[system]]
method = "command"
command = [{python}, "mine.py"]
params = {{ task = "{task}" }}
"""


@dataclass
class Timing:
    seconds: float
    cpu: float  # of the process and all that it started
    output: str


def timed(command: list[str], folder: Path, requests: Path | None = None) -> Timing:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with open(requests or os.devnull) as stdin:
        done = subprocess.run(command, cwd=folder, stdin=stdin, capture_output=True, text=True, check=False)
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(done.stderr)
    return Timing(seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout)


def write_requests(path: Path, posts: list[str]) -> Path:
    first = {"protocol": 1, "role": "method", "answers": ["label"], "params": {"task": "classify"}}
    lines = [first, *({"id": str(i), "text": post} for i, post in enumerate(posts))]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def write_project(folder: Path, items: int) -> list[str]:
    """Write the program and a config for each task, and return the invented posts."""
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=chance.randint(2, 9))) for _ in range(5000)]
    posts = [" ".join(chance.choices(words, k=chance.randint(20, 40))) for _ in range(items)]
    golds = {
        "classify": ["label", *(chance.choice(["yes", "no"]) for _ in posts)],
        "normalize": ["reference", *(" ".join(post.split()[5:17]) for post in posts)],
    }
    for task, gold in golds.items():
        (folder / f"{task}.csv").write_text("".join(f"{a},{b}\n" for a, b in zip(["text", *posts], gold, strict=True)))
        config = CONFIG.format(task=task, python=json.dumps(sys.executable))
        (folder / f"{task}.toml").write_text(config)
    (folder / "mine.py").write_text(PROGRAM)
    return posts


def run(args: argparse.Namespace, folder: Path, task: str, name: str, starts: int) -> Timing:
    """Time one run with the cache of that name, and check its answers and its number of starts."""
    (folder / "starts").write_text("")
    out = f"{name}-results-{starts}"
    timing = timed([args.claimgrid, "run", f"{task}.toml", "--trust", "--cache", name, "--out", out], folder)
    (cell,) = json.loads((folder / out / "summary.json").read_text())["cells"]
    started = len((folder / "starts").read_text())
    if cell["items"] != args.items or cell["failed"] or started != starts:
        sys.exit(
            f"{task}: {cell['failed']} of {cell['items']} items failed, and the program was started {started} times"
        )
    return timing


def beside_inspect(args: argparse.Namespace, folder: Path) -> None:
    """Time both on the first items of the classification, since the peer would take minutes for all."""
    items = min(args.peer_items, args.items)
    ours = timed(
        [
            args.claimgrid,
            "run",
            "classify.toml",
            "--trust",
            "--limit",
            str(items),
            "--cache",
            "few",
            "--out",
            "few-results",
        ],
        folder,
    )
    (cell,) = json.loads((folder / "few-results" / "summary.json").read_text())["cells"]
    peer = Path(__file__).resolve().with_name("programs_peer.py")
    theirs = timed([sys.executable, str(peer), "classify.csv", str(items), "logs"], folder)
    accuracies = cell["metrics"]["accuracy"]["value"], float(theirs.output.split()[-1])
    if abs(accuracies[0] - accuracies[1]) > 1e-9:
        sys.exit(f"the accuracies differ: {accuracies}")
    show("classify, first run", items, [ours], "1")
    show("classify in Inspect AI", items, [theirs], "")


def show(name: str, items: int, timings: list[Timing], starts: str) -> float:
    seconds, cpu = statistics.median(t.seconds for t in timings), statistics.median(t.cpu for t in timings)
    print(f"| {name} | {items:,} | {seconds:.2f} | {cpu:.2f} | {items / seconds:,.0f} | {starts} |", flush=True)
    return items / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claimgrid", required=True, type=os.path.abspath, help="the built program")
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peer-items", type=int, default=2000, help="0 leaves Inspect AI out")
    args = parser.parse_args()

    print("| Run | Items | Seconds | CPU seconds | Items a second | Starts |")
    print("|---|--:|--:|--:|--:|--:|")
    rates = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["CLAIMGRID_GRANTS"] = str(folder / "grants")
        posts = write_project(folder, args.items)
        timed([args.claimgrid, "init", ".", "--helper"], folder)
        for task in "classify", "normalize":
            caches = [f"{task}-{n}" for n in range(args.runs)]
            rates.append(show(f"{task}, first run", args.items, [run(args, folder, task, c, 1) for c in caches], "1"))
            show(f"{task}, second run", args.items, [run(args, folder, task, c, 0) for c in caches], "0")
        requests = write_requests(folder / "requests.jsonl", posts)
        show("the program alone", args.items, [timed([sys.executable, "mine.py"], folder, requests)], "1")
        if args.peer_items:
            beside_inspect(args, folder)
    if min(rates) < TARGET:
        sys.exit(f"a first run answered fewer than {TARGET:,} items a second")


if __name__ == "__main__":
    main()
