"""The servers that suites start on loopback: a stand-in for models, and `claimgrid serve` with its clients."""

import json
import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Bench, BenchmarkError, Measured, timed

CLIENTS = 64


@contextmanager
def endpoint(bench: Bench, delay: float = 0) -> Iterator[str]:
    """Yield the base URL of a server with OpenAI's API, whose chats take delay seconds."""
    command = [str(bench.driver("endpoint")), "-delay", f"{delay}s"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        yield server.stdout.readline().strip() + "/v1"


@dataclass(frozen=True)
class Served:
    """A running `claimgrid serve`."""

    bench: Bench
    address: str  # with the token
    pid: int

    def load(self, requests: Iterable[tuple[str, dict[str, object]]]) -> Measured:
        """Send each body to its route. The peak memory is the server's since it started."""
        path = self.bench.scratch / "requests.jsonl"
        with path.open("w") as file:
            file.writelines(json.dumps({"route": route, "body": body}) + "\n" for route, body in requests)
        seconds = timed([self.bench.driver("clients"), "-clients", str(CLIENTS), self.address, path]).output
        return Measured(float(seconds), self.memory("VmHWM"))

    def memory(self, field: str) -> int:
        """Return the bytes that Linux gives under a field of the process's status."""
        (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        return int(kibibytes) * 1024


@contextmanager
def serve(bench: Bench, config: Path, cache: Path) -> Iterator[Served]:
    command: list[str | Path] = [bench.claimgrid, "serve", config, "--trust", "--addr=127.0.0.1:0", "--cache", cache]
    command.append(f"--max-requests={2 * CLIENTS}")  # a client may ask again before its last request is counted out
    log = bench.scratch / "serve.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True, env=os.environ | {"CLAIMGRID_TOKEN": ""}
        ) as server,
    ):
        assert server.stdout
        try:
            address = server.stdout.readline().strip()
            if not address:
                raise BenchmarkError(f"the server did not start:\n{log.read_text()}")
            yield Served(bench, address, server.pid)
        finally:
            server.terminate()
