"""What every suite shares: the program under test, a way to time a process, and the row that holds a figure."""

import ast
import importlib.util
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

ROOT = Path(__file__).resolve().parent.parent

Command = Sequence[str | Path]
Interface = Literal["command", "library", "server"]


class BenchmarkError(Exception):
    """A process failed, or the two sides of a comparison gave different results."""


class MissingError(Exception):
    """A suite's peer or data is not at hand, so the suite is skipped."""


@dataclass(frozen=True)
class Measured:
    """The cost of one piece of work."""

    seconds: float
    peak_bytes: int = 0  # 0 where it was not measured
    output: str = ""
    cpu_seconds: float = 0  # 0 where it was not measured


@dataclass(frozen=True)
class Row:
    """One figure, beside its peer's where there is one."""

    work: str
    ours: Measured
    interface: Interface = "command"
    size: int = 0  # rows of the same work and interface at two sizes show its growth
    peer: str = ""
    theirs: Measured | None = None
    least_ratio: float = 0  # the target: the peer's time over claimgrid's
    most_bytes: int = 0  # the target for claimgrid's peak memory
    note: str = ""
    most_seconds: float = 0  # the target for claimgrid's time, where there is no peer


def timed(command: Command, cwd: Path | None = None) -> Measured:
    """Run a process to its end, and return its wall time, its peak memory and what it printed."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=errors, cwd=cwd)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            raise BenchmarkError(f"{' '.join(map(str, command))} failed:\n{errors.read().decode(errors='replace')}")
        out.seek(0)
        return Measured(seconds, usage.ru_maxrss * 1024, out.read().decode(), usage.ru_utime + usage.ru_stime)


def peer(script: str) -> list[str]:
    """Return the command that runs a script of benchmarks/peers."""
    path = ROOT / "benchmarks" / "peers" / script
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.Import):
            require(*(alias.name for alias in node.names))
        elif isinstance(node, ast.ImportFrom) and node.module:
            require(node.module)
    return [sys.executable, str(path)]


def require(*modules: str) -> None:
    """Skip the suite unless these modules are installed."""
    for module in modules:
        package = module.partition(".")[0]
        if importlib.util.find_spec(package) is None:
            raise MissingError(f"the Python module {package} is not installed")


def check_agree(what: str, ours: Sequence[float], theirs: Sequence[float], tolerance: float = 1e-9) -> None:
    """Fail unless both sides have the same figures."""
    if not all(math.isclose(a, b, rel_tol=0, abs_tol=tolerance) for a, b in zip(ours, theirs, strict=True)):
        raise BenchmarkError(f"{what}: claimgrid has {ours}, and its peer {theirs}")


def summary_of(results: Path) -> Any:  # noqa: ANN401
    """Return the summary.json of a results folder."""
    return json.loads((results / "summary.json").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Bench:
    """What a suite is given."""

    claimgrid: Path
    data: Path
    scratch: Path  # the suite's own folder, which is deleted afterwards
    repeats: int

    def dataset(self, name: str) -> Path:
        """Return the folder of a public data set, or skip the suite."""
        if not (self.data / name).is_dir():
            raise MissingError(f"it needs `claimgrid data fetch {name} --data {self.data}`")
        return self.data / name

    def driver(self, name: str) -> Path:
        """Build the Go program benchmarks/NAME, which times the library."""
        binary = self.scratch / f"{name}-driver"
        if not binary.exists():
            timed(["go", "build", "-o", binary, f"./benchmarks/{name}"], cwd=ROOT)
        return binary

    def best(self, command: Callable[[Path], Command]) -> Measured:
        """Return the fastest of several processes. Each command is made for a new, empty folder."""
        runs = []
        for _ in range(self.repeats):
            with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
                runs.append(timed(command(Path(folder))))
        return min(runs, key=lambda run: run.seconds)
