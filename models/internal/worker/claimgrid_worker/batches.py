"""Groups inputs of like length, so that little of a batch is padding."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import torch
from transformers import PreTrainedTokenizerBase

from .loading import Network
from .protocol import Answer, Json, Options, too_long

Row = dict[str, list[int]]  # a tokenized input
Text = str | tuple[str, str]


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
    whole = tokenizer(list(texts), truncation=False, **arguments)
    rows = [{field: values[i] for field, values in whole.items()} for i in range(len(texts))]
    lengths = [len(row["input_ids"]) for row in rows]
    for i, length in enumerate(lengths):
        if length > limit:
            cut = tokenizer([texts[i]], truncation=True, max_length=limit, **arguments)
            rows[i] = {field: values[0] for field, values in cut.items()}
    return rows, lengths


def answer_each(
    lengths: list[int], limit: int, options: Options, budget: int, run: Callable[[list[int]], list[Answer]]
) -> list[Answer]:
    """Calls run on batches of the inputs that fit, or that may be cut to fit."""
    answers = [too_long(length, limit) for length in lengths]
    fitting = {i: min(n, limit) for i, n in enumerate(lengths) if n <= limit or options.truncate}
    for batch in by_length(fitting, budget):
        for i, answer in zip(batch, run(batch), strict=True):
            answers[i] = {**answer, "input_tokens": fitting[i], "finish": "shortened" if lengths[i] > limit else ""}
    return answers
