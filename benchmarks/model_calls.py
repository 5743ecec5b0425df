"""Time zero-shot normalization of the 1,171 English dev posts beside Inspect AI.

Both send the same prompts to one loopback server, 64 at a time, cache the replies,
score them by METEOR and write their logs. Run it from the repository's root with a
Python that has inspect-ai, openai and NLTK 3.9.1.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
POSTS = "ct25-task2-claimnorm/dev/dev-eng.csv"
ITEMS, CONCURRENCY, DELAY = 1171, 64, 0.1

CONFIG = f"""
task = "normalize"
baselines = false
[[dataset]]
name = "eng"
format = "ct25-claimnorm"
language = "eng"
dev = "{POSTS}"
[models.bench]
provider = "openai"
model = "bench"
concurrency = {CONCURRENCY}
[[system]]
method = "zero-shot"
model = "bench"
"""


@dataclass
class Run:
    score: float
    seconds: float  # the whole process
    calls: int
    call_seconds: float  # from the first request to the last reply


@contextmanager
def endpoint(program: Path, delay: float) -> Iterator[str]:
    command = [str(program), "-delay", f"{delay}s"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        yield server.stdout.readline().strip()


@dataclass
class Bench:
    claimgrid: str
    data: Path
    scratch: Path
    system: str = ""  # claimgrid's system message, for the peer to send too

    def timed(self, url: str, command: list[str], cache: Path, score: Callable[[str], float]) -> Run:
        env = os.environ | {
            "NLTK_DATA": str(self.scratch / "nltk"),
            "INSPECT_CACHE_DIR": str(cache),
            "CLAIMGRID_CACHE": str(cache),
        }
        start = time.perf_counter()
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            sys.exit(done.stderr)
        with urllib.request.urlopen(url + "/tally") as response:
            tally = json.load(response)
        return Run(score(done.stdout), seconds, tally["calls"], tally["seconds"])

    def ours(self, url: str, cache: Path) -> Run:
        out = self.fresh()
        command = [self.claimgrid, "run", str(self.scratch / "bench.toml")]
        command += ["--data", str(self.data), "--out", str(out)]
        command += ["--set", f"models.bench.base_url={url}/v1"]

        def score(_: str) -> float:
            [cell] = json.loads((out / "summary.json").read_text())["cells"]
            with (out / "cells" / cell["id"] / "items.jsonl").open() as items:
                [step] = json.loads(items.readline())["steps"]
            self.system = step["messages"][0]["content"]
            return float(cell["metrics"]["METEOR"]["value"])

        return self.timed(url, command, cache, score)

    def theirs(self, url: str, cache: Path) -> Run:
        command = [sys.executable, str(HERE / "model_calls_peer.py")]
        command += [str(self.data / POSTS), self.system, url + "/v1", str(self.fresh())]
        return self.timed(url, command, cache, lambda out: float(out.split()[-1]))

    def fresh(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))


def row(case: str, ours: list[Run], theirs: Run) -> None:
    if any(abs(run.score - theirs.score) > 1e-9 for run in ours):
        sys.exit(f"{case}: the scores differ: {ours[0].score} and {theirs.score}")
    seconds = statistics.median(run.seconds for run in ours)
    print(
        f"| {case} | {seconds:.2f} | {ours[0].calls} | {theirs.seconds:.1f}"
        f" | {theirs.calls} | {theirs.seconds / seconds:.0f}× |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claimgrid", required=True, help="the built program")
    parser.add_argument("--data", required=True, type=Path, help="the data folder")
    parser.add_argument("--runs", type=int, default=5, help="claimgrid's, for a median")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.claimgrid, args.data, Path(folder))
        (bench.scratch / "bench.toml").write_text(CONFIG)
        program = bench.scratch / "endpoint"
        subprocess.run(["go", "build", "-o", program, HERE / "endpoint"], check=True)
        nltk_home = HERE.parent / "metrics/testdata/nltk_home.py"
        subprocess.run([sys.executable, nltk_home, bench.scratch / "nltk"], check=True)

        print("| Server | claimgrid (s) | Calls | Inspect AI (s) | Calls | Ratio |")
        print("|---|---|---|---|---|---|")
        with endpoint(program, DELAY) as url:
            slow = [bench.ours(url, bench.fresh()) for _ in range(args.runs)]
            peer = bench.theirs(url, bench.fresh())
            row("100 ms a call", slow, peer)
        with endpoint(program, 0) as url:
            caches, peer_cache = [bench.fresh() for _ in slow], bench.fresh()
            for case in ("instant", "fully cached"):
                runs = [bench.ours(url, cache) for cache in caches]
                row(case, runs, bench.theirs(url, peer_cache))

    ideal = math.ceil(ITEMS / CONCURRENCY) * DELAY
    calls = statistics.median(run.call_seconds for run in slow)
    whole = statistics.median(run.seconds for run in slow)
    print(
        f"\nAt 100 ms a call the ideal is {ideal:.1f} s. claimgrid's calls take"
        f" {calls / ideal:.2f}× that, and its whole process {whole / ideal:.2f}×;"
        f" Inspect AI's take {peer.call_seconds / ideal:.1f}× and"
        f" {peer.seconds / ideal:.1f}×."
    )


if __name__ == "__main__":
    main()
