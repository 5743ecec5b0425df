"""Fits TF-IDF logistic regression in scikit-learn, for a test to compare with.

Reads one JSON object from standard input, and writes the probability of each
class for each of its "texts".
"""

import json
import sys

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression


def main() -> None:
    job = json.load(sys.stdin)
    # The default pattern drops words of one character, and keeps underscores.
    vectorizer = TfidfVectorizer(token_pattern=r"[^\W_]+", ngram_range=(1, job["ngrams"]))
    model = LogisticRegression(
        C=job["c"],
        class_weight="balanced" if job["balanced"] else None,
        tol=1e-10,
        max_iter=10_000,
    )
    model.fit(vectorizer.fit_transform(job["train"]), job["labels"])
    json.dump(model.predict_proba(vectorizer.transform(job["texts"])).tolist(), sys.stdout)


if __name__ == "__main__":
    main()
