"""Jobs that read a text or a pair into one row of logits: classification, NLI and reranking."""

import json
from collections.abc import Callable, Sequence

import torch

from .batches import Text, answer_each, pad, token_budget, tokenize
from .loading import Network, network
from .protocol import Answer, Options, Source, Unusable

HEAD = "SequenceClassification"


def classify(source: Source, options: Options, texts: Sequence[Text]) -> list[Answer]:
    net = network(source, HEAD)
    config = net.model.config
    labels = [config.id2label[i] for i in range(config.num_labels)]
    exclusive = len(labels) > 1 and config.problem_type != "multi_label_classification"

    def probabilities(logits: torch.Tensor) -> dict[str, float]:
        return dict(zip(labels, (logits.softmax(0) if exclusive else logits.sigmoid()).tolist(), strict=True))

    return read(net, options, texts, probabilities)


def classify_pairs(source: Source, options: Options, pairs: list[str]) -> list[Answer]:
    return classify(source, options, parse(pairs))


def rerank(source: Source, options: Options, pairs: list[str]) -> list[Answer]:
    """Scores by the one logit, or with two labels by the log-odds of the second."""
    net = network(source, HEAD)
    if (labels := net.model.config.num_labels) > 2:
        raise Unusable(f"{source.path} has {labels} labels, and a reranker has one or two: choose a cross-encoder")
    return read(net, options, parse(pairs), lambda logits: float(logits[1] - logits[0] if labels == 2 else logits[0]))


def parse(pairs: list[str]) -> list[tuple[str, str]]:
    return [(first, second) for first, second in map(json.loads, pairs)]


def read(
    net: Network, options: Options, texts: Sequence[Text], value: Callable[[torch.Tensor], object]
) -> list[Answer]:
    limit = net.limit(options)
    rows, lengths = tokenize(net.tokenizer, texts, limit)

    def run(batch: list[int]) -> list[Answer]:
        logits = net.model(**pad(net, [rows[i] for i in batch])).logits
        return [{"text": json.dumps(value(row), allow_nan=False)} for row in logits.cpu().double()]

    return answer_each(lengths, limit, options, token_budget(net.model), run)
