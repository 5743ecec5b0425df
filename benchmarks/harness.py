"""What every suite shares: the program under test, a way to time a process, and the row that holds a figure."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

ROOT = Path(__file__).resolve().parent.parent

Command = Sequence[str | Path]
Interface = Literal["command", "library", "server"]


class BenchmarkError(Exception):
    """A process failed, or the two sides of a comparison gave different results."""


@dataclass(frozen=True)
class Measured:
    """The cost of one piece of work."""

    seconds: float
    peak_bytes: int = 0  # 0 where it was not measured
    output: str = ""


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
        return Measured(seconds, usage.ru_maxrss * 1024, out.read().decode())


def peer(script: str) -> list[str]:
    """Return the command that runs a script of benchmarks/peers."""
    return [sys.executable, str(ROOT / "benchmarks" / "peers" / script)]


@dataclass(frozen=True)
class Bench:
    """What a suite is given."""

    claimgrid: Path
    data: Path
    scratch: Path  # the suite's own folder, which is deleted afterwards
    repeats: int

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
