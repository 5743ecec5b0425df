"""Groups inputs of like length, so that little of a batch is padding."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

import torch
from transformers import PreTrainedTokenizerBase

from .cores import map_batches
from .loading import Network
from .protocol import Answer, Json, Options, too_long

Row = dict[str, list[int]]  # a tokenized input
Text = str | tuple[str, str]
T = TypeVar("T")


def token_budget(model: torch.nn.Module) -> int:
    """Returns the tokens in a batch. A processor is fastest while a batch fits in its cache."""
    return 1024 if model.device.type == "cpu" else 16384


def by_length(lengths: Mapping[int, int], budget: int) -> Iterator[list[int]]:
    """Yields the keys in batches of at most budget tokens with padding, or of one input."""
    order = sorted(lengths, key=lambda i: -lengths[i])
    start = 0
    while start < len(order):
        size = max(1, budget // max(1, lengths[order[start]]))
        yield order[start : start + size]
        start += size


def pad(network: Network, rows: Sequence[Row], *, left: bool = False) -> Json:
    """Pads each field to its longest row."""
    fills = {"input_ids": network.tokenizer.pad_token_id, "labels": -100}
    batch = {}
    for field in rows[0]:
        width, fill = max(len(row[field]) for row in rows), [fills.get(field, 0)]
        parts = [(row[field], fill * (width - len(row[field]))) for row in rows]
        padded = [gap + values if left else values + gap for values, gap in parts]
        batch[field] = torch.tensor(padded, device=network.model.device)
    return batch


def tokenize(
    tokenizer: PreTrainedTokenizerBase, texts: Sequence[Text], limit: int, **arguments: bool
) -> tuple[list[Row], list[int]]:
    """Returns each text or pair cut to limit, and the length that it had."""
    if not texts:
        return [], []
    rows = rows_of(tokenizer(list(texts), truncation=False, **arguments))
    lengths = [len(row["input_ids"]) for row in rows]
    if long := [i for i, length in enumerate(lengths) if length > limit]:
        cut = tokenizer([texts[i] for i in long], truncation=True, max_length=limit, **arguments)
        for i, row in zip(long, rows_of(cut), strict=True):
            rows[i] = row
    return rows, lengths


def rows_of(columns: Mapping[str, list[list[int]]]) -> list[Row]:
    """Returns a tokenizer's output text by text."""
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def answer_each(
    model: torch.nn.Module,
    lengths: list[int],
    limit: int,
    options: Options,
    prepare: Callable[[list[int]], T],
    run: Callable[[list[int], T], list[Answer]],
) -> list[Answer]:
    """Calls prepare and then run on batches of the inputs that fit, or that may be cut to fit.

    Several threads may call run at once, so only prepare may use a tokenizer.
    """
    answers = [too_long(length, limit) for length in lengths]
    fitting = {i: min(n, limit) for i, n in enumerate(lengths) if n <= limit or options.truncate}
    batches = list(by_length(fitting, token_budget(model)))
    prepared = ((batch, prepare(batch)) for batch in batches)
    results = map_batches(model, lambda arguments: run(*arguments), prepared, len(batches))
    for batch, result in zip(batches, results, strict=True):
        for i, answer in zip(batch, result, strict=True):
            answers[i] = {**answer, "input_tokens": fitting[i], "finish": "shortened" if lengths[i] > limit else ""}
    return answers
