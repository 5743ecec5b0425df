"""Local models beside sentence-transformers and PyTorch, which run in the Python of claimgrid's own worker.

all-MiniLM-L6-v2 embeds SciFact's abstracts and test claims, and ms-marco-MiniLM-L6-v2 reranks each claim's top 20. Both
sides compute in float32. The peer has its default backend, PyTorch, and its fastest batch size. claimgrid starts with
an empty cache. A `command` row is the whole process, with starting Python and loading the model; a `library` row is the
loaded model's work, with claimgrid's writes to its cache. nDCG@10 must agree to 0.001, and every number to 0.0001.

To take minutes, the suite draws 40 claims and 1,200 abstracts, with the claims' relevant ones among them.
With CLAIMGRID_BENCHMARK_WHOLE=1 it takes all 300 and 5,183, which is about six times the work.

The soup is the weighted mean of three models of 256 MiB. It must agree to 1e-6, and take less memory than one model.
"""

import gzip
import json
import os
import random
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import pytrec_eval

from benchmarks.harness import ROOT, Bench, Command, Measured, MissingError, Row, check_agree, summary_of, timed

MODELS = {"dense": "sentence-transformers/all-MiniLM-L6-v2", "rerank": "cross-encoder/ms-marco-MiniLM-L6-v2"}
WORKS = {"dense": "Local embeddings of SciFact", "rerank": "A local cross-encoder over SciFact's top 20"}
CLAIMS, ABSTRACTS = 40, 1200
PEER, TARGET = "sentence-transformers", 1.5
PEERS = ROOT / "benchmarks" / "peers"

Requests = list[dict[str, Any]]  # as benchmarks/localmodels reads them

CONFIG = f"""
task    = "retrieve"
metrics = ["nDCG@10"]
splits  = ["test"]
dataset = [{{ name = "scifact", format = "beir", language = "eng", folder = "." }}]

models.embedder = {{ provider = "local", model = "{MODELS["dense"]}" }}
models.reranker = {{ provider = "local", model = "{MODELS["rerank"]}" }}

[[system]]
name   = "dense"
method = "dense"
model  = "embedder"

[[system]]
name   = "rerank"
method = "rerank"
top    = 20
first  = {{ method = "run-file", path = "dense.trec" }}
second = {{ method = "cross-encoder", model = "reranker" }}
"""


@dataclass(frozen=True)
class Collection:
    """A folder in BEIR's layout, with the config, and what it holds."""

    folder: Path
    queries: dict[str, str]
    documents: dict[str, str]
    qrels: dict[str, dict[str, int]]

    def run_of(self, system: str) -> dict[str, dict[str, float]]:
        """Return the run that the peer wrote."""
        run: dict[str, dict[str, float]] = defaultdict(dict)
        for line in (self.folder / f"{system}.trec").read_text(encoding="utf-8").splitlines():
            query, _, document, _, score, _ = line.split()
            run[query][document] = float(score)
        return run


def rows(bench: Bench) -> Iterator[Row]:
    source = bench.dataset("scifact") / "beir"
    python = warm_up(bench, source)
    yield soup(bench, python)

    whole = os.environ.get("CLAIMGRID_BENCHMARK_WHOLE") == "1"
    sample = draw(source, bench.scratch / "scifact", *(() if whole else (CLAIMS, ABSTRACTS)))
    texts = [*sample.documents.values(), *sample.queries.values()]
    yield from compare(bench, python, sample, "dense", [{"texts": texts}])
    first = sample.run_of("dense")
    requests = [{"query": sample.queries[q], "texts": [sample.documents[d] for d in top]} for q, top in first.items()]
    yield from compare(bench, python, sample, "rerank", requests)


def draw(source: Path, folder: Path, claims: int | None = None, abstracts: int | None = None) -> Collection:
    """Write a seeded sample of SciFact, or all of it."""
    header, *judgements = (source / "qrels" / "test.tsv").read_text(encoding="utf-8").splitlines()
    qrels: dict[str, dict[str, int]] = defaultdict(dict)
    for query, document, grade in map(str.split, judgements):
        qrels[query][document] = int(grade)
    chance = random.Random(1)
    qrels = dict(chance.sample(list(qrels.items()), claims or len(qrels)))
    relevant = {document for grades in qrels.values() for document in grades}
    with gzip.open(source / "corpus.jsonl.gz", "rt", encoding="utf-8") as lines:
        documents = list(map(json.loads, lines))
    documents.sort(key=lambda row: (row["_id"] not in relevant, chance.random()))
    del documents[abstracts or len(documents) :]
    with (source / "queries.jsonl").open(encoding="utf-8") as lines:
        queries = [row for row in map(json.loads, lines) if row["_id"] in qrels]

    files = {
        "corpus.jsonl": map(json.dumps, documents),
        "queries.jsonl": map(json.dumps, queries),
        "qrels/test.tsv": [header, *(line for line in judgements if line.split()[0] in qrels)],
        "config.toml": [CONFIG],
    }
    (folder / "qrels").mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_text("\n".join(content) + "\n", encoding="utf-8")
    texts = {row["_id"]: f"{row['title']} {row['text']}".strip() for row in documents}
    return Collection(folder, {row["_id"]: row["text"] for row in queries}, texts, qrels)


def run_command(bench: Bench, sample: Collection, system: str, folder: Path, out: Path) -> Command:
    where: Command = ["--data", sample.folder, "--cache", folder / "cache", "--out", out]
    return [bench.claimgrid, "run", sample.folder / "config.toml", "--only", f"system={system}", *where]


def peer_command(python: str, sample: Collection, system: str) -> Command:
    first = [sample.folder / "dense.trec"] if system == "rerank" else []
    return [python, PEERS / "sbert.py", MODELS[system], sample.folder, sample.folder / f"{system}.trec", *first]


def warm_up(bench: Bench, source: Path) -> str:
    """Have the worker installed and the models downloaded, and return the worker's Python."""
    own = os.environ.get("CLAIMGRID_WORKER_PYTHON")
    if not own and not shutil.which("uv"):
        raise MissingError("it needs uv, or a Python with sentence-transformers in CLAIMGRID_WORKER_PYTHON")
    few = draw(source, bench.scratch / "few", claims=1, abstracts=5)
    (few.folder / "dense.trec").touch()
    timed(run_command(bench, few, "dense", few.folder, few.folder / "out"))
    python = own or installed_python()
    for system in MODELS:
        timed(peer_command(python, few, system))
    return python


def installed_python() -> str:
    """Return the Python that claimgrid has installed from this clone's lock file."""
    lock = (ROOT / "models" / "internal" / "worker" / "requirements.txt").read_bytes()
    workers = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "claimgrid", "worker")
    for copy in workers.glob("*/*/requirements.txt"):
        if copy.read_bytes() == lock:
            return str(copy.parent.parent / "env" / "bin" / "python")
    raise MissingError("the program under test installs other packages than this clone's: set CLAIMGRID_WORKER_PYTHON")


def compare(bench: Bench, python: str, sample: Collection, system: str, requests: Requests) -> Iterator[Row]:
    """Yield the rows of one system: through the command, and through the library."""
    theirs = bench.best(lambda _: peer_command(python, sample, system))
    out = sample.folder / system
    ours = bench.best(lambda new: run_command(bench, sample, system, new, out))
    (cell,) = summary_of(out)["cells"]
    by_query = pytrec_eval.RelevanceEvaluator(sample.qrels, {"ndcg_cut.10"}).evaluate(sample.run_of(system))
    our_ndcg, their_ndcg = cell["metrics"]["nDCG@10"]["value"], fmean(one["ndcg_cut_10"] for one in by_query.values())
    check_agree("nDCG@10", [our_ndcg], [their_ndcg], tolerance=0.001)
    size = sum(len(request["texts"]) for request in requests)
    note = f"nDCG@10 {our_ndcg:.5f}, and the peer's {their_ndcg:.5f}"
    row = Row(WORKS[system], ours, size=size, peer=PEER, theirs=theirs, least_ratio=TARGET, note=note)
    yield row

    path, driver = sample.folder / "requests.json", bench.driver("localmodels")
    path.write_text(json.dumps(requests), encoding="utf-8")
    our_work = json.loads(bench.best(lambda new: [driver, new, MODELS[system], path]).output)
    their_work = json.loads(theirs.output)
    difference = max(abs(a - b) for a, b in zip(our_work["values"], their_work["values"], strict=True))
    check_agree("the largest difference", [difference], [0], tolerance=1e-4)
    loaded = Measured(our_work["seconds"]), Measured(their_work["seconds"])
    yield replace(row, interface="library", ours=loaded[0], theirs=loaded[1], note=f"within {difference:.0e}")


def soup(bench: Bench, python: str) -> Row:
    script: Command = [python, PEERS / "pytorch_soup.py"]
    folder, shares = bench.scratch / "soup", "0.5,0.3,0.2"
    folder.mkdir()
    members = [folder / name for name in "abc"]
    timed([*script, "make", *members])

    def mix(out: Path) -> Command:
        return [bench.claimgrid, "train", "soup", *members, "--weights", shares, "--out", out / "ours"]

    timed(mix(folder))
    ours = bench.best(mix)
    theirs = bench.best(lambda _: [*script, "mix", folder / "theirs", shares, *members])
    difference = float(timed([*script, "compare", folder / "ours", folder / "theirs"]).output)
    check_agree("the soups", [difference], [0], tolerance=1e-6)
    size = (members[0] / "model.safetensors").stat().st_size
    shutil.rmtree(folder)
    return Row("A soup of three models of 256 MiB", ours, peer="PyTorch", theirs=theirs, most_bytes=size)
