"""Jobs that read a text or a pair into one row of logits: classification, NLI and reranking."""

import json
from collections.abc import Callable, Sequence

import torch

from .batches import Text, answer_each, pad, tokenize
from .graphs import Branch, Graph, has_branch
from .loading import Network, blaming, for_inference, kept, load, network
from .protocol import Answer, Json, Options, Source, Unusable

HEAD = "SequenceClassification"


def classify(source: Source, options: Options, texts: Sequence[Text], graphs: Sequence[Graph] = ()) -> list[Answer]:
    if len(graphs) != (len(texts) if has_branch(source.path) else 0):
        trained, cure = ("with", "set") if has_branch(source.path) else ("without", "remove")
        raise Unusable(f'{source.path} was trained {trained} a knowledge graph: {cure} the key "graph"')
    net, branch = kept(source, "graph", lambda: load_branched(source)) if graphs else (network(source, HEAD), None)
    config = net.model.config
    labels = [config.id2label[i] for i in range(config.num_labels)]
    exclusive = len(labels) > 1 and config.problem_type != "multi_label_classification"
    added = [branch.logits([graph])[0].cpu() for graph in graphs] if branch else []

    def probabilities(i: int, logits: torch.Tensor) -> dict[str, float]:
        if added:
            logits = logits + added[i]
        return dict(zip(labels, (logits.softmax(0) if exclusive else logits.sigmoid()).tolist(), strict=True))

    return read(net, options, texts, probabilities)


def load_branched(source: Source) -> tuple[Network, Branch]:
    branch = Branch(for_inference(load(source, HEAD)))
    with blaming(source):
        branch.load(source.path)
    return branch.net, branch


def classify_pairs(source: Source, options: Options, pairs: list[str]) -> list[Answer]:
    """A pair's graph, if it has one, is the third element of its array."""
    return classify(source, options, parse(pairs), [graph for pair in pairs for graph in json.loads(pair)[2:]])


def rerank(source: Source, options: Options, pairs: list[str]) -> list[Answer]:
    net = network(source, HEAD)
    if (labels := net.model.config.num_labels) > 2:
        raise Unusable(f"{source.path} has {labels} labels, and a reranker has one or two: choose a cross-encoder")
    return read(net, options, parse(pairs), lambda _, row: float(relevance(row)))


def relevance(logits: torch.Tensor) -> torch.Tensor:
    """Returns a reranker's one logit, or with two labels the log-odds of the second."""
    return logits[..., 1] - logits[..., 0] if logits.shape[-1] == 2 else logits[..., 0]


def parse(pairs: list[str]) -> list[tuple[str, str]]:
    return [(first, second) for first, second, *_ in map(json.loads, pairs)]


def read(
    net: Network, options: Options, texts: Sequence[Text], value: Callable[[int, torch.Tensor], object]
) -> list[Answer]:
    limit = net.limit(options)
    rows, lengths = tokenize(net.tokenizer, texts, limit)

    def prepare(batch: list[int]) -> Json:
        return pad(net, [rows[i] for i in batch])

    def run(batch: list[int], inputs: Json) -> list[Answer]:
        values = map(value, batch, net.model(**inputs).logits.cpu().double())
        return [{"text": json.dumps(one, allow_nan=False)} for one in values]

    return answer_each(net.model, lengths, limit, options, prepare, run)
