"""Time METEOR on the 1,285 English test predictions: claimgrid beside NLTK, whole process.

Run it with a Python that has NLTK 3.9.1. Without --nltk-data, NLTK reads Debian's
wordnet-base, which has no sense index to load and so makes NLTK start sooner.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

NLTK_HOME = Path(__file__).resolve().parent.parent / "metrics/testdata/nltk_home.py"
GOLD = "ct25-task2-claimnorm/test-gold/test-eng-gold.csv"
PREDICTIONS = "ct25-task2-claimnorm/runs/test_eng.csv"

# What a participant would write.
NLTK_SCRIPT = """
import csv, sys
from nltk import word_tokenize
from nltk.translate.meteor_score import meteor_score

def claims(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return [row["normalized claim"] for row in csv.DictReader(file)]

pairs = zip(claims(sys.argv[1]), claims(sys.argv[2]), strict=True)
scores = [meteor_score([word_tokenize(ref)], word_tokenize(pred)) for ref, pred in pairs]
print(sum(scores) / len(scores))
"""


@dataclass
class Run:
    output: bytes
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: list[str], env: dict[str, str]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{command[0]} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(output, seconds, cpu_seconds, usage.ru_maxrss * unit / 1e6)


def report(name: str, score: float, runs: list[Run]) -> tuple[float, float]:
    """Print a row of the table, and return the median wall and CPU times."""
    seconds = statistics.median(run.seconds for run in runs)
    cpu = statistics.median(run.cpu_seconds for run in runs)
    peak = max(run.megabytes for run in runs)
    print(f"| {name} | {score:.9f} | {seconds:.3f} | {cpu:.3f} | {peak:.0f} |")
    return seconds, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claimgrid", required=True, help="the built program")
    parser.add_argument("--data", required=True, type=Path, help="the data folder")
    parser.add_argument("--nltk-data", help="NLTK's own data distribution")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()

    gold, predictions = str(args.data / GOLD), str(args.data / PREDICTIONS)
    ours = [args.claimgrid, "score", "--format", "ct25-claimnorm", "--json"]
    ours += ["--metrics", "METEOR", "--gold", gold, "--pred", predictions]
    theirs = [sys.executable, "-c", NLTK_SCRIPT, gold, predictions]
    with tempfile.TemporaryDirectory() as home:
        source = ["--nltk-data", args.nltk_data] if args.nltk_data else []
        subprocess.run([sys.executable, NLTK_HOME, home, *source], check=True)
        env = os.environ | {"NLTK_DATA": home}
        # They take turns, and the first turn only warms the file cache.
        turns = [(measure(ours, env), measure(theirs, env)) for _ in range(args.runs + 1)][1:]

    our_score = json.loads(turns[0][0].output)["cells"][0]["metrics"]["METEOR"]["value"]
    their_score = float(turns[0][1].output)
    print("| Scorer | METEOR | Wall (s) | CPU (s) | Peak memory (MB) |")
    print("|---|---|---|---|---|")
    fast = report("claimgrid", our_score, [turn[0] for turn in turns])
    slow = report("NLTK", their_score, [turn[1] for turn in turns])
    print(
        f"\nMedians of {args.runs} runs: claimgrid is {slow[0] / fast[0]:.0f} times as"
        f" fast, and {slow[1] / fast[1]:.0f} times by CPU time."
    )
    if abs(our_score - their_score) > 1e-9:
        sys.exit("the scores differ")


if __name__ == "__main__":
    main()
