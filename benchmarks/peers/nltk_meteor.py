"""Print NLTK's mean METEOR, as a participant would compute it. Arguments: the gold's CSV file and the predictions'."""

import csv
import sys

from nltk import word_tokenize
from nltk.translate.meteor_score import meteor_score


def claims(path: str) -> list[str]:
    with open(path, encoding="utf-8-sig", newline="") as file:
        return [row["normalized claim"] for row in csv.DictReader(file)]


def main() -> None:
    pairs = zip(claims(sys.argv[1]), claims(sys.argv[2]), strict=True)
    scores = [meteor_score([word_tokenize(gold)], word_tokenize(predicted)) for gold, predicted in pairs]
    print(sum(scores) / len(scores))


if __name__ == "__main__":
    main()
