"""Time the AVeriTeC score of a 500-claim dev run: claimgrid beside NLTK and SciPy, whole process.

Run it with a Python that has NLTK 3.9.1 and SciPy. meteor.py explains --nltk-data.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from meteor import NLTK_HOME, measure, report

METRICS = ["AVeriTeC", "AVeriTeC-Q", "AVeriTeC-QA"]

# The same three figures, with each text tokenized once and each matching made once.
PEER_SCRIPT = """
import gzip, json, sys
import numpy as np
from nltk import word_tokenize
from nltk.translate.meteor_score import single_meteor_score
from scipy.optimize import linear_sum_assignment

def load(path):
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
        return json.load(file)

def matched(gold, predicted):
    gold, predicted = ([word_tokenize(text) for text in texts] for texts in (gold, predicted))
    scores = np.array([[single_meteor_score(g, p) for p in predicted] for g in gold])
    return scores[linear_sum_assignment(scores, maximize=True)].sum() / len(gold)

def answers(question):
    for a in question["answers"] or [{"answer": "No answer could be found."}]:
        reason = ". " + a["boolean_explanation"] if a.get("answer_type") == "Boolean" else ""
        yield f"{question['question']} {a['answer']}{reason}"

rows = []
for gold, run in zip(load(sys.argv[1]), load(sys.argv[2]), strict=True):
    asked, evidence = gold["questions"], run["evidence"][:10]
    q = matched([g["question"] for g in asked], [e["question"] for e in evidence])
    qa = matched(
        [text for g in asked for text in answers(g)],
        [f"{e['question']} {e['answer']}" for e in evidence],
    )
    rows.append([qa > 0.25 and run["pred_label"] == gold["label"], q, qa])
print(json.dumps(np.mean(rows, axis=0).tolist()))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claimgrid", required=True, help="the built program")
    parser.add_argument("--data", required=True, type=Path, help="the data folder")
    parser.add_argument("--run", default="baseline-dev.json", help="a file of averitec/runs")
    parser.add_argument("--nltk-data", help="NLTK's own data distribution")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    gold, run = str(args.data / "averitec/dev.json"), str(args.data / "averitec/runs" / args.run)
    ours = [args.claimgrid, "score", "--format", "averitec", "--json"]
    ours += ["--metrics", ",".join(METRICS), "--gold", gold, "--pred", run]
    theirs = [sys.executable, "-c", PEER_SCRIPT, gold, run]
    with tempfile.TemporaryDirectory() as home:
        source = ["--nltk-data", args.nltk_data] if args.nltk_data else []
        subprocess.run([sys.executable, NLTK_HOME, home, *source], check=True)
        env = os.environ | {"NLTK_DATA": home}
        # They take turns, and the first turn only warms the file cache.
        turns = [(measure(ours, env), measure(theirs, env)) for _ in range(args.runs + 1)][1:]

    estimates = json.loads(turns[0][0].output)["cells"][0]["metrics"]
    our_scores = [estimates[name]["value"] for name in METRICS]
    their_scores = json.loads(turns[0][1].output)
    print("| Scorer | AVeriTeC-QA | Wall (s) | CPU (s) | Peak memory (MB) |")
    print("|---|---|---|---|---|")
    fast = report("claimgrid", our_scores[-1], [turn[0] for turn in turns])
    slow = report("NLTK and SciPy", their_scores[-1], [turn[1] for turn in turns])
    print(
        f"\nMedians of {args.runs} runs: claimgrid is {slow[0] / fast[0]:.0f} times as"
        f" fast, and {slow[1] / fast[1]:.0f} times by CPU time."
    )
    if any(abs(a - b) > 1e-9 for a, b in zip(our_scores, their_scores, strict=True)):
        sys.exit(f"the scores differ: {our_scores} and {their_scores}")


if __name__ == "__main__":
    main()
