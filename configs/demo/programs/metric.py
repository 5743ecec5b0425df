"""A metric: how alike the predicted claim and the gold are, letter by letter."""

import difflib

import claimgrid


@claimgrid.metric
def likeness(case: claimgrid.Case) -> float:
    return difflib.SequenceMatcher(None, case.prediction.text, case.gold.text).ratio()


if __name__ == "__main__":
    claimgrid.serve()
