"""Zero-shot normalization of CheckThat! 2025's 1,171 English dev posts, beside Inspect AI. Each is a whole process.

Both sides send the same prompts to one server on loopback, 64 at a time, cache the replies, score them by METEOR and
write their logs. At 100 ms a call, the calls alone take 1.9 s. Inspect AI runs once.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks import nltk_data, servers
from benchmarks.harness import Bench, Row, check_agree, peer, summary_of, timed

CONFIG = """\
task = "normalize"
baselines = false
dataset = [{{ name = "eng", format = "ct25-claimnorm", language = "eng", dev = {posts} }}]
models.bench = {{ provider = "openai", model = "bench", base_url = "{url}", concurrency = 64 }}
system = [{{ method = "zero-shot", model = "bench" }}]
"""


def system_message(results: Path, cell_id: str) -> str:
    with (results / "cells" / cell_id / "items.jsonl").open(encoding="utf-8") as items:
        (step,) = json.loads(items.readline())["steps"]
    return str(step["messages"][0]["content"])


def server_rows(bench: Bench, posts: Path, url: str, works: dict[str, bool]) -> Iterator[Row]:
    """Time each work, which either starts with every reply cached or with none."""
    inspect = peer("inspect_normalize.py")
    folder = bench.scratch / next(iter(works))
    folder.mkdir()
    (folder / "calls.toml").write_text(CONFIG.format(posts=json.dumps(str(posts)), url=url))
    run: list[str | Path] = [bench.claimgrid, "run", folder / "calls.toml", "--data", bench.data]
    timed([*run, "--cache", folder / "cache", "--out", folder / "out"])
    (cell,) = summary_of(folder / "out")["cells"]
    os.environ["INSPECT_CACHE_DIR"] = str(folder / "inspect-cache")
    for work, cached in works.items():
        if cached:
            ours = bench.best(lambda new: [*run, "--cache", folder / "cache", "--out", new])
        else:
            ours = bench.best(lambda new: [*run, "--cache", new / "cache", "--out", new / "out"])
        theirs = timed([*inspect, posts, system_message(folder / "out", cell["id"]), url, folder / "logs"])
        check_agree(work, [cell["metrics"]["METEOR"]["value"]], [float(theirs.output.split()[-1])])
        yield Row(f"1,171 model calls {work}", ours, peer="Inspect AI", theirs=theirs)


def rows(bench: Bench) -> Iterator[Row]:
    posts = bench.dataset("ct25-task2-claimnorm") / "dev/dev-eng.csv"
    nltk_data.install(bench)
    with servers.endpoint(bench, 0.1) as url:
        yield from server_rows(bench, posts, url, {"of 100 ms": False})
    with servers.endpoint(bench) as url:
        yield from server_rows(bench, posts, url, {"answered at once": False, "all cached": True})
