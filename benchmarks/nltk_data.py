"""NLTK's data for the peers, from Debian's wordnet-base. That has no sense index to load, so NLTK starts sooner."""

import os
import sys

from benchmarks.harness import ROOT, Bench, BenchmarkError, MissingError, require, timed


def install(bench: Bench) -> None:
    """Write the data to the suite's folder, and point the processes that it starts there."""
    require("nltk")
    home = bench.scratch / "nltk"
    try:
        timed([sys.executable, ROOT / "metrics/testdata/nltk_home.py", home])
    except BenchmarkError as error:
        raise MissingError(f"NLTK needs Debian's wordnet-base: {str(error).splitlines()[-1]}") from error
    os.environ["NLTK_DATA"] = str(home)
