"""A method that wraps an outside library, learns from the training rows and answers in batches.

It needs `pip install scikit-learn`.
"""

import functools

import claimgrid
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC


@functools.cache
def trained(c: float) -> Pipeline:
    rows = claimgrid.setup().train
    model = make_pipeline(TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4)), LinearSVC(C=c, random_state=0))
    return model.fit([row.text for row in rows], [row.gold.label for row in rows])


@claimgrid.method(batch=256)
def classify(items: list[claimgrid.Item], c: float = 1.0) -> list[str]:
    return list(trained(c).predict([item.text for item in items]))


if __name__ == "__main__":
    claimgrid.serve()
