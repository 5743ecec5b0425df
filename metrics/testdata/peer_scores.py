"""Print peer_scores.json: invented runs, labels and texts, with the scores of the metrics' originals.

Needs pytrec_eval-terrier, scikit-learn, NLTK 3.9.1, rouge-score and sacreBLEU.
NLTK_DATA must name a folder that nltk_home.py has written.
"""

import json
import random
from importlib import import_module
from importlib.metadata import version
from typing import Any

import oracle

PEERS = ["pytrec_eval-terrier", "scikit-learn", "nltk", "rouge-score", "sacrebleu"]
draw = random.Random(1)

TREC_MEASURES = {
    "MAP": "map",
    "MAP@5": "map_cut_5",
    "MRR": "recip_rank",
    "Rprec": "Rprec",
    "bpref": "bpref",
    "P@5": "P_5",
    "R@5": "recall_5",
    "Success@1": "success_1",
    "nDCG": "ndcg",
    "nDCG@5": "ndcg_cut_5",
}

TEXT_METRICS = ["METEOR", "METEOR:whitespace", "chrF"]
TEXT_METRICS += [f"ROUGE-{kind}:ascii{stem}" for kind in "12L" for stem in ("", ":stem")]

# Each is a prediction, followed by its references.
TEXTS = [
    ["The old bridge was closed after floods.", "Flooding closes the town's old bridge"],
    ["Dr. Amsel bought 3,000 cars. He didn't pay!", "Dr. Amsel purchased 3,000 autos and did not pay."],
    ['"We cannot open," the mayor said (twice)...', "The mayor said that they can't open."],
    ["the the ferry the", "the ferry left the harbour"],
    ["Geese are running; it's big news", "A goose runs, which is large news"],
    ["prices up 12.5% — see example.org/a?b=1 #tax", "Prices rose by 12.5 % in the U.S. last year."],
    ["nothing alike", "wholly different words"],
    ["", "An empty prediction"],
    ["Die Brücke ist seit Montag gesperrt.", "Die Brücke wurde am Montag gesperrt"],
    ["पुल कल गिरा।", "कल पुल गिरा"],
    ["สะพานปิด วันนี้", "สะพานปิด"],
    ["Schools close on Friday", "The museum is free", "Schools will close this Friday", "Friday"],
]


def ranking_case() -> dict[str, Any]:
    """One query, with tied scores, unjudged hits, and judged documents that were not retrieved."""
    ids = [f"d{number}" for number in range(14)]
    run = {name: float(draw.randint(-2, 6)) for name in draw.sample(ids, draw.randint(1, 12))}
    qrels = {name: draw.choice([0, 0, 1, 1, 2, 3]) for name in draw.sample(ids, draw.randint(1, 9))}
    scores: dict[str, float] = {}
    for level, suffix in ((1, ""), (2, ":rel=2")):
        evaluator = import_module("pytrec_eval").RelevanceEvaluator({"q": qrels}, set(TREC_MEASURES.values()), level)
        values = evaluator.evaluate({"q": run})["q"]
        names = [name for name in TREC_MEASURES if level == 1 or not name.startswith("nDCG")]
        scores |= {name + suffix: values[TREC_MEASURES[name]] for name in names}
    return {"run": run, "qrels": qrels, "scores": scores}


def label_case(labels: str, used: str, items: int) -> dict[str, Any]:
    """Labels are letters. Those that are not used are in the label set all the same."""
    gold = draw.choices(used, range(1, len(used) + 1), k=items)
    said = [label if draw.random() < 0.5 else draw.choice(used) for label in gold]
    sklearn = import_module("sklearn.metrics")
    options = {"labels": list(labels), "zero_division": 0}
    scores = {
        "accuracy": sklearn.accuracy_score(gold, said),
        "macro-F1": sklearn.f1_score(gold, said, average="macro", **options),
    }
    for name, values in zip(
        ("P", "R", "F1"), sklearn.precision_recall_fscore_support(gold, said, **options), strict=False
    ):
        scores |= {f"{name}:{label}": value for label, value in zip(labels, values, strict=True)}
    return {"labels": labels, "gold": "".join(gold), "said": "".join(said), "scores": scores}


def text_case(texts: list[str]) -> dict[str, Any]:
    return {"texts": texts, "scores": {name: oracle.scorer(name)(texts[0], texts[1:]) for name in TEXT_METRICS}}


def main() -> None:
    lists = {
        "rankings": [ranking_case() for _ in range(24)],
        "labels": [label_case("ab", "ab", 30), label_case("abc", "abc", 60), label_case("abcde", "abcd", 9)],
        "texts": [text_case(texts) for texts in TEXTS],
    }
    parts = ['"made_by": ' + json.dumps(", ".join(f"{peer} {version(peer)}" for peer in PEERS))]
    for key, cases in lists.items():
        parts.append(f'"{key}": [\n' + ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases) + "]")
    print("{" + ",\n".join(parts) + "}")


if __name__ == "__main__":
    main()
