"""Search a folder in BEIR's layout with sentence-transformers.

    sbert.py MODEL FOLDER RUN            embeds the documents and the queries, and writes each query's top 20 to RUN
    sbert.py MODEL FOLDER RUN FIRST      reranks the run FIRST with a cross-encoder

It prints the seconds of the loaded model's work, and the numbers that the model gave, as JSON.
"""

import json
import sys
import time
from pathlib import Path

import torch
from sentence_transformers import CrossEncoder, SentenceTransformer, util

TOP = 20
WARM_UP = "This text is not timed."
EMBED_BATCH, RERANK_BATCH = 8, 4  # the fastest of 4, 8, 16 and the default 32, on abstracts and two cores

Texts = dict[str, str]
Hit = tuple[str, str, float]  # query, document and score


def read(path: Path) -> Texts:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return {row["_id"]: f"{row.get('title', '')} {row['text']}".strip() for row in rows}


def search(name: str, queries: Texts, documents: Texts) -> tuple[list[Hit], float, torch.Tensor]:
    model = SentenceTransformer(name, device="cpu")
    model.encode([WARM_UP])
    start = time.perf_counter()
    vectors = model.encode([*documents.values(), *queries.values()], batch_size=EMBED_BATCH, convert_to_tensor=True)
    seconds = time.perf_counter() - start
    ids = list(documents)
    found = util.semantic_search(vectors[len(ids) :], vectors[: len(ids)], top_k=TOP)
    hits = [(q, ids[hit["corpus_id"]], hit["score"]) for q, top in zip(queries, found, strict=True) for hit in top]
    return hits, seconds, vectors


def rerank(name: str, queries: Texts, documents: Texts, first: Path) -> tuple[list[Hit], float, torch.Tensor]:
    model = CrossEncoder(name, device="cpu", activation_fn=torch.nn.Identity())
    model.predict([(WARM_UP, WARM_UP)])
    ids = [(q, d) for q, _, d, *_ in map(str.split, first.read_text(encoding="utf-8").splitlines())]
    start = time.perf_counter()
    pairs = [(queries[q], documents[d]) for q, d in ids]
    scores = model.predict(pairs, batch_size=RERANK_BATCH, convert_to_tensor=True)
    seconds = time.perf_counter() - start
    return [(q, d, score) for (q, d), score in zip(ids, scores.tolist(), strict=True)], seconds, scores


def main(name: str, folder: str, run: str, first: str = "") -> None:
    texts = read(Path(folder, "queries.jsonl")), read(Path(folder, "corpus.jsonl"))
    hits, seconds, values = rerank(name, *texts, Path(first)) if first else search(name, *texts)
    Path(run).write_text("".join(f"{q} Q0 {d} 0 {score} peer\n" for q, d, score in hits), encoding="utf-8")
    print(json.dumps({"seconds": seconds, "values": values.flatten().tolist()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
