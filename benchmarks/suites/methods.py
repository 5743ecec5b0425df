"""Every method, step and check that `claimgrid reference` lists, on a small and a large invented project.

Each is timed once as a whole `claimgrid run`, and once as Load and Run of the library, with an empty cache. Those of
verify and justify also answer as many requests through `claimgrid serve`. The size is that of dev and of train, and the
corpus stays the same. Models answer at once, from a server on loopback that shares the two cores. Classifiers and
taggers can only be local models, so methods that need one are timed through the library, which is given a stand-in.

A method runs with its defaults unless KEYS has more. One with a required key fails the suite until it is there.
"""

import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks import invented, servers
from benchmarks.harness import Bench, BenchmarkError, Measured, Row, summary_of, timed

SIZES = [100, 1000]

MODEL = 'model = "bench"'
BM25 = '{ method = "bm25", depth = 100 }'
DENSE = '{ method = "dense", model = "bench", depth = 100 }'
RANKERS = ["cross-encoder", "llm-listwise", "llm-pointwise", "llm-pick"]  # each is timed over BM25's top 5
ROUTES = {"verify": "verify", "justify": "summarize"}
UNSERVED = ["lead", "majority", "predictions", "random"]  # they only guess, or know only their file's items

# The model of a stand-in is the list of its labels.
STAND_INS = f"""
models.stand-in = {{ provider = "stand-in", model = "{",".join(invented.LABELS)}" }}
models.stand-in-nli = {{ provider = "stand-in", model = "entailment,neutral,contradiction" }}
"""

# By NAME, or by TASK/NAME where the tasks differ.
KEYS = {
    **dict.fromkeys(["direct", "zero-shot", "chosen", "fixed-icl", "reflect", "two-step", "cdae"], MODEL),
    **dict.fromkeys(["dense", "embedding-logistic", "flag", "judge"], MODEL),
    "adaptive-icl": f"{MODEL}, epsilon = 0.85",
    "normalize/chosen": f'{MODEL}, examples = ["train0", "train1", "train2"]',
    "command": invented.COMMAND,
    "encoder": 'model = "stand-in"',
    "entity-logistic": 'tagger = "stand-in"',
    "expand": f"first = {BM25}",
    "extractive": 'nli = "stand-in-nli"',
    "fields": 'retriever = "bm25", fields = ["title", "text"]',
    "fuse": f"of = [{BM25}, {DENSE}]",
    "human": 'verify = "prompted", verifier = "bench"',
    "joint": f"{MODEL}, evidence = {DENSE}",
    "learn-to-rank": 'of = ["bm25", "pl2"]',
    "llm-rewrite": f"{MODEL}, retriever = {BM25}",
    "mmr": f"first = {BM25}",
    "nli": 'model = "stand-in-nli"',
    "predictions": 'path = "texts.csv"',
    "classify/predictions": 'path = "labels.csv"',
    "verify/predictions": 'path = "labels.csv"',
    "retrieve/predictions": 'path = "run.trec"',
    "questions": f"{MODEL}, evidence = {BM25}",
    "rerank": f'first = {BM25}, second = "dph"',
    "rewrite": f'retriever = {BM25}, clean = "tweet"',
    "rewrite-by-system": f'retriever = {BM25}, system = {{ method = "direct", {MODEL} }}',
    "rewrite-from-file": f'retriever = {BM25}, path = "texts.csv"',
    "run-file": 'path = "run.trec"',
    "translate": f'{MODEL}, to = "deu"',
}

# In the other tasks, three cells of nearest vote.
VOTERS = {
    "retrieve": ("bm25", "grid.b = [0.3, 0.5, 0.7], depth = 100"),
    "justify": ("cdae", f"{MODEL}, grid.sentences = [1, 2, 3]"),
}

# Settings that make a method do other work: the task, the method, what the row adds to its name, and the keys.
VARIANTS = [
    ("classify", "direct", "with log-probabilities", f'{MODEL}, reply = "logprobs"'),
    ("normalize", "fixed-icl", "without duplicates", f"{MODEL}, exclude_duplicates = true"),
    ("retrieve", "fuse", "tuned", f'of = [{BM25}, "dph"], rule = "normalized-sum", tune = "MAP"'),
    ("verify", "direct", "over retrieved passages", f'{MODEL}, evidence = "bm25", passage_words = 40'),
]


@dataclass(frozen=True)
class Case:
    work: str
    task: str
    keys: str  # of the config
    dataset_keys: str = ""
    route: str = ""  # of the server, if it offers the method


def listed(bench: Bench) -> dict[str, list[str]]:
    """Return the names under each heading of the reference."""
    parts = timed([bench.claimgrid, "reference"]).output.split("\n## ")[1:]
    return {part.partition("\n")[0]: re.findall(r"^### (\S+)$", part, re.MULTILINE) for part in parts}


def inline(method: str, *keys: str) -> str:
    return "{ " + ", ".join(filter(None, [f'method = "{method}"', *keys])) + " }"


def systems(*tables: str) -> str:
    return f"system = [{', '.join(tables)}]"


def method_case(task: str, method: str, keys: str, variant: str = "") -> Case:
    work = f"{task}: {method} {variant}".strip()
    route = "" if method in UNSERVED else "verify" if method == "human" else ROUTES.get(task, "")
    if method in RANKERS:
        return Case(work, task, systems(inline("rerank", f"first = {BM25}, top = 5, second = {inline(method, MODEL)}")))
    if method == "sentences":  # it needs a corpus that is cut into passages
        evidence = inline(method, 'first = "bm25", second = "dph"')
        return Case(work, "justify", systems(inline("human", f"evidence = {evidence}, passage_words = 20")))
    if method == "vote":
        voters = inline(*VOTERS.get(task, ("nearest", "grid.k = [1, 3, 5]")), 'name = "voter"')
        return Case(work, task, systems(voters, inline(method, 'of = ["voter"]')), route=route)
    depth = "depth = 100" if task == "retrieve" and method != "predictions" else ""
    return Case(work, task, systems(inline(method, keys, depth)), route=route)


def cases(bench: Bench) -> Iterator[Case]:
    names = listed(bench)
    for task in names["Tasks"]:
        if task not in invented.DATASET_KEYS:
            raise BenchmarkError(f"the task {task} has no dataset in benchmarks/invented.py")
        methods = names[f"Methods of the task {task}"] + names["Methods of every task"]
        for method in dict.fromkeys(names["Retrievers"] + methods if task == "retrieve" else methods):
            yield method_case(task, method, KEYS.get(f"{task}/{method}", KEYS.get(method, "")))
    for task, method, variant, keys in VARIANTS:
        yield method_case(task, method, keys, variant)
    copy = systems(inline("copy"))
    for step in names["Steps that prepare a dataset"]:
        yield Case(f"step: {step}", "normalize", copy, f"prepare = [{inline(step, KEYS.get(step, ''))}]")
    for check in names["Checks"]:
        yield Case(f"check: {check}", "normalize", f"checks.timed = {inline(check, KEYS.get(check, ''))}\n{copy}")


def check_answered(work: str, results: Path) -> None:
    for cell in summary_of(results)["cells"]:
        if cell["failed"] or not cell["items"]:
            raise BenchmarkError(f"{work}: {cell['failed']} of {cell['items']} items failed")


def through_server(bench: Bench, case: Case, config: Path, cache: Path) -> Measured:
    with servers.serve(bench, config, cache) as server, (config.parent / "dev.jsonl").open() as lines:
        items = map(json.loads, lines)
        return server.load((case.route, {"claim": item["text"], "article": item["evidence"]}) for item in items)


def case_rows(bench: Bench, case: Case, project: Path, size: int, url: str) -> Iterator[Row]:
    stands_in = "stand-in" in case.keys
    keys = (STAND_INS if stands_in else "") + case.keys
    config = invented.write_config(project / "case.toml", case.task, url, keys, case.dataset_keys)
    with tempfile.TemporaryDirectory(dir=bench.scratch) as name:
        folder = Path(name)
        if not stands_in:
            run = timed(
                [bench.claimgrid, "run", config, "--trust", "--cache", folder / "cache", "--out", folder / "out"]
            )
            check_answered(case.work, folder / "out")
            yield Row(case.work, run, "command", size)
        run = timed([bench.driver("library"), "run", config, folder / "library"])
        yield Row(case.work, replace(run, seconds=float(run.output)), "library", size)
        if case.route and not stands_in:
            yield Row(case.work, through_server(bench, case, config, folder / "served"), "server", size)


def rows(bench: Bench) -> Iterator[Row]:
    projects = {size: invented.write_project(bench.scratch / str(size), size) for size in SIZES}
    with servers.endpoint(bench) as url:
        for case in cases(bench):
            for size, project in projects.items():
                yield from case_rows(bench, case, project, size, url)
