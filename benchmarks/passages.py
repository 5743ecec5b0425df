"""Write passages of three real sentences each, and 1,000 real claims, as TSV files.

    python passages.py DATA FOLDER PASSAGES

It is a process of its own, so that its memory does not count towards that of the processes that are timed.
"""

import csv
import gzip
import json
import random
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

CLAIMS = 1_000


def json_lines(path: Path) -> list[Any]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines()]


def column(path: Path, name: str) -> list[str]:
    with path.open(encoding="utf-8", newline="") as file:
        return [row[name] for row in csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ",")]


def sentences(data: Path) -> Iterator[str]:
    """Yield the sentences of news, abstracts, Wikipedia, debates and fact-checks."""
    for name in ("train_bodies.csv", "competition_test_bodies.csv"):
        for article in column(data / "fnc-1" / name, "articleBody"):
            yield from re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n", article)
    for paper in json_lines(data / "scifact/original/corpus.jsonl.gz"):
        yield from paper["abstract"]
    for claim in json_lines(data / "climate-fever/climate-fever.jsonl.gz"):
        yield from (evidence["evidence"] for evidence in claim["evidences"])
    yield from column(data / "ct23-task1b-checkworthy/CT24_checkworthy_english_train.tsv", "Text")
    yield from column(data / "ct20-task2-claim-retrieval/verified_claims.docs.tsv", "vclaim")


def claims(data: Path) -> Iterator[str]:
    for name in ("scifact/original/claims_train.jsonl", "climate-fever/climate-fever.jsonl.gz"):
        yield from (row["claim"] for row in json_lines(data / name))
    for name in ("averitec/dev.json", "ct25-task3-numerical/English/test_set_english_claim.json"):
        yield from (row["claim"] for row in json.loads((data / name).read_bytes()))


def distinct(texts: Iterable[str]) -> list[str]:
    """Return each text of four words or more once, on one line, and without quotes, which TSV would escape."""
    lines = (" ".join(text.replace('"', " ").split()) for text in texts)
    return list(dict.fromkeys(line for line in lines if line.count(" ") >= 3))


def write(path: Path, prefix: str, texts: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("id\ttext\n")
        file.writelines(f"{prefix}{i}\t{text}\n" for i, text in enumerate(texts))


def main() -> None:
    data, folder, passages = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
    draw = random.Random(0)
    queries = draw.sample(distinct(claims(data)), CLAIMS)
    write(folder / "claims.tsv", "q", queries)
    write(folder / "claim.tsv", "q", queries[:1])
    (folder / "qrels").write_text("q0 0 p0 1\n", encoding="utf-8")
    pool = distinct(sentences(data))
    write(folder / "passages.tsv", "p", (" ".join(draw.choices(pool, k=3)) for _ in range(passages)))


if __name__ == "__main__":
    main()
