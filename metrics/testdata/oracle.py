"""Answer questions with the Python originals. Each is a line {"name": …, "rows": […]}.

"version" gives that of NLTK. For "tokens", "stems" and "synonyms" the rows are texts.
For the name of a metric each is a prediction followed by its references.
"""

import json
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

# The originals ship without type information.
nltk: Any = import_module("nltk")


def synonyms(word: str) -> list[str]:
    synsets = nltk.corpus.wordnet.synsets(word)
    names = {name for synset in synsets for name in synset.lemma_names()}
    return sorted(name for name in names if "_" not in name and name == name.lower())


def scorer(name: str) -> Callable[[str, list[str]], Any]:
    family, *variants = name.split(":")
    if family == "METEOR":
        meteor = import_module("nltk.translate.meteor_score").meteor_score
        split = str.split if "whitespace" in variants else nltk.word_tokenize
        return lambda pred, refs: meteor(map(split, refs), split(pred))
    if family == "chrF":
        chrf = import_module("sacrebleu").CHRF()
        return lambda pred, refs: chrf.sentence_score(pred, refs).score / 100
    kind = family.replace("ROUGE-", "rouge")
    module = import_module("rouge_score.rouge_scorer")
    rouge = module.RougeScorer([kind], use_stemmer="stem" in variants)
    return lambda pred, refs: rouge.score_multi(refs, pred)[kind].fmeasure


def answer(name: str, rows: list[Any]) -> object:
    if name == "version":
        return nltk.__version__
    if name == "tokens":
        return [[word.lower() for word in nltk.word_tokenize(text)] for text in rows]
    if name == "stems":
        return list(map(nltk.PorterStemmer().stem, rows))
    if name == "synonyms":
        return list(map(synonyms, rows))
    if name == "chrF:corpus":
        predictions, *references = zip(*rows, strict=True)
        chrf = import_module("sacrebleu").CHRF()
        return [chrf.corpus_score(predictions, references).score / 100]
    score = scorer(name)
    return [score(row[0], row[1:]) for row in rows]


def main() -> None:
    """Serve questions, one JSON line each, so that NLTK is loaded once."""
    for line in sys.stdin.buffer:
        question = json.loads(line)
        print(json.dumps(answer(question["name"], question["rows"])), flush=True)


if __name__ == "__main__":
    main()
