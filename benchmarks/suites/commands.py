"""Every command that the program lists, as a whole process.

A command that reads data or results is timed on a small and a large invented project, whose size is the items of a
split. Its results are those of four prompted systems of normalize, whose model answers at once from loopback. What a
command needs is made before its clock starts. A command without a case in this file fails the suite.
"""

import json
import shutil
import struct
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks import invented, servers
from benchmarks.harness import Bench, BenchmarkError, Command, Measured, Row, timed

SIZES = [500, 5000]
GRID = 'system = [{ method = "direct", model = "bench", grid."models.bench.temperature" = [0, 0.1, 0.2, 0.3] }]'
TUNED = """\
models.tuned = { from = "bench", train = { epochs = 1 } }
system = [{ method = "direct", model = "tuned" }]"""
PROMPTED = 'system = [{ method = "direct", model = "bench" }]'

# A case is named by its command, and then by what tells it from others. It returns the arguments for an empty folder.
Cases = dict[str, Callable[[Path], Command]]


def listed(bench: Bench, *parent: str) -> list[str]:
    """Return the commands that shell completion offers, less those that only group others."""
    lines = timed([bench.claimgrid, "__complete", *parent, ""]).output.splitlines()
    names = [line.partition("\t")[0] for line in lines if "\t" in line]
    commands = []
    for name in names:
        grouped = " [command]\n" in timed([bench.claimgrid, "help", *parent, name]).output
        commands += listed(bench, *parent, name) if grouped else [" ".join([*parent, name])]
    return commands


def fixed_cases(bench: Bench, mirror: str) -> Cases:
    """Return the cases whose input has one size."""
    fetch = ["data", "fetch", "ct24-task5-rumors", "--yes", "--mirror", mirror]
    cases: Cases = {
        "configs": lambda _: ["configs"],
        "data fetch of ct24-task5-rumors from loopback": lambda new: [*fetch, "--data", new],
        "data list": lambda _: ["data", "list", "--data", bench.data],
        "demo": lambda new: ["demo", "--out", new],
        "help": lambda _: ["help"],
        "init": lambda new: ["init", new],
        "plan openfact-reflection": lambda new: ["plan", "openfact-reflection", "--data", bench.data, "--cache", new],
        "reference": lambda _: ["reference"],
        "schema": lambda _: ["schema"],
        "trust": lambda _: ["trust", "--list"],
    }
    for shell in "bash", "fish", "powershell", "zsh":
        cases[f"completion {shell}"] = partial(lambda shell, _: ["completion", shell], shell)
    return cases


def write_model(folder: Path, rows: int) -> Path:
    """Write a model whose one tensor has rows of 1,024 numbers."""
    folder.mkdir()
    header = json.dumps({"weight": {"dtype": "F32", "shape": [rows, 1024], "data_offsets": [0, rows * 4096]}}).encode()
    with (folder / "model.safetensors").open("wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        file.writelines(struct.pack("<f", row) * 1024 for row in range(rows))
    return folder


def copied(source: Path, new: Path) -> Path:
    return Path(shutil.copytree(source, new / source.name))


def sized_cases(bench: Bench, project: Path, size: int, url: str) -> Cases:
    """Return the cases on a project, once the results, cache and files that they read are made."""
    grid = invented.write_config(project / "grid.toml", "normalize", url, GRID)
    tuned = invented.write_config(project / "tuned.toml", "normalize", url, TUNED)
    justify = invented.write_config(project / "justify.toml", "justify", url, PROMPTED)
    retrieve = invented.write_config(project / "retrieve.toml", "retrieve", url, 'system = [{ method = "bm25" }]')
    results, cache, premises = project / "results", project / "cache", project / "premises"
    bundle, replies, shards = project / "bundle.zip", project / "replies.jsonl", [project / "1", project / "2"]
    setup: list[Command] = [
        ["run", grid, "--cache", cache, "--out", results],
        ["select", results],
        ["bundle", results, "--with-data", "--out", bundle],
        ["cache", "export", replies, "--cache", cache],
        ["run", grid, "--cache", cache, "--shard=1/2", "--out", shards[0]],
        ["run", grid, "--cache", cache, "--shard=2/2", "--out", shards[1]],
        ["run", justify, "--cache", project / "other-cache", "--out", premises],
    ]
    for arguments in setup:
        timed([bench.claimgrid, *arguments])
    models = [write_model(project / name, size) for name in ("model-a", "model-b")]
    score: Command = ["score", "--format", "table", "--gold", project / "dev.jsonl", "--task"]
    texts: Command = [*score, "normalize", "--pred", project / "texts.csv", "--metrics"]
    return {
        "bundle": lambda new: ["bundle", results, "--with-data", "--out", new / "bundle.zip"],
        "cache export": lambda new: ["cache", "export", new / "replies.jsonl", "--cache", cache],
        "cache import": lambda new: ["cache", "import", replies, "--cache", new],
        "cache prune": lambda new: ["cache", "prune", "--replies", "--cache", copied(cache, new)],
        "cache share": lambda new: ["cache", "share", "--cache", copied(cache, new)],
        "cache stats": lambda _: ["cache", "stats", "--cache", cache],
        "compare": lambda _: ["compare", results],
        "data audit of texts": lambda _: ["data", "audit", grid],
        "data audit of queries": lambda _: ["data", "audit", retrieve],
        "data stats": lambda _: ["data", "stats", justify],
        "export to CSV": lambda new: ["export", results, "--out", new / "items.csv"],
        "export to Parquet": lambda new: ["export", results, "--out", new / "items.parquet"],
        "graphs": lambda new: ["graphs", premises, "--out", new],
        "merge": lambda new: ["merge", *shards, "--cache", cache, "--out", new],
        "plan": lambda new: ["plan", grid, "--cache", new],
        "plan with every reply cached": lambda _: ["plan", grid, "--cache", cache],
        "replay": lambda new: ["replay", bundle, "--out", new],
        "report": lambda new: ["report", results, "--out", new],
        "run": lambda new: ["run", grid, "--cache", new / "cache", "--out", new / "out"],
        "run with every reply cached": lambda new: ["run", grid, "--cache", cache, "--out", new],
        "runs": lambda _: ["runs", results],
        "score of labels": lambda _: [*score, "classify", "--pred", project / "labels.csv"],
        "score of texts": lambda _: [*texts, "METEOR,ROUGE-1,ROUGE-2,ROUGE-L,chrF,number-match"],
        "score of a run": lambda _: [
            "score",
            "--format=trec",
            "--gold",
            project / "dev.qrels",
            "--pred",
            project / "run.trec",
        ],
        "select": lambda _: ["select", results],
        "submit": lambda new: ["submit", results, "--cache", new / "cache", "--out", new / "out"],
        "train export": lambda new: ["train", "export", tuned, "--cache", new / "cache", "--out", new / "out"],
        "train soup": lambda new: ["train", "soup", *models, "--out", new],
    }


def check_all_timed(bench: Bench, names: list[str]) -> None:
    untimed = [command for command in listed(bench) if not any(f"{name} ".startswith(f"{command} ") for name in names)]
    if untimed:
        raise BenchmarkError(f"benchmarks/suites/commands.py has no case for: {', '.join(untimed)}")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def mirror_of(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def case_rows(bench: Bench, cases: Cases, size: int = 0) -> Iterator[Row]:
    for name, arguments in cases.items():
        command = partial(lambda arguments, new: [bench.claimgrid, *arguments(new)], arguments)
        yield Row(name, replace(bench.best(command), output=""), size=size)


def other_rows(bench: Bench, project: Path, size: int) -> Iterator[Row]:
    """Time the server's start, and the library's counterparts of commands."""
    start = time.perf_counter()
    with servers.serve(bench, project / "justify.toml", project / "other-cache") as server:
        started = Measured(time.perf_counter() - start, server.memory("VmHWM"))
    yield Row("serve until it listens", started, size=size)
    for action in "plan", "run":
        run = bench.best(
            partial(lambda action, new: [bench.driver("library"), action, project / "grid.toml", new], action)
        )
        yield Row(action, replace(run, seconds=float(run.output)), "library", size)


def rows(bench: Bench) -> Iterator[Row]:
    bench.dataset("ct25-task2-claimnorm")
    bench.dataset("ct24-task5-rumors")
    with servers.endpoint(bench) as url, mirror_of(bench.data) as mirror:
        fixed = fixed_cases(bench, mirror)
        yield from case_rows(bench, fixed)
        for size in SIZES:
            project = invented.write_project(bench.scratch / str(size), size)
            sized = sized_cases(bench, project, size, url)
            check_all_timed(bench, [*fixed, *sized, "serve"])
            yield from case_rows(bench, sized, size)
            yield from other_rows(bench, project, size)
