"""`claimgrid serve` under a lasting load: 64 clients send 20,000 distinct requests of four kinds.

BM25 and a model on loopback answer them, so each makes new model calls and cache entries. The suite fails if a request
does. The target for the peak memory is within a fifth of that after the first tenth.
"""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks import invented, servers
from benchmarks.harness import Bench, Row

REQUESTS = 20_000
VERIFIER = 'verify = "prompted", verifier = "bench"'
SYSTEMS = f"""system = [
  {{ name = "searcher", method = "direct", model = "bench", evidence = "bm25-lucene", passage_words = 40, {VERIFIER} }},
  {{ name = "reader", method = "direct", model = "bench", {VERIFIER} }},
  {{ name = "judge", method = "human", {VERIFIER} }},
]"""


def requests(prose: invented.Prose, count: int) -> Iterator[tuple[str, dict[str, object]]]:
    """Yield each kind in turn. The last makes the server index an article."""
    for _ in range(count // 4):
        yield "retrieve-and-summarize", {"claim": prose.text(2)}
        yield "summarize", {"claim": prose.text(1), "article": prose.text(20)}
        yield "verify", {"claim": prose.text(1), "summary": prose.text(3)}
        article = prose.text(20)
        yield "summarize", {"claim": prose.about(article, 16), "article": article, "system": "searcher", "select": True}


def rows(bench: Bench) -> Iterator[Row]:
    project, prose = invented.write_project(bench.scratch / "project", 10), invented.Prose(2)
    with servers.endpoint(bench) as url:
        config = invented.write_config(project / "served.toml", "justify", url, SYSTEMS)
        with servers.serve(bench, config, project / "cache") as server:
            first = server.load(requests(prose, REQUESTS // 10))
            rest = server.load(requests(prose, REQUESTS - REQUESTS // 10))
    work, whole = "Requests of four kinds", replace(rest, seconds=first.seconds + rest.seconds)
    yield Row(work, first, "server", REQUESTS // 10)
    rate = f"{REQUESTS / whole.seconds:,.0f} a second"
    yield Row(work, whole, "server", REQUESTS, most_bytes=int(1.2 * first.peak_bytes), note=rate)
