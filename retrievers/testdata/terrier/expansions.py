"""Write expansions.json: an invented corpus, with the queries that PyTerrier expands on it and what they find.

Needs Java and PyTerrier 1.1.2, which fetches Terrier 5.11 from Maven Central.
"""

import json
import random
import tempfile
from pathlib import Path
from typing import Any

import pyterrier as pt
from generate import MODELS

DEFAULTS = {"documents": 3, "terms": 10}


def invent() -> tuple[list[str], list[str]]:
    """Return documents and queries. Some documents tie, and one outgrows Terrier's hash table twice."""
    draw = random.Random(1)
    words = sorted({"".join(draw.choice("bdfgkmptz") + draw.choice("aou") for _ in range(2)) for _ in range(500)})
    draw.shuffle(words)
    weights = [1 / (rank + 2) for rank in range(len(words))]
    documents = [" ".join(draw.choices(words, weights, k=draw.choice([6, 12, 12, 20]))) for _ in range(90)]
    documents.insert(4, " ".join(draw.sample(words, 300)))
    documents += ["floods closed the bridge", "flooding closes a ferry", "comet", "the"]
    queries = [
        f"{words[1]} {words[9]} {words[30]}",
        words[14],
        f"flood {words[20]} floods unheard unheard",
        " ".join(words[10:40:2]),
        f"{words[0]} {words[0]} {words[50]}",
        "comet",
        words[200],
    ]
    return documents, queries


def case(index: Any, model: str, query: str, rule: str, keys: dict[str, Any]) -> dict[str, Any]:  # noqa: ANN401
    settings = DEFAULTS | keys
    options = {"fb_docs": settings["documents"], "fb_terms": settings["terms"]}
    if "query_weight" in keys:
        options["fb_lambda"] = keys["query_weight"]
    rules = {"bo1": pt.rewrite.Bo1QueryExpansion, "kl": pt.rewrite.KLQueryExpansion, "rm3": pt.rewrite.RM3}
    retriever = pt.terrier.Retriever(index, wmodel=model)
    hits = (retriever >> rules[rule](index, **options) >> retriever).search(query)
    return {
        "model": model,
        "query": query,
        "keys": {"rule": rule, **keys},
        "expanded": hits["query"].iloc[0].removeprefix("applypipeline:off "),
        "hits": len(hits),
        "best": {hit.docno: round(hit.score, 7) for hit in hits.head(4).itertuples()},
    }


def main() -> None:
    pt.terrier.set_version("5.11")
    pt.terrier.set_helper_version("0.0.8")
    documents, queries = invent()
    with tempfile.TemporaryDirectory() as folder:
        rows = [{"docno": str(number), "text": text} for number, text in enumerate(documents)]
        index = pt.IndexFactory.of(pt.IterDictIndexer(folder).index(rows))
        cases = []
        for rule in "bo1", "kl", "rm3":
            cases += [case(index, m, q, rule, {}) for m in MODELS for q in (queries if m == "BM25" else queries[:2])]
            for keys in {"documents": 1, "terms": 3}, {"documents": 20, "terms": 25}:
                cases += [case(index, "BM25", query, rule, keys) for query in queries[:4]]
        cases += [case(index, "BM25", queries[0], "rm3", {"query_weight": weight}) for weight in (0.0, 0.2, 1.0)]
    parts = ['"made_by": "PyTerrier 1.1.2 with Terrier 5.11"']
    for name, values in ("documents", documents), ("cases", cases):
        parts.append(f'"{name}": [\n' + ",\n".join(json.dumps(value, allow_nan=False) for value in values) + "]")
    Path(__file__).with_name("expansions.json").write_text("{" + ",\n".join(parts) + "}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
