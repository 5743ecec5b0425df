"""Time claimgrid's commands and methods, beside a peer where there is one.

Each suite's rows are printed as Markdown, and then what most needs work. The exit status is 1 if a suite fails or a
target is missed. Every process is held to two cores.
"""

import argparse
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

from benchmarks import findings, suites
from benchmarks.harness import ROOT, BenchmarkError, MissingError, Row, timed
from benchmarks.runner import run_suite

CORES = 2
THREAD_VARIABLES = ["GOMAXPROCS", "NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"]


def arguments() -> argparse.Namespace:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(names)} (default all)")
    parser.add_argument("--claimgrid", type=Path, help="the program to time (default one built from this clone)")
    data = os.environ.get("CLAIMGRID_DATA", "data")
    parser.add_argument("--data", type=Path, default=data, help="the folder of `claimgrid data fetch`")
    parser.add_argument("--repeats", type=int, default=3, help="how many runs a figure is the best of (default 3)")
    args = parser.parse_args()
    if unknown := [name for name in args.suites if name not in names]:
        parser.error(f"unknown suite {unknown[0]!r}: choose from {', '.join(names)}")
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")
    args.suites = args.suites or names
    return args


def main() -> None:
    args = arguments()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(CORES)), CGO_ENABLED="0")
    os.environ.pop("CLAIMGRID_DATA", None)  # so that a suite's configs find their data beside them
    rows: list[Row] = []
    faults = []
    with tempfile.TemporaryDirectory(prefix="claimgrid-benchmarks-") as folder:
        os.environ["CLAIMGRID_GRANTS"] = str(Path(folder) / "grants")
        claimgrid = (args.claimgrid or Path(folder) / "claimgrid").resolve()
        if not args.claimgrid:
            timed(["go", "build", "-o", claimgrid, "./cmd/claimgrid"], cwd=ROOT)
        for name in args.suites:
            print(f"## {name}\n", flush=True)
            try:
                rows += run_suite(name, claimgrid, args.data.resolve(), args.repeats)
            except MissingError as error:
                print(f"Skipped: {error}.")
            except BenchmarkError as error:
                print(f"\nFailed: {error}")
                faults.append(f"the suite {name} failed")
            print(flush=True)
    print(findings.report(rows))
    if findings.missed_targets(rows):
        faults.append("a target was missed")
    sys.exit("; ".join(faults) or None)


if __name__ == "__main__":
    main()
