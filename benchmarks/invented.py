"""A seeded project of invented text that serves every task, at any size."""

import csv
import itertools
import json
import random
import shutil
import sys
from pathlib import Path

from benchmarks.harness import ROOT

DOCUMENTS = 2000
LABELS = ["True", "False", "Conflicting"]
SPLITS = ["train", "dev", "test"]
COMMON_WORDS = ["the", "of", "and", "to", "in", "that", "is", "was", "for", "with", "not", "by", "has", "said", "are"]

DATASET_KEYS = {
    "retrieve": 'corpus = "corpus.jsonl"\ndocument_fields = ["title", "text"]\n'
    + "".join(f'{split}_qrels = "{split}.qrels"\n' for split in SPLITS),
    "normalize": "",
    "classify": "",
    "verify": 'corpus = "corpus.jsonl"\n',
    "justify": 'corpus = "corpus.jsonl"\n',
}

# A user's program in every role, which does as little as it can.
PROGRAM = """\
import claimgrid

@claimgrid.method
def answer(item):
    if claimgrid.setup().task in ("classify", "verify"):
        return "True" if len(item.text) % 2 else "False"
    return " ".join(item.text.split()[:12])

@claimgrid.retriever
def search(query):
    start = len(query.text)
    return {id: 1 / rank for rank, id in enumerate(query.documents.ids[start : start + 10], 1)}

@claimgrid.step
def prepare(row):
    return row

@claimgrid.metric
def score(case):
    return len(case.prediction.text) % 2

claimgrid.serve()
"""
COMMAND = f'command = [{json.dumps(sys.executable)}, "mine.py"]'


class Prose:
    """Sentences whose words follow Zipf's law, with some names and numbers."""

    def __init__(self, seed: int) -> None:
        spelling = random.Random(0)
        syllables = [start + vowel for start in [*"bcdfghlmnprstw", "th", "st", "ch"] for vowel in "aeiou"]
        endings = ["", "", "n", "s", "ed", "ing", "er", "ly", "tion"]
        self.words = list(COMMON_WORDS)
        for rank in range(20_000):
            word = "".join(spelling.choices(syllables, k=spelling.randint(1, 3))) + spelling.choice(endings)
            self.words.append(word.title() if rank % 11 == 0 else str(rank) if rank % 37 == 0 else word)
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.chance = random.Random(seed)

    def draw(self, count: int) -> list[str]:
        return self.chance.choices(self.words, cum_weights=self.weights, k=count)

    def sentence(self, words: list[str] | None = None) -> str:
        text = " ".join(words or self.draw(self.chance.randint(10, 20)))
        return f"{text[0].upper()}{text[1:]}."

    def text(self, sentences: int) -> str:
        return " ".join(self.sentence() for _ in range(sentences))

    def about(self, text: str, count: int) -> str:
        """Return a sentence of count words, half of them from a text."""
        words = self.chance.choices(text.replace(".", "").split(), k=count // 2) + self.draw(count - count // 2)
        self.chance.shuffle(words)
        return self.sentence(words)


def write_project(folder: Path, items: int, splits: list[str] = SPLITS, evidence: bool = True) -> Path:
    """Write a corpus, the items of each of the splits, ten of each other one, answers to dev, and a user's program."""
    folder.mkdir()
    prose = Prose(1)
    documents = [prose.text(6) for _ in range(DOCUMENTS)]
    with (folder / "corpus.jsonl").open("w") as corpus:
        for i, text in enumerate(documents):
            print(json.dumps({"id": f"d{i}", "title": prose.about(text, 6), "text": text}), file=corpus)
    for split in SPLITS:
        write_split(folder, split, items if split in splits else 10, documents, prose, evidence)
    write_answers(folder, items, prose)
    (folder / "mine.py").write_text(PROGRAM)
    shutil.copy(ROOT / "configs/demo/programs/claimgrid.py", folder)
    return folder


def write_split(folder: Path, split: str, items: int, documents: list[str], prose: Prose, evidence: bool) -> None:
    with (folder / f"{split}.jsonl").open("w") as rows, (folder / f"{split}.qrels").open("w") as qrels:
        for i in range(items):
            source = prose.chance.randrange(DOCUMENTS)
            claim = prose.about(documents[source], 24)
            row = {
                "id": f"{split}{i}",
                "text": claim,
                "label": prose.chance.choice(LABELS),
                "target": f"Supports: {prose.about(claim, 14)}",
                "party": prose.chance.choice("vwxyz"),
            }
            if evidence:
                row["evidence"] = f"{documents[source]} {prose.text(2)}"
            print(json.dumps(row), file=rows)
            print(row["id"], 0, f"d{source}", 1, file=qrels)


def write_answers(folder: Path, items: int, prose: Prose) -> None:
    with (
        (folder / "labels.csv").open("w", newline="") as labels,
        (folder / "texts.csv").open("w", newline="") as texts,
        (folder / "run.trec").open("w") as run,
    ):
        labels.write("id,prediction\n")
        texts.write("id,prediction\n")
        for i in range(items):
            csv.writer(labels).writerow([f"dev{i}", prose.chance.choice(LABELS)])
            csv.writer(texts).writerow([f"dev{i}", prose.sentence()])
            for rank, document in enumerate(prose.chance.sample(range(DOCUMENTS), 20), 1):
                print(f"dev{i} Q0 d{document} {rank} {1 / rank:.4f} invented", file=run)


def write_config(path: Path, task: str, url: str, keys: str, dataset_keys: str = "") -> Path:
    """Write a config of the project, with further keys. With a URL, it has the model "bench" there."""
    lines = [
        f'task = "{task}"',
        "baselines = false",
        f'models.bench = {{ provider = "openai", model = "bench", base_url = "{url}", concurrency = 64 }}'
        if url
        else "",
        keys,
        '[[dataset]]\nname = "invented"\nformat = "table"\nlanguage = "eng"',
        *(f'{split} = "{split}.jsonl"' for split in SPLITS),
        DATASET_KEYS[task] + dataset_keys,
    ]
    path.write_text("\n".join(lines) + "\n")
    return path
