"""Print the AVeriTeC score, and those of the questions without and with their answers, by NLTK and SciPy.

Each text is tokenized once and each matching is made once. Arguments: the gold file and the run.
"""

import gzip
import json
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from nltk import word_tokenize
from nltk.translate.meteor_score import single_meteor_score
from scipy.optimize import linear_sum_assignment


def load(path: str) -> list[dict[str, Any]]:
    with gzip.open(path) if path.endswith(".gz") else open(path, "rb") as file:
        return list(json.load(file))


def matched(gold: list[str], predicted: list[str]) -> float:
    gold_words, predicted_words = ([word_tokenize(text) for text in texts] for texts in (gold, predicted))
    scores = np.array([[single_meteor_score(g, p) for p in predicted_words] for g in gold_words])
    return float(scores[linear_sum_assignment(scores, maximize=True)].sum() / len(gold))


def answers(question: dict[str, Any]) -> Iterator[str]:
    for answer in question["answers"] or [{"answer": "No answer could be found."}]:
        reason = ". " + answer["boolean_explanation"] if answer.get("answer_type") == "Boolean" else ""
        yield f"{question['question']} {answer['answer']}{reason}"


def main() -> None:
    rows = []
    for gold, run in zip(load(sys.argv[1]), load(sys.argv[2]), strict=True):
        asked, evidence = gold["questions"], run["evidence"][:10]
        questions = matched([g["question"] for g in asked], [e["question"] for e in evidence])
        both = matched(
            [text for g in asked for text in answers(g)], [f"{e['question']} {e['answer']}" for e in evidence]
        )
        rows.append([both > 0.25 and run["pred_label"] == gold["label"], questions, both])
    print(*np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
