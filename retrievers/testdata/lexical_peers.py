"""Score documents with rank_bm25 0.2.2, bm25s and scikit-learn.

Reads {"documents": [...], "queries": [...]} and writes, for each scorer, every
document's score for every query. Texts are lower-cased and split on white space.
"""

import json
import sys
from typing import Any

import bm25s
import rank_bm25
from sklearn.feature_extraction.text import TfidfVectorizer


def words(text: str) -> list[str]:
    return text.lower().split()


def main() -> None:
    texts = json.load(sys.stdin)
    documents = [words(text) for text in texts["documents"]]
    queries = [words(text) for text in texts["queries"]]

    models: dict[str, Any] = {name: getattr(rank_bm25, name)(documents) for name in ("BM25Okapi", "BM25Plus", "BM25L")}
    for method in ("lucene", "bm25l"):
        models[method] = bm25s.BM25(method=method, dtype="float64", auto_compile=False)
        models[method].index(documents, show_progress=False)
    scores = {name: [model.get_scores(query).tolist() for query in queries] for name, model in models.items()}

    vectorizer = TfidfVectorizer(analyzer=words)
    vectors = vectorizer.fit_transform(texts["documents"])
    scores["TfidfVectorizer"] = (vectorizer.transform(texts["queries"]) @ vectors.T).toarray().tolist()
    json.dump(scores, sys.stdout)


if __name__ == "__main__":
    main()
