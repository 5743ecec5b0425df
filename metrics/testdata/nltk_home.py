"""Write a small folder for NLTK_DATA, so that NLTK can score METEOR with no download.

By default WordNet comes from Debian's wordnet-base and the Punkt parameters from
claimgrid's own table. With --nltk-data both come from NLTK's data distribution.
"""

import argparse
import gzip
import pickle
import shutil
from pathlib import Path

EMBEDDED = Path(__file__).resolve().parent.parent / "internal/punkt/english.tsv.gz"
PUNKT_FILES = {
    "abbreviation": "abbrev_types.txt",
    "starter": "sent_starters.txt",
    "collocation": "collocations.tab",
    "cases": "ortho_context.tab",
}
LEXICOGRAPHER_FILES = 45


def embedded_punkt() -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {name: [] for name in PUNKT_FILES}
    for line in gzip.decompress(EMBEDDED.read_bytes()).decode().split("\n"):
        section, entry = line.split("\t", 1)
        sections[section].append(entry)
    return sections


def pickled_punkt(nltk_data: Path) -> dict[str, list[str]]:
    pickled = nltk_data / "tokenizers/punkt/PY3/english.pickle"
    params = pickle.loads(pickled.read_bytes())._params
    return {
        "abbreviation": list(params.abbrev_types),
        "starter": list(params.sent_starters),
        "collocation": ["\t".join(pair) for pair in params.collocations],
        "cases": [f"{word}\t{bits}" for word, bits in params.ortho_context.items()],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--nltk-data", type=Path)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    args = parser.parse_args()

    wordnet = args.out / "corpora/wordnet"
    if args.nltk_data:
        sections = pickled_punkt(args.nltk_data)
        shutil.copytree(args.nltk_data / "corpora/wordnet", wordnet)
    else:
        if not args.wordnet.is_dir():
            parser.error(f"{args.wordnet} is missing: install Debian's wordnet-base")
        sections = embedded_punkt()
        shutil.copytree(args.wordnet, wordnet)
        # NLTK opens these two, which Debian leaves out and METEOR does not use.
        (wordnet / "index.sense").touch()
        names = (f"{i:02}\tfile{i}\t0\n" for i in range(LEXICOGRAPHER_FILES))
        (wordnet / "lexnames").write_text("".join(names))

    punkt = args.out / "tokenizers/punkt_tab/english"
    punkt.mkdir(parents=True)
    for section, entries in sections.items():
        (punkt / PUNKT_FILES[section]).write_text("\n".join(entries), encoding="utf-8")


if __name__ == "__main__":
    main()
