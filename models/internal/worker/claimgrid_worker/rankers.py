"""Teaches a bi-encoder or a cross-encoder to rank each query's positive document above its negatives."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator

import torch
from torch.nn.functional import normalize

from . import embed
from .batches import Row, by_length, pad, token_budget, tokenize
from .classify import HEAD, relevance
from .lessons import Lesson
from .loading import NO_LIMIT, Network, config_of, load
from .protocol import Json, Request

TEMPERATURE = 0.05  # divides cosines, as in sentence-transformers


class RankerLesson(Lesson):
    """An example is a choice among documents, so its loss is the cross-entropy of their scores."""

    def usual_rate(self) -> float:
        return 2e-5

    def targets(self, rows: list[Row]) -> int:
        return len(rows)

    def dev_batches(self) -> Iterator[list[Row]]:
        """Yields batches like those of training, which are the same at each evaluation."""
        recipe = self.request.job["recipe"]
        size = min(recipe["batch_size"], recipe.get("micro_batch", NO_LIMIT))
        rows = random.Random(0).sample(self.dev, len(self.dev))
        return (rows[start : start + size] for start in range(0, len(rows), size))

    def in_batches(self, lengths: list[int], run: Callable[[list[int]], torch.Tensor]) -> torch.Tensor:
        """Runs the model on batches of inputs of like length, and returns its outputs in the inputs' order."""
        batches = list(by_length(dict(enumerate(lengths)), token_budget(self.net.model)))
        with self.autocast():
            outputs = torch.cat([run(batch) for batch in batches]).float()
        return outputs[torch.tensor([i for batch in batches for i in batch]).argsort()]


class BiEncoderLesson(RankerLesson):
    """A query chooses among all the documents of its batch (Henderson et al., 2017), less the other relevant ones."""

    def __init__(self, request: Request) -> None:
        torch.manual_seed(request.job["recipe"]["seed"])
        model = embed.load_to_train(request.source)
        self.own_limit: int | None = model.max_seq_length
        self.lengths: dict[str, int] = {}
        self.relevant: defaultdict[str, set[str]] = defaultdict(set)  # the groups of each query's positives
        super().__init__(Network(model, model.tokenizer), request)
        model.max_seq_length = self.limit

    def window(self) -> int:
        return embed.limit_of(self.net.model, self.request.options.window)

    def encode(self, examples: list[Json]) -> list[Row]:
        for example in examples:
            texts = [example["query"], *(document["text"] for document in documents_of(example))]
            lengths = embed.lengths_of(self.net.model, texts)
            self.lengths |= {text: min(length, self.limit) for text, length in zip(texts, lengths, strict=True)}
            self.truncated += max(lengths) > self.limit
            self.relevant[example["query"]].add(example["positive"]["group"])
        # Rows of one length are batched by chance. By length, those of one query would share a batch.
        return [{"input_ids": []} for _ in examples]

    def predict(self, rows: list[Row]) -> tuple[torch.Tensor, torch.Tensor]:
        examples = [self.example(row) for row in rows]
        by_group = {document["group"]: document["text"] for e in examples for document in documents_of(e)}
        by_group |= {e["positive"]["group"]: e["positive"]["text"] for e in examples}  # in place of their copies
        groups, texts = list(by_group), [*(e["query"] for e in examples), *by_group.values()]
        vectors = self.in_batches(
            [self.lengths[text] for text in texts],
            lambda batch: embed.forward(self.net.model, [texts[i] for i in batch]),
        )
        queries, documents = normalize(vectors).split([len(examples), len(groups)])
        scores = queries @ documents.T / TEMPERATURE
        also_relevant = [
            [g != e["positive"]["group"] and g in self.relevant[e["query"]] for g in groups] for e in examples
        ]
        positives = [groups.index(e["positive"]["group"]) for e in examples]
        hidden = torch.tensor(also_relevant, device=scores.device)
        return scores.masked_fill(hidden, -math.inf), torch.tensor(positives, device=scores.device)

    def save(self, folder: str, weights: torch.nn.Module) -> None:
        weights.max_seq_length = self.own_limit
        weights.save(folder, create_model_card=False)


class CrossEncoderLesson(RankerLesson):
    """A query chooses between its positive and its own negatives (Gao, Dai and Callan, 2021)."""

    def __init__(self, request: Request) -> None:
        config, recipe = config_of(request.source), request.job["recipe"]
        reranks = config.num_labels <= 2 and any(HEAD in name for name in config.architectures or [])
        head: Json = {} if reranks else {"num_labels": 1, "ignore_mismatched_sizes": True}
        torch.manual_seed(recipe.get("head_seed", recipe["seed"]))
        self.pairs: dict[tuple[str, str], Row] = {}
        super().__init__(load(request.source, HEAD, trained=False, dtype=torch.float32, **head), request)

    def encode(self, examples: list[Json]) -> list[Row]:
        rows = []
        for example in examples:
            tokenized, lengths = tokenize(self.net.tokenizer, pairs_of(example), self.limit)
            self.pairs |= zip(pairs_of(example), tokenized, strict=True)
            self.truncated += max(lengths) > self.limit
            rows.append(tokenized[0])
        return rows

    def predict(self, rows: list[Row]) -> tuple[torch.Tensor, torch.Tensor]:
        choices = [pairs_of(self.example(row)) for row in rows]
        pairs = [self.pairs[pair] for choice in choices for pair in choice]
        scores = self.in_batches(
            [len(pair["input_ids"]) for pair in pairs],
            lambda batch: relevance(self.net.model(**pad(self.net, [pairs[i] for i in batch])).logits),
        )
        by_example = list(scores.split([len(choice) for choice in choices]))
        padded = torch.nn.utils.rnn.pad_sequence(by_example, batch_first=True, padding_value=-math.inf)
        return padded, torch.zeros(len(rows), dtype=torch.long, device=scores.device)


RANKERS: dict[str, Callable[[Request], Lesson]] = {"bi-encoder": BiEncoderLesson, "cross-encoder": CrossEncoderLesson}


def documents_of(example: Json) -> list[Json]:
    return [example["positive"], *example.get("negatives", [])]


def pairs_of(example: Json) -> list[tuple[str, str]]:
    return [(example["query"], document["text"]) for document in documents_of(example)]
