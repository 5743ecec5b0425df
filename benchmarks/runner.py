"""Runs one suite."""

import importlib
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import tables
from benchmarks.harness import Bench, MissingError, Row


def print_suite(name: str, bench: Bench) -> list[Row]:
    """Print a suite's rows as they come, and return them."""
    rows: list[Row] = []
    try:
        for row in importlib.import_module(f"benchmarks.suites.{name}").rows(bench):
            if not rows:
                print(tables.HEADER)
            print(tables.line(row), flush=True)
            rows.append(row)
    except ModuleNotFoundError as error:
        raise MissingError(f"the Python module {error.name} is not installed") from error
    except FileNotFoundError as error:
        if error.filename and Path(error.filename).is_relative_to(bench.data):
            raise MissingError(f"it needs {error.filename}") from error
        raise
    return rows


def run_suite(name: str, claimgrid: Path, data: Path, repeats: int) -> list[Row]:
    """Run a suite in a new process. A child's peak memory starts at its parent's, which earlier suites would raise."""
    with (
        tempfile.TemporaryDirectory(prefix=f"claimgrid-{name}-") as scratch,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):
        return process.submit(print_suite, name, Bench(claimgrid, data, Path(scratch), repeats)).result()
