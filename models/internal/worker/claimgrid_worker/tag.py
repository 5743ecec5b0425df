"""Entity tagging. A word takes the label of its first token, which is how taggers are trained."""

import json
import re
from collections.abc import Iterable

from transformers import BatchEncoding

from .batches import answer_each, pad, rows_of
from .loading import network
from .protocol import Answer, Json, Options, Source


def tag(source: Source, options: Options, texts: list[str]) -> list[Answer]:
    net = network(source, "TokenClassification")
    limit, names = net.limit(options), net.model.config.id2label
    lengths = [len(ids) for ids in net.tokenizer(texts, truncation=False)["input_ids"]]

    def prepare(batch: list[int]) -> BatchEncoding:
        return net.tokenizer([texts[i] for i in batch], truncation=True, max_length=limit, return_offsets_mapping=True)

    def run(batch: list[int], cut: BatchEncoding) -> list[Answer]:
        offsets = cut.pop("offset_mapping")
        answers: list[Answer] = []
        for row, best in enumerate(net.model(**pad(net, rows_of(cut))).logits.argmax(-1).tolist()):
            words: dict[int, tuple[str, int, int]] = {}
            for word, (start, end), label in zip(cut.word_ids(row), offsets[row], best, strict=False):
                if word is not None:
                    name, first, _ = words.get(word, (names[label], start, end))
                    words[word] = (name, first, end)
            answers.append({"text": json.dumps(entities(texts[batch[row]], words.values()))})
        return answers

    return answer_each(net.model, lengths, limit, options, prepare, run)


def entities(text: str, words: Iterable[tuple[str, int, int]]) -> list[Json]:
    """Joins labelled words into spans, under IO, BIO, BIOES or BILOU."""
    found: list[Json] = []
    unfinished = None  # the label of the span that the next word may continue
    for name, start, end in words:
        prefix, label = (name[0], name[2:]) if re.match("[BIESLU][-_]", name) else ("I", name)
        start = max(start, found[-1]["end"] if found else 0)
        start = end - len(text[start:end].lstrip())  # some tokens begin with their space
        if start >= end:
            continue
        if label == unfinished and prefix in "IEL":
            found[-1]["end"] = end
        elif label != "O":
            found.append({"label": label, "start": start, "end": end})
        unfinished = label if label != "O" and prefix in "BI" else None
    return found
