"""Time claimgrid beside its peers."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from benchmarks.harness import Bench


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="+", metavar="SUITE")
    parser.add_argument("--claimgrid", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    os.environ.update(GOMAXPROCS="2", NUMBA_NUM_THREADS="2", OMP_NUM_THREADS="2")
    for name in args.suites:
        with tempfile.TemporaryDirectory(prefix="claimgrid-benchmark-") as scratch:
            bench = Bench(args.claimgrid.resolve(), args.data.resolve(), Path(scratch), args.repeats)
            for row in importlib.import_module(f"benchmarks.suites.{name}").rows(bench):
                print(row, flush=True)


if __name__ == "__main__":
    main()
