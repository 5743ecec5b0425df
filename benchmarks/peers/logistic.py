"""Fit scikit-learn's TF-IDF logistic regression for several values of C, and score each on a dev file.

Usage: logistic.py TRAIN DEV C...

The texts are vectorised once. The last line printed is JSON: for each C, the training loss and F1 of "Yes".
"""

import csv
import json
import sys

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score


def read(path: str) -> tuple[list[str], list[bool]]:
    with open(path, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [row["Text"] for row in rows], [row["class_label"] == "Yes" for row in rows]


def main() -> None:
    texts, labels = read(sys.argv[1])
    dev_texts, dev_labels = read(sys.argv[2])
    vectorizer = TfidfVectorizer(token_pattern=r"[^\W_]+", ngram_range=(1, 2))  # claimgrid's words
    train, dev = vectorizer.fit_transform(texts), vectorizer.transform(dev_texts)
    yes = np.array(labels)
    found = []
    for c in map(float, sys.argv[3:]):
        model = LogisticRegression(C=c, class_weight="balanced").fit(train, yes)
        losses = np.logaddexp(0, np.where(yes, -1, 1) * model.decision_function(train))
        loss = (losses[yes].mean() + losses[~yes].mean()) / 2 + (model.coef_**2).sum() / (2 * c * len(yes))
        found.append({"loss": loss, "f1": f1_score(dev_labels, model.predict(dev))})
    print(json.dumps(found))


if __name__ == "__main__":
    main()
