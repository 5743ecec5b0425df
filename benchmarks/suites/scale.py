"""The time and peak memory of one whole `run` with up to a million item results, on invented data.

The model is a server on loopback that answers at once. Each temperature makes requests of its own, so no two results
share a reply. The suite needs about 5 GB in the temporary folder.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks import invented, servers
from benchmarks.harness import Bench, BenchmarkError, Row, summary_of, timed

ITEMS = 10_000
CELLS = [10, 100]
CLAIMS = [5000, 50_000]
MOST_BYTES = 500_000_000
PROMPTED = 'method = "zero-shot", model = "bench"'


def run(bench: Bench, work: str, config: Path, results: int, calls: int) -> Row:
    """Time a run into a new folder, with the cache beside its config."""
    out = bench.scratch / "out"
    ours = timed([bench.claimgrid, "run", config, "--out", out, "--cache", config.with_suffix(".cache")])
    summary = summary_of(out)
    scored, made = sum(cell["n"] for cell in summary["cells"]), sum(use["calls"] for use in summary.get("models", []))
    if (scored, made) != (results, calls):
        raise BenchmarkError(f"{work}: {scored} results and {made} calls, in place of {results} and {calls}")
    shutil.rmtree(out)
    return Row(work, ours, size=results, most_bytes=MOST_BYTES)


def grid_rows(bench: Bench, project: Path, url: str, cells: int) -> Iterator[Row]:
    values, results = [(i + 1) / 100 for i in range(cells)], cells * ITEMS
    keys = f'metrics = ["R@5", "MAP"]\nsystem = [{{ method = "bm25", depth = 10, grid.k1 = {values} }}]'
    config = invented.write_config(project / f"bm25-{cells}.toml", "retrieve", "", keys)
    yield run(bench, "A grid of BM25, 10,000 queries a cell", config, results, 0)
    keys = f'system = [{{ {PROMPTED}, grid."models.bench.temperature" = {values} }}]'
    config = invented.write_config(project / f"calls-{cells}.toml", "normalize", url, keys)
    yield run(bench, "A grid of model calls, 10,000 a cell", config, results, results)
    yield run(bench, "A grid of cached model calls, 10,000 a cell", config, results, 0)


def rows(bench: Bench) -> Iterator[Row]:
    with servers.endpoint(bench) as url:
        for claims in CLAIMS:
            project = invented.write_project(bench.scratch / f"claims-{claims}", claims, ["dev"])
            config = invented.write_config(project / "verify.toml", "verify", url, f"system = [{{ {PROMPTED} }}]")
            yield run(bench, "verify by a model, each claim with its article", config, claims, claims)
        project = invented.write_project(bench.scratch / "grid", ITEMS, ["dev"], evidence=False)
        for cells in CELLS:
            yield from grid_rows(bench, project, url, cells)
