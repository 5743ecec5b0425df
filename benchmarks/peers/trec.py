"""Score a TREC run with pytrec_eval, and print the mean of each measure as JSON.

Usage: trec.py QRELS RUN MEASURE...
"""

import json
import statistics
import sys

import pytrec_eval


def main() -> None:
    with open(sys.argv[1]) as qrels, open(sys.argv[2]) as run:
        evaluator = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(qrels), set(sys.argv[3:]))
        scores = evaluator.evaluate(pytrec_eval.parse_run(run)).values()
    print(json.dumps({measure: statistics.fmean(query[measure] for query in scores) for measure in sys.argv[3:]}))


if __name__ == "__main__":
    main()
