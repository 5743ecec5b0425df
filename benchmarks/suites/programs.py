"""A trivial Python method of a user's, written with the helper, through a whole `claimgrid run` on invented items.

The run reads the items, asks the program, stores each answer in the cache, scores with intervals and writes the results
and the report. A first run must answer 20,000 items a second. The peer is the same classifier as a solver of Inspect
AI, which scores it and writes its log but caches nothing. It is slow, so both also run on fewer items.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import invented
from benchmarks.harness import Bench, BenchmarkError, Row, check_agree, peer, summary_of, timed

ITEMS, PEER_ITEMS = 100_000, 2000
LEAST_RATE = 20_000  # items a second


def run_command(bench: Bench, project: Path, task: str) -> list[str | Path]:
    system = f'system = [{{ method = "command", {invented.COMMAND}, train = false }}]'
    return [bench.claimgrid, "run", invented.write_config(project / f"{task}.toml", task, "", system), "--trust"]


def task_rows(bench: Bench, project: Path, task: str) -> Iterator[Row]:
    run, cache = run_command(bench, project, task), project / f"{task}-cache"
    timed([*run, "--cache", cache, "--out", project / task])
    (cell,) = summary_of(project / task)["cells"]
    if cell["items"] != ITEMS or cell["failed"]:
        raise BenchmarkError(f"{task}: {cell['failed']} of {cell['items']} items failed")
    first = bench.best(lambda new: [*run, "--cache", new / "cache", "--out", new / "out"])
    yield Row(f"A user's program under {task}", first, size=ITEMS, most_seconds=ITEMS / LEAST_RATE)
    cached = bench.best(lambda new: [*run, "--cache", cache, "--out", new])
    yield Row(f"A user's program under {task}, all cached", cached, size=ITEMS)


def beside_inspect(bench: Bench, project: Path) -> Row:
    run = run_command(bench, project, "classify")
    timed([*run, "--cache", project / "few-cache", "--out", project / "few"])
    (cell,) = summary_of(project / "few")["cells"]
    ours = bench.best(lambda new: [*run, "--cache", new / "cache", "--out", new / "out"])
    theirs = timed([*peer("inspect_classify.py"), project / "dev.jsonl", project / "logs"])
    check_agree("accuracy", [cell["metrics"]["accuracy"]["value"]], [float(theirs.output.split()[-1])])
    return Row("A user's program under classify", ours, size=PEER_ITEMS, peer="Inspect AI", theirs=theirs)


def rows(bench: Bench) -> Iterator[Row]:
    yield beside_inspect(bench, invented.write_project(bench.scratch / "few", PEER_ITEMS, ["dev"], evidence=False))
    project = invented.write_project(bench.scratch / "project", ITEMS, ["dev"], evidence=False)
    for task in "classify", "normalize":
        yield from task_rows(bench, project, task)
