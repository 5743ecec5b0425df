"""An unchanged rerun of a finished grid beside `report` on it, and a run that adds one system.

Each grid is first run into an empty folder and cache. The rerun and `report` then take turns, and the fastest of each
counts. A rerun draws the reports too, so it may take up to 1.5 times as long. Models are a server on loopback.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import invented, servers
from benchmarks.harness import Bench, BenchmarkError, Command, Measured, Row, summary_of, timed

MOST_TIMES_REPORT = 1.5
TURNS = 5
ITEMS = 5000

# The built-in configs that need no model, and their data.
BUILT_IN = {"vaswani": "vaswani", "scifact-bm25": "scifact", "ucom-retrievers-lexical": "ct24-task5-rumors"}

# The task and the systems of each grid on invented data.
GRIDS = {
    "BM25, top 1,000": ("retrieve", 'method = "bm25", grid.k1 = [0.6, 0.9, 1.2, 1.5]'),
    "dense retrieval": ("retrieve", 'method = "dense", model = "bench", depth = 10'),
    "logistic regression": ("classify", 'method = "tfidf-logistic", grid.c = [0.1, 1.0, 10.0]'),
    "in-context prompting": ("normalize", 'method = "fixed-icl", model = "bench", grid.k = [1, 3, 5]'),
    "a program of your own": ("classify", f'method = "command", {invented.COMMAND}'),
}


def fastest(runs: list[Measured]) -> Measured:
    return min(runs, key=lambda run: run.seconds)


def run_command(bench: Bench, config: str | Path, folder: Path) -> Command:
    places: Command = ["--out", folder / "out", "--cache", folder / "cache"]
    return [bench.claimgrid, "run", config, "--trust", *places]


def rerun(bench: Bench, name: str, run: Command, out: Path) -> Row:
    first, cells = timed(run), summary_of(out)["cells"]
    turns = [(timed(run), timed([bench.claimgrid, "report", out])) for _ in range(TURNS * bench.repeats)]
    if summary_of(out)["cells"] != cells:
        raise BenchmarkError(f"{name}: the rerun has other cells than the first run")
    return Row(
        f"Unchanged rerun of {name}",
        fastest([again for again, _ in turns]),
        peer="claimgrid report",
        theirs=fastest([report for _, report in turns]),
        least_ratio=1 / MOST_TIMES_REPORT,
        note=f"the first run took {first.seconds:.2f} s",
    )


def one_more_system(bench: Bench, project: Path) -> Row:
    """Time a grid of 21 cells in a folder that has 20 of them."""

    def run(cells: int, folder: str) -> Measured:
        values = [(i + 1) / 10 for i in range(cells)]
        keys = f'system = [{{ method = "bm25", depth = 100, grid.k1 = {values} }}]'
        config = invented.write_config(project / "growing.toml", "retrieve", "", keys)
        return timed(run_command(bench, config, bench.scratch / folder))

    run(20, "grown")
    return Row("Adding one setting to 20 of BM25", run(21, "grown"), peer="all 21 anew", theirs=run(21, "whole"))


def rows(bench: Bench) -> Iterator[Row]:
    project = invented.write_project(bench.scratch / "project", ITEMS, ["train", "dev"], evidence=False)
    with servers.endpoint(bench) as url:
        for number, (name, (task, system)) in enumerate(GRIDS.items()):
            folder = bench.scratch / str(number)
            config = invented.write_config(project / f"{number}.toml", task, url, f"system = [{{ {system} }}]")
            yield rerun(bench, f"{name} on {ITEMS:,} items", run_command(bench, config, folder), folder / "out")
    yield one_more_system(bench, project)
    for name, data in BUILT_IN.items():
        folder = bench.scratch / name
        run: Command = [*run_command(bench, name, folder), "--data", bench.dataset(data).parent]
        yield rerun(bench, f"`{name}`", run, folder / "out")
